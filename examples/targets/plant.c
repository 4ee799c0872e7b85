/* A car on a microcontroller, as the plant of a controller under test. docs/targets.md says how to compile it. */

#include "bare_step.h"

#define PERIOD 0.001 /* s */

static Drivetrain car; /* all of the step's memory; it must start as zeros */
static double inputs[N_INPUTS];
static uint32_t ticks;

/* Returns NULL, or the rule that the parameters break. */
const char *plant_start(double mass) {
    double parameters[N_PARAMETERS];
    memcpy(parameters, PARAMETERS_AT_START, sizeof parameters);
    parameters[PARAMETER_body_mass] = mass;
    const char *broken_rule = drivetrain_configure(&car, parameters);
    if (broken_rule) return broken_rule;
    memcpy(inputs, INPUTS_AT_START, sizeof inputs);
    drivetrain_initialize(&car, inputs, 0);
    ticks = 0;
    return NULL;
}

/* Call it once in each period. Returns the speed, m/s, or NaN if the model has diverged. */
double plant_tick(double throttle, double brake) {
    inputs[INPUT_Throttle] = throttle;
    inputs[INPUT_Brake] = brake;
    const StepStatus status = drivetrain_step(&car, inputs, PERIOD * ticks++, PERIOD);
    return status == STEP_DIVERGED ? NAN : drivetrain_output(&car, OUTPUT_Speed);
}
