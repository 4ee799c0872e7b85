/* DAQP and qrqp, each started from its last answer. Part of qps.c. */

#include "daqp/api.h"
#include "daqp/utils.h"
#include "qrqp.h"

static struct {
    DAQPProblem problem;
    DAQPWorkspace work;
    int sense[N];
} by_daqp;

static struct {
    double x[N], multipliers[N], work[qrqp_SZ_W];
    casadi_int integers[qrqp_SZ_IW];
} by_qrqp;

static void start_peers(PeerProblem *p) {
    if (by_daqp.work.qp) free_daqp_workspace(&by_daqp.work), free_daqp_ldp(&by_daqp.work);
    memset(&by_daqp, 0, sizeof by_daqp);
    memset(&by_qrqp, 0, sizeof by_qrqp);
    by_daqp.problem = (DAQPProblem){N, N, N, p->hessian->entries, p->gradient, NULL, p->upper, p->lower, by_daqp.sense};
    require(setup_daqp(&by_daqp.problem, &by_daqp.work, NULL) >= 0, "DAQP cannot be set up");
}

/* It keeps its working set, and both its factors while the matrix stands. These are the two calls within
 * daqp_solve that give x, without its timer and its copy of the multipliers. */
static const double *solve_by_daqp(PeerProblem *p) {
    DAQPProblem *problem = &by_daqp.problem;
    const int stands = problem->H == p->hessian->entries;
    problem->H = p->hessian->entries, problem->f = p->gradient;
    problem->blower = p->lower, problem->bupper = p->upper;
    update_ldp(UPDATE_v | UPDATE_d | (stands ? 0 : UPDATE_Rinv | UPDATE_M), &by_daqp.work);
    if (!stands) reset_daqp_workspace(&by_daqp.work), activate_constraints(&by_daqp.work);
    require(daqp_ldp(&by_daqp.work) == EXIT_OPTIMAL, "DAQP failed");
    ldp2qp_solution(&by_daqp.work);
    return by_daqp.work.x;
}

static const double *solve_by_qrqp(const PeerProblem *p) {
    const double *reads[qrqp_SZ_ARG] = {p->hessian->entries, p->gradient, p->lower, p->upper, by_qrqp.x, by_qrqp.multipliers};
    double *writes[qrqp_SZ_RES] = {by_qrqp.x, by_qrqp.multipliers};
    require(qrqp(reads, writes, by_qrqp.integers, by_qrqp.work, 0) == 0, "qrqp failed");
    return by_qrqp.x;
}
