/* A drivetrain's step, the same for every model. drivetrain.h says what each function promises. */

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "drivetrain.h"
#include "sizes.h"

#include "state.h"

#include "kernels.h"

#include "calls.h"
#include "solver.h"

#define MAX_SUBSTEP(state) ((state).parameters[0])
/* A step this share of a substep over a whole number of them takes no extra one. */
#define SUBSTEP_SLACK 1e-6
/* Importers' steps jitter in their last bits. A substep within this share of the last one keeps that one's
 * length, and with it the constants and the factors. */
#define STEP_JITTER 1e-9

static void settle(Drivetrain *d, const double *before) {
    look_at(d, before);
    kernel_settle(d);
}

static inline void assemble(Drivetrain *d) {
    if (N_OPENED && d->state.clock[CLOCK_INDEX] == 0) kernel_open(d);
    kernel_assemble(d);
}

RARE void refresh_constants(Drivetrain *d) {
    kernel_hoist(d);
    settle(d, d->state.before);
    d->factors_stand = 0;
    nudge_held_rows(d);
    CHANGES(d)++;
}

static const char *drivetrain_configure(Drivetrain *d, const double *parameters) {
    memcpy(d->state.parameters, parameters, sizeof d->state.parameters);
    refresh_constants(d);
    kernel_check(d);
    for (int i = 0; i < N_REQUIREMENTS; i++)
        if (!d->holds[i]) return REQUIREMENT_MESSAGES[i];
    return NULL;
}

static int drivetrain_is_under_way(const Drivetrain *d) { return (void)d, IS_UNDER_WAY(d->state.parameters); }

static void drivetrain_initialize(Drivetrain *d, const double *inputs, double time) {
    State *state = &d->state;
    memcpy(state->inputs, inputs ? inputs : INPUTS_AT_START, sizeof state->inputs);
    memset(state->clock, 0, sizeof state->clock);
    memset(state->side, 0, sizeof state->side);
    memset(state->is_overloaded, 0, sizeof state->is_overloaded);
    state->clock[CLOCK_STEP] = MAX_SUBSTEP(*state);
    state->clock[CLOCK_COUNT] = 1;
    state->clock[CLOCK_TIME] = time;
    refresh_constants(d);
    kernel_initialize(d);
    memcpy(state->before, state->after, sizeof state->before);
    settle(d, state->before);
    assemble(d); /* outputs read its results */
}

/* Returns 0 if the solver missed. */
static inline int substep(Drivetrain *d) {
    double *clock = d->state.clock;
    if (SELDOM(has_changed(d, d->state.after))) settle(d, d->state.after);
    for (clock[CLOCK_CAUTIOUS] = 0;; clock[CLOCK_CAUTIOUS] = 1) {
        assemble(d);
        /* Only now, when the last substep's stores have left the processor's queue. */
        memcpy(d->state.before, d->state.after, sizeof d->state.before);
        Solution solution = solve(d);
        kernel_advance(d);

        if (solution.rounds > clock[CLOCK_ROUNDS]) clock[CLOCK_ROUNDS] = solution.rounds;
        if (d->residual[0] > clock[CLOCK_RESIDUAL]) clock[CLOCK_RESIDUAL] = d->residual[0];
        if (!MAY_RETRY || !d->retry[0] || clock[CLOCK_CAUTIOUS]) return solution.solved;
        memcpy(d->state.after, d->state.before, sizeof d->state.after);
    }
}

static inline StepStatus drivetrain_step(Drivetrain *d, const double *inputs, double time, double duration) {
    double *clock = d->state.clock, length = duration;
    int count = 1;
    if (duration > MAX_SUBSTEP(d->state) * (1 + SUBSTEP_SLACK)) {
        double needed = duration / MAX_SUBSTEP(d->state) - SUBSTEP_SLACK;
        if (needed > MAX_SUBSTEPS_PER_STEP) return STEP_TOO_LONG;
        count = (int)needed + ((int)needed < needed);
        length = duration / count;
    }
    if (fabs(length - clock[CLOCK_STEP]) > STEP_JITTER * length || (COUNTS_SUBSTEPS && count != clock[CLOCK_COUNT])) {
        clock[CLOCK_STEP] = length;
        if (COUNTS_SUBSTEPS) clock[CLOCK_COUNT] = count;
        refresh_constants(d);
    }
    ONE_BY_ONE
    for (int i = 0; i < N_INPUTS; i++) d->state.inputs[i] = inputs[i];
    clock[CLOCK_ROUNDS] = clock[CLOCK_RESIDUAL] = 0;
    CHANGES(d)++;

    StepStatus status = STEP_DONE;
    for (int index = 0; index < count; index++) {
        clock[CLOCK_INDEX] = index;
        clock[CLOCK_TIME] = time + (index + 0.5) * length;
        if (substep(d)) continue;
        status = STEP_MISSED;
        if (!isfinite(d->total[0])) break;
    }
    return isfinite(d->total[0]) ? status : STEP_DIVERGED;
}

static inline int drivetrain_knows(const Drivetrain *d, size_t output) {
    return d->stamps[OUTPUT_SOURCES[output].group] == CHANGES(d);
}

static inline double drivetrain_known(const Drivetrain *d, size_t output) {
    /* Adding 0 turns -0.0, which a sign change of nothing leaves, into 0.0. */
    return *(const double *)((const char *)d + OUTPUT_SOURCES[output].offset) * OUTPUT_SOURCES[output].scale + 0.0;
}

static inline double drivetrain_output(Drivetrain *d, int index) {
    if (SELDOM(!drivetrain_knows(d, index))) {
        const unsigned group = OUTPUT_SOURCES[index].group;
        OUTPUT_KERNELS[group](d);
        d->stamps[group] = CHANGES(d);
    }
    return drivetrain_known(d, index);
}

static void drivetrain_restore(Drivetrain *d, const State *state) {
    d->state = *state;
    refresh_constants(d);
    /* Outputs read the last substep's problem, so it is assembled again from that substep's start. */
    memcpy(d->state.after, state->before, sizeof d->state.after);
    assemble(d);
    memcpy(d->state.after, state->after, sizeof d->state.after);
}
