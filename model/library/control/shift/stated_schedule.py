"""A shift schedule that a description's keys state."""

from collections.abc import Sequence
from itertools import pairwise

from sympy import Expr, S

from halfshaft.model.base.variables import FOLLOW, FRACTION, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, Value, all_of, lookup, maximum, minimum, select
from halfshaft.model.language.parameters import ABSENT, Number, Numbers, Table
from halfshaft.model.library.control.shift.layout import Change

_ENGINE_REACH, _MOTOR_REACH = 1.015, 0.99  # of redline: about what each attains under load
#: What each is while it is -1 and another key states the schedule.
_USUAL = {"shiftUpAt": 0.9, "shiftDownAt": 0.45, "shiftLightFactor": 0.55, "shiftProgression": 0}
_SHARE, _FACTOR = Range(0, 1, may_follow=True), Range(0, 1, open_low=True, may_follow=True)
_UP_TO_LIMITER = Range(0, 1.05, open_low=True, may_follow=True)

KEYS = (
    Number("shiftUpAt", FOLLOW, "Full-throttle upshift point, over redline; derived, or 0.9", "", _UP_TO_LIMITER, tunable=True),
    Number("shiftDownAt", FOLLOW, "Full-throttle downshift point, over redline; derived, or 0.45", "", Range(0, may_follow=True), tunable=True),
    Number("shiftLightFactor", FOLLOW, "Factor on both points at closed throttle; derived, or 0.55", "", _FACTOR, tunable=True),
    Number("shiftProgression", FOLLOW, "0 moves the points in line with the pedal, and 1 with its square; derived, or 0", "", _SHARE, tunable=True),
    Numbers("shiftUpRpm", ABSENT, "By gear, in place of shiftUpAt; the last entry repeats", "rpm", POSITIVE, tunable=True),
    Numbers("shiftDownRpm", ABSENT, "By gear, in place of shiftDownAt", "rpm", NON_NEGATIVE, tunable=True),
    Numbers("lightShiftUpRpm", ABSENT, "By gear: the upshift point at closed throttle", "rpm", POSITIVE, tunable=True),
    Numbers("lightShiftDownRpm", ABSENT, "By gear: the downshift point at closed throttle", "rpm", NON_NEGATIVE, tunable=True),
    Table("shiftUpMap", ABSENT, "Or by pedal: the output's speeds for 1-2, 2-3, ...", ("", "rpm"), (FRACTION, NON_NEGATIVE), wide=True),
    Table("shiftDownMap", ABSENT, "For 2-1, 3-2, ...; kept shiftMargin below the upshifts", ("", "rpm"), (FRACTION, NON_NEGATIVE), wide=True),
)  # fmt: skip


def is_silent(m: Equations) -> Expr:
    """Whether the description gives none of the keys, and none is set in the FMU."""
    if any(m.given(each.key) for each in KEYS):
        return S.Zero
    return all_of(*(m[key] == FOLLOW for key in _USUAL))


class StatedSchedule:
    def __init__(self, m: Equations, ratios: Sequence[Expr], redline: Expr) -> None:
        self._m, self._ratios, self._redline = m, ratios, redline
        self._maps = {key: self._map(key) for key in ("shiftUpMap", "shiftDownMap") if m.given(key)}
        if self._maps:
            m.fact("mapped", True)
        if len(self._maps) < 2:
            self._keys = {key: m.following(key, usual) for key, usual in _USUAL.items()}
            self._up, self._down = self._ends()

    def up(self, change: Change, pedal: Value) -> Expr:
        return self._line(change, pedal, "shiftUpMap")

    def down(self, change: Change, pedal: Value) -> Expr:
        line = self._line(change, pedal, "shiftDownMap")
        return minimum(line, self.up(change, pedal) / self._m["shiftMargin"]) if self._maps else line

    def _line(self, change: Change, pedal: Value, key: str) -> Expr:
        if key in self._maps:
            pedals, *columns = self._maps[key]
            return RPM * lookup(pedal, [(at, change(row)) for at, *row in zip(pedals, *columns, strict=True)])
        ends = self._up if key == "shiftUpMap" else self._down
        share = pedal * (1 + self._keys["shiftProgression"] * (pedal - 1))
        return change([light for light, _ in ends]) + share * change([full - light for light, full in ends])

    def _map(self, key: str) -> list[tuple[Expr, ...]]:
        """By column."""
        needed = len(self._ratios) - 1
        pedals, *columns = zip(*self._m.table(key), strict=True)
        rule = f"has {len(columns)} speeds in a row; {needed + 1} gears need {needed}, after the pedal"
        self._m.require(len(columns) == needed, key, rule)
        return [pedals, *(columns * needed)[:needed]]

    def _ends(self) -> tuple[list[tuple[Expr, Expr]], list[tuple[Expr, Expr]]]:
        """The upshift and the downshift points, each at closed and at full throttle."""
        m, count, keys = self._m, len(self._ratios), self._keys
        if not (m.given("shiftUpRpm") or m.given("shiftDownRpm")):
            m.require(keys["shiftDownAt"] < keys["shiftUpAt"], "shiftDownAt", "must be below shiftUpAt")
        light, margin = keys["shiftLightFactor"], m["shiftMargin"]
        up = self._by_gear("shiftUpRpm", [keys["shiftUpAt"] * self._redline] * count)
        down = self._by_gear("shiftDownRpm", [keys["shiftDownAt"] * self._redline] * count)
        light_up = self._by_gear("lightShiftUpRpm", [light * point for point in up])
        light_down = self._by_gear("lightShiftDownRpm", [light * point for point in down])

        reach = select(m.signal("turnsBackwards", 0), _MOTOR_REACH, _ENGINE_REACH) * self._redline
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
