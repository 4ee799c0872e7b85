"""What a gear train loses: by its efficiency each way, by a map, and by drag. All of it is one friction row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from sympy import Expr, S, Symbol

from halfshaft.model.base.variables import FOLLOW, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.component import HEAT
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    faded,
    lookup,
    lookup2d,
    maximum,
    minimum,
    select,
)
from halfshaft.model.language.parameters import (
    ABSENT,
    BadValueError,
    Grid,
    Number,
    NumberOrList,
    Table,
)
from halfshaft.model.language.primitives import Statement, Terms
from halfshaft.model.library import coast_down
from halfshaft.model.library.friction.element import is_stuck, sensed

# rad/s per N·m: enough to leave all load to a clutch that holds the same speed.
_CREEP = 1e-9
# A row at rest that carries less than this share of its capacity, or this many N·m, is not what holds.
_IDLE_SHARE, _IDLE_TORQUE = 2e-3, 1e-4


@dataclass(frozen=True)
class LossMap(Grid):
    def check_one(self, value: Any) -> Any:
        rows = super().check_one(value)
        for number, (_, *losses) in enumerate(rows[1:], 2):
            points = pairwise(zip(rows[0][1:], losses, strict=True))
            for column, ((low, lost), (high, more)) in enumerate(points, 3):
                if high > 0 and more - lost > high - low:
                    cause = (
                        f"is {more:g}, so at {rows[number - 1][0]:g} rpm the loss rises by {more - lost:g} N.m from"
                        f" {low:g} to {high:g} N.m of input; it must not rise faster than the input torque"
                    )
                    raise BadValueError(cause, f"[{number},{column}]")
        return rows


_EFFICIENCY = Number(
    "efficiency", 1, "Output power over input power while the input drives",
    "", Range(0, 1, open_low=True), tunable=True,
)  # fmt: skip
_BACK_EFFICIENCY = Number(
    "backEfficiency", FOLLOW, "The same while the output drives; follows efficiency",
    "", Range(0, 1, open_low=True, may_follow=True), tunable=True,
)  # fmt: skip
_MAP = LossMap(
    "lossMap", ABSENT, "Loss torque by the input's speed and torque; negative torques are the overrun",
    ("rpm", "N.m", "N.m"), (NON_NEGATIVE, Range(), NON_NEGATIVE),
)  # fmt: skip
_OIL = Table(
    "lossByTemperature", ABSENT, "Factor on all of these losses, by the oil's temperature at the port heat",
    ("K", ""), (POSITIVE, NON_NEGATIVE),
)  # fmt: skip
_DRAG = (
    Number("friction", 0, "Constant loss torque on the input", "N.m", NON_NEGATIVE, tunable=True),
    Number("dynamicFriction", 0, "Loss torque per input speed", "N.m.s/rad", NON_NEGATIVE, tunable=True),
    Number("torqueLossCoef", 0, "Share of the input torque that is lost", "", Range(0, 0.5), tunable=True),
)
_WAYS = ("efficiency:drive", "efficiency:coast")

LOSSES = (_EFFICIENCY, _BACK_EFFICIENCY, _MAP, *_DRAG, _OIL)
#: For a stepped gearbox, whose efficiencies and map may each be a list by gear.
LOSSES_BY_GEAR = (
    NumberOrList(**vars(_EFFICIENCY)),
    NumberOrList(**vars(_BACK_EFFICIENCY)),
    replace(_MAP, several=True),
    *_DRAG,
    _OIL,
)


@dataclass(frozen=True)
class InGear:
    gear: Expr  # -1 is reverse
    count: int  # of forward gears


@dataclass(frozen=True)
class Mesh:
    """What `inspect` needs of a component that has an efficiency."""

    input: Terms  # the speed that its losses oppose
    efficiency: Expr
    back_efficiency: Expr


def mesh_of(name: str, statement: Statement) -> Mesh | None:
    drive, coast = (Symbol(f"{name}.{way}") for way in _WAYS)
    row = next((row for row in statement.rows if row.name == f"{name}.loss"), None)
    return Mesh(row.terms, drive, coast) if row and drive in statement.definitions else None


def has_drag(m: Equations) -> bool:
    """Whether `friction` and its kin are built in."""
    return any(m.given(parameter.key) for parameter in _DRAG)


def add_losses(
    m: Equations, speed: Expr, load: Expr, in_gear: InGear | None = None, *, may_lock: bool = False
) -> None:
    """The `LOSSES` that the description gives. They oppose `speed`, and hold it at rest while neither side can drive.

    `load` is the solved torque that the teeth pass on, referred to the input. With `may_lock`, clutches
    may hold `speed` at 0 for long. Sharing their load would cost the solver a search in every substep, so the
    row then yields to them, and drops out until something turns again.
    """
    has_efficiency = m.given(_EFFICIENCY.key) or m.given(_BACK_EFFICIENCY.key)
    if not (has_efficiency or m.given(_MAP.key) or has_drag(m)):
        m.require(
            not m.given(_OIL.key), _OIL.key, "has no loss to scale; give efficiency, lossMap or friction"
        )
        return
    # A bound cannot know this substep's torques. The last one's will do, since no loss outgrows its torque.
    taken = m.state("takenTorque", unit="N.m") if has_efficiency or m.given(_MAP.key) else None
    either_way = forwards = backwards = S.Zero
    if has_drag(m):
        sensed_load = sensed(m, "sensedLoad", m.flange_torque(m.component.shafts[0]))
        either_way += m["torqueLossCoef"] * abs(sensed_load)
        if not coast_down.holds_drag(m, "friction", "dynamicFriction"):
            either_way += m["friction"] + m["dynamicFriction"] * abs(speed)
    if taken and m.given(_MAP.key):
        mapped = _mapped(m, speed, taken.before, in_gear)
        if coast_down.holds_drag(m, _MAP.key):
            unloaded = [lookup2d(abs(speed) / RPM, 0, grid) for grid in m.grids(_MAP.key)]
            mapped = maximum(mapped - _in_use(m, _MAP.key, unloaded, in_gear), 0)
        either_way += mapped
    if taken and has_efficiency:
        given = m.state("givenTorque", unit="N.m")
        given.update = faded(load)
        drive, coast = _shares_lost(m, in_gear)
        forwards = drive * maximum(taken.before, 0) + coast * maximum(-given.before, 0)
        backwards = drive * maximum(-taken.before, 0) + coast * maximum(given.before, 0)
    factor, either_way = _oil_factor(m, has_efficiency), m.let("lossEitherWay", either_way)
    is_idle = m.state("lossIsIdle", kind="mode") if may_lock else None
    if is_idle:
        factor = select(is_idle.before, 0, factor)
    lower, upper = (
        m.let(name, factor * (either_way + loss))
        for name, loss in (("lossForwards", forwards), ("lossBackwards", backwards))
    )
    row = m.row(
        "loss", speed, -lower, upper if has_efficiency else lower, compliance=_CREEP if is_idle else 0
    )
    if is_idle:
        is_unloaded = abs(row.torque) < _IDLE_SHARE * (lower + upper) / 2 + _IDLE_TORQUE
        is_idle.update = is_stuck(row.slip_after) & is_unloaded
    if taken:
        taken.update = faded(load - row.torque)
    m.output("lossTorque", row.torque, "N.m", "Loss torque on the input")


def _shares_lost(m: Equations, in_gear: InGear | None) -> tuple[Expr, Expr]:
    """Of the driving side's torque: the input's, and the output's."""
    drive, coast = (
        _in_use(m, each.key, m.numbers(each.key), in_gear) for each in (_EFFICIENCY, _BACK_EFFICIENCY)
    )
    return 1 - m.let(_WAYS[0], drive), 1 - m.let(_WAYS[1], select(coast == FOLLOW, drive, coast))


