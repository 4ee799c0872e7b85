"""Figures that are not over time: maps, curves and accounts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from halfshaft.validation.energy import EnergyAccount
from halfshaft.validation.metrics import KMH
from halfshaft.validation.plots.style import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    Line,
    Panel,
    legend,
    over_time,
    pen,
    shortened,
    stacked,
)
from halfshaft.validation.studies import ForceCurve, ShiftPoint, SubstepRun

_MOST_BARS = 18
_KIND_COLOURS = {"work in": BLUE, "stored": GREEN, "lost": ORANGE}


def shift_map(title: str, points: Sequence[ShiftPoint]) -> Figure:
    with stacked(title, [3.6]) as (figure, (axes,)):
        handles = []
        for low in sorted({min(point.from_gear, point.to_gear) for point in points}):
            colour = pen(low - 1)["color"]
            for rising, gears in ((True, (low, low + 1)), (False, (low + 1, low))):
                # A gearbox that hunts makes the same shift many times; the first is its shift point.
                speeds = {
                    point.throttle: point.speed
                    for point in reversed(points)
                    if point.rising == rising and (point.from_gear, point.to_gear) == gears
                }
                drawn = axes.plot(
                    np.array(list(speeds.values())) / KMH,
                    np.array(list(speeds)) * 100,
                    "^-" if rising else "v--",
                    color=colour,
                    markerfacecolor=colour if rising else "white",
                    label=f"gears {low} and {low + 1}",
                )
                handles += drawn if rising else []
        handles += axes.plot([], [], "^-", color=INK, label="upshift")
        handles += axes.plot([], [], "v--", color=INK, markerfacecolor="white", label="downshift")
        axes.set(xlabel="Speed (km/h)", ylabel="Throttle (%)", ylim=(0, 105))
        axes.set_xlim(0, 1.05 * max((point.speed for point in points), default=1) / KMH)
        legend(axes, handles)
    return figure


def tractive_force(title: str, curves: Sequence[ForceCurve]) -> Figure:
    with stacked(title, [3.6]) as (figure, (axes,)):
        handles = []
        for index, curve in enumerate(curves):
            handles += axes.plot(
                curve.speed / KMH, curve.force / 1000, label=f"gear {curve.gear}", **pen(index)
            )
        axes.set(xlabel="Speed (km/h)", ylabel="Tractive force (kN)")
        axes.set_xlim(0, 1.03 * axes.get_xlim()[1])
        axes.set_ylim(bottom=0)
        if len(curves) > 1:
            legend(axes, handles)
    return figure


def energy_bars(title: str, account: EnergyAccount, wheels: Sequence[str]) -> Figure:
    entries = [
        (kind, f"{name} brake" if kind == "lost" and name in wheels else name, amount)
        for kind, name, amount in account.entries()
    ]
    sizes = sorted((abs(amount) for *_, amount in entries), reverse=True)
    least = max([1e-4 * account.put_in, *sizes[_MOST_BARS : _MOST_BARS + 1]])
    bars = []
    for kind in _KIND_COLOURS:
        bars += [entry for entry in entries if entry[0] == kind and abs(entry[2]) > least]
        rest = sum(amount for of, _, amount in entries if of == kind and abs(amount) <= least)
        if abs(rest) > 1e-4 * account.put_in:
            bars.append((kind, "all others", rest))
    scale, unit = (1e-3, "kJ") if account.put_in > 1e4 else (1.0, "J")
    with stacked(title, [0.24 * len(bars) + 0.4], left=1.7) as (figure, (axes,)):
        amounts = [amount * scale for *_, amount in bars]
        drawn = axes.barh(range(len(bars)), amounts, 0.7, color=[_KIND_COLOURS[kind] for kind, *_ in bars])
        axes.bar_label(
            drawn,
            [f"{amount:.0f}" if abs(amount) >= 100 else f"{amount:.3g}" for amount in amounts],
            padding=3,
        )
        axes.set_yticks(range(len(bars)), [shortened(name, 20) for _, name, _ in bars])
        axes.set(xlabel=f"Energy ({unit})", xmargin=0.1, ymargin=0.02)
        axes.invert_yaxis()
        axes.grid(axis="y", visible=False)
        kinds = dict.fromkeys(kind for kind, *_ in bars)
        legend(axes, [Patch(color=_KIND_COLOURS[kind], label=kind) for kind in kinds])
    return figure


def substep_sweep(title: str, runs: Sequence[SubstepRun], variable: str) -> Figure:
    """One variable at each substep, and how far each is from the finest."""
    finest = runs[-1].results
    time = np.linspace(0, min(run.results.time[-1] for run in runs), 3000)
    scale, unit = (1 / KMH, "km/h") if variable == "Speed" else (1.0, finest.units[variable])
    traces = [
        Line(f"{run.substep * 1000:.3g} ms", np.interp(time, run.results.time, run.results[variable]) * scale)
        for run in runs
    ]
    errors = [Line(trace.label, trace.values - traces[-1].values) for trace in traces[:-1]]
    panels = [
        Panel(f"{shortened(variable, 18)} ({unit})", traces, 1.9),
        Panel(f"Minus finest ({unit})", errors, 1.5, least_span=1e-3),
    ]
    return over_time(title, time, panels)
