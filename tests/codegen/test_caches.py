"""What a step keeps from earlier ones never shows in its results."""

import numpy as np

import halfshaft
from halfshaft.codegen.settling import seldom_changing
from halfshaft.model.derivation.derive import derive
from tests.support import fmu_of


def test_gears_brakes_and_slope_are_watched_and_a_tire_s_torque_is_not():
    car = halfshaft.load("coupe")
    with_body, without = (
        {s.name.partition(":")[0] for s in seldom_changing(derive(car, vehicle=v).system)}
        for v in (True, False)
    )
    assert {"gearbox.gear", "GearRequest", "Brake", "Grade"} <= with_body
    assert not [name for name in without if name.startswith("Tire")]


def test_restoring_before_every_step_changes_no_bit():
    """Restoring drops all that is kept. Each input changes alone, so that no other makes up for it."""
    random, path = np.random.default_rng(0), fmu_of("coupe", vehicle=True)
    choices = {
        "GearRequest": [1, 2, 3, 0],
        "Throttle": [0, 0.4, 1],
        "Brake": [0, 0, 0.1],
        "Handbrake": [0, 0.2],
    }
    choices |= {
        "Grade": [0, 0.1, -0.1],
        "ClutchPedal": [0, 0, 1],
        "Grip_RL": [1, 0.2],
        "rear.lsdPreload": [0, 90],
    }
    with halfshaft.start(path) as kept, halfshaft.start(path) as dropped:
        for _ in range(300):
            name = str(random.choice(list(choices)))
            kept[name] = dropped[name] = random.choice(choices[name])
            for _ in range(20):
                dropped.restore(dropped.save())
                kept.step(0.001), dropped.step(0.001)
            dropped.restore(dropped.save())
            assert [kept[each] for each in kept.outputs] == [dropped[each] for each in kept.outputs]
        assert abs(kept["Distance"]) > 1
