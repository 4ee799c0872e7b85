/* An importer's usual loop, of two inputs set, one step and three outputs read: loop STEPS */

#include "importer.h"

int main(int count, char **arguments) {
    Importer importer = {0};
    const fmi2ValueReference pedals[] = {find("Throttle")->reference, find("Brake")->reference};
    const fmi2ValueReference read[] = {find("Speed")->reference, find("EngineRpm")->reference, find("Distance")->reference};
    const long steps = count == 2 ? atol(arguments[1]) : 0;
    double outputs[3] = {0};
    instantiate(&importer);
    initialize(&importer);
    for (long step = 0; step < steps; step++) {
        const double brake = step % 20000 >= 15000, inputs[] = {1 - brake, brake};
        if (fmi2SetReal(importer.component, pedals, 2, inputs) || fmi2DoStep(importer.component, 0.001 * step, 0.001, 1) ||
            fmi2GetReal(importer.component, read, 3, outputs))
            require(0, &importer, "the loop");
    }
    printf("%a %a %a\n", outputs[0], outputs[1], outputs[2]);
    return 0;
}
