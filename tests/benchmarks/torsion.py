"""The long checks of docs/torsion.md.

pytest tests/benchmarks/torsion.py
"""

import numpy as np
import pytest

import halfshaft
from tests.support import example
from tests.torsion.models import open_torsion, six_cylinder
from tests.torsion.test_engine import pulsing
from tests.torsion.test_orders import SHAFTS, crankshaft


def test_a_run_up_in_the_fmu_agrees_at_five_speeds_and_in_a_resonance():
    speeds = [1200, 1600, 1900, 2166, 2300]
    found = halfshaft.orders(six_cylinder(), [1150, *speeds, 2350], "shaft7.torque", run_up=True)
    run = found.run_up
    for size in (lambda each: each.overall("shaft7.torque"), lambda each: each.amplitude("shaft7.torque", 6)):
        assert np.interp(speeds, run.rpm, size(run)) == pytest.approx(size(found)[1:-1], rel=0.03)
    row, column = np.unravel_index(run.waterfalls["shaft7.torque"].argmax(), (len(run.rpm), len(run.hertz)))
    assert (run.rpm[row], run.hertz[column]) == pytest.approx((2166, 216.6), rel=0.01)


def test_the_examples_pendulum_stops_its_gear_from_rattling_at_idle():
    study = example("dual_mass_flywheel")
    plain, calmed = (study.start_and_idle(car) for car in study.cars().values())
    late = plain.time > 2.5
    assert np.ptp(plain["mesh.twist"][late]) == pytest.approx(0.004)
    assert np.ptp(calmed["mesh.twist"][late]) < 0.0004
    assert calmed["engine.speed"][late].mean() == pytest.approx(800 * np.pi / 30, rel=0.03)


def test_a_steady_start_and_a_linear_model_are_those_of_the_mean():
    smooth, rough = (
        halfshaft.start(car, steady=True, overrides={"InitialSpeed": 20}) for car in ("hatchback", pulsing())
    )
    with smooth, rough:
        assert rough["Throttle"] == pytest.approx(smooth["Throttle"], rel=0.005)
        gains = [
            car.linearize(["Throttle"], ["Speed"]).response(np.array([0.1, 5])) for car in (smooth, rough)
        ]
        assert gains[1] == pytest.approx(gains[0], rel=0.01)
        assert rough["PulseScale"] == 1


def test_the_six_cylinder_answers_as_in_open_torsion():
    found = crankshaft()
    for name, peer in zip(SHAFTS, np.swapaxes(open_torsion(found.rpm), 0, 1), strict=True):
        notable = peer > 0.05 * peer.max(axis=1, keepdims=True)
        assert found.amplitudes(name)[notable] == pytest.approx(peer[notable], rel=0.005)
