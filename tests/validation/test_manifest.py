"""The manifest says what each part is, whatever its variables are called."""

import json
import shlex
import zipfile

import pytest

import halfshaft
from halfshaft.authoring import THROTTLE, Component, Flange, Number, Signal, clamp, pedal
from halfshaft.model.derivation.derive import derive
from halfshaft.model.derivation.manifest import derive_manifest
from halfshaft.model.manifest import DESCRIPTION_PATH, MANIFEST_PATH
from halfshaft.validation.manoeuvres.traction import icy_side
from halfshaft.validation.running.instances.instance import opened
from tests.support import fmu_of, run_cli
from tests.validation.models import table


class SteamMotor(Component):
    """None of its names is one that a built-in power unit has."""

    type = "steamMotor"
    role = "powerUnit"
    flanges = (Flange("shaft", "Crank"),)
    parameters = (Number("pull", 200, "At rest", "N.m"), Number("runaway", 1200, "Where it is gone", "rad/s"))

    def equations(self, m):
        m.inertia("shaft", 0.06)
        m.torque("shaft", self.opening(m) * m["pull"] * (1 - m.speed("shaft") / m["runaway"]), supplies=True)

    def opening(self, m):
        return pedal(m, THROTTLE)


class SteamMotorWithALever(SteamMotor):
    type = "steamMotorWithALever"
    signals = (Signal("throttle", "0 to 1"),)

    def opening(self, m):
        return clamp(m.signal("throttle"))


class Fan(Component):
    """Its names are an engine's."""

    type = "fanWithAnEnginesNames"
    flanges = (Flange("shaft", "Hub"),)
    parameters = (Number("idleRpm", 1e5, "", "rpm"), Number("redlineRpm", 1e5, "", "rpm"))

    def equations(self, m):
        m.torque("shaft", -m.speed("shaft") * (1 / m["idleRpm"] + 1 / m["redlineRpm"]))
        m.output("speed", m.speed_after("shaft"), "rad/s", "Of the hub")


def test_a_user_s_power_unit_drives_and_validates(tmp_path, undrawn):
    car = halfshaft.load("electric")
    car.parts["motor"].type, car.parts["motor"].values = "steamMotor", {}
    car.add("booster", "steamMotorWithALever", pull=5)
    car.add("fan", "fanWithAnEnginesNames")
    car.connect("fan.shaft", "booster.shaft", "motor.shaft")
    validation = halfshaft.validate(car, tmp_path)
    assert validation.passed, str(validation)
    sections = {section.name: section for section in validation.sections}
    assert {"drive", "launch", "cruise", "braking", "split-grip", "tractive-force"} <= sections.keys()
    assert "0-100 km/h" in sections["drive"].figures
    assert {"regeneration", "reverse"} <= validation.skipped.keys()
    with opened(tmp_path / "electric.fmu") as fmu:
        assert list(fmu.manifest.power_units) == ["motor", "booster"]
    assert all(row["booster.throttle"] == row["Throttle"] for row in table(tmp_path / "drive.csv"))


def test_a_second_path_between_shafts_leaves_one_wheel_off_the_ice():
    car = halfshaft.load("coupe")
    car.add("bridge", "plainClutch", maxTorque=100)
    car.connect("bridge.a", "RL.hub")
    car.connect("bridge.b", "RR.hub")
    assert icy_side(derive_manifest(derive(car, vehicle=True))) == ["RL", "FL"]


def test_it_names_each_part_s_variables(car):
    fmu = car("eight-speed")
    fmu.restart()
    box = fmu.manifest.gearbox
    assert (box.overlaps, set(box.table[1]), set(box.table[-1])) == (True, set("ABC"), set("ABD"))
    assert [fmu[name] for name in box.ratios[::7]] == pytest.approx([4.7143, 0.6667], abs=1e-4)
    assert fmu.manifest.frictions["RL"].slip == "WheelSpeed_RL"
    assert [(wheel.axle, wheel.side) for wheel in fmu.manifest.wheels.values()][::3] == [
        ("front", "left"),
        ("rear", "right"),
    ]


def repacked(path, change):
    """The automatic's FMU, with each file's bytes changed, or left out for None."""
    with zipfile.ZipFile(fmu_of("automatic", vehicle=True)) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            if (data := change(name, old.read(name))) is not None:
                new.writestr(name, data)
    return path


def test_an_fmu_without_one_gets_the_command_that_rebuilds_it(car, tmp_path):
    path = repacked(tmp_path / "old car.fmu", lambda name, data: None if name == MANIFEST_PATH else data)
    refused = run_cli("simulate", path, "-o", tmp_path / "run")
    assert refused.code != 0
    assert run_cli(*shlex.split(refused.err.partition("inside it: halfshaft ")[2])).code == 0
    with opened(tmp_path / "old car-rebuilt.fmu") as fmu:
        assert fmu.manifest == car("automatic").manifest


def test_an_fmu_without_a_description_is_no_source(tmp_path):
    path = repacked(tmp_path / "bare.fmu", lambda name, data: None if name == DESCRIPTION_PATH else data)
    with pytest.raises(halfshaft.InputError, match=r"bare\.fmu: holds no documentation/description"):
        halfshaft.load(path)
    path.write_text("not an archive")
    with pytest.raises(halfshaft.InputError, match=r"bare\.fmu: its description cannot be read"):
        halfshaft.load(path)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:99], lambda data: json.dumps(json.loads(data) | {"format": 2})]
)
def test_a_damaged_one_is_refused(tmp_path, damage):
    path = repacked(tmp_path / "bad.fmu", lambda name, data: damage(data) if name == MANIFEST_PATH else data)
    with pytest.raises(halfshaft.InputError, match=r"manifest\.json that is damaged"):
        halfshaft.simulate(path)
