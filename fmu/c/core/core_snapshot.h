/* Saving, restoring and serializing. Serialized, a state is its snapshot's bytes and then their checksum. */

typedef struct {
    char guid[sizeof STAMP.guid];
    Run run;
    State state; /* last: Halfshaft's Python finds the model's states from the end */
} Snapshot;

#define SERIALIZED_BYTES (sizeof(Snapshot) + sizeof(uint64_t))

/* FNV-1a, which finds every change within one byte. It guards against accidents, not against forgery. */
static uint64_t snapshot_checksum(const unsigned char *bytes) {
    uint64_t sum = 0xcbf29ce484222325u;
    for (size_t i = 0; i < sizeof(Snapshot); i++) sum = (sum ^ bytes[i]) * 0x100000001b3u;
    return sum;
}

SELDOM_CALLED

static int is_snapshot(Instance *instance, const void *snapshot, const char *function) {
    if (!instance) return 0;
    if (snapshot && memcmp(snapshot, stamp()->guid, sizeof STAMP.guid) == 0) return 1;
    if (snapshot)
        report(instance, STATUS_ERROR,
               "%s was given a state that is damaged or from another FMU: its " TOKEN_NAME " is not %s", function,
               stamp()->guid);
    else
        refuse_null(instance, function);
    return 0;
}

static Status save_state(Instance *instance, void **saved, const char *function) {
    Snapshot *snapshot;
    if (!instance) return STATUS_ERROR;
    if (!saved) return refuse_null(instance, function);
    if (*saved && !is_snapshot(instance, *saved, function)) return STATUS_ERROR;
    snapshot = *saved ? *saved : calloc(1, sizeof *snapshot);
    if (!snapshot) return report(instance, STATUS_ERROR, "%s is out of memory", function);
    memcpy(snapshot->guid, stamp()->guid, sizeof snapshot->guid);
    snapshot->run = instance->run;
    snapshot->state = instance->drivetrain.state;
    *saved = snapshot;
    return STATUS_OK;
}

static Status restore_state(Instance *instance, const Snapshot *snapshot) {
    if (!is_snapshot(instance, snapshot, SET_STATE_CALL)) return STATUS_ERROR;
    if (snapshot->run.is_model_exchange != instance->run.is_model_exchange)
        return report(instance, STATUS_ERROR, SET_STATE_CALL " was given the state of an instance for %s",
                      interface_name(snapshot->run.is_model_exchange));
    instance->run = snapshot->run;
    drivetrain_restore(&instance->drivetrain, &snapshot->state);
    return STATUS_OK;
}

static Status free_state(Instance *instance, void **saved) {
    if (!instance) return STATUS_ERROR;
    if (!saved) return STATUS_OK;
    free(*saved);
    *saved = NULL;
    return STATUS_OK;
}

static Status serialized_size(Instance *instance, const void *saved, size_t *size, const char *function) {
    if (!is_snapshot(instance, saved, function)) return STATUS_ERROR;
    if (!size) return refuse_null(instance, function);
    *size = SERIALIZED_BYTES;
    return STATUS_OK;
}

static Status refuse_size(Instance *instance, size_t size, const char *function) {
    return report(instance, STATUS_ERROR, "%s was given %.0f bytes; a state of this FMU has %.0f", function,
                  (double)size, (double)SERIALIZED_BYTES);
}

static Status serialize_state(Instance *instance, const void *saved, void *bytes, size_t size, const char *function) {
    uint64_t checksum;
    if (!is_snapshot(instance, saved, function)) return STATUS_ERROR;
    if (!bytes) return refuse_null(instance, function);
    if (size < SERIALIZED_BYTES) return refuse_size(instance, size, function);
    memcpy(bytes, saved, sizeof(Snapshot));
    checksum = snapshot_checksum(bytes);
    memcpy((char *)bytes + sizeof(Snapshot), &checksum, sizeof checksum);
    return STATUS_OK;
}

static Status deserialize_state(Instance *instance, const void *bytes, size_t size, void **saved, const char *function) {
    Snapshot *snapshot;
    uint64_t checksum;
    if (!instance) return STATUS_ERROR;
    if (!saved) return refuse_null(instance, function);
    if (size >= sizeof STAMP.guid && !is_snapshot(instance, bytes, function)) return STATUS_ERROR;
    if (size != SERIALIZED_BYTES) return refuse_size(instance, size, function);
    memcpy(&checksum, (const char *)bytes + sizeof(Snapshot), sizeof checksum);
    if (checksum != snapshot_checksum(bytes))
        return report(instance, STATUS_ERROR, "%s was given a damaged state: its checksum is wrong", function);
    /* Unlike save_state, this is not promised a null or valid `*saved`, so it never reuses one. */
    snapshot = malloc(sizeof *snapshot);
    if (!snapshot) return report(instance, STATUS_ERROR, "%s is out of memory", function);
    *saved = memcpy(snapshot, bytes, sizeof *snapshot);
    return STATUS_OK;
}

END_OF_SELDOM_CALLED
