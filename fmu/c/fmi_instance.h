/* What an instance holds, and how it reports. */

#ifdef __GNUC__
#define FMI_RARE __attribute__((cold, noinline))
#define FMI_FORMAT(first) __attribute__((format(printf, first, first + 1)))
#else
#define FMI_RARE
#define FMI_FORMAT(first)
#endif

typedef enum { TYPE_REAL, TYPE_INTEGER, TYPE_BOOLEAN, TYPE_STRING } ValueType;

typedef struct {
    double low, high; /* both included, and finite: so no NaN or infinity lies between them */
} Interval;

enum { IS_TUNABLE = 1, IS_NONZERO = 2, MAY_FOLLOW = 4 };

typedef struct {
    const char *name;
    const char *accepted; /* reads on from "must be" */
    Interval range;
    int flags;
} Declaration;

/* A value reference counts through the inputs, then the parameters, then the outputs. */
enum {
    FIRST_PARAMETER = N_INPUTS,
    FIRST_OUTPUT = FIRST_PARAMETER + N_PARAMETERS,
    N_VARIABLES = FIRST_OUTPUT + N_OUTPUTS
};

#include "fmi_variables.h"

/* All that differs between two builds of one structure. Halfshaft writes it into a library that it has compiled
 * before, so the compiler must keep it in one piece and fold none of it into the code: hence the volatile. */
typedef struct {
    char guid[40];
    double start_values[FIRST_OUTPUT];
} Stamp;

#include "fmi_stamp.h"

static const Stamp *stamp(void) {
    const Stamp *volatile hidden = &STAMP;
    return hidden;
}

typedef enum {
    MODE_INSTANTIATED = 1,
    MODE_INITIALIZATION = 2,
    MODE_STEP_COMPLETE = 4,
    MODE_TERMINATED = 8,
    MODE_ERROR = 16
} Mode;

/* All that the wrapper adds to a saved state. No pointers, no padding. */
typedef struct {
    double time;
    double stop_time; /* infinite if there is none */
    int32_t mode;
    int32_t initialized; /* initialization is over: a new parameter no longer means a new start */
    int64_t pending;     /* a parameter, or the start time, was set and is not yet in force */
    double values[FIRST_OUTPUT]; /* inputs and parameters, as set */
} Run;

typedef struct {
    Run run;
    Drivetrain drivetrain;
    fmi2CallbackLogger logger;
    fmi2ComponentEnvironment environment;
    int logs_discards;
    char *name;
} Instance;

/* Room for the longest variable name, in four-byte characters, and a sentence about it. */
#define MESSAGE_BYTES 2048

static void log_message(fmi2CallbackLogger logger, fmi2ComponentEnvironment environment, const char *name,
                        fmi2Status status, const char *format, va_list arguments) {
    char plain[MESSAGE_BYTES], escaped[2 * MESSAGE_BYTES];
    char *out = escaped;
    const char *category = status == fmi2Error     ? "logStatusError"
                           : status == fmi2Discard ? "logStatusDiscard"
                                                   : "logStatusWarning";
    if (!logger) return;
    vsnprintf(plain, sizeof plain, format, arguments);
    for (const char *in = plain; *in; in++) {
        if (*in == '#') *out++ = '#'; /* importers read a single one as the start of a value reference */
        *out++ = *in;
    }
    *out = '\0';
    logger(environment, name, status, category, "%s", escaped);
}

/* Logs and returns `status`. After an error the run cannot go on until it is reset or restored. */
static FMI_RARE FMI_FORMAT(3) fmi2Status report(Instance *instance, fmi2Status status, const char *format, ...) {
    va_list arguments;
    if (status == fmi2Error) instance->run.mode = MODE_ERROR;
    if (status == fmi2Discard && !instance->logs_discards) return status;
    va_start(arguments, format);
    log_message(instance->logger, instance->environment, instance->name, status, format, arguments);
    va_end(arguments);
    return status;
}

static FMI_RARE fmi2Status refuse_null(Instance *instance, const char *function) {
    return report(instance, fmi2Error, "%s was given a null pointer", function);
}

/* Puts the parameters as set in force. Until initialization is over, that also makes a new start. */
static FMI_RARE fmi2Status apply_parameters(Instance *instance) {
    Run *run = &instance->run;
    const State before = instance->drivetrain.state;
    const char *broken_rule = drivetrain_configure(&instance->drivetrain, run->values + FIRST_PARAMETER);
    if (broken_rule) {
        drivetrain_restore(&instance->drivetrain, &before); /* the last step's outputs can still be read */
        return report(instance, fmi2Error, "%s", broken_rule);
    }
    if (!run->initialized) drivetrain_initialize(&instance->drivetrain, run->time);
    run->pending = 0;
    return fmi2OK;
}
