/* The FMI 2.0 co-simulation interface. It is the same for every model and holds no physics.
 *
 * This is the only file to compile. It needs C99 and the three standard FMI 2.0 headers. For the same bits
 * as the packed binaries, turn off fused multiply-add (-ffp-contract=off).
 */

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fmi_identity.h" /* before the standard header, which reads FMI2_FUNCTION_PREFIX */

#include "fmi2Functions.h"

#include "step.h"

#include "fmi_instance.h"

#include "fmi_calls.h"
#include "fmi_lifecycle.h"
#include "fmi_snapshot.h"
#include "fmi_stepping.h"
#include "fmi_values.h"
