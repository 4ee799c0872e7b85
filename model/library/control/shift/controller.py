"""The control of a shift from clutch to clutch. It knows no layout: all torques are referred to the input.

The offgoing element ties the input to the old gear's speed, and the oncoming one to the new gear's.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, Value, maximum, minimum, select
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.sensing import memo
from halfshaft.model.library.control.shift import box, calibration, observer, selection
from halfshaft.model.library.control.shift.garage import GarageShift
from halfshaft.model.library.control.shift.layout import Gears, Layout
from halfshaft.model.library.control.shift.phases import Events, Phases
from halfshaft.model.library.control.shift.torque_law import TorqueLaw
from halfshaft.model.library.friction.element import is_stuck

SIGNALS = (*selection.SIGNALS, *observer.SIGNALS)


@dataclass(frozen=True)
class Hardware:
    """What the controller must allow for."""

    fill_time: Value = 0  # the least that the elements need
    extra_torque: Value = UNBOUNDED  # the most that one may add to the load, to change the input's speed
    launches: bool = False  # they are the launch clutch too, so there is nothing to synchronise below idle
    longest_fill: Value | None = None  # where `fill_time` differs from shift to shift
    #: Between two gears, the inertias inside the box, as the `Observer` takes them.
    inertias: Callable[[Expr, Expr], tuple[Expr, Expr]] = lambda left, taken: (S.Zero, S.Zero)


@dataclass(frozen=True)
class Commands:
    change: Expr  # what the power units are to add to the driver's torque
    offgoing: dict[str, Expr]  # capacities, by phase
    oncoming: dict[str, Expr]


class ShiftController:
    """Gives the capacities `offgoing` and `oncoming`. Outside a shift they are 0 and unbounded.

    Needs the schedule's keys, `shiftTime`, `PHASE_KEYS`, `SIGNALS` and, unless the elements launch the car,
    the rest of `AUTOMATIC_KEYS`. State the elements, and then call `finish`.
    """

    def __init__(self, m: Equations, gears: Gears, layout: Layout, hardware: Hardware) -> None:
        self._m, self._hardware, units = m, hardware, PowerUnits(m, "input")
        self.units = units
        self._ceiling, self._is_overrunning = units.throttle_ceiling, S.Zero
        self._phases = phases = Phases(m, hardware.fill_time)
        self._left = m.state("leftGear", kind="mode")
        self.shifting = phases.shifting
        #: The gear being left: 0 if there is nothing to hand over.
        self.left = self._left.before
        longest_fill = hardware.fill_time if hardware.longest_fill is None else hardware.longest_fill
        layout = replace(
            layout,
            busy=self.shifting,
            way_back=select(phases.is_reversible, self.left, 0),
            reaction_time=maximum(m["fillTime"], longest_fill) + m["shiftTime"],
        )
        self._selection = selection.Selection(m, gears, layout, units)
        #: The gear that is held or being taken.
        self.gear, self.ratio = self._selection.held, self._selection.held_ratio
        #: The one with which the substep ends.
        self.next_gear, self.ratio_of = self._selection.gear, self._selection.ratio_of
        #: Whether the driver has just asked for neutral, which need not wait for the next substep.
        self.lets_go = self._selection.lets_go
        self._left.initial = self.gear
        self.left_ratio = m.let("leftRatio", self.ratio_of(self.left))
        self.road = self._selection.road
        self._target = m.let("target", self.ratio * m.speed("output"))
        self._way, self._span = memo(m, "way", 1), memo(m, "span")
        inertias = hardware.inertias(self.left, self.gear)
        self.observer = observer.Observer(m, units, self.road, self.ratio, *inertias)
        #: What the input drives the gear sets with, outside a shift.
        self.load_in_gear = self.observer.demand

        law, slip = (
            TorqueLaw(m, self.observer, phases, self._way.before, self._span.before),
            m.speed("input") - self.ratio * self.road.untwisted,
        )
        commands = self._commands(law, *law.slip_rates(maximum(self._way.before * slip, 0), units.lag))
        units.ask(m.publish("torqueChange", commands.change, "input"))
        offgoing, oncoming = commands.offgoing, commands.oncoming
        self._garage = (
            None if hardware.launches else GarageShift(m, phases["engage"], slip, units.own_inertia)
        )
        if self._garage:
            ramp = m["engageTorque"] / maximum(m["clutchEngageTime"], TINY) * (phases.elapsed + m.step)
            oncoming["engage"] = minimum(ramp, self._garage.capacity)
        self.offgoing = m.let("offgoing", select(self.left == 0, 0, phases.choose(offgoing)))
        self.oncoming = m.let("oncoming", select(self.gear == 0, 0, phases.choose(oncoming)))

    def for_element(self, changes: Expr, capacity: Expr) -> tuple[Expr, Expr]:
        """Whether a clutch or brake is set to a capacity rather than just open or closed, and to which."""
        return changes, capacity

    def finish(self, offgoing: tuple[Expr, Expr], oncoming: tuple[Expr, Expr], output_torque: Expr) -> None:
        """Takes the capacity that each element was given, and the torque that it carried, positive when the input drives."""
        m, phases, chosen = self._m, self._phases, self._selection
        speed, output = m.speed_after("input"), m.speed_after("output")
        slip = m.let("oncomingSlip", self.ratio * output - speed)
        left_slip = m.let("offgoingSlip", self.left_ratio * output - speed)
        holds, left_holds = m.let("holds", is_stuck(slip)), m.let("leftHolds", is_stuck(left_slip))
        carried = m.let("carried", offgoing[1] + oncoming[1])
        commanded = select(slip < 0, 1, -1) * oncoming[0] + select(left_slip < 0, 1, -1) * offgoing[0]
        begins = phases["fill"] & (phases.elapsed == 0)
        has_let_go = (phases["torqueFirst"] & ~left_holds) | (phases["torqueLast"] & ~holds)
        self.observer.update(
            carried,
            commanded,
            shifting=self.shifting,
            begins=begins,
            sticks=holds | left_holds | begins,
            has_let_go=has_let_go,
        )
        if self._garage:
            self._garage.finish(oncoming[0])
        phases.advance(self._events(slip, holds, offgoing[1]))
        left = select(chosen.starts, select((chosen.gear > 0) & (self.gear > 0), self.gear, 0), self.left)
        self._left.update = select(phases.ends, chosen.gear, left)

        chosen.finish(output_torque)
        if m.option("mode") == "automatic":
            box.hold_in_park(m, chosen.parked)
        m.publish("throttleCeiling", select(chosen.opposed, 0, self._ceiling), "input")
        box.start_in_gear(m, self.ratio)
        engagement = select(chosen.gear == 0, 0, select(self.shifting | chosen.starts, S.Half, 1))
        box.report_engagement(m, chosen.gear, engagement, output_torque, self._is_overrunning)
        m.publish("lockableGear", minimum(self.left, self.gear), "input")
        for side, values in {"offgoing": (left_slip, *offgoing), "oncoming": (slip, *oncoming)}.items():
            slipped, capacity, torque = (select(self.shifting, value, 0) for value in values)
            m.output(
                f"{side}Slip", slipped, "rad/s", "In a shift: its gear's input speed, minus the real one"
            )
            m.output(f"{side}Torque", torque, "N.m", "In a shift: what it takes from the input")
            m.output(f"{side}Capacity", capacity, "N.m", "In a shift: the most that it is set to take")

    def _commands(self, law: TorqueLaw, rate: Expr, asked_rate: Expr) -> Commands:
        """For the slip to fall at `rate`."""
        asks = self._phases["inertia"] & (self._target > self._m.signal("idleSpeed", 0))
        step = abs(self.left_ratio - self.ratio) / maximum(abs(self.ratio), TINY)
        capacities = law.capacities(law.slip_torque(rate, step, self._hardware.extra_torque))
        return Commands(select(asks, law.request(asked_rate), 0), *capacities)

    def _events(self, slip: Expr, holds: Expr, shed: Expr) -> Events:
        """From the oncoming element's `slip` after the substep, and what the offgoing one has carried in it."""
        m, phases, chosen, way = self._m, self._phases, self._selection, self._way
        # On a change of mind the two elements change roles.
        reverses = m.let(
            "reverses", chosen.starts & phases.is_reversible & (chosen.gear == self.left) & (self.left > 0)
        )
        # In a standing car, a slip is only the half-shafts' twisting, whose sign says nothing.
        stands = (
            S.Zero if self.road.elastic_gearing is None else is_stuck(self.road.untwisted) & (self.left > 0)
        )
        rises = select(holds | stands, self.left_ratio < self.ratio, slip > 0)
        way.update = select(phases["fill"], select(rises, -1, 1), select(reverses, -way.before, way.before))
        self._span.update = select(phases["fill"] | phases["torqueFirst"], abs(slip), self._span.before)
        idle, launches = m.signal("idleSpeed", 0), self._hardware.launches
        crawls = self._target < (idle if launches else maximum(idle, calibration.GARAGE_SPEED))
        load_helps = m.let("loadHelps", way.after * self.observer.load_after > 0)
        is_garage_shift, is_ready = S.Zero if launches else crawls & (self.left == 0), phases.is_filled
        if self.road.elastic_gearing is not None:
            # Half-shafts that the last gear has let go of spring back, and would add to the new one's torque.
            is_calm = (phases.lasted > calibration.UNWINDING_TIME) | (power_unit.throttle(m) > 0)
            is_ready &= is_calm | ~is_garage_shift
        return Events(
            starts=chosen.starts,
            reverses=reverses,
            is_needless=(chosen.gear == 0) | (crawls & ~chosen.starts if launches else 0),
            is_garage_shift=is_garage_shift,
            is_ready=is_ready,
            hands_over_first=load_helps,
            has_handed_over=(phases.lasted > m["shiftTime"]) | ~load_helps,
            holds=holds,
            has_let_go=self.offgoing == 0,
            has_overshot=way.before * slip > 0,
            times_out=phases.is_overdue,
        )
