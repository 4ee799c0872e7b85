"""Puts fitted values into a description's text, and leaves its comments and its layout as they were."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from halfshaft.model.base.errors import InputError, notices
from halfshaft.model.description.description import Description
from halfshaft.model.description.map_files import read_map_files
from halfshaft.model.description.readers.toml import parse_toml
from halfshaft.model.description.writer import to_toml

_TEXT_OR_COMMENT = re.compile(r"""\"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#(.*)""")


def rewritten(text: str | None, fitted: Description, values: Mapping[str, Any], path: Path) -> str:
    """The text to write at `path`. `text` is the source's, if that is TOML, and `values` are those that changed."""
    if text is None:
        return to_toml(fitted)
    with suppress(InputError, KeyError, TOMLKitError):
        document: Any = tomlkit.parse(text)
        for index, name in enumerate(document.get("include", [])):
            document["include"][index] = _from(path.parent, Path(fitted.file).parent / name)
        _move_maps(document, Path(fitted.file).parent, path.parent)
        for name in values.keys() & fitted.handed_down.keys():
            instance, _, key = name.rpartition(".")
            _put(document["components"][instance], key, values[name])
        if fitted.max_substep != document.get("maxSubstep", Description.max_substep):
            document["maxSubstep"] = fitted.max_substep
        # A component that is `like` a changed one changes with it, and is put right in the next round.
        for _ in fitted.parts:
            written = parse_toml(tomlkit.dumps(document), str(path))
            read_map_files(written)
            if (written.parts, written.connections) == (fitted.parts, fitted.connections):
                return tomlkit.dumps(document)
            name, part = next((n, p) for n, p in fitted.parts.items() if written.parts.get(n) != p)
            for key in written.parts[name].values.keys() - part.values.keys():
                _put(document["components"][name], key, _default(part.type, key))
                part.values[key] = _default(part.type, key)
            for key, value in part.values.items():
                if written.parts[name].values.get(key) != value:
                    _put(document["components"][name], key, value)
    notices.warning(
        f"{path}: the values do not fit into the source's layout, so it is written out in full, with its comments at the top"
    )
    comments = [found[1].strip() for found in _TEXT_OR_COMMENT.finditer(text) if found[1]]
    return to_toml(replace(fitted, notes=comments))


def _put(holder: Any, key: str | int, value: Any) -> None:
    """Entry by entry, so that the comments within a list stay."""
    old = holder[key] if isinstance(key, int) else holder.get(key)
    if isinstance(old, list) and isinstance(value, list) and len(old) == len(value):
        for index, entry in enumerate(value):
            _put(old, index, entry)
    elif old != value:
        holder[key] = value


def _move_maps(table: Any, source: Path, folder: Path) -> None:
    """A map's file is named from the description's folder, which is now another."""
    for key, value in list(table.items()):
        if isinstance(value, dict):
            _move_maps(value, source, folder)
        elif isinstance(value, str) and key != "name" and value.lower().endswith(".csv"):
            table[key] = _from(folder, source / value.replace("\\", "/"))


def _default(kind: str, key: str) -> Any:
    from halfshaft.model.library.catalogue import declared

    if (default := getattr(declared(kind, key), "default", None)) is None:
        raise KeyError(key)
    return default


def _from(folder: Path, file: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.resolve().as_posix()
