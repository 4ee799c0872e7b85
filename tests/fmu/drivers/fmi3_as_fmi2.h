/* FMI 3.0 under the names of 2.0, so that one driver serves both. An array stands for its first element. */

#include "fmi2FunctionTypes.h"
#include "fmi3Functions.h"

static size_t width_of(fmi2ValueReference reference);

enum { MOST_ELEMENTS = 4096 };

#define AS_STATUS(call) ((fmi2Status)(call))
#define fmi2FreeInstance fmi3FreeInstance
#define fmi2Reset(c) AS_STATUS(fmi3Reset(c))
#define fmi2Terminate(c) AS_STATUS(fmi3Terminate(c))
#define fmi2SetDebugLogging(...) AS_STATUS(fmi3SetDebugLogging(__VA_ARGS__))
#define fmi2EnterInitializationMode(c) AS_STATUS(fmi3EnterInitializationMode(c, 0, 0, 0, 0, 0))
#define fmi2SetupExperiment(...) AS_STATUS(fmi3EnterInitializationMode(__VA_ARGS__))
#define fmi2ExitInitializationMode(c) AS_STATUS(fmi3ExitInitializationMode(c))
#define fmi2GetFMUstate(...) AS_STATUS(fmi3GetFMUState(__VA_ARGS__))
#define fmi2SetFMUstate(...) AS_STATUS(fmi3SetFMUState(__VA_ARGS__))
#define fmi2FreeFMUstate(...) AS_STATUS(fmi3FreeFMUState(__VA_ARGS__))
#define fmi2SerializedFMUstateSize(...) AS_STATUS(fmi3SerializedFMUStateSize(__VA_ARGS__))
#define fmi2SerializeFMUstate(c, state, bytes, size) AS_STATUS(fmi3SerializeFMUState(c, state, (fmi3Byte *)bytes, size))
#define fmi2DeSerializeFMUstate(c, bytes, ...) AS_STATUS(fmi3DeserializeFMUState(c, (fmi3Byte *)bytes, __VA_ARGS__))
#define fmi2SetTime(...) AS_STATUS(fmi3SetTime(__VA_ARGS__))
#define fmi2EnterEventMode(c) AS_STATUS(fmi3EnterEventMode(c))
#define fmi2EnterContinuousTimeMode(c) AS_STATUS(fmi3EnterContinuousTimeMode(c))
#define fmi2SetContinuousStates(...) AS_STATUS(fmi3SetContinuousStates(__VA_ARGS__))
#define fmi2GetDerivatives(...) AS_STATUS(fmi3GetContinuousStateDerivatives(__VA_ARGS__))
#define fmi2GetEventIndicators(...) AS_STATUS(fmi3GetEventIndicators(__VA_ARGS__))
#define fmi2GetString(c, references, count, values) AS_STATUS(fmi3GetString(c, references, count, values, count))
#define fmi2SetString(c, references, count, values) AS_STATUS(fmi3SetString(c, references, count, values, count))

#define ACCESSORS(Old, New)                                                                                  \
    static fmi2Status fmi2Get##Old(void *c, const unsigned *reference, size_t count, fmi2##Old *value) {    \
        static fmi3##New all[MOST_ELEMENTS];                                                                 \
        const size_t width = reference ? width_of(*reference) : count;                                       \
        const fmi3Status status = fmi3Get##New(c, reference, count, value ? all : NULL, width);              \
        if (status == fmi3OK && count) *value = all[0];                                                      \
        return AS_STATUS(status);                                                                            \
    }                                                                                                        \
    static fmi2Status fmi2Set##Old(void *c, const unsigned *reference, size_t count, const fmi2##Old *value) { \
        static fmi3##New all[MOST_ELEMENTS];                                                                 \
        const size_t width = width_of(*reference);                                                           \
        if (width > 1 && fmi3Get##New(c, reference, count, all, width) != fmi3OK) return fmi2Error;          \
        all[0] = *value;                                                                                     \
        return AS_STATUS(fmi3Set##New(c, reference, count, all, width));                                     \
    }

ACCESSORS(Real, Float64)
ACCESSORS(Integer, Int32)
ACCESSORS(Boolean, Boolean)

static fmi2Status fmi2DoStep(void *c, double time, double duration, int no_earlier_state) {
    bool event = true, stop = true, early = true;
    double reached = NAN;
    const fmi3Status status = fmi3DoStep(c, time, duration, no_earlier_state, &event, &stop, &early, &reached);
    return status <= fmi3Warning && (event || stop || early || reached != time + duration) ? fmi2Fatal : AS_STATUS(status);
}

static fmi2Status fmi2NewDiscreteStates(void *c, fmi2EventInfo *info) {
    bool is[5] = {true, true, true, true, false};
    const fmi3Status status = fmi3UpdateDiscreteStates(c, is, is + 1, is + 2, is + 3, is + 4, &info->nextEventTime);
    *info = (fmi2EventInfo){is[0], is[1], is[2], is[3], is[4], info->nextEventTime};
    return AS_STATUS(status);
}

static fmi2Status fmi2CompletedIntegratorStep(void *c, int no_earlier_state, int *event, int *stop) {
    bool is[2] = {true, true};
    const fmi3Status status = fmi3CompletedIntegratorStep(c, no_earlier_state, is, is + 1);
    *event = is[0], *stop = is[1];
    return AS_STATUS(status);
}
