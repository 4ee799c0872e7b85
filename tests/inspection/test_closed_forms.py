"""The derivation against closed forms worked out apart from it."""

import math

import pytest
from sympy import Matrix, Rational, diag

from halfshaft import inspect
from tests.inspection.models import all_wheel_drive, described, equal, front_drive, planetary_set, symbols
from tests.support import Rig, fmu_of


def test_front_drive():
    car = inspect(front_drive())
    fl, fr, rl, rr, engine, inner, outer, r = symbols(
        car, "I_FL I_FR I_RL I_RR I_engine I_gearbox_in I_gearbox_out r_gearbox"
    )
    quarter = (outer + r**2 * inner) / 4

    assert car.coordinates == ["FL", "FR", "RL", "RR", "engine"]
    assert equal(
        car.mass_matrix, diag(Matrix([[fl + quarter, quarter], [quarter, fr + quarter]]), rl, rr, engine)
    )
    assert equal(
        car.jacobian[car.constraints.index("clutch.friction"), :], Matrix([[r / 2, r / 2, 0, 0, -1]])
    )
    carrier = outer + r**2 * (engine + inner)
    assert equal(car.inertia("FL").formula, fl + fr + rl + rr + carrier)
    assert equal(car.inertia("engine").formula, (fl + fr + rl + rr + carrier) / r**2)
    # One wheel alone meets the other and the carrier in series.
    assert equal(car.inertia("FL", ["clutch"]).formula, fl + 1 / (1 / fr + 4 / carrier))
    assert equal(car.inertia("FL", ["clutch", "FR"]).formula, fl + carrier / 4)
    assert car.inertia("engine", []).formula == engine


def test_the_table_by_gear_gives_the_textbook_equivalent_mass():
    first, second, reverse, neutral = inspect(front_drive(rear_radius=0.4)).by_gear
    for row, gear, ratio in ((first, 1, 14), (second, 2, 8), (reverse, -1, -12), (neutral, 0, 0)):
        at_front = 1.1 + 1.2 + 0.07 + ratio**2 * (0.2 + 0.03)
        assert (row.gear, row.ratio) == (gear, pytest.approx(ratio))
        assert row.times_a_wheel == pytest.approx(0.2 * ratio**2 / 1.1)
        assert row.equivalent_mass == pytest.approx(1200 + at_front / 0.3**2 + (1.3 + 1.4) / 0.4**2)
    seen = inspect(front_drive(rear_radius=0.4), 2, vehicle=True).inertia("body")
    assert (seen.value, seen.unit) == (pytest.approx(second.equivalent_mass), "kg")
    assert seen.shares["engine"] == pytest.approx(0.2 * (8 / 0.3) ** 2)


def test_in_neutral_the_input_shaft_turns_with_the_engine():
    assert inspect(front_drive(), 0).inertia("engine").shares == pytest.approx(
        {"engine": 0.2, "gearbox": 0.03}
    )


def test_all_wheel_drive_with_an_uneven_split():
    car = inspect(all_wheel_drive())
    s, front, rear, r, inner, outer = symbols(
        car, "s_center i_front i_rear r_gearbox I_gearbox_in I_gearbox_out"
    )
    own = symbols(car, "I_FL I_FR I_RL I_RR I_engine")
    shaft = Matrix([s * front / 2, s * front / 2, (1 - s) * rear / 2, (1 - s) * rear / 2, 0])

    assert equal(car.speeds["gearbox.input"], r * shaft.dot(car.free_speeds))
    assert equal(car.mass_matrix, diag(*own) + (outer + r**2 * inner) * shaft * shaft.T)
    assert equal(
        car.jacobian[car.constraints.index("center.lock"), :], Matrix([[front, front, -rear, -rear, 0]]) / 2
    )
    geared = outer + r**2 * (inner + own[4])
    assert equal(car.inertia("FL").formula, sum(own[:4]) + geared * (s * front + (1 - s) * rear) ** 2)
    # With the centre locked, the rear axle turns at front/rear times the front's speed.
    locked = car.inertia("FL", ["clutch", "center", "front", "rear"])
    assert equal(
        locked.formula, own[0] + own[1] + (own[2] + own[3]) * (front / rear) ** 2 + geared * front**2
    )

    numbers = inspect(all_wheel_drive(), gear=2)
    assert numbers.mass_matrix[0, 2] == pytest.approx(
        (0.07 + 64 * 0.03) * (0.35 * 1.1 / 2) * (0.65 * 1.3 / 2)
    )
    assert float(car.mass_matrix[0, 2].subs(car.values | {r: 8})) == pytest.approx(numbers.mass_matrix[0, 2])


