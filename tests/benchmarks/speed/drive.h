/* The drive that every contestant is given: the driver, the road, the tires and the body.
 *
 * Ten seconds in one gear: a launch with clutch slip and lock-up, ice under the left wheels, and a stop.
 * "car.h" is written by the script, from the FMU's description.
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "car.h"

#define STEP 0.001
#define N_STEPS 10000

#define WHEEL_MASS 537.5    /* kg of body on each wheel */
#define RADIUS 0.385        /* m */
#define SLIP_STIFFNESS 15.0 /* force per slip ratio, over the load */
#define SLIP_FLOOR 5.0      /* m/s; keeps a tire without damping stable at rest */

typedef struct {
    double throttle, brake, tire_torque[N_WHEELS], tire_damping[N_WHEELS];
} Controls;

/* The five values that are read after each step. More wheels are read too. */
typedef struct {
    double wheel_speed[N_WHEELS], engine_rpm;
} Readings;

typedef struct {
    int is_damped; /* the tires' slopes are passed on, and change at every step */
    double speed;  /* m/s */
} Body;

static inline double within(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

/* The controls for step `index`, after which the body has moved on. Even wheels are on the left. */
static inline Controls drive(Body *body, int index, const Readings *last) {
    const double time = index * STEP, load = 9.81 * WHEEL_MASS;
    const double per_slip = SLIP_STIFFNESS * load / (fabs(body->speed) + SLIP_FLOOR);
    double pull = 0;
    Controls controls;
    controls.throttle = time < 6 ? within(2 * time, 0, 1) : 0;
    controls.brake = 0.5 * within(4 * (time - 6.2), 0, 1);
    for (int i = 0; i < N_WHEELS; i++) {
        const double grip = load * (i % 2 == 0 && time > 2.5 && time < 4.5 ? 0.1 : 0.95);
        const double demand = per_slip * (RADIUS * last->wheel_speed[i] - body->speed) / grip;
        const double fade = 1 / sqrt(1 + demand * demand), force = grip * demand * fade;
        controls.tire_torque[i] = -RADIUS * force;
        controls.tire_damping[i] = body->is_damped ? RADIUS * RADIUS * per_slip * fade * fade * fade : 0;
        pull += force;
    }
    body->speed += STEP * pull / (N_WHEELS * WHEEL_MASS);
    if (fabs(body->speed) < 1e-12) body->speed = 0;
    return controls;
}

/* The values of the FMU's REALS, which begin with the members of Controls. */
typedef struct {
    double reals[N_REAL_INPUTS];
} RealInputs;

static inline RealInputs real_inputs(const Controls *controls) {
    RealInputs inputs = {{REAL_STARTS}};
    inputs.reals[0] = controls->throttle;
    inputs.reals[1] = controls->brake;
    for (int i = 0; i < N_WHEELS && !HAS_OWN_TIRES; i++) {
        inputs.reals[2 + i] = controls->tire_torque[i];
        inputs.reals[2 + N_WHEELS + i] = controls->tire_damping[i];
    }
    return inputs;
}

static inline double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static inline void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "%s\n", what);
    exit(1);
}

/* A drive is timed in laps, and each lap counts with its best time over the repeats. A lap is short enough
 * that some repeat of it runs undisturbed, and long enough that reading the clock costs nothing. */
#define LAP_STEPS 100

typedef struct {
    double best[N_STEPS / LAP_STEPS]; /* ns; 0 until it is first run */
} Laps;

static inline void keep_best(double *best, double time) {
    if (*best == 0 || time < *best) *best = time;
}

/* Runs `statement` for each `step` of the drive. A macro, so that no contestant pays for an indirect call. */
#define TIME_LAPS(laps, step, statement)                                                       \
    for (int lap = 0; lap < N_STEPS / LAP_STEPS; lap++) {                                      \
        const double start = nanoseconds();                                                    \
        for (int step = lap * LAP_STEPS; step < (lap + 1) * LAP_STEPS; step++) { statement; } \
        keep_best(&(laps).best[lap], nanoseconds() - start);                                   \
    }

static inline double mean_step(const Laps *laps) {
    double total = 0;
    for (int lap = 0; lap < N_STEPS / LAP_STEPS; lap++) total += laps->best[lap];
    return total / N_STEPS;
}
