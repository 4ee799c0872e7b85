"""Steps the drivetrain and the chassis side by side in FMPy, and times 0-100 km/h."""

import tempfile
from pathlib import Path

import fmpy
from two_fmus import STEP, WIRES, build_both


class Unit:
    """An initialized FMU whose Real variables are read and set by name."""

    def __init__(self, path: Path, folder: Path) -> None:
        description = fmpy.read_model_description(path)
        self.references = {variable.name: variable.valueReference for variable in description.modelVariables}
        self.fmu = fmpy.instantiate_fmu(fmpy.extract(path, folder), description)
        self.fmu.setupExperiment(startTime=0.0)
        self.fmu.enterInitializationMode()
        self.fmu.exitInitializationMode()

    def get(self, names: list[str]) -> list[float]:
        return self.fmu.getReal([self.references[name] for name in names])

    def set(self, names: list[str], values: list[float]) -> None:
        self.fmu.setReal([self.references[name] for name in names], values)


def step_together(drivetrain: Unit, chassis: Unit, time: float, step: float) -> None:
    """The chassis goes second, so it feels at once what the wheels felt, and answers their newest speeds."""
    for source, unit, other in (("drivetrain", drivetrain, chassis), ("chassis", chassis, drivetrain)):
        unit.fmu.doStep(time, step)
        names = [name for origin, name, _ in WIRES if origin == source]
        other.set(names, unit.get(names))


def time_to_100(fmus: dict[str, Path], step: float = STEP) -> float:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        drivetrain, chassis = (Unit(fmus[name], Path(folder, name)) for name in ("drivetrain", "chassis"))
        drivetrain.set(["Throttle"], [1.0])
        steps = 0
        while chassis.get(["Speed"])[0] < 100 / 3.6 and steps * step < 60:
            step_together(drivetrain, chassis, steps * step, step)
            steps += 1
        for unit in (drivetrain, chassis):
            unit.fmu.terminate()
            unit.fmu.freeInstance()
    return steps * step


if __name__ == "__main__":
    print(f"0-100 km/h in {time_to_100(build_both(Path('cosimulation'))):.2f} s")
