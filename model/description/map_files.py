"""Puts the numbers of a map's CSV file in place of its name, so that a description stands alone."""

from pathlib import Path

from halfshaft.model.description.description import Description
from halfshaft.model.language.parameters import Grid


def read_map_files(description: Description) -> None:
    """A path starts at the folder of the file that names it, or else at the current one."""
    for name, part in description.parts.items():
        for key, value in part.values.items():
            if isinstance(value, str) and Path(value).suffix:
                from halfshaft.model.description.readers.maps import read_map
                from halfshaft.model.library.catalogue import declared  # it imports SymPy

                if isinstance(parameter := declared(part.type, key), Grid):
                    folder = Path(description.place(f"{name}.{key}").file).parent
                    part.values[key] = read_map(folder / value.replace("\\", "/"), parameter)
