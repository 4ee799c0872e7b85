/* The functions of FMI 3.0 for Model Exchange. */

#if HAS_MODEL_EXCHANGE
#define SAMPLED(function, call) (call)
#else
#define SAMPLED(function, call) (is_legal_in(c, MODEL_EXCHANGE, 0, function), fmi3Error)
#endif

fmi3Instance fmi3InstantiateModelExchange(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                          fmi3Boolean logging, fmi3InstanceEnvironment environment,
                                          fmi3LogMessageCallback logger) {
    const Importer importer = {logger, environment};
    return new_instance(&importer, name, MODEL_EXCHANGE, token, logging, "fmi3InstantiateModelExchange");
}

fmi3Status fmi3SetTime(fmi3Instance c, fmi3Float64 time) { return SAMPLED("fmi3SetTime", set_time(c, time)); }

fmi3Status fmi3EnterEventMode(fmi3Instance c) { return SAMPLED("fmi3EnterEventMode", enter_event(c)); }

fmi3Status fmi3UpdateDiscreteStates(fmi3Instance c, fmi3Boolean *needs_update, fmi3Boolean *terminate_simulation,
                                    fmi3Boolean *nominals_changed, fmi3Boolean *states_changed,
                                    fmi3Boolean *has_next_time, fmi3Float64 *next_time) {
    const char *function = "fmi3UpdateDiscreteStates";
    if (!c) return fmi3Error;
    if (!(needs_update && terminate_simulation && nominals_changed && states_changed && has_next_time && next_time))
        return refuse_null(c, function);
    *needs_update = *terminate_simulation = *nominals_changed = *states_changed = fmi3False;
    *has_next_time = fmi3True;
    return SAMPLED(function, update(c, next_time, function));
}

fmi3Status fmi3EnterContinuousTimeMode(fmi3Instance c) { return SAMPLED("fmi3EnterContinuousTimeMode", leave_event(c)); }

fmi3Status fmi3CompletedIntegratorStep(fmi3Instance c, fmi3Boolean no_earlier_state, fmi3Boolean *enter_event_mode,
                                       fmi3Boolean *terminate_simulation) {
    return SAMPLED("fmi3CompletedIntegratorStep", complete_integrator_step(c, enter_event_mode, terminate_simulation));
}

#define PASSES_NONE(function, Values)                                        \
    fmi3Status function(fmi3Instance c, Values values[], size_t count) {     \
        return SAMPLED(#function, pass_none(c, count, #function));           \
    }

PASSES_NONE(fmi3SetContinuousStates, const fmi3Float64)
PASSES_NONE(fmi3GetContinuousStates, fmi3Float64)
PASSES_NONE(fmi3GetNominalsOfContinuousStates, fmi3Float64)
PASSES_NONE(fmi3GetContinuousStateDerivatives, fmi3Float64)
PASSES_NONE(fmi3GetEventIndicators, fmi3Float64)

static Status count_none(Instance *instance, size_t *count, const char *function) {
    if (!is_legal_in(instance, MODEL_EXCHANGE, ~0, function)) return STATUS_ERROR;
    if (!count) return refuse_null(instance, function);
    *count = 0;
    return STATUS_OK;
}

fmi3Status fmi3GetNumberOfContinuousStates(fmi3Instance c, size_t *count) {
    return count_none(c, count, "fmi3GetNumberOfContinuousStates");
}

fmi3Status fmi3GetNumberOfEventIndicators(fmi3Instance c, size_t *count) {
    return count_none(c, count, "fmi3GetNumberOfEventIndicators");
}