def test_a_planetary_set():
    gear = inspect(planetary_set())
    sun, ring, carrier, k = symbols(gear, "I_sun I_ring I_carrier i_set")
    w_ring, w_carrier = gear.free_speeds

    assert gear.coordinates == ["ring", "carrier"]
    assert equal(gear.speeds["set.sun"], (1 + k) * w_carrier - k * w_ring)
    coupling = -k * (1 + k) * sun
    assert equal(
        gear.mass_matrix, Matrix([[ring + k**2 * sun, coupling], [coupling, carrier + (1 + k) ** 2 * sun]])
    )
    assert equal(gear.inertia("sun", ["band"]).formula, sun + carrier / (1 + k) ** 2)
    assert equal(gear.inertia("sun", ["direct"]).formula, sun + ring + carrier)
    assert equal(gear.inertia("sun", []).formula, sun + 1 / (k**2 / ring + (1 + k) ** 2 / carrier))


def test_the_8x8():
    truck = inspect("truck", overrides={"rearBogie.diffTorqueSplit": 0.45})
    s, b, r, inner, outer = symbols(truck, "s_center s_rearBogie r_gearbox I_gearbox_in I_gearbox_out")
    half = Rational(1, 2)
    shares = [s * half, s * half, (1 - s) * b, (1 - s) * (1 - b)]
    axles = [
        share * ratio
        for share, ratio in zip(shares, symbols(truck, "i_axle1 i_axle2 i_axle3 i_axle4"), strict=True)
    ]
    shaft = Matrix([axle / 2 for axle in axles for _ in "LR"] + [0])
    own = symbols(truck, "I_FL1 I_FR1 I_FL2 I_FR2 I_RL3 I_RR3 I_RL4 I_RR4 I_engine")

    assert equal(truck.mass_matrix, diag(*own) + (outer + r**2 * inner) * shaft * shaft.T)
    assert equal(truck.inertia().formula, sum(own[:8]) + (outer + r**2 * (inner + own[8])) * sum(axles) ** 2)
    assert truck.passed


@pytest.mark.parametrize("locked", [[], ["clutch"], ["front"], ["center"], ["clutch", "center", "RL"]])
@pytest.mark.parametrize("flange", ["FL.hub", "gearbox.output"])
def test_formula_and_value_are_the_response_to_a_unit_torque_under_the_locks(flange, locked):
    """Solves M a = t + Jᵀ f with J a = 0, as a textbook would."""
    car = inspect(all_wheel_drive())
    seen = car.inertia(flange, locked)
    mass = car.mass_matrix.subs(car.values)
    rows = car.jacobian.extract([car.constraints.index(name) for name in seen.locked], list(range(5))).subs(
        car.values
    )
    torque = Matrix([car.speeds[flange]]).jacobian(car.free_speeds).subs(car.values).T
    system = mass.row_join(rows.T).col_join(rows.row_join(Matrix.zeros(len(locked))))
    expected = float(1 / torque.dot(system.solve(torque.col_join(Matrix.zeros(len(locked), 1)))[:5]))

    assert seen.value == pytest.approx(expected) == sum(seen.shares.values())
    assert float(seen.formula.subs(car.values)) == pytest.approx(expected)


def test_the_compiled_fmu_accelerates_as_the_reflected_inertia_says():
    rig = Rig(fmu_of("hatchback"), {"Throttle": 0})
    rig.run(0.1, {"Selector": 1})
    rig.run(0.5, {"TireTorque_FL": 10})
    seen = inspect("hatchback", gear=0).inertia("FL", [])
    assert rig["WheelSpeed_FL"] == pytest.approx(10 * 0.5 / seen.value, rel=1e-6)


