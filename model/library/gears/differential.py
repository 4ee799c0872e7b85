from sympy import Add, Expr, S

from halfshaft.model.base.variables import FOLLOW, NON_NEGATIVE, NON_ZERO, PROPER_FRACTION, Range, Variable
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, any_of, clamp, select
from halfshaft.model.language.interface import STEER
from halfshaft.model.language.parameters import ABSENT, Choice, Number
from halfshaft.model.library.friction.element import (
    FACTOR,
    FOLLOWS,
    VISCOUS_TORQUE,
    friction_row,
    sensed,
    viscous_row,
)
from halfshaft.model.library.friction.losses import LOSSES, add_losses, has_drag
from halfshaft.model.library.gears.locker import elastic_lock


class Differential(Component):
    """Splits its input torque between two outputs. A cross torque passes from the faster to the slower.

    `open` has none, `lsd` sticks up to a limit that grows with the input torque, `viscous` is in
    proportion to the speed difference, `locked` is a spring and damper that can slip, and `spool` is rigid.
    `active` has a clutch that the signal `lock` closes, and an actuator that the signal `vectoring` drives.
    `friction` acts between the outputs as well as on the input.
    """

    type = "differential"
    role = "differential"
    flanges = (
        Flange("input", "Pinion", optional=True),
        Flange("output1", "Left, or front"),
        Flange("output2", "Right, or rear"),
    )
    parameters = (
        Choice("diffType", "open", "A list is switched by the input `mode`", ("open", "lsd", "viscous", "locked", "spool", "active"), several=True),
        Number("gearRatio", 1, "Input speed over carrier speed", "", NON_ZERO),
        Number("diffTorqueSplit", 0.5, "Share of the torque that goes to output1", "", PROPER_FRACTION),
        *LOSSES,
        Number("lsdPreload", 50, "lsd: the limit with no input torque", "N.m", NON_NEGATIVE, tunable=True),
        Number("lsdLockCoef", 0.2, "lsd: limit added per positive input torque", "", Range(0, 1), tunable=True),
        Number("lsdRevLockCoef", FOLLOW, "lsd: for negative input torque; follows lsdLockCoef", "", Range(0, 1, may_follow=True), tunable=True),
        Number("biasDrive", ABSENT, "lsd: torque bias ratio under power, in place of the coefficients", "", Range(1), tunable=True),
        Number("biasCoast", FOLLOW, "lsd: the same when coasting; follows biasDrive", "", Range(1, may_follow=True), tunable=True),
        FACTOR,
        Number("viscousCoef", 5, "viscous: cross torque per speed difference", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        VISCOUS_TORQUE,
        Number("lockTorque", 500, "locked, and active at full lock: it slips at this", "N.m", NON_NEGATIVE, tunable=True),
        Number("lockSpring", FOLLOW, "locked: stiffness; follows lockTorque", "N.m/rad", FOLLOWS, tunable=True),
        Number("lockDamp", FOLLOW, "locked: damping; follows lockSpring / 1000", "N.m.s/rad", FOLLOWS, tunable=True),
        Number("maxVectoringTorque", ABSENT, "active: the actuator's greatest cross torque, if it has one", "N.m", NON_NEGATIVE, tunable=True),
        Number("vectoringPerSteer", ABSENT, "active: the actuator favours the outer wheel by this, for each rad of Steer", "N.m/rad", tunable=True),
        Number("responseTime", ABSENT, "active: the time constant of the lock and of the actuator", "s", NON_NEGATIVE, tunable=True),
    )  # fmt: skip
    signals = (
        Signal("carrierTorque", "What an lsd senses; its own input torque unless rewired", "N.m"),
        Signal("lock", "active: 0 is open and 1 is lockTorque; clamped"),
        Signal("vectoring", "active: the torque to add to output1 and take from output2", "N.m"),
    )

    def equations(self, m: Equations) -> None:
        split, types = m["diffTorqueSplit"], m.option("diffType")
        carrier = split * m.speed("output1") + (1 - split) * m.speed("output2")
        input_torque = m.let(
            "inputTorque", -m["gearRatio"] * m.relate(m.speed("input") - m["gearRatio"] * carrier)
        )
        add_losses(m, m.speed("input"), input_torque / m["gearRatio"])
        load = m.signal("carrierTorque", sensed(m, "sensedTorque", input_torque))
        m.output("share1", split * load, "N.m", "The part of the sensed torque that is meant for output1")
        m.output("share2", (1 - split) * load, "N.m", "And for output2")

        meaning = ", ".join(f"{index} {kind}" for index, kind in enumerate(types))
        mode = (
            m.input(Variable("mode", "", meaning, "Integer", range=Range(0, len(types) - 1)))
            if types[1:]
            else 0
        )
        active = {
            kind: any_of(*(mode == i for i, each in enumerate(types) if each == kind)) for kind in types
        }
        slip = m.speed("output1") - m.speed("output2")
        rows = []
        if has_drag(m) or {"lsd", "spool", "active"} & active.keys():
            capacity = m["friction"] if has_drag(m) else S.Zero
            if "lsd" in active:
                capacity += select(active["lsd"], _lsd_limit(m, load, carrier), 0)
            if "active" in active:
                lock = select(active["active"], clamp(m.signal("lock")), 0)
                capacity += m["lockTorque"] * _actuated(m, "lockShare", lock, "")
            rows.append(
                friction_row(
                    m,
                    "lock",
                    slip,
                    m.let("limit", select(active.get("spool", 0), UNBOUNDED, m[FACTOR.key] * capacity)),
                )
            )
        if "viscous" in active:
            rows.append(viscous_row(m, slip, active["viscous"]))
        if "locked" in active:
            rows.append(elastic_lock(m, slip, active["locked"]))

        cross, greatest = Add(*(row.torque for row in rows)), Add(*(row.upper for row in rows))
        if "active" in active and m.given("maxVectoringTorque"):
            cross += _vectoring(m, active["active"])
        m.output("speed", m.speed_after("input") / m["gearRatio"], "rad/s", "Of the carrier")
        m.output(
            "slip", m.speed_after("output1") - m.speed_after("output2"), "rad/s", "Output1 minus output2"
        )
        m.output("inputTorque", input_torque, "N.m", "On the carrier: after the losses and gearRatio")
        m.output("crossTorque", cross, "N.m", "Added to output1 and taken from output2")
        m.output(
            "capacity", greatest, "N.m", "The greatest cross torque, without vectoring; 1e30 for a spool"
        )
        m.report_lock("output1", "output2", cross)


def _actuated(m: Equations, name: str, command: Expr, unit: str) -> Expr:
    return m.lag(name, command, m["responseTime"], 0, unit).before if m.given("responseTime") else command


def _vectoring(m: Equations, active: Expr) -> Expr:
    """Unlike a clutch it can drive the faster output, so its work is booked as the differential's `power`."""
    most = select(active, m["maxVectoringTorque"], 0)
    by_steering = (
        -m["vectoringPerSteer"] * m.input(STEER, shared=True) if m.given("vectoringPerSteer") else None
    )
    torque = _actuated(m, "vectoringTorque", clamp(m.signal("vectoring", by_steering), -most, most), "N.m")
    applied = m.torque("output1", torque, supplies=True)
    m.torque("output2", -torque, supplies=True)
    m.output("vectoringTorque", applied, "N.m", "The actuator's part of crossTorque")
    return applied


def _lsd_limit(m: Equations, load: Expr, carrier_speed: Expr) -> Expr:
    if m.given("biasDrive"):
        drive, coast = (
            (b - 1) / (2 * (b + 1)) for b in (m["biasDrive"], m.following("biasCoast", m["biasDrive"]))
        )
        coefficient = select(load * carrier_speed < 0, coast, drive)
    else:
        coefficient = select(load < 0, m.following("lsdRevLockCoef", m["lsdLockCoef"]), m["lsdLockCoef"])
    return m["lsdPreload"] + coefficient * abs(load)
