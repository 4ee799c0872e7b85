"""A drive cycle's figures: the trace in its band, the operating points, and where the energy went."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from halfshaft.model.base.constants import RPM
from halfshaft.validation.analysis.metrics import ZERO_CELSIUS
from halfshaft.validation.cycles.cycle import KMH
from halfshaft.validation.cycles.dynamometer import EfficiencyMap, efficiency_map
from halfshaft.validation.cycles.outcome import Outcome
from halfshaft.validation.cycles.route import Route
from halfshaft.validation.report.plots import style
from halfshaft.validation.report.plots.overview import lines
from halfshaft.validation.report.plots.style import Line, Panel, Phase, legend, over_time, shortened, stacked

_BAND = "#C9DFEE"
_STAGE_COLOURS = {
    "source": style.GREEN,
    "power unit": style.RED,
    "transmission": style.ORANGE,
    "road": style.BLUE,
}
_SMALL = 5e-4  # of the energy supplied: a smaller entry gets no bar
_MOST_POINTS = 6000
_MOST_MAPS = 4


def figures(outcome: Outcome) -> dict[str, Figure]:
    maps = {"map": operating_points(outcome)} if _turning_units(outcome) else {}
    return {"trace": trace(outcome), **maps, "energy": energy(outcome)}


def _title(outcome: Outcome, what: str = "") -> str:
    return f"{outcome.vehicle}: {outcome.cycle.name}{what}"


def trace(outcome: Outcome) -> Figure:
    return _along(outcome.trip, outcome) if isinstance(outcome.trip, Route) else _in_its_band(outcome)


def _along(route: Route, outcome: Outcome) -> Figure:
    """By distance, so a stop is a point."""
    results = outcome.results
    limit = Line("limit", route.limit_at(results["Distance"]) / KMH, is_guide=True)
    speed = Panel("Speed (km/h)", [Line("speed", results["Speed"] / KMH), limit], height=2.1)
    note = f"{route.note}. {outcome.summary()}".lstrip(". ")
    figure = over_time(_title(outcome), note, results["Distance"] / 1e3, [speed, *_further_panels(outcome)])
    speeds = figure.axes[0]
    with matplotlib.rc_context(style.SETTINGS):
        for line in (line for axes in figure.axes for line in axes.lines):
            line.set_linewidth(0.9)
        if stops := [stop.place / 1e3 for stop in route.stops]:
            speeds.plot(stops, np.zeros(len(stops)), "^", color=style.RED, label="stop", clip_on=False)
        speeds.set_ylim(0, 1.08 * max(route.limit.max(), results["Speed"].max()) / KMH)
        speeds.set_xlim(0, max(route.length, results["Distance"].max()) / 1e3)
        legend(speeds, list(speeds.lines))
        figure.axes[-1].set_xlabel("Distance (km)")
    return figure


def _in_its_band(outcome: Outcome) -> Figure:
    results, cycle, kept = outcome.results, outcome.cycle, outcome.tracking
    time, target = results.time, cycle.speed_at(results.time)
    error = (results["Speed"] - target) / KMH
    panels = [
        Panel("Speed (km/h)", [Line("speed", results["Speed"] / KMH)], height=2.1),
        Panel(
            "Off target (km/h)", [Line("off target", error)], height=1.1, least_span=4 * cycle.tolerance / KMH
        ),
        *_further_panels(outcome),
    ]
    misses = Phase(
        "outside the band", style.PALE_YELLOW, [(miss.start - 1, miss.end + 1) for miss in kept.misses]
    )
    note = f"{cycle.note}. Speed error {kept.rms_error / KMH:.2f} km/h RMS".lstrip(". ")
    figure = over_time(_title(outcome), note, time, panels, [misses])
    speeds, errors = figure.axes[:2]
    low, high = (edge / KMH for edge in cycle.band(time))
    with matplotlib.rc_context(style.SETTINGS):
        for line in (line for axes in figure.axes for line in axes.lines):
            line.set_linewidth(0.9)
        errors.set_autoscaley_on(False)
        errors.fill_between(time, low - target / KMH, high - target / KMH, color=_BAND, linewidth=0)
        band = speeds.fill_between(
            time, np.maximum(low, 0), high, color=_BAND, linewidth=0, label="the test's band"
        )
        speeds.set_ylim(0, 1.12 * max(high.max(), results["Speed"].max() / KMH))
        legend(speeds, [*speeds.lines, band, *speeds.collections[:-1]])
        for phase in (phase for phase in cycle.phases if phase.start < time[-1]):
            middle = (phase.start + min(phase.end, time[-1])) / 2
            speeds.text(
                middle,
                0.99,
                phase.name,
                transform=speeds.get_xaxis_transform(),
                ha="center",
                va="top",
                color="#555555",
            )
            if phase.start:
                speeds.axvline(phase.start, color=style.GREY, linewidth=0.8)
    return figure


def _further_panels(outcome: Outcome) -> list[Panel]:
    results = outcome.results

    has_gears = outcome.manifest.gearbox and "Gear" in results and results["Gear"].max() > 1
    units = {name: outcome.manifest.power_units[name].speed for name in _turning_units(outcome)}
    warm = sorted(
        (name for name in results if results.units[name] == "K"), key=lambda name: -results[name].max()
    )
    batteries = outcome.stores.batteries
    charges = {name if len(batteries) > 1 else "charge": f"{name}.charge" for name in batteries}
    hills = []
    if outcome.heights is not None:
        hills.append(Panel("Height (m)", [Line("height", outcome.heights)], height=1.0))
        hills.append(
            Panel("Grade (%)", [Line("grade", 100 * np.tan(results["Grade"]))], height=0.9, least_span=1)
        )
    return [
        *hills,
        Panel("Pedals (%)", lines(results, {"throttle": "Throttle", "brake": "Brake"}, 100), height=1.0),
        Panel("Gear", lines(results, {"gear": "Gear"} if has_gears else {}), height=0.9, whole=True),
        Panel("Shaft speed (rpm)", lines(results, units, 1 / RPM), height=1.1),
        Panel("Fuel (g/s)", lines(results, {"fuel": "FuelRate"}, 1e3), height=1.0),
        Panel("Battery (kW)", lines(results, {"battery": "BatteryPower"}, 1e-3), height=1.0),
        Panel("Charge (%)", lines(results, charges, 100), height=1.0),
        Panel("Temperature (°C)", [Line(_warm_label(n), results[n] - ZERO_CELSIUS) for n in warm], 1.1),
    ]


def _warm_label(name: str) -> str:
    """Such as "clutch", or "engine oil"."""
    part, _, output = name.rpartition(".")
    return f"{part} {output.lower().removesuffix('temperature')}".strip()


def _turning_units(outcome: Outcome) -> list[str]:
    results = outcome.results
    return [
        name
        for name, unit in outcome.manifest.power_units.items()
        if unit.speed in results and unit.torque in results
    ]


def operating_points(outcome: Outcome) -> Figure:
    names = _turning_units(outcome)[:_MOST_MAPS]
    note = (
        "Each dot is a moment of the run. The efficiency behind them is measured at steady speed and torque"
    )
    heights = [4.2] if len(names) == 1 else [2.9] * len(names)
    maps = {name: efficiency_map(outcome, name) for name in names}
    note = note if any(maps.values()) else "Each dot is a moment of the run"
    with stacked(_title(outcome, ", operating points"), note, heights) as (figure, stack):
        rows = slice(None, None, max(1, len(outcome.results.time) // _MOST_POINTS))
        for axes, (name, measured) in zip(stack, maps.items(), strict=True):
            unit = outcome.manifest.power_units[name]
            rpm, torque = outcome.results[unit.speed][rows] / RPM, outcome.results[unit.torque][rows]
            if unit.kind == "motor":  # its map is the same backwards
                rpm, torque = np.abs(rpm), np.where(rpm < 0, -torque, torque)
            handles = _draw_map(axes, measured, unit.kind == "engine") if measured else []
            axes.plot(rpm, torque, ".", color=style.RED, markersize=3, alpha=0.3, markeredgewidth=0)
            legend(axes, [*axes.plot([], [], ".", color=style.RED, label=name), *handles])
            axes.use_sticky_edges = False
            axes.margins(x=0.02)
            axes.tick_params(labelbottom=axes is stack[-1])
            axes.set_ylabel("Torque (N·m)")
        stack[-1].set_xlim(left=0)
        stack[-1].set_xlabel("Speed (rpm)")
    return figure


def _draw_map(axes: Axes, measured: EfficiencyMap, is_engine: bool) -> list[Any]:
    percent, grid = 100 * measured.efficiency, (measured.rpm, measured.torque)
    best = float(percent.max())
    below_best = (25, 15, 10, 6, 4, 2, 1, 0)
    levels = [level for drop in below_best if (level := int(best - 0.2) - drop) > 0]
    handles: list[Any] = []
    if levels:
        tints = matplotlib.colormaps["Blues"](np.linspace(0.03, 0.45, len(levels) + 1))
        axes.contourf(*grid, percent, [-1, *levels, 101], colors=tints)
        contours = axes.contour(*grid, percent, levels, colors=style.BLUE, linewidths=0.6)
        axes.clabel(contours, fmt="%g", fontsize=8, colors=style.INK)
        handles += axes.plot([], [], color=style.BLUE, linewidth=0.6, label=f"efficiency, to {best:.1f} %")
    if not is_engine:
        axes.plot(measured.rpm[:, 0], measured.torque[:, 0], color=style.INK)
    return handles + list(
        axes.plot(measured.rpm[:, -1], measured.torque[:, -1], color=style.INK, label="full load")
    )


def energy(outcome: Outcome) -> Figure:
    """Each bar starts where the one above ends, so the last ends at 0 if the account closes."""
    ledger = outcome.ledger
    supplied = max(ledger.supplied, 1.0)
    bars = [(e.stage, e.label, e.energy) for e in ledger.entries if abs(e.energy) >= _SMALL * supplied]
    scale, unit = (1 / 3.6e6, "kWh") if supplied > 3.6e5 else (1 / 3600, "Wh")
    closing = f"The account closes within {100 * ledger.residual_share:.2g} %"
    note = f"Each loss comes from its own law. {closing if ledger.is_counted else 'Work is summed from the rows'}"
    with stacked(_title(outcome, ", where the energy went"), note, [0.3 * len(bars) + 0.3], left=2.1) as (
        figure,
        (axes,),
    ):
        level, handles = 0.0, {}
        for row, (stage, _, joules) in enumerate(bars):
            change = joules * scale * (1 if stage == "source" else -1)
            handles[stage] = axes.barh(row, change, 0.7, level, color=_STAGE_COLOURS[stage], label=stage)
            text = f" {joules * scale:.3g} {unit}, {100 * joules / supplied:.1f} %"
            axes.text(max(level, level + change), row, text, va="center", size=8.5, color=style.INK)
            level += change
        axes.set_yticks(range(len(bars)), [shortened(label, 30) for _, label, _ in bars])
        axes.set_ylim(len(bars) - 0.4, -0.6)
        axes.set_xlim(0, 1.27 * supplied * scale)
        axes.grid(False, axis="y")
        axes.set_xlabel(f"Energy left ({unit})")
        if handles:
            legend(axes, list(handles.values()))
    return figure
