"""ASAM MDF files, through the optional asammdf. Each channel keeps its own times."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.tables.headings import Heading, heading_of
from halfshaft.validation.logs.log import Log, Series


def is_mdf(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return file.read(8) in (b"MDF     ", b"UnFinMF ")
    return False


def read_mdf(path: Path) -> Log:
    file, headings, addresses, clocks = str(path), list[Heading](), [], []
    with _opened(path) as mdf:
        for group, content in enumerate(mdf.groups):
            clocks.append(np.asarray(mdf.get_master(group), dtype=float))
            for index, channel in enumerate(content.channels):
                if index != mdf.masters_db.get(group) and len(clocks[-1]):
                    unit = mdf.get_channel_unit(group=group, index=index)
                    named = Heading(len(headings), channel.name, unit, channel.name)
                    headings.append(named if unit else heading_of(len(headings), channel.name))
                    addresses.append((group, index))
    if not headings:
        raise InputError(Place(file), "has no channel with values")
    times = np.unique(np.concatenate(clocks))
    if start := float(times[0]):
        notices.warning(located(Place(file), f"starts at {start:.15g} s, which is the run's time 0"))

    def read(heading: Heading) -> Series:
        group, index = addresses[heading.index]
        with _opened(path) as mdf:
            signal = mdf.get(group=group, index=index)
            if signal.samples.dtype.kind in "SUO":  # numbers that the file shows as words, such as gears
                signal = mdf.get(group=group, index=index, raw=True)
        place, stamps = Place(file, key=heading.label), np.asarray(signal.timestamps, dtype=float)
        if (
            signal.samples.dtype.kind not in "biuf"
            or signal.samples.ndim != 1
            or np.isinf(signal.samples).any()
        ):
            raise InputError(place, "is not a channel of finite numbers")
        if not (stamps[1:] >= stamps[:-1]).all():
            raise InputError(place, "has times that fall; they must rise")
        return Series(stamps - start, signal.samples.astype(float))

    return Log(file, None, Heading(-1, "time", "s", "time"), headings, times - start, read)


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
