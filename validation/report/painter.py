"""Draws a report's pictures in a second process, while the first goes on with the runs."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib

from halfshaft.validation.report.plots.style import Drawing, remark_on_missing, write_png
from halfshaft.validation.running.processes import cores, processes


class Painter:
    def __init__(self, helper: Executor | None) -> None:
        self._helper = helper
        self._waiting: list[tuple[Future[set[str]], Drawing, Path]] = []

    def paint(self, drawing: Drawing, path: Path) -> None:
        """The file is there after `finish`."""
        if self._helper:
            with suppress(RuntimeError):  # the helper was killed
                return self._waiting.append((self._helper.submit(_draw, drawing, path), drawing, path))
        remark_on_missing(_draw(drawing, path))

    def finish(self) -> None:
        """This process takes from the end of the queue, and draws what the helper has not, for any reason."""
        while self._waiting:
            future, drawing, path = self._waiting.pop()
            is_left = future.cancel() or future.exception()
            remark_on_missing(_draw(drawing, path) if is_left else future.result())


@contextmanager
def painting() -> Iterator[Painter]:
    fonts = dict(matplotlib.rcParams.find_all(r"^font\."))
    with processes(1, partial(_use, fonts)) if cores() > 1 else nullcontext() as helper:
        if helper:
            helper.submit(int)  # so that it starts while the model is built
        yield Painter(helper)


def _use(fonts: Any) -> None:
    matplotlib.rcParams.update(fonts)


def _draw(drawing: Drawing, path: Path) -> set[str]:
    return write_png(drawing(), path)
