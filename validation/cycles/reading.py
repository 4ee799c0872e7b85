"""Finds the cycle that a user names: one of the regulations', or a file."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.validation.cycles.cycle import KMH, MPH, Cycle, Phase, Soak
from halfshaft.validation.cycles.route import Trip

CYCLES = ("wltc", "udds", "ftp75", "hwfet", "us06", "nedc")


def is_built_in(source: str | Path) -> bool:
    return isinstance(source, str) and source.lower() in CYCLES


def read_cycle(source: str | Path, columns: Mapping[str, str | None] | None = None) -> Trip:
    """A built-in cycle by its name, in any case, or a file of speeds by time or by distance."""
    if is_built_in(source):
        if columns:
            raise InputError(
                Place(key="--column"), f"chooses among a file's columns, and {source} is built in"
            )
        return _built_in(str(source).lower())
    path = Path(source)
    if not path.suffix and not path.exists():
        cause = f"is {str(source)!r}, which is no file and no built-in cycle; {suggest(str(source), CYCLES)}"
        raise InputError(Place(key="--cycle"), cause)
    from halfshaft.validation.cycles.files import cycle_from

    return cycle_from(path, columns)


@cache
def _table(name: str) -> dict[str, Any]:
    """Kept, since parsing it takes a tenth of the time that driving it does."""
    return tomllib.loads((resources.files(__package__) / "speeds" / f"{name}.toml").read_text("utf-8"))


def _built_in(name: str) -> Cycle:
    table = _table(name)
    unit = {"km/h": KMH, "mph": MPH}[table["unit"]]
    if "laps" in table:
        laps = [_built_in(lap).speed[1 : end + 1] for lap, end in table["laps"]]
        speed = np.concatenate([[0.0], *laps])
    else:
        speed = np.array(table["speeds"], float) * unit
    starts = [0, *(end for _, end in table["phases"])]
    phases = tuple(
        Phase(phase, start, end) for (phase, end), start in zip(table["phases"], starts, strict=False)
    )
    return Cycle(
        name,
        np.arange(len(speed), dtype=float),
        speed,
        phases=phases,
        tolerance=2 * unit,
        note=f"{table['title']} ({table['source']})",
        cold=table.get("cold", False),
        soak=Soak(**table["soak"]) if "soak" in table else None,
        weights=tuple((weight, tuple(names)) for weight, names in table.get("weights", ())),
        is_epas=table["source"].startswith("US EPA"),
    )
