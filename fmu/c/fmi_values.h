/* Setting and getting. Inputs within their range, and outputs, take a short path; all else is out of line. */

#define FOLLOW_DEFAULT (-1.0)

static const char *type_name(int type) {
    return type == TYPE_REAL ? "Real" : type == TYPE_INTEGER ? "Integer" : type == TYPE_BOOLEAN ? "Boolean" : "String";
}

/* A function, so that no compiler warns of a pointless comparison in a model that has no input. */
static inline int comes_before(fmi2ValueReference reference, fmi2ValueReference first) { return reference < first; }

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
    const int is_parameter = !comes_before(reference, FIRST_PARAMETER);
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

static int has_arrays(Instance *instance, const char *function, size_t count, const void *references, const void *values) {
    if ((references && values) || count == 0) return 1;
    refuse_null(instance, function);
    return 0;
}

/* Booleans are integers in FMI 2.0. No variable is a String, so those arrays are never touched. */
static inline double read_item(const void *values, size_t i, ValueType type) {
    if (type == TYPE_STRING) return 0;
    if (type == TYPE_REAL) return ((const fmi2Real *)values)[i];
    return type == TYPE_INTEGER ? ((const fmi2Integer *)values)[i] : ((const fmi2Boolean *)values)[i] != fmi2False;
}

static inline void write_item(void *values, size_t i, ValueType type, double value) {
    if (type == TYPE_REAL) ((fmi2Real *)values)[i] = value;
    if (type == TYPE_BOOLEAN) ((fmi2Boolean *)values)[i] = value != 0;
    if (type == TYPE_INTEGER) /* NaN, once diverged, has no integer */
        ((fmi2Integer *)values)[i] = value >= INT32_MIN && value <= INT32_MAX ? (fmi2Integer)value : 0;
}

/* Any call, from its item `first` on. */
static FMI_RARE fmi2Status set_rest(Instance *instance, const fmi2ValueReference references[], size_t count,
                                    const void *values, ValueType type, size_t first) {
    static const char *const FUNCTIONS[] = {"fmi2SetReal", "fmi2SetInteger", "fmi2SetBoolean", "fmi2SetString"};
    if (!is_legal(instance, MAY_SET, FUNCTIONS[type])) return fmi2Error;
    if (!has_arrays(instance, FUNCTIONS[type], count, references, values)) return fmi2Error;
    for (size_t i = first; i < count; i++)
        if (set_checked(instance, references[i], type, read_item(values, i, type)) != fmi2OK) return fmi2Error;
    return fmi2OK;
}

/* It makes no call but its last, so it saves no registers. */
static inline fmi2Status set_values(Instance *instance, const fmi2ValueReference references[], size_t count,
                                    const void *values, ValueType type) {
    if (!instance || !(instance->run.mode & MAY_SET) || !references || !values)
        return set_rest(instance, references, count, values, type, 0);
    for (size_t i = 0; i < count; i++) {
        const fmi2ValueReference reference = references[i];
        const double value = read_item(values, i, type);
        if (!comes_before(reference, FIRST_PARAMETER) || !lies_in(&PLAIN_INPUTS[type][reference], value))
            return set_rest(instance, references, count, values, type, i);
        instance->run.values[reference] = value;
    }
    return fmi2OK;
}

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, const fmi2Real values[]) {
    return set_values(c, references, count, values, TYPE_REAL);
}

fmi2Status fmi2SetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Integer values[]) {
    return set_values(c, references, count, values, TYPE_INTEGER);
}

fmi2Status fmi2SetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Boolean values[]) {
    return set_values(c, references, count, values, TYPE_BOOLEAN);
}

fmi2Status fmi2SetString(fmi2Component c, const fmi2ValueReference references[], size_t count,
                         const fmi2String values[]) {
    return set_rest(c, references, count, values, TYPE_STRING, 0);
}

/* Any call, from its item `first` on. */
static FMI_RARE fmi2Status get_rest(Instance *instance, const fmi2ValueReference references[], size_t count,
                                    void *values, ValueType type, size_t first) {
    static const char *const FUNCTIONS[] = {"fmi2GetReal", "fmi2GetInteger", "fmi2GetBoolean", "fmi2GetString"};
    if (!instance || !has_arrays(instance, FUNCTIONS[type], count, references, values)) return fmi2Error;
    for (size_t i = first; i < count; i++) {
        const Run *run = &instance->run;
        const fmi2ValueReference reference = references[i];
        if (!is_of_type(reference, type)) return refuse_reference(instance, reference, type);
        if (reference < FIRST_OUTPUT) {
            write_item(values, i, type, run->values[reference]);
            continue;
        }
        /* Once running, outputs describe the last step, so a new parameter waits for the next one. */
        if (!run->initialized && run->pending && apply_parameters(instance) != fmi2OK) return fmi2Error;
        write_item(values, i, type, drivetrain_output(&instance->drivetrain, (int)(reference - FIRST_OUTPUT)));
    }
    return fmi2OK;
}

static inline fmi2Status get_values(Instance *instance, const fmi2ValueReference references[], size_t count,
                                    void *values, ValueType type) {
    if (!instance || !instance->run.initialized || !references || !values)
        return get_rest(instance, references, count, values, type, 0);
    for (size_t i = 0; i < count; i++) {
        const fmi2ValueReference output = references[i] - FIRST_OUTPUT; /* wraps round for the others */
        if (output >= N_OUTPUTS || VALUE_TYPES[references[i]] != type)
            return get_rest(instance, references, count, values, type, i);
        write_item(values, i, type, drivetrain_output(&instance->drivetrain, (int)output));
    }
    return fmi2OK;
}

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Real values[]) {
    return get_values(c, references, count, values, TYPE_REAL);
}

fmi2Status fmi2GetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Integer values[]) {
    return get_values(c, references, count, values, TYPE_INTEGER);
}

fmi2Status fmi2GetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Boolean values[]) {
    return get_values(c, references, count, values, TYPE_BOOLEAN);
}

fmi2Status fmi2GetString(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2String values[]) {
    return get_rest(c, references, count, values, TYPE_STRING, 0);
}
