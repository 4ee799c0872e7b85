"""The text files of a folder or an archive, by their path inside it. Nothing is ever unpacked to disk."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import read_bytes, text_of
from halfshaft.model.base.limits import MAX_FILE_BYTES
from halfshaft.model.description.readers.beamng.limits import MAX_FILES, MAX_TEXT_BYTES
from halfshaft.model.description.readers.beamng.syntax import Object, parse, printable

_TEXT_SUFFIXES = (".jbeam", ".pc", ".json", ".csv")
#: zipfile reports a password by RuntimeError, and an unknown compression by a subclass of it.
_READ_ERRORS = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


@dataclass(frozen=True)
class File:
    #: As messages show it.
    name: str
    read_bytes: Callable[[], bytes]

    def text(self) -> str:
        try:
            data = self.read_bytes()
        except _READ_ERRORS as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(Place(self.name), f"cannot be read: {reason}") from None
        return text_of(data, self.name).read()

    def parsed(self) -> Object:
        return parse(self.text(), self.name)


Files = dict[PurePosixPath, File]


def disk_file(path: Path) -> File:
    return File(str(path), partial(read_bytes, path))


def folder_files(folder: Path) -> Files:
    files: Files = {}
    count = size = 0
    real_folder = folder.resolve()
    for directory, subfolders, names in os.walk(folder):
        count += len(subfolders) + len(names)
        for path in (Path(directory, name) for name in names if _is_text(name)):
            # A link must not let `include` reach a table outside the folder.
            if path.is_file() and (
                path.suffix.lower() != ".csv" or path.resolve().is_relative_to(real_folder)
            ):
                size += min(path.stat().st_size, MAX_FILE_BYTES)
                files[PurePosixPath(path.relative_to(folder).as_posix())] = disk_file(path)
        _check_size(folder, count, size)
    return dict(sorted(files.items()))


def archive_files(path: Path, open_files: ExitStack) -> Files:
    try:
        archive = open_files.enter_context(zipfile.ZipFile(path))
    except _READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(Place(str(path)), f"cannot be read as a .zip archive: {reason}") from None
    files: Files = {}
    size = 0
    for member in archive.infolist():
        inner = PurePosixPath(member.filename.replace("\\", "/"))
        place = Place(str(path), key=printable(member.filename, 200))
        if leaves_folder(inner):
            raise InputError(place, "leaves the archive's folder; paths must be relative and free of '..'")
        if _is_text(inner.name) and not member.is_dir():
            if member.file_size > MAX_FILE_BYTES:
                raise InputError(place, f"is too large unpacked; the limit is {MAX_FILE_BYTES // 2**20} MiB")
            size += member.file_size
            files[inner] = File(f"{path}/{printable(str(inner), 200)}", partial(_unpacked, archive, member))
    _check_size(path, len(archive.infolist()), size)
    return dict(sorted(files.items()))


def leaves_folder(path: PurePosixPath) -> bool:
    return path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", str(path)) is not None


def under(files: Files, folder: PurePosixPath) -> Files:
    """Those inside `folder`, by their path from it. Letter case is ignored, as on Windows."""
    depth = len(folder.parts)
    wanted = [part.lower() for part in folder.parts]
    return {
        PurePosixPath(*path.parts[depth:]): file
        for path, file in files.items()
        if len(path.parts) > depth and [part.lower() for part in path.parts[:depth]] == wanted
    }


def with_suffix(files: Files, suffix: str) -> Files:
    return {path: file for path, file in files.items() if path.suffix.lower() == suffix}


def _is_text(name: str) -> bool:
    # macOS adds a binary "._" twin of each file to the archives that it makes.
    return name.lower().endswith(_TEXT_SUFFIXES) and not name.startswith("._")


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # The other methods unpack without bound, whatever size the archive declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is neither stored nor deflated; pack the archive again with the usual method")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _check_size(source: Path, count: int, size: int) -> None:
    if count > MAX_FILES or size > MAX_TEXT_BYTES:
        most = f"{MAX_FILES} files, with {MAX_TEXT_BYTES // 2**20} MiB of text in all"
        raise InputError(
            Place(str(source)), f"is too large; the limit is {most}. Give one vehicle's own folder"
        )
