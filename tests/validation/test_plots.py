"""What a reader needs of every figure."""

import re

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from halfshaft.validation.analysis.observed import observe
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS
from halfshaft.validation.report.plots.closeups import close_up
from halfshaft.validation.report.plots.overview import overview
from halfshaft.validation.report.plots.style import save
from tests.validation.models import every_substep


def labels(figure):
    legends = [axes.get_legend() for axes in figure.axes if axes.get_legend()]
    return {text.get_text() for legend in legends for text in legend.get_texts()}


def assert_readable(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    assert figure.axes[-1].get_xlabel() == "Time (s)"
    for axes in figure.axes:
        assert re.fullmatch(r"Gear|Ratio|.+ \(.+\)", axes.get_ylabel())
        assert axes.lines
    legends = [axes.get_legend() for axes in figure.axes if axes.get_legend()]
    for box in (artist.get_window_extent(renderer) for artist in (*legends, *figure.texts)):
        assert not any(box.overlaps(axes.bbox) for axes in figure.axes)
        assert figure.bbox.contains(*box.min)
        assert figure.bbox.contains(*box.max)


@pytest.mark.parametrize(
    ("preset", "scenario", "title", "shown"),
    [
        ("hatchback", "kickdown", "downshift from gear 3 to 1", {"engine", "asked by gear 1", "clutch capacity", "drive open", "engaging"}),
        ("automatic", "converter-lockup", "converter locks up", {"turbine", "lock-up clutch capacity", "slipping", "stuck"}),
        ("offroader", "locker", "engages", {"FL", "FR", "locker engaged"}),
    ],
)  # fmt: skip
def test_an_event_is_drawn_with_units_and_no_label_over_data(car, preset, scenario, title, shown):
    fmu = car(preset)
    seen = observe(fmu, every_substep(fmu, scenario, substep=0.004))
    (event,) = SCENARIOS[scenario].findings(seen).events
    drawn = close_up(event, seen.results, seen.manifest, preset)
    assert title in drawn.title
    assert shown <= labels(drawn.figure)
    assert drawn.results.time[0] < event.time < drawn.results.time[-1]
    assert_readable(drawn.figure)
    assert_readable(overview(preset, scenario, seen.results, seen.manifest))


def test_an_unbounded_capacity_does_not_flatten_the_torque(car):
    fmu = car("automatic")
    seen = observe(fmu, every_substep(fmu, "drive", substep=0.004, duration=5))
    drawn = close_up(seen.shifts[0], seen.results, seen.manifest, "automatic")
    assert drawn.results["gearbox.capacity"].max() > 1e20
    assert np.ptp(drawn.figure.axes[1].get_ylim()) < 3 * drawn.results["gearbox.torque"].max()


def test_letters_that_the_font_lacks_get_one_notice(tmp_path, caplog):
    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, "Δ輪")
    for name in ("first.png", "second.png"):
        save(figure, tmp_path / name)
    (notice,) = caplog.messages
    assert "boxes for 輪," in notice
