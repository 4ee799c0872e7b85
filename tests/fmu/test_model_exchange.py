"""Model Exchange is a sampled model with the motion of co-simulation."""

from itertools import pairwise

import fmpy
import numpy as np
import pytest

import halfshaft
from tests.fmu.importer import CO_SIMULATION, MODEL_EXCHANGE, RefusedError, Unit

H = 0.001
# Each row holds until the next.
PEDALS = [(0.0, 1.0, 0.0), (0.75, 0.25, 0.0), (1.0, 0.0, 1.0), (1.25, 0.0, 1.0)]


@pytest.fixture(params=[2, 3])
def both(request, offering_both):
    return offering_both[request.param]


def sampled(fmu):
    unit = Unit(fmu.library, kind=MODEL_EXCHANGE).set({"Throttle": 1.0}).start()
    assert unit.update() == H
    return unit


def stepped(fmu, count):
    return Unit(fmu.library, kind=CO_SIMULATION).set({"Throttle": 1.0}).start().step(H, count)


def motion_in_fmpy(fmu, **options):
    rows = [(time, *held[1:]) for held, following in pairwise(PEDALS) for time in (held[0], following[0])]
    inputs = np.array(rows, [("time", float), ("Throttle", float), ("Brake", float)])
    names = ["Speed", "EngineRpm", "Distance"]
    result = fmpy.simulate_fmu(
        str(fmu.folder),
        False,
        stop_time=1.25,
        output_interval=H,
        record_events=False,
        input=inputs,
        output=names,
        **options,
    )
    return np.array([result[name] for name in ["time", *names]])


@pytest.mark.parametrize("solver", ["Euler", "CVode"])
def test_fmpys_solvers_give_the_motion_of_co_simulation(solver, both, car):
    expected = motion_in_fmpy(car)
    assert expected[1].max() > 2 > expected[1, -1]
    assert motion_in_fmpy(both, fmi_type="ModelExchange", solver=solver) == pytest.approx(expected, abs=1e-9)


def test_a_substep_is_taken_once_however_the_events_fall(both):
    unit = sampled(both)
    assert [unit.event_at(time) for time in (1e-10, 0.4 * H, H - 1e-12, H + 1e-12)] == [H, H, 2 * H, 2 * H]
    assert unit.event_at(500.5 * H) == 501 * H  # an importer that has missed events
    assert unit.bits() == stepped(both, 500).bits()


def test_a_substep_uses_what_was_set_at_its_start(both):
    """As OpenModelica does it: parameters after initialization, and inputs after the event."""
    late = {"body.mass": 2000.0, "InitialSpeed": 10.0}
    unit = sampled(both)
    api = unit.api
    unit.must(f"{api}EnterContinuousTimeMode").set(late)
    assert unit["Speed"] == 10
    expected = Unit(both.library, kind=CO_SIMULATION).set(late | {"Throttle": 1.0}).start()
    for count in range(1, 50):
        assert unit.set({"Brake": count / 50})["Speed"] == expected["Speed"]
        unit.must(f"{api}SetTime", (count - 0.5) * H).set({"Brake": 1.0})
        unit.must(f"{api}SetTime", count * H).must(f"{api}EnterEventMode").set(
            {"body.dragCoefficient": 1.0 * count}
        )
        unit.update()
        unit.must(f"{api}EnterContinuousTimeMode")
        expected.set({"Brake": count / 50}).step(H).set({"body.dragCoefficient": 1.0 * count})
    assert unit.bits() == expected.bits()
    with pytest.raises(RefusedError, match=r"body\.mass is fixed"):
        unit.set(late)


@pytest.mark.parametrize("is_set_first", [False, True])
@pytest.mark.parametrize("solver_steps", [1, 3])
def test_a_ramp_may_be_set_before_the_time_or_after_it(is_set_first, solver_steps, both):
    rolling = {"InitialSpeed": 10.0}
    unit, expected = (
        Unit(both.library, kind=kind).set(rolling).start() for kind in (MODEL_EXCHANGE, CO_SIMULATION)
    )
    api, slope = unit.api, 50  # of the pedal, 1/s
    for count in range(10):
        unit.update()
        unit.must(f"{api}EnterContinuousTimeMode")
        for time in np.linspace(count * H, (count + 1) * H, solver_steps + 1)[1:]:
            if is_set_first:
                unit.set({"Brake": round(slope * time, 9)}).must(f"{api}SetTime", time)
            else:
                unit.must(f"{api}SetTime", time).set({"Brake": round(slope * time, 9)})
            assert unit["Speed"] == expected["Speed"]
        unit.must(f"{api}EnterEventMode")
        expected.set({"Brake": round(slope * count * H, 9)}).step(H)
    unit.update()
    assert unit.bits() == expected.bits()


