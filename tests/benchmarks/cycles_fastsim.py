"""Consumption and speed beside FASTSim 3.1, which `pip install fastsim==3.1.0` provides.

python -m tests.benchmarks.cycles_fastsim
"""

import time
from functools import partial

import fastsim

from halfshaft.validation.cycles.driving import CYCLE_SUBSTEP
from halfshaft.validation.cycles.reading import read_cycle
from tests.cycles import peers
from tests.cycles.runs import driven, follow

FUSION, BOLT, PRIUS = (
    "2012_Ford_Fusion.yaml",
    "2020 Chevrolet Bolt EV thrml.yaml",
    "2016_TOYOTA_Prius_Two.yaml",
)
REPEATS = 15


def their_drive(vehicle, cycle):
    return fastsim.SimDrive(
        fastsim.Vehicle.from_resource(vehicle), fastsim.Cycle.from_resource(f"{cycle}.csv")
    )


def their_energies(vehicle, cycle):
    """From the tank or the battery's cells, and then every counter by its part. All are in J."""
    (drive := their_drive(vehicle, cycle)).run()
    whole = drive.to_dict()["veh"]
    parts = {"vehicle": whole, **next(iter(whole["pt_type"].values()))}
    counters = {
        f"{name}.{key.removeprefix('energy_').removesuffix('_joules')}": joules
        for name, part in parts.items()
        if isinstance(part, dict)
        for key, joules in part.get("state", {}).items()
        if key.startswith("energy_") and abs(joules) > 1
    }
    return counters.get("fc.fuel") or counters["res.out_chemical"], counters


def compare(description, vehicle):
    with driven(description) as fmu:
        for cycle in ("udds", "hwfet"):
            ledger, (theirs, counters) = follow(fmu, cycle).ledger, their_energies(vehicle, cycle)
            ours = ledger.supplied
            print(
                f"{description.name}, {cycle}: {ours / 1e3:.0f} kJ, FASTSim {theirs / 1e3:.0f} kJ, {100 * (ours / theirs - 1):+.1f} %"
            )
            print(
                "  ours:  ", ", ".join(f"{entry.label} {entry.energy / 1e3:.0f}" for entry in ledger.entries)
            )
            print("  theirs:", ", ".join(f"{name} {joules / 1e3:.0f}" for name, joules in counters.items()))


def seconds(action):
    start = time.process_time()
    action()
    return time.process_time() - start


def race(preset, vehicle):
    """Each is the least CPU time for a UDDS on a model that is already loaded. Ours includes its metrics."""
    cycle = read_cycle("udds")
    with driven(preset) as fmu:
        rounds = [
            (
                seconds(their_drive(vehicle, "udds").run),
                seconds(lambda: follow(fmu, cycle, plots=False).metrics),
                seconds(lambda: follow(fmu, cycle).metrics),
            )
            for _ in range(REPEATS)
        ]
    theirs, ours, whole = map(min, zip(*rounds, strict=True))
    print(
        f"{preset}: {1e3 * ours:.1f} ms, {ours / theirs:.2f} times the {1e3 * theirs:.1f} ms of {vehicle}",
        end="; ",
    )
    print(f"{whole / theirs:.2f} times with all that the plots need")


def by_substep(preset, vehicle):
    """What a longer substep saves, and what it does to the fuel."""
    with driven(preset) as fmu:

        def fuel(substep):
            return follow(fmu, "udds", {"MaxSubstep": substep}, plots=False).metrics["fuelMass"]

        fine = fuel(0.001)
        for substep in (CYCLE_SUBSTEP, 0.1 / 3, 0.05):
            run = partial(fuel, substep)
            rounds = [(seconds(their_drive(vehicle, "udds").run), seconds(run)) for _ in range(REPEATS)]
            (theirs, ours), error = map(min, zip(*rounds, strict=True)), 100 * (run() / fine - 1)
            print(
                f"  at {1e3 * substep:.0f} ms: {ours / theirs:.2f} times, and {error:+.2f} % of fuel from 1 ms"
            )


if __name__ == "__main__":
    compare(peers.fusion(), FUSION)
    compare(peers.bolt(), BOLT)
    race("automatic", FUSION)
    by_substep("automatic", FUSION)
    race("hybrid", PRIUS)
