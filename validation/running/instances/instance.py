"""One instance of a packed FMU, addressed by variable name."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_double, c_size_t, c_void_p, create_string_buffer
from pathlib import Path
from typing import Any

from halfshaft.model.base.errors import HalfshaftError
from halfshaft.model.manifest import Manifest
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.loading.library import Call, Library
from halfshaft.validation.running.loading.native import WARNING
from halfshaft.validation.running.loading.unpacking import Declaration, Unpacked


class Instance:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.name: str = library.unpacked.declared.modelName
        self.variables = library.unpacked.variables
        self.folder = library.unpacked.folder
        self.description = library.unpacked.description  # TOML
        self.time = 0.0
        self._calls = library.calls
        self.pointer, self._messages = library.instantiate()
        self._time, self._length = c_double(), c_double()
        self._do_step = library.stepper(self.pointer, self._time, self._length)
        #: For each variable that was used: what gets it into its cells, what sets it from them, and those.
        self.access: dict[str, tuple[Call, Call, Any, Declaration]] = {}
        #: Puts in a state that no parameter can give.
        self.on_start: Callable[[], None] | None = None
        self._scripted: set[str] = set()
        self._starting: dict[str, list[str]] = {}
        library.holders.append(self._forget_functions)
        self.restart()

    def twin(self) -> "Instance":
        """Another instance of the same FMU, for another thread or a batch. It ends with this one."""
        return Instance(self.library)

    @property
    def manifest(self) -> Manifest:
        return self.library.unpacked.manifest

    def names(self, causality: str) -> list[str]:
        return list(self.library.unpacked.by_causality.get(causality, ()))

    def starting(self, prefix: str) -> list[str]:
        """The names that begin so."""
        if prefix not in self._starting:
            self._starting[prefix] = [name for name in self.variables if name.startswith(prefix)]
        return self._starting[prefix]

    @property
    def scripted(self) -> Collection[str]:
        """The variables that were set or played since `restart`."""
        return self._scripted

    def note_played(self, names: Iterable[str]) -> None:
        self._scripted.update(names)

    def __contains__(self, name: str) -> bool:
        return name in self.variables

    def __getitem__(self, name: str) -> float:
        try:
            self._calls.append(None)
            get, _, cells, variable = self.access.get(name) or self._first_access(name)
            if status := get():
                self.check(status)
            value: float = cells[variable.index]
        finally:
            self._calls.pop()
        return value

    def __setitem__(self, name: str, value: float) -> None:
        try:
            self._calls.append(None)
            get, put, cells, variable = self.access.get(name) or self._first_access(name)
            if variable.size > 1:  # an array travels whole
                self.check(get())
            cells[variable.index] = value if variable.type == "Real" else round(value)
            self._scripted.add(name)
            if status := put():
                self.check(status)
        finally:
            self._calls.pop()

    def get(self, name: str, default: float = 0.0) -> float:
        return self[name] if name in self.variables else default

    def restart(self, settings: Mapping[str, float] | None = None) -> None:
        """Puts every value but these back to its start, and enters initialization, where parameters can be set."""
        self.time = 0.0
        self._messages.clear()
        self._call("Reset")
        self.check(self.library.call(lambda: self.library.enter_initialization(self.pointer)))
        try:
            for name, value in (settings or {}).items():
                self[name] = value
        finally:
            self._scripted.clear()

    def start(self) -> None:
        self._call("ExitInitializationMode")
        if self.on_start:
            self.on_start()

    def step(self, length: float, end: float | None = None) -> bool:
        """Takes one communication step, and says if the solver missed. `end` is its end without rounding drift."""
        self._time.value, self._length.value = self.time, length
        self.time = end or self.time + length  # first, since Ctrl-C strikes just after a call
        try:
            self._calls.append(None)
            status = self._do_step()
        finally:
            self._calls.pop()
        if status > WARNING:
            self.time = self._time.value
            self.check(status)
        return status == WARNING

    def save(self) -> bytes:
        """The FMU's serialized state."""
        state, size = c_void_p(), c_size_t()
        self._call("GetFMUstate", byref(state))
        try:
            self._call("SerializedFMUstateSize", state, byref(size))
            saved = create_string_buffer(size.value)
            self._call("SerializeFMUstate", state, saved, size)
        finally:
            self._call("FreeFMUstate", byref(state))
        return saved.raw

    def restore(self, saved: bytes, time: float) -> None:
        state = c_void_p()
        self._call("DeSerializeFMUstate", saved, c_size_t(len(saved)), byref(state))
        try:
            self._call("SetFMUstate", state)
        finally:
            self._call("FreeFMUstate", byref(state))
        self.time = time

    def reason(self, status: int) -> str:
        return self._messages[-1] if self._messages else f"the FMU returned status {status}"

    def check(self, status: int) -> None:
        if status > WARNING:
            raise HalfshaftError(f"{self.name} failed at {self.time:g} s: {self.reason(status)}")

    def _call(self, function: str, *arguments: Any) -> None:
        self.check(self.library.call(lambda: self.library.function(function)(self.pointer, *arguments)))

    def _forget_functions(self) -> None:
        self.access.clear()
        self._do_step = self.library.check_open

    def _first_access(self, name: str) -> tuple[Call, Call, Any, Declaration]:
        variable = self.variables[name]
        self.access[name] = (*self.library.accessors(self.pointer, variable), variable)
        return self.access[name]


@contextmanager
def opened(path: Path) -> Iterator[Instance]:
    """Unpacks and loads an FMU, and removes every trace of it afterwards."""
    with scratch_folder() as folder, ExitStack() as cleanup:
        yield Instance(Library(Unpacked(path, folder), cleanup))
