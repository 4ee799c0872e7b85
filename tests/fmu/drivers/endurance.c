/* Long runs, one for each first argument:
 *
 *   drive SUBSTEPS SEED   random driving
 *   threads COUNT         random driving on that many threads at once, against the same one after another
 *   sum STEPS             steps of 1/60 s from summed time, up to a stop time of STEPS/60
 */

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include "importer.h"

static int is_named(const Variable *variable, const char *part) { return strstr(variable->name, part) != NULL; }

static double pedal(Importer *importer, double share_released) {
    const double draw = between(importer, 0, 1);
    return draw < share_released ? 0 : below(importer, 2) ? 1 : between(importer, 0, 1);
}

/* A careless driver on a changing road: any gear at any speed, and every pedal at once. */
static double random_input(Importer *importer, const Variable *input) {
    if (is_named(input, "Throttle")) return pedal(importer, 0.25);
    if (is_named(input, "GearRequest")) return (double)below(importer, 8) - 1;
    if (is_named(input, "BrakeRequest_")) return below(importer, 10) ? 0 : between(importer, -2000, 2000);
    if (is_named(input, "Brake")) return pedal(importer, 0.7);
    if (is_named(input, "Handbrake") || is_named(input, "ClutchPedal")) return pedal(importer, 0.85);
    if (is_named(input, "Grade")) return below(importer, 2) ? 0 : between(importer, -0.3, 0.3);
    if (is_named(input, "Grip_")) return below(importer, 2) ? 1 : between(importer, 0, 1.2);
    if (is_named(input, "TireTorque_")) return between(importer, -300, 300);
    if (is_named(input, "TireDamping_")) return between(importer, 0, 5000);
    if (below(importer, 4)) return input->start;
    if (is_named(input, ".torque")) return between(importer, 0, 300);
    if (!isfinite(input->max - input->min)) return input->type == REAL ? input->start : (double)below(importer, 4);
    if (input->type == REAL) return between(importer, input->min, input->max);
    return input->min + (double)below(importer, (size_t)(input->max - input->min) + 1);
}

typedef struct {
    Importer importer;
    long substeps;
    uint64_t digest;
    double top_speed; /* of any wheel, rad/s */
    int most_rounds;
    pthread_barrier_t *start;
} Drive;

static void drive_on(Drive *drive, long substeps) {
    Importer *importer = &drive->importer;
    const double substep = get(importer, find("MaxSubstep"));
    const Variable *rounds = find("SolverRounds");
    while (drive->substeps < substeps) {
        const int substeps_per_step = 1 + (int)below(importer, 20);
        for (size_t i = 0; i < COUNT(VARIABLES); i++) {
            const Variable *variable = &VARIABLES[i];
            if (variable->role == INPUT_VARIABLE) set(importer, variable, random_input(importer, variable));
            if (!strncmp(variable->name, "WheelSpeed_", strlen("WheelSpeed_")))
                drive->top_speed = fmax(drive->top_speed, fabs(get(importer, variable)));
        }
        for (size_t steps = 1 + below(importer, 200); steps > 0 && drive->substeps < substeps; steps--) {
            advance(importer, substeps_per_step * substep);
            drive->substeps += substeps_per_step;
            drive->most_rounds = (int)fmax(drive->most_rounds, get(importer, rounds));
            if (steps % 8 == 1) drive->digest = digest_outputs(importer, drive->digest);
        }
    }
}

static long peak_memory_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void drive_far(long substeps, uint64_t seed) {
    Drive drive = {.importer.random = seed};
    long heap, peak;
    instantiate(&drive.importer);
    initialize(&drive.importer);
    heap = (long)mallinfo2().uordblks;
    drive_on(&drive, substeps / 10); /* until each page of code is loaded */
    peak = peak_memory_kib();
    drive_on(&drive, substeps);
    heap = (long)mallinfo2().uordblks - heap;
    peak = peak_memory_kib() - peak;
    if (drive.importer.warnings) fprintf(stderr, "last warning: %s\n", drive.importer.message);
    printf("{\"substeps\": %ld, \"misses\": %ld, \"mostRounds\": %d, \"topWheelSpeed\": %.1f, "
           "\"heapGrowthBytes\": %ld, \"peakGrowthKib\": %ld}\n",
           drive.substeps, drive.importer.warnings, drive.most_rounds, drive.top_speed, heap, peak);
    fmi2FreeInstance(drive.importer.component);
}

static void *drive_alone(void *argument) {
    Drive *drive = argument;
    instantiate(&drive->importer);
    if (drive->start) pthread_barrier_wait(drive->start);
    initialize(&drive->importer);
    drive_on(drive, 10000);
    fmi2FreeInstance(drive->importer.component);
    return NULL;
}

static void drive_on_threads(int count) {
    Drive *drives = calloc((size_t)count, sizeof *drives);
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)count);
    for (int i = 0; i < count; i++) {
        drives[i] = (Drive){.importer.random = (uint64_t)i, .start = &start};
        require(!pthread_create(&threads[i], NULL, drive_alone, &drives[i]), &drives[i].importer, "a thread");
    }
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < count; i++) {
        Drive alone = {.importer.random = (uint64_t)i};
        drive_alone(&alone);
        printf("%llu %llu\n", (unsigned long long)drives[i].digest, (unsigned long long)alone.digest);
    }
    free(threads);
    free(drives);
}

static void sum_steps(long steps) {
    Importer importer = {0};
    double reached = 0;
    instantiate(&importer);
    require(fmi2SetupExperiment(importer.component, 0, 0, 0, 1, (double)steps / 60) == fmi2OK, &importer, "set-up");
    set(&importer, find("MaxSubstep"), 1.0 / 60);
    initialize(&importer);
    set(&importer, find("Throttle"), 0.3);
    set(&importer, find("GearRequest"), 1);
    for (long step = 0; step < steps; step++) advance(&importer, 1.0 / 60);
    digest_outputs(&importer, 0);
    fmi2GetRealStatus(importer.component, fmi2LastSuccessfulTime, &reached);
    printf("{\"summed\": %.17g, \"reached\": %.17g, \"warnings\": %ld, \"speed\": %.17g, \"distance\": %.17g}\n",
           importer.time, reached, importer.warnings, get(&importer, find("Speed")), get(&importer, find("Distance")));
    fmi2FreeInstance(importer.component);
}

int main(int count, char **arguments) {
    if (count == 4 && !strcmp(arguments[1], "drive"))
        drive_far(atol(arguments[2]), (uint64_t)atol(arguments[3]));
    else if (count == 3 && !strcmp(arguments[1], "threads"))
        drive_on_threads(atoi(arguments[2]));
    else if (count == 3 && !strcmp(arguments[1], "sum"))
        sum_steps(atol(arguments[2]));
    else
        return 2;
    return 0;
}
