"""The energy account, and figures that compare runs."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.energy import EnergyAccount
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.manoeuvres.studies import SubstepRun
from halfshaft.validation.report.plots.style import (
    COLOURS,
    Line,
    Panel,
    energy_unit,
    legend,
    over_time,
    shortened,
    stacked,
)
from halfshaft.validation.running.runs.results import Results

_MOST_BARS = 18
_SMALLEST_BAR = 1e-4  # of the work put in
_KINDS = ("work in", "lost", "stored")
#: What a component's entry is, where its name alone would mislead: by kind of entry and role.
_MEANINGS = {
    ("lost", "wheel"): "brake",
    ("lost", "body"): "drag",
    ("lost", "powerUnit"): "losses",
    ("work in", "body"): "grade",
}


def energy_history(title: str, account: EnergyAccount) -> Figure:
    scale, unit = energy_unit(account.put_in)
    kinds = account.kinds
    panel = Panel(
        f"Energy ({unit})", [Line(kind, account.total(kinds[kind]) * scale) for kind in _KINDS], 2.2
    )
    residual = energy_text(float(np.abs(account.residual).max()))
    note = f"Work in minus energy lost and stored is never more than {residual}"
    return over_time(title, note, account.time, [panel])


def energy_bars(title: str, account: EnergyAccount, roles: Mapping[str, str]) -> Figure:
    entries = [
        (kind, f"{shortened(name, 16)} {_MEANINGS.get((kind, roles.get(name, '')), '')}".strip(), amount)
        for kind, name, amount in account.entries()
    ]
    sizes = sorted((abs(amount) for *_, amount in entries), reverse=True)
    least = max([_SMALLEST_BAR * account.put_in, *sizes[_MOST_BARS : _MOST_BARS + 1]])
    bars = []
    for kind in _KINDS:
        bars += [entry for entry in entries if entry[0] == kind and abs(entry[2]) > least]
        rest = sum(amount for of, _, amount in entries if of == kind and abs(amount) <= least)
        if abs(rest) > _SMALLEST_BAR * account.put_in:
            bars.append((kind, "all others", rest))
    scale, unit = energy_unit(account.put_in)
    colours = dict(zip(_KINDS, COLOURS, strict=False))
    note = "From the start of the run to its end"
    with stacked(title, note, [0.24 * len(bars) + 0.4], left=1.9) as (figure, (axes,)):
        amounts = [amount * scale for *_, amount in bars]
        drawn = axes.barh(range(len(bars)), amounts, 0.7, color=[colours[kind] for kind, *_ in bars])
        axes.bar_label(drawn, [f"{a:.0f}" if abs(a) >= 100 else f"{a:.3g}" for a in amounts], padding=3)
        axes.set_yticks(range(len(bars)), [name for _, name, _ in bars])
        axes.set(xlabel=f"Energy ({unit})", xmargin=0.1, ymargin=0.02)
        axes.invert_yaxis()
        axes.grid(axis="y", visible=False)
        legend(axes, [Patch(color=colours[kind], label=kind) for kind in dict.fromkeys(k for k, *_ in bars)])
    return figure


def differential_types(subject: str, runs: Mapping[str, Results], shown: str) -> Figure:
    def each(variable: str, scale: float = 1.0) -> list[Line]:
        return [Line(kind, np.abs(results[variable]) * scale) for kind, results in runs.items()]

    panels = [
        Panel("Speed (km/h)", each("Speed", 1 / KMH), 1.7, least_span=1),
        Panel("Slip (rad/s)", each(f"{shown}.slip"), least_span=0.1),
        Panel("Cross torque (N·m)", each(f"{shown}.crossTorque"), least_span=1),
    ]
    note = (
        f"Full throttle in first gear with one side on ice. Slip and torque are those of {shortened(shown)}"
    )
    return over_time(f"{subject}: each type of differential", note, runs["open"].time, panels)


def substep_sweep(subject: str, runs: Sequence[SubstepRun], variable: str) -> Figure:
    """One variable at each substep, and how far each is from the finest."""
    time = np.linspace(0, min(run.results.time[-1] for run in runs), 3000)
    scale, unit = (1 / KMH, "km/h") if variable == "Speed" else (1.0, runs[-1].results.units[variable])
    traces = [
        Line(run.label, np.interp(time, run.results.time, run.results[variable]) * scale) for run in runs
    ]
    errors = [Line(trace.label, trace.values - traces[-1].values) for trace in traces[:-1]]
    panels = [
        Panel(f"{shortened(variable, 18)} ({unit})", traces, 1.9),
        Panel(f"Difference ({unit})", errors, 1.5, least_span=1e-3),
    ]
    note = f"The difference is from the run at {runs[-1].label}"
    return over_time(f"{subject}: the same run at each substep", note, time, panels)
