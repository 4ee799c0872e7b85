"""Reading text as people save it, and writing so that nothing is left half-written."""

import io
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TextIO

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.limits import MAX_FILE_BYTES

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


@contextmanager
def sparing_inputs() -> Iterator[None]:
    """Around a command: no file that it reads is `replaceable`."""
    token = _inputs.set(set(_inputs.get() or ()))
    try:
        yield
    finally:
        _inputs.reset(token)


def note_input(path: str | Path) -> None:
    """For a file that is not read by `read_bytes`."""
    if (inputs := _inputs.get()) is not None:
        inputs.add(Path(path).absolute())


def read_bytes(path: Path, most: int = MAX_FILE_BYTES) -> bytes:
    note_input(path)
    place = Place(str(path))
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # 0 for a pipe
            data = b"" if size > most else file.read(size or most + 1)
    except OSError as error:
        raise InputError(place, f"cannot be read: {error.strerror}") from None
    if max(size, len(data)) > most:
        raise InputError(place, f"is too large; the limit is {most // 2**20} MiB")
    return data


def read_text(path: Path) -> str:
    return text_of(read_bytes(path), str(path)).read()


def text_of(data: bytes, file: str) -> TextIO:
    """The one place where a user's bytes become text. Lines end in "\\n", and a damaged character is U+FFFD."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(Place(file), "is not text; save it as UTF-8 text, and a table as CSV")
    return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")


def replaceable(path: Path) -> Path:
    """The file that writing to `path` would replace: a symbolic link's target. A protected one is refused."""
    target = Path(os.path.realpath(path))
    if target.is_symlink():
        raise InputError(
            Place(str(path)), "is a symbolic link that leads back to itself; choose another path"
        )
    try:
        mode = target.stat().st_mode
    except OSError:  # it is not there, or writing will tell what is wrong
        return target
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        raise InputError(Place(str(path)), "is a device or a pipe, not a file; choose another path")
    if stat.S_ISREG(mode) and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(Place(str(path)), "is read-only; make it writable, or choose another path")
    for each in _inputs.get() or () if stat.S_ISREG(mode) else ():
        with suppress(OSError, ValueError):
            if target.samefile(each):
                raise InputError(
                    Place(str(path)), "is one of this command's inputs; choose another output with -o"
                )
    return target


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that takes the place of `path`, and its permissions, only if the block succeeds."""
    scratch = None
    try:
        target = replaceable(path)
        scratch = target.parent / f".{uuid.uuid4().hex}{path.suffix}"
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with suppress(OSError):
            if target.is_file():
                shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(Place(str(path)), f"cannot be written: {reason}; choose another path") from None
    finally:
        if scratch:
            with suppress(OSError):
                scratch.unlink()


def remover(folder: Path) -> Callable[[], None]:
    """It does nothing in a forked child, which shares the folder. Nor does it fail: a virus scanner may hold a file."""
    owner = os.getpid()
    return lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == owner else None
