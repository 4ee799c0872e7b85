"""Chooses the reader for a source."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.limits import MAX_FILE_BYTES
from halfshaft.model.description.description import Description
from halfshaft.model.description.presets import preset_names, preset_text
from halfshaft.model.description.readers.toml import parse_toml, read_toml
from halfshaft.model.manifest import DESCRIPTION_PATH

_BEAMNG_SUFFIXES = (".pc", ".jbeam", ".zip", ".txt")


def read_source(
    source: str | Path, configuration: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Description:
    """A preset's name wins over a folder of that name; write "./name" for the folder.

    `overrides` are the caller's to apply. An import sees them so that it does not ask for them again.
    """
    path, place = Path(source), Place(str(source))
    is_preset = isinstance(source, str) and source in preset_names()
    # Unlike Path's methods, these do not raise on a name that is too long.
    if not is_preset and not os.path.exists(source):  # noqa: PTH110
        presets = (
            ""
            if path.suffix or path.parent.name
            else f", and no preset; {suggest(path.name, preset_names())}"
        )
        raise InputError(place, f"there is no such file{presets}")
    if not is_preset and (path.is_dir() or path.suffix.lower() in _BEAMNG_SUFFIXES):
        from halfshaft.model.description.readers.beamng import read_beamng  # its grammar takes time to load

        return read_beamng(path, configuration, overrides)
    if configuration is not None:
        raise InputError(place, "has no configurations; --config is for a BeamNG folder or .zip")
    if is_preset:
        return parse_toml(preset_text(str(source)), str(source))
    if path.suffix.lower() == ".toml":
        return read_toml(path)
    if path.suffix.lower() == ".fmu":
        return _read_from_fmu(path)
    if path.suffix.lower() == ".json":
        from halfshaft.model.description.readers.skidpad import read_skidpad  # so does its schema

        return read_skidpad(path)
    raise InputError(
        place,
        "is of no kind that Halfshaft reads; accepted: .toml, .json, .pc, .jbeam, .zip, .fmu or a folder",
    )


def _read_from_fmu(path: Path) -> Description:
    try:
        with zipfile.ZipFile(path) as fmu:
            if fmu.getinfo(DESCRIPTION_PATH).file_size > MAX_FILE_BYTES:
                raise ValueError(f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
            text = fmu.read(DESCRIPTION_PATH).decode()
    except KeyError:
        raise InputError(
            Place(str(path)), f"holds no {DESCRIPTION_PATH}, as an FMU from Halfshaft does"
        ) from None
    except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(Place(str(path)), f"its description cannot be read: {error}") from None
    return parse_toml(text, str(path))
