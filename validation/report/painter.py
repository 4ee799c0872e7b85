"""Draws a report's pictures in a second process, while the first goes on with the runs.

The helper ends when its pipe closes, so it never outlives this process. What it has not drawn by the end,
for whatever reason, is drawn here.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import matplotlib

from halfshaft.validation.report.plots.style import Drawing, remark_on_missing, write_png

#: The helper takes this very copy of the package, and nothing from the current folder.
_START = f"""
import gc, importlib.util, sys
gc.set_threshold(100_000)
sys.path[:] = sys.argv[2:]
spec = importlib.util.spec_from_file_location("halfshaft", sys.argv[1])
sys.modules["halfshaft"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["halfshaft"])
importlib.import_module("{__name__}").serve()
"""


class Painter:
    def __init__(self, pipes: tuple[IO[bytes], IO[bytes]] | None, thread: ThreadPoolExecutor) -> None:
        self._pipes, self._thread = pipes, thread
        self._fonts = {
            key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key.startswith("font.")
        }
        self._waiting: list[tuple[Future[set[str] | None], Drawing, Path]] = []

    def paint(self, drawing: Drawing, path: Path) -> None:
        """The file is there after `finish`."""
        self._waiting = [each for each in self._waiting if not self._is_drawn(each[0])]
        if self._pipes:
            self._waiting.append((self._thread.submit(self._hand_over, drawing, path), drawing, path))
        else:
            remark_on_missing(write_png(drawing(), path))

    def finish(self) -> None:
        """This process takes from the end of the queue, while the helper goes on from its start."""
        while self._waiting:
            future, drawing, path = self._waiting.pop()
            missing = None if future.cancel() else future.result()
            remark_on_missing(write_png(drawing(), path) if missing is None else missing)

    @staticmethod
    def _is_drawn(future: Future[set[str] | None]) -> bool:
        return future.done() and future.result() == set()

    def _hand_over(self, drawing: Drawing, path: Path) -> set[str] | None:
        """Gives the letters that the font lacks, or None if the helper is gone."""
        assert self._pipes
        requests, answers = self._pipes
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump((drawing, path, self._fonts), requests, protocol=5)
            requests.flush()
            missing: set[str] = pickle.load(answers)
            return missing
        return None


@contextmanager
def painting() -> Iterator[Painter]:
    helper, thread = _started(), ThreadPoolExecutor(max_workers=1)
    pipes = (helper.stdin, helper.stdout) if helper and helper.stdin and helper.stdout else None
    try:
        yield Painter(pipes, thread)
    finally:
        if helper:
            helper.kill()
            helper.wait()
        thread.shutdown(cancel_futures=True)
        for pipe in pipes or ():
            with suppress(OSError):
                pipe.close()


def _started() -> "subprocess.Popen[bytes] | None":
    if (os.cpu_count() or 1) < 2 or getattr(sys, "frozen", False) or not sys.executable:
        return None
    paths = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
    command = [sys.executable, "-I", "-c", _START, str(sys.modules["halfshaft"].__file__), *paths]
    with suppress(OSError):
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    return None


def serve() -> None:
    """The helper's side."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        drawing, path, fonts = pickle.load(sys.stdin.buffer)
        matplotlib.rcParams.update(fonts)
        pickle.dump(write_png(drawing(), path), answers)
        answers.flush()
