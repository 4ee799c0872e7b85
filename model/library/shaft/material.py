"""A linear spring with the damping of its material, which takes the same share of the energy at any frequency."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Add, Expr

from halfshaft.model.base.variables import FRACTION
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, minimum, sqrt
from halfshaft.model.language.parameters import ABSENT, Number
from halfshaft.model.language.primitives import Memory, Row
from halfshaft.model.library.shaft import spring

_SLOWEST = 3  # rad/s: a slower motion, such as a creep, is damped as this is
_MEMORY = 60  # radians of the vibration over which its frequency is averaged

LOSS_FACTOR = Number("lossFactor", ABSENT, "Damps a vibration at ω by this times stiffness / ω", "", FRACTION, tunable=True)  # fmt: skip


def lossy_spring(m: Equations, slip: Expr, stiffness: Expr) -> tuple[Memory, Row]:
    """Needs `LOSS_FACTOR`, `spring.INTEGRATION`, and the keys `damping` and `initialTwist`."""
    damping = m["damping"]
    if m.given("lossFactor"):
        damping += m["lossFactor"] * stiffness * _time_per_radian(m, slip)
    made = m.spring("twist", slip, stiffness, damping, initial=m["initialTwist"], damped=spring.is_damped(m))
    if m.given("lossFactor"):
        stated = m.statement.vibrations
        stated[-1] = replace(stated[-1], damping=m["damping"], loss_factor=m["lossFactor"])
    return made


def report_twisting(m: Equations, twist: Memory, rows: Sequence[Row]) -> Expr:
    """The first row is the spring's. It returns the torque."""
    m.output("twist", twist.after, "rad", "How far a is ahead of b")
    m.output("slip", -rows[0].slip_after, "rad/s", "Speed of b minus a")
    torque = -Add(*(each.torque for each in rows))
    m.output("torque", torque, "N.m", "Mean over the last substep; positive when a drives b")
    return torque


def _time_per_radian(m: Equations, slip: Expr) -> Expr:
    """1/ω: the slip's root mean square over that of its rate.

    No causal damper has one loss factor at all frequencies and leaves the stiffness alone. This one is exact
    while one frequency rules, as it does at a resonance, which is where damping decides anything.
    """
    slips, rates = m.state("slipSquared", kind="timer"), m.state("slipRateSquared", kind="timer")
    time = m.let("timePerRadian", minimum(sqrt(slips.before / (rates.before + TINY)), 1 / _SLOWEST))
    share, after = m.step / (m.step + _MEMORY * time), m.after(slip)
    for mean, value in ((slips, (slip + after) / 2), (rates, m.rate(slip, after))):
        mean.update = spring.settled((1 - share) * mean.before + m.step * value**2)
    return time
