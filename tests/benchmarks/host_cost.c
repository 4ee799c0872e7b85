/* Drives an FMU on a simple car, for callgrind to count what it does. See host_cost.py.
 * WHEEL_INPUTS, WHEEL_OUTPUTS, PEDALS, GEAR and GUID are given to the compiler. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "fmi2Functions.h"

#define RADIUS 0.33 /* m */
#define MASS 1500.0 /* kg */
#define SECONDS 20  /* of a launch and a stop */

static void quiet(fmi2ComponentEnvironment e, fmi2String n, fmi2Status s, fmi2String c, fmi2String m, ...) {}

int main(int count, char **arguments) {
    const fmi2CallbackFunctions callbacks = {quiet, calloc, free};
    const fmi2ValueReference inputs[] = {WHEEL_INPUTS}, outputs[] = {WHEEL_OUTPUTS}, pedals[] = {PEDALS}, gear = GEAR;
    const size_t n_inputs = sizeof inputs / sizeof *inputs, n_outputs = sizeof outputs / sizeof *outputs;
    const double step = atof(arguments[1]);
    const int steps = (int)(SECONDS / step), first = 1;
    fmi2Component fmu = fmi2Instantiate("car", fmi2CoSimulation, GUID, "", &callbacks, 0, 0);
    double given[8] = {0}, got[8] = {0}, speed = 0;
    fmi2SetupExperiment(fmu, 0, 0, 0, 0, 0);
    fmi2EnterInitializationMode(fmu);
    fmi2ExitInitializationMode(fmu);
    fmi2SetInteger(fmu, &gear, 1, &first);
    for (int n = 0; n < steps; n++) {
        const int brakes = n * step > 0.8 * SECONDS;
        const double pressed[] = {brakes ? 0 : 0.3, brakes ? 0.3 : 0}, damper = 7e4 / fmax(speed, 10);
        for (int i = 0; i < 4; i++) {
            given[i] = n_inputs == 4 ? speed / RADIUS : -RADIUS * damper * (RADIUS * got[4 + i] - speed);
            given[4 + i] = RADIUS * RADIUS * damper * (1 + 1e-6 * (n & 1));
        }
        fmi2SetReal(fmu, pedals, 2, pressed);
        fmi2SetReal(fmu, inputs, n_inputs, given);
        if (fmi2DoStep(fmu, n * step, step, 1) > fmi2Warning) return 1;
        fmi2GetReal(fmu, outputs, n_outputs, got);
        speed += (n_inputs == 4 ? step : -step) * (got[0] + got[1] + got[2] + got[3]) / (RADIUS * MASS);
    }
    fmi2FreeInstance(fmu);
    printf("%d\n", steps);
    return 0;
}
