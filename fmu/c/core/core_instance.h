/* What an instance holds, and how it reports.
 *
 * The wrapper has defined the type Importer, `deliver` for a message, the types Reference and Boolean, and the
 * words for messages: API, SET_STATE_CALL, TOKEN_NAME and TYPE_NAMES. A core function that can refuse is given the
 * name of the call that it serves.
 */

#ifdef __GNUC__
#define FMI_RARE __attribute__((cold, noinline))
#define FMI_APART __attribute__((noinline))
#define FMI_MERGED inline __attribute__((always_inline))
#define FMI_FORMAT(first) __attribute__((format(printf, first, first + 1)))
#else
#define FMI_RARE
#define FMI_APART
#define FMI_MERGED inline
#define FMI_FORMAT(first)
#endif

/* Around functions that no step calls. Optimising them would take a tenth of the compiler's time. */
#ifdef __clang__
#define SELDOM_CALLED _Pragma("clang optimize off")
#define END_OF_SELDOM_CALLED _Pragma("clang optimize on")
#else
#define SELDOM_CALLED
#define END_OF_SELDOM_CALLED
#endif

/* These are the numbers that every version of FMI gives them. */
typedef int Status;
enum { STATUS_OK, STATUS_WARNING, STATUS_DISCARD, STATUS_ERROR };

typedef enum { TYPE_REAL, TYPE_INTEGER, TYPE_BOOLEAN, TYPE_UNUSED } ValueType;

typedef struct {
    double low, high; /* both included, and finite: so no NaN or infinity lies between them */
} Interval;

enum { IS_TUNABLE = 1, IS_NONZERO = 2, MAY_FOLLOW = 4 };

typedef struct {
    const char *name;
    const char *accepted; /* reads on from "must be" */
    Interval range;
    int flags;
    unsigned width; /* values under this reference: 1, or all of an array's at its first element and 0 at the rest */
} Declaration;

/* A value reference counts through the inputs, then the parameters, then the outputs. */
enum {
    FIRST_PARAMETER = N_INPUTS,
    FIRST_OUTPUT = FIRST_PARAMETER + N_PARAMETERS,
    N_VARIABLES = FIRST_OUTPUT + N_OUTPUTS,
    TIME_REFERENCE = N_VARIABLES /* with HAS_TIME_VARIABLE */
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
    MODE_ERROR = 16,
    MODE_EVENT = 32,
    MODE_CONTINUOUS = 64
} Mode;

/* All that the wrapper adds to a saved state. No pointers, no padding. */
typedef struct {
    double time;
    double start_time;
    double stop_time; /* infinite if there is none */
    int32_t mode;
    int32_t initialized; /* the start is settled: a new parameter no longer means a new start */
    int32_t pending;     /* a parameter, or the start time, was set and is not yet in force */
    int32_t is_model_exchange;
    double values[FIRST_OUTPUT]; /* inputs and parameters, as set */
#if HAS_MODEL_EXCHANGE
    double samples;                    /* substeps taken */
    double sampled_at;                 /* the importer's time at the last of them */
    double before_event[FIRST_OUTPUT]; /* the values with which the last event was entered */
    double held[FIRST_OUTPUT];         /* the values for the substep that is under way */
    double dated[N_INPUTS + 1];        /* the inputs as set when the importer last showed which time they are for */
    int32_t held_pending;              /* the parameters among the held ones are not yet in force */
    int32_t may_start_again;           /* time has not moved on since initialization */
#endif
} Run;

typedef struct {
    Run run;
    Drivetrain drivetrain;
    Importer importer;
    int logs_discards;
    char *name;
} Instance;

/* Importers set a new time's inputs before SetTime or after it. So an input is for the present time only once
 * another call has followed it. */
static inline void date_inputs(Instance *instance) {
#if HAS_MODEL_EXCHANGE
    if (instance && instance->run.is_model_exchange) memcpy(instance->run.dated, instance->run.values, sizeof instance->run.dated);
#else
    (void)instance;
#endif
}

SELDOM_CALLED

