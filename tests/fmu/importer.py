"""An importer that hides nothing: FMPy loads the library, and each call's status and messages are kept."""

import platform
import sys
from contextlib import suppress
from ctypes import (
    CFUNCTYPE,
    byref,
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
from fmpy import fmi2

OK, WARNING, DISCARD, ERROR = range(4)

_C_TYPES = {"Real": c_double, "Integer": c_int, "Boolean": c_int}

# ctypes has no variadic callbacks, and FMPy's proxy for them serves one logger in the whole process. So the one
# extra argument is declared. Apple's processors pass it on the stack, after three more registers.
_UNUSED = [c_void_p] * 3 if (sys.platform, platform.machine()) == ("darwin", "arm64") else []
_LOGGER = CFUNCTYPE(None, c_void_p, c_char_p, c_int, c_char_p, c_char_p, *_UNUSED, c_char_p)


class RefusedError(Exception):
    pass


class Library:
    def __init__(self, folder):
        self.description = fmpy.read_model_description(folder, validate=False)
        self.variables = {variable.name: variable for variable in self.description.modelVariables}
        self.slave = fmi2.FMU2Slave(
            guid=self.description.guid,
            modelIdentifier=self.description.coSimulation.modelIdentifier,
            unzipDirectory=str(folder),
        )
        self.dll = self.slave.dll

    def names(self, causality):
        return [name for name, variable in self.variables.items() if variable.causality == causality]


class Unit:
    """One instance. `call` returns a status; the other methods raise `RefusedError` with the message."""

    def __init__(self, library, *, guid=None, kind=fmi2.fmi2CoSimulation, name=b"unit"):
        self.library = library
        self.time = 0.0
        self.log = log = []

        def logger(_environment, _name, status, category, template, *arguments):
            log.append((status, category.decode(), (template % arguments[-1]).decode()))

        self._logger = _LOGGER(logger)
        self._callbacks = fmi2.fmi2CallbackFunctions(logger=cast(self._logger, fmi2.fmi2CallbackLoggerTYPE))
        guid = (guid or library.description.guid).encode()
        self.component = library.dll.fmi2Instantiate(name, kind, guid, None, byref(self._callbacks), 0, 0)

    def __del__(self):
        with suppress(AttributeError):
            self.library.dll.fmi2FreeInstance(self.component)

    def call(self, function, *arguments):
        return getattr(self.library.dll, function)(self.component, *arguments)

    def must(self, function, *arguments):
        if self.call(function, *arguments) != OK:
            raise RefusedError(self.log[-1][2])
        return self

    def _access(self, verb, name, value=0):
        variable = self.library.variables[name]
        cell = _C_TYPES[variable.type](value)
        self.must(f"fmi2{verb}{variable.type}", byref(c_uint(variable.valueReference)), 1, byref(cell))
        return cell.value

    def __getitem__(self, name):
        return self._access("Get", name)

    def set(self, values):
        for name, value in values.items():
            self._access("Set", name, value)
        return self

    def set_up(self, start=0.0, stop=None):
        self.time = start
        return self.must("fmi2SetupExperiment", 0, 0.0, start, stop is not None, stop or 0.0)

    def enter(self):
        return self.must("fmi2EnterInitializationMode")

    def leave(self):
        return self.must("fmi2ExitInitializationMode")

    def start(self):
        return self.enter().leave()

    def step(self, size, count=1):
        for _ in range(count):
            self.must("fmi2DoStep", self.time, size, 0)
            self.time += size
        return self

    def bits(self):
        """Every output, written so that equal means the same bits."""
        return {name: float(self[name]).hex() for name in self.library.names("output")}

    def save(self):
        state = c_void_p()
        self.must("fmi2GetFMUstate", byref(state))
        return state

    def restore(self, state, time):
        self.time = time
        return self.must("fmi2SetFMUstate", state)

    def serialized(self):
        state, size = self.save(), c_size_t()
        self.must("fmi2SerializedFMUstateSize", state, byref(size))
        data = create_string_buffer(size.value)
        self.must("fmi2SerializeFMUstate", state, data, size)
        self.must("fmi2FreeFMUstate", byref(state))
        return data.raw

    def load(self, data, time):
        state = c_void_p()
        self.must("fmi2DeSerializeFMUstate", create_string_buffer(data, len(data)), len(data), byref(state))
        return self.restore(state, time).must("fmi2FreeFMUstate", byref(state))
