/* Seeded calls, legal and not: abuse CALLS SEED INTERFACE. The driver keeps its own account of the mode, so it
 * knows which calls must succeed, and which must be refused and with what words. */

#include <float.h>

#include "importer.h"

enum { INSTANTIATED = 1, INITIALIZING = 2, STEPPING = 4, TERMINATED = 8, FAILED = 16, EVENT = 32, CONTINUOUS = 64 };
enum { RUNNING = STEPPING | EVENT | CONTINUOUS, SETTING = INSTANTIATED | INITIALIZING | RUNNING };

typedef struct {
    int mode;
    double time, stop_time;
    int is_unusual; /* something was set that may break a rule between parameters, or overflow */
} Account;

static Importer importer;
static Account account, saved_accounts[4];
static fmi2FMUstate saved[4];
static uint64_t fresh_digest;
static long calls, refusals, steps, recoveries, damaged_states;

#define FMU importer.component
#define PICK(array) (array)[below(&importer, COUNT(array))]

static const double NOT_FINITE[] = {NAN, INFINITY, -INFINITY};
static const double EXTREME[] = {0, -0.0, -1, 1, 5e-324, 1e-300, 1e-12, 1e9, -1e9, 1e150, DBL_MAX, -DBL_MAX};
static const double EXTREME_WHOLE[] = {0, -1, 1, 2, 3, 9, 1000, INT32_MAX, INT32_MIN};

static int one_in(size_t count) { return below(&importer, count) == 0; }

/* `cause` is what the message must contain; NULL if the call must succeed. `excuse` may be given instead. */
static int expect_or(fmi2Status status, const char *cause, const char *excuse) {
    const int excused = status == fmi2Error && excuse && strstr(importer.message, excuse);
    calls++;
    if (cause) require(status == fmi2Error && strstr(importer.message, cause), &importer, cause);
    if (!cause) require(status <= fmi2Discard || excused, &importer, "a legal call was refused");
    if (status == fmi2Error) require(strlen(importer.message) > 10, &importer, "a refusal has no message");
    if (status == fmi2Error) account.mode = FAILED, refusals++;
    importer.message[0] = '\0';
    return status != fmi2Error;
}

static int expect(fmi2Status status, const char *cause) { return expect_or(status, cause, NULL); }

static const char *unless_in(int modes) { return account.mode & modes ? NULL : "is not allowed"; }

/* The rules between parameters are the model's, so any words will do for them. */
static const char *model_may_refuse(void) { return account.is_unusual ? "" : NULL; }

static int first_running_mode(void) { return importer.is_model_exchange ? EVENT : STEPPING; }

static void start_account(void) { account = (Account){INSTANTIATED, 0, INFINITY, 0}; }

static void reset(void) {
    expect(fmi2Reset(FMU), NULL);
    start_account();
}

static uint64_t short_drive(void) {
    importer.time = 0;
    initialize(&importer);
    set(&importer, find("Throttle"), 0.8);
    set(&importer, find("GearRequest"), 1);
    advance(&importer, 0.004);
    account = (Account){first_running_mode(), importer.time, INFINITY, 0};
    return digest_outputs(&importer, 0);
}

static void recover(void) {
    reset();
    require(short_drive() == fresh_digest, &importer, "a reset did not give the bits of a new instance");
    recoveries++;
}

static void replace_instance(void) {
    require(!try_instantiate(&importer, "{0}"), &importer, "a wrong GUID");
    expect(fmi2Error, "different builds");
    fmi2FreeInstance(FMU); /* saved states outlive it */
    instantiate(&importer);
    start_account();
}

static void change_mode(void) {
    if (one_in(8)) {
        if (expect(fmi2Terminate(FMU), unless_in(RUNNING))) account.mode = TERMINATED;
    } else if ((account.mode == INSTANTIATED) != one_in(8)) {
        if (expect(fmi2EnterInitializationMode(FMU), unless_in(INSTANTIATED))) account.mode = INITIALIZING;
    } else if (expect_or(fmi2ExitInitializationMode(FMU), unless_in(INITIALIZING), model_may_refuse())) {
        account.mode = first_running_mode();
    }
}