def test_an_input_chooses_low_range():
    overrides = {"range.gearRatios": [1, 2.5]}
    high, low = (inspect("offroader", inputs={"range.mode": mode}, overrides=overrides) for mode in (0, 1))
    assert low.by_gear[0].power_units == pytest.approx(2.5**2 * high.by_gear[0].power_units)


def test_redundant_constraints_name_what_they_follow_from():
    redundant = inspect(all_wheel_drive()).redundant
    assert redundant["front.lock"] == ["FL.brake", "FR.brake"]
    assert redundant["center.lock"] == ["FL.brake", "FR.brake", "RL.brake", "RR.brake"]
    assert inspect(planetary_set()).redundant == {}


@pytest.mark.parametrize(("kind", "play"), [("springDamper", {}), ("backlash", {"gap": 0.1})])
def test_two_inertias_on_a_geared_spring_have_the_closed_form_frequency(kind, play):
    components = {
        "rotor": ("inertia", {"inertia": 0.1}),
        "gear": ("gear", {"gearRatio": 3}),
        "shaft": (kind, {"stiffness": 5000, "damping": 4, **play}),
        "load": ("inertia", {"inertia": 2}),
    }
    (mode,) = inspect(
        described("rig", components, "rotor.b gear.input, gear.output shaft.a, shaft.b load.a")
    ).modes
    reduced = 1 / (1 / 0.9 + 1 / 2)
    assert mode.frequency == pytest.approx(math.sqrt(5000 / reduced) / math.tau)
    assert mode.damping_ratio == pytest.approx(4 / (2 * math.sqrt(5000 * reduced)))
    assert mode.inertias == pytest.approx({"rotor": reduced / 0.9, "load": reduced / 2})


@pytest.mark.parametrize("vehicle", [False, True])
def test_a_car_shuffles_against_its_mass_in_each_gear(vehicle):
    car = front_drive()
    car.add("propeller", "springDamper", stiffness=9000)
    car.connections.remove(["gearbox.output", "front.input"])
    car.connect("gearbox.output", "propeller.a")
    car.connect("propeller.b", "front.input")
    road = 1.1 + 1.2 + 1.3 + 1.4 + 1200 * 0.3**2
    expected = [math.sqrt(9000 * (1 / (0.07 + 0.23 * ratio**2) + 1 / road)) / math.tau for ratio in (14, 8)]
    assert [mode.frequency for mode in inspect(car, vehicle=vehicle).modes] == pytest.approx(expected)


def test_an_imposed_speed_is_a_wall_to_a_spring():
    components = {
        "dyno": ("speedSource", {}),
        "flange": ("inertia", {"inertia": 1}),
        "shaft": ("springDamper", {"stiffness": 800}),
        "load": ("inertia", {"inertia": 2}),
    }
    (mode,) = inspect(described("rig", components, "dyno.shaft flange.a shaft.a, shaft.b load.a")).modes
    assert mode.frequency == pytest.approx(math.sqrt(800 / 2) / math.tau)


def test_a_locker_is_a_spring_only_while_it_is_closed():
    components = {
        "axle": ("differential", {"diffType": ["open", "locked"], "lockSpring": 800, "friction": 1}),
        "left": ("inertia", {"inertia": 1}),
        "right": ("inertia", {"inertia": 3}),
    }
    axle = described("axle", components, "axle.output1 left.a, axle.output2 right.a")
    assert inspect(axle).modes == []
    (mode,) = inspect(axle, inputs={"axle.mode": 1}).modes
    assert mode.frequency == pytest.approx(math.sqrt(800 * (1 + 1 / 3)) / math.tau)


def test_frequencies_without_a_body_say_that_the_wheels_are_off_the_ground():
    components = {
        "rotor": ("inertia", {"inertia": 1}),
        "shaft": ("springDamper", {"stiffness": 800}),
        "RL": ("wheel", {"inertia": 1}),
    }
    rig = described("rig", components, "rotor.b shaft.a, shaft.b RL.hub")
    lifted, on_road = inspect(rig), inspect(rig, vehicle=True)
    assert lifted.modes[0].frequency == pytest.approx(math.sqrt(800 * 2) / math.tau)
    assert "off the ground" in " ".join(str(lifted).split())
    assert "carry the body" in " ".join(str(on_road).split())
