"""An FMU's shared library as FMPy loaded it, with the differences between FMI 2.0 and 3.0 hidden.

Its functions are called on arguments that are made once, because FMPy's wrappers cost many steps' time.
"""

import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from ctypes import byref, c_bool, c_double, c_int, c_size_t, c_uint32, c_void_p
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from fmpy import fmi2, fmi3

from halfshaft.model.base.errors import HalfshaftError, InputError
from halfshaft.validation.running.loading import messages, native
from halfshaft.validation.running.loading.unpacking import Declaration, Unpacked

Call = Callable[[], int]  # gives an FMI status
Answer = TypeVar("Answer")

_NAP = 1e-3  # s between looks at whether other threads have left the library
_PATIENCE = 2  # s; a call takes about a tenth of a second at most

# FMPy changes the process's folder to load a library.
_LOADING = threading.Lock()
#: What FMI 3.0 calls otherwise.
_NAMES_IN_3 = {
    "GetReal": "GetFloat64",
    "SetReal": "SetFloat64",
    "GetInteger": "GetInt32",
    "SetInteger": "SetInt32",
    "DeSerializeFMUstate": "DeserializeFMUState",
}


class Library:
    """`cleanup` unloads it, after freeing every instance that was made."""

    def __init__(self, unpacked: Unpacked, cleanup: ExitStack) -> None:
        self.unpacked = unpacked
        self._cleanup = ExitStack()
        self._is_3 = unpacked.version == 3
        self._functions: dict[str, Any] = {}
        self.c_types: dict[str, Any] = {
            "Real": c_double,
            "Integer": c_int,
            "Boolean": c_bool if self._is_3 else c_int,
        }
        with self._refusing(), _LOADING, chdir(Path.cwd()):  # FMPy stays in the other folder if loading fails
            self._slave = (fmi3.FMU3Slave if self._is_3 else fmi2.FMU2Slave)(
                guid=unpacked.declared.guid,
                modelIdentifier=unpacked.declared.coSimulation.modelIdentifier,
                unzipDirectory=str(unpacked.folder),
                libraryPath=str(unpacked.library.absolute()),
            )
        self._keeping_gil = ctypes.PyDLL(str(unpacked.library), handle=self._slave.dll._handle)
        self._is_open = True
        #: An entry for each call under way, which closing waits for. A lock would cost half of a read.
        self.calls: list[None] = []
        #: Each makes one who holds functions of the library forget them.
        self.holders: list[Callable[[], None]] = []
        self._cleanup.callback(self._slave.freeLibrary)
        cleanup.callback(self._close, os.getpid())
        self.for_the_loop = native.Fmi(
            unpacked.version,
            *(tuple(self._address(verb + kind) for kind in native.TYPES) for verb in ("Set", "Get")),
            self._address("DoStep"),
        )

    def function(self, name: str) -> Any:
        """By its name in FMI 2.0, without the prefix. It converts no argument, so give it C types."""
        self.check_open()
        if name not in self._functions:
            in_3 = _NAMES_IN_3.get(name, name).replace("FMUstate", "FMUState")
            # Getting or setting a value takes less time than releasing the GIL.
            dll = self._keeping_gil if name[3:] in native.TYPES else self._slave.dll
            self._functions[name] = dll[f"fmi3{in_3}" if self._is_3 else f"fmi2{name}"]
        return self._functions[name]

    def check_open(self) -> int:
        """A call into an unloaded library would kill the process."""
        if not self._is_open:
            raise HalfshaftError(f"{self.unpacked.declared.modelName} has been closed; start it again")
        return 0

    def call(self, action: Callable[[], Answer]) -> Answer:
        """No other thread closes the library meanwhile. The paths that must be fastest spell this out."""
        try:
            self.calls.append(None)
            self.check_open()
            return action()
        finally:
            self.calls.pop()

    def on_closing(self, action: Callable[[], None]) -> None:
        self._cleanup.callback(action)

    def instantiate(self) -> tuple[c_void_p, list[str]]:
        """A new instance, and a list that holds its last message."""
        self.check_open()
        last = self._cleanup.enter_context(messages.listening())
        name, token = self._slave.instanceName.encode(), self._slave.guid.encode()
        with self._refusing():
            if self._is_3:
                no_updates = fmi3.fmi3IntermediateUpdateCallback()
                flags = (False, False, False, False)
                pointer = self._slave.fmi3InstantiateCoSimulation(
                    name, token, None, *flags, None, 0, id(last), messages.LOGGER_3, no_updates
                )
            else:
                callbacks = messages.callbacks_2(last)  # our FMUs copy it
                pointer = self._slave.fmi2Instantiate(
                    name, fmi2.fmi2CoSimulation, token, b"", byref(callbacks), False, False
                )
            if not pointer:
                raise ValueError("".join(last))
        self._cleanup.callback(self.function("FreeInstance"), c_void_p(pointer))
        return c_void_p(pointer), last

    def enter_initialization(self, instance: c_void_p) -> int:
        experiment = (instance, 0, c_double(0), c_double(0), 0, c_double(0))
        if self._is_3:
            return int(self.function("EnterInitializationMode")(*experiment))
        return int(
            self.function("SetupExperiment")(*experiment)
            or self.function("EnterInitializationMode")(instance)
        )

    def stepper(self, instance: c_void_p, time: c_double, length: c_double) -> Call:
        """Takes a step with the values that `time` and `length` then hold."""
        if not self._is_3:
            return partial(self.function("DoStep"), instance, time, length, 1)
        answers = [byref(kind()) for kind in (c_bool, c_bool, c_bool, c_double)]
        return partial(self.function("DoStep"), instance, time, length, 0, *answers)

    def accessors(self, instance: c_void_p, variable: Declaration) -> tuple[Call, Call, Any]:
        """What gets the variable into a C array, what sets it from there, and that array."""
        cells = (self.c_types[variable.type] * variable.size)()
        arguments = (instance, byref(c_uint32(variable.reference)), c_size_t(1), byref(cells))
        counts = [c_size_t(variable.size)] * self._is_3
        get, put = (partial(self.function(v + variable.type), *arguments, *counts) for v in ("Get", "Set"))
        return get, put, cells

    def _close(self, owner: int) -> None:
        self._is_open = False
        deadline = time.monotonic() + _PATIENCE * (os.getpid() == owner)
        for _ in range(2):  # a call that was under way may have fetched a function anew
            for forget in self.holders:
                forget()
            while self.calls:
                if time.monotonic() >= deadline:
                    return  # in a signal's handler or a forked child, that call never ends; the library stays loaded
                time.sleep(_NAP)
        if os.getpid() == owner:
            self._cleanup.close()

    def _address(self, name: str) -> int | None:
        return ctypes.cast(self.function(name), c_void_p).value

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # FMPy raises nothing narrower
            raise InputError(self.unpacked.place, f"cannot be loaded; build it again. {error}") from None
