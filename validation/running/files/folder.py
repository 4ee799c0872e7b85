"""Puts a command's files into the user's folder: all of them or none, and over nothing that is the user's."""

import hashlib
import shutil
import uuid
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import replaceable, replacing
from halfshaft.validation.running.files.scratch import is_out_of_room

#: Lists a report's files as sha256sum does, so that one which was edited since counts as the user's.
LEDGER = ".halfshaft-report"


def check_writable(folder: Path) -> None:
    """Finds out before a run, and leaves nothing behind."""
    try:
        nearest = next((path for path in (folder, *folder.absolute().parents) if path.exists()), None)
        if nearest is None:
            raise FileNotFoundError(0, f"there is no drive {folder.absolute().anchor}")
        probe = _beside(nearest / "probe")  # tempfile would try other names for hours, on Windows
        probe.touch(exist_ok=False)
    except OSError as error:
        cause = f"cannot be written: {error.strerror}; choose another folder with -o"
        raise InputError(Place(str(folder)), cause) from None
    with suppress(OSError):
        probe.unlink()


def check_not_in_use(paths: Iterable[Path]) -> None:
    """Nor protected, nor an input. On Windows, a file that a program such as Excel holds open cannot be replaced."""
    for path in paths:
        if replaceable(path).is_file():
            with _explaining(path):
                path.open("r+b").close()


def publish(files: Sequence[Path], folder: Path) -> list[Path]:
    """Copies them. They appear in their order, once all are written; if one cannot, the old ones come back."""
    copies = [folder / file.name for file in files]
    with ExitStack() as tidying, ExitStack() as undoing:

        def scratch_beside(target: Path) -> Path:
            tidying.callback(_remove, scratch := _beside(target))
            return scratch

        written = []
        for file, copy in zip(files, copies, strict=True):
            if (target := replaceable(copy)).is_dir():
                raise InputError(Place(str(copy)), "cannot be written: it is a folder; choose another path")
            with _explaining(copy, is_the_file_itself=False):
                target.parent.mkdir(parents=True, exist_ok=True)
                written.append((copy, target, shutil.copyfile(file, scratch_beside(target))))
        for copy, target, new in written:
            with _explaining(copy):
                old = _kept(target, scratch_beside(target)) if target.exists() else None
                if old:
                    with suppress(OSError):
                        shutil.copymode(target, new)
                new.replace(target)
            undoing.callback(_put_back, old, target)
        undoing.pop_all()
    return copies


def _beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}{path.suffix}")


def _kept(file: Path, backup: Path) -> Path:
    try:
        backup.hardlink_to(file)
    except (OSError, NotImplementedError):  # not every file system has links
        shutil.copy2(file, backup)
    return backup


def _put_back(old: Path | None, target: Path) -> None:
    with suppress(OSError):
        if old:
            old.replace(target)
        else:
            target.unlink()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


@contextmanager
def _explaining(path: Path, is_the_file_itself: bool = True) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot be written: {error.strerror}; choose another folder with -o"
        if is_out_of_room(error):
            cause = f"cannot be written: {error.strerror}; make room, or choose another folder with -o"
        elif isinstance(error, PermissionError) and is_the_file_itself and path.is_file():
            cause = (
                "cannot be replaced: it seems to be open in another program, such as Excel; close it there"
            )
        raise InputError(Place(str(path)), cause) from None


class ReportFolder:
    """Knows which files an earlier report wrote. Only those are replaced or removed."""

    def __init__(self, path: Path) -> None:
        check_writable(path)
        self._path = path

    def check_free(self, names: Iterable[str]) -> None:
        earlier, names = self._earlier(), list(names)
        check_not_in_use(self._path / name for name in (*earlier, *names))
        self._check_free(names, earlier)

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
            _remove(self._path / name)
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
    with _explaining(file):
        return f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}"
