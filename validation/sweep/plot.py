"""A panel for each figure against each varied parameter."""

import textwrap
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from halfshaft.validation.analysis.metrics import METRICS
from halfshaft.validation.report.plots import turning
from halfshaft.validation.report.plots.style import BLUE, INK, RED, SETTINGS, shortened
from halfshaft.validation.running.runs.results import Column
from halfshaft.validation.sweep.table import FAILURE, Table, label_of, telling

_MOST_COLUMNS, _MOST_ROWS = 8, 10
_PANEL_HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 1.7, 1.05, 0.3, 0.85, 0.65  # in
_BAR = 0.85  # in, below the panels
_ROUND = [1, 2, 5, 10]
_DECADES = 100  # a span that may call for a logarithmic axis
_MOST_MARKED = 40  # points on a line
# Viridis, without the yellow that is lost on white.
_SHADES = ListedColormap(matplotlib.colormaps["viridis"](np.linspace(0, 0.88, 256)))


def sweep_figure(sweep: Table) -> Figure:
    """A grid of one or two parameters gives lines; anything else gives points. With two, colour is the other."""
    cells = {name: [row[name] for row in sweep.rows] for name in sweep.units}
    words = {
        name: list(dict.fromkeys(cells[name])) for name in sweep.varied if isinstance(cells[name][0], str)
    }
    cells |= {name: list(map(each.index, cells[name])) for name, each in words.items()}
    values = {name: np.array(each, dtype=float) for name, each in cells.items()}
    failed = np.array([bool(row[FAILURE]) for row in sweep.rows])
    varied = [name for name in sweep.varied if np.ptp(values[name])][:_MOST_COLUMNS] or sweep.varied[:1]
    measured = telling(sweep)[:_MOST_ROWS]
    if not measured:
        return _nothing_to_draw(sweep)
    bottom = _BOTTOM + _BAR * (len(varied) == 2)
    width = max(7.5, _LEFT + _RIGHT + (4.2 if len(varied) == 2 else 2.8) * len(varied))
    height = _TOP + bottom + _PANEL_HEIGHT * len(measured)
    margins = {
        "left": _LEFT / width,
        "right": 1 - _RIGHT / width,
        "top": 1 - _TOP / height,
        "bottom": bottom / height,
    }

    def titled(name: str, length: int, gap: str = " ") -> str:
        return shortened(label_of(name), length) + (
            f"{gap}({sweep.units[name]})" if sweep.units[name] else ""
        )

    with matplotlib.rc_context({**SETTINGS, "axes.xmargin": 0.04}):
        figure = Figure(figsize=(width, height), dpi=120, facecolor="white")
        figure.text(
            _LEFT / width, 1 - 0.35 / height, shortened(sweep.title, 60), size=12, weight="bold", color=INK
        )
        figure.text(_LEFT / width, 1 - 0.6 / height, _remark(sweep, len(varied)), color=INK)
        spacing = {"hspace": 0.14, "wspace": 0.08}
        panels = figure.subplots(
            len(measured),
            len(varied),
            sharex="col",
            sharey="row",
            squeeze=False,
            gridspec_kw=margins | spacing,
        )
        for column, across in zip(panels.T, varied, strict=True):
            other = next(name for name in varied if name != across) if len(varied) == 2 else None
            shade = values[other] if other else None
            for axes, name in zip(column, measured, strict=False):
                joined = sweep.is_grid and len(varied) <= 2 and across not in words
                _draw(axes, values[across], values[name], shade, joined)
                _scale(axes, name, values[name])
            crosses = np.unique(values[across][failed])
            above = {"transform": column[0].get_xaxis_transform(), "clip_on": False}
            column[0].plot(crosses, np.full(len(crosses), 1.04), "x", color=RED, markersize=5, **above)
            column[-1].set_xlabel(titled(across, 34))
            if across in words:
                column[-1].set_xticks(range(len(words[across])), words[across])
            elif _by_decades(values[across]):
                column[-1].set_xscale("log")
                _plain_decades(column[-1])
            else:
                whole = not np.any(values[across] % 1)
                column[-1].xaxis.set_major_locator(MaxNLocator(5, integer=whole, steps=_ROUND))
            if other:
                box = column[-1].get_position()
                bar = figure.add_axes(
                    (box.x0 + 0.2 * box.width, 0.6 / height, 0.6 * box.width, 0.12 / height)
                )
                colours = ScalarMappable(_norm(values[other]), _SHADES)
                figure.colorbar(
                    colours, cax=bar, orientation="horizontal", label=f"Colour: {titled(other, 34)}"
                )
                if other in words:
                    bar.set_xticks(range(len(words[other])), words[other])
                elif _by_decades(values[other]):
                    _plain_decades(bar)
        for axes, name in zip(panels[:, 0], measured, strict=False):
            axes.set_ylabel(titled(name, 22, "\n"))
        figure.align_ylabels()
    return figure


