/* One run: plays inputs, steps and records. */

/* A jump that falls on a step's start, give or take this share of the step, belongs to that step. */
#define JUMP_MARGIN 1e-6

/* Variables of one type, which travel in one call. */
typedef struct {
    const uint32_t *references;
    size_t count, row_bytes;
    char *rows;
} Group;

typedef struct {
    const double *times, *values;
    int64_t last, cursor, type, is_held;
    void *cell; /* its place in the row of its type's group */
} Channel;

typedef struct {
    Group groups[N_TYPES];
    double *times;
    double every;      /* steps between rows; at least 1 */
    int64_t rows, due; /* the rows so far, and the step after which the next is taken */
} Recorder;

typedef struct {
    Fmi fmi;
    void *instance;
    double step;
    double still_until; /* the time before which no played input changes */
    int64_t taken, misses, first_miss;
    Group inputs[N_TYPES];
    Channel *channels;
    Recorder **recorders;
    int64_t n_channels, n_recorders;
} Run;

/* Time only moves on, so the search starts where the last one ended. */
static inline double value_at(Channel *channel, double time, double margin) {
    const double *times = channel->times, *values = channel->values;
    int64_t row = channel->cursor;
    while (row < channel->last && times[row + 1] <= time + margin) row++;
    channel->cursor = row;
    if (channel->is_held || row == channel->last || time <= times[row]) return values[row];
    return values[row] + (time - times[row]) / (times[row + 1] - times[row]) * (values[row + 1] - values[row]);
}

static inline int play(Run *run) {
    const double time = run->taken * run->step;
    run->still_until = __builtin_inf();
    for (Channel *each = run->channels; each < run->channels + run->n_channels; each++) {
        store(&run->fmi, each->type, each->cell, value_at(each, time, JUMP_MARGIN * run->step));
        const int64_t row = each->cursor;
        if (row == each->last) continue;
        const double until = each->is_held || each->values[row] == each->values[row + 1] ? each->times[row + 1] : time;
        if (until < run->still_until) run->still_until = until;
    }
    for (int type = 0; type < N_TYPES; type++) {
        const Group *group = &run->inputs[type];
        if (!group->count) continue;
        const int status = transfer(&run->fmi, run->fmi.set[type], run->instance, group->references, group->count, group->rows);
        if (status > WARNING) return status;
    }
    return OK;
}

static inline int record(Run *run, Recorder *recorder) {
    for (int type = 0; type < N_TYPES; type++) {
        const Group *group = &recorder->groups[type];
        if (!group->count) continue;
        char *row = group->rows + recorder->rows * group->row_bytes;
        const int status = transfer(&run->fmi, run->fmi.get[type], run->instance, group->references, group->count, row);
        if (status > WARNING) return status;
    }
    recorder->times[recorder->rows++] = run->taken * run->step;
    recorder->due = (int64_t)(recorder->rows * recorder->every + 0.5);
    return OK;
}

EXPORT int play_inputs(Run *run) { return play(run); }

EXPORT int record_row(Run *run, Recorder *recorder) { return record(run, recorder); }

/* Steps until `until` steps are taken in all. */
EXPORT int advance(Run *run, int64_t until) {
    run->still_until = 0; /* the caller may have set an input */
    while (run->taken < until) {
        const double time = run->taken * run->step;
        int status = time + JUMP_MARGIN * run->step < run->still_until ? OK : play(run);
        if (status == OK) status = do_step(&run->fmi, run->instance, time, run->step);
        if (status > WARNING) return status;
        if (status == WARNING && !run->misses++) run->first_miss = run->taken;
        run->taken++;
        for (int64_t i = 0; i < run->n_recorders; i++)
            if (run->taken >= run->recorders[i]->due && (status = record(run, run->recorders[i]))) return status;
    }
    return OK;
}
