/* The communication step, and questions about it. */

/* Importers round time, some to nanoseconds, and sum it in their own way. Two times count as one if they are
 * closer than a share of the step, plus a nanosecond, plus a share of the time itself. */
#define SLACK_OF_STEP 1e-3
#define SLACK_SECONDS 1e-9
#define SLACK_OF_START_TIME (4 * DBL_EPSILON) /* the last step's rounding only: we adopt the importer's time */
#define SLACK_OF_STOP_TIME 1e-8               /* the rounding of a hundred million summed steps */

static double time_slack(double time, double duration, double share_of_time) {
    return SLACK_OF_STEP * duration + SLACK_SECONDS + share_of_time * fabs(time);
}

static FMI_RARE fmi2Status check_step(Instance *instance, double time, double duration) {
    const Run *run = &instance->run;
    if (!(duration > 0) || !isfinite(duration))
        return report(instance, fmi2Error, "the step size is %g s; it must be above 0 and finite", duration);
    if (!(fabs(time - run->time) <= time_slack(run->time, duration, SLACK_OF_START_TIME)))
        return report(instance, fmi2Error, "the step starts at %.15g s; it must start at the FMU's time, %.15g s",
                      time, run->time);
    if (!isfinite(time + duration) || time + duration > run->stop_time + time_slack(time, duration, SLACK_OF_STOP_TIME))
        return report(instance, fmi2Error, "the step ends at %.15g s, past the stop time, %.15g s",
                      time + duration, run->stop_time);
    return fmi2OK;
}

static FMI_RARE fmi2Status report_step(Instance *instance, StepStatus status, double time, double duration) {
    if (status == STEP_TOO_LONG)
        return report(instance, fmi2Error, "a step of %g s needs more than %.0f substeps of MaxSubstep = %g s; take shorter steps",
                      duration, (double)MAX_SUBSTEPS_PER_STEP, instance->run.values[FIRST_PARAMETER]);
    if (status == STEP_DIVERGED)
        return report(instance, fmi2Error,
                      "a speed or state is no longer finite after the step from %.15g s; check the size of the inputs and parameters",
                      time);
    instance->run.time = time + duration;
    return report(instance, fmi2Warning,
                  "the solver ran out of rounds in the step from %.15g s; torques are within their bounds, and SolverResidual gives the error",
                  time);
}

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real duration, fmi2Boolean no_earlier_state) {
    Instance *instance = c;
    const double end = time + duration;
    Run *run;
    StepStatus status;
    int is_plain;
    (void)no_earlier_state;
    if (!is_legal(instance, MAY_DO_STEP, "fmi2DoStep")) return fmi2Error;
    run = &instance->run;
    is_plain = fabs(time - run->time) < SLACK_OF_STEP * duration && end < run->stop_time;
    if (!is_plain && check_step(instance, time, duration) != fmi2OK) return fmi2Error;
    if (run->pending && apply_parameters(instance) != fmi2OK) return fmi2Error;

    status = drivetrain_step(&instance->drivetrain, run->values, time, duration);
    if (status != STEP_DONE) return report_step(instance, status, time, duration);
    run->time = end;
    return fmi2OK;
}

static fmi2Status check_query(Instance *instance, const char *function, const void *value, int has_answer) {
    if (!is_legal(instance, MAY_GET_STATUS, function)) return fmi2Error;
    if (!value) return refuse_null(instance, function);
    return has_answer ? fmi2OK : report(instance, fmi2Discard, "%s has no answer for this kind of status", function);
}

fmi2Status fmi2GetStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Status *value) {
    (void)kind;
    return check_query(c, "fmi2GetStatus", value, 0);
}

fmi2Status fmi2GetRealStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Real *value) {
    const fmi2Status status = check_query(c, "fmi2GetRealStatus", value, kind == fmi2LastSuccessfulTime);
    if (status == fmi2OK) *value = ((Instance *)c)->run.time;
    return status;
}

fmi2Status fmi2GetIntegerStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Integer *value) {
    (void)kind;
    return check_query(c, "fmi2GetIntegerStatus", value, 0);
}

fmi2Status fmi2GetBooleanStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Boolean *value) {
    const fmi2Status status = check_query(c, "fmi2GetBooleanStatus", value, kind == fmi2Terminated);
    if (status == fmi2OK) *value = fmi2False; /* the model never asks to end a run */
    return status;
}

fmi2Status fmi2GetStringStatus(fmi2Component c, const fmi2StatusKind kind, fmi2String *value) {
    (void)kind;
    return check_query(c, "fmi2GetStringStatus", value, 0);
}
