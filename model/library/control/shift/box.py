"""What every gearbox has, stepped or not: a parking pawl, a starting speed and a few outputs."""

from sympy import Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import between, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import PowerUnit
from halfshaft.model.library.friction.element import friction_row

#: rad/s at the output. Faster than this, a parking pawl ratchets.
STANDING = 1
PARK_TORQUE = Number("parkTorque", 20_000, "What an automatic's parking pawl holds", "N.m", NON_NEGATIVE, tunable=True)  # fmt: skip


def start_in_gear(m: Equations, ratio: Expr) -> None:
    """For an input shaft with a speed of its own. A power unit on it knows better, since it may have to idle."""
    units = PowerUnit.on(m, "input")
    if not any(unit.has("signal", "startSpeed") for unit in units):
        m.start_at("input", ratio * m.speed("output"), fallback=bool(units))


def hold_in_park(m: Equations, parked: Expr) -> None:
    """Needs `PARK_TORQUE`."""
    holds = parked & between(m.speed("output"), -STANDING, STANDING)
    friction_row(m, "park", m.speed("output"), m.let("parkCapacity", select(holds, m["parkTorque"], 0)))


def report_engagement(
    m: Equations, gear: Expr, engagement: Expr, output_torque: Expr, overruns: Expr = S.Zero
) -> None:
    """While a freewheel `overruns`, a motor cannot brake through the gear."""
    m.publish("engagedGear", select(overruns, 0, select(engagement < 1, 0, gear)), "input")
    if not gear.is_number:  # a box that is always in drive says nothing of the driver's choice
        m.publish("carGear", gear)
    m.output("engagement", engagement, "", "0 while the drive is open, and 1 once a shift is over")
    m.output("outputTorque", output_torque, "N.m", "Delivered after the final drive")
