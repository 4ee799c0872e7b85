/* The functions of FMI 2.0 that both interfaces have. */

SELDOM_CALLED

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }

const char *fmi2GetVersion(void) { return fmi2Version; }

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    const Interface kind = type == fmi2CoSimulation    ? CO_SIMULATION
                           : type == fmi2ModelExchange ? MODEL_EXCHANGE
                                                       : OTHER_INTERFACE;
    Importer importer = {NULL, NULL, NULL};
    (void)resources, (void)visible;
    if (callbacks) importer = (Importer){callbacks->logger, callbacks->stepFinished, callbacks->componentEnvironment};
    return new_instance(&importer, name, kind, guid, logging, "fmi2Instantiate");
}

void fmi2FreeInstance(fmi2Component c) { free(c); }

fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t count, const fmi2String categories[]) {
    return set_logging(c, on, count, categories, "fmi2SetDebugLogging");
}

fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance, fmi2Real start_time,
                               fmi2Boolean has_stop_time, fmi2Real stop_time) {
    (void)has_tolerance, (void)tolerance;
    return set_up(c, start_time, has_stop_time, stop_time, "fmi2SetupExperiment");
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c) { return enter_initialization(c); }

fmi2Status fmi2ExitInitializationMode(fmi2Component c) { return exit_initialization(c); }

fmi2Status fmi2Terminate(fmi2Component c) { return terminate(c); }

fmi2Status fmi2Reset(fmi2Component c) { return start_over(c); }

END_OF_SELDOM_CALLED

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, const fmi2Real values[]) {
    static const Access ACCESS = {"fmi2SetReal", TYPE_REAL};
    return set_values(c, references, count, values, count, &ACCESS);
}

fmi2Status fmi2SetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Integer values[]) {
    static const Access ACCESS = {"fmi2SetInteger", TYPE_INTEGER};
    return set_values(c, references, count, values, count, &ACCESS);
}

fmi2Status fmi2SetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Boolean values[]) {
    static const Access ACCESS = {"fmi2SetBoolean", TYPE_BOOLEAN};
    return set_values(c, references, count, values, count, &ACCESS);
}

fmi2Status fmi2SetString(fmi2Component c, const fmi2ValueReference references[], size_t count,
                         const fmi2String values[]) {
    static const Access ACCESS = {"fmi2SetString", TYPE_UNUSED};
    return set_any(c, references, count, values, count, &ACCESS);
}

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Real values[]) {
    static const Access ACCESS = {"fmi2GetReal", TYPE_REAL};
    return get_values(c, references, count, values, count, &ACCESS);
}

fmi2Status fmi2GetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Integer values[]) {
    static const Access ACCESS = {"fmi2GetInteger", TYPE_INTEGER};
    return get_values(c, references, count, values, count, &ACCESS);
}

fmi2Status fmi2GetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Boolean values[]) {
    static const Access ACCESS = {"fmi2GetBoolean", TYPE_BOOLEAN};
    return get_values(c, references, count, values, count, &ACCESS);
}

SELDOM_CALLED

fmi2Status fmi2GetString(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2String values[]) {
    static const Access ACCESS = {"fmi2GetString", TYPE_UNUSED};
    return get_any(c, references, count, values, count, &ACCESS);
}

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *saved) { return save_state(c, saved, "fmi2GetFMUstate"); }

fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate saved) { return restore_state(c, saved); }

fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *saved) { return free_state(c, saved); }

fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate saved, size_t *size) {
    return serialized_size(c, saved, size, "fmi2SerializedFMUstateSize");
}

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate saved, fmi2Byte bytes[], size_t size) {
    return serialize_state(c, saved, bytes, size, "fmi2SerializeFMUstate");
}

fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t size, fmi2FMUstate *saved) {
    return deserialize_state(c, bytes, size, saved, "fmi2DeSerializeFMUstate");
}

fmi2Status fmi2GetDirectionalDerivative(fmi2Component c, const fmi2ValueReference unknowns[], size_t n_unknowns,
                                        const fmi2ValueReference knowns[], size_t n_knowns, const fmi2Real seeds[],
                                        fmi2Real derivatives[]) {
    (void)unknowns, (void)n_unknowns, (void)knowns, (void)n_knowns, (void)seeds, (void)derivatives;
    return refuse_unsupported(c, "fmi2GetDirectionalDerivative", "providesDirectionalDerivative is false");
}

END_OF_SELDOM_CALLED
