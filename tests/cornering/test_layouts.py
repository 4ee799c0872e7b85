"""Other axles, what a description leaves out, and the assists in a turn."""

import json
import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft import Description, InputError
from halfshaft.model.derivation.derive import derive
from tests.cornering.cars import GRAVITY, description
from tests.support import Rig, fmu_of


def rolling(places, **tires):
    """A body on free wheels. `places` has each wheel's position, and `tires` some of their tires' other keys."""
    car = Description("rolling")
    car.add("body", "body", mass=3000, wheelbase=4, cgToFrontAxle=2, cgHeight=0.8, airDensity=0)
    for wheel, position in places.items():
        car.add(wheel, "wheel")
        car.add(f"tire{wheel}", "tire", position=position, rollingResistance=0, **tires.get(wheel, {}))
        car.connect(f"{wheel}.rim", f"tire{wheel}.hub")
        car.connect(f"tire{wheel}.road", "body.road")
    return car


PLACES = {"nose": 0, "ML": 0.3, "MR": 0.3, "RL": 0.8, "RR": 0.8, "RL2": 1, "RR2": 1}


@pytest.fixture(scope="module")
def odd():
    """One wheel leads, a second axle steers and is driven, and the last is narrower. All that is not stated is estimated."""
    narrow = {"RL2": {"lateralPosition": 0.5}, "RR2": {"lateralPosition": -0.5}}
    car = rolling(PLACES, ML={"steered": True}, MR={"steered": True}, **narrow)
    car.add("drive", "directDrive", maxWheelTorque=3000, maxWheelSpeed=175)
    car.add("axle", "differential")
    for ends in (("drive.shaft", "axle.input"), ("axle.output1", "ML.hub"), ("axle.output2", "MR.hub")):
        car.connect(*ends)
    car.add("abs", "antiLockBrakes", minSpeed=0.5)
    car.add("traction", "tractionControl")
    return fmu_of(car, cornering=True)


def test_four_axles_turn_as_their_single_track_model_does(odd):
    sides = np.array([0, 1, -1, 1, -1, 0.5, -0.5])
    rig = Rig(odd, {"InitialSpeed": 15}).run()
    positions, loads = np.array([*PLACES.values()]), [f"tire{wheel}.load" for wheel in PLACES]
    stiffness, arms = np.array([rig[name] for name in loads]) * [11, *[16] * 6], 2 - 4 * positions
    forces = stiffness * 0.02 * np.where(positions < 0.5, 1 - positions / 0.9, 0)  # about the tandem's middle
    assert rig.run(1e-3, {"Steer": 0.02})["YawRate"] / 1e-3 == approx(
        forces @ arms / (3000 * 2 * 2), rel=0.02
    )
    speed = rig.run(4)["Speed"]
    total, moment, second = (stiffness @ arms**power for power in range(3))
    balance = np.array([[total, moment + 3000 * speed**2], [moment, second]]) / speed
    assert rig["YawRate"] == approx(np.linalg.solve(balance, [forces.sum(), forces @ arms])[1], rel=5e-3)
    roll = -sides @ [rig[name] for name in loads] * 2.05 / 2
    assert roll == approx(3000 * rig["LateralAcceleration"] * 0.8, rel=1e-3)


def test_each_estimate_is_named_once_and_only_for_cornering(caplog):
    car = rolling({"FL": 0, "FR": 0, "RL": 1, "RR": 1}, FL={"corneringStiffness": 9, "steered": True})
    derive(car, vehicle=True)
    assert caplog.messages == []
    derive(car, vehicle=True, cornering=True)
    track, inertia, stiffness = caplog.messages
    assert "body.trackWidth is not given, so it is estimated as 0.57 of the wheelbase" in track
    assert "body.yawInertia is not given" in inertia
    assert "tireFR.corneringStiffness is not given" in stiffness and stiffness.endswith(
        "tireFR, tireRL, tireRR"
    )


