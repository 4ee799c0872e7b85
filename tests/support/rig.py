import tempfile
from functools import cache

import fmpy
import numpy as np
from fmpy.fmi2 import FMU2Slave

from tests.support.builds import build_folder


@cache
def _unpacked(path):
    description = fmpy.read_model_description(str(path), validate=False)
    folder = fmpy.extract(str(path), tempfile.mkdtemp(dir=build_folder()))
    return description, folder, {variable.name: variable for variable in description.modelVariables}


class Rig:
    """One initialized instance of an FMU, driven through FMPy by variable name.

    rig = Rig(fmu_of("kart"), {"InitialGear": 1}, step=1 / 60)
    rig.run(2.0, {"Throttle": 1})
    rig["EngineRpm"]
    """

    def __init__(self, path, start=None, step=0.001):
        """`step` is both the communication step and, unless `start` says otherwise, the substep."""
        description, folder, self.variables = _unpacked(path)
        identifier = description.coSimulation.modelIdentifier
        self.fmu = FMU2Slave(guid=description.guid, unzipDirectory=folder, modelIdentifier=identifier)
        self.fmu.instantiate()
        self.step, self.time = step, 0.0
        self.set({"MaxSubstep": step, **(start or {})})
        self.fmu.setupExperiment(startTime=0.0)
        self.fmu.enterInitializationMode()
        self.fmu.exitInitializationMode()

    def __del__(self):
        if getattr(getattr(self, "fmu", None), "component", None):
            self.fmu.fmi2FreeInstance(self.fmu.component)

    def __getitem__(self, name):
        variable = self.variables[name]
        value = getattr(self.fmu, f"get{variable.type}")([variable.valueReference])[0]
        return bool(value) if variable.type == "Boolean" else value

    def set(self, values):
        for name, value in values.items():
            variable = self.variables[name]
            getattr(self.fmu, f"set{variable.type}")([variable.valueReference], [value])
        return self

    def run(self, duration=None, inputs=None):
        """Sets the inputs, and takes one communication step of `duration` or else of `step`."""
        self.set(inputs or {})
        duration = self.step if duration is None else round(duration / self.step) * self.step
        self.fmu.doStep(self.time, duration)
        self.time += duration
        return self

    def record(self, duration, names, inputs=None, every=None, control=None):
        """Arrays by name, with "time", sampled after every step. `control(rig)` may return inputs before each."""
        self.set(inputs or {})
        rows = []
        for _ in range(round(duration / (every or self.step))):
            self.run(every, control(self) if control else None)
            rows.append([self.time, *(self[name] for name in names)])
        return dict(zip(["time", *names], np.array(rows, dtype=float).T, strict=True))
