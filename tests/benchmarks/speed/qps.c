/* Times the QPs of the drive alone: the FMU's solver, DAQP and CasADi's generated qrqp, in turn.
 *
 *     qps REPEATS
 *
 * It is compiled with the FMU's sources. The peers get each QP ready-made, and need not recover the speeds.
 * Prints "name value" lines; times are in ns, and "differs" counts the steps on which a peer disagrees.
 */

#include "fmi.c"

#include "drive.h"

/* Our solver keeps an inertia that couples free speeds as a row. The peers get it folded into the matrix. */
static const int IS_FOLDED[N_ROWS] = {FOLDED_ROWS};
#define N N_PEER_ROWS
/* On the unit diagonal, since both peers need a definite matrix. Less makes DAQP less accurate. */
#define PEER_REGULARISATION 1e-7
/* Keeps bounds apart: DAQP would take a clutch that is once open for an equality from then on. */
#define PEER_GAP 1e-9
/* rad/s, in any row's slip. The regularisation alone costs the peers more than half of it. */
#define AGREEMENT 1e-6

/* Minimise x'Hx/2 + g'x between the bounds, where x is the torque times `scale`. */
typedef struct {
    double entries[N * N], scale[N];
} Hessian;

typedef struct {
    Hessian *hessian; /* the same one for as long as the matrix stands */
    double gradient[N], lower[N], upper[N];
} PeerProblem;

typedef struct {
    double matrix[N_MATRIX], vector[N_VECTOR], before[N_SPEEDS + N_ROWS];
} OurProblem;

static PeerProblem peer_problems[N_STEPS];
static OurProblem our_problems[N_STEPS];
static double our_slips[N_STEPS][N];
static Drivetrain at_start;

#include "qp_peers.h"

/* The rows' errors under a torque on one of them. */
static void probe(Drivetrain *d, int row, double torque, double *errors) {
    memset(d->trial, 0, sizeof d->trial);
    d->trial[row] = torque;
    accept_trial(d);
    memcpy(errors, d->errors, sizeof d->errors);
}

/* Reads the dense problem off the kernels, which never form it. */
static void pose_for_peers(Drivetrain d, int step) {
    const double large = 1e6; /* N.m, so that the gradient's rounding is lost in it */
    double a[N_ROWS][N_ROWS], gradient[N_ROWS];
    int kept[N], count = 0;
    kernel_judge(&d);
    for (int i = 0; i < N_ROWS; i++)
        if (!IS_FOLDED[i]) our_slips[step][count] = d.errors[i], kept[count++] = i;
    kernel_bounds(&d);
    probe(&d, 0, 0, gradient);
    for (int i = 0; i < N_ROWS; i++) {
        probe(&d, i, large, a[i]);
        for (int j = 0; j < N_ROWS; j++) a[i][j] = (a[i][j] - gradient[j]) / large;
    }
    for (int k = 0; k < N_ROWS; k++) {
        if (!IS_FOLDED[k]) continue;
        require(d.lower[k] < -NO_BOUND && d.upper[k] > NO_BOUND, "a row with a bound cannot be folded");
        for (int i = 0; i < N_ROWS; i++) {
            const double share = i == k ? 0 : a[i][k] / a[k][k];
            gradient[i] -= share * gradient[k];
            for (int j = 0; j < N_ROWS; j++) a[i][j] -= share * a[k][j];
        }
    }

    PeerProblem *p = &peer_problems[step];
    const int stands = step > 0 && !memcmp(d.matrix, our_problems[step - 1].matrix, sizeof d.matrix);
    Hessian *h = p->hessian = stands ? p[-1].hessian : malloc(sizeof *h);
    for (int i = 0; i < N && !stands; i++) {
        h->scale[i] = sqrt(a[kept[i]][kept[i]]);
        for (int j = 0; j <= i; j++)
            h->entries[i * N + j] = h->entries[j * N + i] =
                a[kept[i]][kept[j]] / (h->scale[i] * h->scale[j]) + (i == j) * PEER_REGULARISATION;
    }
    for (int i = 0; i < N; i++) {
        p->gradient[i] = gradient[kept[i]] / h->scale[i];
        p->lower[i] = d.lower[kept[i]] < -NO_BOUND ? -INFINITY : d.lower[kept[i]] * h->scale[i];
        p->upper[i] = d.upper[kept[i]] > NO_BOUND ? INFINITY : d.upper[kept[i]] * h->scale[i] + PEER_GAP;
    }
}

