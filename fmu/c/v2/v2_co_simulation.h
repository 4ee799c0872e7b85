/* The functions of FMI 2.0 for co-simulation. An FMU without that interface does not export them. */

#if HAS_CO_SIMULATION

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real duration, fmi2Boolean no_earlier_state) {
    Instance *instance = c;
    const Status status = do_step(instance, time, duration);
    (void)no_earlier_state;
    if (status != STATUS_ERROR && instance->importer.step_finished)
        instance->importer.step_finished(instance->importer.environment, status);
    return status;
}

SELDOM_CALLED

fmi2Status fmi2CancelStep(fmi2Component c) {
    return refuse_unsupported(c, "fmi2CancelStep", "a step is over when fmi2DoStep returns");
}

fmi2Status fmi2SetRealInputDerivatives(fmi2Component c, const fmi2ValueReference references[], size_t count,
                                       const fmi2Integer orders[], const fmi2Real values[]) {
    (void)references, (void)orders, (void)values;
    if (c && count == 0) return fmi2OK;
    return refuse_unsupported(c, "fmi2SetRealInputDerivatives", "canInterpolateInputs is false");
}

fmi2Status fmi2GetRealOutputDerivatives(fmi2Component c, const fmi2ValueReference references[], size_t count,
                                        const fmi2Integer orders[], fmi2Real values[]) {
    (void)references, (void)orders, (void)values;
    if (c && count == 0) return fmi2OK;
    return refuse_unsupported(c, "fmi2GetRealOutputDerivatives", "maxOutputDerivativeOrder is 0");
}

static Status check_query(Instance *instance, const char *function, const void *value, int has_answer) {
    if (!is_legal_in(instance, CO_SIMULATION, MAY_GET_STATUS, function)) return STATUS_ERROR;
    if (!value) return refuse_null(instance, function);
    return has_answer ? STATUS_OK : report(instance, STATUS_DISCARD, "%s has no answer for this kind of status", function);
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

END_OF_SELDOM_CALLED

#endif
