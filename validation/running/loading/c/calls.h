/* The standard's calls, with the differences between FMI 2.0 and 3.0 hidden. */

enum { REAL, INTEGER, BOOLEAN, N_TYPES };
enum { OK, WARNING }; /* any status above WARNING is a failure */

typedef void (*Function)(void);
typedef int (*Access2)(void *, const uint32_t *, size_t, void *);
typedef int (*Access3)(void *, const uint32_t *, size_t, void *, size_t);
typedef int (*DoStep2)(void *, double, double, int);
typedef int (*DoStep3)(void *, double, double, bool, bool *, bool *, bool *, double *);

typedef struct {
    int64_t version;
    Function set[N_TYPES], get[N_TYPES], do_step;
} Fmi;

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
