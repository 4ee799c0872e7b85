/* The run loop: plays inputs, steps, records and stops, by standard FMI 2.0 or 3.0 calls alone.
 *
 * native.py declares these structs again, and owns all memory. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { REAL, INTEGER, BOOLEAN, N_TYPES };
enum { OK, WARNING, STOPPED = -1 }; /* any status above WARNING is a failure */

/* A jump that falls on a step's start, give or take this share of the step, belongs to that step. */
#define JUMP_MARGIN 1e-6

#define USUAL_INSTANCE_BYTES 7168
#define CACHE_LINE_BYTES 64

typedef void (*Function)(void);
typedef int (*Access2)(void *, const uint32_t *, size_t, void *);
typedef int (*Access3)(void *, const uint32_t *, size_t, void *, size_t);
typedef int (*DoStep2)(void *, double, double, int);
typedef int (*DoStep3)(void *, double, double, bool, bool *, bool *, bool *, double *);

typedef struct {
    int64_t version;
    Function set[N_TYPES], get[N_TYPES], do_step;
} Fmi;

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
    int64_t type, reference;
    double low, high;
} Limit;

typedef struct {
    Fmi fmi;
    void *instance;
    double step;
    double still_until; /* the time before which no played input changes */
    int64_t taken, misses, first_miss;
    Group inputs[N_TYPES];
    Channel *channels;
    Recorder **recorders;
    const Limit *limits;
    int64_t n_channels, n_recorders, n_limits;
} Run;

static inline int transfer(const Fmi *fmi, Function function, void *instance, const uint32_t *references,
                           size_t count, void *values) {
    if (fmi->version == 2) return ((Access2)function)(instance, references, count, values);
    return ((Access3)function)(instance, references, count, values, count);
}

static inline int do_step(const Fmi *fmi, void *instance, double time, double length) {
    bool has_event, terminates, returned_early;
    double reached;
    if (fmi->version == 2) return ((DoStep2)fmi->do_step)(instance, time, length, 1);
    return ((DoStep3)fmi->do_step)(instance, time, length, false, &has_event, &terminates, &returned_early, &reached);
}

/* A Boolean is an int in 2.0 and a bool in 3.0. */
static inline void store(const Fmi *fmi, int64_t type, void *cell, double value) {
    if (type == REAL) *(double *)cell = value;
    else if (type == INTEGER) *(int32_t *)cell = (int32_t)value;
    else if (fmi->version == 2) *(int32_t *)cell = value != 0;
    else *(bool *)cell = value != 0;
}

typedef union {
    double real;
    int32_t integer;
    bool truth;
} Cell;

static inline int get_one(const Fmi *fmi, void *instance, int64_t type, uint32_t reference, double *value) {
    Cell cell = {0};
    const int status = transfer(fmi, fmi->get[type], instance, &reference, 1, &cell);
    *value = type == REAL ? cell.real : type == INTEGER || fmi->version == 2 ? cell.integer : cell.truth;
    return status;
}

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

/* Steps until `until` steps are taken in all, or a variable is outside its limits. */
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
        for (const Limit *limit = run->limits; limit < run->limits + run->n_limits; limit++) {
            double value;
            status = get_one(&run->fmi, run->instance, limit->type, (uint32_t)limit->reference, &value);
            if (status > WARNING) return status;
            if (value < limit->low || value > limit->high) return STOPPED;
        }
    }
    return OK;
}

/* Instances of one FMU side by side. A member whose status is a failure is passed over. */
typedef struct {
    Fmi fmi;
    void **instances;
    int32_t *statuses; /* the worst so far */
    const double *times;
    int64_t count;
} Batch;

static inline void note(Batch *batch, int64_t member, int status) {
    if (status > batch->statuses[member]) batch->statuses[member] = status;
}

EXPORT void step_members(Batch *batch, int64_t first, int64_t end, double length) {
    for (int64_t i = first; i < end; i++) {
        /* A batch outgrows the cache, so the next member's memory is fetched meanwhile. A wrong address is harmless. */
        for (uintptr_t offset = 0; i + 1 < end && offset < USUAL_INSTANCE_BYTES; offset += CACHE_LINE_BYTES)
            __builtin_prefetch((void *)((uintptr_t)batch->instances[i + 1] + offset), 1);
        if (batch->statuses[i] <= WARNING) note(batch, i, do_step(&batch->fmi, batch->instances[i], batch->times[i], length));
    }
}

EXPORT void set_members(Batch *batch, int64_t type, uint32_t reference, const double *values) {
    for (int64_t i = 0; i < batch->count; i++) {
        Cell cell;
        if (batch->statuses[i] > WARNING) continue;
        store(&batch->fmi, type, &cell, values[i]);
        note(batch, i, transfer(&batch->fmi, batch->fmi.set[type], batch->instances[i], &reference, 1, &cell));
    }
}

EXPORT void get_members(Batch *batch, int64_t type, uint32_t reference, double *values) {
    for (int64_t i = 0; i < batch->count; i++)
        if (batch->statuses[i] > WARNING) values[i] = type == REAL ? __builtin_nan("") : 0;
        else note(batch, i, get_one(&batch->fmi, batch->instances[i], type, reference, &values[i]));
}
