"""Puts the numbers of a map's or a curve's CSV file in place of its name, so that a description stands alone."""

from pathlib import Path
from typing import Any

from halfshaft.model.description.description import Description
from halfshaft.model.language.parameters import Grid, Table


def read_map_files(description: Description) -> None:
    """A path starts at the folder of the file that names it, or else at the current one."""
    for name, part in description.parts.items():
        for key, value in part.values.items():
            if _is_file(value):
                part.values[key] = _read(description, name, key, value)
            elif isinstance(value, list) and any(map(_is_file, value)):  # a map for each gear
                part.values[key] = [_read(description, name, key, v) if _is_file(v) else v for v in value]


def _is_file(value: Any) -> bool:
    return isinstance(value, str) and bool(Path(value).suffix)


def _read(description: Description, name: str, key: str, file: str) -> Any:
    """The name itself, for a key that takes no file."""
    from halfshaft.model.description.readers.maps import read_map
    from halfshaft.model.description.readers.maps.curves import read_curve
    from halfshaft.model.library.catalogue import declared  # it imports SymPy

    part = description.parts[name]
    parameter = declared(part.type, key)
    path = Path(description.place(f"{name}.{key}").file).parent / file.replace("\\", "/")
    if isinstance(parameter, Grid):
        fuel = declared(part.type, "fuelDensity")
        density = part.values.get("fuelDensity", fuel and fuel.default)
        return read_map(path, parameter, density if isinstance(density, int | float) else None)
    return read_curve(path, parameter) if isinstance(parameter, Table) and not parameter.wide else file
