"""An automatic's shift points, as speeds of its output: derived from the car, unless a key states them."""

from collections.abc import Sequence
from operator import itemgetter

from sympy import Add, Expr

from halfshaft.model.base.variables import FOLLOW, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, select
from halfshaft.model.language.parameters import Choice, Number
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.shift import stated_schedule
from halfshaft.model.library.control.shift.derived_schedule import DerivedSchedule
from halfshaft.model.library.control.shift.layout import Change
from halfshaft.model.library.control.speed_range import USUAL_REDLINE, SpeedRange

MARGIN = 1.15
KEYS = (
    Choice("mode", "automatic", "Who chooses the gear", ("automatic", "manual")),
    Number("shiftHold", 0.5, "Wait after a shift before the automatic shifts again", "s", NON_NEGATIVE, tunable=True),
    Number("kickdownHold", FOLLOW, "After an upshift, only the brake or a floored pedal shifts down so soon; 3 s, or 0 in a stated schedule",
           "s", Range(0, may_follow=True), tunable=True),
    Number("shiftMargin", MARGIN, "An upshift lands at least this factor above the downshift point", "", POSITIVE, tunable=True),
    *stated_schedule.KEYS,
)  # fmt: skip


def redline(m: Equations) -> Expr:
    return m.signal("redlineSpeed", USUAL_REDLINE)


class Schedule:
    """Needs `KEYS`, and the signals of a `Selection`."""

    def __init__(self, m: Equations, ratios: Sequence[Expr], units: PowerUnits) -> None:
        self.changes: list[Change] = [itemgetter(i) for i in range(len(ratios) - 1)]
        self._stated = stated_schedule.StatedSchedule(m, ratios, redline(m))
        #: Whether it is the derived one. An FMU's parameter can change that.
        self.is_derived = stated_schedule.is_silent(m)
        self.derived: DerivedSchedule | None = None
        if not self.is_derived.is_zero:
            speeds = SpeedRange(m.signal("idleSpeed", 0), redline(m), m.signal("gearing", 1))
            latest = m.let("latestUpshift", units.latest_speed(redline(m)))
            self.derived = DerivedSchedule(m, ratios, units, speeds, latest, m["shiftMargin"])

    def up(self, change: Change, pedal: Value) -> Expr:
        stated = self._stated.up(change, pedal)
        return select(self.is_derived, self.derived.up(change, pedal), stated) if self.derived else stated

    def down(self, change: Change, pedal: Value, tips_in: Value = 0) -> Expr:
        stated = self._stated.down(change, pedal)
        if not self.derived:
            return stated
        derived = select(tips_in, self.derived.tip_in(change, pedal), self.derived.down(change, pedal))
        return select(self.is_derived, derived, stated)

    def least_gear(self, speed: Expr, pedal: Value) -> Expr:
        """The one that upshifts from first would end in."""
        return 1 + Add(*(speed > self.up(change, pedal) for change in self.changes))

    def most_gear(self, speed: Expr, pedal: Value, tips_in: Value = 0) -> Expr:
        """The one that downshifts from the top would end in."""
        return 1 + Add(*(speed >= self.down(change, pedal, tips_in) for change in self.changes))
