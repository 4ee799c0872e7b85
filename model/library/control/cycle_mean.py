"""Values without the ripple of an engine's firing, as its governor and the controllers read them.

A mean over the last firing would be half a firing late, which makes an idle governor hunt. So the ripple is
learnt by the crank's angle and taken off: a notch at each multiple of the firing order, with no lag.
"""

import math
from typing import NamedTuple

from sympy import Add, Expr

from halfshaft.model.base.variables import NON_NEGATIVE, Variable
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, cos, faded, minimum, select, sin
from halfshaft.model.language.primitives import Memory

PULSE_SCALE = Variable("PulseScale", "", "Factor on the pulses of engines and ripples; 0 leaves their mean",
                       start=1, range=NON_NEGATIVE, tunable=True)  # fmt: skip
# Of the firing frequency. The ripple is learnt in about one firing.
_NOTCH_WIDTH, _TREND_RATE = 0.4, 0.4


class Firing(NamedTuple):
    phase: Expr  # rad; it gains 2π from one firing to the next
    frequency: Expr  # rad/s; 0 while the engine is too slow to have a steady ripple
    multiples: int = 3  # that are taken off
    lead: float = 0  # rad by which a governor's answer advances what is left of the ripple


def without_ripple(m: Equations, name: str, value: Expr, initial: Value, firing: Firing) -> Memory:
    """`value` may be one that the substep solves. Like a timer, the state is no part of a linear model."""
    mean, trend = (m.state(f"{name}{part}", initial, kind="timer") for part in ("", "Trend"))
    waves = [cos(firing.phase), sin(firing.phase)]
    for multiple in range(2, firing.multiples + 1):
        cosine, sine = waves[-2:]
        waves.append(m.let(f"{name}Cosine{multiple}", cosine * waves[0] - sine * waves[1]))
        waves.append(m.let(f"{name}Sine{multiple}", sine * waves[0] + cosine * waves[1]))
    sizes = [m.state(f"{name}Ripple{number}", kind="timer") for number in range(1, len(waves) + 1)]
    learns = firing.frequency > 0
    mean.update = m.let(
        f"{name}Now", value - Add(*(size.before * wave for size, wave in zip(sizes, waves, strict=True)))
    )
    miss = m.let(
        f"{name}Miss", minimum(m.step * firing.frequency, 1 / len(waves)) * (mean.update - trend.before)
    )
    trend.update = faded(select(learns, trend.before + _TREND_RATE * miss, mean.update))
    for number, (size, wave) in enumerate(zip(sizes, waves, strict=True)):
        # A wave that the substep cannot follow might alias to a constant, and take the mean away.
        is_followed = learns & (m.step * firing.frequency < math.pi / (1 + number // 2))
        turning = waves[number - 1] if number % 2 else -waves[number + 1]
        seen = math.cos(firing.lead) * wave + math.sin(firing.lead) * turning if firing.lead else wave
        size.update = select(is_followed, faded(size.before + _NOTCH_WIDTH * miss * seen), 0)
    return mean
