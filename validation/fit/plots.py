"""Measured against simulated."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from halfshaft.model.base.tables.units import Values
from halfshaft.validation.fit.score import Score
from halfshaft.validation.report.plots.style import BLUE, GREY, RED, legend, shortened, stacked

_MOST_POINTS = 20_000
_MOST_PANELS = 12


def overlay(title: str, use: str, scores: Mapping[str, Score]) -> Figure:
    """Each comparison, with its residual below it."""
    shown = list(scores.items())[:_MOST_PANELS]
    note = f"{use[0].upper()}{use[1:]}. The residual is simulated less measured."
    note += f" The first {len(shown)} of {len(scores)} comparisons." * (len(shown) < len(scores))
    with stacked(title, note, [1.7, 0.7] * len(shown)) as (figure, stack):
        for (name, score), upper, lower in zip(shown, stack[::2], stack[1::2], strict=True):
            lines = upper.plot(
                *_thinned(score.time, score.measured), color=GREY, linewidth=2, label="measured"
            )
            lines += upper.plot(
                *_thinned(score.time, score.simulated), color=BLUE, linewidth=0.9, label="simulated"
            )
            upper.set_ylabel(shortened(name, 20) + f" ({score.unit})" * bool(score.unit))
            legend(upper, lines)
            label = f"{float(f'{score.rms:.3g}'):g} {score.unit} RMS"
            residual = _thinned(score.time, score.simulated - score.measured)
            legend(lower, lower.plot(*residual, color=RED, linewidth=0.7, label=label))
            lower.set_ylabel("Residual")
        stack[-1].set_xlabel("Time in the log (s)")
    return figure


def _thinned(times: Values, values: Values) -> tuple[Values, Values]:
    """A long log is drawn by the least and the greatest value of each stretch."""
    if len(times) <= _MOST_POINTS:
        return times, values
    starts = np.linspace(0, len(times), _MOST_POINTS // 2, endpoint=False).astype(int)
    extremes = np.column_stack([np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)])
    return times[starts].repeat(2), extremes.ravel()
