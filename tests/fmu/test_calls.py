"""Every function in every state, and what the FMU logs."""

from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p, create_string_buffer

import pytest
from fmpy import fmi2

from tests.fmu.conformance import co_simulation_functions
from tests.fmu.importer import DISCARD, ERROR, OK, WARNING, RefusedError, Unit

STATES = ("instantiated", "initialization", "step complete", "terminated", "error")
LAST_SUCCESSFUL_TIME, TERMINATED = 2, 3

# One letter for each of STATES: + succeeds, ? is discarded, - is refused.
TABLE = {
    "fmi2SetDebugLogging": "+++++",
    "fmi2SetupExperiment": "+----",
    "fmi2EnterInitializationMode": "+----",
    "fmi2ExitInitializationMode": "-+---",
    "fmi2Terminate": "--+--",
    "fmi2Reset": "+++++",
    "fmi2GetReal": "+++++",
    "fmi2GetInteger": "+++++",
    "fmi2GetBoolean": "+++++",
    "fmi2GetString": "+++++",
    "fmi2SetReal": "+++--",
    "fmi2SetInteger": "+++--",
    "fmi2SetBoolean": "+++--",
    "fmi2SetString": "+++--",
    "fmi2GetFMUstate": "+++++",
    "fmi2SetFMUstate": "+++++",
    "fmi2FreeFMUstate": "+++++",
    "fmi2SerializedFMUstateSize": "+++++",
    "fmi2SerializeFMUstate": "+++++",
    "fmi2DeSerializeFMUstate": "+++++",
    "fmi2GetDirectionalDerivative": "-----",
    "fmi2SetRealInputDerivatives": "-----",
    "fmi2GetRealOutputDerivatives": "-----",
    "fmi2DoStep": "--+--",
    "fmi2CancelStep": "-----",
    "fmi2GetStatus": "--???",
    "fmi2GetRealStatus": "--+++",
    "fmi2GetIntegerStatus": "--???",
    "fmi2GetBooleanStatus": "--+++",
    "fmi2GetStringStatus": "--???",
}
WITHOUT_STATUS = {"fmi2GetVersion", "fmi2GetTypesPlatform", "fmi2Instantiate", "fmi2FreeInstance"}


def unit_in(state, library):
    unit = Unit(library)
    if state != "instantiated":
        unit.enter()
    if state in ("step complete", "terminated", "error"):
        unit.leave().step(0.01)
    if state == "terminated":
        unit.must("fmi2Terminate")
    if state == "error":
        assert unit.call("fmi2DoStep", unit.time, -1.0, 0) == ERROR
    unit.log.clear()
    return unit


def good_arguments(function, unit):
    def one(name):
        return byref(c_uint(unit.library.variables[name].valueReference)), 1

    real, whole, text = byref(c_double()), byref(c_int(1)), byref(c_char_p())
    state, data = unit.save(), unit.serialized()
    buffer = create_string_buffer(data, len(data))
    return {
        "fmi2SetDebugLogging": (1, 0, None),
        "fmi2SetupExperiment": (0, 0.0, 0.0, 1, 5.0),
        "fmi2GetReal": (*one("EngineRpm"), real),
        "fmi2GetInteger": (*one("Gear"), whole),
        "fmi2GetBoolean": (*one("WheelLocked_FL"), whole),
        "fmi2GetString": (None, 0, text),
        "fmi2SetReal": (*one("Throttle"), real),
        "fmi2SetInteger": (*one("GearRequest"), whole),
        "fmi2SetBoolean": (None, 0, whole),
        "fmi2SetString": (None, 0, text),
        "fmi2GetFMUstate": (byref(state),),
        "fmi2SetFMUstate": (state,),
        "fmi2FreeFMUstate": (byref(state),),
        "fmi2SerializedFMUstateSize": (state, byref(c_size_t())),
        "fmi2SerializeFMUstate": (state, buffer, len(data)),
        "fmi2DeSerializeFMUstate": (buffer, len(data), byref(c_void_p())),
        "fmi2GetDirectionalDerivative": (*one("EngineRpm"), *one("Throttle"), real, real),
        "fmi2SetRealInputDerivatives": (*one("Throttle"), whole, real),
        "fmi2GetRealOutputDerivatives": (*one("EngineRpm"), whole, real),
        "fmi2DoStep": (unit.time, 0.01, 0),
        "fmi2GetStatus": (0, whole),
        "fmi2GetRealStatus": (LAST_SUCCESSFUL_TIME, real),
        "fmi2GetIntegerStatus": (0, whole),
        "fmi2GetBooleanStatus": (TERMINATED, whole),
        "fmi2GetStringStatus": (1, text),
    }.get(function, ())


