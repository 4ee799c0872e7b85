"""Coast-down coefficients, test mass and a trailer, on four free wheels."""

import math

import pytest
from pytest import approx

import halfshaft
from halfshaft.model.base.errors import InputError
from halfshaft.model.derivation.derive import derive
from tests.support import Rig, fmu_of

GRAVITY, WHEELS = 9.80665, ("FL", "FR", "RL", "RR")
TURNING_MASS = 4 * 1.5 / 0.31**2
TRAILER = {
    "mass": 700,
    "dragArea": 1.6,
    "rollingResistance": 0.02,
    "brakeForce": 3000,
    "noseShare": 0.08,
    "hitchHeight": 0.45,
    "hitchOverhang": 1.2,
}


def cart(trailer=None, **body):
    description = halfshaft.Description("cart")
    description.add("body", "body", **body)
    for wheel in WHEELS:
        description.add(wheel, "wheel", brakeTorque=0)
        description.add(f"tire{wheel}", "tire", position=int(wheel[0] == "R"))
        description.connect(f"{wheel}.rim", f"tire{wheel}.hub")
        description.connect(f"tire{wheel}.road", "body.road")
    if trailer:
        description.add("trailer", "trailer", **trailer)
        description.connect("trailer.hitch", "body.road")
    return description


@pytest.mark.parametrize(
    ("body", "mass", "a", "b", "c"),
    [
        ({"roadLoadA": 120, "roadLoadB": 3, "roadLoadC": 0.4, "testMass": 1500}, 1500, 120, 3, 0.4),
        ({"epaRoadLoad": [30, -0.1, 0.02], "epaTestWeight": 3500}, 1587.573, 133.4466, -0.995039, 0.445168),
        ({"wltpRoadLoad": [100, 0.5, 0.03], "mass": 1400}, 1400, 100, 1.8, 0.3888),
    ],
)
def test_a_coast_down_follows_its_coefficients_alone_and_ends_at_rest(body, mass, a, b, c):
    rig = Rig(fmu_of(cart(**body), vehicle=True), {"InitialSpeed": 35}, step=0.005).run(40)
    root = math.sqrt(4 * a * c - b**2)
    angle = math.atan((2 * c * 35 + b) / root) - root * 40 / (2 * (mass + TURNING_MASS))
    speed = (root * math.tan(angle) - b) / (2 * c)
    assert rig["Speed"] == approx(speed, rel=1e-4)
    assert rig["body.roadLoad"] == approx(a + b * speed + c * speed**2, rel=1e-3)
    assert rig.run(400)["Speed"] == approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"epaRoadLoad": [30, 0.1]}, "body.epaRoadLoad must hold three numbers"),
        ({"wltpRoadLoad": [100, 0, -1]}, "must not end with a negative term"),
        (
            {"wltpRoadLoad": [100, 0, 1], "roadLoadA": 9},
            "body.roadLoadA states the road load as wltpRoadLoad does",
        ),
        ({"testMass": 900, "epaTestWeight": 2000}, "give only one of them"),
    ],
)
def test_a_road_load_that_makes_no_sense_is_refused(body, message):
    with pytest.raises(InputError, match=message):
        derive(cart(**body), vehicle=True)


@pytest.mark.parametrize(("grade", "brake"), [(0, 0), (0.2, 0), (-0.1, 0.6)])
def test_a_trailer_adds_its_mass_and_resistance_and_moves_load_through_the_hitch(grade, brake):
    start = {"InitialSpeed": 25, "body.dragCoefficient": 0, "body.airDensity": 1.1}
    rig = Rig(fmu_of(cart(TRAILER), vehicle=True), start).run(1, {"Grade": grade, "Brake": brake})
    down, along = GRAVITY * math.cos(grade), GRAVITY * math.sin(grade)
    nose = 0.08 * 700 * down
    towed = 0.02 * 0.92 * 700 * down + 0.5 * 1.1 * 1.6 * rig["Speed"] ** 2 + 3000 * brake
    acceleration = -(towed + 0.012 * (1300 * down + nose) + 2000 * along) / (2000 + TURNING_MASS)
    pull = towed + 700 * (acceleration + along)
    rear = (1300 * (down * 1.15 + (acceleration + along) * 0.5) + nose * (2.6 + 1.2) + pull * 0.45) / 2.6
    assert rig["body.acceleration"] == approx(acceleration, rel=1e-3)
    assert rig["trailer.hitchForce"] == approx(pull, rel=1e-3)
    assert 2 * rig["tireRL.load"] == approx(rear, rel=1e-4)
    assert 2 * rig["tireFL.load"] == approx(1300 * down + nose - rear, rel=1e-4)
