/* The functions of FMI 3.0 that both interfaces use. */

const char *fmi3GetVersion(void) { return fmi3Version; }

void fmi3FreeInstance(fmi3Instance c) { free(c); }

fmi3Status fmi3SetDebugLogging(fmi3Instance c, fmi3Boolean on, size_t count, const fmi3String categories[]) {
    return set_logging(c, on, count, categories, "fmi3SetDebugLogging");
}

fmi3Status fmi3EnterInitializationMode(fmi3Instance c, fmi3Boolean has_tolerance, fmi3Float64 tolerance,
                                       fmi3Float64 start_time, fmi3Boolean has_stop_time, fmi3Float64 stop_time) {
    if (set_up(c, start_time, has_stop_time, stop_time, "fmi3EnterInitializationMode") != STATUS_OK) return fmi3Error;
    return enter_initialization(c);
}

fmi3Status fmi3ExitInitializationMode(fmi3Instance c) { return exit_initialization(c); }

fmi3Status fmi3Terminate(fmi3Instance c) { return terminate(c); }

fmi3Status fmi3Reset(fmi3Instance c) { return start_over(c); }

fmi3Status fmi3SetFloat64(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                          const fmi3Float64 values[], size_t n_values) {
    static const Access ACCESS = {"fmi3SetFloat64", TYPE_REAL};
    return set_values(c, references, count, values, n_values, &ACCESS);
}

fmi3Status fmi3SetInt32(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                        const fmi3Int32 values[], size_t n_values) {
    static const Access ACCESS = {"fmi3SetInt32", TYPE_INTEGER};
    return set_values(c, references, count, values, n_values, &ACCESS);
}

fmi3Status fmi3SetBoolean(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                          const fmi3Boolean values[], size_t n_values) {
    static const Access ACCESS = {"fmi3SetBoolean", TYPE_BOOLEAN};
    return set_values(c, references, count, values, n_values, &ACCESS);
}

fmi3Status fmi3GetFloat64(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                          fmi3Float64 values[], size_t n_values) {
    static const Access ACCESS = {"fmi3GetFloat64", TYPE_REAL};
    return get_values(c, references, count, values, n_values, &ACCESS);
}

fmi3Status fmi3GetInt32(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                        fmi3Int32 values[], size_t n_values) {
    static const Access ACCESS = {"fmi3GetInt32", TYPE_INTEGER};
    return get_values(c, references, count, values, n_values, &ACCESS);
}

fmi3Status fmi3GetBoolean(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                          fmi3Boolean values[], size_t n_values) {
    static const Access ACCESS = {"fmi3GetBoolean", TYPE_BOOLEAN};
    return get_values(c, references, count, values, n_values, &ACCESS);
}

fmi3Status fmi3GetFMUState(fmi3Instance c, fmi3FMUState *saved) { return save_state(c, saved, "fmi3GetFMUState"); }

fmi3Status fmi3SetFMUState(fmi3Instance c, fmi3FMUState saved) { return restore_state(c, saved); }

fmi3Status fmi3FreeFMUState(fmi3Instance c, fmi3FMUState *saved) { return free_state(c, saved); }

fmi3Status fmi3SerializedFMUStateSize(fmi3Instance c, fmi3FMUState saved, size_t *size) {
    return serialized_size(c, saved, size, "fmi3SerializedFMUStateSize");
}

fmi3Status fmi3SerializeFMUState(fmi3Instance c, fmi3FMUState saved, fmi3Byte bytes[], size_t size) {
    return serialize_state(c, saved, bytes, size, "fmi3SerializeFMUState");
}

fmi3Status fmi3DeserializeFMUState(fmi3Instance c, const fmi3Byte bytes[], size_t size, fmi3FMUState *saved) {
    return deserialize_state(c, bytes, size, saved, "fmi3DeserializeFMUState");
}
