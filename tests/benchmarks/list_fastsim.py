"""The FTP and HWFET of a list of cars, beside FASTSim 3.1, which `pip install fastsim==3.1.0` provides.

python -m tests.benchmarks.list_fastsim CARS.csv [N]

The file is that of `certified_cars`; N takes only every Nth car. Each side goes from the list's numbers to the fuel.
The first pass derives each layout, and compiles it unless the build cache holds it. The second has them all at hand.
"""

import logging
import os
import sys

import fastsim

import halfshaft
from halfshaft.validation.cycles.cycle import MPH
from halfshaft.validation.cycles.reading import read_cycle
from tests.benchmarks.certified_cars import read_cars, sheet_of
from tests.benchmarks.cycles_fastsim import FUSION

CYCLES = ["ftp75", "hwfet"]
POUND, GRAVITY, HORSEPOWER, AIR = 0.45359237, 9.81, 745.7, 1.2  # kg, m/s², W, kg/m³
MOST = 4


def ours(car):
    return halfshaft.simulate(halfshaft.new(**sheet_of(car)), cycle=CYCLES, record=[]).metrics


def their_runner():
    """Its Fusion, with each car's mass, power and road load. It has no term for B."""
    layout = fastsim.Vehicle.from_resource(FUSION).to_dict()
    chassis, engine = layout["chassis"], layout["pt_type"]["Conv"]["fc"]
    traces = [
        {"time_seconds": each.time.tolist(), "speed_meters_per_second": each.speed.tolist()}
        for each in map(read_cycle, CYCLES)
    ]
    cycles = [fastsim.Cycle.from_dict(each) for each in traces]

    def theirs(car):
        layout["mass_kilograms"], chassis["wheel_rr_coef"] = car.etw_lb * POUND, car.A / car.etw_lb
        chassis["drag_coef"] = (
            2 * car.C * POUND * GRAVITY / MPH**2 / AIR / chassis["frontal_area_square_meters"]
        )
        engine["pwr_out_max_watts"] = car.hp * HORSEPOWER
        engine["pwr_out_max_init_watts"] = engine["pwr_out_max_watts"] / engine["pwr_ramp_lag_seconds"]
        vehicle, settings = fastsim.Vehicle.from_dict(layout), fastsim.SimParams.default().to_dict()
        for cycle in cycles:
            allowing = fastsim.SimParams.from_dict(settings | {"trace_miss_opts": "Allow"})
            fastsim.SimDrive(vehicle, cycle, allowing).run()

    return theirs


def seconds(action, car):
    """Of the processor, the compiler's included."""
    start = sum(os.times()[:4])
    action(car)
    return sum(os.times()[:4]) - start


def main(path, every="1"):
    logging.getLogger("halfshaft").setLevel(logging.ERROR)
    cars, sides = list(read_cars(path).itertuples())[:: int(every)], (ours, their_runner())
    for name in ("First", "Second"):
        own, peer = map(sum, zip(*([seconds(side, car) for side in sides] for car in cars), strict=True))
        print(f"{name} pass, {len(cars)} cars: {own:.1f} s, {own / peer:.2f} times FASTSim's {peer:.1f} s")
    return f"That is over {MOST} times" if own > MOST * peer else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