static void set_up(void) {
    const double start = one_in(8) ? PICK(NOT_FINITE) : between(&importer, -1e4, 1e4);
    const double stop = one_in(8) ? NAN : start + between(&importer, -0.01, 0.05);
    const int has_stop = one_in(2);
    const char *cause = unless_in(INSTANTIATED);
    if (!cause) cause = !isfinite(start) ? "start time" : has_stop && !(stop >= start) ? "stop time" : NULL;
    if (!expect(fmi2SetupExperiment(FMU, one_in(2), PICK(NOT_FINITE), start, has_stop, stop), cause)) return;
    account.time = start;
    account.stop_time = has_stop ? stop : INFINITY;
    if (MODEL_VERSION == 3) account.mode = INITIALIZING;
}

static const Variable *any_variable(Role role) {
    const Variable *variable = &PICK(VARIABLES);
    while (variable->role != role) variable = &PICK(VARIABLES);
    return variable;
}

static void set_value(const Variable *variable, double value) {
    const int inside = isfinite(value) && value >= variable->min && value <= variable->max;
    const int is_fixed = variable->role == FIXED_PARAMETER && account.mode & RUNNING;
    /* The XML declares a little less than an open range. It cannot leave out 0, or bound one column of a table. */
    const int is_near = !inside && value > variable->min - 1e-6 && value < variable->max + 1e-6;
    const int is_unsaid = is_near || (value == 0 && variable->min < 0) || (variable->width > 1 && value <= 0);
    const char *cause = unless_in(SETTING);
    /* In Model Exchange the start stays open until time moves on. */
    const int may_be_open = is_fixed && importer.is_model_exchange;
    if (!cause && ((!inside && !is_near) || (is_fixed && !may_be_open) || variable->role == OUTPUT_VARIABLE)) cause = variable->name;
    if (!expect_or(try_set(&importer, variable->reference, variable->type, value), cause, is_unsaid || may_be_open ? variable->name : NULL))
        return;
    require(get(&importer, variable) == value, &importer, "a value does not read back as it was set");
    account.is_unusual |= variable->role != INPUT_VARIABLE || fabs(value) > 1e3;
}

static void set_input(void) {
    const Variable *input = any_variable(INPUT_VARIABLE);
    set_value(input, input->type == REAL ? between(&importer, 0, 1) : (double)below(&importer, 2));
}

static void set_anything(void) {
    const Variable *variable = any_variable((Role)below(&importer, 4));
    if (variable->type == REAL)
        set_value(variable, one_in(5)   ? PICK(NOT_FINITE)
                            : one_in(2) ? PICK(EXTREME)
                                        : variable->start * between(&importer, -0.2, 3));
    else
        set_value(variable, variable->type == INTEGER ? PICK(EXTREME_WHOLE) : one_in(2));
}

static void get_anything(void) {
    const Variable *variable = &PICK(VARIABLES);
    double value;
    expect_or(try_get(&importer, variable->reference, variable->type, &value), NULL, model_may_refuse());
}

static void use_bad_reference(void) {
    const Variable *variable = &PICK(VARIABLES);
    const fmi2ValueReference unknown[] = {VARIABLES[COUNT(VARIABLES) - 1].reference + 2, 0x7fffffff, 0x80000000, 0xffffffff};
    const fmi2ValueReference reference = one_in(2) ? variable->reference : PICK(unknown);
    const Type wrong_type = (Type)((variable->type + 1 + below(&importer, 3)) % 4);
    const char *illegal = unless_in(SETTING);
    char cause[40];
    double value;
    snprintf(cause, sizeof cause, "value reference %u", reference);
    if (one_in(2))
        expect(try_get(&importer, reference, wrong_type, &value), cause);
    else /* an array is read before it is set */
        expect(try_set(&importer, reference, wrong_type, 1), illegal && variable->width == 1 ? illegal : illegal ? "" : cause);
}

#include "abuse_stepping.h"

static void save(void) {
    const size_t slot = below(&importer, COUNT(saved));
    if (one_in(4)) expect(fmi2FreeFMUstate(FMU, &saved[slot]), NULL);
    if (one_in(16)) return;
    expect(fmi2GetFMUstate(FMU, &saved[slot]), NULL);
    saved_accounts[slot] = account;
}

