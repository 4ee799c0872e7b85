"""The times of an upshift under load, on each box that shifts from clutch to clutch."""

import numpy as np
import pytest
from pytest import approx

from tests.components.trains import AUTOMATIC, STEPPED

FILL, TORQUE_PHASE, INERTIA_PHASE = 1, 2, 3
pytestmark = pytest.mark.parametrize("kind", STEPPED[1:])


def upshift(kind, **keys):
    start = {f"{kind}.{key}": value for key, value in keys.items()}
    rig = AUTOMATIC.rig(start | {"InitialGear": 1, f"{kind}Out.initialSpeed": 40})
    rig.run(0.6, {"Selector": 3, "GearRequest": 1, f"{kind}In.torque": 200})
    run = rig.record(1.2, [f"{kind}.phase", f"{kind}.offgoingCapacity"], {"GearRequest": 2})
    return run[f"{kind}.phase"], run[f"{kind}.offgoingCapacity"]


def test_each_phase_lasts_as_long_as_its_key_says(kind):
    phase, _ = upshift(kind, fillTime=0.1, shiftTime=0.25, inertiaTime=0.6)
    lasted = [0.001 * np.count_nonzero(phase == each) for each in (FILL, TORQUE_PHASE, INERTIA_PHASE)]
    assert lasted == approx([0.1, 0.25, 0.6], rel=0.02)


@pytest.mark.parametrize("overlap", [0.08, 0, -0.05])
def test_the_offgoing_element_lets_go_later_by_the_overlap(kind, overlap):
    phase, capacity = upshift(kind, shiftTime=0.25, overlap=overlap)
    held = 0.001 * np.count_nonzero((phase != FILL) & (capacity > 0))
    assert held == approx(0.25 + overlap, abs=0.002)
