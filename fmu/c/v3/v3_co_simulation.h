/* The functions of FMI 3.0 for co-simulation. */

fmi3Instance fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                         fmi3Boolean logging, fmi3Boolean uses_event_mode, fmi3Boolean may_return_early,
                                         const fmi3ValueReference intermediates[], size_t n_intermediates,
                                         fmi3InstanceEnvironment environment, fmi3LogMessageCallback logger,
                                         fmi3IntermediateUpdateCallback intermediate_update) {
    const Importer importer = {logger, environment};
    if (uses_event_mode) return refuse_instance(&importer, name, "eventModeUsed must be false, since hasEventMode is");
    return new_instance(&importer, name, CO_SIMULATION, token, logging, "fmi3InstantiateCoSimulation");
}

fmi3Status fmi3DoStep(fmi3Instance c, fmi3Float64 time, fmi3Float64 duration, fmi3Boolean no_earlier_state,
                      fmi3Boolean *needs_event, fmi3Boolean *terminate_simulation, fmi3Boolean *returned_early,
                      fmi3Float64 *time_reached) {
#if HAS_CO_SIMULATION
    const Status status = do_step(c, time, duration);
    if (needs_event) *needs_event = fmi3False;
    if (terminate_simulation) *terminate_simulation = fmi3False;
    if (returned_early) *returned_early = fmi3False;
    if (time_reached && c) *time_reached = ((Instance *)c)->run.time;
    return status;
#else
    return is_legal_in(c, CO_SIMULATION, MAY_DO_STEP, "fmi3DoStep"), fmi3Error;
#endif
}

fmi3Status fmi3EnterStepMode(fmi3Instance c) { return refuse_unsupported(c, "fmi3EnterStepMode", "hasEventMode is false"); }

fmi3Status fmi3GetOutputDerivatives(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                                    const fmi3Int32 orders[], fmi3Float64 values[], size_t n_values) {
    if (c && count == 0) return fmi3OK;
    return refuse_unsupported(c, "fmi3GetOutputDerivatives", "maxOutputDerivativeOrder is 0");
}
