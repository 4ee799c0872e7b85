/* Setting and getting. Inputs within their range, and outputs, take a short path; all else is out of line. */

/* A call that sets or gets. Its name ends in that of its type. */
typedef struct {
    char function[20];
    ValueType type;
} Access;

/* A function, so that no compiler warns of a pointless comparison in a model that has no input. */
static inline int comes_before(Reference reference, Reference first) { return reference < first; }

static inline int lies_in(const Interval *interval, double value) {
    return value >= interval->low && value <= interval->high;
}

static int is_accepted(const Declaration *variable, double value) {
    if (follows_default(variable, value)) return 1;
    return lies_in(&variable->range, value) && !(variable->flags & IS_NONZERO && value == 0);
}

static inline int is_time(Reference reference) { return HAS_TIME_VARIABLE && reference == TIME_REFERENCE; }

static inline unsigned width_of(Reference reference) {
    return reference < N_VARIABLES ? DECLARATIONS[reference].width : (unsigned)is_time(reference);
}

static const char *name_of(Reference reference) { return is_time(reference) ? "time" : DECLARATIONS[reference].name; }

/* All that setting and getting both require, so that neither touches more values than it was given. */
static int is_well_formed(Instance *instance, const Reference references[], size_t count, const void *values,
                          size_t n_values, const Access *access) {
    size_t needed = 0;
    if (count && !(references && values)) return refuse_null(instance, access->function), 0;
    for (size_t i = 0; i < count; i++) {
        const Reference reference = references[i];
        int type;
        if (!width_of(reference))
            return report(instance, STATUS_ERROR, "no variable has the value reference %u", (unsigned)reference), 0;
        type = is_time(reference) ? TYPE_REAL : VALUE_TYPES[reference];
        if (type != (int)access->type)
            return report(instance, STATUS_ERROR, "%s (value reference %u) is %s, not %s", name_of(reference),
                          (unsigned)reference, TYPE_NAMES[type], access->function + sizeof API "Get" - 1), 0;
        needed += width_of(reference);
    }
    if (needed == n_values) return 1;
    return report(instance, STATUS_ERROR, "%s was given %.0f values for variables that hold %.0f; an array travels whole",
                  access->function, (double)n_values, (double)needed), 0;
}

/* Whether a fixed parameter may still be set. OpenModelica sets them after initialization, which the standard forbids.
 * Only that makes a new start, so an importer that keeps to the standard sees no output follow a parameter. */
static int takes_fixed_parameter(Run *run) {
#if HAS_MODEL_EXCHANGE
    if (run->may_start_again) run->initialized = 0, run->pending = 1;
#endif
    return !run->initialized;
}

static Status set_checked(Instance *instance, Reference reference, double value) {
    Run *run = &instance->run;
    const int is_parameter = !comes_before(reference, FIRST_PARAMETER);
    const Declaration *variable;
    if (reference >= FIRST_OUTPUT)
        return report(instance, STATUS_ERROR, "%s is %s and cannot be set", name_of(reference),
                      is_time(reference) ? "the independent variable" : "an output");
    variable = &DECLARATIONS[reference];
    if (is_parameter && !(variable->flags & IS_TUNABLE) && !takes_fixed_parameter(run))
        return report(instance, STATUS_ERROR, "%s is fixed; set it before " API "ExitInitializationMode", variable->name);
    if (!is_accepted(variable, value))
        return report(instance, STATUS_ERROR, "%s is set to %.15g; it must be %s", variable->name, value,
                      isfinite(value) ? variable->accepted : "a finite number");
    /* Some importers set every tunable parameter at every step. */
    if (is_parameter && memcmp(&run->values[reference], &value, sizeof value) != 0) run->pending = 1;
    run->values[reference] = value;
    return STATUS_OK;
}

static inline double read_item(const void *values, size_t i, ValueType type) {
    if (type == TYPE_REAL) return ((const double *)values)[i];
    return type == TYPE_INTEGER ? ((const int32_t *)values)[i] : ((const Boolean *)values)[i] != 0;
}

/* Whether it is a real input of a size that its range takes either way, and so is set. One comparison of
 * whole numbers settles that, which leaves the floating-point units to the step. */
static inline int set_small_real(Instance *instance, Reference reference, const double *value) {
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    if (SELDOM(!comes_before(reference, FIRST_PARAMETER)) || SELDOM(bits << 1 >= TOO_LARGE[reference])) return 0;
    memcpy(instance->run.values + reference, &bits, sizeof bits);
    return 1;
}

/* By fours, since a compiler would test the count after each. */
static inline int set_small_reals(Instance *instance, const Reference references[], size_t count, const double *values) {
    for (; count >= 4; count -= 4, references += 4, values += 4) {
        ONE_BY_ONE
        for (int i = 0; i < 4; i++)
            if (!set_small_real(instance, references[i], values + i)) return 0;
    }
    for (size_t i = 0; i < count; i++)
        if (!set_small_real(instance, references[i], values + i)) return 0;
    return 1;
}