def test_the_table_covers_every_function():
    assert TABLE.keys() | WITHOUT_STATUS == co_simulation_functions()


@pytest.mark.parametrize("function", TABLE)
@pytest.mark.parametrize("state", STATES)
def test_a_call_in_a_state(function, state, car):
    unit = unit_in(state, car.library)
    expected = {"+": OK, "?": DISCARD, "-": ERROR}[TABLE[function][STATES.index(state)]]
    assert unit.call(function, *good_arguments(function, unit)) == expected
    if expected == ERROR:
        ((status, category, message),) = unit.log
        assert (status, category) == (ERROR, "logStatusError")
        assert message.startswith(f"{function} is not")
        assert unit.call("fmi2DoStep", unit.time, 0.01, 0) == ERROR
    else:
        assert unit.log == []


@pytest.mark.parametrize("state", STATES)
def test_the_functions_without_a_status_work_in_every_state(state, car):
    dll, unit = car.library.dll, unit_in(state, car.library)
    assert (dll.fmi2GetVersion(), dll.fmi2GetTypesPlatform()) == (b"2.0", b"default")
    other = Unit(car.library)
    dll.fmi2FreeInstance(unit.component)
    unit.component = None  # and freeing that does nothing
    assert other.start().step(0.01)["EngineRpm"] > 0


@pytest.mark.parametrize("function", TABLE)
def test_a_null_instance_is_refused(function, car):
    arguments = good_arguments(function, Unit(car.library))
    assert getattr(car.library.dll, function)(None, *arguments) == ERROR


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"guid": "{%s#}"}, "GUID is {%s##}"),
        ({"kind": fmi2.fmi2ModelExchange}, "co-simulation"),
        ({"name": b""}, "name"),
    ],
)
def test_a_bad_instantiation_is_refused_with_its_cause(fault, cause, car):
    unit = Unit(car.library, **fault)
    assert not unit.component
    assert cause in unit.log[0][2]


def test_an_importer_needs_no_logger(car):
    dll, guid = car.library.dll, car.library.description.guid.encode()
    for callbacks in (None, byref(fmi2.fmi2CallbackFunctions())):
        component = dll.fmi2Instantiate(b"silent", fmi2.fmi2CoSimulation, guid, None, callbacks, 0, 1)
        assert dll.fmi2Terminate(component) == ERROR
        assert dll.fmi2Reset(component) == OK
        dll.fmi2FreeInstance(component)


def test_discards_are_logged_on_request(car):
    unit = Unit(car.library).start()
    for category in car.library.description.logCategories:
        unit.must("fmi2SetDebugLogging", 1, 1, byref(c_char_p(category.name.encode())))
    assert unit.call("fmi2GetStatus", 0, byref(c_int())) == DISCARD
    assert [entry[:2] for entry in unit.log] == [(DISCARD, "logStatusDiscard")]
    assert unit.call("fmi2SetDebugLogging", 1, 1, byref(c_char_p(b"logNothing"))) == WARNING


def test_a_refusal_says_how_to_go_on(car):
    unit = unit_in("error", car.library)
    with pytest.raises(RefusedError, match="after an error; call fmi2Reset or fmi2SetFMUstate"):
        unit.step(0.01)
