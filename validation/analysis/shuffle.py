"""How an elastic driveline answers a step of the throttle."""

import math
from dataclasses import dataclass

import numpy as np

from halfshaft.validation.analysis.pull import acceleration
from halfshaft.validation.analysis.rows import first, row_at
from halfshaft.validation.running.runs.results import Column, Results

_BEFORE = 0.2  # s
_FREQUENCIES = (0.5, 40.0)  # Hz, between which a shuffle is looked for
_LEAST_SWING = 0.02  # of the step
_WORST_FIT = 0.3  # what the fit may leave of the swing, by its root mean square
_IN_THE_GAP = 1 - 1e-6


@dataclass(frozen=True, eq=False)
class Ringing:
    frequency: float  # as the trace shows it, Hz
    damping_ratio: float
    start: float
    fitted: Column  # the acceleration at each row from `start` on
    settled: Column  # and what that swings about


@dataclass(frozen=True, eq=False)
class TipIn:
    time: float
    #: When the lash leaves the coast flank, and when it first meets the drive flank.
    crossing: tuple[float, float] | None
    overshoot: float  # of the acceleration, over its step
    ringing: Ringing | None


def tip_in(results: Results, time: float, lashes: dict[str, float]) -> TipIn:
    """The throttle steps at `time`. `lashes` has the gap of each backlash, by the variable of its twist."""
    start, rates = row_at(results.time, time), acceleration(results)
    before = float(rates[row_at(results.time, time - _BEFORE) : start + 1].mean())
    times, rates = results.time[start:], rates[start:]
    is_open = np.zeros(len(times), bool)
    for twist, gap in lashes.items():
        is_open |= np.abs(results[twist][start:]) < _IN_THE_GAP * gap / 2
    opens = first(is_open)
    closes = None if opens is None else first(~is_open, opens)
    crossing = (
        None if opens is None or closes is None else (float(times[max(0, opens - 1)]), float(times[closes]))
    )

    # The swing is free from its first crest after the flanks have last met.
    met = int(np.flatnonzero(is_open).max(initial=0))
    crest = met + int(np.argmax(rates[met : met + max(1, (len(times) - met) // 2)]))
    ringing = _ringing(times[crest:], rates[crest:], abs(rates[-1] - before))
    settled = ringing.settled[0] if ringing else rates[len(rates) // 2 :].mean()
    overshoot = (rates.max() - settled) / (settled - before) if settled > before else 0.0
    return TipIn(time, crossing, max(0.0, float(overshoot)), ringing)


def _ringing(times: Column, rates: Column, step: float) -> Ringing | None:
    """Fits a damped sine about a parabola, which takes the drift of the torque and of the drag."""
    from scipy.optimize import least_squares

    since = times - times[0]
    if since[-1] < 0.3:
        return None

    def terms(rate: float, decay: float) -> Column:
        swing = np.exp((1j * rate - decay) * since)
        return np.column_stack([swing.real, swing.imag, since**0, since, since**2])

    def misfit(pole: Column) -> Column:
        basis = terms(*pole)
        left: Column = rates - basis @ np.linalg.lstsq(basis, rates, rcond=None)[0]
        return left

    low, high = (2 * math.pi * each for each in _FREQUENCIES)
    guesses = [np.array([rate, 0.15 * rate]) for rate in np.geomspace(1.05 * low, 0.95 * high, 40)]
    guess = min(guesses, key=lambda pole: float(np.linalg.norm(misfit(pole))))
    rate, decay = least_squares(misfit, guess, bounds=([low, -1], [high, high])).x
    basis = terms(rate, decay)
    weights = np.linalg.lstsq(basis, rates, rcond=None)[0]
    fitted, settled = basis @ weights, basis[:, 2:] @ weights[2:]
    swings = (
        abs(fitted[0] - settled[0]) > _LEAST_SWING * step
        and (fitted - settled).min() < -_LEAST_SWING * step / 4
    )
    if not swings or np.linalg.norm(rates - fitted) > _WORST_FIT * np.linalg.norm(rates - settled):
        return None
    return Ringing(rate / (2 * math.pi), decay / math.hypot(rate, decay), float(times[0]), fitted, settled)
