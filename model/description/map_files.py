"""Puts the numbers of a map's or a curve's CSV file in place of its name, so that a description stands alone."""

from pathlib import Path

from halfshaft.model.description.description import Description
from halfshaft.model.language.parameters import Grid, Table


def read_map_files(description: Description) -> None:
    """A path starts at the folder of the file that names it, or else at the current one."""
    for name, part in description.parts.items():
        for key, value in part.values.items():
            if isinstance(value, str) and Path(value).suffix:
                from halfshaft.model.description.readers.maps import read_map
                from halfshaft.model.description.readers.maps.curves import read_curve
                from halfshaft.model.library.catalogue import declared  # it imports SymPy

                parameter = declared(part.type, key)
                path = Path(description.place(f"{name}.{key}").file).parent / value.replace("\\", "/")
                if isinstance(parameter, Grid):
                    fuel = declared(part.type, "fuelDensity")
                    density = part.values.get("fuelDensity", fuel and fuel.default)
                    part.values[key] = read_map(
                        path, parameter, density if isinstance(density, int | float) else None
                    )
                elif isinstance(parameter, Table) and not parameter.wide:
                    part.values[key] = read_curve(path, parameter)
