"""How an engine's combustion follows what is asked of it: slowly through the air, and fast through the spark.

Torques here are those of combustion, which is the net torque plus the drag.
"""

from typing import NamedTuple

from sympy import Expr, S

from halfshaft.model.base.variables import FRACTION, NON_NEGATIVE
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp, maximum, minimum
from halfshaft.model.language.parameters import ABSENT, Number
from halfshaft.model.library import power_unit
from halfshaft.model.library.engine import size

KEYS = (
    Number("airLag", ABSENT, "Time constant with which the torque follows the throttle", "s", NON_NEGATIVE, tunable=True),
    Number("boostLag", ABSENT, "Time constant with which the torque above unboostedTorque builds up", "s", NON_NEGATIVE, tunable=True),
    Number("unboostedTorque", ABSENT, "The most net torque with no boost; without it, half of the full torque", "N.m", NON_NEGATIVE, tunable=True),
    Number("sparkAuthority", ABSENT, "Share of combustion that a shift can cut, saving no fuel; else it cuts fuel", "", FRACTION, tunable=True),
    Number("sparkLag", ABSENT, "Time constant with which a shift's cut or blip acts", "s", NON_NEGATIVE, tunable=True),
)  # fmt: skip


class Combustion(NamedTuple):
    left_alone: Expr  # with no shift under way
    least: Expr  # and the range that a shift can reach at once
    most: Expr
    given: Expr
    wasted: Expr  # what a late spark burns fuel for and does not give


def combustion(m: Equations, demand: Expr, greatest: Expr, full: Expr, drag: Expr) -> Combustion:
    """Needs `KEYS`. `demand` is what the driver asks for, and `greatest` what the engine may give at all."""
    m.require(m.given("boostLag") or not m.given("unboostedTorque"), "unboostedTorque", "needs boostLag")
    change = power_unit.change(m)
    air, most = demand, maximum(greatest, demand)
    if m.given("airLag") or m.given("boostLag"):
        air, most = _breathed(m, demand, most, change, full, drag)
    least = (1 - m["sparkAuthority"]) * air if m.given("sparkAuthority") else minimum(air, 0)
    if m.given("sparkLag"):
        lag = m["sparkLag"]
        change = None if change is None else m.lag("spark", change, lag, 0, "N.m").update
    if change is None:
        return Combustion(air, least, most, air, S.Zero)
    given = m.let("changed", clamp(air + change, least, most))
    wasted = maximum(air - given, 0) if m.given("sparkAuthority") else S.Zero
    return Combustion(air, least, most, given, wasted)


def _breathed(
    m: Equations, demand: Expr, greatest: Expr, change: Expr | None, full: Expr, drag: Expr
) -> tuple[Expr, Expr]:
    """What the driver's air gives, and the most that could be had at once."""
    most = greatest
    if m.given("boostLag"):
        unboosted = size.scale(m) * m["unboostedTorque"] if m.given("unboostedTorque") else full / 2
        natural = m.let("natural", unboosted + drag)
        boost = m.lag("boost", maximum(demand - natural, 0), m["boostLag"], unit="N.m")
        most = m.let("boosted", minimum(greatest, natural + boost.before))
    manifold = m.lag("air", demand, m["airLag"], unit="N.m").before if m.given("airLag") else demand
    air = m.let("breathed", minimum(manifold, most))
    if not m.given("airLag"):
        return air, most
    if change is None:
        return air, air
    # A blip's air is kept apart, or the shift would take it for the driver's and add to it again.
    blip = m.lag("blipAir", clamp(change, 0, most - air), m["airLag"], 0, "N.m")
    return air, m.let("blipped", minimum(air + blip.before, most))
