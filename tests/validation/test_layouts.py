"""The scenarios find their way in a layout that no preset has."""

import pytest

import halfshaft
from halfshaft.validation.manoeuvres.studies import tractive_force
from halfshaft.validation.manoeuvres.traction import icy_side
from halfshaft.validation.report.plots.overview import engine_speeds
from halfshaft.validation.running.instances.instance import opened
from tests.support import fmu_of
from tests.validation.models import every_substep


@pytest.fixture(scope="module")
def tractor():
    """A power take-off's gearbox comes first, the main one is behind a primary drive, and output1 is on the right."""
    car = halfshaft.Description("tractor")
    car.add("engine", "combustionEngine")
    car.add("pto", "gearbox", gears=[3, 2], mode="manual", signals={"gearRequest": 1})
    car.add("pump", "inertia", inertia=0.1)
    car.add("primary", "gear", gearRatio=2)
    car.add("clutch", "clutch", maxTorque=800)
    car.add("gearbox", "gearbox", gears=[3.5, 2.1, 1.4], finalDrive=2, mode="manual")
    car.add("rear", "differential")
    for wheel in ("LF", "LR", "RF", "RR"):
        car.add(wheel, "wheel")
    car.connect("engine.shaft", "pto.input", "primary.input")
    car.connect("pto.output", "pump.a")
    car.connect("primary.output", "clutch.a")
    car.connect("clutch.b", "gearbox.input")
    car.connect("gearbox.output", "rear.input")
    car.connect("rear.output1", "RR.hub")
    car.connect("rear.output2", "LR.hub")
    with opened(fmu_of(car, vehicle=True)) as fmu:
        yield fmu


def test_the_ice_lies_under_one_driven_wheel_whatever_the_names(tractor):
    assert icy_side(tractor.manifest) == ["RR", "LF"]
    assert every_substep(tractor, "split-grip", duration=2)["rear.slip"][-1] > 10


def test_the_driver_works_the_gearbox_that_reaches_the_wheels(tractor):
    results = every_substep(tractor, "upshifts", substep=0.005)
    assert results["gearbox.gear"][-1] == 3
    in_second = results["gearbox.gear"] == 2
    assert results["EngineRpm"][in_second][-1] == pytest.approx(0.95 * tractor["engine.redlineRpm"], rel=0.02)
    engine, gearbox = engine_speeds(results, tractor.manifest).lines
    assert gearbox.values[-1] == pytest.approx(engine.values[-1])
    assert [curve.gear for curve in tractive_force(tractor)] == [1, 2, 3]
