"""The parts that a vehicle can draw on. Only the files that may hold a wanted part are parsed."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.description.readers.beamng.lua import LuaError
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.storage import File, Files, leaves_folder, with_suffix
from halfshaft.model.description.readers.beamng.syntax import Array, Document, Object, Origin, parse, shown

_PUNCTUATION = bytes.maketrans(bytes(range(33)) + b'",:={}[]/*\\', b" " * 44)


class Library:
    def __init__(self, folders: list[Files], report: Report, first: dict[str, Object] | None = None) -> None:
        """An earlier folder wins over a later one, and the parts in `first` win over all."""
        self._folders = folders
        self._report = report
        self._found: dict[str, Object | None] = dict(first or {})
        self._parts_by_file: dict[File, dict[str, Object]] = {}
        self._tables: dict[File, Array] = {}

    def part(self, name: str) -> Object | None:
        if name not in self._found:
            mentions = self._files_by_word.get(max(_words(name), key=len, default=b""), [])
            # A name before a colon or a brace is probably the part itself, and not a slot that asks for it.
            heading = re.compile(re.escape(name) + r'"?[\s,]*+[:={/]')
            holders = (self._parts(file) for file in mentions if heading.search(self._texts[file]))
            self._found[name] = next((parts[name] for parts in holders if name in parts), None)
        return self._found[name]

    def main_parts(self) -> Iterator[str]:
        for file in self._files_by_word.get(b"main", []):
            yield from (name for name, part in self._parts(file).items() if "main" in slot_types(part))

    def include(self, path: str, origin: Origin) -> Array:
        """The rows of a CSV file, named from the vehicle's folder or as "/vehicles/NAME/FILE"."""
        inner = PurePosixPath(re.sub(r"(?i)^/?vehicles/(?!\.\./)[^/]+/", "", path.replace("\\", "/")))
        if leaves_folder(inner):
            cause = f"include({shown(path)}) leaves the vehicle's folder; name a CSV file inside it"
            raise origin.error(cause)
        for files in self._folders:
            for known, file in with_suffix(files, ".csv").items():
                if str(known).lower() == str(inner).lower():
                    if file not in self._tables:
                        self._tables[file] = _csv_table(Document(file.name, file.text()))
                    return self._tables[file]
        raise LuaError(f"the vehicle's folder holds no CSV file {shown(path)}")

    @cached_property
    def _texts(self) -> dict[File, str]:
        texts = {}
        for files in self._folders:
            for file in with_suffix(files, ".jbeam").values():
                try:
                    texts[file] = file.text()
                    if not texts[file].strip():
                        self._report.skipped.append(f"{file.name} is empty")
                except InputError as error:
                    self._report.skipped.append(str(error))
        return texts

    @cached_property
    def _files_by_word(self) -> dict[bytes, list[File]]:
        files = defaultdict(list)
        for file, text in self._texts.items():
            for word in _words(text):
                files[word].append(file)
        return files

    def _parts(self, file: File) -> dict[str, Object]:
        if file not in self._parts_by_file:
            try:
                self._parts_by_file[file] = parts_of(parse(self._texts[file], file.name))
            except InputError as error:
                self._parts_by_file[file] = {}
                self._report.warnings.append(f"a file of this vehicle is broken, and left out: {error}")
        return self._parts_by_file[file]


def parts_of(root: Object) -> dict[str, Object]:
    return {name: part for name, part in root.items() if isinstance(part, Object)}


def slot_types(part: Object) -> list[str]:
    return names_in(part.get("slotType"))


def names_in(value: Any) -> list[str]:
    """A name, or a list of names, as a list."""
    return [name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)]


def _words(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_PUNCTUATION).split())


def _csv_table(document: Document) -> Array:
    table = Array(Origin(document, 0))
    offset = 0
    for number, line in enumerate(document.text.split("\n"), 1):
        row = Array(Origin(document, offset))
        offset += len(line) + 1
        try:
            row.extend(_cell(cell.strip()) for cell in next(csv.reader([line]), []))
        except csv.Error as error:
            raise InputError(Place(document.file, number), f"is not CSV: {error}") from None
        if any(cell != "" for cell in row):
            table.append(row)
    return table


def _cell(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
