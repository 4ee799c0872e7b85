"""A housing takes a component's reaction, so that it can sit on a mount."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft import Description, InputError
from tests.components.benches import Bench, absorbed
from tests.support import Rig, fmu_of

pytestmark = pytest.mark.long

RATIO, ROTOR, BLOCK, SHAFT, MOUNT = 8, 0.05, 1.2, 9000, 20000


def add_mount(description, name, *housings, inertia=BLOCK, stiffness=MOUNT, damping=0):
    description.add(f"{name}Block", "inertia", inertia=inertia)
    description.add(name, "springDamper", stiffness=stiffness, damping=damping)
    description.add(f"{name}Frame", "ground")
    description.connect(f"{name}Block.a", f"{name}.a", *housings)
    description.connect(f"{name}.b", f"{name}Frame.shaft")


BENCH = Bench("housings")
BENCH.add("rotor", "inertia", inertia=ROTOR).add("drive", "torqueSource").add("gear", "gear", gearRatio=RATIO)
BENCH.add("shaft", "springDamper", stiffness=SHAFT).add("road", "ground").connect("shaft.b", "road.shaft")
BENCH.connect("drive.shaft", "rotor.a", "gear.input").connect("gear.output", "shaft.a")
add_mount(BENCH.description, "mount", "drive.housing", "gear.housing")
UNITS = {"combustionEngine": {}, "electricMotor": {}}
for kind in UNITS:
    BENCH.add(kind, kind).dynamometer(f"{kind}Load", f"{kind}.shaft").dynamometer(
        f"{kind}Cradle", f"{kind}.housing"
    )


def shuffle_frequencies():
    """In the angles of the rotor and the block. The output turns by rotor / RATIO + block · (1 − 1 / RATIO)."""
    output = np.array([1 / RATIO, 1 - 1 / RATIO])
    stiffness = SHAFT * np.outer(output, output) + np.diag([0, MOUNT])
    return np.sqrt(np.sort(np.linalg.eigvals(stiffness / [[ROTOR], [BLOCK]]))) / (2 * math.pi)


def test_shuffle_on_a_mount_has_the_frequencies_of_the_closed_form():
    run = BENCH.rig().record(8, ["shaft.torque"], {"drive.torque": 50})
    torque = run["shaft.torque"] - run["shaft.torque"].mean()
    spectrum = np.abs(np.fft.rfft(torque * np.hanning(len(torque)), 2**19))
    measured, expected = np.fft.rfftfreq(2**19, 0.001)[spectrum.argmax()], shuffle_frequencies()
    print(f"shuffle on a mount: {measured:.4f} Hz against {expected[0]:.4f}")
    assert measured == approx(expected[0], rel=0.002)
    assert expected[0] < 0.9 * math.sqrt(SHAFT / ROTOR) / RATIO / (2 * math.pi)
    found = [mode.frequency for mode in halfshaft.inspect(BENCH.description).modes]
    assert found == approx(expected, rel=1e-6)


@pytest.mark.parametrize("kind", UNITS)
def test_a_power_unit_pushes_back_on_its_housing_and_goes_by_the_speed_between_them(kind):
    def torques(shaft, housing):
        rig = BENCH.rig().run(
            0.5, {"Throttle": 1, f"{kind}Load.speed": shaft, f"{kind}Cradle.speed": housing}
        )
        return absorbed(rig, f"{kind}Load"), absorbed(rig, f"{kind}Cradle")

    torque, reaction = torques(550, 0)
    assert torque > 50
    assert reaction == approx(-torque)
    assert torques(750, 200) == approx((torque, reaction))


@pytest.mark.parametrize(
    ("preset", "housings"),
    [("hatchback", "engine gearbox front"), ("eight-speed", "engine converter tcu A B rear")],
)
def test_a_cars_mount_carries_the_torque_of_its_half_shafts(preset, housings):
    car = halfshaft.load(preset)
    add_mount(
        car, "mount", *(f"{name}.housing" for name in housings.split()), inertia=8, stiffness=6e4, damping=400
    )
    start, pedal = {"InitialSpeed": 12, "InitialGear": 2}, {"Throttle": 0.7, "GearRequest": 1}
    rig = Rig(fmu_of(car, vehicle=True), start)
    assert rig["mountBlock.speed"] == 0
    rig.run(6, pedal | {"Selector": 3, "GearRequest": 3}).run()
    driven = sum(rig[f"DriveTorque_{wheel}"] for wheel in ("FL", "FR", "RL", "RR"))
    assert rig["Gear"] == 3
    assert driven > 400
    assert -rig["mount.torque"] == approx(driven, rel=0.02)  # the rest speeds up the engine
    assert halfshaft.inspect(car).passed


def test_a_housing_that_would_take_nothing_is_refused():
    description = Description("idle")
    description.add("flywheel", "inertia", inertia=1)
    add_mount(description, "mount", "flywheel.housing")
    with pytest.raises(InputError, match=r"flywheel.housing is connected, but the component puts no torque"):
        halfshaft.inspect(description)