def test_no_substep_is_taken_past_the_stop_time(both):
    unit = Unit(both.library, kind=MODEL_EXCHANGE).set({"Throttle": 1.0}).enter(stop=10 * H).leave()
    unit.update()
    unit.must(f"{unit.api}EnterContinuousTimeMode").must(f"{unit.api}SetTime", 1.0)  # a solver may look ahead
    unit.must(f"{unit.api}SetTime", 10 * H + 1e-12).must(f"{unit.api}EnterEventMode").update()
    with pytest.raises(RefusedError, match=r"the event is at 0\.011 s, past the stop time, 0\.01 s"):
        unit.event_at(11 * H)
    assert unit.bits() == stepped(both, 10).bits()


def test_a_tunable_parameter_moves_no_output_before_the_next_substep(both):
    rolling = {"InitialSpeed": 20.0, "InitialGear": 3}
    unit, expected = (
        Unit(both.library, kind=kind).set(rolling).start() for kind in (MODEL_EXCHANGE, CO_SIMULATION)
    )
    first, tuned = unit.bits(), {"body.dragCoefficient": 0.9}
    assert Unit(both.library).set(rolling | tuned).start().bits() != first
    assert unit.set(tuned).bits() == first
    unit.update()
    unit.event_at(H)
    assert unit.bits() == expected.set(tuned).step(H).bits()


def test_fmi_3_declares_what_a_late_fixed_parameter_moves(offering_both):
    library = offering_both[3].library
    unit = Unit(library, kind=MODEL_EXCHANGE).start()
    first = unit.bits()
    moved = {name for name, bits in unit.set({"InitialSpeed": 10.0}).bits().items() if bits != first[name]}
    cause = library.variables["InitialSpeed"]
    assert "Speed" in moved
    assert moved <= {
        output.variable.name for output in library.description.outputs if cause in output.dependencies
    }


def test_a_saved_state_goes_on_alike_but_only_in_its_own_interface(both):
    unit = sampled(both)
    unit.event_at(100 * H)
    state = unit.save()
    other = sampled(both).restore(state, 0)
    assert other.event_at(200 * H) == 201 * H
    assert other.bits() == stepped(both, 200).bits()
    with pytest.raises(RefusedError, match="state of an instance for Model Exchange"):
        stepped(both, 1).restore(state, 0)


# One letter for each state: instantiated, initialization, event, continuous time, terminated, and then a step complete.
TABLE = {
    "SetTime": "++++--",
    "EnterEventMode": "--++--",
    "update": "--+---",
    "EnterContinuousTimeMode": "--+---",
    "step": "-----+",
    "Terminate": "--++-+",
    "leave": "-+----",
    "Reset": "++++++",
}


@pytest.mark.parametrize("call", TABLE)
def test_a_call_in_each_state(call, both):
    api = f"fmi{both.library.version}"
    way = [
        Unit.enter,
        Unit.leave,
        lambda u: u.must(f"{api}EnterContinuousTimeMode"),
        lambda u: u.must(f"{api}Terminate"),
    ]
    found = ""
    for state in range(6):
        unit = stepped(both, 1) if state == 5 else Unit(both.library, kind=MODEL_EXCHANGE)
        for advance in way[: state % 5]:
            advance(unit)
        arguments = [H] * (call in ("SetTime", "step"))
        try:
            getattr(unit, call)(*arguments) if call.islower() else unit.must(api + call, *arguments)
            found += "+"
        except RefusedError as error:
            found += "-" if "is not allowed" in str(error) else "?"
    assert found == TABLE[call]


def test_the_usual_fmu_offers_co_simulation_alone(car):
    assert (car.library.description.fmiVersion, car.library.description.modelExchange) == ("2.0", None)


def test_openmodelica_is_given_no_boolean(offering_both):
    variables = offering_both[2].library.variables
    assert "Boolean" not in {variable.type for variable in variables.values()}
    assert (variables["engine.running"].min, variables["engine.running"].max) == ("0", "1")


def test_the_wrapper_has_a_flange_for_each_wheel_and_spares_a_users_file(tmp_path):
    """tests/benchmarks/importers.py runs it in OpenModelica."""
    path = halfshaft.build("traffic", tmp_path / "car.fmu", interface="model-exchange", modelica=True)
    wrapper = (tmp_path / "car.mo").read_text()
    wheels = [name for name, part in halfshaft.load("traffic").parts.items() if part.type == "wheel"]
    assert all(f"Flange_b flange_{wheel};" in wrapper for wheel in wheels) and wheels
    with pytest.raises(halfshaft.InputError, match="offers only Model Exchange"):
        halfshaft.start(path)
    (tmp_path / "car.mo").write_text("model Mine end Mine;")
    with pytest.raises(halfshaft.InputError, match="is not a wrapper that Halfshaft wrote"):
        halfshaft.build("traffic", path, modelica=True)
