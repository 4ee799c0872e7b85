"""A quick sample of the cars of `tests/benchmarks/fleet.py`, none of which has a controller's key."""

import numpy as np
import pytest

from tests.driving import measures
from tests.driving.cars import generate

#: A four-speed diesel, a dual-clutch truck, an automated manual, a CVT and a P2.
SAMPLE = {seed: generate(seed) for seed in (0, 7, 8, 13, 16)}


@pytest.mark.parametrize("seed", SAMPLE)
def test_a_restless_driver_raises_no_alarm(seed):
    assert [str(each) for each in measures.alarms_at_random(SAMPLE[seed], seed, 300) if not each.forced] == []


@pytest.mark.parametrize("seed", [0, 7, 16])
def test_upshifts_keep_the_pull_whatever_the_friction(seed):
    car = SAMPLE[seed]
    known = measures.upshifts(car, pedals=(0.6, 1))
    assert len(known) > 3
    assert [each for each in known if each.dip < 0.65 or each.surge > 1.15] == []
    for factor in (0.8, 1.2):
        events = measures.upshifts(car, measures.friction_factors(car, factor), pedals=(0.6, 1))
        assert [each for each in events if each.dip < 0.55 or each.surge > 1.3] == []
        assert (
            max(abs(event.lowest / usual.lowest - 1) for event, usual in zip(events, known, strict=True))
            > 0.01
        )


def test_it_cruises_in_the_highest_gear_and_no_shift_keys_beat_its_fuel_or_its_sprint():
    car = SAMPLE[0]
    gears, highest = measures.cruise(car)
    assert gears == {highest}
    own = measures.consumption(car)
    assert own[0] < 1.04 * measures.best_consumption(car, own)
    assert np.array(own[1:]).max() < 2
    assert measures.sprint(car) < 1.02 * measures.best_sprint(car)