def paths_figure(sweep: Table) -> Figure:
    places = {label: np.array(points) @ [1, 1j] for label, points in sweep.paths.items()}
    return turning.paths(f"{sweep.title}, by {', '.join(sweep.varied)}", places)


def _nothing_to_draw(sweep: Table) -> Figure:
    why = "No variant shows a figure. Choose outputs with --final."
    if sweep.failed:
        why = (
            f"{len(sweep.failed)} of {len(sweep.rows)} variants failed. The first: {sweep.failed[0][FAILURE]}"
        )
    with matplotlib.rc_context(SETTINGS):
        figure = Figure(figsize=(7.5, 1.6), dpi=120, facecolor="white")
        figure.text(0.04, 0.78, shortened(sweep.title, 60), size=12, weight="bold", color=INK)
        figure.text(0.04, 0.66, textwrap.fill(why, 95, max_lines=5), color=INK, va="top")
    return figure


def _by_decades(values: Column) -> bool:
    """Whether they span decades, and are spread more evenly in their logarithm."""
    levels = np.unique(values)
    if len(levels) < 3 or levels[0] <= 0 or levels[-1] < _DECADES * levels[0]:
        return False
    linear, logarithmic = (np.diff(each).max() / np.ptp(each) for each in (levels, np.log(levels)))
    return bool(logarithmic < linear)


def _plain_decades(axes: Axes) -> None:
    """The usual labels are formulas, which are not parsed here."""
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _norm(values: Column) -> Normalize:
    return (LogNorm if _by_decades(values) else Normalize)(values.min(), values.max())


def _remark(sweep: Table, shown: int) -> str:
    text = f"{len(sweep.rows)} variants, {'on a grid' if sweep.is_grid else 'at random'}"
    text += f"; {len(sweep.failed)} failed, at the crosses" * bool(sweep.failed)
    return text + f"; the first {shown} parameters are shown" * (len(sweep.varied) > _MOST_COLUMNS)


def _draw(axes: Axes, x: Column, y: Column, shade: Column | None, joined: bool) -> None:
    colours: Any = BLUE if shade is None else _SHADES(_norm(shade)(shade))
    if not joined:
        axes.scatter(
            x, y, s=float(np.interp(len(x), [30, 1000], [18, 5])), c=colours, linewidths=0, alpha=0.8
        )
        return
    for level in np.unique(shade) if shade is not None else [None]:
        rows = np.arange(len(x)) if level is None else np.flatnonzero(shade == level)
        rows = rows[np.argsort(x[rows])]
        marker = "o" if len(rows) <= _MOST_MARKED else ""
        axes.plot(
            x[rows], y[rows], marker=marker, markersize=3.5, color=BLUE if level is None else colours[rows[0]]
        )


def _scale(axes: Axes, name: str, values: Column) -> None:
    """At least a percent of the value is shown, so that a figure which hardly changes looks so."""
    low, high = np.nanmin(values), np.nanmax(values)
    whole = name in METRICS and not np.nansum(values % 1)
    span = 1.14 * max(high - low, 0.01 * max(abs(low), abs(high)), 2 * whole) or 1
    axes.set_ylim((low + high - span) / 2, (low + high + span) / 2)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=whole, steps=_ROUND))
