/* From instantiation to the end of a run, and which call is legal when.
 *
 * Calls that are not listed are legal in every mode. The table is wider than the standard's where real importers
 * are: they set inputs and get values before initialization, and set discrete inputs between events.
 */

enum {
    BEFORE_RUNNING = MODE_INSTANTIATED | MODE_INITIALIZATION,
    SAMPLING = MODE_EVENT | MODE_CONTINUOUS,

    MAY_SETUP_EXPERIMENT = MODE_INSTANTIATED,
    MAY_ENTER_INITIALIZATION = MODE_INSTANTIATED,
    MAY_EXIT_INITIALIZATION = MODE_INITIALIZATION,
    MAY_SET = BEFORE_RUNNING | MODE_STEP_COMPLETE | SAMPLING,
    MAY_TERMINATE = MODE_STEP_COMPLETE | SAMPLING,

    MAY_DO_STEP = MODE_STEP_COMPLETE,
    MAY_GET_STATUS = MODE_STEP_COMPLETE | MODE_TERMINATED | MODE_ERROR,

    MAY_SET_TIME = BEFORE_RUNNING | SAMPLING,
    MAY_ENTER_EVENT = SAMPLING,
    MAY_UPDATE = MODE_EVENT,
    MAY_LEAVE_EVENT = MODE_EVENT,
    MAY_COMPLETE_INTEGRATOR_STEP = SAMPLING
};

static FMI_RARE void refuse_call(Instance *instance, const char *function) {
    const int mode = instance->run.mode;
    const char *when = mode == MODE_INSTANTIATED     ? "before " API "EnterInitializationMode"
                       : mode == MODE_INITIALIZATION ? "in initialization mode"
                       : mode == MODE_STEP_COMPLETE  ? "after " API "ExitInitializationMode"
                       : mode == MODE_EVENT          ? "in event mode"
                       : mode == MODE_CONTINUOUS     ? "in continuous-time mode"
                       : mode == MODE_TERMINATED     ? "after " API "Terminate; call " API "Reset first"
                                                     : "after an error; call " API "Reset or " SET_STATE_CALL " first";
    report(instance, STATUS_ERROR, "%s is not allowed %s", function, when);
}

static inline int is_legal(Instance *instance, int modes, const char *function) {
    if (!instance) return 0;
    if (instance->run.mode & modes) return 1;
    refuse_call(instance, function);
    return 0;
}

typedef enum { CO_SIMULATION, MODEL_EXCHANGE, OTHER_INTERFACE } Interface;

static const char *interface_name(int is_model_exchange) {
    return is_model_exchange ? "Model Exchange" : "co-simulation";
}

/* The same, for a call that belongs to one interface. */
static FMI_RARE int is_legal_in(Instance *instance, Interface kind, int modes, const char *function) {
    if (!instance) return 0;
    if (instance->run.is_model_exchange == (kind == MODEL_EXCHANGE)) return is_legal(instance, modes, function);
    report(instance, STATUS_ERROR, "%s is not allowed in an instance for %s", function,
           interface_name(instance->run.is_model_exchange));
    return 0;
}

SELDOM_CALLED

static Status start_over(Instance *instance) {
    Run *run;
    int is_model_exchange;
    if (!instance) return STATUS_ERROR;
    run = &instance->run;
    is_model_exchange = run->is_model_exchange;
    memset(run, 0, sizeof *run);
    memset(&instance->drivetrain, 0, sizeof instance->drivetrain);
    memcpy(run->values, stamp()->start_values, sizeof run->values);
    run->is_model_exchange = is_model_exchange;
    run->stop_time = INFINITY;
    run->mode = MODE_INSTANTIATED;
    run->pending = 1;
    return STATUS_OK;
}

static FMI_FORMAT(3) Instance *refuse_instance(const Importer *importer, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_message(importer, name, STATUS_ERROR, format, arguments);
    va_end(arguments);
    return NULL;
}

