// Our car: a built FMU's shared library, used through the FMI calls as any importer uses it.

#include <dlfcn.h>

#include "fmi2FunctionTypes.h"

class FmuCar {
  public:
    using Setting = const char *;  // the library's path

    using Inputs = RealInputs;

    static Inputs inputs_for(const Controls &controls) { return real_inputs(&controls); }

    explicit FmuCar(const char *path) : library(dlopen(path, RTLD_NOW)) {
        static const fmi2CallbackFunctions callbacks = {nullptr, calloc, free, nullptr, nullptr};
        static const fmi2Integer gear = GEAR;
        require(library != nullptr, "the FMU's library cannot be loaded");
        instance = find<fmi2InstantiateTYPE>("fmi2Instantiate")("car", fmi2CoSimulation, GUID, "", &callbacks, 0, 0);
        require(instance != nullptr, "fmi2Instantiate failed");
        set_integer(instance, INITIAL_GEAR, 1, &gear);
        find<fmi2EnterInitializationModeTYPE>("fmi2EnterInitializationMode")(instance);
        find<fmi2ExitInitializationModeTYPE>("fmi2ExitInitializationMode")(instance);
    }

    ~FmuCar() { find<fmi2FreeInstanceTYPE>("fmi2FreeInstance")(instance); }

    void step(int index, const Inputs &inputs, Readings &readings) {
        int status = set_real(instance, REALS, N_REAL_INPUTS, inputs.reals);
        status |= set_integer(instance, INTEGERS, std::size(INTEGERS), INTEGER_VALUES);
        status |= set_boolean(instance, BOOLEANS, std::size(BOOLEANS), BOOLEAN_VALUES);
        status |= do_step(instance, index * STEP, STEP, fmi2True);
        status |= get_real(instance, OUTPUTS, std::size(OUTPUTS), reinterpret_cast<double *>(&readings));
        require(status == fmi2OK, "an FMI call did not return fmi2OK");
    }

  private:
    template <typename Function> Function *find(const char *name) {
        return reinterpret_cast<Function *>(dlsym(library, name));
    }

    void *library;
    fmi2Component instance;
    fmi2SetRealTYPE *set_real = find<fmi2SetRealTYPE>("fmi2SetReal");
    fmi2SetIntegerTYPE *set_integer = find<fmi2SetIntegerTYPE>("fmi2SetInteger");
    fmi2SetBooleanTYPE *set_boolean = find<fmi2SetBooleanTYPE>("fmi2SetBoolean");
    fmi2DoStepTYPE *do_step = find<fmi2DoStepTYPE>("fmi2DoStep");
    fmi2GetRealTYPE *get_real = find<fmi2GetRealTYPE>("fmi2GetReal");
};
