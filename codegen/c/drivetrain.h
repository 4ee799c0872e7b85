/* What the generated step offers to a wrapper. Include "step.h", which defines all of it.
 *
 * step.h also gives N_INPUTS, N_PARAMETERS and N_OUTPUTS. Values are doubles whatever their type, in the
 * order of System.inputs, .parameters and .outputs. Nothing here allocates or touches a global.
 */

/* Without fused multiply-add, every processor gives the same bits. Importers that compile pass no flag for that. */
#if defined(_MSC_VER) && !defined(__clang__)
#pragma fp_contract(off)
#elif defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif

typedef struct State State;           /* all that decides what comes next: no pointers, no padding */
typedef struct Drivetrain Drivetrain; /* its member `state`, and caches that never change a result */

typedef enum {
    STEP_DONE,
    STEP_MISSED,   /* the solver ran out of rounds; the step is taken, with all torques within bounds */
    STEP_TOO_LONG, /* more than MAX_SUBSTEPS_PER_STEP substeps; nothing is changed */
    STEP_DIVERGED  /* a speed or state is no longer finite */
} StepStatus;

/* Puts parameters in force. Returns NULL, or the text of a rule between parameters that they break.
 * Each one's own range is the caller's to check. While running, call it only just before a step, so that
 * outputs keep describing the last one. */
static const char *drivetrain_configure(Drivetrain *d, const double *parameters);

/* Starts from the parameters in force, and from `inputs`. With NULL it takes their start values. */
static void drivetrain_initialize(Drivetrain *d, const double *inputs, double time);

/* Whether it starts moving. It has then had the first inputs for a while, so the start must know them. */
static int drivetrain_is_under_way(const Drivetrain *d);

/* Advances by `duration` > 0 from `time`, in equal substeps. All values must be finite. */
static inline StepStatus drivetrain_step(Drivetrain *d, const double *inputs, double time, double duration);

/* An output of the last step, worked out when first asked for. */
static inline double drivetrain_output(Drivetrain *d, int index);

/* Whether an output needs no working out, and its value if so. These two make no call. */
static inline int drivetrain_knows(const Drivetrain *d, size_t output);
static inline double drivetrain_known(const Drivetrain *d, size_t output);

/* Goes on from a copy of `state`, which may come from another instance of the same model. */
static void drivetrain_restore(Drivetrain *d, const State *state);
