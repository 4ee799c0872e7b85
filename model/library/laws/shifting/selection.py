"""Which gear a gearbox is in: what the driver asks for, and what the automatic makes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sympy import Add, Expr, S

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import any_of, clamp, maximum, minimum, negation, pick, select
from halfshaft.model.language.parameters import REQUIRED, Number, Numbers
from halfshaft.model.library.laws import power_unit
from halfshaft.model.library.laws.direction import may_turn
from halfshaft.model.library.laws.sensing import memo, smoothed
from halfshaft.model.library.laws.shifting.box import STANDING
from halfshaft.model.library.laws.shifting.restraint import HillMemory, road_under
from halfshaft.model.library.laws.shifting.schedule import Schedule

_BRAKING = 0.05  # brake pedal above which an automatic no longer shifts up early
_LONG_AGO = 1e6  # s
_BREATH = 0.03  # s in gear between two shifts under load
_FOOT_LAG, _PRESSING = (
    0.015,
    0.02,
)  # a pedal this far ahead of its value lagged by so many s is on its way down
_KICKDOWN = 0.3  # a pedal this much further down than at the last shift does not wait for shiftHold

RATIOS = (
    Numbers("gears", REQUIRED, "Forward ratios, input speed over output speed, first gear first", "", POSITIVE),
    Number("reverse", 0, "Size of the reverse ratio; 0 for none", "", NON_NEGATIVE),
    Number("finalDrive", 1, "Multiplies every ratio", "", POSITIVE),
)  # fmt: skip
SIGNALS = (
    Signal("gearRequest", "The gear asked for; GearRequest unless rewired", type="Integer"),
    Signal("throttle", "Moves the shift points; Throttle unless rewired"),
    Signal("redlineSpeed", "The power unit's top speed", "rad/s", via="input", geared="speed"),
    Signal("idleSpeed", "The engine's idle speed", "rad/s", via="input", geared="speed"),
    Signal("fullTorque", "The power unit's full-throttle torque at its present speed", "N.m", via="input", geared="torque"),
    Signal("driverTorque", "What the power unit gives if left alone", "N.m", via="input", geared="torque"),
    power_unit.gearing("input"),
    Signal("turnsBackwards", "1 if the power unit reverses by turning backwards", via="input"),
    Signal("wheelSpeed", "Of the nearest wheel; reverse waits until it is slow", "rad/s", via="output"),
)  # fmt: skip


@dataclass(frozen=True)
class Gears:
    """Overall ratios. `reverse` is the size of that gear's, or 0 for none."""

    forward: Sequence[Expr]
    reverse: Expr

    @classmethod
    def listed(cls, m: Equations) -> "Gears":
        """From `RATIOS`."""
        final = m["finalDrive"]
        return cls([ratio * final for ratio in m.numbers("gears")], m["reverse"] * final)


@dataclass(frozen=True)
class Manners:
    """How a kind of gearbox moves between its gears."""

    shift_time: Expr = (
        S.Zero
    )  # shiftHold counts from this long after a shift's start, or from when it was last `busy`
    sequential: bool = False  # even by hand it takes each gear in turn
    busy: Expr = S.Zero  # one forward gear cannot be changed for another yet
    skips: Callable[[int, int], bool] | None = (
        None  # which gears, more than one apart, follow each other directly
    )
    brakes_with_gears: bool = True  # the brake selects the full-throttle points; else it only bars upshifts
    creeps: bool = False  # an idling engine moves it, so it does not come to rest by itself


