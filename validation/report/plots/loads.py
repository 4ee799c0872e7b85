"""The load spectra of a run."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from halfshaft.validation.analysis.loads import Loads
from halfshaft.validation.report.plots.style import legend, pen, stacked

_MOST_SHAFTS = 8  # the most loaded are drawn; the tables have all


def spectra(title: str, loads: Sequence[Loads]) -> Figure:
    """Each curve says how often, or for how many revolutions, a level is passed."""
    shown = sorted(loads, key=lambda each: -max(each.highest, -each.lowest))[:_MOST_SHAFTS]
    note = "From every substep: the rainflow cycles, and the revolutions, that reach each level"
    with stacked(title, note, [2.0, 2.0]) as (figure, (upper, lower)):
        for index, shaft in enumerate(shown):
            width = 1.2 + 1.8 * 0.4**index  # so that a line which the next one covers still shows
            cycles, turns = defaultdict[float, float](float), defaultdict[float, float](float)
            for count in shaft.rainflow:
                cycles[count.range] += count.cycles
            for each in shaft.revolutions:
                turns[round(abs(each.torque + shaft.width / 2) - shaft.width / 2, 6)] += (
                    each.forwards + each.backwards
                )
            for axes, counts in ((upper, cycles), (lower, turns)):
                levels = sorted(counts, reverse=True)
                passed = np.cumsum([counts[level] for level in levels])
                tops = [level + shaft.width for level in levels[:1] + levels]
                axes.step(
                    [1e-9, *passed][: len(tops)], tops, label=shaft.shaft, linewidth=width, **pen(index)
                )
        upper.set(ylabel="Range (N·m)", ylim=(0, None))
        lower.set(ylabel="Size of the torque (N·m)", ylim=(0, None), xscale="log", xlim=(0.1, None))
        lower.set_xlabel("Cycles (above), or revolutions (below)")
        lower.xaxis.set_major_formatter("{x:,.10g}")
        lower.xaxis.set_minor_formatter("")
        legend(upper, list(upper.lines))
    return figure
