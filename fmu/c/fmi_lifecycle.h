/* From instantiation to the end of a run. */

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }

const char *fmi2GetVersion(void) { return fmi2Version; }

static void start_over(Instance *instance) {
    Run *run = &instance->run;
    memset(run, 0, sizeof *run);
    memset(&instance->drivetrain, 0, sizeof instance->drivetrain);
    memcpy(run->values, stamp()->start_values, sizeof run->values);
    run->stop_time = INFINITY;
    run->mode = MODE_INSTANTIATED;
    run->pending = 1;
}

static FMI_FORMAT(3) fmi2Component refuse_instance(const fmi2CallbackFunctions *callbacks, const char *name,
                                                   const char *format, ...) {
    va_list arguments;
    if (!callbacks) return NULL;
    va_start(arguments, format);
    log_message(callbacks->logger, callbacks->componentEnvironment, name, fmi2Error, format, arguments);
    va_end(arguments);
    return NULL;
}

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    Instance *instance;
    (void)resources, (void)visible;
    if (!name || !*name) return refuse_instance(callbacks, "?", "fmi2Instantiate needs an instance name");
    if (type != fmi2CoSimulation) return refuse_instance(callbacks, name, "this FMU is for co-simulation only");
    if (!guid || strcmp(guid, stamp()->guid) != 0)
        return refuse_instance(callbacks, name,
                               "the GUID is %.100s, but the binary's is %s; they come from different builds",
                               guid ? guid : "missing", stamp()->guid);

    instance = calloc(1, sizeof *instance + strlen(name) + 1);
    if (!instance) return refuse_instance(callbacks, name, "fmi2Instantiate is out of memory");
    instance->name = memcpy(instance + 1, name, strlen(name) + 1);
    instance->logger = callbacks ? callbacks->logger : NULL;
    instance->environment = callbacks ? callbacks->componentEnvironment : NULL;
    instance->logs_discards = logging;
    start_over(instance);
    return instance;
}

void fmi2FreeInstance(fmi2Component c) { free(c); }

/* Errors and warnings are always logged, so this decides about discards alone. */
fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t count, const fmi2String categories[]) {
    Instance *instance = c;
    fmi2Status status = fmi2OK;
    if (!instance) return fmi2Error;
    if (count && !categories) return refuse_null(instance, "fmi2SetDebugLogging");
    if (count == 0) instance->logs_discards = on;
    for (size_t i = 0; i < count; i++) {
        const char *category = categories[i] ? categories[i] : "";
        if (!strcmp(category, "logAll") || !strcmp(category, "logStatusDiscard"))
            instance->logs_discards = on;
        else if (strcmp(category, "logStatusError") && strcmp(category, "logStatusWarning"))
            status = report(instance, fmi2Warning, "modelDescription.xml has no log category \"%.100s\"", category);
    }
    return status;
}

fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance,
                               fmi2Real start_time, fmi2Boolean has_stop_time, fmi2Real stop_time) {
    Instance *instance = c;
    (void)has_tolerance, (void)tolerance; /* the substep is fixed: see MaxSubstep */
    if (!is_legal(instance, MAY_SETUP_EXPERIMENT, "fmi2SetupExperiment")) return fmi2Error;
    if (!isfinite(start_time))
        return report(instance, fmi2Error, "the start time is %g; it must be a finite number", start_time);
    if (has_stop_time && !(stop_time >= start_time))
        return report(instance, fmi2Error, "the stop time is %.15g s; it must be at least the start time, %.15g s",
                      stop_time, start_time);
    instance->run.time = start_time;
    instance->run.stop_time = has_stop_time ? stop_time : INFINITY;
    instance->run.pending = 1;
    return fmi2OK;
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c) {
    Instance *instance = c;
    if (!is_legal(instance, MAY_ENTER_INITIALIZATION, "fmi2EnterInitializationMode")) return fmi2Error;
    instance->run.mode = MODE_INITIALIZATION;
    return fmi2OK;
}

fmi2Status fmi2ExitInitializationMode(fmi2Component c) {
    Instance *instance = c;
    if (!is_legal(instance, MAY_EXIT_INITIALIZATION, "fmi2ExitInitializationMode")) return fmi2Error;
    if (instance->run.pending && apply_parameters(instance) != fmi2OK) return fmi2Error;
    instance->run.initialized = 1;
    instance->run.mode = MODE_STEP_COMPLETE;
    return fmi2OK;
}

fmi2Status fmi2Terminate(fmi2Component c) {
    Instance *instance = c;
    if (!is_legal(instance, MAY_TERMINATE, "fmi2Terminate")) return fmi2Error;
    instance->run.mode = MODE_TERMINATED;
    return fmi2OK;
}

fmi2Status fmi2Reset(fmi2Component c) {
    if (!c) return fmi2Error;
    start_over(c);
    return fmi2OK;
}
