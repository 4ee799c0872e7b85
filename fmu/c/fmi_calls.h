/* Which call is legal when. Functions that are not listed are legal in every mode.
 *
 * The table is wider than the standard's where real importers are: they set inputs and get values before
 * initialization.
 */

enum {
    BEFORE_STEPPING = MODE_INSTANTIATED | MODE_INITIALIZATION,

    MAY_SETUP_EXPERIMENT = MODE_INSTANTIATED,
    MAY_ENTER_INITIALIZATION = MODE_INSTANTIATED,
    MAY_EXIT_INITIALIZATION = MODE_INITIALIZATION,
    MAY_SET = BEFORE_STEPPING | MODE_STEP_COMPLETE,
    MAY_SET_FIXED_PARAMETER = BEFORE_STEPPING,
    MAY_DO_STEP = MODE_STEP_COMPLETE,
    MAY_TERMINATE = MODE_STEP_COMPLETE,
    MAY_GET_STATUS = MODE_STEP_COMPLETE | MODE_TERMINATED | MODE_ERROR
};

static FMI_RARE void refuse_call(Instance *instance, const char *function) {
    const int mode = instance->run.mode;
    const char *when = mode == MODE_INSTANTIATED     ? "before fmi2EnterInitializationMode"
                       : mode == MODE_INITIALIZATION ? "in initialization mode"
                       : mode == MODE_STEP_COMPLETE  ? "after fmi2ExitInitializationMode"
                       : mode == MODE_TERMINATED     ? "after fmi2Terminate; call fmi2Reset first"
                                                     : "after an error; call fmi2Reset or fmi2SetFMUstate first";
    report(instance, fmi2Error, "%s is not allowed %s", function, when);
}

static inline int is_legal(Instance *instance, int modes, const char *function) {
    if (!instance) return 0;
    if (instance->run.mode & modes) return 1;
    refuse_call(instance, function);
    return 0;
}

static fmi2Status refuse_unsupported(Instance *instance, const char *function, const char *reason) {
    return instance ? report(instance, fmi2Error, "%s is not supported: %s", function, reason) : fmi2Error;
}

fmi2Status fmi2GetDirectionalDerivative(fmi2Component c, const fmi2ValueReference unknowns[], size_t n_unknowns,
                                        const fmi2ValueReference knowns[], size_t n_knowns,
                                        const fmi2Real seeds[], fmi2Real derivatives[]) {
    (void)unknowns, (void)n_unknowns, (void)knowns, (void)n_knowns, (void)seeds, (void)derivatives;
    return refuse_unsupported(c, "fmi2GetDirectionalDerivative", "providesDirectionalDerivative is false");
}

fmi2Status fmi2SetRealInputDerivatives(fmi2Component c, const fmi2ValueReference references[], size_t count,
                                       const fmi2Integer orders[], const fmi2Real values[]) {
    (void)references, (void)orders, (void)values;
    if (c && count == 0) return fmi2OK;
    return refuse_unsupported(c, "fmi2SetRealInputDerivatives", "canInterpolateInputs is false");
}

fmi2Status fmi2GetRealOutputDerivatives(fmi2Component c, const fmi2ValueReference references[], size_t count,
                                        const fmi2Integer orders[], fmi2Real values[]) {
    (void)references, (void)orders, (void)values;
    if (c && count == 0) return fmi2OK;
    return refuse_unsupported(c, "fmi2GetRealOutputDerivatives", "maxOutputDerivativeOrder is 0");
}

fmi2Status fmi2CancelStep(fmi2Component c) {
    return refuse_unsupported(c, "fmi2CancelStep", "a step is over when fmi2DoStep returns");
}