def test_a_lone_wheel_is_in_the_middle_unless_it_is_given_a_side(caplog):
    car = rolling({"FL": 0, "FR": 0, "tail": 1})
    derive(car, vehicle=True, cornering=True)
    assert "body.road has only tiretail on its axle, so that is taken to be in the middle" in caplog.text
    with pytest.raises(InputError, match="do not pair left with right"):
        halfshaft.start(car, cornering=True, overrides={"tail.side": "left"})


def test_every_preset_states_what_cornering_needs():
    for name in halfshaft.presets()["drivetrains"]:
        for part in halfshaft.load(name).parts.values():
            needed = {"body": {"trackWidth", "yawInertia"}, "tire": {"corneringStiffness"}}.get(
                part.type, set()
            )
            assert needed <= part.values.keys(), name


def test_a_skidpad_file_gives_its_own(tmp_path):
    tire = {"corneringStiffness": 20, "peakSlipAngleDeg": 6, "falloffLat": 0.7}
    axles = [{"tire": tire | {"longitudinalFrictionRatio": 1.25}, "steered": True}, {"driven": False}]
    chassis = {"trackWidth": 1.4, "yawInertia": 1800}
    (path := tmp_path / "car.json").write_text(
        json.dumps({"chassis": chassis, "steering": {"ackermann": 0.5}, "axles": axles})
    )
    parts = halfshaft.load(path).parts
    assert (chassis | {"ackermann": 0.5}).items() <= parts["body"].values.items()
    assert (tire | {"lateralFrictionRatio": 0.8, "steered": True}).items() <= parts["tireFR"].values.items()
    assert "corneringStiffness" not in parts["tireRL"].values


def with_part(name, kind, flange, **values):
    car = description()
    car.add(name, kind, **values)
    car.connect(f"{name}.{flange}", "body.road")
    return car


def flywheel():
    rig = Description("rig")
    rig.add("disc", "inertia", inertia=1)
    return rig


FOUR, FIXED = {"FL": 0, "FR": 0, "RL": 1, "RR": 1}, {"steered": False}


@pytest.mark.parametrize(
    ("car", "message"),
    [
        (rolling({"RL": 1, "RR": 1}), "body.road has all its tires at one position"),
        (rolling({"FL": 0, "FR": 0, "a": 1, "b": 1}), "body.road has an axle whose tires do not pair left with right"),
        (rolling(FOUR, FL=FIXED, FR=FIXED), "body.road has no steered tire"),
        (rolling(FOUR, FL=FIXED, FR=FIXED, RL={"steered": True}, RR={"steered": True}), "Steer turns the front ones"),
        (rolling({}), "body.road has no tires"),
        (with_part("caravan", "trailer", "hitch", mass=900), "body.road pulls caravan, which can only go straight"),
        (with_part("spare", "coupledTire", "road"), "body.road has spare, a coupledTire, which has no side force"),
        (flywheel(), "has no wheels and no body, so it cannot corner"),
    ],
)  # fmt: skip
def test_what_cannot_corner_is_refused_with_its_cause(car, message):
    with pytest.raises(InputError, match=message):
        halfshaft.start(car, cornering=True)


def test_a_host_that_has_the_wheels_has_the_body_too():
    with pytest.raises(InputError, match="leave out --cornering"):
        halfshaft.start("coupe", cornering=True, wheels="host")


def test_the_assists_take_a_tight_turns_wheel_speeds_for_no_slip(odd):
    rig = Rig(odd, {"InitialSpeed": 4}).run(1, {"Steer": 0.6, "Throttle": 0.15})
    assert rig["WheelSpeed_MR"] > 1.4 * rig["WheelSpeed_RL"]
    assert rig["traction.share"] == 1
    assert rig.run(0.3, {"Throttle": 0, "Brake": 0.2})["abs.share_RL"] == 1


def test_anti_lock_brakes_keep_the_car_steerable(odd):
    def turned(floor):
        rig = Rig(odd, {"InitialSpeed": 25, "abs.floor": floor}).run(0.3, {"Brake": 1})
        assert -rig["body.acceleration"] > 0.7 * GRAVITY
        return rig.run(1.5, {"Steer": 0.12})["Heading"]

    assert turned(floor=0) > math.radians(10) > 5 * abs(turned(floor=1))
