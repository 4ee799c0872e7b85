"""An importer that hides nothing: FMPy loads the library, and each call's status and messages are kept."""

import math
from contextlib import suppress
from ctypes import (
    CFUNCTYPE,
    byref,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint,
    c_void_p,
    cast,
    create_string_buffer,
)

import fmpy
from fmpy import fmi2, fmi3

from halfshaft.fmu.toolchain.platforms import library_here

OK, WARNING, DISCARD, ERROR = range(4)
MODEL_EXCHANGE, CO_SIMULATION = range(2)

_C_TYPES = {"Real": c_double, "Integer": c_int, "Boolean": c_int, "Float64": c_double, "Int32": c_int}

# ctypes has no variadic callbacks. The FMU passes no arguments, so none are needed.
_LOGGER = CFUNCTYPE(None, c_void_p, c_char_p, c_int, c_char_p, c_char_p)


class RefusedError(Exception):
    pass


class Library:
    def __init__(self, folder):
        self.description = described = fmpy.read_model_description(folder, validate=False)
        self.variables = {variable.name: variable for variable in described.modelVariables}
        self.version = int(described.fmiVersion[0])
        identifier = (described.coSimulation or described.modelExchange).modelIdentifier
        loaders = [fmi2.FMU2Slave] * bool(described.coSimulation) + [fmi2.FMU2Model] * bool(
            described.modelExchange
        )
        self._loaded = [
            loader(
                guid=described.guid,
                modelIdentifier=identifier,
                unzipDirectory=str(folder),
                libraryPath=str(library_here(folder, identifier)),
            )
            for loader in (loaders if self.version == 2 else [fmi3.FMU3Slave])
        ]
        self.dll = self._loaded[0].dll
        for other in self._loaded[1:]:  # FMPy declares the functions of one interface at a time
            vars(self.dll).update({name: f for name, f in vars(other.dll).items() if name.startswith("fmi")})

    def names(self, causality):
        return [name for name, variable in self.variables.items() if variable.causality == causality]


class Unit:
    """One instance. `call` returns a status; the other methods raise `RefusedError` with the message."""

    def __init__(self, library, *, guid=None, kind=None, name=b"unit", step_finished=None):
        self.library, self.api = library, f"fmi{library.version}"
        self.time = 0.0
        self.log = log = []
        guid = (guid or library.description.guid).encode()
        if kind is None:
            kind = CO_SIMULATION if library.description.coSimulation else MODEL_EXCHANGE
        if library.version == 2:
            self._logger = _LOGGER(
                lambda _, __, status, topic, form: log.append((status, topic.decode(), (form % ()).decode()))
            )
            self._callbacks = fmi2.fmi2CallbackFunctions(
                logger=cast(self._logger, fmi2.fmi2CallbackLoggerTYPE)
            )
            if step_finished:
                self._callbacks.stepFinished = fmi2.fmi2StepFinishedTYPE(step_finished)
                self._callbacks.componentEnvironment = id(self)
            self.component = library.dll.fmi2Instantiate(name, kind, guid, None, byref(self._callbacks), 0, 0)
            return
        self._logger = fmi3.fmi3LogMessageCallback(
            lambda _, status, topic, text: log.append((status, topic.decode(), text.decode()))
        )
        if kind == MODEL_EXCHANGE:
            self.component = library.dll.fmi3InstantiateModelExchange(
                name, guid, None, 0, 0, None, self._logger
            )
        else:
            self.component = library.dll.fmi3InstantiateCoSimulation(
                name,
                guid,
                None,
                0,
                0,
                0,
                0,
                None,
                0,
                None,
                self._logger,
                fmi3.fmi3IntermediateUpdateCallback(),
            )

    def __del__(self):
        with suppress(AttributeError):
            self.call(f"{self.api}FreeInstance")

    def call(self, function, *arguments):
        return getattr(self.library.dll, function)(self.component, *arguments)

    def must(self, function, *arguments):
        if self.call(function, *arguments) != OK:
            raise RefusedError(self.log[-1][2])
        return self

    def _access(self, verb, name, value=0):
        variable = self.library.variables[name]
        kind = c_bool if (variable.type, self.library.version) == ("Boolean", 3) else _C_TYPES[variable.type]
        size = math.prod(variable.shape or ())
        cells = (kind * size)(*(value if isinstance(value, list) else [value]))
        counted = [size] * (self.library.version == 3)
        self.must(
            f"{self.api}{verb}{variable.type}", byref(c_uint(variable.valueReference)), 1, cells, *counted
        )
        return list(cells) if variable.shape else cells[0]

    def __getitem__(self, name):
        return self._access("Get", name)

    def set(self, values):
        for name, value in values.items():
            self._access("Set", name, value)
        return self

    def set_up(self, start=0.0, stop=None):
        self.time = start
        return self.must("fmi2SetupExperiment", 0, 0.0, start, stop is not None, stop or 0.0)

    def enter(self, stop=None):
        if stop is not None and self.library.version == 2:
            self.set_up(self.time, stop)
        experiment = (0, 0.0, self.time, stop is not None, stop or 0.0)
        return self.must(f"{self.api}EnterInitializationMode", *experiment * (self.library.version == 3))

    def leave(self):
        return self.must(f"{self.api}ExitInitializationMode")

    def start(self):
        return self.enter().leave()

    def step(self, size, count=1):
        results = [byref(kind()) for kind in (c_bool, c_bool, c_bool, c_double)] * (self.library.version == 3)
        for _ in range(count):
            self.must(f"{self.api}DoStep", self.time, size, 0, *results)
            self.time += size
        return self

    def update(self):
        """In event mode. Returns the time of the next event."""
        if self.library.version == 2:
            self.must("fmi2NewDiscreteStates", byref(info := fmi2.fmi2EventInfo()))
            return info.nextEventTime
        self.must("fmi3UpdateDiscreteStates", *(byref(c_bool()) for _ in range(5)), byref(time := c_double()))
        return time.value

    def event_at(self, time):
        """From event mode to event mode. Returns the time of the next event."""
        self.must(f"{self.api}EnterContinuousTimeMode").must(f"{self.api}SetTime", time)
        return self.must(f"{self.api}EnterEventMode").update()

    def bits(self):
        """Every output, written so that equal means the same bits."""
        return {name: float(self[name]).hex() for name in self.library.names("output")}

    def _of_state(self, function):
        return self.api + function.format("FMUstate" if self.library.version == 2 else "FMUState")

    def save(self):
        state = c_void_p()
        self.must(self._of_state("Get{}"), byref(state))
        return state

    def restore(self, state, time):
        self.time = time
        return self.must(self._of_state("Set{}"), state)

    def serialized(self):
        state, size = self.save(), c_size_t()
        self.must(self._of_state("Serialized{}Size"), state, byref(size))
        data = create_string_buffer(size.value)
        self.must("fmi2SerializeFMUstate", state, data, size)
        self.must(self._of_state("Free{}"), byref(state))
        return data.raw

    def load(self, data, time):
        state = c_void_p()
        self.must("fmi2DeSerializeFMUstate", create_string_buffer(data, len(data)), len(data), byref(state))
        return self.restore(state, time).must(self._of_state("Free{}"), byref(state))
