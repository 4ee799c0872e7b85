"""An automatic's shift points, as speeds of its output."""

from collections.abc import Sequence
from itertools import pairwise

from sympy import Add, Expr

from halfshaft.model.base.variables import FRACTION, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, lookup, maximum, minimum, pick, select
from halfshaft.model.language.parameters import ABSENT, Choice, Number, Numbers, Table

_ENGINE_REACH, _MOTOR_REACH = 1.015, 0.99  # of redline: about what each attains under load
_DEFAULT_REDLINE = 6500 * RPM  # when no power unit is connected

KEYS = (
    Choice("mode", "automatic", "Who chooses the gear", ("automatic", "manual")),
    Number("shiftHold", 0.5, "Wait after a shift before the automatic shifts again", "s", NON_NEGATIVE, tunable=True),
    Number("kickdownHold", ABSENT, "After an upshift, only the brake or a floored pedal shifts down so soon", "s", NON_NEGATIVE, tunable=True),
    Number("shiftUpAt", 0.9, "Full-throttle upshift point, over redline", "", Range(0, 1.05, open_low=True), tunable=True),
    Number("shiftDownAt", 0.45, "Full-throttle downshift point, over redline", "", NON_NEGATIVE, tunable=True),
    Number("shiftLightFactor", 0.55, "Factor on both points at closed throttle", "", Range(0, 1, open_low=True), tunable=True),
    Number("shiftProgression", ABSENT, "0 moves the points in line with the pedal, and 1 with its square", "", FRACTION, tunable=True),
    Number("shiftMargin", 1.15, "An upshift lands at least this factor above the downshift point", "", POSITIVE, tunable=True),
    Numbers("shiftUpRpm", ABSENT, "By gear, in place of shiftUpAt; the last entry repeats", "rpm", POSITIVE, tunable=True),
    Numbers("shiftDownRpm", ABSENT, "By gear, in place of shiftDownAt", "rpm", NON_NEGATIVE, tunable=True),
    Numbers("lightShiftUpRpm", ABSENT, "By gear: the upshift point at closed throttle", "rpm", POSITIVE, tunable=True),
    Numbers("lightShiftDownRpm", ABSENT, "By gear: the downshift point at closed throttle", "rpm", NON_NEGATIVE, tunable=True),
    Table("shiftUpMap", ABSENT, "Or by pedal: the output's speeds for 1-2, 2-3, ...", ("", "rpm"), (FRACTION, NON_NEGATIVE), wide=True),
    Table("shiftDownMap", ABSENT, "For 2-1, 3-2, ...; kept shiftMargin below the upshifts", ("", "rpm"), (FRACTION, NON_NEGATIVE), wide=True),
)  # fmt: skip


def redline(m: Equations) -> Expr:
    return m.signal("redlineSpeed", _DEFAULT_REDLINE)


class Schedule:
    """Entry i of `up` and `down` is the point between gears i + 1 and i + 2, at the given pedal."""

    def __init__(self, m: Equations, ratios: Sequence[Expr], pedal: Expr) -> None:
        self._m, self._ratios = m, ratios
        self._share = pedal
        if m.given("shiftProgression"):
            self._share = m.let("shiftShare", pedal * (1 + m["shiftProgression"] * (pedal - 1)))
        self._up, self._down = self._ends()
        self.up, self.down = (
            [light + self._share * (full - light) for light, full in ends] for ends in (self._up, self._down)
        )
        latest = [full for _, full in self._up]
        self._is_mapped = m.given("shiftUpMap") or m.given("shiftDownMap")
        if m.given("shiftUpMap"):
            self.up, latest = self._mapped("shiftUpMap", pedal), self._mapped("shiftUpMap", 1)
        if m.given("shiftDownMap"):
            self.down = self._mapped("shiftDownMap", pedal)
        if self._is_mapped:
            m.fact("mapped", True)
            self.down = [minimum(d, u / m["shiftMargin"]) for d, u in zip(self.down, self.up, strict=True)]
        #: The lowest gear that the present speed allows.
        self.lowest = m.let("suitableGear", 1 + Add(*(m.speed("output") > point for point in latest)))

    def points_of(self, gear: Expr) -> tuple[Expr, Expr]:
        """The speeds at which that gear is left, upwards and downwards; 0 where there is no such gear."""
        if self._is_mapped:
            return pick(gear, self.up, 1), pick(gear, self.down, 2)

        def point(ends: list[tuple[Expr, Expr]], first: int) -> Expr:
            base = pick(gear, [light for light, _ in ends], first)
            return base + self._share * pick(gear, [full - light for light, full in ends], first)

        return point(self._up, 1), point(self._down, 2)

    def _mapped(self, key: str, pedal: Expr | int) -> list[Expr]:
        m, needed = self._m, len(self._ratios) - 1
        pedals, *columns = zip(*m.table(key), strict=True)
        rule = f"has {len(columns)} speeds in a row; {needed + 1} gears need {needed}, after the pedal"
        m.require(len(columns) == needed, key, rule)
        points = [RPM * lookup(pedal, list(zip(pedals, column, strict=True))) for column in columns]
        return (points * needed)[:needed]

    def _ends(self) -> tuple[list[tuple[Expr, Expr]], list[tuple[Expr, Expr]]]:
        """The upshift and the downshift points, each at closed and at full throttle."""
        m, count = self._m, len(self._ratios)
        if m.given("shiftUpMap") and m.given("shiftDownMap"):
            return [], []
        if not (m.given("shiftUpRpm") or m.given("shiftDownRpm")):
            m.require(m["shiftDownAt"] < m["shiftUpAt"], "shiftDownAt", "must be below shiftUpAt")
        light, margin = m["shiftLightFactor"], m["shiftMargin"]
        up = self._by_gear("shiftUpRpm", [m["shiftUpAt"] * redline(m)] * count)
        down = self._by_gear("shiftDownRpm", [m["shiftDownAt"] * redline(m)] * count)
        light_up = self._by_gear("lightShiftUpRpm", [light * point for point in up])
        light_down = self._by_gear("lightShiftDownRpm", [light * point for point in down])

        reach = select(m.signal("turnsBackwards", 0), _MOTOR_REACH, _ENGINE_REACH) * redline(m)
        key = "shiftUpRpm" if m.given("shiftUpRpm") else "shiftUpAt"
        for point in up[:-1]:
            remark = "lies where the power unit has no torque left, so it may never shift up"
            m.advise(point < reach, key, remark)

        ups, downs = [], []
        for i, (low, high) in enumerate(pairwise(self._ratios)):
            # No hunting: a light upshift waits for the margin, and where even the full-throttle one would
            # miss it, the downshift point gives way. A gear that is no taller than the last is never taken.
            full = m.let(f"up{i + 1}", select(high < low, up[i] / low, 1 / TINY))
            early = maximum(light_up[i] / low, minimum(margin * light_down[i + 1] / high, full))
            early = m.let(f"lightUp{i + 1}", select(high < low, early, full))
            ups.append((early, full))
            light_point = minimum(light_down[i + 1] / high, early / margin)
            downs.append((light_point, minimum(down[i + 1] / high, full / margin)))
        return ups, downs

    def _by_gear(self, key: str, default: list[Expr]) -> list[Expr]:
        if not self._m.given(key):
            return default
        given, gearing = self._m.numbers(key), self._m.signal("gearing", 1)
        return [given[min(i, len(given) - 1)] * RPM * gearing for i in range(len(default))]
