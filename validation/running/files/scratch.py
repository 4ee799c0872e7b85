"""Folders for files that last only as long as a command."""

import errno
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from halfshaft.model.base.errors import HalfshaftError, InputError
from halfshaft.model.base.files import remover

_NO_ROOM = (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC), errno.EFBIG)
_ADVICE = "make room there, or set TMPDIR to another folder"


def is_out_of_room(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _NO_ROOM


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A failure to write there is told as such."""
    try:
        name = tempfile.mkdtemp(prefix="halfshaft-")
    except OSError as error:
        raise HalfshaftError(f"no temporary folder can be made: {error.strerror}; {_ADVICE}") from None
    place, remove = f"the temporary folder {Path(name).parent}", remover(Path(name))
    try:
        yield Path(name)
    except OSError as error:
        if not is_out_of_room(error) or not str(error.filename or name).startswith(name):
            raise
        reason = os.strerror(error.errno or 0)
        raise HalfshaftError(f"{place} cannot be written: {reason}; {_ADVICE}") from None
    except InputError as error:
        if not (error.place.file.startswith(name) and error.cause.startswith("cannot be written")):
            raise
        raise HalfshaftError(f"{place} {error.cause.partition(';')[0]}; {_ADVICE}") from None
    finally:
        remove()


@contextmanager
def tidy_on_termination() -> Iterator[None]:
    """Makes SIGTERM and SIGHUP unwind the stack as Ctrl-C does, unless the program answers them itself."""

    def leave(number: int, _: object) -> None:
        raise SystemExit(128 + number)  # as a shell reports it

    ending = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in ending if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
