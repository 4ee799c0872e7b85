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
    int64_t last, cursor, type, is_held, goes_on, by_place; /* by place, `times` holds places */
    void *cell; /* its place in the row of its type's group */
} Channel;

typedef struct {
    Group groups[N_TYPES];
    double *times;
    double every;      /* steps between rows; at least 1 */
    int64_t rows, due; /* the rows so far, and the step after which the next is taken */
} Recorder;

/* Reads how far the vehicle has come, and holds the inputs' clock back while that is not far enough. */
typedef struct {
    int64_t reference, every; /* steps between readings; 0 if the run has no odometer */
    double place, delay;
    int64_t waits;  /* the last reading added to the delay */
    Channel latest; /* by place, the time that the inputs' clock may have reached */
} Odometer;

typedef struct {
    Fmi fmi;
    void *instance;
    double step;
    double still_until; /* the time before which no played input changes */
    int64_t taken, misses, first_miss;
    Group inputs[N_TYPES];
    Channel *channels;
    Recorder **recorders;
    Watch *watches;
    int64_t n_channels, n_recorders, n_watches;
    int64_t substeps;                 /* in a step */
    int64_t pause, looks, next_burst; /* steps between bursts, the looks taken in this one, and its first step */
    Odometer odometer;
} Run;

/* The search starts where the last one ended. Only a place can go back. */
static inline double value_at(Channel *channel, double time, double margin) {
    const double *times = channel->times, *values = channel->values;
    int64_t row = channel->cursor;
    while (row < channel->last && times[row + 1] <= time + margin) row++;
    while (channel->by_place && row > 0 && times[row] > time + margin) row--;
    channel->cursor = row;
    if (channel->is_held || row == channel->last || time <= times[row]) return values[row];
    return values[row] + (time - times[row]) / (times[row + 1] - times[row]) * (values[row + 1] - values[row]);
}

static inline int send(Run *run) {
    for (int type = 0; type < N_TYPES; type++) {
        const Group *group = &run->inputs[type];
        if (!group->count) continue;
        const int status = transfer(&run->fmi, run->fmi.set[type], run->instance, group->references, group->count, group->rows);
        if (status > WARNING) return status;
    }
    return OK;
}

static inline int read_odometer(Run *run) {
    Odometer *odometer = &run->odometer;
    if (!odometer->every || !run->taken || run->taken % odometer->every) return OK;
    const int status = get_one(&run->fmi, run->instance, REAL, (uint32_t)odometer->reference, &odometer->place);
    if (status > WARNING || !odometer->latest.times) return status;
    const double delay = run->taken * run->step - value_at(&odometer->latest, odometer->place, 0);
    odometer->waits = delay > odometer->delay + JUMP_MARGIN * run->step;
    if (odometer->waits) odometer->delay = delay;
    return OK;
}

static inline int play(Run *run) {
    const int status = read_odometer(run);
    if (status > WARNING) return status;
    const double time = run->taken * run->step - run->odometer.delay;
    run->still_until = run->odometer.every ? 0 : __builtin_inf();
    for (Channel *each = run->channels; each < run->channels + run->n_channels; each++) {
        store(&run->fmi, each->type, each->cell, value_at(each, each->by_place ? run->odometer.place : time, JUMP_MARGIN * run->step));
        const int64_t row = each->cursor;
        if (row == each->last || run->odometer.every) continue;
        const double until = each->is_held || each->values[row] == each->values[row + 1] ? each->times[row + 1] : time;
        if (until < run->still_until) run->still_until = until;
    }
    return send(run);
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

/* A step whose first substeps are taken one by one, with a look at the watched variables after each. */
static int watched_step(Run *run, double time) {
    const double length = run->step / run->substeps;
    int worst = OK;
    for (int64_t done = 0; done < run->substeps;) {
        const int64_t count = run->looks < BURST || !run->pause ? 1 : run->substeps - done;
        const double start = time + done * length;
        int status = OK;
        if (done) {
            for (Channel *each = run->channels; each < run->channels + run->n_channels; each++)
                if (each->goes_on) store(&run->fmi, each->type, each->cell, value_at(each, start - run->odometer.delay, 0));
            status = send(run);
        }
        if (status == OK) status = do_step(&run->fmi, run->instance, start, count * length);
        if (status > WARNING) return status;
        worst |= status;
        done += count;
        if (run->looks >= BURST && run->pause) continue;
        bool has_swung = false;
        for (Watch *each = run->watches; each < run->watches + run->n_watches; each++) {
            double value;
            if ((status = get_one(&run->fmi, run->instance, each->type, (uint32_t)each->reference, &value))) return status;
            look(each, value, start + length, !run->looks);
            has_swung |= each->direction != 0;
        }
        if (++run->looks == FIRST_LOOKS && !has_swung) run->looks = BURST;
    }
    if (run->looks >= BURST && run->pause) run->looks = 0, run->next_burst = run->taken + 1 + run->pause;
    return worst;
}

EXPORT int play_inputs(Run *run) { return play(run); }

EXPORT int record_row(Run *run, Recorder *recorder) { return record(run, recorder); }

/* Steps until `until` steps are taken in all. */
EXPORT int advance(Run *run, int64_t until) {
    run->still_until = 0; /* the caller may have set an input */
    while (run->taken < until) {
        const double time = run->taken * run->step;
        int status = time + JUMP_MARGIN * run->step < run->still_until ? OK : play(run);
        const bool is_watched = run->n_watches && run->taken >= run->next_burst;
        if (status == OK) status = is_watched ? watched_step(run, time) : do_step(&run->fmi, run->instance, time, run->step);
        if (status > WARNING) return status;
        if (status == WARNING && !run->misses++) run->first_miss = run->taken;
        run->taken++;
        for (int64_t i = 0; i < run->n_recorders; i++)
            if (run->taken >= run->recorders[i]->due && (status = record(run, run->recorders[i]))) return status;
    }
    return OK;
}
