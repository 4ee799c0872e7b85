"""The run loop's C library, compiled when it is first needed, and its structs. The files in c/ explain them."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import Structure, c_double, c_int, c_int64, c_size_t, c_uint32, c_void_p
from functools import cache
from importlib import resources
from pathlib import Path

from halfshaft.fmu.toolchain.cache import digest, folder
from halfshaft.fmu.toolchain.compiler import native_library
from halfshaft.fmu.toolchain.platforms import this_target
from halfshaft.model.base.errors import HalfshaftError, InputError
from halfshaft.model.base.files import replacing
from halfshaft.validation.running.files.scratch import scratch_folder

TYPES = ("Real", "Integer", "Boolean")
WARNING = 1
#: About a tenth of a second. Python sees Ctrl-C only between calls, so none takes more.
SUBSTEPS_PER_CALL = 200_000

_SOURCES = ("loop.c", "calls.h", "watch.h", "run.h", "batch.h")
_LOADING = threading.Lock()


class Fmi(Structure):
    _fields_ = (("version", c_int64), ("set", c_void_p * 3), ("get", c_void_p * 3), ("do_step", c_void_p))


class Group(Structure):
    _fields_ = (("references", c_void_p), ("count", c_size_t), ("row_bytes", c_size_t), ("rows", c_void_p))


class Channel(Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("times", "values")),
        *((name, c_int64) for name in ("last", "cursor", "type", "is_held", "goes_on", "by_place")),
        ("cell", c_void_p),
    )


class Recorder(Structure):
    _fields_ = (
        ("groups", Group * 3),
        ("times", c_void_p),
        ("every", c_double),
        *((name, c_int64) for name in ("rows", "due")),
    )


class Watch(Structure):
    _fields_ = (
        *((name, c_int64) for name in ("type", "reference")),
        *((name, c_double) for name in ("least", "time", "low", "high", "last")),
        *((name, c_int64) for name in ("direction", "turns")),
    )


class Odometer(Structure):
    _fields_ = (
        *((name, c_int64) for name in ("reference", "every")),
        *((name, c_double) for name in ("place", "delay")),
        ("waits", c_int64),
        ("latest", Channel),
    )


class Run(Structure):
    _fields_ = (
        ("fmi", Fmi),
        ("instance", c_void_p),
        *((name, c_double) for name in ("step", "still_until")),
        *((name, c_int64) for name in ("taken", "misses", "first_miss")),
        ("inputs", Group * 3),
        *((name, c_void_p) for name in ("channels", "recorders", "watches")),
        *((name, c_int64) for name in ("n_channels", "n_recorders", "n_watches")),
        *((name, c_int64) for name in ("substeps", "pause", "looks", "next_burst")),
        ("odometer", Odometer),
    )


class Share(Structure):
    _fields_ = (("waiting", c_int64), ("end", c_int64), ("apart", c_int64 * 14))


class Batch(Structure):
    _fields_ = (
        ("fmi", Fmi),
        *((name, c_void_p) for name in ("instances", "statuses", "times", "shares")),
        *((name, c_int64) for name in ("count", "n_shares")),
        ("length", c_double),
        *((name, c_int64) for name in ("steps_begun", "unfinished")),
    )


_SIGNATURES = {
    "play_inputs": (c_int, c_void_p),
    "record_row": (c_int, c_void_p, c_void_p),
    "advance": (c_int, c_void_p, c_int64),
    "step_members": (c_int, c_void_p, c_double),
    "members_are_done": (c_int, c_void_p),
    "help_with_members": (None, c_void_p, c_int64),
    "set_members": (None, c_void_p, c_int64, c_uint32, c_void_p),
    "get_members": (None, c_void_p, c_int64, c_uint32, c_void_p),
}


def loop() -> ctypes.CDLL:
    """ctypes releases the GIL in each of its calls."""
    with _LOADING:
        return _loaded()


@cache
def _loaded() -> ctypes.CDLL:
    sources = resources.files(__package__) / "c"
    files = {name: (sources / name).read_text(encoding="utf-8") for name in _SOURCES}
    compiled = native_library(files, "loop.c", "loop")
    with _file_of(compiled, this_target().suffix) as path:
        try:
            library = ctypes.CDLL(str(path))
        except OSError as error:
            advice = "set TMPDIR to a folder from which programs may run"
            raise HalfshaftError(f"the run loop cannot be loaded: {error}; {advice}") from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


@contextmanager
def _file_of(library: bytes, suffix: str) -> Iterator[Path]:
    """Windows cannot delete a library that is loaded, so there all processes share one, beside the build cache."""
    if suffix == ".dll":
        path = folder() / f"loop-{digest(library)[:16]}.dll"
        with suppress(InputError), replacing(path) as new:  # it fails while another process has it loaded
            new.write_bytes(library)
        if path.is_file() and path.read_bytes() == library:
            yield path
            return
    with scratch_folder() as scratch:
        (path := scratch / f"loop{suffix}").write_bytes(library)
        yield path
