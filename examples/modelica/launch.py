"""Drives the chassis of Launch.mo with the hatchback's FMU in OpenModelica, and times 0-100 km/h.

OpenModelica's compiler, omc, must be on the PATH. The files go to the folder `modelica`.
"""

import shutil
import subprocess
from pathlib import Path

import numpy as np

import halfshaft

HUNDRED = 100 / 3.6
SCRIPT = """
if not loadModel(Modelica) then loadFile("connectors.mo"); end if;
importFMU("hatchback.fmu");
loadFile("hatchback_me_FMU.mo");
loadFile("hatchback.mo");
loadFile("Launch.mo");
simulate(Launch.{model}, stopTime = {seconds}, outputFormat = "csv",
  variableFilter = "speed|drivetrain.fmu.(Gear|EngineRpm)", simflags = "-noEventEmit");
getErrorString();
"""


def simulated(folder: Path, model: str, seconds: float) -> np.ndarray:
    """The rows of one of the models in Launch.mo."""
    halfshaft.build("hatchback", folder / "hatchback.fmu", modelica=True)
    for name in ("Launch.mo", "connectors.mo"):
        shutil.copy(Path(__file__).with_name(name), folder)
    (folder / "launch.mos").write_text(SCRIPT.format(model=model, seconds=seconds))
    result = folder / f"Launch.{model}_res.csv"
    result.unlink(missing_ok=True)
    said = subprocess.run(["omc", "launch.mos"], cwd=folder, capture_output=True, text=True, check=False)
    if not result.exists():
        raise SystemExit(f"the model did not run. OpenModelica said:\n{said.stdout}{said.stderr}")
    return np.genfromtxt(result, delimiter=",", names=True)


def time_to_100(folder: Path) -> float:
    rows = simulated(folder, "Car", 20)
    if rows["speed"].max() < HUNDRED:
        raise SystemExit(f"the car did not reach 100 km/h; the run ended at {rows['time'][-1]:g} s")
    return float(np.interp(HUNDRED, rows["speed"][-10:], rows["time"][-10:]))


if __name__ == "__main__":
    if not shutil.which("omc"):
        raise SystemExit("omc is not on the PATH; install OpenModelica, for instance from conda-forge")
    print(f"0-100 km/h in {time_to_100(Path('modelica')):.2f} s")
