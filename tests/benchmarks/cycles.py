"""Every preset on every cycle: its consumption, how well it keeps up, and what the long substep changes.

python -m tests.benchmarks.cycles [PRESET ...]

Exits with 1 if a preset other than the kart and the truck leaves the band, or the substep costs over 1 %.
"""

import sys

import halfshaft
from halfshaft.model.description.presets import preset_names
from halfshaft.validation.cycles.cold import with_warm_up
from halfshaft.validation.cycles.cycle import KMH
from halfshaft.validation.cycles.reading import CYCLES
from tests.cycles.runs import driven, follow


def used(metrics):
    return next(
        (metrics[key] for key in ("correctedFuelMass", "fuelMass", "batteryEnergy") if key in metrics), None
    )


def main(presets):
    failed = False
    print("preset       cycle  RMS, km/h  outside, s  L/100 km   Wh/km  against 1 ms")
    for preset in presets:
        with driven(with_warm_up(halfshaft.load(preset))) as fmu:
            for cycle in CYCLES:
                found = follow(fmu, cycle, plots=False, battery=True).metrics
                litres = found.get("correctedLitresPer100km", found.get("litresPer100km"))
                line = f"{preset:12} {cycle:6} {found['rmsSpeedError'] / KMH:9.2f} {found['timeOutsideBand']:11.1f}"
                line += f"{litres:10.2f}{'':8}" if litres else ""
                line += f"{found['wattHoursPerKm']:18.1f}" if "wattHoursPerKm" in found and not litres else ""
                kept_up = not found["timeOutsideBand"] and found["rmsSpeedError"] < 1.3 * KMH
                failed |= not kept_up and preset not in ("kart", "truck")
                if used(found):
                    fine = follow(fmu, cycle, {"MaxSubstep": 0.001}, plots=False, battery=True).metrics
                    line += f"{100 * (used(found) / used(fine) - 1):+12.2f} %"
                    failed |= abs(used(found) / used(fine) - 1) > 0.01
                print(line, flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or preset_names()))