static Instance *new_instance(const Importer *importer, const char *name, Interface kind, const char *guid, int logging,
                              const char *function) {
    Instance *instance;
    if (!name || !*name) return refuse_instance(importer, "?", "%s needs an instance name", function);
    if (kind == OTHER_INTERFACE)
        return refuse_instance(importer, name, "%s asks for neither co-simulation nor Model Exchange", function);
    if (!(kind == MODEL_EXCHANGE ? HAS_MODEL_EXCHANGE : HAS_CO_SIMULATION))
        return refuse_instance(importer, name, "this FMU is for %s only; build it with --interface both",
                               interface_name(HAS_MODEL_EXCHANGE));
    if (!guid || strcmp(guid, stamp()->guid) != 0)
        return refuse_instance(importer, name,
                               "the " TOKEN_NAME " is %.100s, but the binary's is %s; they come from different builds",
                               guid ? guid : "missing", stamp()->guid);

    instance = calloc(1, sizeof *instance + strlen(name) + 1);
    if (!instance) return refuse_instance(importer, name, "%s is out of memory", function);
    instance->name = memcpy(instance + 1, name, strlen(name) + 1);
    instance->importer = *importer;
    instance->logs_discards = logging;
    instance->run.is_model_exchange = kind == MODEL_EXCHANGE;
    start_over(instance);
    return instance;
}

/* Errors and warnings are always logged, so this decides about discards alone. */
static Status set_logging(Instance *instance, int on, size_t count, const char *const categories[], const char *function) {
    Status status = STATUS_OK;
    if (!instance) return STATUS_ERROR;
    if (count && !categories) return refuse_null(instance, function);
    if (count == 0) instance->logs_discards = on;
    for (size_t i = 0; i < count; i++) {
        const char *category = categories[i] ? categories[i] : "";
        if (!strcmp(category, "logAll") || !strcmp(category, "logStatusDiscard"))
            instance->logs_discards = on;
        else if (strcmp(category, "logStatusError") && strcmp(category, "logStatusWarning"))
            status = report(instance, STATUS_WARNING, "modelDescription.xml has no log category \"%.100s\"", category);
    }
    return status;
}

/* No tolerance is taken, since the substep is fixed: see MaxSubstep. */
static Status set_up(Instance *instance, double start_time, int has_stop_time, double stop_time, const char *function) {
    if (!is_legal(instance, MAY_SETUP_EXPERIMENT, function)) return STATUS_ERROR;
    if (!isfinite(start_time))
        return report(instance, STATUS_ERROR, "the start time is %g; it must be a finite number", start_time);
    if (has_stop_time && !(stop_time >= start_time))
        return report(instance, STATUS_ERROR, "the stop time is %.15g s; it must be at least the start time, %.15g s",
                      stop_time, start_time);
    instance->run.time = instance->run.start_time = start_time;
    instance->run.stop_time = has_stop_time ? stop_time : INFINITY;
    instance->run.pending = 1;
    return STATUS_OK;
}

static Status enter_initialization(Instance *instance) {
    if (!is_legal(instance, MAY_ENTER_INITIALIZATION, API "EnterInitializationMode")) return STATUS_ERROR;
    instance->run.mode = MODE_INITIALIZATION;
    return STATUS_OK;
}

static Status make_start(Instance *instance, const double *inputs) {
    if (instance->run.pending && apply_parameters(instance) != STATUS_OK) return STATUS_ERROR;
    if (drivetrain_is_under_way(&instance->drivetrain)) drivetrain_initialize(&instance->drivetrain, inputs, instance->run.start_time);
    return STATUS_OK;
}

static Status exit_initialization(Instance *instance) {
    if (!is_legal(instance, MAY_EXIT_INITIALIZATION, API "ExitInitializationMode")) return STATUS_ERROR;
    if (make_start(instance, instance->run.values) != STATUS_OK) return STATUS_ERROR;
    instance->run.initialized = 1;
#if HAS_MODEL_EXCHANGE
    instance->run.may_start_again = instance->run.is_model_exchange;
    memcpy(instance->run.before_event, instance->run.values, sizeof instance->run.before_event);
#endif
    instance->run.mode = instance->run.is_model_exchange ? MODE_EVENT : MODE_STEP_COMPLETE;
    return STATUS_OK;
}

static Status terminate(Instance *instance) {
    if (!is_legal(instance, MAY_TERMINATE, API "Terminate")) return STATUS_ERROR;
    instance->run.mode = MODE_TERMINATED;
    return STATUS_OK;
}

END_OF_SELDOM_CALLED
