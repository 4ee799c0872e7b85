/* The FMI interface. It is the same for every model and holds no physics.
 *
 * This is the only file to compile. It needs C99 and the standard's three headers.
 *
 * The files core_*.h are an instance, and know no version of FMI. The files v2_*.h or v3_*.h give it the standard's
 * functions.
 */

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fmi_identity.h" /* before the standard's header, which reads the function prefix */

/* Room for the longest variable name, in four-byte characters, and a sentence about it. */
#define MESSAGE_BYTES 2048

/* Copies `text` into `room`, with each of the `special` characters twice. */
static const char *doubled(const char *special, const char *text, char room[2 * MESSAGE_BYTES]) {
    char *out = room;
    for (; *text; text++) {
        for (const char *each = special; *each; each++)
            if (*each == *text) *out++ = *text;
        *out++ = *text;
    }
    *out = '\0';
    return room;
}

#if FMI_VERSION == 2
#include "v2_importer.h"
#else
#include "v3_importer.h"
#endif

#ifdef __wasm__
#include "core_wasm.h"
#endif

#include "step.h"

#include "core_instance.h"

#include "core_modes.h"
#include "core_snapshot.h"
#include "core_values.h"
#if HAS_CO_SIMULATION
#include "core_stepping.h"
#endif
#if HAS_MODEL_EXCHANGE
#include "core_sampling.h"
#endif

#if FMI_VERSION == 2
#include "v2_common.h"
#include "v2_co_simulation.h"
#include "v2_model_exchange.h"
#else
#include "v3_common.h"
#include "v3_co_simulation.h"
#include "v3_model_exchange.h"
#include "v3_unused.h"
#endif
