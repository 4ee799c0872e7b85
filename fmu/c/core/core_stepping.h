/* Co-simulation: the communication step. */

static FMI_RARE Status check_step(Instance *instance, double time, double duration) {
    const Run *run = &instance->run;
    if (!(duration > 0) || !isfinite(duration))
        return report(instance, STATUS_ERROR, "the step size is %g s; it must be above 0 and finite", duration);
    if (!(fabs(time - run->time) <= time_slack(run->time, duration, SLACK_OF_START_TIME)))
        return report(instance, STATUS_ERROR, "the step starts at %.15g s; it must start at the FMU's time, %.15g s",
                      time, run->time);
    if (!isfinite(time + duration) || time + duration > run->stop_time + time_slack(time, duration, SLACK_OF_STOP_TIME))
        return report(instance, STATUS_ERROR, "the step ends at %.15g s, past the stop time, %.15g s", time + duration,
                      run->stop_time);
    return STATUS_OK;
}

static inline Status do_step(Instance *instance, double time, double duration) {
    const double end = time + duration;
    Run *run;
    StepStatus status;
    int is_plain;
    if (!instance) return STATUS_ERROR;
    run = &instance->run;
    if (!(run->mode & MAY_DO_STEP)) return is_legal_in(instance, CO_SIMULATION, MAY_DO_STEP, API "DoStep"), STATUS_ERROR;
    is_plain = fabs(time - run->time) < SLACK_OF_STEP * duration && end < run->stop_time;
    if (!is_plain && check_step(instance, time, duration) != STATUS_OK) return STATUS_ERROR;
    if (run->pending && apply_parameters(instance) != STATUS_OK) return STATUS_ERROR;

    status = drivetrain_step(&instance->drivetrain, run->values, time, duration);
    if (status == STEP_DONE || status == STEP_MISSED) run->time = end;
    return status == STEP_DONE ? STATUS_OK : report_step(instance, status, time, duration);
}
