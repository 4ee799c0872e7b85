"""Which gear a gearbox is in: the driver's request, and the automatic's shift schedule."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sympy import Add, Expr, S

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    TINY,
    Value,
    all_of,
    any_of,
    between,
    clamp,
    equal,
    greater,
    less,
    maximum,
    minimum,
    negation,
    pick,
    select,
)
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Choice, Number, Numbers
from halfshaft.model.library.laws import power_unit
from halfshaft.model.library.laws.direction import may_turn
from halfshaft.model.library.laws.friction import friction_row
from halfshaft.model.library.laws.power_unit import throttle

_BRAKING = 0.05  # brake pedal above which the full-throttle points apply
_SYNC_BAND = 0.03  # of redline: the speed error over which the throttle ceiling closes
_SLIPPING_SHARE = 0.7  # of the capacity: what the engine may give while the clutch still slips
_ENGINE_REACH, _MOTOR_REACH = 1.015, 0.99  # of redline: about what each attains under load
_LONG_AGO = 1e6  # s
_STANDING = 1  # rad/s at the output; faster than this, a parking pawl ratchets
_DEFAULT_REDLINE = 6500 * RPM  # when no power unit is connected

RATIOS = (
    Numbers(
        "gears", REQUIRED, "Forward ratios, input speed over output speed, first gear first", "", POSITIVE
    ),
    Number("reverse", 0, "Size of the reverse ratio; 0 for none", "", NON_NEGATIVE),
    Number("finalDrive", 1, "Multiplies every ratio", "", POSITIVE),
)
SCHEDULE = (
    Choice("mode", "automatic", "Who chooses the gear", ("automatic", "manual")),
    Number("shiftHold", 0.5, "Wait after a shift before the automatic shifts again", "s", NON_NEGATIVE, tunable=True),
    Number("shiftUpAt", 0.9, "Full-throttle upshift point, over redline", "", Range(0, 1.05, open_low=True), tunable=True),
    Number("shiftDownAt", 0.45, "Full-throttle downshift point, over redline", "", NON_NEGATIVE, tunable=True),
    Number("shiftLightFactor", 0.55, "Factor on both points at closed throttle", "", Range(0, 1, open_low=True), tunable=True),
    Number("shiftMargin", 1.15, "An upshift lands at least this factor above the downshift point", "", POSITIVE, tunable=True),
    Numbers("shiftUpRpm", ABSENT, "By gear, in place of shiftUpAt; the last entry repeats", "rpm", POSITIVE, tunable=True),
    Numbers("shiftDownRpm", ABSENT, "By gear, in place of shiftDownAt", "rpm", NON_NEGATIVE, tunable=True),
    Numbers("lightShiftUpRpm", ABSENT, "By gear: the upshift point at closed throttle", "rpm", POSITIVE, tunable=True),
    Numbers("lightShiftDownRpm", ABSENT, "By gear: the downshift point at closed throttle", "rpm", NON_NEGATIVE, tunable=True),
)  # fmt: skip
PARK_TORQUE = Number("parkTorque", 20_000, "What an automatic's parking pawl holds", "N.m", NON_NEGATIVE, tunable=True)  # fmt: skip
SIGNALS = (
    Signal("gearRequest", "The gear asked for; GearRequest unless rewired", type="Integer"),
    Signal("throttle", "Moves the shift points; Throttle unless rewired"),
    Signal("redlineSpeed", "The power unit's top speed", "rad/s", via="input", geared="speed"),
    Signal("idleSpeed", "The engine's idle speed", "rad/s", via="input", geared="speed"),
    Signal(
        "fullTorque",
        "The power unit's full-throttle torque at its present speed",
        "N.m",
        via="input",
        geared="torque",
    ),
    power_unit.gearing("input"),
    Signal("turnsBackwards", "1 if the power unit reverses by turning backwards", via="input"),
)


@dataclass(frozen=True)
class Selection:
    gear: Expr  # in this substep; -1 is reverse
    ratio: Expr  # its overall ratio, 0 in neutral
    starts: Expr  # 1 in the substep in which a shift starts
    elapsed: Expr  # from the start of the last shift to the middle of this substep
    parked: Expr
    initial_gear: Expr
    initial_ratio: Expr


def select_gear(m: Equations, shift_time: Expr, sequential: bool = False) -> Selection:
    """Needs `RATIOS`, `SCHEDULE`, `SIGNALS` and the flanges `input` and `output`."""
    ratios = [ratio * m["finalDrive"] for ratio in m.numbers("gears")]
    by_motor = m.signal("turnsBackwards", 0)
    has_reverse = greater(m["reverse"], 0)
    motor_reverse = select(has_reverse, m["reverse"] * m["finalDrive"], ratios[0])
    reverse = m.let("reverseRatio", select(by_motor, motor_reverse, -m["reverse"] * m["finalDrive"]))
    lowest = m.let("lowestGear", select(any_of(by_motor, has_reverse), -1, 0))

    request = m.signal("gearRequest", m.input(interface.GEAR_REQUEST, shared=True))
    asked_at_start = S.Zero if m.is_power_take_off() else m.parameter(interface.INITIAL_GEAR)
    m.require(
        less(asked_at_start, len(ratios) + 1), "gears", f"has {len(ratios)} gears; InitialGear is higher"
    )
    held, timer = m.state("gear", maximum(asked_at_start, lowest)), m.state("sinceShift", _LONG_AGO)
    wanted, parked = clamp(request, lowest, len(ratios)), S.Zero
    if m.option("mode") == "automatic":
        schedule = _Schedule(m, ratios)
        held.initial = select(equal(asked_at_start, 0), schedule.suitable, held.initial)
        ready = greater(timer.before + m.step / 2, shift_time + m["shiftHold"])
        forwards = select(
            greater(held.before, 0),
            held.before + select(ready, schedule.change(held.before), 0),
            schedule.suitable,
        )
        selector = m.input(interface.SELECTOR, shared=True)
        direction = m.let("wantedDirection", select(less(request, 0), lowest, 1))
        automatic = select(greater(direction, 0), forwards, direction)
        automatic = select(may_turn(direction, m.speed("output")), automatic, held.before)
        wanted, parked = (
            select(equal(selector, 0), automatic, select(equal(selector, FOLLOW_REQUEST), wanted, 0)),
            equal(selector, 2),
        )

    if sequential:
        reach = greater(timer.before + m.step / 2, shift_time)
        wanted = clamp(wanted, held.before - reach, held.before + reach)

    gear = held.update = m.let("gear", wanted)
    starts = m.let("shiftStarts", negation(equal(gear, held.before)))
    since = m.let("sinceShift", select(starts, 0, timer.before))
    timer.update = since + m.step

    def ratio_of(number: Expr) -> Expr:
        return pick(number, [reverse, 0, *ratios], first=-1)

    initial_ratio = m.let("heldRatio", ratio_of(held.before))
    m.publish("startSpeed", initial_ratio * m.speed("output"), "input")
    m.publish("direction", select(all_of(by_motor, less(gear, 0)), -1, 1), "input")
    m.output("gear", held.after, "", "-1 reverse, 0 neutral, else the gear", "Integer")
    m.output("ratio", ratio_of(held.after), "", "Overall ratio of that gear")
    m.output(
        "inputSpeed",
        ratio_of(held.after) * m.speed_after("output"),
        "rad/s",
        "What that gear asks of the input",
    )
    m.output("outputSpeed", m.speed_after("output"), "rad/s", "After the final drive")
    m.output(
        "gearing",
        m.signal("gearing", 1),
        "",
        "Input speed over the power unit's: 1 unless fixed gears lie between",
    )
    m.report("Gear", held.after)
    return Selection(
        gear, m.let("ratio", ratio_of(gear)), starts, since + m.step / 2, parked, held.before, initial_ratio
    )


def limit_throttle(
    m: Equations, selection: Selection, speed: Expr, is_open: Value, engaging: Expr, capacity: Expr
) -> None:
    """An automatic's hold on the throttle, which brings `speed` to the new gear's.

    While the drive is open that is a full lift for an upshift, and a flare for a downshift.
    """
    if m.option("mode") != "automatic" and not m.component.values.get("sequential"):
        return
    target = selection.ratio * m.speed("output")
    shortfall = m.let("shortfall", (target - speed) / (_SYNC_BAND * _redline(m)))
    pulling = maximum(_SLIPPING_SHARE * capacity / maximum(m.signal("fullTorque", 0), TINY), 1 + shortfall)
    under_way = negation(less(target, m.signal("idleSpeed", 0)))
    ceiling = select(is_open, shortfall, select(all_of(engaging, under_way), pulling, 1))
    m.publish("throttleCeiling", select(equal(selection.gear, 0), 1, clamp(ceiling)), "input")


def start_in_gear(m: Equations, ratio: Expr) -> None:
    """For an input shaft with a speed of its own. A power unit on it knows better, since it may have to idle."""
    if not any(other.component.role == "powerUnit" for other, _ in m.neighbours("input")):
        m.start_at("input", ratio * m.speed("output"))


def hold_in_park(m: Equations, parked: Expr) -> None:
    """Needs `PARK_TORQUE`."""
    holds = all_of(parked, between(m.speed("output"), -_STANDING, _STANDING))
    friction_row(m, "park", m.speed("output"), m.let("parkCapacity", select(holds, m["parkTorque"], 0)))


def report_engagement(m: Equations, gear: Expr, engagement: Expr) -> None:
    m.publish("engagedGear", select(less(engagement, 1), 0, gear), "input")
    if not gear.is_number:  # a box that is always in drive says nothing of the driver's choice
        m.publish("carGear", gear)
    m.output("engagement", engagement, "", "0 while the drive is open, and 1 once a shift is over")
    m.output("outputTorque", -m.flange_torque("output"), "N.m", "Delivered after the final drive")


def _redline(m: Equations) -> Expr:
    return m.signal("redlineSpeed", _DEFAULT_REDLINE)


class _Schedule:
    """Shift points as output speeds: entry i of each list is the one between gears i + 1 and i + 2."""

    def __init__(self, m: Equations, ratios: Sequence[Expr]) -> None:
        self._m = m
        if not (m.given("shiftUpRpm") or m.given("shiftDownRpm")):
            m.require(less(m["shiftDownAt"], m["shiftUpAt"]), "shiftDownAt", "must be below shiftUpAt")
        count, light, margin = len(ratios), m["shiftLightFactor"], m["shiftMargin"]
        up = self._by_gear("shiftUpRpm", [m["shiftUpAt"] * _redline(m)] * count)
        down = self._by_gear("shiftDownRpm", [m["shiftDownAt"] * _redline(m)] * count)
        light_up = self._by_gear("lightShiftUpRpm", [light * point for point in up])
        light_down = self._by_gear("lightShiftDownRpm", [light * point for point in down])

        reach = select(m.signal("turnsBackwards", 0), _MOTOR_REACH, _ENGINE_REACH) * _redline(m)
        for point in up[:-1]:
            key = "shiftUpRpm" if m.given("shiftUpRpm") else "shiftUpAt"
            m.advise(
                less(point, reach),
                key,
                "lies where the power unit has no torque left, so it may never shift up",
            )

        self._up: list[tuple[Expr, Expr]] = []
        self._down: list[tuple[Expr, Expr]] = []
        for i, (low, high) in enumerate(pairwise(ratios)):
            # No hunting: a light upshift waits for the margin, and where even the full-throttle one would
            # miss it, the downshift point gives way. A gear that is no taller than the last is never taken.
            full = m.let(f"up{i + 1}", select(less(high, low), up[i] / low, 1 / TINY))
            early = m.let(
                f"lightUp{i + 1}",
                maximum(light_up[i] / low, minimum(margin * light_down[i + 1] / high, full)),
            )
            early = select(less(high, low), early, full)
            self._up.append((early, full))
            self._down.append(
                (
                    minimum(light_down[i + 1] / high, early / margin),
                    minimum(down[i + 1] / high, full / margin),
                )
            )

        #: The lowest gear that the present speed allows.
        self.suitable = m.let(
            "suitableGear", 1 + Add(*(greater(m.speed("output"), full) for _, full in self._up))
        )

    def change(self, gear: Expr) -> Expr:
        """How many gears to go up: one either way, or all the way down to move off after a quick stop."""
        m = self._m
        braking = greater(m.input(interface.BRAKE, shared=True), _BRAKING)
        demand = m.let("shiftDemand", select(braking, 1, throttle(m)))

        def point(points: list[tuple[Expr, Expr]], first: int) -> Expr:
            base = pick(gear, [early for early, _ in points], first)
            return base + demand * pick(gear, [full - early for early, full in points], first)

        speed = m.speed("output")
        up = all_of(less(gear, len(self._up) + 1), greater(speed, point(self._up, 1)))
        down = all_of(greater(gear, 1), less(speed, point(self._down, 2)))
        moves_off = all_of(negation(braking), greater(demand, 0), less(speed, _STANDING))
        return select(up, 1, -down * select(moves_off, gear - 1, 1))

    def _by_gear(self, key: str, default: list[Expr]) -> list[Expr]:
        if not self._m.given(key):
            return default
        given = self._m.numbers(key)
        return [
            given[min(i, len(given) - 1)] * RPM * self._m.signal("gearing", 1) for i in range(len(default))
        ]
