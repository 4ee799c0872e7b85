"""Time as importers keep it: summed, rounded, and starting anywhere."""

import math
import re
from ctypes import byref, c_double

import pytest

from halfshaft.model.base.limits import MAX_SUBSTEPS_PER_STEP
from tests.fmu.importer import RefusedError, Unit

FLAT_OUT = {"Throttle": 1, "GearRequest": 1}


def time_reached(unit):
    time = c_double()
    unit.must("fmi2GetRealStatus", 2, byref(time))
    return time.value


@pytest.mark.parametrize("start", [-3.5, 12.3, 1.7e9])
def test_the_start_time_changes_no_result(start, car):
    shifted, plain = (
        Unit(car.library).set_up(t).start().set(FLAT_OUT).step(1 / 60, 400) for t in (start, 0.0)
    )
    assert plain["Speed"] > 5
    assert shifted.bits() == plain.bits()
    assert time_reached(shifted) == shifted.time


def test_the_last_step_may_pass_the_stop_time_by_rounding_only(car):
    unit = Unit(car.library).set_up(0.0, 0.3).start().step(0.1, 3)
    assert unit.time > 0.3
    with pytest.raises(RefusedError, match=r"ends at 0\.301 s, past the stop time, 0\.3 s"):
        unit.step(0.001)


def test_a_step_size_that_jitters_keeps_its_substeps(car):
    jittered = Unit(car.library).start().set(FLAT_OUT)
    for k in range(300):
        jittered.must("fmi2DoStep", k * 0.01, (k + 1) * 0.01 - k * 0.01, 0)
    even = Unit(car.library).start().set(FLAT_OUT).step(0.01, 300)
    assert jittered["Speed"] == pytest.approx(even["Speed"], rel=1e-11)


def test_time_rounded_to_nanoseconds_is_accepted(car):
    unit = Unit(car.library).start()
    for k in range(100):
        unit.must("fmi2DoStep", round(k / 60, 9), 1 / 60, 0)
    assert time_reached(unit) == round(99 / 60, 9) + 1 / 60


@pytest.mark.parametrize("size", [1e-6, 1 / 60, 0.0105, 2.5])
def test_a_step_of_any_size_covers_exactly_that_time(size, drivetrain):
    """A free wheel under a steady torque is a clock."""
    unit = Unit(drivetrain.library).start().set({"TireTorque_RL": 3.0}).step(size)
    assert unit["WheelSpeed_RL"] == pytest.approx(3.0 * size / unit["RL.inertia"], rel=1e-12)


@pytest.mark.parametrize(
    ("time", "size", "cause"),
    [
        (0.1, 0.0, "step size is 0 s"),
        (0.1, -0.1, "step size is -0.1 s"),
        (0.1, math.nan, "step size is nan"),
        (0.1, math.inf, "step size is inf"),
        (0.0, 0.1, "starts at 0 s; it must start at the FMU's time, 0.1 s"),
        (0.2, 0.1, "starts at 0.2 s"),
        (math.nan, 0.1, "starts at nan"),
        (0.1, 0.001 * (MAX_SUBSTEPS_PER_STEP + 1), f"more than {MAX_SUBSTEPS_PER_STEP} substeps"),
    ],
)
def test_a_bad_step_is_refused_and_changes_nothing(time, size, cause, car):
    unit = Unit(car.library).set({"MaxSubstep": 0.001}).start().set(FLAT_OUT).step(0.1)
    before = unit.bits()
    with pytest.raises(RefusedError, match=re.escape(cause)):
        unit.must("fmi2DoStep", time, size, 0)
    assert (unit.bits(), time_reached(unit)) == (before, 0.1)
