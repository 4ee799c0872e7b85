/* Saving, restoring and serializing. Serialized, a state is its snapshot's bytes and then their checksum. */

typedef struct {
    char guid[40];
    Run run;
    State state;
} Snapshot;

#define SERIALIZED_BYTES (sizeof(Snapshot) + sizeof(uint64_t))

/* FNV-1a, which finds every change within one byte. It guards against accidents, not against forgery. */
static uint64_t snapshot_checksum(const fmi2Byte *bytes) {
    uint64_t sum = 0xcbf29ce484222325u;
    for (size_t i = 0; i < sizeof(Snapshot); i++) sum = (sum ^ (unsigned char)bytes[i]) * 0x100000001b3u;
    return sum;
}

static fmi2Status check_snapshot(Instance *instance, const char *function, const void *snapshot) {
    if (!instance) return fmi2Error;
    if (!snapshot) return refuse_null(instance, function);
    if (memcmp(snapshot, stamp()->guid, sizeof STAMP.guid) != 0)
        return report(instance, fmi2Error, "%s was given a state that is damaged or from another FMU: its GUID is not %s",
                      function, stamp()->guid);
    return fmi2OK;
}

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *saved) {
    Instance *instance = c;
    Snapshot *snapshot;
    if (!instance) return fmi2Error;
    if (!saved) return refuse_null(instance, "fmi2GetFMUstate");
    if (*saved && check_snapshot(instance, "fmi2GetFMUstate", *saved) != fmi2OK) return fmi2Error;
    snapshot = *saved ? *saved : calloc(1, sizeof *snapshot);
    if (!snapshot) return report(instance, fmi2Error, "fmi2GetFMUstate is out of memory");
    memcpy(snapshot->guid, stamp()->guid, sizeof STAMP.guid);
    snapshot->run = instance->run;
    snapshot->state = instance->drivetrain.state;
    *saved = snapshot;
    return fmi2OK;
}

fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate saved) {
    Instance *instance = c;
    const Snapshot *snapshot = saved;
    if (check_snapshot(instance, "fmi2SetFMUstate", snapshot) != fmi2OK) return fmi2Error;
    instance->run = snapshot->run;
    drivetrain_restore(&instance->drivetrain, &snapshot->state);
    return fmi2OK;
}

fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *saved) {
    if (!c) return fmi2Error;
    if (!saved) return fmi2OK;
    free(*saved);
    *saved = NULL;
    return fmi2OK;
}

fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate saved, size_t *size) {
    if (check_snapshot(c, "fmi2SerializedFMUstateSize", saved) != fmi2OK) return fmi2Error;
    if (!size) return refuse_null(c, "fmi2SerializedFMUstateSize");
    *size = SERIALIZED_BYTES;
    return fmi2OK;
}

static fmi2Status refuse_size(Instance *instance, const char *function, size_t size) {
    return report(instance, fmi2Error, "%s was given %.0f bytes; a state of this FMU has %.0f", function,
                  (double)size, (double)SERIALIZED_BYTES);
}

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate saved, fmi2Byte bytes[], size_t size) {
    uint64_t checksum;
    if (check_snapshot(c, "fmi2SerializeFMUstate", saved) != fmi2OK) return fmi2Error;
    if (!bytes) return refuse_null(c, "fmi2SerializeFMUstate");
    if (size < SERIALIZED_BYTES) return refuse_size(c, "fmi2SerializeFMUstate", size);
    memcpy(bytes, saved, sizeof(Snapshot));
    checksum = snapshot_checksum(bytes);
    memcpy(bytes + sizeof(Snapshot), &checksum, sizeof checksum);
    return fmi2OK;
}

fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t size, fmi2FMUstate *saved) {
    Snapshot *snapshot;
    uint64_t checksum;
    if (!c) return fmi2Error;
    if (!saved) return refuse_null(c, "fmi2DeSerializeFMUstate");
    if (size >= sizeof STAMP.guid && check_snapshot(c, "fmi2DeSerializeFMUstate", bytes) != fmi2OK) return fmi2Error;
    if (size != SERIALIZED_BYTES) return refuse_size(c, "fmi2DeSerializeFMUstate", size);
    memcpy(&checksum, bytes + sizeof(Snapshot), sizeof checksum);
    if (checksum != snapshot_checksum(bytes))
        return report(c, fmi2Error, "fmi2DeSerializeFMUstate was given a damaged state: its checksum is wrong");
    /* Unlike fmi2GetFMUstate, this is not promised a null or valid `*saved`, so it never reuses one. */
    snapshot = malloc(sizeof *snapshot);
    if (!snapshot) return report(c, fmi2Error, "fmi2DeSerializeFMUstate is out of memory");
    *saved = memcpy(snapshot, bytes, sizeof *snapshot);
    return fmi2OK;
}
