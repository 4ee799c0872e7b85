"""The input shaft of a gearbox behind a clutch, which a synchroniser brings to the speed of each new gear."""

from sympy import Expr

from halfshaft.model.base.variables import POSITIVE
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, maximum, select
from halfshaft.model.language.parameters import ABSENT, Choice, Number
from halfshaft.model.language.parts import Clutch
from halfshaft.model.library.control.shift.box import STANDING
from halfshaft.model.library.control.shift.selection import Selection
from halfshaft.model.library.friction.element import friction_row, is_stuck
from halfshaft.model.library.friction.synchronizer import CONES, cone_torque

# kg·m². With the clutch open and no gear in, nothing else turns with the shaft.
_LEAST_INERTIA = 1e-6
# rad/s. A shaft that is no further than this past its gear's speed needs no brake.
_CLOSE = 0.01

KEYS = (
    Choice("inputShaft", ABSENT, "Behind an open clutch; a manual's is free, and the engine carries others along", ("free", "carried")),
    Number("syncTorque", 60, "Behind a clutch: the synchroniser's torque on the input shaft", "N.m", POSITIVE, tunable=True),
    Number("shiftForce", ABSENT, "On the sleeve; with the cones' keys, it stands in for syncTorque", "N", POSITIVE, tunable=True),
    *CONES,
)  # fmt: skip


def is_free(m: Equations, clutch: Clutch | None) -> bool:
    """A motor's rigid coupling carries the shaft along, and one without inertia has nothing to synchronise."""
    can_be = clutch is not None and not clutch.is_rigid
    if m.given("inputShaft"):
        is_asked = m.option("inputShaft") == "free"
        rule = "needs a clutch that is not rigid, with nothing else between it and the input; connect one, or leave the key out"
        m.require(can_be or not is_asked, "inputShaft", rule)
    else:
        is_asked = m.option("mode") == "manual" and not m.option("sequential")
    return is_asked and can_be and not m.is_zero("inputInertia")


def sync_torque(m: Equations) -> Expr:
    """What the synchroniser gives, as stated or from the force on its cones."""
    if not m.given("shiftForce"):
        for cone in CONES:
            m.require(not m.given(cone.key), cone.key, "needs a shiftForce; without one, syncTorque holds")
        return m["syncTorque"]
    m.require(
        not m.given("syncTorque"), "shiftForce", "and syncTorque both set the synchroniser's torque; give one"
    )
    return m.let("syncTorque:fromForce", cone_torque(m, m["shiftForce"]))


class InputShaft:
    """The synchroniser works from the start of a shift, while the clutch is open. A `shiftTime` of 0 needs none.

    In a standing car the shaft is braked against the housing, as by a truck's clutch brake or the oil.
    Through the gear, its momentum would jolt a car whose clutch pedal is down.
    """

    def __init__(self, m: Equations, selection: Selection, engine_speed: Expr) -> None:
        speed, output = m.speed("input"), m.speed("output")
        m.inertia("input", maximum(m["inputInertia"], _LEAST_INERTIA))
        m.start_at("input", select(selection.held == 0, engine_speed, selection.held_ratio * output))

        meshed, spins = m.state("meshed", selection.held != 0, kind="mode"), m.state("spins", kind="mode")
        is_asked, is_instant = selection.gear != 0, m["shiftTime"] == 0
        #: Whether the teeth are in at the start of the substep.
        self.holds = holds = m.let("holds", is_asked & (is_instant | (meshed.before & ~selection.starts)))
        cones = sync_torque(m)
        capacity = m.let("capacity", select(holds, UNBOUNDED, select(is_asked, cones, 0)))
        ratio = m.let("isGeared", ~spins.before) * selection.ratio
        row = friction_row(m, "gear", ratio * output - speed, capacity)
        meshed.update = holds | (is_asked & ~spins.before & is_stuck(row.slip_after))
        is_fast = abs(m.after(speed)) > abs(selection.ratio * m.after(output)) + _CLOSE
        spins.update = ~(holds | is_instant) & (abs(m.after(output)) < STANDING) & is_fast
        #: What the teeth take from the shaft, once the substep is solved.
        self.load = select(holds, row.torque, 0)

        rubbing = m.let("rubbing", select(holds, 0, row.torque))
        time = m.state("syncTime", unit="s", kind="counter")
        heat = m.state("syncEnergy", unit="J", kind="counter")
        # The last substep counts by the share of it that the cones need.
        time.update = select(selection.starts, 0, time.before) + m.step * abs(rubbing) / cones
        heat.update = heat.before - m.step * rubbing * (row.slip + row.slip_after) / 2
        went_in = m.state("wentIn", unit="s", kind="timer")
        went_in.update = select(
            holds, select(selection.starts, 0, went_in.before), selection.elapsed + m.step / 2
        )
        #: s from the start of the shift until the teeth went in.
        self.delay = select(selection.starts, 0, went_in.before)

        slip = select(is_asked, selection.ratio * m.after(output) - m.after(speed), 0)
        m.output("meshed", meshed.after, "", "Whether the gear's teeth are in", "Boolean")
        m.output(
            "syncSlip", slip, "rad/s", "What the gear asks of the input shaft, minus its speed; 0 in neutral"
        )
        m.output("coneTorque", rubbing, "N.m", "What the synchroniser takes from the input shaft")
        m.output("syncTime", time.after, "s", "For how long it worked in the last shift")
        m.output("syncEnergy", heat.after, "J", "Its heat since the start, which is a part of lossEnergy")
