/* The loop around the generated QP kernels: minimise f'Af/2 + f'q over lower <= f <= upper.
 *
 * Nearly every substep ends after one round, on the last active set and its kept factors. Otherwise block
 * rounds change all offending rows at once, for as long as that helps. They can cycle, so a feasible
 * active-set method, which cannot, finishes the job.
 */

/* rad/s. A tenth of the speed that is snapped to 0, and far above the rounding of speeds near 1000. */
#define TOLERANCE 1e-10
/* rad/s. Nearly dependent rows magnify an error, so a search aims lower, for PATIENT_ROUNDS. */
#define AIM 1e-12
#define PATIENT_ROUNDS (20 + 2 * N_ROWS)
/* rad/s. Huge torques can leave more rounding than TOLERANCE; past this it is a miss. */
#define LOOSEST_TOLERANCE 1e-6
/* rad/s. Above the rounding of a shaft at rest, and below what the regularisation lets through under load. */
#define LEAST_PUSH 1e-14
#define MAX_BLOCK_ROUNDS 8
#define MAX_ROUNDS (50 + 10 * N_ROWS)
/* A round that leaves more than this share of the error is held back by the regularisation. */
#define CREEPING 0.1
/* In such rounds' steps. If neither a bound nor the minimum is this near, the rows contradict each other. */
#define LONGEST_STRIDE 1e6
/* On one active set. What error is left after these is rounding. */
#define MAX_STRIDES 2
/* N.m. A bound this large is none, and no row can rest on it. */
#define NO_BOUND 1e25

typedef struct {
    int rounds;
    int solved;
} Solution;

static inline double *solved_torques(Drivetrain *d) { return d->state.after + N_SPEEDS; }

static inline const double *last_torques(const Drivetrain *d) { return d->state.before + N_SPEEDS; }

static inline double clamped(double value, double lower, double upper) {
    return value < lower ? lower : value > upper ? upper : value;
}

static void refactor(Drivetrain *d) {
    memcpy(d->factored_matrix, d->matrix, sizeof d->matrix);
    kernel_factor(d);
    d->factors_stand = 1;
    d->is_moving = is_moving(d);
}

static inline int matrix_stands(const Drivetrain *d) {
    uint64_t changes = 0;
    ONE_BY_ONE
    for (int i = 0; i < N_MATRIX; i++) changes |= bits_of(d->matrix[i]) ^ bits_of(d->factored_matrix[i]);
    return changes == 0;
}

/* Returns 1 if the round found the answer. */
static int run_round(Drivetrain *d, int *rounds) {
    if (!d->factors_stand) {
        refactor(d);
        kernel_factor_late(d);
    }
    kernel_next_round(d);
    kernel_judge(d);
    return d->residual[0] <= (++*rounds < PATIENT_ROUNDS ? AIM : TOLERANCE);
}

/* Moves a row to a bound or frees it, and puts its trial torque where that belongs. */
static inline void place_row(Drivetrain *d, int i, double side, double torque) {
    if ((side == FREE) != (d->state.side[i] == FREE)) d->factors_stand = 0;
    d->state.side[i] = side;
    d->trial[i] = side == AT_LOWER ? d->lower[i] : side == AT_UPPER ? d->upper[i] : torque;
}

/* How hard a row at a bound pulls away from it, in rad/s. One whose bounds meet has nowhere to go. */
static inline double pull(const Drivetrain *d, int i) {
    return d->lower[i] < d->upper[i] ? d->state.side[i] * d->errors[i] : 0;
}

/* A row whose bounds meet faces the way that it slips, or else is loaded, ready for when they part. */
static void pin_closed_rows(Drivetrain *d) {
    for (int i = 0; i < N_ROWS; i++) {
        if (d->lower[i] < d->upper[i]) continue;
        if (fabs(d->errors[i]) > TOLERANCE) place_row(d, i, d->errors[i] > 0 ? AT_LOWER : AT_UPPER, 0);
        else place_row(d, i, d->state.side[i] == AT_LOWER ? AT_LOWER : AT_UPPER, 0);
    }
}

/* A row may have rested on a bound that is now gone, which made nonsense of the first round. */
static int free_unbounded_rows(Drivetrain *d) {
    int found = 0;
    for (int i = 0; i < N_ROWS; i++) {
        place_row(d, i, d->state.side[i], last_torques(d)[i]);
        if (fabs(d->trial[i]) >= NO_BOUND) place_row(d, i, FREE, 0), found = 1;
    }
    return found;
}

