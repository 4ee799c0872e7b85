/* What the core needs to know of FMI 2.0. */

#include "fmi2Functions.h"

/* FMPy's copy of that header never adds a prefix. */
#ifdef PREFIX_IS_GIVEN
#undef fmi2FullName
#define JOINED(prefix, name) prefix##name
#define PREFIXED(prefix, name) JOINED(prefix, name)
#define fmi2FullName(name) PREFIXED(FMI2_FUNCTION_PREFIX, name)
#endif

#define API "fmi2"
#define SET_STATE_CALL "fmi2SetFMUstate"
#define TOKEN_NAME "GUID"
#define HAS_TIME_VARIABLE 0

static const char TYPE_NAMES[][8] = {"Real", "Integer", "Boolean"};

typedef fmi2ValueReference Reference;
typedef fmi2Boolean Boolean;

typedef struct {
    fmi2CallbackLogger logger;
    fmi2StepFinished step_finished;
    fmi2ComponentEnvironment environment;
} Importer;

/* The text is passed as the format, since some importers cannot expand one. They read a single # as the start of a
 * value reference. */
static void deliver(const Importer *importer, const char *name, int status, const char *category, const char *text) {
    char format[2 * MESSAGE_BYTES];
    if (importer->logger) importer->logger(importer->environment, name, (fmi2Status)status, category, doubled("%#", text, format));
}