static void record_drive(void) {
    const fmi2Integer gear = GEAR;
    Instance *car = fmi2Instantiate("car", fmi2CoSimulation, GUID, "", NULL, 0, 0);
    const Drivetrain *d = &car->drivetrain;
    Body body = {0, 0};
    Readings readings = {{0}, 0};
    fmi2SetInteger(car, INITIAL_GEAR, 1, &gear);
    fmi2EnterInitializationMode(car);
    fmi2ExitInitializationMode(car);
    fmi2SetInteger(car, INTEGERS, sizeof INTEGERS / sizeof *INTEGERS, INTEGER_VALUES);
    at_start = *d;
    for (int step = 0; step < N_STEPS; step++) {
        const Controls controls = drive(&body, step, &readings);
        const RealInputs inputs = real_inputs(&controls);
        OurProblem *p = &our_problems[step];
        fmi2SetReal(car, REALS, N_REAL_INPUTS, inputs.reals);
        require(fmi2DoStep(car, step * STEP, STEP, fmi2True) == fmi2OK, "fmi2DoStep failed");
        fmi2GetReal(car, OUTPUTS, N_WHEELS + 1, (double *)&readings);
        memcpy(p->matrix, d->matrix, sizeof p->matrix);
        memcpy(p->vector, d->vector, sizeof p->vector);
        memcpy(p->before, d->state.before, sizeof p->before);
        pose_for_peers(*d, step);
    }
    fmi2FreeInstance(car);
}

static int our_solve(Drivetrain *d, const OurProblem *p) {
    memcpy(d->matrix, p->matrix, sizeof p->matrix);
    memcpy(d->vector, p->vector, sizeof p->vector);
    memcpy(d->state.before, p->before, sizeof p->before);
    const Solution solution = solve(d);
    require(solution.solved, "our solver missed");
    return solution.rounds;
}

static int differs(int step, const double *x) {
    const PeerProblem *p = &peer_problems[step];
    for (int i = 0; i < N; i++) {
        double slip = p->gradient[i] - PEER_REGULARISATION * x[i];
        for (int j = 0; j < N; j++) slip += p->hessian->entries[i * N + j] * x[j];
        if (!(fabs(slip * p->hessian->scale[i] - our_slips[step][i]) <= AGREEMENT)) return 1;
    }
    return 0;
}

int main(int count, char **arguments) {
    static Laps ours, daqp_laps, qrqp_laps;
    static Drivetrain d;
    double daqp_differs = 0, qrqp_differs = 0, rounds = 0;
    require(count == 2, "usage: qps REPEATS");
    record_drive();

    d = at_start;
    start_peers(&peer_problems[0]);
    for (int step = 0; step < N_STEPS; step++) {
        rounds += our_solve(&d, &our_problems[step]);
        require(step + 1 == N_STEPS || !memcmp(d.state.after, our_problems[step + 1].before, sizeof our_problems->before),
                "a replayed QP has another answer than it had in the drive");
        daqp_differs += differs(step, solve_by_daqp(&peer_problems[step]));
        qrqp_differs += differs(step, solve_by_qrqp(&peer_problems[step]));
    }
    for (int repeat = atoi(arguments[1]); repeat > 0; repeat--) {
        d = at_start;
        start_peers(&peer_problems[0]);
        TIME_LAPS(ours, step, our_solve(&d, &our_problems[step]));
        TIME_LAPS(daqp_laps, step, solve_by_daqp(&peer_problems[step]));
        TIME_LAPS(qrqp_laps, step, solve_by_qrqp(&peer_problems[step]));
    }
    printf("ours %g\ndaqp %g\nqrqp %g\n", mean_step(&ours), mean_step(&daqp_laps), mean_step(&qrqp_laps));
    printf("daqp_differs %g\nqrqp_differs %g\nrounds %g\n", daqp_differs, qrqp_differs, rounds / N_STEPS);
    return 0;
}
