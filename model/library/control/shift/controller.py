"""The control of a shift from clutch to clutch. It knows no layout: all torques are referred to the input.

The offgoing element ties the input to the old gear's speed, and the oncoming one to the new gear's. Friction
can only pull the input towards an element's own speed, which fixes the order of the phases: where the load
already points that way the oncoming element takes it over first, and otherwise last.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Expr, S

from halfshaft.model.base.variables import ANY, NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, Value, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.control.sensing import memo
from halfshaft.model.library.control.shift import box, selection
from halfshaft.model.library.control.shift.layout import Gears, Manners
from halfshaft.model.library.control.shift.observer import Senses
from halfshaft.model.library.control.shift.selection import Selection
from halfshaft.model.library.control.shift.torque_law import PATIENCE, InertiaPhase
from halfshaft.model.library.friction.element import is_stuck

#: The modes, each with the word by which plots and reports know it.
_PHASES = {"inGear": "", "fill": "fill", "torqueFirst": "torque", "inertia": "inertia", "torqueLast": "torque", "engage": "engage"}  # fmt: skip
_HOLDING, _READY = 1.1, 1.3  # capacity over load: of the element that holds in a torque phase, and before it
_CRAWLING = 30  # rad/s at the input: below this or idle, a gear is closed from neutral on a plain ramp
_OVERDUE = 1  # s past all patience, after which an element that still slips is given all that it has

PHASE_KEYS = (
    Number("fillTime", 0.04, "From a shift's start until the oncoming element can carry torque", "s", NON_NEGATIVE, tunable=True),
    Number("inertiaTime", 0.4, "The inertia phase, in which the input changes speed, if the engine can follow", "s", POSITIVE, tunable=True),
    Number("overlap", 0, "How late the offgoing element lets go. Above 0 the box ties up, and below 0 the engine flares", "s", ANY, tunable=True),
)  # fmt: skip
AUTOMATIC_KEYS = (
    Number("shiftTime", 0.15, "The torque phase, in which one element hands the load to the other", "s", NON_NEGATIVE, tunable=True),
    *PHASE_KEYS,
    Number("clutchEngageTime", 0.5, "From neutral near rest: how long a gear takes to reach engageTorque", "s", NON_NEGATIVE, tunable=True),
    Number("engageTorque", 300, "The input torque reached then; it keeps growing until the gear holds", "N.m", POSITIVE, tunable=True),
)  # fmt: skip
SIGNALS = (
    *selection.SIGNALS,
    Signal("unitTorque", "What it gives, with the change asked of it", "N.m", via="input", geared="torque"),
    Signal("torqueGain", "The torque ratio of a converter ahead", via="input", start=1),
)  # fmt: skip


@dataclass(frozen=True)
class Hardware:
    """What the controller must allow for."""

    fill_time: Value = 0  # the least that the elements need
    extra_torque: Value = UNBOUNDED  # the most that one may add to the load, to change the input's speed
    launches: bool = False  # they are the launch clutch too, so there is nothing to synchronise below idle
    #: Between two gears, the inertias inside the box, as `Senses` takes them.
    inertias: Callable[[Expr, Expr], tuple[Expr, Expr]] = lambda left, taken: (S.Zero, S.Zero)


class ShiftControl:
    """Gives the capacities `offgoing` and `oncoming`. Outside a shift they are 0 and unbounded.

    Needs the schedule's keys, `shiftTime`, `PHASE_KEYS`, `SIGNALS` and, unless the elements launch the car,
    the rest of `AUTOMATIC_KEYS`. State the elements, and then call `finish`.
    """

    def __init__(self, m: Equations, gears: Gears, manners: Manners, hardware: Hardware) -> None:
        self._m, self._hardware = m, hardware
        self._phase = m.mode("phase", list(_PHASES))
        self.shifting = m.let("shifting", ~self._phase["inGear"])
        self._selection = Selection(m, gears, replace(manners, busy=self.shifting))
        #: The gear that is held or being taken, and the one being left: 0 if there is nothing to hand over.
        self.gear, self.ratio = self._selection.held, self._selection.held_ratio
        self._left = m.state("leftGear", self.gear, kind="mode")
        self.left = self._left.before
        self.left_ratio = m.let("leftRatio", self._selection.ratio_of(self.left))
        self._target = m.let("target", self.ratio * m.speed("output"))
        self._way, self._span = memo(m, "way", 1), memo(m, "span")
        self.senses = Senses(m, self.ratio, *hardware.inertias(self.left, self.gear))

        inertia_phase = InertiaPhase(m, self.senses, self._way.before, self._span.before)
        step = abs(self.left_ratio - self.ratio) / maximum(abs(self.ratio), TINY)
        is_on, elapsed = self._phase["inertia"], self._phase.elapsed
        pull = inertia_phase.pull(is_on, elapsed, self._target, step, hardware.extra_torque)
        offgoing, oncoming = self._capacities(pull, inertia_phase.nudge)
        self.offgoing = m.let("offgoing", select(self.left == 0, 0, self._by_phase(offgoing)))
        self.oncoming = m.let("oncoming", select(self.gear == 0, 0, self._by_phase(oncoming)))
        #: Whether the driver has just asked for neutral, which need not wait for the next substep.
        self.lets_go = self._selection.lets_go

    def _capacities(self, pull: Expr, nudge: Expr) -> tuple[dict[str, Expr], dict[str, Expr]]:
        """The offgoing element's and the oncoming one's, by phase."""
        m, elapsed = self._m, self._phase.elapsed
        handover = maximum(m["shiftTime"], m.step)
        progress, late = m.let("progress", (elapsed + m.step) / handover), m["overlap"] / handover
        load, along = abs(self.senses.load), m.let("along", maximum(self._way.before * self.senses.load, 0))
        against, done = load - along, minimum(progress, 1)
        letting_go = m.let("lettingGo", maximum(1 - done + late, 0))
        offgoing = {
            "fill": select(elapsed > 0, _READY * maximum(load, abs(self.senses.demand)) + nudge, UNBOUNDED),
            "torqueFirst": _HOLDING * load * minimum(letting_go, 1),
            "inertia": maximum(-pull, 0) + _HOLDING * along * clamp(late - progress),
            "torqueLast": against * select(progress < 1 + late, letting_go, 0),
        }
        oncoming = {
            "inGear": UNBOUNDED,
            "torqueFirst": along * done,
            "inertia": maximum(pull, 0),
            "torqueLast": _HOLDING * along + progress * (_HOLDING * against + nudge),
        }
        if not self._hardware.launches:
            oncoming["engage"] = m["engageTorque"] / maximum(m["clutchEngageTime"], TINY) * (elapsed + m.step)
        return offgoing, oncoming

    def _by_phase(self, values: dict[str, Expr]) -> Expr:
        chosen = S.Zero
        for name, value in values.items():
            chosen = select(self._phase[name], value, chosen)
        return chosen

    def finish(self, offgoing: tuple[Expr, Expr], oncoming: tuple[Expr, Expr], output_torque: Expr) -> None:
        """Takes each element's capacity, and the torque that it carried, positive when the input drives."""
        m, phase, chosen = self._m, self._phase, self._selection
        speed, output = m.speed_after("input"), m.speed_after("output")
        slip = m.let("oncomingSlip", self.ratio * output - speed)
        left_slip = m.let("offgoingSlip", self.left_ratio * output - speed)
        holds = m.let("holds", is_stuck(slip))
        is_blind = (phase["torqueFirst"] & ~is_stuck(left_slip)) | (phase["torqueLast"] & ~holds)
        carried = m.let("carried", offgoing[1] + oncoming[1])
        self.senses.learn(carried, self.shifting, phase["fill"] & (phase.elapsed == 0), is_blind)
        rises = select(holds, self.left_ratio < self.ratio, slip > 0)
        self._way.update = select(phase["fill"], select(rises, -1, 1), self._way.before)
        self._span.update = select(phase["fill"] | phase["torqueFirst"], abs(slip), self._span.before)
        self._switch(slip, holds)
        left = select(chosen.starts, select((chosen.gear > 0) & (self.gear > 0), self.gear, 0), self.left)
        self._left.update = select(phase.after == phase.number("inGear"), chosen.gear, left)

        chosen.finish(output_torque)
        if m.option("mode") == "automatic":
            box.hold_in_park(m, chosen.parked)
            m.publish("throttleCeiling", select(chosen.opposed, 0, 1), "input")
        box.start_in_gear(m, self.ratio)
        engagement = select(chosen.gear == 0, 0, select(self.shifting | chosen.starts, S.Half, 1))
        box.report_engagement(m, chosen.gear, engagement, output_torque)
        m.publish("lockableGear", minimum(self.left, self.gear), "input")
        self._report({"offgoing": (left_slip, *offgoing), "oncoming": (slip, *oncoming)})

    def _switch(self, slip: Expr, holds: Expr) -> None:
        m, phase, chosen = self._m, self._phase, self._selection
        lasted, idle = m.let("lasted", phase.elapsed + 3 * m.step / 2), m.signal("idleSpeed", 0)
        is_filled = m.let("isFilled", lasted > maximum(m["fillTime"], self._hardware.fill_time))
        points_along = m.let("pointsAlong", self._way.after * self.senses.load_after > 0)
        phase.switch(None, "inGear", chosen.gear == 0)
        phase.switch(None, "fill", chosen.starts)
        if self._hardware.launches:
            phase.switch(None, "inGear", self._target < idle)
        else:
            crawls = self._target < maximum(idle, _CRAWLING)
            phase.switch("fill", "engage", is_filled & (self.left == 0) & crawls)
            phase.switch("engage", "inGear", holds)
        phase.switch("fill", "torqueFirst", is_filled & points_along)
        phase.switch("fill", "inertia", is_filled)
        phase.switch("torqueFirst", "inertia", (lasted > m["shiftTime"]) | ~points_along)
        phase.switch("inertia", "inGear", holds & (self.offgoing == 0))
        phase.switch("inertia", "torqueLast", holds | (self._way.before * slip > 0))
        phase.switch("torqueLast", "inGear", holds & (lasted > m["shiftTime"] + maximum(m["overlap"], 0)))
        longest = 2 * PATIENCE * m["inertiaTime"] + m["shiftTime"] + m["fillTime"] + _OVERDUE
        phase.switch(None, "inGear", lasted > longest)

    def _report(self, sides: dict[str, tuple[Expr, Expr, Expr]]) -> None:
        m, phase = self._m, self._phase
        m.fact("phases", list(_PHASES.values()))
        meaning = (
            "0 in gear, 1 fill, 2 torque phase first, 3 inertia phase, 4 torque phase last, 5 from neutral"
        )
        m.output("phase", select(self._selection.starts, phase.after, phase.before), "", meaning, "Integer")
        for side, values in sides.items():
            slip, capacity, torque = (select(self.shifting, value, 0) for value in values)
            m.output(f"{side}Slip", slip, "rad/s", "In a shift: its gear's input speed, minus the real one")
            m.output(f"{side}Torque", torque, "N.m", "In a shift: what it takes from the input")
            m.output(f"{side}Capacity", capacity, "N.m", "In a shift: the most that it is set to take")
