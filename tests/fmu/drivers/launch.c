/* A launch, shifts and a stop. Each second, prints speed, gear and a digest of every output at every step.
 * Then a refusal's message, which the platform's C library formats. */

#include "importer.h"

int main(void) {
    Importer importer = {0};
    uint64_t digest = 0;
    instantiate(&importer);
    initialize(&importer);
    for (int second = 0; second < 25; second++) {
        set(&importer, find("Throttle"), second < 15);
        set(&importer, find("Brake"), second >= 15);
        set(&importer, find("GearRequest"), 1 + (second >= 4) + (second >= 9));
        for (int frame = 0; frame < 60; frame++) {
            advance(&importer, 1.0 / 60);
            digest = digest_outputs(&importer, digest);
        }
        printf("%.3f %.0f %llu\n", get(&importer, find("Speed")), get(&importer, find("Gear")),
               (unsigned long long)digest);
    }
    fmi2DoStep(importer.component, 1e-7, 0.25, 1);
    printf("%s\n", importer.message);
    fmi2FreeInstance(importer.component);
    return 0;
}
