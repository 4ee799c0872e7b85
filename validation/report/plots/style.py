"""One look for every figure: colours that colour-blind readers tell apart, and legends beside the data."""

import re
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from halfshaft.model.base.errors import notices
from halfshaft.model.base.files import replacing
from halfshaft.validation.running.runs.results import Column

# Okabe and Ito's palette, without the yellow that is lost on white.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
INK, GREY = "#222222", "#8A8A8A"
COLOURS = (BLUE, RED, GREEN, ORANGE, SKY, PURPLE)
#: Tints for shading a phase: pale enough for any line to show on them.
PALE_GREY, PALE_YELLOW, PALE_BLUE, PALE_RED = "#ECECEC", "#FCF4C8", "#DFF0FA", "#FBE3D6"
_DASHES = ("-", "--", "-.", ":")

WIDTH = 10.0  # in, as are the margins
_LEFT, _RIGHT, _TOP, _BOTTOM, _GAP = 0.95, 2.0, 0.72, 0.55, 0.2
_LONGEST_LABEL = 26
_LEGEND_ROWS_PER_INCH = 5.5
_MISSING_GLYPH = re.compile(r"Glyph (\d+) .*missing")
_reported_letters: set[str] = set()  # a report has many plots, and needs one notice

#: A figure that is yet to be made. It can be pickled.
Drawing = Callable[[], Figure]

SETTINGS: Any = {
    "font.size": 9.5,
    "text.parse_math": False,  # a name may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titley": 1.0,  # else each panel is measured, to place a title that it does not have
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "axes.xmargin": 0,
    "axes.ymargin": 0.07,
    "grid.color": "#000000",
    "grid.alpha": 0.09,
    "lines.linewidth": 1.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.labelspacing": 0.3,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
}


@dataclass(frozen=True)
class Line:
    label: str
    values: Column
    is_limit: bool = False  # the bound on the size of the line before it; drawn dashed
    is_guide: bool = False  # what another line is heading for; drawn thin and grey


@dataclass(frozen=True)
class Panel:
    label: str
    lines: Sequence[Line]
    height: float = 1.45  # in
    whole: bool = False  # the values are whole numbers
    least_span: float = 0.0  # keeps rounding noise from filling the panel
    extent: tuple[float, float] | None = None
    reach: float = 8.0  # a limit more than this many times the other lines' size leaves the panel


@dataclass(frozen=True)
class Phase:
    label: str
    colour: str
    spans: Sequence[tuple[float, float]]


def pen(index: int) -> dict[str, Any]:
    """The colour and dashes of the line with this index."""
    lap, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": _DASHES[lap % len(_DASHES)]}


def energy_unit(joules: float) -> tuple[float, str]:
    """The scale and the unit for an axis that reaches this far."""
    return (1e-3, "kJ") if joules > 1e4 else (1.0, "J")


def shortened(text: str, length: int = _LONGEST_LABEL) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


