/* The loop around the generated QP kernels: minimise f'Af/2 + f'q over lower <= f <= upper.
 *
 * Nearly every substep ends after one round, on the last active set and its kept factors. Otherwise block
 * rounds change all offending rows at once, for as long as that helps. They can cycle, so a feasible
 * active-set method, which cannot, finishes the job.
 */

/* rad/s. A tenth of the speed that is snapped to 0, and far above the rounding of speeds near 1000. */
#define TOLERANCE 1e-10
/* rad/s. Huge torques can leave more rounding than TOLERANCE; past this it is a miss. */
#define LOOSEST_TOLERANCE 1e-6
/* Refining goes on while each round leaves at most this share of the error. */
#define PROGRESS 0.9
#define MAX_BLOCK_ROUNDS 8
#define MAX_ROUNDS (50 + 10 * N_ROWS)
/* N.m. A bound this large is none, and no row can rest on it. */
#define NO_BOUND 1e25

typedef struct {
    int rounds;
    int solved;
} Solution;

static double *solved_torques(Drivetrain *d) { return d->state.after + N_SPEEDS; }

static double clamped(double value, double lower, double upper) {
    return value < lower ? lower : value > upper ? upper : value;
}

static void refactor(Drivetrain *d) {
    memcpy(d->factored_matrix, d->matrix, sizeof d->matrix);
    kernel_factor(d);
    d->factors_stand = 1;
}

static void run_round(Drivetrain *d) {
    if (!d->factors_stand) refactor(d);
    kernel_next_round(d);
    kernel_judge(d);
}

/* Moves a row to a bound or frees it, and puts its trial torque where that belongs. */
static void place_row(Drivetrain *d, int i, double side, double torque) {
    if ((side == FREE) != (d->state.side[i] == FREE)) d->factors_stand = 0;
    d->state.side[i] = side;
    d->trial[i] = side == AT_LOWER ? d->lower[i] : side == AT_UPPER ? d->upper[i] : torque;
}

/* How hard a row at a bound pulls away from it, in rad/s. One whose bounds meet has nowhere to go. */
static double pull(const Drivetrain *d, int i) {
    return d->lower[i] < d->upper[i] ? d->state.side[i] * d->errors[i] : 0;
}

/* A row whose bounds meet faces the way that it slips, ready for when they part. */
static void pin_closed_rows(Drivetrain *d) {
    for (int i = 0; i < N_ROWS; i++)
        if (d->lower[i] >= d->upper[i]) place_row(d, i, d->errors[i] > 0 ? AT_LOWER : AT_UPPER, 0);
}

static int count_offenders(Drivetrain *d) {
    const double *torques = solved_torques(d);
    int count = 0;
    for (int i = 0; i < N_ROWS; i++) count += torques[i] < d->lower[i] || torques[i] > d->upper[i] || pull(d, i) > TOLERANCE;
    return count;
}

/* Clamps every row that overshoots, and frees every one that pulls away. */
static void change_offenders(Drivetrain *d) {
    const double *torques = solved_torques(d);
    for (int i = 0; i < N_ROWS; i++) {
        double side = d->state.side[i];
        if (side == FREE) side = torques[i] < d->lower[i] ? AT_LOWER : torques[i] > d->upper[i] ? AT_UPPER : FREE;
        else if (pull(d, i) > TOLERANCE) side = FREE;
        place_row(d, i, side, torques[i]);
    }
    pin_closed_rows(d);
}

/* Moves the trial torques towards the round's as far as the bounds allow. Returns 1 if one stopped them. */
static int move_to_first_bound(Drivetrain *d) {
    const double *torques = solved_torques(d);
    double share = 1;
    int blocking = -1;
    for (int i = 0; i < N_ROWS; i++) {
        double allowed = clamped(torques[i], d->lower[i], d->upper[i]);
        if (allowed == torques[i]) continue;
        double reach = (allowed - d->trial[i]) / (torques[i] - d->trial[i]);
        if (reach <= share) share = reach, blocking = i;
    }
    for (int i = 0; i < N_ROWS; i++) {
        double moved = blocking < 0 ? torques[i] : d->trial[i] + share * (torques[i] - d->trial[i]);
        d->trial[i] = clamped(moved, d->lower[i], d->upper[i]);
    }
    if (blocking >= 0) place_row(d, blocking, torques[blocking] < d->lower[blocking] ? AT_LOWER : AT_UPPER, 0);
    return blocking >= 0;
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
    d->factors_stand = 0;
    kernel_next_round(d);
    kernel_judge(d);
}

/* Every iterate is within the bounds and lowers the objective, so it may be stopped at any time. */
static Solution finish_feasibly(Drivetrain *d, int rounds) {
    const double *last = d->state.before + N_SPEEDS;
    for (int i = 0; i < N_ROWS; i++) place_row(d, i, d->state.side[i], clamped(last[i], d->lower[i], d->upper[i]));
    pin_closed_rows(d);
    for (double last_error = NO_BOUND; rounds < MAX_ROUNDS;) {
        run_round(d);
        rounds++;
        if (d->residual[0] <= TOLERANCE) return (Solution){rounds, 1};
        if (!move_to_first_bound(d)) {
            double error = largest_free_error(d);
            if (error > TOLERANCE && error < PROGRESS * last_error) {
                last_error = error;
                continue;
            }
            if (!release_worst_row(d, TOLERANCE + 4 * error)) return (Solution){rounds, d->residual[0] <= LOOSEST_TOLERANCE};
        }
        last_error = NO_BOUND;
    }
    accept_trial(d);
    return (Solution){rounds, d->residual[0] <= LOOSEST_TOLERANCE};
}

/* A row may have rested on a bound that is now gone, which made nonsense of the first round. */
static int free_unbounded_rows(Drivetrain *d) {
    const double *last = d->state.before + N_SPEEDS;
    int found = 0;
    for (int i = 0; i < N_ROWS; i++) {
        place_row(d, i, d->state.side[i], last[i]);
        if (fabs(d->trial[i]) >= NO_BOUND) place_row(d, i, FREE, 0), found = 1;
    }
    return found;
}

RARE Solution keep_solving(Drivetrain *d) {
    int rounds = 1;
    kernel_bounds(d);
    if (free_unbounded_rows(d)) run_round(d), rounds++;
    for (int fewest = N_ROWS + 1, patience = 2; rounds <= MAX_BLOCK_ROUNDS;) {
        int offenders = count_offenders(d);
        if (offenders < fewest) fewest = offenders;
        else if (patience-- == 0) break;
        change_offenders(d);
        run_round(d);
        rounds++;
        if (d->residual[0] <= TOLERANCE) return (Solution){rounds, 1};
    }
    return finish_feasibly(d, rounds);
}

/* Leaves the free speeds and the rows' torques in `state.after`. */
static Solution solve(Drivetrain *d) {
    if (!d->factors_stand || memcmp(d->matrix, d->factored_matrix, sizeof d->matrix) != 0) refactor(d);
    kernel_first_round(d);
    kernel_judge(d);
    return d->residual[0] <= TOLERANCE ? (Solution){1, 1} : keep_solving(d);
}
