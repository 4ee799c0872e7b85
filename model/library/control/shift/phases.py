"""The phases of a shift from clutch to clutch, and when each ends.

Friction can only pull the input towards an element's own speed, which fixes their order. Where the load already
points towards the new gear's speed, the torque phase comes first, and otherwise last.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, maximum, select
from halfshaft.model.library.control.sensing import memo
from halfshaft.model.library.control.shift import calibration

#: Each with the word by which plots and reports know it.
_WORDS = {"inGear": "", "fill": "fill", "torqueFirst": "torque", "inertia": "inertia", "torqueLast": "torque", "engage": "engage"}  # fmt: skip
_MEANING = "0 in gear, 1 fill, 2 torque phase first, 3 inertia phase, 4 torque phase last, 5 from neutral"


@dataclass(frozen=True)
class Events:
    """What has happened by the end of a substep."""

    starts: Expr
    reverses: Expr
    is_needless: Expr
    is_ready: Expr  # the oncoming element can carry torque
    is_garage_shift: Expr
    hands_over_first: Expr
    has_handed_over: Expr  # in a torque phase that comes first
    holds: Expr  # the oncoming element
    has_overshot: Expr  # its slip has changed sign
    has_let_go: Expr  # nothing is left to hand over
    times_out: Expr


class Phases:
    """`phases["fill"]` is the condition that a substep starts in that phase. Call `advance` at the end.

    `fill_time` is the least that the elements need.
    """

    def __init__(self, m: Equations, fill_time: Value) -> None:
        self._m, self._mode = m, m.mode("phase", list(_WORDS))
        self._mode.expect("inGear")
        self._reversed_at = memo(m, "reversedAt")
        self.shifting = m.let("shifting", ~self["inGear"])
        #: s in this phase, or since the shift was turned round in it.
        self.elapsed = m.let("elapsed", self._mode.elapsed - self._reversed_at.before)
        #: That in the middle of the next substep, by which a phase is ended.
        self.lasted = m.let("lasted", self.elapsed + 3 * m.step / 2)
        self.is_filled = m.let("isFilled", self.lasted > maximum(m["fillTime"], fill_time))
        limit = 2 * calibration.TIME_LIMIT * m["inertiaTime"] + m["shiftTime"] + m["fillTime"]
        self.is_overdue = self.lasted > limit + calibration.SHIFT_TIMEOUT
        #: Whether the shift can still be turned round, which it is only once.
        self.is_reversible = self["fill"] | (self["inertia"] & (self._reversed_at.before == 0))
        #: Whether the substep ends in gear.
        self.ends = self._mode.after == self._mode.number("inGear")

    def __getitem__(self, phase: str) -> Expr:
        return self._mode[phase]

    def choose(self, values: Mapping[str, Expr]) -> Expr:
        """0 in a phase that has none."""
        chosen = S.Zero
        for phase, value in values.items():
            chosen = select(self[phase], value, chosen)
        return chosen

    def advance(self, events: Events) -> None:
        m, mode, lasted, holds = self._m, self._mode, self.lasted, events.holds
        mode.switch("fill", "inGear", events.reverses)
        mode.switch("inertia", "inertia", events.reverses)
        mode.switch(None, "inGear", events.is_needless)
        mode.switch(None, "fill", events.starts)
        mode.switch("fill", "engage", events.is_ready & events.is_garage_shift)
        mode.switch("engage", "inGear", holds)
        mode.switch("fill", "torqueFirst", events.is_ready & events.hands_over_first)
        mode.switch("fill", "inertia", events.is_ready)
        mode.switch("torqueFirst", "inertia", events.has_handed_over)
        mode.switch("inertia", "inGear", holds & events.has_let_go)
        mode.switch("inertia", "torqueLast", holds | events.has_overshot)
        mode.switch("torqueLast", "inGear", holds & (lasted > m["shiftTime"] + maximum(m["overlap"], 0)))
        mode.switch(None, "inGear", events.times_out)
        reversed_at = select(events.reverses, mode.elapsed + m.step, self._reversed_at.before)
        self._reversed_at.update = select(mode.after == mode.before, reversed_at, 0)

        m.fact("phases", list(_WORDS.values()))
        m.output("phase", select(events.starts, mode.after, mode.before), "", _MEANING, "Integer")
