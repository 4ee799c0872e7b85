"""From whatever names a drivetrain to its description."""

import re
import runpy
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import note_input, replaceable
from halfshaft.model.description.description import Description
from halfshaft.model.description.map_files import read_map_files
from halfshaft.model.description.readers.sources import read_source

Source = str | Path | Description

_plugin_folders: set[str] = set()


def load(
    source: Source, *, overrides: Mapping[str, Any] | None = None, configuration: str | None = None
) -> Description:
    """Reads a preset, a description, a Skidpad file or a BeamNG vehicle.

    `overrides` maps "component.parameter" to a value. `configuration` chooses among the .pc files of a
    BeamNG folder or archive. A `Description` is copied, never changed.
    """
    if isinstance(source, Description):
        description = source.copy()
    else:
        description = read_source(source, configuration, overrides)
    note_input(description.file if isinstance(source, Description) else source)
    for path, value in (overrides or {}).items():
        if "." in path and not description.matching(path):
            description = _with_vehicle_if_meant(description, path)
        description.set(path, value, origin="--set")
    read_map_files(description)
    return description


def _with_vehicle_if_meant(description: Description, path: str) -> Description:
    """A value may be given for the default body or tires, which are otherwise added only at the build."""
    from halfshaft.model.description.vehicle import completed, with_vehicle  # it imports SymPy

    return with_vehicle(description) if completed(description).matching(path) else description


def load_plugin(path: Path) -> None:
    """Runs a user's Python file, so that descriptions can name the components that it defines."""
    if not path.is_file():
        raise InputError(Place(str(path)), "is not a file; --plugin takes a Python file")
    note_input(path)
    _allow_imports_from(path.resolve().parent)
    try:
        runpy.run_path(str(path))
    except Exception as error:
        from halfshaft.model.derivation.custom import located_in  # it imports SymPy

        raise located_in(str(path), error) from error


def _allow_imports_from(folder: Path) -> None:
    """After the installed packages, so that no file there hides one, and before earlier plug-ins' folders."""
    _plugin_folders.add(str(folder))
    first = next((index for index, entry in enumerate(sys.path) if entry in _plugin_folders), len(sys.path))
    if sys.path[first : first + 1] != [str(folder)]:
        sys.path.insert(first, str(folder))
    for file in folder.glob("*.py"):
        loaded = Path(getattr(sys.modules.get(file.stem), "__file__", None) or file)
        if loaded != file and str(loaded.parent) in _plugin_folders:
            del sys.modules[file.stem]  # another plug-in's module of the same name


def file_stem(description: Description) -> str:
    """A name for output files that is safe on every platform."""
    name = Path(description.file).stem if description.file else description.name
    return re.sub(r"[^\w-]+", "_", name).strip("_-")[:80] or "drivetrain"


def output_path(description: Description, output: str | Path | None, suffix: str) -> Path:
    """The file to write: `output`, or one named after the source in the current folder."""
    path = Path(output) if output is not None else Path(file_stem(description) + suffix)
    if path.suffix.lower() != suffix:
        raise InputError(Place(str(path)), f"cannot be the output; its name must end in {suffix}")
    replaceable(path)
    return path
