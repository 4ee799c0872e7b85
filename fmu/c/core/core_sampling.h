/* Model Exchange: a sampled model, with no continuous state and a time event at the end of each substep.
 *
 * A substep uses the inputs and parameters that were set at the instant of its start, as a communication step does.
 * So the motion is that of co-simulation in steps of MaxSubstep, and no output follows an input at once.
 */

static double substep_length(const Run *run) { return run->values[FIRST_PARAMETER]; }

static double sample_time(const Run *run, double sample) { return run->start_time + sample * substep_length(run); }

static double sample_slack(const Run *run) { return time_slack(run->time, substep_length(run), SLACK_OF_START_TIME); }

/* Whether `time` still counts as the instant at which the substep that is under way began. */
static int is_at_sample(const Run *run, double time) {
    return fabs(time - (run->samples ? run->sampled_at : run->start_time)) <= sample_slack(run);
}

/* Makes the new start that a fixed parameter has asked for, if one has. */
static Status start_again(Instance *instance) {
    Run *run = &instance->run;
    if (run->initialized) return STATUS_OK;
    run->held_pending = 0;
    return make_start(instance, run->dated);
}

/* Keeps the values as set for the coming substep. */
static Status hold(Instance *instance) {
    Run *run = &instance->run;
    date_inputs(instance);
    if (start_again(instance) != STATUS_OK) return STATUS_ERROR;
    memcpy(run->held, run->values, sizeof run->held);
    run->held_pending |= run->pending;
    run->pending = 0;
    return STATUS_OK;
}

/* OpenModelica answers an event's outputs after leaving event mode. So an input that is dated at this instant counts
 * until time moves on. Its value from before the event does not: FMPy's solver repeats it. */
static Status leave_instant(Instance *instance) {
    Run *run = &instance->run;
    if ((run->mode == MODE_EVENT ? hold(instance) : start_again(instance)) != STATUS_OK) return STATUS_ERROR;
    run->initialized = 1;
    run->may_start_again = 0;
    for (int i = 0; i < N_INPUTS; i++)
        if (run->dated[i] != run->before_event[i]) run->held[i] = run->dated[i];
    return STATUS_OK;
}

static Status set_time(Instance *instance, double time) {
    Run *run;
    if (!is_legal_in(instance, MODEL_EXCHANGE, MAY_SET_TIME, API "SetTime")) return STATUS_ERROR;
    if (!isfinite(time)) return report(instance, STATUS_ERROR, "the time is %g; it must be a finite number", time);
    run = &instance->run;
    if (run->mode & BEFORE_RUNNING) {
        run->pending |= time != run->start_time;
        run->start_time = time;
    } else if (is_at_sample(run, run->time) && !is_at_sample(run, time) && leave_instant(instance) != STATUS_OK) {
        return STATUS_ERROR;
    }
    run->time = time;
    date_inputs(instance);
    return STATUS_OK;
}

static Status enter_event(Instance *instance) {
    Run *run;
    if (!is_legal_in(instance, MODEL_EXCHANGE, MAY_ENTER_EVENT, API "EnterEventMode")) return STATUS_ERROR;
    run = &instance->run;
    if (!is_at_sample(run, run->time)) memcpy(run->before_event, run->values, sizeof run->before_event);
    run->mode = MODE_EVENT;
    return STATUS_OK;
}

/* Takes the substeps that have ended. Importers' events come a rounding error early or late, and for other causes. */
static Status update(Instance *instance, double *next_time, const char *function) {
    Run *run;
    Status worst = STATUS_OK;
    double length, reached;
    if (!is_legal_in(instance, MODEL_EXCHANGE, MAY_UPDATE, function)) return STATUS_ERROR;
    run = &instance->run;
    length = substep_length(run);
    reached = run->initialized ? (run->time - run->start_time + sample_slack(run)) / length : 0;
    /* Not in set_time: a solver with a variable step looks past the end, and interpolates. */
    if (run->time > run->stop_time + time_slack(run->time, length, SLACK_OF_STOP_TIME))
        return report(instance, STATUS_ERROR, "the event is at %.15g s, past the stop time, %.15g s", run->time, run->stop_time);
    if (!(reached - run->samples <= MAX_SUBSTEPS_PER_STEP))
        return report_step(instance, STEP_TOO_LONG, run->time, run->time - sample_time(run, run->samples));
    while (run->samples + 1 <= reached) {
        const double time = sample_time(run, run->samples);
        StepStatus status;
        if (run->held_pending && configure(instance, run->held) != STATUS_OK) return STATUS_ERROR;
        run->held_pending = 0;
        status = drivetrain_step(&instance->drivetrain, run->held, time, length);
        if (status != STEP_DONE && (worst = report_step(instance, status, time, length)) == STATUS_ERROR) return worst;
        run->samples++;
        run->sampled_at = run->time;
    }
    *next_time = sample_time(run, run->samples + 1);
    return worst;
}

static Status leave_event(Instance *instance) {
    if (!is_legal_in(instance, MODEL_EXCHANGE, MAY_LEAVE_EVENT, API "EnterContinuousTimeMode")) return STATUS_ERROR;
    if (is_at_sample(&instance->run, instance->run.time) && hold(instance) != STATUS_OK) return STATUS_ERROR;
    instance->run.mode = MODE_CONTINUOUS;
    return STATUS_OK;
}

static Status complete_integrator_step(Instance *instance, Boolean *enter_event_mode, Boolean *terminate_simulation) {
    const char *function = API "CompletedIntegratorStep";
    if (!is_legal_in(instance, MODEL_EXCHANGE, MAY_COMPLETE_INTEGRATOR_STEP, function)) return STATUS_ERROR;
    if (!enter_event_mode || !terminate_simulation) return refuse_null(instance, function);
    date_inputs(instance);
    *enter_event_mode = *terminate_simulation = 0;
    return STATUS_OK;
}

/* For the calls that pass continuous states, their derivatives or event indicators. */
static Status pass_none(Instance *instance, size_t count, const char *function) {
    if (!is_legal_in(instance, MODEL_EXCHANGE, ~0, function)) return STATUS_ERROR;
    date_inputs(instance);
    if (count == 0) return STATUS_OK;
    return report(instance, STATUS_ERROR, "%s was given %.0f values; a sampled model has no continuous state and no event indicator",
                  function, (double)count);
}
