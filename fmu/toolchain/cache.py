"""Keeps what is slow to make, between builds and between processes.

An entry is named by a digest of all that it was made from, and starts with a digest of its own content. Any
trouble with the cache only makes a build slower.
"""

import atexit
import hashlib
import os
import re
import shutil
import sqlite3
import stat
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import diskcache
from platformdirs import user_cache_path

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import remover

_USUAL_MEGABYTES = 200
_SEAL_BYTES = hashlib.sha256().digest_size
_TROUBLE = (OSError, sqlite3.Error, diskcache.Timeout)


def digest(*parts: object) -> str:
    """Of text, bytes and numbers, and of tuples and lists of them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def is_on() -> bool:
    return _most_bytes() > 0


def cached(key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives. `key` is the `digest` of all that this depends on."""
    if not is_on():
        return make()
    with suppress(*_TROUBLE), _entries() as entries:
        stored = entries.get(key, b"")
        if stored[:_SEAL_BYTES] == _seal(key, content := stored[_SEAL_BYTES:]):
            return bytes(content)
    content = make()
    with suppress(*_TROUBLE), _entries() as entries:
        entries.set(key, _seal(key, content) + content)
    return content


@contextmanager
def _entries() -> Iterator[diskcache.Cache]:
    path = folder() / "entries.diskcache"
    # Waiting for the disk would take longer than all else, and a torn entry is noticed.
    settings = {"eviction_policy": "least-recently-used", "sqlite_synchronous": 0}
    try:
        with diskcache.Cache(path, size_limit=_most_bytes(), **settings) as entries:
            yield entries
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            shutil.rmtree(path, ignore_errors=True)
        raise


def folder() -> Path:
    """HALFSHAFT_CACHE, or the user's cache folder, or else a private one among the temporary files."""
    named = os.environ.get("HALFSHAFT_CACHE", "").strip()
    with suppress(RuntimeError):  # there is no home folder
        wanted = Path(named).expanduser().absolute() if named else user_cache_path("halfshaft", False)
        if wanted.is_absolute() and is_writable(wanted):
            return wanted
    return _spare_folder()


def is_writable(path: Path) -> bool:
    """Makes the folder, and tries it: permissions do not tell of a read-only or a full disk."""
    probe = path / f".{uuid.uuid4().hex}"
    try:
        path.mkdir(parents=True, exist_ok=True)
        probe.write_bytes(b"?")
    except OSError:
        return False
    finally:
        with suppress(OSError):
            probe.unlink()
    return True


def _spare_folder() -> Path:
    """Libraries are loaded from it, so it must be one that no other user can have written to."""
    if hasattr(os, "getuid"):
        path = Path(tempfile.gettempdir(), f"halfshaft-cache-{os.getuid()}")
        with suppress(OSError):
            path.mkdir(mode=0o700, exist_ok=True)
            found = path.lstat()
            if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077:
                return path
    return _folder_of_this_process()


@cache
def _folder_of_this_process() -> Path:
    path = Path(tempfile.mkdtemp(prefix="halfshaft-cache-"))
    atexit.register(remover(path))
    return path


def _most_bytes() -> float:
    text = os.environ.get("HALFSHAFT_CACHE_MB", "").strip() or str(_USUAL_MEGABYTES)
    if not re.fullmatch(r"\d+(\.\d+)?", text, re.ASCII):
        cause = f"is {text!r}; it must be a number of megabytes, or 0 to build without the cache"
        raise InputError(Place(key="HALFSHAFT_CACHE_MB"), cause)
    return float(text) * 1e6


def _seal(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
