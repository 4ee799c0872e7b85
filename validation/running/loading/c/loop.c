/* The run loop, which drives FMUs by standard FMI 2.0 or 3.0 calls alone.
 *
 * native.py declares its structs again, and owns all memory. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

#include "calls.h"
#include "watch.h"

#include "batch.h"
#include "run.h"
