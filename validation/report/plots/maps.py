"""Figures over road speed, by gear."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.manoeuvres.studies import ForceCurve, ShiftPoint
from halfshaft.validation.report.plots.style import COLOURS, INK, legend, stacked

_LABEL_ROOM = 0.055  # of the axis: a label nearer than this to the one before is left out


def shift_map(subject: str, points: Sequence[ShiftPoint]) -> Figure:
    """With many gears, the lines would cover each other, so the downshifts get a panel of their own."""
    note = "Measured at each throttle, with the road tilted to sweep the speed slowly up and then down"
    pairs = sorted({min(point.from_gear, point.to_gear) for point in points})
    heights = [3.7] if len(pairs) <= len(COLOURS) else [2.6, 2.6]
    with stacked(f"{subject}: shift map", note, heights) as (figure, stack):
        ups, downs = stack[0], stack[-1]
        fastest = 1.05 * max((point.speed for point in points), default=1) / KMH
        rising, falling = [], []
        for low in pairs:
            style = {"color": _gear_colour(low, len(pairs)), "label": f"gears {low} and {low + 1}"}
            falling.append(_shift_line(downs, points, low + 1, low, "v--", markerfacecolor="white", **style))
            rising.append(_shift_line(ups, points, low, low + 1, "^-", **style))
        _name_lines(ups, rising, [f"{low}→{low + 1}" for low in pairs], fastest)
        keys = ups.plot([], [], "^-", color=INK, label="upshift")
        keys += downs.plot([], [], "v--", color=INK, markerfacecolor="white", label="downshift")
        if wrong := [point for point in points if point.against_the_sweep]:
            places = [point.speed / KMH for point in wrong], [point.throttle * 100 for point in wrong]
            keys += downs.plot(*places, "x", color=INK, zorder=3, label="against the sweep")
        if downs is ups:
            legend(ups, keys + rising)
        else:
            _name_lines(downs, falling, [f"{low + 1}→{low}" for low in pairs], fastest)
            legend(ups, keys[:1] + rising)
            legend(downs, keys[1:])
        for axes in stack:
            axes.set(ylabel="Throttle (%)", xlim=(0, fastest), ylim=(0, 112))
        downs.set_xlabel("Speed (km/h)")
    return figure


def _name_lines(axes: Axes, lines: Sequence[Any], names: Sequence[str], width: float) -> None:
    last = -width
    for line, name in zip(lines, names, strict=True):
        if (top := max(line.get_xdata(), default=-width)) > last + _LABEL_ROOM * width:
            axes.text(last := top, 104, name, ha="center", size=8.5, color=INK)


def _shift_line(
    axes: Axes, points: Sequence[ShiftPoint], old: int, new: int, marks: str, **style: Any
) -> Any:
    """A gearbox that hunts makes the same shift many times; the first is its shift point."""
    speeds = {
        point.throttle * 100: point.speed / KMH
        for point in reversed(points)
        if (point.from_gear, point.to_gear) == (old, new) and not point.against_the_sweep
    }
    return axes.plot(list(speeds.values()), list(speeds), marks, markersize=5, **style)[0]


def tractive_force(subject: str, curves: Sequence[ForceCurve]) -> Figure:
    note = "Net of rolling resistance, with grip to spare. Where it meets the air drag is the top speed"
    with stacked(f"{subject}: tractive force at full throttle", note, [3.7]) as (figure, (axes,)):
        handles = []
        for curve in curves:
            label = f"gear {curve.gear}" if len(curves) > 1 else "tractive force"
            colour = _gear_colour(curve.gear, len(curves))
            speed, force = curve.speed / KMH, curve.force / 1000
            axes.plot(speed, force, color=colour, linewidth=0.7, alpha=0.5)
            handles += axes.plot(
                speed, np.where(curve.slipping, np.nan, force), label=label, color=colour, linewidth=2
            )
        if any(curve.slipping.any() for curve in curves):
            handles += axes.plot([], [], color=INK, linewidth=0.7, alpha=0.5, label="clutch slipping")
        axes.set_ylim(0, axes.get_ylim()[1])
        fastest = max(curves, key=lambda curve: np.max(curve.speed, initial=0))
        handles += axes.plot(fastest.speed / KMH, fastest.drag / 1000, ":", color=INK, label="air drag")
        axes.set(xlabel="Speed (km/h)", ylabel="Force (kN)", xlim=(0, 1.03 * axes.get_xlim()[1]))
        legend(axes, handles)
    return figure


def _gear_colour(gear: int, count: int) -> Any:
    """With more gears than colours, a scale from dark to light keeps their order."""
    if count <= len(COLOURS):
        return COLOURS[(gear - 1) % len(COLOURS)]
    return colormaps["plasma"](0.88 * (gear - 1) / (count - 1))
