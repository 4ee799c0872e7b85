"""Model Exchange in the importers that come from conda-forge: python -m tests.benchmarks.importers PREFIX...

Each PREFIX is a conda environment that holds `openmodelica`, `pyfmi` or both.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import halfshaft
from tests.fmu.programs import run
from tests.support import example

SECONDS = 3.0
IN_PYFMI = """
import json, sys
from pyfmi import load_fmu
speeds = {}
for kind, solver in (("CS", None), ("ME", "ExplicitEuler"), ("ME", "CVode")):
    model = load_fmu(sys.argv[1], kind=kind)
    model.set("Throttle", 1)
    options = model.simulate_options()
    options.update({"solver": solver, "ncp": 30} if solver else {"ncp": 3000}, result_handling="memory", filter="Speed")
    model.simulate(final_time=float(sys.argv[2]), options=options)
    speeds[solver or "co-simulation"] = float(model.get("Speed")[0])
print("\\n" + json.dumps(speeds))
"""


def in_openmodelica(prefix, folder):
    os.environ["PATH"] += os.pathsep + str(prefix / "bin")
    single = halfshaft.simulate("hatchback").metrics["timeTo100"]
    coupled = example("launch").time_to_100(folder)
    print(
        f"OpenModelica: 0-100 km/h in {coupled:.4f} s, the single FMU in {single:.4f} s: {coupled / single - 1:+.3%}"
    )
    parked = example("launch").simulated(folder, "Parked", 2)
    creep = abs(parked["speed"][parked["time"] > 1]).max()
    print(f"OpenModelica: parked on 20 %, it moves at up to {1000 * creep:.4f} mm/s")
    return abs(coupled / single - 1) < 0.01 and creep < 0.001


def in_pyfmi(prefix, folder):
    path = halfshaft.build("hatchback", folder / "both.fmu", vehicle=True, interface="both")
    with halfshaft.start(path) as plant:
        plant.step(SECONDS, Throttle=1)
        expected = plant["Speed"]
    printed = run(prefix / "bin/python", "-I", "-c", IN_PYFMI, path, SECONDS, cwd=folder)
    speeds = json.loads(printed.splitlines()[-1])
    print(f"PyFMI: after {SECONDS:g} s, {speeds} m/s; in FMPy {expected}")
    return all(abs(speed - expected) < 1e-9 for speed in speeds.values())


if __name__ == "__main__":
    passed = []
    for prefix in (Path(word).absolute() for word in sys.argv[1:]):
        for sign, check in (("bin/omc", in_openmodelica), ("lib/python3*/site-packages/pyfmi", in_pyfmi)):
            if any(prefix.glob(sign)):
                with tempfile.TemporaryDirectory() as scratch:
                    passed.append(check(prefix, Path(scratch)))
    sys.exit(not all(passed) if passed else __doc__)
