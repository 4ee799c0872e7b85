"""Values between -1 and a parameter's own range, which an FMU takes for its default."""

import pytest

import halfshaft
from tests.support import fmu_of


@pytest.fixture(scope="module")
def car():
    return fmu_of("4x4", vehicle=True)


def test_no_way_of_setting_a_value_lets_the_fmu_take_its_default_in_its_place(car):
    log = {"time": [0, 1], "Throttle": [1, 1], "Speed": [0, 1]}
    with halfshaft.start(car) as plant, halfshaft.start(car, count=2) as plants:
        for attempt in (
            lambda: halfshaft.sweep(car, {"rear.biasCoast": [0.5, 1, 2.6]}),
            lambda: halfshaft.sweep(car, {"rear.biasCoast": "-1:3"}, samples=2),
            lambda: halfshaft.fit(car, log, free={"rear.biasCoast": (0.5, 3)}),
            lambda: halfshaft.fit(car, {"file": log, "set": {"rear.biasCoast": 0.5}}),
            lambda: halfshaft.simulate(car, overrides={"rear.biasCoast": 0.5}),
            lambda: plant.reset({"rear.biasCoast": 0.5}),
            lambda: plant.step(0.01, {"rear.biasCoast": 0}),
            lambda: plants.step(0.01, {"rear.biasCoast": [-1, 0.5]}),
        ):
            with pytest.raises(halfshaft.InputError, match=r"rear.biasCoast .*; it must be at least 1"):
                attempt()
        plants.step(0.01, {"rear.biasCoast": [-1, 1]})
        assert plants["rear.biasCoast"].tolist() == [-1, 1]
