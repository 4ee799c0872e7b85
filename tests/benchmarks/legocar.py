"""Takes every configuration of a BeamNG vehicle through build, launch and stop, and prints a table.

    python tests/benchmarks/legocar.py FOLDER [CONFIGURATION ...]

Each gets an FMU of its own. One that is geared so tall that it cannot move without its boost, which is not
modelled, is run again with more torque, and its row says so. Exits with 1 if any that has a power unit fails.
"""

import logging
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

import halfshaft
from halfshaft.model.base.errors import notices

SOLVED = 1e-6  # rad/s of residual
LAUNCHED = 1.0  # m/s
STOPPED = 1e-3  # m/s
BOOST = {"mainEngine.torqueScale": 3}


def faults(results):
    """What went wrong in a run of the scenario "drive"."""
    checks = {
        "not finite": all(np.isfinite(column).all() for column in results.values()),
        "solver miss": results["SolverResidual"].max() < SOLVED,
        "no launch": results["Speed"].max() > LAUNCHED,
        "no stop": abs(results["Speed"][-1]) < STOPPED,
    }
    return [fault for fault, passed in checks.items() if not passed]


def drive(path):
    """Prints one row. Returns the outcome in words."""
    began = time.process_time()
    try:
        description = halfshaft.load(path)
        reading = time.process_time() - began
        run = halfshaft.simulate(description, scenario="drive")
        needs_boost = faults(run.results) == ["no launch"] and "boost" in description.notes[0]
        if needs_boost:
            run = halfshaft.simulate(description, scenario="drive", overrides=BOOST)
    except halfshaft.HalfshaftError as error:
        print(f"{path.stem:<34}{str(error).splitlines()[0].removeprefix(f'{path}: ')}", flush=True)
        return "without a power unit" if "has no power unit" in str(error) else "failed"
    results, found = run.results, faults(run.results)
    print(
        f"{path.stem:<34}{reading:>7.2f}{3.6 * results['Speed'].max():>7.1f}"
        f"{run.metrics.get('timeTo100', np.nan):>9.1f}{results['SolverResidual'].max():>10.0e}"
        f"{results['SolverRounds'].max():>8}  {', '.join(found) or 'ok'}"
        + (f", but it moves off only with {BOOST}" if needs_boost else ""),
        flush=True,
    )
    return "failed" if found else "passed only with more torque" if needs_boost else "passed"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    notices.setLevel(logging.ERROR)
    folder = Path(sys.argv[1])
    paths = [folder / f"{name}.pc" for name in sys.argv[2:]] or sorted(folder.glob("*.pc"))
    print(f"{'configuration':<34}{'read s':>7}{'km/h':>7}{'0-100 s':>9}{'residual':>10}{'rounds':>8}")
    outcomes = Counter(map(drive, paths))
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    sys.exit(0 if paths and not outcomes["failed"] else 1)
