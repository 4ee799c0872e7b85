// Times whole steps of an FMU, and with -DWITH_CHRONO those of Project Chrono in turn with them.
//
//     steps LIBRARY REPEATS IS_DAMPED MOTION_FILE CHRONO_ITERATIONS
//
// Each car first does the drive with the tires in the loop. Its timed runs replay the inputs that it got,
// so that they do not include the tires. Prints "name value" lines; times are in ns.

#include <algorithm>
#include <cstring>
#include <iterator>
#include <vector>

#include "drive.h"
#include "fmu_car.h"
#ifdef WITH_CHRONO
#include "chrono_car.h"
#endif

template <typename Car> struct Contestant {
    typename Car::Setting setting;
    std::vector<typename Car::Inputs> inputs;
    std::vector<Readings> motion;
    Laps laps = {};

    Contestant(typename Car::Setting given, int is_damped, FILE *motion_file) : setting(given) {
        Car car(setting);
        Body body = {is_damped, 0};
        Readings readings = {};
        for (int index = 0; index < N_STEPS; index++) {
            inputs.push_back(Car::inputs_for(drive(&body, index, &readings)));
            car.step(index, inputs.back(), readings);
            motion.push_back(readings);
        }
        fwrite(motion.data(), sizeof(Readings), N_STEPS, motion_file);
    }

    void time_drive() {
        Car car(setting);
        Readings readings;
        TIME_LAPS(laps, index, car.step(index, inputs[index], readings));
        require(memcmp(&readings, &motion.back(), sizeof readings) == 0, "a replay ended elsewhere than its drive");
    }

    // Each step's best time over the repeats, with one reading of the clock in it.
    double slowest_step(int repeats) {
        std::vector<double> best(N_STEPS);
        for (int repeat = 0; repeat < repeats; repeat++) {
            Car car(setting);
            Readings readings;
            for (int index = 0; index < N_STEPS; index++) {
                const double start = nanoseconds();
                car.step(index, inputs[index], readings);
                keep_best(&best[index], nanoseconds() - start);
            }
        }
        return *std::max_element(best.begin(), best.end());
    }
};

int main(int count, char **arguments) {
    require(count == 6, "usage: steps LIBRARY REPEATS IS_DAMPED MOTION_FILE CHRONO_ITERATIONS");
    const int repeats = atoi(arguments[2]), is_damped = atoi(arguments[3]);
    FILE *motion_file = fopen(arguments[4], "wb");
    require(motion_file != nullptr, "the motion file cannot be written");
    Contestant<FmuCar> ours(arguments[1], is_damped, motion_file);
#ifdef WITH_CHRONO
    Contestant<ChronoCar> peer(atoi(arguments[5]), is_damped, motion_file);
#endif
    fclose(motion_file);
    if (repeats == 0) return 0;

    for (int repeat = 0; repeat < repeats; repeat++) {
        ours.time_drive();
#ifdef WITH_CHRONO
        peer.time_drive();
#endif
    }
    printf("ours %g\nslowest %g\n", mean_step(&ours.laps), ours.slowest_step(repeats));
#ifdef WITH_CHRONO
    printf("chrono %g\n", mean_step(&peer.laps));
#endif
}