static inline void write_item(void *values, size_t i, ValueType type, double value) {
    if (type == TYPE_REAL) ((double *)values)[i] = value;
    if (type == TYPE_BOOLEAN) ((Boolean *)values)[i] = value != 0;
    if (type == TYPE_INTEGER) /* NaN, once diverged, has no integer */
        ((int32_t *)values)[i] = value >= INT32_MIN && value <= INT32_MAX ? (int32_t)value : 0;
}

static FMI_RARE Status set_any(Instance *instance, const Reference references[], size_t count, const void *values,
                               size_t n_values, const Access *access) {
    size_t item = 0;
    if (!is_legal(instance, MAY_SET, access->function)) return STATUS_ERROR;
    if (!is_well_formed(instance, references, count, values, n_values, access)) return STATUS_ERROR;
    for (size_t i = 0; i < count; i++)
        for (unsigned element = 0; element < width_of(references[i]); element++)
            if (set_checked(instance, references[i] + element, read_item(values, item++, access->type)) != STATUS_OK)
                return STATUS_ERROR;
    return STATUS_OK;
}

/* It makes no call but its last, so it saves no registers. */
static FMI_MERGED Status set_values(Instance *instance, const Reference references[], size_t count, const void *values,
                                    size_t n_values, const Access *access) {
    if (!instance || !(instance->run.mode & MAY_SET) || !references || !values || n_values != count)
        return set_any(instance, references, count, values, n_values, access);
    if (access->type == TYPE_REAL && set_small_reals(instance, references, count, (const double *)values))
        return STATUS_OK;
    for (size_t i = 0; i < count; i++) {
        const Reference reference = references[i];
        const double value = read_item(values, i, access->type);
        if (!comes_before(reference, FIRST_PARAMETER) || !lies_in(&PLAIN_INPUTS[access->type][reference], value))
            return set_any(instance, references, count, values, n_values, access);
        instance->run.values[reference] = value;
    }
    return STATUS_OK;
}

static FMI_RARE Status get_any(Instance *instance, const Reference references[], size_t count, void *values,
                               size_t n_values, const Access *access) {
    size_t item = 0;
    if (!instance || !is_well_formed(instance, references, count, values, n_values, access)) return STATUS_ERROR;
    for (size_t i = 0; i < count; i++) {
        const Run *run = &instance->run;
        const Reference reference = references[i];
        if (reference < FIRST_OUTPUT) {
            for (unsigned element = 0; element < width_of(reference); element++)
                write_item(values, item++, access->type, run->values[reference + element]);
        } else if (is_time(reference)) {
            write_item(values, item++, access->type, run->time);
        } else {
            /* Once running, outputs describe the last step, so a new parameter waits for the next one. */
            if (!run->initialized && run->pending && apply_parameters(instance) != STATUS_OK) return STATUS_ERROR;
            write_item(values, item++, access->type,
                       drivetrain_output(&instance->drivetrain, (int)(reference - FIRST_OUTPUT)));
        }
    }
    return STATUS_OK;
}

/* The usual case, in a loop of its own. Returns the place of the first that is no Real output. */
static inline size_t get_real_outputs(Instance *instance, const Reference references[], size_t count, double *values,
                                      size_t i) {
    for (; i < count; i++) {
        const size_t output = (size_t)references[i] - FIRST_OUTPUT;
        if (SELDOM(output >= N_OUTPUTS || VALUE_TYPES[FIRST_OUTPUT + output] != TYPE_REAL)) break;
        values[i] = drivetrain_output(&instance->drivetrain, (int)output);
    }
    return i;
}

/* Goes on from `first`, working out outputs on the way. */
static FMI_APART Status get_scalars(Instance *instance, const Reference references[], size_t count, void *values,
                                    size_t first, const Access *access) {
    const ValueType type = access->type;
    size_t i = type == TYPE_REAL ? get_real_outputs(instance, references, count, (double *)values, first) : first;
    for (; i < count; i++) {
        const Reference reference = references[i], output = reference - FIRST_OUTPUT; /* wraps round for the others */
        if (output < N_OUTPUTS && VALUE_TYPES[reference] == type)
            write_item(values, i, type, drivetrain_output(&instance->drivetrain, (int)output));
        else if (comes_before(reference, FIRST_PARAMETER) && VALUE_TYPES[reference] == type)
            write_item(values, i, type, instance->run.values[reference]);
        else
            return get_any(instance, references, count, values, count, access);
    }
    return STATUS_OK;
}

/* Like set_values, it makes no call but its last. */
static FMI_MERGED Status get_values(Instance *instance, const Reference references[], size_t count, void *values,
                                    size_t n_values, const Access *access) {
    date_inputs(instance);
    if (!instance || !instance->run.initialized || !references || !values || n_values != count)
        return get_any(instance, references, count, values, n_values, access);
    for (size_t i = 0; i < count; i++) {
        const size_t output = (size_t)references[i] - FIRST_OUTPUT;
        if (SELDOM(output >= N_OUTPUTS || VALUE_TYPES[FIRST_OUTPUT + output] != access->type) ||
            SELDOM(!drivetrain_knows(&instance->drivetrain, output)))
            return get_scalars(instance, references, count, values, i, access);
        write_item(values, i, access->type, drivetrain_known(&instance->drivetrain, output));
    }
    return STATUS_OK;
}
