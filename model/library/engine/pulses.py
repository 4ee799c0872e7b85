"""An engine's firing pulses, from its size alone: a four-stroke that fires evenly, with its bore equal to its stroke.

Each cylinder compresses its charge and burns, and the burn is scaled so that a cycle's mean is the map's torque.
Volumes are in a cylinder's swept volume.
"""

import math
import re
from typing import Any

from sympy import Add, Expr, Rational, S, pi

from halfshaft.model.base.variables import FOLLOW, Range
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    clamp,
    cos,
    floor,
    maximum,
    minimum,
    power,
    select,
    sin,
    sqrt,
)
from halfshaft.model.language.parameters import ABSENT, Flag, Number, Numbers
from halfshaft.model.library.control.cycle_mean import PULSE_SCALE, Firing, without_ripple
from halfshaft.model.library.engine import size
from halfshaft.model.library.engine.slider_crank import SliderCrank

_AIR = 101_325  # Pa, also in the crankcase
_EXPONENT = 21 / 16  # polytropic; roots give this one
_ROD_RATIO = 0.3
_PISTON_DENSITY = 1000  # kg/m³ of a cube of the bore: 0.55 kg at 82 mm
_BURN_START, _BURN_LENGTH = math.radians(-12), math.radians(50)  # half has burnt 13° after dead centre
_UNBOOSTED = 14e5  # Pa of indicated mean pressure, from a charge at the air's pressure
_VACUUM = 0.7  # of the air's pressure, behind a closed throttle from idle on
# Shares of the idle speed:
_SEALED = 0.1  # below it the charge leaks past the rings, so a stopped engine pushes nothing
_RUNNING = (
    0.4  # below it the ripple is no longer steady, and a governor that stands in for a starter is smooth
)
_TOP_ORDER = 12  # for `orders`
_FILTERED_ORDER = 6  # a speed has little ripple above it
_GOVERNOR_LEAD = (
    0.8  # rad at the half orders of idle: from 0 with a heavy flywheel to twice this with a light one
)
_COARSE = (
    1.5  # rad of firing in a substep; by twice this the pulses have faded to their mean, and cannot alias
)
_USUAL_ORDERS = {4: "1-3-4-2", 5: "1-2-4-5-3", 6: "1-5-3-6-2-4", 8: "1-8-4-3-6-5-7-2"}
_NUMBERED = Range(1, 24)


class _Cylinders(Numbers):
    """Their numbers, as a list or written 1-3-4-2. They are structure, and no FMU parameters."""

    def check(self, value: Any) -> Any:
        is_written = isinstance(value, str) and re.fullmatch(r"\d{1,2}([-, ]+\d{1,2})*", value)
        return super().check([int(each) for each in re.findall(r"\d+", value)] if is_written else value)

    def variables(self, name: str, value: Any) -> Any:
        return iter(())


_SHAPING = (
    _Cylinders("firingOrder", ABSENT, "With pulses: each cylinder once; without it, the usual one", "", _NUMBERED, whole=True),
    _Cylinders("cylindersOff", ABSENT, "With pulses: their valves stay shut, and the others make up for them", "", _NUMBERED, whole=True),
    Number("compressionRatio", 10.5, "With pulses: a diesel has about 17", "", Range(4, 30)),
    Flag("throttled", True, "With pulses: the charge falls with the load; false for a diesel"),
    Number("reciprocatingMass", FOLLOW, "With pulses: of one piston; follows 1000 kg/m³ × bore³", "kg", Range(0, may_follow=True)),
)  # fmt: skip
KEYS = (Flag("pulses", False, "Resolves the crank's angle: each cylinder compresses and fires. It needs displacement"), *_SHAPING)  # fmt: skip
SIGNALS = (Signal("misfire", "With pulses: the cylinder that fails to burn its fuel; 0 for none", type="Integer", range=Range(0, 24)),)  # fmt: skip