static int count_offenders(Drivetrain *d) {
    const double *torques = solved_torques(d);
    int count = 0;
    for (int i = 0; i < N_ROWS; i++) count += torques[i] < d->lower[i] || torques[i] > d->upper[i] || pull(d, i) > AIM;
    return count;
}

/* Clamps every row that overshoots, and frees every one that pulls away. */
static void change_offenders(Drivetrain *d) {
    const double *torques = solved_torques(d);
    for (int i = 0; i < N_ROWS; i++) {
        double side = d->state.side[i];
        if (side == FREE) side = torques[i] < d->lower[i] ? AT_LOWER : torques[i] > d->upper[i] ? AT_UPPER : FREE;
        else if (pull(d, i) > AIM) side = FREE;
        place_row(d, i, side, torques[i]);
    }
    pin_closed_rows(d);
}

/* How far to go from the trial torques, in steps from them to the round's. */
typedef struct {
    double length;
    int blocking; /* the row whose bound ends it, or -1 */
} Stride;

static Stride within_bounds(Drivetrain *d, double length) {
    Stride stride = {length, -1};
    for (int i = 0; i < N_ROWS; i++) {
        double step = solved_torques(d)[i] - d->trial[i];
        double room = (step < 0 ? d->lower[i] : d->upper[i]) - d->trial[i];
        if (fabs(room) < stride.length * fabs(step)) stride = (Stride){room / step, i};
    }
    return stride;
}

/* The length at which the objective is least. `trial_errors` must be those of the trial torques. */
static double length_to_minimum(Drivetrain *d) {
    double fall = 0, curvature = 0;
    for (int i = 0; i < N_ROWS; i++) {
        double step = solved_torques(d)[i] - d->trial[i];
        fall -= step * d->trial_errors[i];
        curvature += step * (d->errors[i] - d->trial_errors[i]);
    }
    return fall <= 0 || fall <= curvature ? 1 : fall < LONGEST_STRIDE * curvature ? fall / curvature : LONGEST_STRIDE;
}

static void take_stride(Drivetrain *d, Stride stride) {
    for (int i = 0; i < N_ROWS; i++) {
        double step = solved_torques(d)[i] - d->trial[i];
        if (i == stride.blocking) place_row(d, i, step < 0 ? AT_LOWER : AT_UPPER, 0);
        else d->trial[i] = clamped(d->trial[i] + stride.length * step, d->lower[i], d->upper[i]);
    }
    memcpy(d->trial_errors, d->errors, sizeof d->errors);
}

static double largest_free_error(const Drivetrain *d) {
    double largest = 0;
    for (int i = 0; i < N_ROWS; i++)
        if (d->state.side[i] == FREE && fabs(d->errors[i]) > largest) largest = fabs(d->errors[i]);
    return largest;
}

/* Frees the row that pulls hardest, if any pulls by more than `noise`. */
static int release_worst_row(Drivetrain *d, double noise) {
    int worst = -1;
    for (int i = 0; i < N_ROWS; i++)
        if (pull(d, i) > noise) noise = pull(d, i), worst = i;
    if (worst >= 0) place_row(d, worst, FREE, d->trial[worst]);
    return worst >= 0;
}

/* The speeds that the trial torques give as they are. */
static void accept_trial(Drivetrain *d) {
    memset(d->factors, 0, sizeof d->factors);
    memset(d->late_factors, 0, sizeof d->late_factors);
    d->factors_stand = 0;
    kernel_next_round(d);
    kernel_judge(d);
}

typedef enum { SOLVED, BLOCKED, SETTLED } Descent;

/* Rounds on one active set, until a row meets a bound or the free rows' errors are as small as they get. */
static Descent descend(Drivetrain *d, int *rounds) {
    double last_error = NO_BOUND;
    for (int strides = 0; *rounds < MAX_ROUNDS;) {
        if (run_round(d, rounds)) return SOLVED;
        double error = largest_free_error(d);
        int creeps = error > AIM && error > CREEPING * last_error;
        Stride stride = within_bounds(d, creeps && strides++ < MAX_STRIDES ? length_to_minimum(d) : 1);
        if (stride.length == LONGEST_STRIDE) stride.length = 1;
        take_stride(d, stride);
        if (stride.blocking >= 0) return BLOCKED;
        if (error <= AIM || (creeps && stride.length == 1)) return SETTLED;
        last_error = creeps ? NO_BOUND : error;
    }
    return BLOCKED;
}

