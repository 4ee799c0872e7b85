"""The min and max that a model description declares. Tools sample them, so the FMU must accept both."""

import math
from collections.abc import Iterable

from halfshaft.model.base.variables import FOLLOW, Variable

# FMI has no open intervals. The very next number would be accepted too, but would overflow what divides by it.
_INSIDE = 1e-9


def declared_bounds(variables: Iterable[Variable]) -> tuple[float, float]:
    """Of one variable, or of an array. Where an array's entries differ in a bound, it is left infinite."""
    lows, highs = (set(ends) for ends in zip(*map(_bounds, variables), strict=True))
    return lows.pop() if len(lows) == 1 else -math.inf, highs.pop() if len(highs) == 1 else math.inf


def remark_on_range(variable: Variable) -> str:
    """What min and max cannot say."""
    accepted = variable.range
    if accepted.may_follow:
        return f". {'Up to' if accepted.open_low else 'Below'} {accepted.low:g}, it follows its default"
    return ". Not 0" if accepted.nonzero and accepted.low < 0 < accepted.high else ""


def _bounds(variable: Variable) -> tuple[float, float]:
    accepted = variable.range

    def inner(end: float, is_open: bool, inwards: int) -> float:
        is_left_out = is_open or (accepted.nonzero and end == 0)
        if not math.isfinite(end):
            return end
        if variable.type != "Real":
            whole = inwards * math.ceil(inwards * end)
            return whole + inwards * (is_left_out and whole == end)
        return end + inwards * is_left_out * _INSIDE * max(1, abs(end))

    low, high = inner(accepted.low, accepted.open_low, 1), inner(accepted.high, accepted.open_high, -1)
    low = min(low, FOLLOW) if accepted.may_follow else low
    return min(low, variable.start), max(high, variable.start)
