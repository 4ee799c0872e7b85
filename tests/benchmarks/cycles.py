"""Every preset on every cycle: its consumption, how well it keeps up, and what the long substep changes.

python -m tests.benchmarks.cycles [PRESET ...]
"""

import sys

from halfshaft.model.description.presets import preset_names
from halfshaft.validation.cycles.cycle import CYCLES, KMH
from tests.cycles.runs import driven, follow


def used(metrics):
    return next(
        (metrics[key] for key in ("correctedFuelMass", "fuelMass", "batteryEnergy") if key in metrics), None
    )


def main(presets):
    print("preset       cycle  RMS, km/h  outside, s  L/100 km   Wh/km  against 1 ms")
    for preset in presets:
        with driven(preset) as fmu:
            for cycle in CYCLES:
                found = follow(fmu, cycle, plots=False).metrics
                litres = found.get("correctedLitresPer100km", found.get("litresPer100km"))
                line = f"{preset:12} {cycle:6} {found['rmsSpeedError'] / KMH:9.2f} {found['timeOutsideBand']:11.1f}"
                line += f"{litres:10.2f}{'':8}" if litres else f"{'':10}{found.get('wattHoursPerKm', 0):8.1f}"
                if used(found):
                    fine = follow(fmu, cycle, {"MaxSubstep": 0.001}, plots=False).metrics
                    line += f"{100 * (used(found) / used(fine) - 1):+12.2f} %"
                print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or preset_names())
