"""Couples the wheels to a host that integrates their speeds itself. docs/integration.md gives the method.

Each wheel stays in the model, as a shadow of the host's. Over a step it feels an estimate of the road's torque, and a
correction that closes the gap to the host's speed. The host gets the mean of all else that the shadow felt.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Add, Expr, S

from halfshaft.model.base.variables import Variable
from halfshaft.model.language.functions import TINY, any_of, clamp, faded, maximum, minimum, select, sqrt
from halfshaft.model.language.parts import Wheel
from halfshaft.model.language.primitives import Memory

# Shares of the gap in speed that one step closes, and that it adds to the estimate. 1 and 1 would be deadbeat.
# With these the loop is stable until the stated inertia is 1.48 times the host's.
_PROPORTIONAL_GAIN = 0.95
_INTEGRAL_GAIN = 0.8
#: s. Up to this step the gains are so low that the torque may reach the host a step late, as in Model Exchange.
LONGEST_LATE_STEP = 0.001
_FULL_GAIN_STEP = 0.0025  # s; from here on they are whole

_GRIP_ACCELERATION = 100  # rad/s², about 3 g: a wheel whose speed changes faster is not rolling with the car
_LOAD_GAIN = 0.08  # in a step; a parked car rocks on the coupling with a period of about 40 steps
_INERTIA_SHARE = 0.02  # a light wheel's inertia, over that of the mass which it carries
_MARGIN_GAIN = 1.5  # torque held back from the estimate, per torque that slowed the wheel faster than the car
_MARGIN_FADE = (
    0.04  # s, while the margin is as large as the estimate; then in proportion, so some of it outlasts a skid
)
_MARGIN_LIFE = 2  # s, however small it is
_HOP_LOSS = 0.15  # of the road's torque in one step; a tire that loses more is bouncing
_TRUST_AFTER_HOP = 0.1  # rad/s backwards that the brake may then risk
_TRUST_GROWTH = 0.4  # s in which that grows e-fold; longer than the time between hops
_FULL_TRUST = 1000  # rad/s, beyond any wheel's speed


@dataclass(frozen=True)
class _Step:
    """What all wheels share."""

    is_first: Expr  # the substep is the step's first
    length: Expr  # s
    rate: Expr  # 1/s: over the longer of this step and the last, and 0 in the first
    proportional: Expr
    integral: Expr
    trust: Memory  # rad/s by which a braked wheel may be thrown backwards if it leaves the road


def follow_host(wheels: Sequence[Wheel]) -> None:
    if not wheels:
        return
    m = wheels[0].m
    is_first, length = m.substep_index == 0, m.step_length
    last_rate = m.state("host:rate", unit="1/s", kind="timer")
    last_rate.update = 1 / length
    share = m.let("host:gain", clamp(maximum(length, LONGEST_LATE_STEP) / _FULL_GAIN_STEP))
    step = _Step(
        is_first,
        length,
        m.let("host:usedRate", minimum(last_rate.before, 1 / length)),
        _PROPORTIONAL_GAIN * share,
        _INTEGRAL_GAIN * share**2 * sqrt(share),
        m.state("host:trust", _FULL_TRUST, "rad/s", "timer"),
    )
    shadows = [_Shadow(wheel, step) for wheel in wheels]
    grown = minimum(step.trust.before * (1 + length / _TRUST_GROWTH), _FULL_TRUST)
    trust = m.let("host:trusted", select(any_of(*(each.hops for each in shadows)), _TRUST_AFTER_HOP, grown))
    step.trust.update = select(is_first, trust, step.trust.before)
    for shadow in shadows:
        shadow.couple(step.trust.update)


class _Shadow:
    """Values are those at the start of the step."""

    def __init__(self, wheel: Wheel, step: _Step) -> None:
        m, hub = wheel.m, wheel.m.port(wheel.hub)
        self._wheel, self._step = wheel, step
        self._inertia = Add(
            *(each.value for each in m.statement.inertias if m.graph.is_mechanical(each.port))
        )
        m.require(
            self._inertia > 0, wheel.hub, "needs an inertia for --wheels host: that of the host's wheel"
        )
        given = Variable(
            f"WheelSpeed_{m.name}", "rad/s", "Of the host's wheel at the step's start; positive forwards"
        )
        self._speed = m.input(given, shared=True)
        last_speed = m.state("host:lastSpeed", wheel.speed, "rad/s", "timer")
        last_speed.update = self._speed
        self._acceleration = m.let("host:acceleration", (self._speed - last_speed.before) * step.rate)

        self._road = m.state("host:roadTorque", unit="N.m")
        surprise = m.let("host:surprise", self._inertia * step.rate * (self._speed - wheel.speed))
        self._estimate = m.let("host:estimate", self._road.before + step.integral * surprise)

        rows = [row for row in m.statement.rows if list(row.terms) == [hub]]
        self._brake = m.let("host:brake", Add(*(row.terms[hub] * row.last_torque for row in rows)))
        self._is_braked = m.let("host:isBraked", step.is_first & ((self._brake != 0) | (wheel.speed == 0)))
        self._jolt = self._inertia * (abs(self._acceleration) - _GRIP_ACCELERATION)
        is_distrusted = self._inertia / step.length * step.trust.before < abs(self._estimate)
        has_lost_grip = -surprise * self._road.before > _HOP_LOSS * self._road.before**2
        #: Whether the braked wheel is bouncing on the road.
        self.hops = (self._brake != 0) & (self._jolt > 0) & (is_distrusted | has_lost_grip)

    def couple(self, trust: Expr) -> None:
        wheel, step, m = self._wheel, self._step, self._wheel.m
        to_torque = m.let("host:torquePerSpeed", self._inertia / step.length)
        could_stop = to_torque * minimum(abs(wheel.speed), abs(self._speed)) <= abs(self._brake)
        is_stopping = (wheel.speed == 0) | ((self._brake * self._estimate < 0) & could_stop)
        is_stopping = m.let("host:isStopping", self._is_braked & is_stopping)

        relied_on = self._relied_on(is_stopping, to_torque, trust)
        road = m.let("host:road", select(is_stopping, relied_on, self._estimate))
        self._road.update = select(step.is_first, faded(road), self._road.before)
        # A brake that stops the shadow then takes no more from the host's wheel than the speed that it has.
        own = select(is_stopping, wheel.speed, step.proportional * wheel.speed)
        wanted = road + to_torque * (step.proportional * self._speed - own)
        applied = m.state("host:applied", unit="N.m")
        applied.update = m.let("host:held", select(step.is_first, wanted, applied.before))
        m.torque(wheel.hub, applied.update, supplies=True)

        start = m.state("host:startSpeed", wheel.speed, "rad/s", "counter")
        start.update = select(step.is_first, wheel.speed, start.before)
        mean = to_torque * (m.speed_after(wheel.hub) - start.after) - applied.after
        meaning = "Drive and brake together, as the mean over the step; apply it to the host's wheel"
        m.output(f"WheelTorque_{m.name}", mean, "N.m", meaning, shared=True)

    def _relied_on(self, is_stopping: Expr, to_torque: Expr, trust: Expr) -> Expr:
        """How much of the estimate a brake may lean on. Where the road gives less, the wheel turns backwards."""
        step, m = self._step, self._wheel.m
        arriving, load = (
            m.state("host:arriving", kind="timer"),
            m.state("host:load", unit="N.m", kind="timer"),
        )
        margin = m.state("host:margin", unit="N.m", kind="timer")

        # When the car comes to rest, all but a slope's load is gone at once, and the wheel slows by only a little.
        excess = m.let("host:excess", self._estimate - load.before)
        size = m.let("host:size", maximum(abs(excess), TINY))
        ahead = self._speed + step.length * clamp(self._acceleration, -_GRIP_ACCELERATION, _GRIP_ACCELERATION)
        overshoot = select(excess > 0, -ahead, ahead) * to_torque / (_INERTIA_SHARE * size)
        kept = m.let("host:kept", select(is_stopping, 1 - clamp(overshoot) ** 2, 1))

        # The load is the mean of the estimate, but only from then on: in a skid that is the tire's grip.
        rolls = m.let("host:rolls", ~is_stopping | (self._jolt > 0))
        arriving.update = select(
            step.is_first, select(rolls, 1, faded(arriving.before * kept)), arriving.before
        )
        learnt = select(rolls, 0, faded(load.before + _LOAD_GAIN * (1 - arriving.before) * excess))
        load.update = select(step.is_first, learnt, load.before)

        # A wheel that skids is left a little speed, from which the end of the skid is seen in time.
        fading = 1 + step.length * (S.One / _MARGIN_LIFE + minimum(margin.before / size, 1) / _MARGIN_FADE)
        renewed = maximum(faded(margin.before * kept / fading), _MARGIN_GAIN * self._jolt)
        held_back = m.let("host:heldBack", select(self._is_braked, renewed, 0))
        margin.update = select(step.is_first, held_back, margin.before)

        left = load.before + kept * excess
        most = clamp(abs(left) - held_back, 0, to_torque * trust)
        return clamp(left, -most, most)
