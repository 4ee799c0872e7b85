"""What goes on around a build: the garbage collector rests, and a terminal shows how far a long one is."""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

_PATIENCE, _PACE = 2.0, 0.25  # s before progress is first shown, and between its updates

_outermost = threading.Lock()
_stage = [""]


@contextmanager
def building() -> Iterator[None]:
    """Imports and equations make many objects that last, and searching those for garbage takes a third of a build."""
    if not _outermost.acquire(blocking=False):
        yield
        return
    was_collecting, done = gc.isenabled(), threading.Event()
    gc.disable()
    begin_stage("deriving the equations")
    # A command that draws a bar of its own has replaced the stream.
    stream = sys.__stderr__
    is_watched = stream is not None and stream is sys.stderr and stream.isatty()
    shower = threading.Thread(target=_show, args=(sys.stderr, done), daemon=True)
    try:
        if is_watched:
            shower.start()
        yield
    finally:
        done.set()
        if was_collecting:
            gc.enable()
        _outermost.release()
        if shower.is_alive():
            shower.join()


def begin_stage(doing: str) -> None:
    _stage[0] = doing


def _show(terminal: TextIO, done: threading.Event) -> None:
    """The cursor waits at the start of the line, so that a notice takes its place."""
    began, line = time.monotonic(), ""
    with suppress(OSError):
        while not done.wait(_PACE if line else _PATIENCE):
            line = f"building: {_stage[0]}, {time.monotonic() - began:.0f} s".ljust(len(line))
            print(line, end="\r", file=terminal, flush=True)
        if line:
            print(" " * len(line), end="\r", file=terminal, flush=True)
