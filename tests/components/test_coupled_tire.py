"""What a `coupledTire` offers a wheel that turns at a given speed."""

import pytest
from pytest import approx

from tests.components.benches import Bench
from tests.support import Rig, fmu_of

TIRE = {
    "radius": 0.4, "peakFriction": 1.3, "nominalLoad": 2500, "loadSensitivity": 0.25, "longitudinalStiffness": 15,
    "peakSlipRatio": 0.15, "falloffLong": 0.6, "rollingResistance": 0.02, "rollingResistanceSpeed": 0.015,
    "lowSpeedFloor": 2,
}  # fmt: skip
BENCH = Bench("coupled").add("body", "body", mass=900, wheelbase=3, cgToFrontAxle=1.2, cgHeight=0)
BENCH.add("front", "coupledTire").add("rear", "coupledTire", position=0.8, **TIRE)
BENCH.connect("body.road", "front.road", "rear.road")
LOAD = 900 * 9.80665 * 1.2 / (0.8 * 3)
PEAK = 1.3 * (1 - 0.25 * (LOAD / 2500 - 1))


@pytest.mark.parametrize(
    ("speed", "slip", "friction"),
    [(20, 0.02, 15 * 0.02), (20, 0.14, PEAK), (20, -0.66, -PEAK * (1 - 0.4 * 0.6)), (1, 0.03, 15 * 0.03)],
)
def test_it_offers_the_force_of_its_slip_and_its_rolling_resistance(speed, slip, friction):
    sliding = slip * max(speed, 2)
    rig = Rig(fmu_of(BENCH.description, vehicle=True), {"InitialSpeed": speed, "body.airDensity": 0})
    rig.run(None, {"WheelSpeed_rear": (speed + sliding) / 0.4})
    rolling = (0.02 + 0.015 * speed / 16.7) * min((speed + sliding) / 2, 1)
    assert rig["TireTorque_rear"] == approx(-(friction + rolling) * LOAD * 0.4, rel=1e-4)
    assert rig["TireDamping_rear"] == approx(friction * LOAD / sliding * 0.4**2, rel=1e-4)


def test_at_rest_its_damper_suits_the_step_and_its_spring_takes_up_the_slip():
    """The manual's formulas, for a tread that creeps at 1 mm/s under a body that nothing pushes."""
    step, delay, slip = 0.02, 0.021, 0.001
    rig = Rig(
        fmu_of(BENCH.description, vehicle=True), {"rear.rollingResistance": 0, "front.rollingResistance": 0}
    )
    rig.run(step, {"WheelSpeed_rear": slip / 0.4})
    damper = 0.4 * LOAD / 9.80665 / delay
    spring = 0.15 * damper * slip * (step - 0.001) / delay
    assert rig["TireTorque_rear"] == approx(-(damper * slip + spring) * 0.4, rel=1e-4)
    assert rig["TireDamping_rear"] == approx(2.5 * damper * 0.4**2, rel=1e-4)
