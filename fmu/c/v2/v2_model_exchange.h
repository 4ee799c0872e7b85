/* The functions of FMI 2.0 for Model Exchange. An FMU without that interface does not export them. */

#if HAS_MODEL_EXCHANGE

fmi2Status fmi2SetTime(fmi2Component c, fmi2Real time) { return set_time(c, time); }

fmi2Status fmi2EnterEventMode(fmi2Component c) { return enter_event(c); }

fmi2Status fmi2NewDiscreteStates(fmi2Component c, fmi2EventInfo *info) {
    if (!c) return fmi2Error;
    if (!info) return refuse_null(c, "fmi2NewDiscreteStates");
    *info = (fmi2EventInfo){.nextEventTimeDefined = fmi2True};
    return update(c, &info->nextEventTime, "fmi2NewDiscreteStates");
}

fmi2Status fmi2EnterContinuousTimeMode(fmi2Component c) { return leave_event(c); }

fmi2Status fmi2CompletedIntegratorStep(fmi2Component c, fmi2Boolean no_earlier_state, fmi2Boolean *enter_event_mode,
                                       fmi2Boolean *terminate_simulation) {
    (void)no_earlier_state;
    return complete_integrator_step(c, enter_event_mode, terminate_simulation);
}

fmi2Status fmi2SetContinuousStates(fmi2Component c, const fmi2Real states[], size_t count) {
    return (void)states, pass_none(c, count, "fmi2SetContinuousStates");
}

fmi2Status fmi2GetContinuousStates(fmi2Component c, fmi2Real states[], size_t count) {
    return (void)states, pass_none(c, count, "fmi2GetContinuousStates");
}

fmi2Status fmi2GetNominalsOfContinuousStates(fmi2Component c, fmi2Real nominals[], size_t count) {
    return (void)nominals, pass_none(c, count, "fmi2GetNominalsOfContinuousStates");
}

fmi2Status fmi2GetDerivatives(fmi2Component c, fmi2Real derivatives[], size_t count) {
    return (void)derivatives, pass_none(c, count, "fmi2GetDerivatives");
}

fmi2Status fmi2GetEventIndicators(fmi2Component c, fmi2Real indicators[], size_t count) {
    return (void)indicators, pass_none(c, count, "fmi2GetEventIndicators");
}

#endif
