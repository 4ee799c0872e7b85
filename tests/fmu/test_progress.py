"""A long build shows its progress on a terminal, and leaves the process as it was."""

import gc
import io
import sys
import threading

import pytest

from halfshaft.model.base import building


class Stream(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty, self.is_compiling = lambda: is_terminal, threading.Event()

    def flush(self):
        if "compiling" in self.getvalue():
            self.is_compiling.set()


@pytest.mark.parametrize(("is_terminal", "patience"), [(True, 0), (True, 60), (False, 0)])
def test_only_a_long_build_on_a_terminal_shows_its_stage_and_then_clears_it(
    monkeypatch, is_terminal, patience
):
    stream, is_shown = Stream(is_terminal), is_terminal and not patience
    for name in ("stderr", "__stderr__"):
        monkeypatch.setattr(sys, name, stream)
    monkeypatch.setattr(building, "_PATIENCE", patience)
    with building.building(), building.building():
        building.begin_stage("compiling")
        stream.is_compiling.wait(20 if is_shown else 0.05)
    if is_shown:
        *_, line, blank, rest = stream.getvalue().split("\r")
        assert line.startswith("building: compiling, ") and (blank, rest) == (" " * len(line), "")
    else:
        assert not stream.getvalue()


def test_a_build_that_fails_turns_the_garbage_collector_on_again():
    with pytest.raises(KeyboardInterrupt), building.building():
        assert not gc.isenabled()
        raise KeyboardInterrupt
    assert gc.isenabled()
