/* What the core needs to know of FMI 3.0. */

#include "fmi3Functions.h"

#define API "fmi3"
#define SET_STATE_CALL "fmi3SetFMUState"
#define TOKEN_NAME "instantiation token"
#define HAS_TIME_VARIABLE 1

static const char TYPE_NAMES[][8] = {"Float64", "Int32", "Boolean"};

typedef fmi3ValueReference Reference;
typedef fmi3Boolean Boolean;

typedef struct {
    fmi3LogMessageCallback logger;
    fmi3InstanceEnvironment environment;
} Importer;

/* Importers read a single # as the start of a value reference. */
static void deliver(const Importer *importer, const char *name, int status, const char *category, const char *text) {
    char message[2 * MESSAGE_BYTES];
    (void)name;
    if (importer->logger) importer->logger(importer->environment, (fmi3Status)status, category, doubled("#", text, message));
}

/* All 75 functions are exported, whichever interfaces the FMU has, so many of them ignore their arguments. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif
