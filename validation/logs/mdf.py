"""ASAM MDF files, through the optional asammdf. Each channel keeps its own times."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.tables.headings import Heading, heading_of, told_apart
from halfshaft.model.base.tables.units import Values, converted, is_kind
from halfshaft.validation.logs.distances import ONLY_CYCLES
from halfshaft.validation.logs.log import Log, Series

_MASTERS = {2: "angle", 3: "distance", 4: "sample number"}  # by MDF 4's sync type
_UNITS = {"time": "s", "distance": "m"}
#: Words of a value table that stand for no measurement, whatever number is behind them.
_NO_VALUE = re.compile(
    r"(?<!no )\b(sna|n/a|not ?avail\w*|unavailable|invalid|not ?valid|error|fault|fehler|init|unknown|undefined)\b"
)


def is_mdf(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return file.read(8) in (b"MDF     ", b"UnFinMF ")
    return False


def read_mdf(path: Path, or_route: bool = False) -> Log:
    """With `or_route`, it goes by distance if no channel goes by time."""
    file, headings, addresses, sources = str(path), list[Heading](), [], []
    with _opened(path) as mdf:
        masters = [_master(mdf, group) for group in range(len(mdf.groups))]
        kinds = {
            kind
            for (kind, _), content in zip(masters, mdf.groups, strict=True)
            if content.channel_group.cycles_nr
        }
        basis = "distance" if or_route and "distance" in kinds and "time" not in kinds else "time"
        clocks = {
            group: np.asarray(mdf.get_master(group), float) * seconds
            for group, (kind, seconds) in enumerate(masters)
            if kind == basis
        }
        for group, content in enumerate(mdf.groups):
            for index, channel in enumerate(content.channels):
                if index != mdf.masters_db.get(group) and content.channel_group.cycles_nr:
                    unit = mdf.get_channel_unit(group=group, index=index)
                    named = Heading(len(headings), channel.name, unit, channel.name)
                    headings.append(named if unit else heading_of(len(headings), channel.name))
                    addresses.append((group, index))
                    sources.append(getattr(content.channel_group, "acq_name", "") or f"group {group + 1}")
    timed = {heading.name for heading in headings if addresses[heading.index][0] in clocks}
    if not timed:
        raise InputError(
            Place(file), _untimed(masters[addresses[0][0]][0]) if headings else "has no channel with values"
        )
    headings = [h for h in headings if addresses[h.index][0] in clocks or h.name not in timed]
    times = np.unique(np.concatenate(list(clocks.values())))
    times = times[np.isfinite(times)]
    if start := float(times[0]):
        zero = "s, which is the run's time 0" if basis == "time" else "m, which is the route's start"
        notices.warning(located(Place(file), f"starts at {start:.15g} {zero}"))

    def read(heading: Heading) -> Series:
        (group, index), place = addresses[heading.index], Place(file, key=heading.label)
        if group not in clocks:
            raise InputError(place, _untimed(masters[group][0]))
        with _opened(path) as mdf:
            signal = mdf.get(group=group, index=index, raw=True, ignore_invalidation_bits=True)
            is_numeric = signal.samples.dtype.kind in "biuf" and signal.samples.ndim == 1
            values = _physical(signal.samples, signal.conversion) if is_numeric else None
        if values is not None and signal.invalidation_bits is not None:
            values[np.asarray(signal.invalidation_bits, bool)] = np.nan
        if values is None or np.isinf(values).any():
            raise InputError(place, "is not a channel of finite numbers")
        stamps = np.asarray(signal.timestamps, float) * masters[group][1]
        if not (stamps[1:] >= stamps[:-1]).all():
            raise InputError(place, f"has {basis}s that fall; they must rise")
        return Series(stamps - start, values)

    apart = told_apart(headings, [sources[heading.index] for heading in headings])
    clock = Heading(-1, basis, _UNITS[basis], basis)
    return Log(file, None, clock, apart, times - start, read, shares_times=False, by_distance=basis != "time")


def _master(mdf: Any, group: int) -> tuple[str, float]:
    """What a group's samples go by, and for time or distance the seconds or metres in its unit."""
    owner = getattr(mdf.groups[group].channel_group, "cg_master_index", None)  # MDF 4.2 may share a master
    group = group if owner is None else owner
    if (index := mdf.masters_db.get(group)) is None:
        return _MASTERS[4], 1
    kind = _MASTERS.get(getattr(mdf.groups[group].channels[index], "sync_type", 1), "time")
    if kind not in _UNITS:
        return kind, 1
    unit = mdf.get_channel_unit(group=group, index=index) or _UNITS[kind]
    for kind, usual in _UNITS.items():
        if is_kind(unit, usual):
            return kind, float(converted(np.ones(1), unit, usual)[0])
    return unit, 1


def _untimed(master: str) -> str:
    advice = "export it by time" + f", since {ONLY_CYCLES}" * (master == "distance")
    return f"is recorded by {master}, not by time; {advice}"


def _physical(raw: Any, conversion: Any) -> Values:
    """Where a value table has a word, the number behind it on the channel's scale; NaN for a word such as Error."""
    if conversion is None:
        return np.array(raw, float)
    levels, rows = np.unique(raw, return_inverse=True)
    shown = conversion.convert(levels, as_object=True)
    if shown.dtype.kind in "biuf":
        return np.array(shown, float)[rows]
    blocks = conversion.referenced_blocks or {}
    scales = [each for each in (blocks.get("default_addr"), *blocks.values()) if hasattr(each, "convert")]
    values = _physical(levels, scales[0] if scales else None)
    for level, each in enumerate(shown.tolist()):
        if not isinstance(each, bytes | str):
            values[level] = each
        elif _NO_VALUE.search(repr(each).lower().replace("_", " ")):
            values[level] = np.nan
    return values[rows]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        from asammdf import MDF
    except ImportError:
        raise InputError(
            Place(str(path)), "is an MDF file; to read it, pip install 'halfshaft[mdf]'"
        ) from None
    try:
        with path.open("rb") as stream, MDF(stream) as mdf:
            yield mdf
    except Exception as error:  # asammdf has no one class for a damaged file
        raise InputError(Place(str(path)), f"cannot be read as MDF: {error}; export it again") from None
