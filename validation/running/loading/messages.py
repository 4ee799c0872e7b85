"""Collects what FMUs log.

ctypes cannot portably take the variable arguments of FMI 2.0's logger. FMPy's proxy formats them, but it keeps
one logger for the whole process. So ours is never freed, and prints other FMUs' messages as FMPy would.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref
from functools import cache
from typing import Any

from fmpy import fmi1, fmi2, fmi3

_listening: dict[int, list[str]] = {}  # by the environment pointer that an FMU hands back


def _log_2(environment: int, instance: bytes, status: int, category: bytes, message: bytes) -> None:
    if environment in _listening:
        text = message.decode(errors="replace").replace("##", "#")
        _listening[environment][:] = [text if _proxy() else text.replace("%%", "%")]
    else:
        fmi1.printLogMessage(environment, instance, status, category, message)


def _log_3(environment: int, status: int, category: bytes, message: bytes) -> None:
    _listening.get(environment, [])[:] = [message.decode(errors="replace").replace("##", "#")]


_LOGGER_2 = fmi2.fmi2CallbackLoggerTYPE(_log_2)
LOGGER_3 = fmi3.fmi3LogMessageCallback(_log_3)


@contextmanager
def listening() -> Iterator[list[str]]:
    """A list that holds the last message of the instance whose environment pointer is the list's id."""
    last: list[str] = []
    _listening[id(last)] = last
    try:
        yield last
    finally:
        del _listening[id(last)]


def callbacks_2(last: list[str]) -> Any:
    callbacks = fmi2.fmi2CallbackFunctions(logger=_LOGGER_2, componentEnvironment=id(last))
    callbacks.allocateMemory = fmi2.defaultCallbacks.allocateMemory
    callbacks.freeMemory = fmi2.defaultCallbacks.freeMemory
    if add_proxy := _proxy():
        add_proxy(byref(callbacks))
    return callbacks


@cache
def _proxy() -> Any:
    try:
        from fmpy.logging import addLoggerProxy
    except OSError:  # FMPy has none for this platform
        return None
    return addLoggerProxy
