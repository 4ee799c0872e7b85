/* Instances of one FMU side by side. A member whose status is a failure is passed over.
 *
 * Waking a thread takes as long as a short step of a batch does. So helpers stay awake for a moment between
 * steps, and no thread waits for one that sleeps: it takes that one's members too.
 */

#define USUAL_INSTANCE_BYTES 7168
#define CACHE_LINE_BYTES 64
/* About 0.2 ms. */
#define PAUSES_BEFORE_SLEEP 8192

#if defined(__x86_64__)
#define PAUSE() __builtin_ia32_pause()
#elif defined(__aarch64__)
#define PAUSE() __asm__ volatile("isb")
#else
#define PAUSE()
#endif

/* A thread's own members, which so stay in its cache. The last `waiting` before `end` are not yet taken. */
typedef struct {
    int64_t waiting, end;
    char apart[2 * CACHE_LINE_BYTES - 2 * sizeof(int64_t)];
} Share;

typedef struct {
    Fmi fmi;
    void **instances;
    int32_t *statuses; /* the worst so far */
    const double *times;
    Share *shares;
    int64_t count, n_shares;
    double length;
    int64_t steps_begun, unfinished;
} Batch;

static inline void note(Batch *batch, int64_t member, int status) {
    if (status > batch->statuses[member]) batch->statuses[member] = status;
}

/* Returns how many members this thread took. */
static int64_t step_share(Batch *batch, Share *share) {
    for (int64_t taken = 0;; taken++) {
        const int64_t waiting = __atomic_fetch_sub(&share->waiting, 1, __ATOMIC_ACQUIRE), i = share->end - waiting;
        if (waiting <= 0) return taken;
        /* A batch outgrows the cache, so the next member's memory is fetched meanwhile. A wrong address is harmless. */
        for (uintptr_t offset = 0; waiting > 1 && offset < USUAL_INSTANCE_BYTES; offset += CACHE_LINE_BYTES)
            __builtin_prefetch((void *)((uintptr_t)batch->instances[i + 1] + offset), 1);
        if (batch->statuses[i] <= WARNING)
            note(batch, i, do_step(&batch->fmi, batch->instances[i], batch->times[i], batch->length));
    }
}

static void step_shares(Batch *batch, int64_t own) {
    int64_t taken = 0;
    for (int64_t i = 0; i < batch->n_shares; i++) taken += step_share(batch, &batch->shares[(own + i) % batch->n_shares]);
    __atomic_fetch_sub(&batch->unfinished, taken, __ATOMIC_RELEASE);
}

/* Joins in every step, until none has begun for a moment. */
EXPORT void help_with_members(Batch *batch, int64_t own) {
    for (int64_t joined = 0, pauses = 0; pauses < PAUSES_BEFORE_SLEEP; pauses++) {
        const int64_t begun = __atomic_load_n(&batch->steps_begun, __ATOMIC_ACQUIRE);
        if (begun != joined) step_shares(batch, own), joined = begun, pauses = 0;
        PAUSE();
    }
}

/* Waits a moment for the helpers. Until it returns 1, nothing else may touch the batch. */
EXPORT int members_are_done(Batch *batch) {
    for (int pauses = 0; pauses < PAUSES_BEFORE_SLEEP; pauses++) {
        if (!__atomic_load_n(&batch->unfinished, __ATOMIC_ACQUIRE)) return 1;
        PAUSE();
    }
    return 0;
}

/* Returns as members_are_done does. */
EXPORT int step_members(Batch *batch, double length) {
    batch->length = length;
    __atomic_store_n(&batch->unfinished, batch->count, __ATOMIC_RELAXED);
    for (int64_t i = 0, first = 0; i < batch->n_shares; first = batch->shares[i++].end)
        __atomic_store_n(&batch->shares[i].waiting, batch->shares[i].end - first, __ATOMIC_RELEASE);
    __atomic_fetch_add(&batch->steps_begun, 1, __ATOMIC_RELEASE);
    step_shares(batch, 0);
    return members_are_done(batch);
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
