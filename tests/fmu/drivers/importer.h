/* What the test drivers share. They know an FMU as an importer does: by its functions and its XML. */

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { REAL, INTEGER, BOOLEAN, STRING } Type;
typedef enum { INPUT_VARIABLE, FIXED_PARAMETER, TUNABLE_PARAMETER, OUTPUT_VARIABLE } Role;

typedef struct {
    const char *name;
    unsigned reference;
    Type type;
    Role role;
    double start, min, max;
    size_t width; /* of an array */
} Variable;

#include "model_description.h" /* MODEL_GUID, MODEL_VERSION, OFFERS_* and VARIABLES, written from the XML */

#define COUNT(array) (sizeof(array) / sizeof *(array))

#if MODEL_VERSION == 2
#include "fmi2Functions.h"
#else
#include "fmi3_as_fmi2.h"

static size_t width_of(fmi2ValueReference reference) {
    static size_t widths[2 * MOST_ELEMENTS];
    for (size_t i = widths[0] ? 0 : COUNT(VARIABLES); i-- > 0;) widths[VARIABLES[i].reference] = VARIABLES[i].width;
    return reference < COUNT(widths) && widths[reference] ? widths[reference] : 1;
}
#endif

typedef struct {
    fmi2Component component;
    double time;
    uint64_t random;
    long warnings;
    int is_model_exchange;
    char message[4096]; /* the last one logged */
} Importer;

static void require(int holds, const Importer *importer, const char *what) {
    if (holds) return;
    printf("FAILED at %.17g s: %s. Last message: %s\n", importer->time, what, importer->message);
    exit(1);
}

#if MODEL_VERSION == 2
static void remember_message(fmi2ComponentEnvironment environment, fmi2String name, fmi2Status status,
                             fmi2String category, fmi2String format, ...) {
    Importer *importer = environment;
    va_list arguments;
    (void)name, (void)category;
    importer->warnings += status == fmi2Warning;
    va_start(arguments, format);
    vsnprintf(importer->message, sizeof importer->message, format, arguments);
    va_end(arguments);
}

/* The callbacks and the name die with this call, so the FMU must have copied them. */
static fmi2Component try_instantiate(Importer *importer, const char *guid) {
    const fmi2CallbackFunctions callbacks = {remember_message, NULL, NULL, NULL, importer};
    const fmi2Type type = importer->is_model_exchange ? fmi2ModelExchange : fmi2CoSimulation;
    char name[] = "driver";
    return fmi2Instantiate(name, type, guid, NULL, &callbacks, 0, 0);
}
#else
static void remember_message(void *environment, fmi3Status status, fmi3String category, fmi3String text) {
    Importer *importer = environment;
    (void)category;
    importer->warnings += status == fmi3Warning;
    snprintf(importer->message, sizeof importer->message, "%s", text);
}

static fmi2Component try_instantiate(Importer *importer, const char *guid) {
    char name[] = "driver";
    if (importer->is_model_exchange) return fmi3InstantiateModelExchange(name, guid, NULL, 0, 0, importer, remember_message);
    return fmi3InstantiateCoSimulation(name, guid, NULL, 0, 0, 0, 0, NULL, 0, importer, remember_message, NULL);
}
#endif

static void instantiate(Importer *importer) {
    importer->time = 0;
    importer->component = try_instantiate(importer, MODEL_GUID);
    require(importer->component != NULL, importer, "instantiating");
}

static void initialize(Importer *importer) {
    require(fmi2EnterInitializationMode(importer->component) == fmi2OK, importer, "entering initialization");
    require(fmi2ExitInitializationMode(importer->component) == fmi2OK, importer, "leaving initialization");
}

/* SplitMix64: the same numbers on every platform. */
static uint64_t random_bits(Importer *importer) {
    uint64_t bits = importer->random += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static size_t below(Importer *importer, size_t count) { return random_bits(importer) % count; }

static double between(Importer *importer, double low, double high) {
    return low + (high - low) * (double)(random_bits(importer) >> 11) * 0x1p-53;
}

static const Variable *find(const char *name) {
    for (size_t i = 0; i < COUNT(VARIABLES); i++)
        if (!strcmp(VARIABLES[i].name, name)) return &VARIABLES[i];
    printf("FAILED: no variable is named %s\n", name);
    exit(1);
}

static fmi2Status try_set(Importer *importer, fmi2ValueReference reference, Type type, double value) {
    const int whole = type == REAL ? 0 : (int)value;
    const fmi2String text = "text";
    if (type == REAL) return fmi2SetReal(importer->component, &reference, 1, &value);
    if (type == STRING) return fmi2SetString(importer->component, &reference, 1, &text);
    return (type == INTEGER ? fmi2SetInteger : fmi2SetBoolean)(importer->component, &reference, 1, &whole);
}

static fmi2Status try_get(Importer *importer, fmi2ValueReference reference, Type type, double *value) {
    int whole = 0;
    fmi2String text;
    fmi2Status status;
    if (type == REAL) return fmi2GetReal(importer->component, &reference, 1, value);
    if (type == STRING) return fmi2GetString(importer->component, &reference, 1, &text);
    status = (type == INTEGER ? fmi2GetInteger : fmi2GetBoolean)(importer->component, &reference, 1, &whole);
    *value = whole;
    return status;
}

static void set(Importer *importer, const Variable *variable, double value) {
    require(try_set(importer, variable->reference, variable->type, value) == fmi2OK, importer, variable->name);
}

static double get(Importer *importer, const Variable *variable) {
    double value = 0;
    require(try_get(importer, variable->reference, variable->type, &value) == fmi2OK, importer, variable->name);
    return value;
}

static void advance(Importer *importer, double duration) {
    const fmi2Component c = importer->component;
#if OFFERS_MODEL_EXCHANGE
    fmi2EventInfo info;
    if (importer->is_model_exchange) /* from event mode to event mode */
        require(!fmi2EnterContinuousTimeMode(c) && !fmi2SetTime(c, importer->time + duration) && !fmi2EnterEventMode(c) &&
                    fmi2NewDiscreteStates(c, &info) <= fmi2Warning,
                importer, "an event");
#endif
#if OFFERS_CO_SIMULATION
    if (!importer->is_model_exchange) require(fmi2DoStep(c, importer->time, duration, 1) <= fmi2Warning, importer, "a step");
#endif
    importer->time += duration;
}

/* Mixes the bits of every output into `digest`, and requires each to be finite. */
static uint64_t digest_outputs(Importer *importer, uint64_t digest) {
    for (size_t i = 0; i < COUNT(VARIABLES); i++) {
        double value;
        uint64_t bits;
        if (VARIABLES[i].role != OUTPUT_VARIABLE) continue;
        value = get(importer, &VARIABLES[i]);
        require(isfinite(value), importer, VARIABLES[i].name);
        memcpy(&bits, &value, sizeof bits);
        digest = (digest ^ bits) * 0x9e3779b97f4a7c15u;
        digest ^= digest >> 32;
    }
    return digest;
}
