from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from numbers import Integral
from typing import Any, overload

import numpy as np

from halfshaft.api.load import Source
from halfshaft.api.plant import Plant
from halfshaft.api.plants import Plants
from halfshaft.api.runnable import fmu_for, prepared
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.options import build_options
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import Instance, opened
from halfshaft.validation.running.instances.settings import settings_of
from halfshaft.validation.running.runs.stepping import Begin

MAX_MEMBERS = 100_000


@overload
def start(
    source: Source,
    *,
    count: None = None,
    vehicle: bool | None = None,
    cornering: bool = False,
    wheels: str = "fmu",
    taps: Iterable[str] = (),
    steady: bool = False,
    overrides: Mapping[str, Any] | None = None,
) -> Plant: ...


@overload
def start(
    source: Source,
    *,
    count: int,
    vehicle: bool | None = None,
    cornering: bool = False,
    wheels: str = "fmu",
    taps: Iterable[str] = (),
    steady: bool = False,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> Plants: ...


def start(
    source: Source,
    *,
    count: int | None = None,
    vehicle: bool | None = None,
    cornering: bool = False,
    wheels: str = "fmu",
    taps: Iterable[str] = (),
    steady: bool = False,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> Plant | Plants:
    """Builds the FMU, unless `source` is one, and gives it ready to step. Use it in `with`, or `close` it.

    `overrides` may also name the FMU's own parameters and inputs. With `count` it gives a batch of that many,
    stepped by `jobs` threads, by default one for each core. A NumPy array in `overrides` then gives each
    member its own value. With `steady` it starts as if it had long held `InitialSpeed`, with the pedal that does so.
    `vehicle`, `cornering`, `wheels` and `taps` are as in `build`, but there is a vehicle unless a host has the wheels.
    """
    _check_whole("count", count, MAX_MEMBERS)
    _check_whole("jobs", jobs, MAX_MEMBERS)
    options = build_options(vehicle, wheels, taps, cornering)
    given = dict(overrides or {})
    by_member = {
        name: given.pop(name) for name in list(given) if count and isinstance(given[name], np.ndarray)
    }
    description, left = prepared(source, given)
    with ExitStack() as cleanup:
        with scratch_folder() as scratch:
            fmu = cleanup.enter_context(opened(fmu_for(source, description, scratch, options)))
        settings = settings_of(left, fmu, description)
        begin: Begin = _begin
        if steady:
            from halfshaft.validation.manoeuvres.steady import start_steady  # it imports SymPy and CasADi

            begin = partial(start_steady, description=description)
        if count is None:
            return Plant(fmu, description, settings, begin, cleanup)
        return Plants(fmu, int(count), settings | by_member, begin, jobs, cleanup)


def _begin(fmu: Instance, settings: Mapping[str, float]) -> None:
    fmu.restart(settings)
    fmu.start()


def _check_whole(name: str, value: object, most: int) -> None:
    if value is not None and not (isinstance(value, Integral) and 1 <= int(value) <= most):
        raise InputError(Place(key=name), f"is {value!r}; it must be a whole number from 1 to {most}")
