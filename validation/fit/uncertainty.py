"""How well the logs determine each fitted value, and which values they cannot tell apart."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.sparse.csgraph import connected_components

from halfshaft.model.base.errors import HalfshaftError
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.fit.cases import Trace
from halfshaft.validation.fit.objective import Objective, moved
from halfshaft.validation.fit.slopes import tangents
from halfshaft.validation.fit.unknowns import Unknown

_NORMAL_95 = 1.96
_WIDTH = 0.02  # of the range, for secants
_AT_BOUND = 0.005  # of the range
#: Of a unit change in some unknowns, the effect that remains when they offset each other best.
_NO_EFFECT, _LITTLE_EFFECT = 2e-3, 0.1
_LOOSE = 0.1  # of the range: an interval that is too wide to be of use
_LINKED = 0.15  # the product of two unknowns' shares of such a change; 0.5 for a pair alone
_TAKES_PART = 0.05  # an unknown's share of such a change


@dataclass(frozen=True)
class Estimate:
    """A fitted value."""

    value: float
    #: Half the width of the 95 % interval; infinite if the logs do not determine the value.
    uncertainty: float
    unit: str
    start: float
    bounds: tuple[float, float]
    #: "lower" or "upper" if it sits on that bound, else empty.
    on_bound: str


@dataclass(frozen=True)
class Tangle:
    """Parameters that the logs cannot tell apart."""

    names: tuple[str, ...]
    #: What the logs do show of two: their "product", "ratio", "sum" or "difference". Else "combination".
    shown: str

    def __str__(self) -> str:
        listed = f"{', '.join(self.names[:-1])} and {self.names[-1]}"
        seen = "a combination of them" if self.shown == "combination" else f"their {self.shown}"
        return f"The logs cannot tell {listed} apart: they show only {seen}."


def estimated(objective: Objective, values: Mapping[str, float]) -> tuple[dict[str, Estimate], list[Tangle]]:
    unknowns = objective.unknowns
    point = np.array([each.share(values[each.name]) for each in unknowns])
    outcomes = objective.outcomes([objective.values(point)], objective.fitted)[0]
    if (at := objective.residuals(outcomes)) is None:
        raise HalfshaftError(f"the run with the fitted values failed: {objective.failure}")
    matrix, switching = tangents(objective, point, at, np.full(len(point), _WIDTH))
    rates = np.array([each.rate(values[each.name]) for each in unknowns])
    matrix /= rates
    sizes = np.linalg.norm(matrix, axis=0)
    matrix /= np.where(sizes > 0, sizes, 1)
    strengths, directions = np.linalg.eigh(matrix.T @ matrix)
    seen = strengths > _NO_EFFECT**2
    inverse = (directions[:, seen] / strengths[seen]) @ directions[:, seen].T
    scatter = _scatter(
        matrix, objective.traces, [sensed for outcome in outcomes for sensed in outcome.sensed]
    )
    widths = (
        _NORMAL_95 * np.sqrt(np.diag(inverse @ scatter @ inverse).clip(0)) / np.where(sizes > 0, sizes, 1)
    )
    widths[np.linalg.norm(directions[:, ~seen], axis=1) > _TAKES_PART] = math.inf
    for index in switching:
        if widths[index] < _WIDTH * rates[index]:
            widths[index] = math.hypot(widths[index], _plateau(objective, point, index) * rates[index])

    estimates = {
        each.name: Estimate(
            values[each.name],
            float(width),
            each.unit,
            each.start,
            (each.low, each.high),
            _bound(each, values[each.name]),
        )
        for each, width in zip(unknowns, widths, strict=True)
    }
    loose = (widths > _LOOSE * np.array([each.high - each.low for each in unknowns])) & (sizes > 0)
    return estimates, _tangles(estimates, directions[:, strengths < _LITTLE_EFFECT**2], loose, matrix, sizes)


def _bound(unknown: Unknown, value: float) -> str:
    share = unknown.share(value)
    return "lower" if share < _AT_BOUND else "upper" if share > 1 - _AT_BOUND else ""


def _scatter(matrix: Values, traces: Sequence[Trace], sensed: Sequence[Values]) -> Values:
    """The covariance of the cost's gradient, if each trace's errors are noise with the spectrum that they show.

    Neighbouring errors of a real log are alike, so its rows are worth far fewer than their number.
    """
    scatter, first = np.zeros((matrix.shape[1],) * 2), 0
    for trace, simulated in zip(traces, sensed, strict=True):
        count = len(simulated)
        rows, total, first = matrix[first : first + count], matrix[first + count], first + count + 1
        length = next_fast_len(2 * count, real=True)
        waves = rfft(trace.weight * rows + np.outer(trace.total_row, total), length, axis=0)
        spectrum = _spectrum(simulated - trace.measured, length)
        spectrum[1 : (length + 1) // 2] *= 2  # the negative frequencies
        scatter += ((waves.conj().T * spectrum) @ waves).real / length
    return scatter


def _spectrum(errors: Values, length: int) -> Values:
    """By Bartlett's window, a few times as wide as the errors stay alike.

    The fit has taken the slowest part out of them. So the spectrum is at least that of a first-order process.
    """
    count = len(errors)
    covariance = irfft(np.abs(rfft(errors, length)) ** 2, length) / count
    alike = np.abs(covariance[:count]) > covariance[0] * max(0.1, 3 / math.sqrt(count))
    reach = int(np.argmin(np.append(alike, False)))
    lags = np.minimum(np.arange(length), length - np.arange(length))
    window = (1 - lags / max(1, min(count, 4 * reach - 3))).clip(0)
    lasting = max(1, int(np.argmin(covariance[:count] > covariance[0] / math.e)) - 1)
    kept = max(0.0, covariance[lasting] / covariance[0]) ** (1 / lasting) if reach > 1 else 0
    first_order = covariance[0] * (1 - kept**2) / np.abs(rfft([1, -kept], length)) ** 2
    return np.asarray(np.maximum(rfft(covariance * window).real, first_order))


def _plateau(objective: Objective, point: Values, index: int) -> float:
    """How far an unknown that only throws switches can move before anything changes, the wider way."""
    reaches = _WIDTH / 2 ** np.arange(0, 6, 0.5)
    shares = (point[index] + np.outer(reaches, (-1, 1))).clip(0, 1).ravel()
    cost, *costs = objective.costs_at([point, *(moved(point, index, share) for share in shares)])
    same = (np.array(costs) == cost) & (shares != point[index])
    return float(math.sqrt(2) * reaches.repeat(2)[same].max(initial=reaches[-1]))


def _tangles(
    estimates: Mapping[str, Estimate], weak: Values, loose: Values, matrix: Values, sizes: Values
) -> list[Tangle]:
    linked = (np.abs(weak @ weak.T) > _LINKED) & (np.outer(loose, loose) > 0)
    groups = connected_components(linked, directed=False)[1]
    names, tangles = list(estimates), []
    for members in (np.flatnonzero(groups == group) for group in np.unique(groups)):
        shown = "combination"
        if len(members) == 2:
            one, other = members
            effect = float(matrix[:, one] @ matrix[:, other]) * sizes[one] / sizes[other]
            shown = _relation(estimates[names[one]], estimates[names[other]], effect)
        if len(members) > 1:
            tangles.append(Tangle(tuple(names[index] for index in members), shown))
    return tangles


def _relation(one: Estimate, other: Estimate, effect: float) -> str:
    """`effect` is that of a change in the first, over that of the same change in the other."""
    if one.unit and one.unit == other.unit and math.isclose(abs(effect), 1, rel_tol=0.02):
        return "sum" if effect > 0 else "difference"
    if math.isclose(abs(effect * one.value), abs(other.value), rel_tol=0.05):
        return "product" if effect * one.value * other.value > 0 else "ratio"
    return "combination"