static void restore(void) {
    const size_t slot = below(&importer, COUNT(saved));
    if (expect(fmi2SetFMUstate(FMU, saved[slot]), saved[slot] ? NULL : "null pointer")) account = saved_accounts[slot];
}

static void serialize(void) {
    const size_t slot = below(&importer, COUNT(saved));
    size_t size = 0, wrong_size;
    fmi2FMUstate loaded = NULL;
    char *bytes;
    if (!expect(fmi2SerializedFMUstateSize(FMU, saved[slot], &size), saved[slot] ? NULL : "null pointer")) return;
    bytes = malloc(size);
    wrong_size = below(&importer, size);
    if (one_in(8)) expect(fmi2SerializeFMUstate(FMU, saved[slot], bytes, wrong_size), "bytes");
    expect(fmi2SerializeFMUstate(FMU, saved[slot], bytes, size), NULL);
    if (one_in(2)) {
        expect(fmi2DeSerializeFMUstate(FMU, bytes, size, &loaded), NULL);
        expect(fmi2SetFMUstate(FMU, loaded), NULL);
        account = saved_accounts[slot];
    } else if (one_in(2)) {
        bytes[below(&importer, size)] ^= (char)(1 + below(&importer, 255));
        damaged_states += !expect(fmi2DeSerializeFMUstate(FMU, bytes, size, &loaded), "damaged");
    } else {
        bytes = realloc(bytes, wrong_size + 1); /* so that reading on is caught */
        damaged_states += !expect(fmi2DeSerializeFMUstate(FMU, bytes, wrong_size, &loaded), "bytes");
    }
    expect(fmi2FreeFMUstate(FMU, &loaded), NULL);
    free(bytes);
}

static void call_the_rest(void) {
    const fmi2String categories[] = {"logAll", "%s%n#r1#", NULL};
    const fmi2ValueReference reference = 0;
    double real = 0;
    switch (below(&importer, 12)) {
    case 0: expect(fmi2SetDebugLogging(FMU, one_in(2), below(&importer, 4), categories), NULL); break;
    case 1: expect(fmi2GetReal(FMU, NULL, 1, &real), "null pointer"); break;
    case 2: expect(fmi2GetInteger(FMU, &reference, 1, NULL), "null pointer"); break;
    case 3: expect(fmi2GetFMUstate(FMU, NULL), "null pointer"); break;
    case 4: expect(fmi2GetBoolean(FMU, NULL, 0, NULL), NULL); break;
    default: call_this_versions_own();
    }
}

int main(int count, char **arguments) {
    void (*const usual[])(void) = {set_input, set_input, step_on, step_on, get_anything, set_anything};
    void (*const before_stepping[])(void) = {set_input, set_anything, get_anything, change_mode};
    void (*const rare[])(void) = {set_anything, use_bad_reference, step_badly, step_on, change_mode, set_up,
                                  save, save, restore, serialize, call_the_rest, call_the_rest};
    void (*const remedies[])(void) = {reset, reset, reset, recover, restore, restore, restore, replace_instance};
    if (count != 4) return 2;
    importer.is_model_exchange = !strcmp(arguments[3], "model-exchange");
    importer.random = (uint64_t)atol(arguments[2]);
    instantiate(&importer);
    fresh_digest = short_drive();
    while (calls < atol(arguments[1])) {
        if (account.mode & (FAILED | TERMINATED) && !one_in(4))
            PICK(remedies)();
        else if (one_in(5))
            PICK(rare)();
        else
            (account.mode & RUNNING ? PICK(usual) : PICK(before_stepping))();
    }
    for (size_t slot = 0; slot < COUNT(saved); slot++) fmi2FreeFMUstate(FMU, &saved[slot]);
    fmi2FreeInstance(FMU);
    printf("{\"calls\": %ld, \"refusals\": %ld, \"steps\": %ld, \"recoveries\": %ld, \"damagedStates\": %ld}\n", calls,
           refusals, steps, recoveries, damaged_states);
    return 0;
}
