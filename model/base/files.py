"""Reading text as people save it, and writing so that nothing is left half-written."""

import codecs
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.limits import MAX_FILE_BYTES

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_ENCODING_BY_MARK = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    """The file's text, with "\\n" line ends."""
    place = Place(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(place, f"cannot be read: {error.strerror}") from None
    if len(data) > most_bytes:
        raise InputError(place, f"is too large; the limit is {most_bytes // 2**20} MiB")
    return decode(data, str(path))


def encoding_of(data: bytes) -> str:
    """The Unicode encoding that a file's first bytes show: UTF-8, unless they show another."""
    encoding = next((name for mark, name in _ENCODING_BY_MARK if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and len(data) > 1 and data[:2].count(0) == 1:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return encoding


def decode(data: bytes, file: str) -> str:
    """Text from UTF-8, UTF-16 or UTF-32 bytes, with "\\n" line ends."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        place = Place(file, data.count(b"\n", 0, error.start) + 1)
        cause = f"byte 0x{error.object[error.start]:02x} is not Unicode text; save the file as UTF-8"
        raise InputError(place, cause) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
