/* The calls of abuse.c that belong to one interface or one version. */

#if OFFERS_CO_SIMULATION
static void step_from(double time, double duration, const char *cause) {
    const char *excuse = account.is_unusual ? "" : time + duration > account.stop_time ? "stop time" : NULL;
    if (!cause && time + 0.99 * duration > account.stop_time + 1e-3) cause = "stop time";
    if (unless_in(STEPPING)) cause = unless_in(STEPPING);
    if (!expect_or(fmi2DoStep(FMU, time, duration, one_in(2)), cause, excuse)) return;
    account.time = time + duration;
    steps++;
}

static void do_step(void) {
    const double substep = fmin(fmax(get(&importer, find("MaxSubstep")), 1e-300), 1);
    const double duration = substep * between(&importer, 0.01, 3);
    step_from(account.time, duration, substep == 1e-300 ? "" : NULL);
}

static void do_bad_step(void) {
    const double bad_sizes[] = {0, -0.001, NAN, INFINITY, -INFINITY};
    const double bad_offsets[] = {0.001, -0.001, 1e300, NAN, INFINITY, -INFINITY};
    if (one_in(3) && !account.is_unusual && isinf(account.stop_time))
        step_from(account.time, one_in(2) ? 1e6 : 1e300, "substeps");
    else if (one_in(2))
        step_from(account.time, PICK(bad_sizes), "step size");
    else
        step_from(account.time + PICK(bad_offsets), 0.001, "must start at");
}
#else
static void do_step(void) {}
static void do_bad_step(void) {}
#endif

#if OFFERS_MODEL_EXCHANGE
static void move_time(double time) {
    const char *cause = importer.is_model_exchange ? unless_in(SETTING) : "is not allowed";
    if (expect_or(fmi2SetTime(FMU, time), cause || isfinite(time) ? cause : "finite", model_may_refuse())) account.time = time;
}

static void update(void) {
    fmi2EventInfo info = {1, 1, 1, 1, 0, NAN};
    const char *cause = unless_in(EVENT), *excuse = model_may_refuse();
    if (!excuse && account.time > account.stop_time) excuse = "stop time";
    if (!cause && !account.is_unusual && account.time > account.stop_time + 1e-3) cause = "stop time";
    if (!expect_or(fmi2NewDiscreteStates(FMU, &info), cause, excuse)) return;
    require(!info.newDiscreteStatesNeeded && !info.terminateSimulation && info.nextEventTimeDefined, &importer, "the flags");
    require(info.nextEventTime > account.time, &importer, "the next event is not ahead");
    steps++;
}

static void enter_event(void) {
    if (expect(fmi2EnterEventMode(FMU), unless_in(EVENT | CONTINUOUS))) account.mode = EVENT;
}

static void leave_event(void) {
    if (expect_or(fmi2EnterContinuousTimeMode(FMU), unless_in(EVENT), model_may_refuse())) account.mode = CONTINUOUS;
}

/* Time goes back too, as after a step that a solver rejects. */
static void sample(void) {
    if (account.mode == EVENT) leave_event();
    move_time(account.time + get(&importer, find("MaxSubstep")) * between(&importer, -0.5, 3));
    enter_event();
    update();
}

static void sample_badly(void) {
    const size_t count = one_in(2);
    const char *passing = !importer.is_model_exchange ? "is not allowed" : count ? "no continuous state" : NULL;
    int event = 1, stop = 1;
    switch (below(&importer, 8)) {
    case 0: move_time(PICK(NOT_FINITE)); break;
    case 1: update(); break;
    case 2: enter_event(); break;
    case 3: leave_event(); break;
    case 4: expect(fmi2SetContinuousStates(FMU, NULL, count), passing); break;
    case 5: expect(fmi2GetDerivatives(FMU, NULL, count), passing); break;
    case 6: expect(fmi2GetEventIndicators(FMU, NULL, count), passing); break;
    default:
        if (expect(fmi2CompletedIntegratorStep(FMU, one_in(2), &event, &stop), unless_in(EVENT | CONTINUOUS)))
            require(!event && !stop, &importer, "an integrator step asked for something");
    }
}
#else
static void sample(void) {}
static void sample_badly(void) {}
#endif

static void step_on(void) { (importer.is_model_exchange ? sample : do_step)(); }

/* Now and then with the other interface's calls. */
static void step_badly(void) { (importer.is_model_exchange != one_in(8) ? sample_badly : do_bad_step)(); }

#if MODEL_VERSION == 2
static void call_this_versions_own(void) {
    const fmi2ValueReference reference = 0;
    double real = 0;
#if OFFERS_CO_SIMULATION
    const fmi2StatusKind kind = (fmi2StatusKind)below(&importer, 5);
    const char *too_early = importer.is_model_exchange ? "is not allowed" : unless_in(STEPPING | TERMINATED | FAILED);
    fmi2Status status;
    fmi2String text;
    int whole = 1;
    switch (below(&importer, 9)) {
    case 0: expect(fmi2GetStatus(FMU, kind, &status), too_early); return;
    case 1: expect(fmi2GetRealStatus(FMU, kind, &real), too_early); return;
    case 2: expect(fmi2GetIntegerStatus(FMU, kind, &whole), too_early); return;
    case 3: expect(fmi2GetBooleanStatus(FMU, kind, &whole), too_early); return;
    case 4: expect(fmi2GetStringStatus(FMU, kind, &text), too_early); return;
    case 5: expect(fmi2CancelStep(FMU), "not supported"); return;
    case 6: expect(fmi2SetRealInputDerivatives(FMU, &reference, 1, &whole, &real), "not supported"); return;
    case 7: expect(fmi2GetRealOutputDerivatives(FMU, &reference, 1, &whole, &real), "not supported"); return;
    }
#endif
    expect(fmi2GetDirectionalDerivative(FMU, &reference, 1, &reference, 1, &real, &real), "not supported");
}
#else
/* The values have just the room that is claimed, so that the sanitizer sees a read or a write beyond it. */
static void call_this_versions_own(void) {
    const Variable *variable = &PICK(VARIABLES);
    const size_t wrong_count = one_in(2) ? variable->width - 1 : variable->width + 1;
    const char *miscounted = variable->type == REAL ? "travels whole" : "not Float64";
    const char *illegal = unless_in(SETTING);
    double *values = calloc(wrong_count, sizeof *values);
    switch (below(&importer, 7)) {
    case 0: expect(AS_STATUS(fmi3GetFloat64(FMU, &variable->reference, 1, values, wrong_count)), miscounted); break;
    case 1: expect(AS_STATUS(fmi3SetFloat64(FMU, &variable->reference, 1, values, wrong_count)), illegal ? illegal : miscounted); break;
    case 2: expect(AS_STATUS(fmi3GetFloat32(FMU, &variable->reference, 1, (float *)values, wrong_count)), "not Float32"); break;
    case 3: expect(AS_STATUS(fmi3GetClock(FMU, &variable->reference, 1, (bool *)values)), "not Clock"); break;
    case 4: expect(AS_STATUS(fmi3EnterStepMode(FMU)), "not supported"); break;
    case 5: expect(AS_STATUS(fmi3EnterConfigurationMode(FMU)), "not supported"); break;
    default: expect(AS_STATUS(fmi3GetUInt8(FMU, NULL, 0, NULL, 0)), NULL);
    }
    free(values);
}
#endif
