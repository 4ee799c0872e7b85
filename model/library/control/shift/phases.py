"""The phases of a shift from clutch to clutch, and when each ends.

Friction can only pull the input towards an element's own speed, which fixes their order. Where the load already
points towards the new gear's speed, the torque phase comes first, and otherwise last.
"""

from collections.abc import Mapping

from sympy import Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, maximum, select
from halfshaft.model.library.control.sensing import memo
from halfshaft.model.library.control.shift import calibration

#: Each with the word by which plots and reports know it.
_WORDS = {"inGear": "", "fill": "fill", "torqueFirst": "torque", "inertia": "inertia", "torqueLast": "torque", "engage": "engage"}  # fmt: skip
_MEANING = "0 in gear, 1 fill, 2 torque phase first, 3 inertia phase, 4 torque phase last, 5 from neutral"


class Phases:
    """`phases["fill"]` is the condition that a substep starts in that phase. Call `advance` at the end."""

    def __init__(self, m: Equations) -> None:
        self._m, self._mode = m, m.mode("phase", list(_WORDS))
        self._reversed_at = memo(m, "reversedAt")
        self.shifting = m.let("shifting", ~self["inGear"])
        #: s in this phase, or since the shift was turned round in it.
        self.elapsed = m.let("elapsed", self._mode.elapsed - self._reversed_at.before)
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

    def advance(
        self,
        *,
        starts: Expr,
        reverses: Expr,
        is_needless: Expr,
        is_garage_shift: Expr,
        fill_time: Value,
        load_helps: Expr,
        holds: Expr,
        has_let_go: Expr,
        has_overshot: Expr,
    ) -> None:
        """`holds` and `has_overshot` are about the oncoming element's slip, and `has_let_go` about the offgoing one."""
        m, mode = self._m, self._mode
        lasted = m.let("lasted", self.elapsed + 3 * m.step / 2)
        is_filled = m.let("isFilled", lasted > maximum(m["fillTime"], fill_time))
        mode.switch("fill", "inGear", reverses)
        mode.switch("inertia", "inertia", reverses)
        mode.switch(None, "inGear", is_needless)
        mode.switch(None, "fill", starts)
        mode.switch("fill", "engage", is_filled & is_garage_shift)
        mode.switch("engage", "inGear", holds)
        mode.switch("fill", "torqueFirst", is_filled & load_helps)
        mode.switch("fill", "inertia", is_filled)
        mode.switch("torqueFirst", "inertia", (lasted > m["shiftTime"]) | ~load_helps)
        mode.switch("inertia", "inGear", holds & has_let_go)
        mode.switch("inertia", "torqueLast", holds | has_overshot)
        mode.switch("torqueLast", "inGear", holds & (lasted > m["shiftTime"] + maximum(m["overlap"], 0)))
        limit = 2 * calibration.TIME_LIMIT * m["inertiaTime"] + m["shiftTime"] + m["fillTime"]
        mode.switch(None, "inGear", lasted > limit + calibration.SHIFT_TIMEOUT)
        reversed_at = select(reverses, mode.elapsed + m.step, self._reversed_at.before)
        self._reversed_at.update = select(mode.after == mode.before, reversed_at, 0)

        m.fact("phases", list(_WORDS.values()))
        m.output("phase", select(starts, mode.after, mode.before), "", _MEANING, "Integer")