class Selection:
    """Needs the schedule's `KEYS`, `SIGNALS`, and the flanges `input` and `output`. Call `finish` at the end."""

    def __init__(self, m: Equations, gears: Gears, manners: Manners) -> None:
        self._m, self._gears, self._manners = m, gears, manners
        by_motor, count = m.signal("turnsBackwards", 0), len(gears.forward)
        has_reverse = gears.reverse > 0 if not gears.reverse.is_number else S.Zero
        motor_reverse = select(has_reverse, gears.reverse, gears.forward[0])
        self._reverse = m.let("reverseRatio", select(by_motor, motor_reverse, -gears.reverse))
        lowest = m.let("lowestGear", select(any_of(by_motor, has_reverse), -1, 0))

        request = m.signal("gearRequest", m.input(interface.GEAR_REQUEST, shared=True))
        first = S.Zero if m.is_power_take_off() else m.parameter(interface.INITIAL_GEAR)
        m.require(first < count + 1, "gears", f"has {count} gears; InitialGear is higher")
        self._state = m.state("gear", maximum(first, lowest), kind="mode")
        timer = m.state("sinceShift", _LONG_AGO, "s", "timer")
        self._waited = timer.before + m.step / 2
        #: The gear with which the substep starts; -1 is reverse.
        self.held = held = self._state.before
        #: Whether the pawl is asked for, and whether the car still runs too fast against the direction asked for.
        self.parked, self.opposed = S.Zero, S.Zero
        self._hill: HillMemory | None = None

        wanted = clamp(request, lowest, count)
        #: Whether neutral or park is asked for.
        self.lets_go = wanted == 0
        if m.option("mode") == "automatic":
            selector = m.input(interface.SELECTOR, shared=True)
            direction = m.let("wantedDirection", select(request < 0, lowest, 1))
            automatic = select(direction > 0, self._scheduled(first), direction)
            is_urgent = S.One if manners.creeps else (power_unit.throttle(m) > 0) | (held == 0)
            output = m.speed("output")
            turns = m.let("mayTurn", may_turn(direction, output, is_urgent, m.signal("wheelSpeed", output)))
            by_hand = select(selector == FOLLOW_REQUEST, wanted, 0)
            self.lets_go = (selector != 0) & (by_hand == 0)
            wanted = select(selector == 0, select(turns, automatic, held), by_hand)
            self.parked, self.opposed = selector == 2, (selector == 0) & ~turns & (direction * held < 0)

        #: The gear for which it leaves in this substep, its overall ratio, and whether that is a change.
        self.gear = self._state.update = m.let("gear", self._reachable(wanted))
        self.ratio = m.let("ratio", self.ratio_of(self.gear))
        self.starts = m.let("shiftStarts", self.gear != held)
        self.held_ratio = m.let("heldRatio", self.ratio_of(held))
        since = m.let("sinceShift", select(any_of(self.starts, manners.busy), 0, timer.before))
        timer.update = since + m.step
        #: From the start of the last shift to the middle of this substep.
        self.elapsed = since + m.step / 2

    def ratio_of(self, gear: Expr) -> Expr:
        return pick(gear, [self._reverse, 0, *self._gears.forward], first=-1)

    def finish(self, output_torque: Expr) -> None:
        """States the outputs that every stepped gearbox has."""
        m, after = self._m, self._state.after
        if self._hill:
            self._hill.watch(self.held, self.gear, self._waited, output_torque)
        m.publish("startSpeed", self.held_ratio * m.speed("output"), "input")
        m.publish("direction", select(m.signal("turnsBackwards", 0) & (self.gear < 0), -1, 1), "input")
        ratio, output = self.ratio_of(after), m.speed_after("output")
        m.output("gear", after, "", "-1 reverse, 0 neutral, else the gear", "Integer")
        m.output("ratio", ratio, "", "Overall ratio of that gear")
        m.output("inputSpeed", ratio * output, "rad/s", "What that gear asks of the input")
        m.output("shaftSpeed", m.speed_after("input"), "rad/s", "Of the input shaft")
        m.output("outputSpeed", output, "rad/s", "After the final drive")
        meaning = "Input speed over the power unit's: 1 unless fixed gears lie between"
        m.output("gearing", m.signal("gearing", 1), "", meaning)
        m.report("Gear", after)

    def _scheduled(self, first: Expr) -> Expr:
        """The forward gear that the automatic wants."""
        m, held, manners = self._m, self.held, self._manners
        throttle = power_unit.throttle(m)
        braking = m.let("braking", m.input(interface.BRAKE, shared=True) > _BRAKING)
        demand = m.let("shiftDemand", select(braking, 1, throttle) if manners.brakes_with_gears else throttle)
        schedule, speed = Schedule(m, self._gears.forward, demand), m.speed("output")
        self._state.initial = select(first == 0, schedule.lowest, self._state.initial)
        if len(self._gears.forward) == 1:
            return S.One
        pulling, (pace, road) = select(braking, 0, throttle), road_under(m)
        self._hill = HillMemory(m, pace, pulling)
        highest = minimum(self._hill.highest, len(self._gears.forward))
        ready = self._waited > manners.shift_time + m["shiftHold"]

        if manners.skips is None:
            up, down = schedule.points_of(held)
            moves_off = (pulling > 0) & (speed < STANDING)  # after a quick stop
            lower = select((held > 1) & (speed < down), select(moves_off, 1, held - 1), held)
            wanted = select(ready, select((held < highest) & (road > up), held + 1, lower), held)
            is_due = (speed > up) & (held < len(self._gears.forward))
            holding = is_due & ((held >= highest) | (road <= up))
        else:
            least = m.let("leastGear", minimum(1 + Add(*(road > point for point in schedule.up)), highest))
            most = m.let("mostGear", 1 + Add(*(speed >= point for point in schedule.down)))
            if not manners.brakes_with_gears:
                least = select(braking, minimum(least, schedule.lowest), least)
            higher = select(ready, maximum(held, least), held)
            wanted = select(most < held, select(self._may_go_down(ready, throttle), most, held), higher)
            holding = (1 + Add(*(speed > point for point in schedule.up)) > held) & (least <= held)
        m.output("holding", holding, "", "Whether wheelspin, a hill or the brake bars an upshift", "Boolean")
        return select(held > 0, wanted, schedule.lowest)

    def _may_go_down(self, ready: Expr, throttle: Expr) -> Expr:
        """It waits for the foot to arrive, so that a kickdown is one shift. It need not wait for `shiftHold`."""
        m, after = self._m, self._state.after
        foot, needed = smoothed(m, "foot", throttle, _FOOT_LAG, throttle), memo(m, "kickdownPedal")
        needed.update = select(
            after == self.held, needed.before, select(after < self.held, -1, throttle + _KICKDOWN)
        )
        has_arrived = (throttle < foot.before + _PRESSING) | (throttle == 1)
        return has_arrived & (ready | (throttle > needed.before))

    def _reachable(self, wanted: Expr) -> Expr:
        """The gear on the way to `wanted` that can be taken now."""
        m, held, manners = self._m, self.held, self._manners
        if manners.sequential:
            reach = self._waited > manners.shift_time
            return clamp(wanted, held - reach, held + reach)
        if manners.skips is None:
            return wanted
        wanted, gears = m.let("wantedGear", wanted), range(1, len(self._gears.forward) + 1)
        step = wanted
        if not all(manners.skips(a, b) for a in gears for b in gears if abs(a - b) > 1):
            up, down = held + 1, held - 1
            for gear in gears:
                below = any_of(
                    *(held == other for other in gears if other < gear - 1 and manners.skips(other, gear))
                )
                up = select(below & (wanted >= gear), gear, up) if not below.is_zero else up
            for gear in reversed(gears):
                above = any_of(
                    *(held == other for other in gears if other > gear + 1 and manners.skips(other, gear))
                )
                down = select(above & (wanted <= gear), gear, down) if not above.is_zero else down
            step = select(wanted > held, up, select(wanted < held, down, held))
        is_free = negation(manners.busy) & (self._waited > _BREATH)
        return select((held > 0) & (wanted > 0), select(is_free, step, held), wanted)
