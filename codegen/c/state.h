/* The memory of one instance. */

#define AT_LEAST_1(count) ((count) > 0 ? (count) : 1)

/* Halfshaft compiles a large step in parts, side by side: the wrapper is part 0, and N_PARTS more share the kernels.
 * A kernel's place is how many per cent of their text come before it. */
#ifdef PART
#define HOLDS(place) ((place) * N_PARTS / 100 + 1 == PART)
#define LINKAGE __attribute__((visibility("hidden")))
#else
#define HOLDS(place) 1
#define LINKAGE static
#endif

/* A kernel is kept out of its callers. It starts on a cache line, so that its time does not hang on the code before it. */
#ifdef __GNUC__
#define KERNEL LINKAGE __attribute__((noinline, aligned(64)))
#define RARE static __attribute__((noinline, cold))
#define SELDOM(condition) __builtin_expect(!!(condition), 0)
#else
#define KERNEL static
#define RARE static
#define SELDOM(condition) (condition)
#endif

/* For one that seldom runs, so that optimising it would cost more time than it saves. */
#ifdef __clang__
#define SLOW_KERNEL LINKAGE __attribute__((noinline, optnone))
#else
#define SLOW_KERNEL KERNEL
#endif

/* For a short loop over values that were just stored one by one. Wider loads of them would stall. */
#if defined(__clang__) || __GNUC__ >= 8
#define ONE_BY_ONE _Pragma("GCC unroll 64")
#else
#define ONE_BY_ONE
#endif

static inline uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Whether a stored value is not 0. Its bits take half the instructions that comparing it as a double does. */
static inline int is_set(const double *place) {
    uint64_t bits;
    memcpy(&bits, place, sizeof bits);
    return bits << 1 != 0;
}

typedef enum {
    CLOCK_STEP,     /* the substep's length, s */
    CLOCK_TIME,     /* its middle, s */
    CLOCK_INDEX,    /* its number within the communication step, from 0 */
    CLOCK_COUNT,    /* how many that step has; it stays 1 unless COUNTS_SUBSTEPS */
    CLOCK_CAUTIOUS, /* 1 if it was repeated in its damped form */
    CLOCK_ROUNDS,   /* the most rounds in any substep of the communication step */
    CLOCK_RESIDUAL, /* and the largest residual, rad/s */
    N_CLOCK
} ClockField;

/* Where a row's torque is. */
#define AT_LOWER (-1.0)
#define FREE 0.0
#define AT_UPPER 1.0

struct State {
    double parameters[N_PARAMETERS];
    double inputs[AT_LEAST_1(N_INPUTS)]; /* as the last step used them */
    double clock[N_CLOCK];
    double side[AT_LEAST_1(N_ROWS)];          /* the active set, which the next substep starts from */
    double is_overloaded[AT_LEAST_1(N_ROWS)]; /* see free_stopped_rows */
    /* These come last, where Python finds them in a serialized state. */
    double before[N_STORED]; /* at the start of the last substep; see sizes.h */
    double after[N_STORED];  /* at its end */
};

struct Drivetrain {
    State state;

    /* kernel_hoist */
    double constants[AT_LEAST_1(N_CONSTANTS)];

    /* kernel_settle, and the modes and inputs that it was last run on */
    double settled[AT_LEAST_1(N_SETTLED)];
    double seen[AT_LEAST_1(N_SEEN)];

    /* kernel_open */
    double opened[AT_LEAST_1(N_OPENED)];

    /* kernel_assemble */
    double matrix[AT_LEAST_1(N_MATRIX)]; /* what the factors depend on and may change in any substep */
    double vector[AT_LEAST_1(N_VECTOR)]; /* the rest: the unconstrained gains, the rows' errors and bounds */
    double carried[AT_LEAST_1(N_CARRIED)]; /* for kernel_advance */

    /* kernel_factor, and what it was last run on */
    double factors[AT_LEAST_1(N_FACTORS)];
    double factored_matrix[AT_LEAST_1(N_MATRIX)];
    int factors_stand, is_moving;

    /* kernel_factor_late */
    double late_factors[AT_LEAST_1(N_LATE_FACTORS)];

    /* kernel_first_round and kernel_next_round */
    double gains[N_SPEEDS]; /* what the substep adds to the free speeds */

    /* kernel_judge */
    double errors[AT_LEAST_1(N_ROWS)]; /* slip + bias + compliance * torque, rad/s */
    double residual[1];
    double nudges[AT_LEAST_1(N_ROWS)]; /* added to the errors for the residual; see nudge_held_rows */

    /* the search for the active set */
    double lower[AT_LEAST_1(N_ROWS)], upper[AT_LEAST_1(N_ROWS)];
    double trial[AT_LEAST_1(N_ROWS)]; /* the torques that the next round starts from */
    double trial_errors[AT_LEAST_1(N_ROWS)];

    /* kernel_advance and kernel_check */
    double retry[1];
    double total[1]; /* of the speeds and the states: finite if they all are */
    double holds[AT_LEAST_1(N_REQUIREMENTS)];

    /* A group of outputs is current while its stamp equals the last one, which counts the changes. */
    double outputs[N_OUTPUTS];
    unsigned long long stamps[N_OUTPUT_GROUPS + 1];
};

#define NO_GROUP N_OUTPUT_GROUPS /* so it is always current */
#define CHANGES(d) ((d)->stamps[NO_GROUP])

typedef struct {
    unsigned offset; /* in a Drivetrain */
    unsigned group;
    double scale; /* such as a speed's in rpm */
} OutputSource;
