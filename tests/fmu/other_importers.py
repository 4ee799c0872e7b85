"""Runs an FMU or an SSP in libcosimpy or ecospy, and writes what it read as JSON.

Each gets a process of its own, since each brings its own C++ runtime and threads:
python other_importers.py IMPORTER FILE JOB.json
"""

import json
import sys
from pathlib import Path


class Cosim:
    """libcosim, which loads FMUs with FMI Library."""

    def __init__(self, path, step):
        from libcosimpy.CosimExecution import CosimExecution
        from libcosimpy.CosimManipulator import CosimManipulator
        from libcosimpy.CosimObserver import CosimObserver
        from libcosimpy.CosimSlave import CosimLocalSlave

        nanoseconds = round(step * 1e9)
        if path.suffix == ".ssp":
            self.execution = CosimExecution.from_ssp_file(str(path), nanoseconds)
        else:
            self.execution = CosimExecution.from_step_size(nanoseconds)
            self.slave = CosimLocalSlave(str(path), "car")
            self.execution.add_local_slave(self.slave)
        self.observer, self.manipulator = (
            CosimObserver.create_last_value(),
            CosimManipulator.create_override(),
        )
        self.execution.add_observer(self.observer)
        self.execution.add_manipulator(self.manipulator)
        self.places = {
            (slave.name.decode(), variable.name.decode()): (slave.index, [variable.reference])
            for slave in self.execution.slave_infos()
            for variable in self.execution.slave_variables(slave.index)
        }

    def set(self, unit, name, kind, value):
        getattr(self.manipulator, f"slave_{kind.lower()}_values")(*self.places[unit, name], [value])

    def get(self, unit, name, kind):
        return getattr(self.observer, f"last_{kind.lower()}_values")(*self.places[unit, name])[0]

    def step(self, count):
        assert self.execution.step(count)


class Ecos:
    """Ecos, which loads FMUs with fmi4c."""

    def __init__(self, path, step):
        from ecospy import EcosSimulation, EcosSimulationStructure

        if path.suffix == ".ssp":
            self.simulation = EcosSimulation(step, ssp_path=str(path))
            assert self.simulation.init(parameter_set="initialValues")
        else:
            with EcosSimulationStructure() as structure:
                structure.add_model("car", path)
                self.simulation = EcosSimulation(step, structure=structure)
            assert self.simulation.init()

    def set(self, unit, name, kind, value):
        getattr(self.simulation, f"set_{kind.lower()}")(f"{unit}::{name}", value)

    def get(self, unit, name, kind):
        return getattr(self.simulation, f"get_{kind.lower().replace('boolean', 'bool')}")(f"{unit}::{name}")

    def step(self, count):
        self.simulation.step(count)


def perform(importer, job):
    """Each stage sets its inputs, takes its steps, and reads the outputs."""
    rows = []
    for inputs, steps in job["stages"]:
        for name, value in inputs.items():
            importer.set(job["unit"], name, "Integer" if isinstance(value, int) else "Real", value)
        importer.step(steps)
        rows.append({name: importer.get(job["unit"], name, kind) for name, kind in job["outputs"].items()})
    return rows


if __name__ == "__main__":
    tool, file, job_file = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    asked = json.loads(job_file.read_text())
    result = perform({"libcosimpy": Cosim, "ecospy": Ecos}[tool](file, asked["step"]), asked)
    job_file.with_name("result.json").write_text(json.dumps(result))
