/* Drives an FMU on a simple car, to count or time what it does. See host_cost.py.
 *
 *     drive STEP REPEATS
 *
 * Prints the number of steps in a drive, and the mean step in ns. Each lap counts with its best time.
 * N_WHEELS, WHEEL_INPUTS, WHEEL_OUTPUTS, PEDALS, GEARS and GUID are given to the compiler. With its own tires
 * the FMU has no wheels here. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "fmi2Functions.h"

#define RADIUS 0.33 /* m */
#define MASS 1500.0 /* kg */
#define SECONDS 20  /* of a launch and a stop */
#define N_LAPS 200
#define LENGTH(array) (sizeof array / sizeof *array)

static const fmi2ValueReference INPUTS[] = {WHEEL_INPUTS}, OUTPUTS[] = {WHEEL_OUTPUTS}, PEDAL_INPUTS[] = {PEDALS},
                                GEAR_INPUTS[] = {GEARS};

static void quiet(fmi2ComponentEnvironment e, fmi2String n, fmi2Status s, fmi2String c, fmi2String m, ...) {}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * now.tv_sec + now.tv_nsec;
}

static void drive(double step, int steps, double best[N_LAPS]) {
    const fmi2CallbackFunctions callbacks = {quiet, calloc, free};
    const int first = 1, gives_speeds = LENGTH(INPUTS) == N_WHEELS;
    fmi2Component fmu = fmi2Instantiate("car", fmi2CoSimulation, GUID, "", &callbacks, 0, 0);
    double given[2 * N_WHEELS + 1] = {0}, got[2 * N_WHEELS + 1] = {0}, speed = 0;
    fmi2SetupExperiment(fmu, 0, 0, 0, 0, 0);
    fmi2EnterInitializationMode(fmu);
    fmi2ExitInitializationMode(fmu);
    fmi2SetInteger(fmu, GEAR_INPUTS, LENGTH(GEAR_INPUTS), &first);
    for (int lap = 0, n = 0; lap < N_LAPS; lap++) {
        const double start = nanoseconds();
        for (; n < (lap + 1) * steps / N_LAPS; n++) {
            const int brakes = n * step > 0.8 * SECONDS;
            const double pressed[] = {brakes ? 0 : 0.3, brakes ? 0.3 : 0}, damper = 7e4 / fmax(speed, 10);
            for (int i = 0; i < N_WHEELS; i++) {
                given[i] = gives_speeds ? speed / RADIUS : -RADIUS * damper * (RADIUS * got[N_WHEELS + i] - speed);
                given[N_WHEELS + i] = RADIUS * RADIUS * damper * (1 + 1e-6 * (n & 1));
            }
            fmi2SetReal(fmu, PEDAL_INPUTS, 2, pressed);
            if (N_WHEELS) fmi2SetReal(fmu, INPUTS, LENGTH(INPUTS), given);
            if (fmi2DoStep(fmu, n * step, step, 1) > fmi2Warning) exit(1);
            fmi2GetReal(fmu, OUTPUTS, LENGTH(OUTPUTS), got);
            for (int i = 0; i < N_WHEELS; i++) speed += (gives_speeds ? step : -step) * got[i] / (RADIUS * MASS);
        }
        best[lap] = fmin(best[lap], nanoseconds() - start);
    }
    fmi2FreeInstance(fmu);
}

int main(int count, char **arguments) {
    const double step = atof(arguments[1]);
    const int steps = (int)(SECONDS / step);
    double best[N_LAPS], total = 0;
    for (int lap = 0; lap < N_LAPS; lap++) best[lap] = INFINITY;
    for (int repeat = 0; repeat < atoi(arguments[2]); repeat++) drive(step, steps, best);
    for (int lap = 0; lap < N_LAPS; lap++) total += best[lap];
    printf("%d %g\n", steps, total / steps);
    return 0;
}
