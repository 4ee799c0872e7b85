"""Which gear a gearbox is in: what the driver asks for, and what the automatic makes of it."""

from collections.abc import Callable

from sympy import Add, Expr, S

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, any_of, clamp, maximum, minimum, pick, select
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.direction import REVERSING_WHEEL_SPEED, may_turn
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.road_speed import RoadSpeed
from halfshaft.model.library.control.shift.gear_choice import GearChoice
from halfshaft.model.library.control.shift.layout import Gears, Layout

_LONG_AGO = 1e6  # s
_OVERRUN = (
    1.025  # of the top speed; past the limiter, so the road drives the engine, and it shifts up to save it
)
_RETURN = 0.8  # of the top speed; it goes back below this, since a truck slows by a tenth in that upshift
_SHIFT_GAP = 0.03  # s in gear between two shifts under load, in which the last one's torques settle

SIGNALS = (
    Signal("gearRequest", "The gear asked for; GearRequest unless rewired", type="Integer"),
    Signal("throttle", "Moves the shift points; Throttle unless rewired"),
    Signal("redlineSpeed", "The power unit's top speed", "rad/s", via="input", geared="speed"),
    Signal("idleSpeed", "The engine's idle speed", "rad/s", via="input", geared="speed"),
    Signal("fullTorque", "The power unit's full-throttle torque at its present speed", "N.m", via="input", geared="torque"),
    Signal("driverTorque", "What the power units give if left alone", "N.m"),
    power_unit.gearing("input"),
    Signal("turnsBackwards", "1 if the power unit reverses by turning backwards", via="input"),
    Signal("wheelSpeed", "Of the nearest wheel; reverse waits until it is slow", "rad/s", via="output"),
)  # fmt: skip