@contextmanager
def stacked(
    title: str, note: str, heights: Sequence[float], left: float = _LEFT
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure of panels above each other. Fixed margins are several times as quick as a layout engine."""
    total = _TOP + sum(heights) + _GAP * (len(heights) - 1) + _BOTTOM
    with matplotlib.rc_context(SETTINGS):
        figure = Figure(figsize=(WIDTH, total), dpi=120, facecolor="white")
        figure.text(left / WIDTH, 1 - 0.3 / total, shortened(title, 95), size=12, weight="bold", color=INK)
        figure.text(left / WIDTH, 1 - 0.53 / total, shortened(note, 125), size=9, color="#555555")
        axes: list[Axes] = []
        top = total - _TOP
        for height in heights:
            box = (left / WIDTH, (top - height) / total, (WIDTH - left - _RIGHT) / WIDTH, height / total)
            axes.append(figure.add_axes(box, sharex=axes[0] if axes else None))
            axes[-1].yaxis.set_label_coords(-0.72 / (WIDTH - left - _RIGHT), 0.5)
            top -= height + _GAP
        for upper in axes[:-1]:
            upper.tick_params(labelbottom=False)
        yield figure, axes


def legend(axes: Axes, handles: Sequence[Any]) -> None:
    """To the right of the panel, cut to its height."""
    room = max(2, int(axes.get_position().height * axes.figure.bbox.height / 120 * _LEGEND_ROWS_PER_INCH))
    labels = [shortened(handle.get_label()) for handle in handles]
    if len(handles) > room:
        blank = axes.plot([], [], linestyle="none")
        handles, labels = (
            [*handles[: room - 1], *blank],
            [*labels[: room - 1], f"and {len(labels) - room + 1} more"],
        )
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)


def over_time(
    title: str, note: str, time: Column, panels: Sequence[Panel], phases: Sequence[Phase] = ()
) -> Figure:
    """Panels that share a time axis. Those without lines are left out."""
    panels = [panel for panel in panels if panel.lines] or [Panel("No signals", [])]
    with stacked(title, note, [panel.height for panel in panels]) as (figure, stack):
        for axes, panel in zip(stack, panels, strict=True):
            handles = _draw(axes, time, panel)
            if len(handles) == 1 and panel.label.lower().startswith(handles[0].get_label().lower()):
                handles = []  # the axis names it
            shades = [_shade(axes, phase) for phase in phases if phase.spans]
            if handles := handles + (shades if axes is stack[0] else []):
                legend(axes, handles)
        stack[-1].set_xlabel("Time (s)")
        if time[-1] > time[0]:
            stack[-1].set_xlim(time[0], time[-1])
    return figure


def _shade(axes: Axes, phase: Phase) -> Any:
    boxes = [[(start, 0), (end, 0), (end, 1), (start, 1)] for start, end in phase.spans]
    style: dict[str, Any] = {"color": phase.colour, "linewidth": 0, "zorder": 0, "label": phase.label}
    return axes.add_collection(
        PolyCollection(boxes, transform=axes.get_xaxis_transform(), **style), autolim=False
    )


def _draw(axes: Axes, time: Column, panel: Panel) -> list[Any]:
    drawn: dict[int, Any] = {}
    signals = [number for number, line in enumerate(panel.lines) if not (line.is_limit or line.is_guide)]
    for index, number in enumerate(signals):
        # Earlier lines are wider, so that a line which another covers exactly still shows.
        width = 1.5 if len(signals) == 1 else float(np.interp(index, [0, len(signals) - 1], [2.4, 1.2]))
        line, style = panel.lines[number], "steps-pre" if panel.whole else "default"
        (drawn[number],) = axes.plot(
            time, line.values, label=line.label, linewidth=width, drawstyle=style, **pen(index)
        )
    guides = [number for number, line in enumerate(panel.lines) if line.is_guide]
    for number, dashes in zip(guides, cycle((":", "--", "-.")), strict=False):
        line = panel.lines[number]
        (drawn[number],) = axes.plot(
            time, line.values, dashes, label=line.label, linewidth=1, color="#555555", zorder=1.5
        )
    low, high = panel.extent or axes.get_ylim()
    reach = panel.reach * max(abs(low), abs(high), panel.least_span)
    for number, (carried, line) in enumerate(pairwise(panel.lines), 1):
        if line.is_limit and (line.values < reach).any():
            side, colour = usual_sign(carried.values), _darker(drawn[number - 1].get_color())
            limit = side * np.minimum(line.values, 2 * reach)
            drawn[number] = _draw_limit(axes, time, Line(line.label, limit), carried.values, colour)
            extreme = 1.08 * side * float(line.values[line.values < reach].max())
            low, high = min(low, extreme), max(high, extreme)
    spare = max(0.0, panel.least_span - (high - low)) / 2
    axes.set_ylim(low - spare, high + spare)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=panel.whole, steps=[1, 2, 5, 10]))
    axes.set_ylabel(panel.label)
    return [drawn[number] for number in sorted(drawn)]


def _darker(colour: Any) -> tuple[float, ...]:
    """So that a capacity shows on top of a torque that has reached it."""
    return tuple(0.45 * share for share in to_rgb(colour))


def _draw_limit(axes: Axes, time: Column, limit: Line, carried: Column, colour: Any) -> Any:
    """Its mirror image is drawn too, but only if the torque reaches that."""
    dashed: dict[str, Any] = {"label": limit.label, "color": colour, "linewidth": 1, "linestyle": (0, (4, 3))}
    sizable = np.abs(carried) > 0.1 * np.nanmax(np.abs(carried))
    if (np.isclose(carried, -limit.values, rtol=0.01) & sizable).any():
        axes.plot(time, -limit.values, **dashed)
    return axes.plot(time, limit.values, **dashed)[0]


def usual_sign(values: Column) -> int:
    return 1 if np.nanmax(values, initial=0) >= -np.nanmin(values, initial=0) else -1


def save(figure: Figure, path: Path) -> None:
    remark_on_missing(write_png(figure, path))


def write_png(figure: Figure, path: Path) -> set[str]:
    """Gives the letters that the font lacks."""
    with (
        replacing(path) as scratch,
        matplotlib.rc_context(SETTINGS),
        warnings.catch_warnings(record=True) as met,
    ):
        warnings.filterwarnings("always", _MISSING_GLYPH.pattern)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        # Run lengths suit a plot: the file is about as small as with the default, in a third of the time.
        Image.frombytes("RGBA", size, pixels).convert("RGB").save(scratch, "png", compress_type=zlib.Z_RLE)
    missing = set()
    for warning in met:
        if glyph := _MISSING_GLYPH.match(str(warning.message)):
            missing.add(chr(int(glyph[1])))
        else:
            warnings.warn(warning.message, stacklevel=2)
    return missing


def remark_on_missing(missing: set[str]) -> None:
    if new := missing - _reported_letters:
        _reported_letters.update(new)
        advice = "add a font that has them to font.family in your matplotlibrc"
        notices.warning(f"the plots show boxes for {' '.join(sorted(new))}, which their font lacks; {advice}")
