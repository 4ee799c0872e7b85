"""Collects what FMUs log.

ctypes cannot portably take the logger's variable arguments. FMPy's proxy formats them, but it keeps one
logger for the whole process. So ours is never freed, and prints other FMUs' messages as FMPy would.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import byref
from typing import Any

from fmpy import fmi1, fmi2

_listening: dict[int, list[str]] = {}  # by the environment pointer that an FMU hands back


def _log(environment: int, instance: bytes, status: int, category: bytes, message: bytes) -> None:
    if environment in _listening:
        _listening[environment][:] = [message.decode(errors="replace").replace("##", "#")]
    else:
        fmi1.printLogMessage(environment, instance, status, category, message)


_LOGGER = fmi2.fmi2CallbackLoggerTYPE(_log)


@contextmanager
def listening() -> Iterator[tuple[Any, list[str]]]:
    """The callbacks for one instance, and a list that holds its last message."""
    last: list[str] = []
    callbacks = fmi2.fmi2CallbackFunctions(logger=_LOGGER, componentEnvironment=id(last))
    callbacks.allocateMemory = fmi2.defaultCallbacks.allocateMemory
    callbacks.freeMemory = fmi2.defaultCallbacks.freeMemory
    with suppress(OSError):  # FMPy has no proxy for this platform
        from fmpy.logging import addLoggerProxy

        addLoggerProxy(byref(callbacks))
    _listening[id(last)] = last
    try:
        yield callbacks, last
    finally:
        del _listening[id(last)]