class Selection:
    """Needs the schedule's `KEYS`, `SIGNALS`, and the flanges `input` and `output`. Call `finish` at the end."""

    def __init__(self, m: Equations, gears: Gears, layout: Layout, units: PowerUnits) -> None:
        self._m, self._gears, self._manners = m, gears, layout
        self._by_motor = by_motor = S.Zero if gears.has_reverse_gear else m.signal("turnsBackwards", 0)
        count = len(gears.forward)
        has_reverse = gears.reverse > 0 if not gears.reverse.is_number else S.Zero
        motor_reverse = select(has_reverse, gears.reverse, gears.forward[0])
        self._reverse = m.let("reverseRatio", select(by_motor, motor_reverse, -gears.reverse))
        lowest = m.let("lowestGear", select(by_motor | has_reverse, -1, 0))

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
        self._choice: GearChoice | None = None

        is_automatic, wanted = m.option("mode") == "automatic", clamp(request, lowest, count)
        #: Whether neutral or park is asked for.
        self.lets_go, suitable = wanted == 0, wanted
        if is_automatic or layout.skips is not None:
            self.road = road = RoadSpeed(m, "output")
            wanted = suitable = self._guarded(wanted, road, units.top_speed)
        if is_automatic:
            selector = m.input(interface.SELECTOR, shared=True)
            direction = m.let("wantedDirection", select(request < 0, lowest, 1))
            forward = best = start = S.One
            if count > 1:
                self._choice = choice = GearChoice(
                    m, gears.forward, layout, units, road, self._state, self._waited
                )
                forward, best, start = choice.wanted, choice.rethought, choice.initial
            top = UNBOUNDED if units.top_speed is None else units.top_speed
            safe = 1 + Add(*(ratio * road.output > top for ratio in gears.forward[:-1]))
            start = select((selector == FOLLOW_REQUEST) & (request > 0), clamp(request, safe, count), start)
            self._state.initial = select(first == 0, start, self._state.initial)
            is_urgent = S.One if layout.creeps else (power_unit.throttle(m) > 0) | (held == 0)
            output = m.speed("output")
            turns = may_turn(direction, output, is_urgent, m.signal("wheelSpeed", output))
            turns = m.let("mayTurn", turns & ~(road.slides & (direction * road.wheel < 0)))
            by_hand = select(selector == FOLLOW_REQUEST, wanted, 0)
            self.lets_go = (selector != 0) & ((selector != FOLLOW_REQUEST) | self.lets_go)
            wanted, suitable = (
                select(selector == 0, select(turns, select(direction > 0, gear, direction), held), by_hand)
                for gear in (forward, best)
            )
            self.parked, self.opposed = selector == 2, (selector == 0) & ~turns & (direction * held < 0)
        # A change of mind: the gear being left, or one beyond it, suits better than the one being taken.
        back = layout.way_back
        returns = (back > 0) & (suitable > 0) & ((suitable - back) * (back - held) >= 0)

        #: The gear for which it leaves in this substep, its overall ratio, and whether that is a change.
        taken = select(returns, back, self._reachable(wanted, units.top_speed))
        self.gear = self._state.update = m.let("gear", select(layout.drops_out, 0, taken))
        self.ratio = m.let("ratio", self.ratio_of(self.gear))
        self.starts = m.let("shiftStarts", self.gear != held)
        self.held_ratio = m.let("heldRatio", self.ratio_of(held))
        since = m.let("sinceShift", select(self.starts | layout.busy, 0, timer.before))
        timer.update = since + m.step
        #: From the start of the last shift to the middle of this substep.
        self.elapsed = since + m.step / 2

    def ratio_of(self, gear: Expr) -> Expr:
        return pick(gear, [self._reverse, 0, *self._gears.forward], first=-1)

    def finish(self, output_torque: Expr) -> None:
        """States the outputs that every stepped gearbox has."""
        m, after = self._m, self._state.after
        if self._choice:
            self._choice.finish(self.gear, output_torque)
        m.publish("startSpeed", self.held_ratio * m.speed("output"), "input")
        m.publish("direction", select(self._by_motor & (self.gear < 0), -1, 1), "input")
        ratio, output = self.ratio_of(after), m.speed_after("output")
        m.output("gear", after, "", "-1 reverse, 0 neutral, else the gear", "Integer")
        m.output("ratio", ratio, "", "Overall ratio of that gear")
        m.output("inputSpeed", ratio * output, "rad/s", "What that gear asks of the input")
        m.output("shaftSpeed", m.speed_after("input"), "rad/s", "Of the input shaft")
        m.output("outputSpeed", output, "rad/s", "After the final drive")
        meaning = "Input speed over the power unit's: 1 unless fixed gears lie between"
        m.output("gearing", m.signal("gearing", 1), "", meaning)
        m.report("Gear", after)

    def _guarded(self, asked: Expr, road: RoadSpeed, top: Expr | None) -> Expr:
        """A gear that is asked for by hand waits while it would over-rev, or turn against a fast car."""
        m, held = self._m, self.held
        is_safe = ~road.slides & ((asked > 0) | (road.wheel < REVERSING_WHEEL_SPEED))
        if top is not None:
            was_saved = m.state("wasSaved", kind="mode")
            is_safe &= abs(self.ratio_of(asked) * road.output) < top * select(was_saved.before, _RETURN, 1)
        waits = (asked != 0) & (asked != held) & ~is_safe & ((held < 1) | (asked < held))
        kept = select(waits, held, asked)
        if top is None:
            return m.let("askedGear", kept)
        overruns = (held > 0) & (asked > 0) & (self.ratio_of(held) * road.output > _OVERRUN * top)
        was_saved.update = (asked < self._state.after) & (overruns | was_saved.before)
        return m.let(
            "askedGear", select(overruns, maximum(kept, minimum(held + 1, len(self._gears.forward))), kept)
        )

    def _reachable(self, wanted: Expr, top: Expr | None) -> Expr:
        """The gear on the way to `wanted` that can be taken now."""
        m, held, layout = self._m, self.held, self._manners
        if layout.sequential:
            reach = self._waited > layout.shift_time
            return clamp(wanted, held - reach, held + reach)
        if layout.skips is None and m.option("mode") != "automatic":
            return wanted
        step = wanted = m.let("wantedGear", wanted)
        is_free = S.One
        if layout.skips is not None:
            step = m.let("nextStop", _next_stop(held, wanted, len(self._gears.forward), layout.skips))
            is_free = ~layout.busy & (self._waited > _SHIFT_GAP)
        # The road's speed may suit a gear in which spinning wheels would over-rev the input.
        if top is not None:
            is_free = select(is_free, (step >= held) | (self.ratio_of(step) * m.speed("output") < top), 0)
        return select((held > 0) & (wanted > 0), select(is_free, step, held), layout.entry(wanted))


def _next_stop(held: Expr, wanted: Expr, count: int, skips: Callable[[int, int], bool]) -> Expr:
    """The farthest gear towards `wanted` that can follow `held`."""
    gears = range(1, count + 1)
    if all(skips(low, high) for low in gears for high in gears if high > low + 1):
        return wanted
    up, down = held + 1, held - 1
    for gear in gears:
        follows = any_of(*(held == low for low in gears if low < gear - 1 and skips(low, gear)))
        up = select(follows & (wanted >= gear), gear, up)
    for gear in reversed(gears):
        follows = any_of(*(held == high for high in gears if high > gear + 1 and skips(high, gear)))
        down = select(follows & (wanted <= gear), gear, down)
    return select(wanted > held, up, select(wanted < held, down, held))
