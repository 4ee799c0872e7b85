"""Figures over road speed, by gear."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from halfshaft.validation.metrics import KMH
from halfshaft.validation.plots.style import COLOURS, INK, legend, stacked
from halfshaft.validation.studies import ForceCurve, ShiftPoint

_LABEL_ROOM = 0.055  # of the axis: a label nearer than this to the one before is left out


def shift_map(subject: str, points: Sequence[ShiftPoint]) -> Figure:
    note = "Measured at each throttle, with the road tilted to sweep the speed slowly up and then down"
    with stacked(f"{subject}: shift map", note, [3.7]) as (figure, (axes,)):
        fastest = 1.05 * max((point.speed for point in points), default=1) / KMH
        pairs = sorted({min(point.from_gear, point.to_gear) for point in points})
        handles = axes.plot([], [], "^-", color=INK, label="upshift")
        handles += axes.plot([], [], "v--", color=INK, markerfacecolor="white", label="downshift")
        if wrong := [point for point in points if point.against_the_sweep]:
            places = [point.speed / KMH for point in wrong], [point.throttle * 100 for point in wrong]
            handles += axes.plot(*places, "x", color=INK, zorder=3, label="against the sweep")
        labelled = -fastest
        for low in pairs:
            style = {"color": _gear_colour(low, len(pairs)), "label": f"gears {low} and {low + 1}"}
            _shift_line(axes, points, low + 1, low, "v--", markerfacecolor="white", **style)
            handles.append(line := _shift_line(axes, points, low, low + 1, "^-", **style))
            if (top := max(line.get_xdata(), default=-fastest)) > labelled + _LABEL_ROOM * fastest:
                axes.text(labelled := top, 104, f"{low}→{low + 1}", ha="center", size=8.5, color=INK)
        axes.set(xlabel="Speed (km/h)", ylabel="Throttle (%)", xlim=(0, fastest), ylim=(0, 110))
        legend(axes, handles)
    return figure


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
            handles += axes.plot(
                curve.speed / KMH, curve.force / 1000, label=label, color=colour, linewidth=1.8
            )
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