class Crank:
    """Needs `KEYS`, `SIGNALS` and `size.KEYS`. Without pulses it adds nothing."""

    def __init__(self, m: Equations) -> None:
        self._m, self._pulses = m, False
        #: What the engine's own laws read: the cycle's mean.
        self.speed = m.speed("shaft")
        if not m.option("pulses") and not any(m.given(each.key) for each in _SHAPING):
            return  # unread, the count stays a parameter, and another needs no new derivation
        self._count = int(m.option("cylinders"))
        self._off = set(m.option("cylindersOff") or ())
        self._order = m.option("firingOrder") or [
            int(each) for each in _USUAL_ORDERS.get(self._count, "").split("-") if each
        ]
        self._order = self._order or list(range(1, self._count + 1))
        if self._check() and m.option("pulses"):
            self._pulses = True
            self._angle = m.angle("crankAngle", "shaft", 4 * pi)
            self._middle = m.let("crankMiddle", m.midway(self._angle, self.speed))
            firing = self._firing()
            even = without_ripple(m, "evenSpeed", m.speed_after("shaft"), self.speed, firing)
            mean = without_ripple(m, "cycleSpeed", even.after, self.speed, self._misfiring(firing))
            self.speed = mean.before
            m.output("crankAngle", self._angle.after, "rad", "Within a cycle; the first cylinder fires at 0")
            m.output("cycleSpeed", mean.after, "rad/s", "Without the ripple of the firing")

    def within_reach(self, burn: Expr, full: Expr) -> Expr:
        """No more than the cylinders that are on can give, if all together give `full`."""
        return (
            minimum(burn, full * (self._count - len(self._off)) / self._count)
            if self._pulses and self._off
            else burn
        )

    def pulsate(self, burn: Expr, drag: Expr) -> Expr:
        """Applies what the cylinders give beyond the mean `burn`, and returns it."""
        if not self._pulses:
            return S.Zero
        m, count, idle = self._m, self._count, self._m["idleRpm"] * RPM
        swept, stroke = m["displacement"] / count, m.let("stroke", size.stroke(m))
        per_firing = m.let("firingWork", 4 * pi * burn / (count - len(self._off)))
        least = 1 - _VACUUM * clamp(self.speed / idle) if m.option("throttled") else 1
        charge = m.let("charge", maximum(per_firing / (swept * _UNBOOSTED), least))
        mass = m.following("reciprocatingMass", _PISTON_DENSITY * stroke**3)

        turned = m.let("crankSine", sin(self._middle)), m.let("crankCosine", cos(self._middle))
        throws = sorted({Rational(2 * place, count) % 1 for place in range(count)})
        squeezed, burnt, shaken = (
            Add(*each)
            for each in zip(
                *(self._throw(n, at, turned, charge) for n, at in enumerate(throws, 1)), strict=True
            )
        )
        starts = 1 if m.given("stallRpm") else clamp(self.speed / (_RUNNING * idle))
        lost = starts * (per_firing / m.let("burnWork", self._burn_work()) * burnt - burn)
        ripple = clamp(self.speed / (_SEALED * idle)) * _AIR * swept * squeezed + lost
        ripple -= mass * (stroke / 2) ** 2 * self.speed**2 * shaken * (count // len(throws))
        followed = clamp(2 - m.step * self.speed * count / (2 * _COARSE))
        ripple = m.pulsate(
            "shaft",
            self._angle,
            m.parameter(PULSE_SCALE) * followed * ripple,
            order=S.Half,
            harmonics=2 * max(_TOP_ORDER, count),
            fastest=max(count, 4) * m["redlineRpm"] * RPM,  # twice the firing order, and the pistons' fourth
        )
        m.output("crankTorque", burn - drag + ripple, "N.m", "With its pulses; torque is the cycle's mean")
        return ripple

    def _check(self) -> bool:
        m, count = self._m, self._count
        numbers = list(range(1, count + 1))
        rules = {
            "pulses": (m.given("displacement") or not m.option("pulses"), "needs displacement, such as 0.002 for 2 litres"),
            "firingOrder": (sorted(self._order) == numbers, f"must name each of the {count} cylinders once, from 1 to {count}"),
            "cylindersOff": (self._off < set(numbers), f"must name some of the cylinders 1 to {count}, and leave one on"),
        }  # fmt: skip
        for key, (holds, rule) in rules.items():
            m.require(holds, key, rule)
        if m.option("pulses"):
            m.require(m["cylinders"] == count, "cylinders", "is built in with pulses; rebuild the FMU")
        return all(holds for holds, _ in rules.values())

    def _firing(self) -> Firing:
        m, order = self._m, Rational(self._count, 2)
        # With cylinders off, the pattern repeats less often than the engine fires.
        pattern = [number in self._off for number in self._order]
        order /= next(n for n in range(1, self._count + 1) if pattern[n:] + pattern[:n] == pattern)
        speed = m.speed("shaft")
        ripples = (speed > _RUNNING * m["idleRpm"] * RPM) & (m.parameter(PULSE_SCALE) > 0)
        return Firing(
            m.publish("firingPhase", order * self._middle),
            m.publish("firingFrequency", select(ripples, order * speed, 0)),
            max(2, int(_FILTERED_ORDER / order)),
        )

    def _misfiring(self, firing: Firing) -> Firing:
        """A misfire repeats once in a cycle."""
        ripples = (firing.frequency > 0) & (self._m.signal("misfire") > 0)
        return Firing(self._middle / 2, select(ripples, self._m.speed("shaft") / 2, 0), lead=_GOVERNOR_LEAD)

    def _throw(
        self, number: int, late: Rational, turned: tuple[Expr, Expr], charge: Expr
    ) -> tuple[Expr, ...]:
        """The torques of compression, burn and inertia, each of unit size, on the pistons that are `late` turns behind.

        Two cylinders a turn apart move alike, and only one of them has its valves shut at a time.
        """
        m, name, shift = self._m, f"throw{number}", 2 * math.pi * float(late)
        along, across = (round(value, 15) for value in (math.cos(shift), math.sin(shift)))
        sine = m.let(f"{name}Sine", turned[0] * along - turned[1] * across)
        cosine = m.let(f"{name}Cosine", turned[1] * along + turned[0] * across)
        piston = SliderCrank(
            sine, cosine, _ROD_RATIO, m.let(f"{name}Upright", sqrt(1 - (_ROD_RATIO * sine) ** 2))
        )
        lever, volume = (
            m.let(f"{name}Lever", piston.lever),
            m.let(f"{name}Volume", self._clearance + piston.travel / 2),
        )
        fourth = m.let(f"{name}Root", sqrt(m.let(f"{name}SquareRoot", sqrt(volume))))
        density = m.let(
            f"{name}Squeeze", 1 / (volume * fourth * sqrt(m.let(f"{name}EighthRoot", sqrt(fourth))))
        )

        turns = m.let(f"{name}Turns", self._middle / (2 * pi) - late + S.Half)
        is_second = m.let(f"{name}IsSecond", floor(turns) - 2 * floor(turns / 2))
        places = ((late + turn) * self._count / 2 for turn in (0, 1))
        pair = [self._order[place] if place.is_integer else 0 for place in places]
        works = [int(each != 0 and each not in self._off) for each in pair]
        closed = m.let(f"{name}Closed", select(is_second, *works[::-1]))
        fails = (m.signal("misfire") == select(is_second, *pair[::-1])) | ~closed
        done = m.let(
            f"{name}Burnt", clamp((2 * pi * (turns - floor(turns)) - pi - _BURN_START) / _BURN_LENGTH)
        )
        compressed = charge * power(self._clearance + 1, _EXPONENT) * density - 1
        burn = select(fails, 0, done**2 * (3 - 2 * done) * density)
        return closed * compressed * lever / 2, burn * lever / 2, lever * piston.bend

    @property
    def _clearance(self) -> Expr:
        return 1 / (self._m["compressionRatio"] - 1)

    def _burn_work(self) -> Expr:
        """∫ burnt · volume^−n d(volume) over a stroke, taken by parts with Gauss's rule."""
        from numpy.polynomial.legendre import leggauss

        total = -power(self._clearance + 1, 1 - _EXPONENT)
        for node, weight in zip(*(each.tolist() for each in leggauss(6)), strict=True):
            done = (node + 1) / 2
            angle = _BURN_START + done * _BURN_LENGTH
            upright = math.sqrt(1 - (_ROD_RATIO * math.sin(angle)) ** 2)
            travel = round(SliderCrank(math.sin(angle), math.cos(angle), _ROD_RATIO, upright).travel, 12)
            total += round(3 * weight * done * (1 - done), 12) * power(
                self._clearance + travel / 2, 1 - _EXPONENT
            )
        return total / (_EXPONENT - 1)
