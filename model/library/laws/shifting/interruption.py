"""How a gearbox that opens the drive for a shift brings the engine to the new gear's speed."""

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, clamp, maximum, select
from halfshaft.model.library.laws.sensing import memo
from halfshaft.model.library.laws.shifting.schedule import redline
from halfshaft.model.library.laws.shifting.selection import Selection

_SYNC_BAND = 0.03  # of redline: the speed error over which the throttle ceiling closes
_SLIPPING_SHARE = 0.7  # of the capacity: what the engine may give while the clutch still slips
_GENTLE_SHARE = 0.08  # of the full-throttle pull in first gear: how hard the wheels may spin the engine up
_MET = 1e-6  # rad/s
_NO_LIMIT = 1e20  # N·m


def limit_throttle(
    m: Equations, selection: Selection, speed: Expr, is_open: Expr, engaging: Expr, capacity: Expr
) -> None:
    """An automatic's hold on the throttle, which brings `speed` to the new gear's.

    While the drive is open that is a full lift for an upshift, and a flare for a downshift.
    """
    if m.option("mode") != "automatic" and not m.option("sequential"):
        return
    target = selection.ratio * m.speed("output")
    shortfall = m.let("shortfall", (target - speed) / (_SYNC_BAND * redline(m)))
    pulling = maximum(_SLIPPING_SHARE * capacity / maximum(m.signal("fullTorque", 0), TINY), 1 + shortfall)
    ceiling = select(is_open, shortfall, select(engaging & (target >= m.signal("idleSpeed", 0)), pulling, 1))
    ceiling = select(selection.opposed, 0, select(selection.gear == 0, 1, clamp(ceiling)))
    m.publish("throttleCeiling", ceiling, "input")


def catching_up(m: Equations, selection: Selection, speed: Expr, first_ratio: Expr) -> Expr:
    """The most torque for dragging an engine up to a new gear's speed, which brakes alike in every gear.

    It is unbounded from when the speeds have met, and without an engine that tells its torque.
    """
    gentle, full = memo(m, "gentleTorque", UNBOUNDED), m.signal("fullTorque", 0)
    is_slower = m.after(speed) < selection.ratio * m.speed_after("output") - _MET
    is_recent = (gentle.before < _NO_LIMIT) | (selection.elapsed < m["shiftTime"] + m.step)
    extra = _GENTLE_SHARE * full * first_ratio / maximum(abs(selection.ratio), TINY)
    limit = maximum(-m.signal("driverTorque", -full), 0) + extra
    gentle.update = select(is_slower & is_recent & (full > 0), limit, UNBOUNDED)
    return gentle.before
