"""Saving, restoring and resetting repeat the same bits."""

import json
import sys
from ctypes import byref
from pathlib import Path

import pytest

from tests.fmu.importer import RefusedError, Unit
from tests.fmu.programs import run

FRAME = 1 / 60


def launched(library):
    return Unit(library).start().set({"Throttle": 1, "GearRequest": 1}).step(FRAME, 120)


def shift_and_stop(unit):
    """The outputs every half second. The first steps rely on the inputs that the unit already has."""
    record = [unit.bits(), unit.step(FRAME, 30).bits()]
    unit.set({"GearRequest": 2})
    record += [unit.step(FRAME, 30).bits() for _ in range(12)]
    unit.set({"Throttle": 0, "Brake": 1})
    return record + [unit.step(FRAME, 30).bits() for _ in range(12)]


def test_a_rollback_across_a_shift_repeats_the_same_bits(car):
    unit = launched(car.library)
    state, time = unit.save(), unit.time
    first = shift_and_stop(unit)
    assert {float.fromhex(row["Gear"]) for row in first} >= {1, 2}
    assert shift_and_stop(unit.restore(state, time)) == first


def test_saving_and_rolling_back_at_every_step_changes_nothing(car):
    """As an iterating master does. Whatever the solver has cached from the rejected step must not show."""
    steady, iterated = launched(car.library), launched(car.library)
    state = iterated.save()
    for frame in range(600):
        inputs = {"GearRequest": 1 + (frame > 100), "Throttle": frame < 400, "Brake": frame >= 400}
        time = iterated.time
        iterated.must("fmi2GetFMUstate", byref(state))
        iterated.set({"Throttle": 0.3, "Brake": frame % 2, "GearRequest": -1}).step(0.013)
        iterated.restore(state, time).set(inputs).step(FRAME)
        steady.set(inputs).step(FRAME)
    assert iterated.bits() == steady.bits()


def test_a_state_goes_on_in_another_process(car, tmp_path):
    unit = launched(car.library)
    (tmp_path / "state").write_bytes(unit.serialized())
    command = (sys.executable, "-m", __name__, car.folder, tmp_path / "state", repr(unit.time))
    assert json.loads(run(*command, cwd=Path(__file__).parents[2])) == shift_and_stop(unit)


def test_a_state_holds_the_parameters(car):
    changed = (
        Unit(car.library).set({"gearbox.finalDrive": 5.0}).start().set({"Throttle": 1, "GearRequest": 1})
    )
    changed.step(FRAME, 120).set({"clutch.maxTorque": 40.0})  # not in force until the next step
    other = launched(car.library).load(changed.serialized(), changed.time)
    assert other["gearbox.finalDrive"] == 5.0
    assert shift_and_stop(other) == shift_and_stop(changed)


def test_a_state_from_before_initialization_can_be_restored(car):
    fresh = Unit(car.library).set({"InitialSpeed": 10.0})
    used = launched(car.library).load(fresh.serialized(), 0.0)
    assert shift_and_stop(used.start()) == shift_and_stop(fresh.start())


def test_restoring_recovers_from_an_error(car):
    unit = launched(car.library)
    state, time = unit.save(), unit.time
    with pytest.raises(RefusedError):
        unit.step(FRAME).set({"Throttle": float("nan")})
    assert shift_and_stop(unit.restore(state, time)) == shift_and_stop(launched(car.library))


def test_a_reset_equals_a_new_instance(car):
    unit = Unit(car.library).set({"gearbox.finalDrive": 5.0, "InitialSpeed": 9.0}).set_up(7.0, 30.0).start()
    shift_and_stop(unit)
    unit.must("fmi2Reset").time = 0.0
    assert unit.serialized() == Unit(car.library).serialized()
    unit.start().set({"Throttle": 1, "GearRequest": 1}).step(FRAME, 120)
    assert shift_and_stop(unit) == shift_and_stop(launched(car.library))
    unit.step(20.0)  # the stop time is gone too


def test_a_change_in_any_byte_is_refused(car):
    unit = launched(car.library)
    data = unit.serialized()
    for index in range(len(data)):
        with pytest.raises(RefusedError, match="damaged"):
            unit.load(data[:index] + bytes([data[index] ^ 1 << index % 8]) + data[index + 1 :], 0.0)


def test_a_state_of_the_wrong_size_or_fmu_is_refused(car, drivetrain):
    unit = launched(car.library)
    data = unit.serialized()
    for wrong in (data[:-1], data + b"\0", data[:3]):
        with pytest.raises(
            RefusedError, match=f"given {len(wrong)} bytes; a state of this FMU has {len(data)}"
        ):
            unit.load(wrong, 0.0)
    with pytest.raises(RefusedError, match="another FMU"):
        Unit(drivetrain.library).load(data, 0.0)
    with pytest.raises(RefusedError, match="another FMU"):
        Unit(drivetrain.library).restore(unit.save(), 0.0)


def test_two_fmus_of_one_name_share_a_process(car, drivetrain):
    assert (
        car.library.description.coSimulation.modelIdentifier
        == drivetrain.library.description.coSimulation.modelIdentifier
    )
    inputs = {"Throttle": 0.5, "GearRequest": 1}
    together = [Unit(fmu.library).start().set(inputs) for fmu in (car, drivetrain)]
    for _ in range(200):
        for unit in together:
            unit.step(FRAME)
    apart = [Unit(fmu.library).start().set(inputs).step(FRAME, 200) for fmu in (car, drivetrain)]
    assert [unit.bits() for unit in together] == [unit.bits() for unit in apart]
    assert together[0]["WheelAngle_FL"] != together[1]["WheelAngle_FL"]


if __name__ == "__main__":
    from tests.fmu.importer import Library

    folder, state_file, saved_at = sys.argv[1:]
    print(
        json.dumps(shift_and_stop(Unit(Library(folder)).load(Path(state_file).read_bytes(), float(saved_at))))
    )
