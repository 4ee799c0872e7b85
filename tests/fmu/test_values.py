"""Setting and getting inputs, parameters and outputs."""

import math
import re
from ctypes import byref, c_double, c_uint

import pytest

from tests.fmu.importer import RefusedError, Unit
from tests.fmu.unpacked import Unpacked
from tests.support import fmu_of


def drive(unit):
    record = [unit.bits(), unit.set({"Throttle": 1, "GearRequest": 1}).step(0.01, 900).bits()]
    return [*record, unit.set({"Throttle": 0, "Brake": 0.6, "Handbrake": 1}).step(0.01, 200).bits()]


def test_parameters_set_before_or_during_initialization_equal_a_rebuild(car, tmp_path):
    """Every Real parameter of every component changes at once, ratios and table points included."""
    plain = Unit(car.library)
    real = [name for name in car.library.names("parameter") if car.library.variables[name].type == "Real"]
    changes = {name: 0.93 * plain[name] for name in real if "." in name and plain[name] != -1}
    assert len(changes) > 100
    rebuilt = Unpacked(fmu_of("hatchback", vehicle=True, overrides=changes), tmp_path)
    expected = drive(Unit(rebuilt.library).start())
    assert expected != drive(plain.start())

    assert drive(Unit(car.library).set(changes).start()) == expected
    during = Unit(car.library).enter()
    during.bits()  # as some importers do, which makes a start from the old values
    assert drive(during.set(changes).leave()) == expected


def test_outputs_follow_parameters_during_initialization(car):
    unit = Unit(car.library).enter()
    assert unit["Speed"] == 0
    assert unit.set({"InitialSpeed": 12.0})["Speed"] == 12
    assert unit.set({"tireRL.radius": 0.4})["WheelSpeed_RL"] == pytest.approx(30)


def test_an_input_set_before_initialization_holds(car):
    early = Unit(car.library).set({"Throttle": 1, "GearRequest": 1}).start().step(1.0)
    assert early["Speed"] > 1
    assert early.bits() == Unit(car.library).start().set({"Throttle": 1, "GearRequest": 1}).step(1.0).bits()


def test_setting_changes_no_output_until_the_next_step(drivetrain):
    library = drivetrain.library
    asked, unasked = (Unit(library).start().set({"Throttle": 0.5, "Brake": 0.1}).step(1.0) for _ in range(2))
    unasked.set(dict.fromkeys(library.names("input"), 1) | {"clutch.maxTorque": 1.0, "FL.brakeTorque": 1.0})
    assert unasked.bits() == asked.bits()


def test_a_tunable_parameter_acts_from_the_next_step(drivetrain):
    unit = Unit(drivetrain.library).set({"InitialWheelSpeed_RL": 100.0}).start().set({"Brake": 1})
    for torque in (600.0, 50.0):
        before = unit["WheelSpeed_RL"]
        unit.set({"RL.brakeTorque": torque}).step(0.1)
        assert before - unit["WheelSpeed_RL"] == pytest.approx(torque * 0.1 / unit["RL.inertia"])


def test_one_call_may_mix_inputs_parameters_and_outputs(car):
    def references(names):
        return (c_uint * len(names))(*(car.library.variables[name].valueReference for name in names)), len(
            names
        )

    unit, given = Unit(car.library).start(), {"Throttle": 0.25, "clutch.maxTorque": 99.0, "Brake": 0.5}
    unit.must("fmi2SetReal", *references(given), (c_double * 3)(*given.values()))
    unit.must("fmi2GetReal", *references(["EngineRpm", *given, "EngineRpm"]), read := (c_double * 5)())
    assert list(read) == pytest.approx([unit["engine.idleRpm"], *given.values(), unit["engine.idleRpm"]])


def test_a_clamped_input_reads_back_as_set(car):
    beyond, at_end = (Unit(car.library).start().set({"Throttle": value}).step(1.0) for value in (7.0, 1.0))
    assert beyond["Throttle"] == 7
    assert beyond.bits() == at_end.bits()


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("Throttle", math.nan, "Throttle is set to nan; it must be a finite number"),
        ("Brake", -math.inf, "Brake is set to -inf; it must be a finite number"),
        ("Grade", 2.0, "Grade is set to 2; it must be at least -1.5708 and at most 1.5708"),
        ("Selector", 4, "Selector is set to 4; it must be at least 0 and at most 3"),
        ("body.mass", 0.0, "body.mass is set to 0; it must be above 0"),
        ("body.mass", math.inf, "body.mass is set to inf; it must be a finite number"),
        ("tireFL.peakSlipRatio", 1.0, "tireFL.peakSlipRatio is set to 1; it must be above 0 and below 1"),
        ("gearbox.gears[2]", 0.0, "gearbox.gears[2] is set to 0; it must be"),
        ("EngineRpm", 1.0, "EngineRpm is an output"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value, cause, car):
    unit = Unit(car.library)
    before = unit[name]
    with pytest.raises(RefusedError, match=re.escape(cause)):
        unit.set({name: value})
    assert unit[name] == before


def test_a_fixed_parameter_is_refused_while_running(car):
    with pytest.raises(RefusedError, match=r"body\.mass is fixed; set it before fmi2ExitInitializationMode"):
        Unit(car.library).start().set({"body.mass": 900.0})


def test_a_rule_between_parameters_waits_until_they_are_all_set(car):
    Unit(car.library).set({"body.cgToFrontAxle": 3.0, "body.wheelbase": 5.0}).start()
    with pytest.raises(RefusedError, match=r"body\.cgToFrontAxle must be less than wheelbase"):
        Unit(car.library).set({"body.cgToFrontAxle": 3.0}).start()


def test_a_rule_broken_while_running_leaves_the_last_outputs(car):
    broken, sound = (Unit(car.library).start().set({"Throttle": 1}).step(1.0) for _ in range(2))
    with pytest.raises(RefusedError, match=r"shiftUpAt|shiftDownAt"):
        broken.set({"gearbox.shiftUpAt": 0.2}).step(0.1)
    assert broken.bits() == sound.bits()


def test_an_overflow_is_an_error_and_not_a_result(drivetrain):
    with pytest.raises(RefusedError, match="no longer finite"):
        Unit(drivetrain.library).start().set({"TireTorque_RL": 1e308}).step(10.0)


@pytest.mark.parametrize("function", ["fmi2GetReal", "fmi2SetReal"])
def test_a_bad_reference_is_refused_by_name(function, car):
    past_end, gear = len(car.library.variables), car.library.variables["GearRequest"].valueReference
    causes = {
        past_end: f"no variable has the value reference {past_end}",
        gear: "GearRequest .* is Integer, not Real",
    }
    for reference, cause in causes.items():
        with pytest.raises(RefusedError, match=cause):
            Unit(car.library).must(function, byref(c_uint(reference)), 1, byref(c_double()))
