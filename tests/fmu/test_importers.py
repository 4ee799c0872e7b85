"""Three independent loaders run the same FMU to the same bits."""

import pytest

from tests.fmu.programs import run_in_importer
from tests.support import Rig

STEP = 0.01
STAGES = [
    ({"Throttle": 1.0, "GearRequest": 1}, 100),
    *[({}, 100)] * 11,
    ({"Throttle": 0.0, "Brake": 1.0, "Grip_FL": 0.4}, 100),
    *[({}, 100)] * 6,
    ({"Brake": 0.0, "Throttle": 0.5, "GearRequest": -1}, 300),
]


@pytest.mark.parametrize("tool", ["libcosimpy", "ecospy"])
def test_an_importer_gives_fmpys_numbers(tool, car, tmp_path):
    outputs = {name: car.library.variables[name].type for name in car.library.names("output")}
    rig, expected = Rig(car.path, {"MaxSubstep": 0.001}, step=STEP), []
    for inputs, steps in STAGES:
        rig.record(steps * STEP, [], inputs)
        expected.append({name: rig[name] for name in outputs})
    assert {row["Gear"] for row in expected} >= {-1, 1, 2, 3}
    assert any(row["WheelLocked_FL"] for row in expected)

    job = {"unit": "car", "step": STEP, "stages": STAGES, "outputs": outputs}
    assert run_in_importer(tool, car.path, job, tmp_path) == expected