/* Every iterate is within the bounds and lowers the objective, so it may be stopped at any time. */
static Solution finish_feasibly(Drivetrain *d, int rounds) {
    for (int i = 0; i < N_ROWS; i++)
        place_row(d, i, d->state.side[i], clamped(last_torques(d)[i], d->lower[i], d->upper[i]));
    pin_closed_rows(d);
    while (rounds < MAX_ROUNDS) {
        Descent descent = descend(d, &rounds);
        if (descent == SOLVED) return (Solution){rounds, 1};
        if (descent == SETTLED && !release_worst_row(d, AIM + 4 * largest_free_error(d)))
            return (Solution){rounds, d->residual[0] <= LOOSEST_TOLERANCE};
    }
    accept_trial(d);
    return (Solution){rounds, d->residual[0] <= LOOSEST_TOLERANCE};
}

static Solution search(Drivetrain *d, int rounds) {
    if (free_unbounded_rows(d) && run_round(d, &rounds)) return (Solution){rounds, 1};
    for (int fewest = N_ROWS + 1, patience = 2; rounds <= MAX_BLOCK_ROUNDS;) {
        int offenders = count_offenders(d);
        if (offenders < fewest) fewest = offenders;
        else if (patience-- == 0) break;
        change_offenders(d);
        if (run_round(d, &rounds)) return (Solution){rounds, 1};
    }
    return finish_feasibly(d, rounds);
}

/* A row that rests on a bound without slipping is held by others, and is set free for the next substep.
 * Left there, it would go on fighting them with all its capacity, however that grew.
 *
 * One that came there from being free is overloaded: its share is more than it can carry, as a gear's friction is
 * beside a brake. Freeing it would cost a search in every substep, so it stays for as long as the first round pushes
 * it against its bound. */
static void free_stopped_rows(Drivetrain *d, const double *sides_before) {
    for (int i = 0; i < N_ROWS; i++) {
        if (d->state.side[i] * solved_torques(d)[i] == 0 || !(fabs(d->errors[i]) <= TOLERANCE)) continue;
        if (sides_before[i] == FREE) d->state.is_overloaded[i] = 1;
        else place_row(d, i, FREE, 0);
    }
}

/* Makes such a row look as if it pulled away from its bound, so that one test of the residual finds it too. */
static void nudge_held_rows(Drivetrain *d) {
    for (int i = 0; i < N_ROWS; i++)
        d->nudges[i] = (TOLERANCE + (d->state.is_overloaded[i] ? LEAST_PUSH : TOLERANCE)) * d->state.side[i];
}

/* Takes the first round again with the overloaded rows free. Returns 0 if there are none. */
static int free_overloaded_rows(Drivetrain *d) {
    for (int i = 0; i < N_ROWS; i++) {
        if (d->state.is_overloaded[i]) place_row(d, i, FREE, 0);
        d->state.is_overloaded[i] = 0;
    }
    if (d->factors_stand) return 0;
    refactor(d);
    kernel_factor_late(d);
    kernel_first_round(d);
    return 1;
}

RARE Solution keep_solving(Drivetrain *d) {
    Solution solution = {1 + free_overloaded_rows(d), 1};
    double sides_before[AT_LEAST_1(N_ROWS)];
    memcpy(sides_before, d->state.side, sizeof sides_before);
    memset(d->nudges, 0, sizeof d->nudges);
    kernel_judge(d);
    if (!(d->residual[0] <= TOLERANCE)) {
        kernel_bounds(d);
        solution = search(d, solution.rounds);
    }
    free_stopped_rows(d, sides_before);
    nudge_held_rows(d);
    return solution;
}

/* Leaves the free speeds and the rows' torques in `state.after`. */
static inline Solution solve(Drivetrain *d) {
    if (SELDOM(!d->factors_stand || !matrix_stands(d))) refactor(d);
    if (N_LATE_FACTORS) kernel_factor_late(d);
    if (d->is_moving) {
        kernel_moving_round(d);
    } else {
        kernel_first_round(d);
        kernel_judge(d);
    }
    return d->residual[0] <= TOLERANCE ? (Solution){1, 1} : keep_solving(d);
}
