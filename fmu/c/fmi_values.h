/* Setting and getting. Inputs within their range, and outputs, take a short path; all else is out of line. */

#define FOLLOW_DEFAULT (-1.0)

static const char *type_name(int type) {
    return type == TYPE_REAL ? "Real" : type == TYPE_INTEGER ? "Integer" : type == TYPE_BOOLEAN ? "Boolean" : "String";
}

static inline int lies_in(const Interval *interval, double value) {
    return value >= interval->low && value <= interval->high;
}

static int is_accepted(const Declaration *variable, double value) {
    if (variable->flags & MAY_FOLLOW && value == FOLLOW_DEFAULT) return 1;
    return lies_in(&variable->range, value) && !(variable->flags & IS_NONZERO && value == 0);
}

static FMI_RARE fmi2Status refuse_reference(Instance *instance, fmi2ValueReference reference, ValueType type) {
    if (reference >= N_VARIABLES)
        return report(instance, fmi2Error, "no variable has the value reference %u", reference);
    return report(instance, fmi2Error, "%s (value reference %u) is %s, not %s", DECLARATIONS[reference].name,
                  reference, type_name(VALUE_TYPES[reference]), type_name(type));
}

static inline int is_of_type(fmi2ValueReference reference, ValueType type) {
    return reference < N_VARIABLES && VALUE_TYPES[reference] == type;
}

static FMI_RARE fmi2Status set_checked(Instance *instance, fmi2ValueReference reference, ValueType type, double value) {
    Run *run = &instance->run;
    const int is_parameter = reference >= FIRST_PARAMETER;
    const Declaration *variable;
    if (!is_of_type(reference, type)) return refuse_reference(instance, reference, type);
    variable = &DECLARATIONS[reference];
    if (reference >= FIRST_OUTPUT) return report(instance, fmi2Error, "%s is an output and cannot be set", variable->name);
    if (is_parameter && !(variable->flags & IS_TUNABLE) && !(run->mode & MAY_SET_FIXED_PARAMETER))
        return report(instance, fmi2Error, "%s is fixed; set it before fmi2ExitInitializationMode", variable->name);
    if (!is_accepted(variable, value))
        return report(instance, fmi2Error, "%s is set to %.15g; it must be %s", variable->name, value,
                      isfinite(value) ? variable->accepted : "a finite number");
    /* Some importers set every tunable parameter at every step. */
    if (is_parameter && memcmp(&run->values[reference], &value, sizeof value) != 0) run->pending = 1;
    run->values[reference] = value;
    return fmi2OK;
}

static inline fmi2Status set_value(Instance *instance, fmi2ValueReference reference, ValueType type, double value) {
    if (reference < FIRST_PARAMETER && lies_in(&PLAIN_INPUTS[type][reference], value)) {
        instance->run.values[reference] = value;
        return fmi2OK;
    }
    return set_checked(instance, reference, type, value);
}

static inline int has_arrays(Instance *instance, const char *function, size_t count, const void *references,
                             const void *values) {
    if ((references && values) || count == 0) return 1;
    refuse_null(instance, function);
    return 0;
}

static inline int may_set(Instance *instance, const char *function, size_t count, const void *references,
                          const void *values) {
    return is_legal(instance, MAY_SET, function) && has_arrays(instance, function, count, references, values);
}

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, const fmi2Real values[]) {
    if (!may_set(c, "fmi2SetReal", count, references, values)) return fmi2Error;
    for (size_t i = 0; i < count; i++)
        if (set_value(c, references[i], TYPE_REAL, values[i]) != fmi2OK) return fmi2Error;
    return fmi2OK;
}

fmi2Status fmi2SetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Integer values[]) {
    if (!may_set(c, "fmi2SetInteger", count, references, values)) return fmi2Error;
    for (size_t i = 0; i < count; i++)
        if (set_value(c, references[i], TYPE_INTEGER, values[i]) != fmi2OK) return fmi2Error;
    return fmi2OK;
}

fmi2Status fmi2SetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Boolean values[]) {
    if (!may_set(c, "fmi2SetBoolean", count, references, values)) return fmi2Error;
    for (size_t i = 0; i < count; i++)
        if (set_value(c, references[i], TYPE_BOOLEAN, values[i] != fmi2False) != fmi2OK) return fmi2Error;
    return fmi2OK;
}

fmi2Status fmi2SetString(fmi2Component c, const fmi2ValueReference references[], size_t count,
                         const fmi2String values[]) {
    if (!may_set(c, "fmi2SetString", count, references, values)) return fmi2Error;
    return count ? refuse_reference(c, references[0], TYPE_STRING) : fmi2OK;
}

static inline int may_get(Instance *instance, const char *function, size_t count, const void *references,
                          const void *values) {
    return instance && has_arrays(instance, function, count, references, values);
}

static inline fmi2Status get_value(Instance *instance, fmi2ValueReference reference, ValueType type, double *value) {
    const Run *run = &instance->run;
    if (!is_of_type(reference, type)) return refuse_reference(instance, reference, type);
    if (reference < FIRST_OUTPUT) {
        *value = run->values[reference];
        return fmi2OK;
    }
    /* Once running, outputs describe the last step, so a new parameter waits for the next one. */
    if (!run->initialized && run->pending && apply_parameters(instance) != fmi2OK) return fmi2Error;
    *value = drivetrain_output(&instance->drivetrain, (int)(reference - FIRST_OUTPUT));
    return fmi2OK;
}

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Real values[]) {
    if (!may_get(c, "fmi2GetReal", count, references, values)) return fmi2Error;
    for (size_t i = 0; i < count; i++)
        if (get_value(c, references[i], TYPE_REAL, &values[i]) != fmi2OK) return fmi2Error;
    return fmi2OK;
}

/* Booleans are integers in FMI 2.0. */
static fmi2Status get_whole_numbers(Instance *instance, const fmi2ValueReference references[], size_t count,
                                    ValueType type, int values[]) {
    for (size_t i = 0; i < count; i++) {
        double value = 0;
        if (get_value(instance, references[i], type, &value) != fmi2OK) return fmi2Error;
        if (type == TYPE_BOOLEAN) value = value != 0;
        values[i] = value >= INT32_MIN && value <= INT32_MAX ? (int)value : 0; /* NaN, once diverged */
    }
    return fmi2OK;
}

fmi2Status fmi2GetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Integer values[]) {
    if (!may_get(c, "fmi2GetInteger", count, references, values)) return fmi2Error;
    return get_whole_numbers(c, references, count, TYPE_INTEGER, values);
}

fmi2Status fmi2GetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Boolean values[]) {
    if (!may_get(c, "fmi2GetBoolean", count, references, values)) return fmi2Error;
    return get_whole_numbers(c, references, count, TYPE_BOOLEAN, values);
}

fmi2Status fmi2GetString(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2String values[]) {
    if (!may_get(c, "fmi2GetString", count, references, values)) return fmi2Error;
    return count ? refuse_reference(c, references[0], TYPE_STRING) : fmi2OK;
}