def _mapped(m: Equations, speed: Expr, torque: Expr, in_gear: InGear | None) -> Expr:
    """A map with no negative torques serves the overrun as well."""
    driving = m.let("drivingTorque", select(speed == 0, abs(torque), select(speed < 0, -torque, torque)))
    losses = [
        lookup2d(abs(speed) / RPM, select(grid[0][1] < 0, driving, abs(driving)), grid)
        for grid in m.grids(_MAP.key)
    ]
    return _in_use(m, _MAP.key, losses, in_gear)


def _in_use(m: Equations, key: str, values: Sequence[Expr], in_gear: InGear | None) -> Expr:
    """Neutral takes first gear's entry, and so does reverse unless it has the last one."""
    if in_gear is None or len(values) == 1:
        return values[0]
    count = in_gear.count
    rule = f"has {len(values)} entries; give one for all gears, one for each of the {count}, or one more for reverse"
    m.require(len(values) - count in (0, 1), key, rule)
    chosen = values[0]
    for gear, value in zip([*range(2, count + 1), -1], values[1:], strict=False):
        chosen = select(in_gear.gear == gear, value, chosen)
    return chosen


def _oil_factor(m: Equations, has_efficiency: bool) -> Expr:
    if not m.given(_OIL.key):
        return S.One
    if HEAT not in m.component.flanges:
        m.require(False, _OIL.key, "needs a temperature; connect heat to a heatCapacity or an ambient")
        return S.One
    points = m.points(_OIL.key)
    if has_efficiency:
        greatest = maximum(*(factor for _, factor in points))
        efficiencies = (*m.numbers(_EFFICIENCY.key), *m.numbers(_BACK_EFFICIENCY.key))
        least = minimum(*(abs(each) for each in efficiencies))  # one that follows counts as 1
        rule = "would take the efficiency to 0; keep each factor under 1 / (1 − efficiency)"
        m.require(greatest * (1 - least) < 1, _OIL.key, rule)
    temperature = m.temperature(HEAT.name)
    m.output("oilTemperature", m.after(temperature), "K", "That of the port heat")
    return m.let("oilFactor", lookup(temperature, points))
