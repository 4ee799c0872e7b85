"""How a gearbox that opens the drive for a shift brings the engine and its own input to the new speed."""

from sympy import Add, Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    TINY,
    UNBOUNDED,
    clamp,
    maximum,
    minimum,
    select,
)
from halfshaft.model.library.control.engine_clutch import inertia_of
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.sensing import memo
from halfshaft.model.library.control.shift.schedule import redline
from halfshaft.model.library.control.shift.selection import Selection

_SYNC_BAND = 0.03  # of redline: the speed error over which the throttle ceiling closes
_SLIPPING_SHARE = 0.7  # of the capacity: what the engine may give while the clutch still slips
_GENTLE_SHARE = 0.08  # of the full-throttle pull in first gear: how hard the wheels may spin the engine up
_MET = 1e-6  # rad/s
_NO_LIMIT = 1e20  # N·m


def limit_throttle(
    m: Equations,
    selection: Selection,
    speed: Expr,
    is_open: Expr,
    engaging: Expr,
    capacity: Expr,
    units: PowerUnits,
) -> None:
    """An automatic's hold on the throttle, which brings `speed` to the new gear's.

    While the drive is open that is a full lift for an upshift, and a flare for a downshift.
    """
    if m.option("mode") != "automatic" and not m.option("sequential"):
        return
    target = selection.ratio * m.speed("output")
    # A band that one substep at full throttle would cross makes the throttle chatter.
    gains = [
        m.step * m.signal("fullTorque", 0) / maximum(inertia_of(m, each), TINY) for each in units.drives[:1]
    ]
    shortfall = m.let("shortfall", (target - speed) / maximum(_SYNC_BAND * redline(m), *gains))
    pulling = maximum(_SLIPPING_SHARE * capacity / maximum(m.signal("fullTorque", 0), TINY), 1 + shortfall)
    ceiling = select(is_open, shortfall, select(engaging & (target >= m.signal("idleSpeed", 0)), pulling, 1))
    ceiling = select(selection.opposed, 0, select(selection.gear == 0, 1, clamp(ceiling)))
    m.publish("throttleCeiling", ceiling, "input")


def catching_up(
    m: Equations, selection: Selection, speed: Expr, first_ratio: Expr, units: PowerUnits
) -> Expr:
    """The most torque for dragging an engine up to a new gear's speed, which brakes alike in every gear.

    It is unbounded from when the speeds have met, and without an engine that tells its torque.
    """
    gentle, full = memo(m, "gentleTorque", UNBOUNDED), m.signal("fullTorque", 0)
    is_slower = m.after(speed) < selection.ratio * m.speed_after("output") - _MET
    is_recent = (gentle.before < _NO_LIMIT) | (selection.elapsed < m["shiftTime"] + m.step)
    extra = _GENTLE_SHARE * full * first_ratio / maximum(abs(selection.ratio), TINY)
    told = Add(*(drive.unit.driver_torque / drive.gearing for drive in units.drives[:1]))
    limit = maximum(-m.signal("driverTorque", told), 0) + extra
    gentle.update = select(is_slower & is_recent & (full > 0), limit, UNBOUNDED)
    return gentle.before


def carry_input_inertia(
    m: Equations, selection: Selection, is_open: Expr, engine_speed: Expr, sync: Expr
) -> None:
    """The input inertia turns with the engine while the drive is open, and with the gear otherwise.

    It changes over by friction, which conserves momentum and makes no energy. Speed that the gear has no
    use for is braked away against the housing, as a heavy truck's clutch brake does. Dumped into the
    wheels, it would jolt a standing car whose clutch pedal is down.
    """
    inertia = maximum(m["inputInertia"], TINY)
    starts_open = selection.held == 0
    own = m.state("inputSpeed", select(starts_open, engine_speed, selection.held_ratio * m.speed("output")))
    was_open, in_step = m.state("wasOpen", starts_open), m.state("inStep", 1)
    changes = m.let("changesOver", selection.starts | (is_open != was_open.before))
    target = m.speed("input")
    braked = clamp(own.before, minimum(target, 0), maximum(target, 0))
    speed = m.let("carriedSpeed", select(changes & ~is_open, braked, own.before))
    limit = m.let("syncLimit", select(in_step.before & ~changes, UNBOUNDED, sync))
    carrier = is_open * engine_speed + m.let("closed", ~is_open) * target
    row = m.row(
        "inputInertia",
        carrier,
        -limit,
        limit,
        compliance=m.step / inertia,
        bias=-speed,
        inertia=m["inputInertia"],
    )
    own.update = speed - m.step / inertia * row.torque
    was_open.update, in_step.update = is_open, abs(row.torque) < limit
    m.stores(m["inputInertia"] * own.before**2 / 2, m["inputInertia"] * own.after**2 / 2)