static void log_message(const Importer *importer, const char *name, Status status, const char *format,
                        va_list arguments) {
    char text[MESSAGE_BYTES];
    const char *category = status == STATUS_ERROR     ? "logStatusError"
                           : status == STATUS_DISCARD ? "logStatusDiscard"
                                                      : "logStatusWarning";
    vsnprintf(text, sizeof text, format, arguments);
#ifdef __wasm__
    strcpy(last_message, text);
#endif
    deliver(importer, name, status, category, text);
}

/* Logs and returns `status`. After an error the run cannot go on until it is reset or restored. */
static FMI_RARE FMI_FORMAT(3) Status report(Instance *instance, Status status, const char *format, ...) {
    va_list arguments;
    if (status == STATUS_ERROR) instance->run.mode = MODE_ERROR;
    if (status == STATUS_DISCARD && !instance->logs_discards) return status;
    va_start(arguments, format);
    log_message(&instance->importer, instance->name, status, format, arguments);
    va_end(arguments);
    return status;
}

static FMI_RARE Status refuse_null(Instance *instance, const char *function) {
    return report(instance, STATUS_ERROR, "%s was given a null pointer", function);
}

static FMI_RARE Status refuse_unsupported(Instance *instance, const char *function, const char *reason) {
    return instance ? report(instance, STATUS_ERROR, "%s is not supported: %s", function, reason) : STATUS_ERROR;
}

END_OF_SELDOM_CALLED

/* A parameter whose default follows others does so from this value up to its own range. */
#define FOLLOW_DEFAULT (-1.0)

static int follows_default(const Declaration *variable, double value) {
    return variable->flags & MAY_FOLLOW && value >= FOLLOW_DEFAULT && value < variable->range.low;
}

/* Puts the parameters among `values` in force. */
static FMI_RARE Status configure(Instance *instance, const double *values) {
    const State before = instance->drivetrain.state;
    double parameters[N_PARAMETERS];
    const char *broken_rule;
    for (int i = FIRST_PARAMETER; i < FIRST_OUTPUT; i++)
        parameters[i - FIRST_PARAMETER] = follows_default(&DECLARATIONS[i], values[i]) ? FOLLOW_DEFAULT : values[i];
    broken_rule = drivetrain_configure(&instance->drivetrain, parameters);
    if (!broken_rule) return STATUS_OK;
    drivetrain_restore(&instance->drivetrain, &before); /* the last step's outputs can still be read */
    return report(instance, STATUS_ERROR, "%s", broken_rule);
}

/* Puts the parameters as set in force. Until the start is settled, that also makes a new start. */
static FMI_RARE Status apply_parameters(Instance *instance) {
    Run *run = &instance->run;
    if (configure(instance, run->values) != STATUS_OK) return STATUS_ERROR;
    if (!run->initialized) drivetrain_initialize(&instance->drivetrain, NULL, run->start_time);
    run->pending = 0;
    return STATUS_OK;
}

static FMI_RARE Status report_step(Instance *instance, StepStatus status, double time, double duration) {
    if (status == STEP_TOO_LONG)
        return report(instance, STATUS_ERROR,
                      "a step of %g s needs more than %.0f substeps of MaxSubstep = %g s; take shorter steps", duration,
                      (double)MAX_SUBSTEPS_PER_STEP, instance->run.values[FIRST_PARAMETER]);
    if (status == STEP_DIVERGED)
        return report(instance, STATUS_ERROR,
                      "a speed or state is no longer finite after the step from %.15g s; check the size of the inputs and parameters",
                      time);
    return report(instance, STATUS_WARNING,
                  "the solver ran out of rounds in the step from %.15g s; torques are within their bounds, and SolverResidual gives the error",
                  time);
}

/* Importers round time, some to nanoseconds, and sum it in their own way. Two times count as one if they are
 * closer than a share of the step, plus a nanosecond, plus a share of the time itself. */
#define SLACK_OF_STEP 1e-3
#define SLACK_SECONDS 1e-9
#define SLACK_OF_START_TIME (4 * DBL_EPSILON) /* the last step's rounding only: we adopt the importer's time */
#define SLACK_OF_STOP_TIME 1e-8               /* the rounding of a hundred million summed steps */

static double time_slack(double time, double duration, double share_of_time) {
    return SLACK_OF_STEP * duration + SLACK_SECONDS + share_of_time * fabs(time);
}
