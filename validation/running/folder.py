"""Puts a command's files into the user's folder: all of them or none, and over nothing that is the user's."""

import hashlib
import shutil
import tempfile
from collections.abc import Container, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import replacing

#: Lists a report's files as sha256sum does, so that one which was edited since counts as the user's.
LEDGER = ".halfshaft-report"


def check_writable(folder: Path) -> None:
    """Finds out before a run, and leaves nothing behind."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        cause = f"cannot be written: {error.strerror}; choose another folder with -o"
        raise InputError(Place(str(folder)), cause) from None


def publish(files: Sequence[Path], folder: Path) -> list[Path]:
    """Copies them. They appear in their order, once all are written."""
    copies = [folder / file.name for file in files]
    with ExitStack() as pending:
        for file, copy in reversed(list(zip(files, copies, strict=True))):
            scratch = pending.enter_context(replacing(copy))
            if copy.is_dir():
                raise InputError(Place(str(copy)), "cannot be written: it is a folder; choose another path")
            shutil.copyfile(file, scratch)
    return copies


class ReportFolder:
    """Knows which files an earlier report wrote. Only those are replaced or removed."""

    def __init__(self, path: Path) -> None:
        check_writable(path)
        self._path = path

    def check_free(self, names: Iterable[str]) -> None:
        self._check_free(names, self._earlier())

    def _check_free(self, names: Iterable[str], own: Container[str]) -> None:
        for path in (self._path / name for name in names if name not in own):
            if path.exists():
                cause = "is not as an earlier report left it, and would be replaced; move it, or choose another -o"
                raise InputError(Place(str(path)), cause)

    def replace_with(self, files: Sequence[Path]) -> None:
        entries = {file.name: _entry(file) for file in files}
        earlier = self._earlier()
        self._check_free(entries, earlier)
        self._record([*earlier.values(), *entries.values()])  # true wherever the rest is interrupted
        publish(files, self._path)
        for name in earlier.keys() - entries.keys():
            with suppress(OSError):
                (self._path / name).unlink()
        self._record(entries.values())

    def _earlier(self) -> dict[str, str]:
        """By name, the entries that still hold."""
        found = {}
        with suppress(OSError):
            entries = (self._path / LEDGER).read_text(encoding="utf-8", errors="replace").splitlines()
            listed = {entry.partition("  ")[2] for entry in entries}
            for file in self._path.iterdir():
                if file.name in listed and file.is_file() and (entry := _entry(file)) in entries:
                    found[file.name] = entry
        return found

    def _record(self, entries: Iterable[str]) -> None:
        with replacing(self._path / LEDGER) as scratch:
            scratch.write_text("".join(f"{entry}\n" for entry in entries), encoding="utf-8")


def _entry(file: Path) -> str:
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}"
