/* The functions of FMI 3.0 for types that no variable has, and for features that the FMU does not declare. */

#define REFERENCES const fmi3ValueReference references[], size_t count

/* They succeed on no variables, and otherwise name the type that the first one has. */
#define NO_VARIABLE(access_any, function, n_values, ...)                    \
    fmi3Status function(fmi3Instance c, REFERENCES, __VA_ARGS__) {          \
        static const Access ACCESS = {#function, TYPE_UNUSED};              \
        return access_any(c, references, count, values, n_values, &ACCESS); \
    }

NO_VARIABLE(get_any, fmi3GetFloat32, size, fmi3Float32 values[], size_t size)
NO_VARIABLE(set_any, fmi3SetFloat32, size, const fmi3Float32 values[], size_t size)
NO_VARIABLE(get_any, fmi3GetInt8, size, fmi3Int8 values[], size_t size)
NO_VARIABLE(set_any, fmi3SetInt8, size, const fmi3Int8 values[], size_t size)
NO_VARIABLE(get_any, fmi3GetUInt8, size, fmi3UInt8 values[], size_t size)
NO_VARIABLE(set_any, fmi3SetUInt8, size, const fmi3UInt8 values[], size_t size)
NO_VARIABLE(get_any, fmi3GetInt16, size, fmi3Int16 values[], size_t size)
NO_VARIABLE(set_any, fmi3SetInt16, size, const fmi3Int16 values[], size_t size)
NO_VARIABLE(get_any, fmi3GetUInt16, size, fmi3UInt16 values[], size_t size)
NO_VARIABLE(set_any, fmi3SetUInt16, size, const fmi3UInt16 values[], size_t size)
NO_VARIABLE(get_any, fmi3GetUInt32, size, fmi3UInt32 values[], size_t size)
NO_VARIABLE(set_any, fmi3SetUInt32, size, const fmi3UInt32 values[], size_t size)
NO_VARIABLE(get_any, fmi3GetInt64, size, fmi3Int64 values[], size_t size)
NO_VARIABLE(set_any, fmi3SetInt64, size, const fmi3Int64 values[], size_t size)
NO_VARIABLE(get_any, fmi3GetUInt64, size, fmi3UInt64 values[], size_t size)
NO_VARIABLE(set_any, fmi3SetUInt64, size, const fmi3UInt64 values[], size_t size)
NO_VARIABLE(get_any, fmi3GetString, size, fmi3String values[], size_t size)
NO_VARIABLE(set_any, fmi3SetString, size, const fmi3String values[], size_t size)
NO_VARIABLE(get_any, fmi3GetBinary, size, size_t sizes[], fmi3Binary values[], size_t size)
NO_VARIABLE(set_any, fmi3SetBinary, size, const size_t sizes[], const fmi3Binary values[], size_t size)
NO_VARIABLE(get_any, fmi3GetClock, count, fmi3Clock values[])
NO_VARIABLE(set_any, fmi3SetClock, count, const fmi3Clock values[])

#define UNSUPPORTED(function, reason, parameters) \
    fmi3Status function parameters { return refuse_unsupported(c, #function, reason); }

#define NO_CLOCK "it has no clocks"
UNSUPPORTED(fmi3GetIntervalDecimal, NO_CLOCK,
            (fmi3Instance c, REFERENCES, fmi3Float64 intervals[], fmi3IntervalQualifier qualifiers[]))
UNSUPPORTED(fmi3GetIntervalFraction, NO_CLOCK,
            (fmi3Instance c, REFERENCES, fmi3UInt64 counters[], fmi3UInt64 resolutions[],
             fmi3IntervalQualifier qualifiers[]))
UNSUPPORTED(fmi3GetShiftDecimal, NO_CLOCK, (fmi3Instance c, REFERENCES, fmi3Float64 shifts[]))
UNSUPPORTED(fmi3GetShiftFraction, NO_CLOCK, (fmi3Instance c, REFERENCES, fmi3UInt64 counters[], fmi3UInt64 resolutions[]))
UNSUPPORTED(fmi3SetIntervalDecimal, NO_CLOCK, (fmi3Instance c, REFERENCES, const fmi3Float64 intervals[]))
UNSUPPORTED(fmi3SetIntervalFraction, NO_CLOCK,
            (fmi3Instance c, REFERENCES, const fmi3UInt64 counters[], const fmi3UInt64 resolutions[]))
UNSUPPORTED(fmi3SetShiftDecimal, NO_CLOCK, (fmi3Instance c, REFERENCES, const fmi3Float64 shifts[]))
UNSUPPORTED(fmi3SetShiftFraction, NO_CLOCK,
            (fmi3Instance c, REFERENCES, const fmi3UInt64 counters[], const fmi3UInt64 resolutions[]))
UNSUPPORTED(fmi3ActivateModelPartition, NO_CLOCK, (fmi3Instance c, fmi3ValueReference clock, fmi3Float64 time))

UNSUPPORTED(fmi3EnterConfigurationMode, "it has no structural parameters", (fmi3Instance c))
UNSUPPORTED(fmi3ExitConfigurationMode, "it has no structural parameters", (fmi3Instance c))

/* Without providesEvaluateDiscreteStates, the standard has the call ignored. */
fmi3Status fmi3EvaluateDiscreteStates(fmi3Instance c) { return c ? fmi3OK : fmi3Error; }

UNSUPPORTED(fmi3GetNumberOfVariableDependencies, "providesPerElementDependencies is false",
            (fmi3Instance c, fmi3ValueReference reference, size_t *count))
UNSUPPORTED(fmi3GetVariableDependencies, "providesPerElementDependencies is false",
            (fmi3Instance c, fmi3ValueReference dependent, size_t elements[], fmi3ValueReference independents[],
             size_t their_elements[], fmi3DependencyKind kinds[], size_t count))

#define DERIVATIVE                                                                                              \
    (fmi3Instance c, const fmi3ValueReference unknowns[], size_t n_unknowns, const fmi3ValueReference knowns[], \
     size_t n_knowns, const fmi3Float64 seeds[], size_t n_seeds, fmi3Float64 results[], size_t n_results)
UNSUPPORTED(fmi3GetDirectionalDerivative, "providesDirectionalDerivatives is false", DERIVATIVE)
UNSUPPORTED(fmi3GetAdjointDerivative, "providesAdjointDerivatives is false", DERIVATIVE)

fmi3Instance fmi3InstantiateScheduledExecution(fmi3String name, fmi3String token, fmi3String resources,
                                               fmi3Boolean visible, fmi3Boolean logging,
                                               fmi3InstanceEnvironment environment, fmi3LogMessageCallback logger,
                                               fmi3ClockUpdateCallback clock_update, fmi3LockPreemptionCallback lock,
                                               fmi3UnlockPreemptionCallback unlock) {
    const Importer importer = {logger, environment};
    return new_instance(&importer, name, OTHER_INTERFACE, token, logging, "fmi3InstantiateScheduledExecution");
}
