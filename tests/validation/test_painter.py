"""Pictures are drawn in a second process, or here if that fails."""

import os
import time
from functools import partial

import numpy as np
import pytest

from halfshaft.validation.report import painter
from halfshaft.validation.report.plots.style import Line, Panel, over_time, save

DRAWING = partial(
    over_time, "title", "note", np.arange(3.0), [Panel("Speed (m/s)", [Line("a", np.arange(3.0))])]
)


@pytest.mark.skipif(painter.cores() < 2, reason="there is no helper on one core")
def test_the_helper_draws_the_same_picture_and_imports_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "random.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend("")
    save(DRAWING(), tmp_path / "here.png")
    monkeypatch.setattr(painter, "write_png", lambda *_: pytest.fail("it was drawn here"))
    with painter.painting() as helper:
        helper.paint(DRAWING, tmp_path / "there.png")
        while not any(future.running() or future.done() for future, *_ in helper._waiting):
            time.sleep(0.001)
        helper.finish()
    assert (tmp_path / "there.png").read_bytes() == (tmp_path / "here.png").read_bytes()
    assert not (tmp_path / "ran").exists()


def test_no_picture_is_lost_with_the_helper(tmp_path, monkeypatch):
    monkeypatch.setattr(painter, "cores", lambda: 2)
    with painter.painting() as helper:
        killed = helper._helper.submit(os._exit, 1)
        helper.paint(DRAWING, tmp_path / "a.png")
        assert killed.exception()
        helper.paint(DRAWING, tmp_path / "b.png")
        helper.finish()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "b.png"]
