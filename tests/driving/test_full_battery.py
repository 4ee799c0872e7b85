"""A battery above its `maxCharge` takes nothing, which must not keep a motor from driving."""

import pytest

from tests.support import Rig, fmu_of


@pytest.mark.parametrize("grade", [0, 0.1])
def test_a_power_split_moves_off(grade):
    cars = (Rig(fmu_of("hybrid", vehicle=True), {"battery.initialCharge": each}) for each in (0.8, 0.95))
    usual, full = (car.run(1, {"Throttle": 0.5, "Grade": grade})["Speed"] for car in cars)
    assert full == pytest.approx(usual, rel=0.05) and usual > 0.5
