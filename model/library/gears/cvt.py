from sympy import Expr, S

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    TINY,
    clamp,
    maximum,
    select,
)
from halfshaft.model.language.parameters import Flag, Number
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.direction import chosen_direction
from halfshaft.model.library.control.shift import box
from halfshaft.model.library.friction.element import LOSSES, add_losses, friction_row
from halfshaft.model.library.friction.launch import report_launch


class Cvt(Component):
    """A continuously variable transmission. Its ratio holds the input at a speed that rises with the throttle.

    It needs a launch device ahead of an engine, such as a converter or a centrifugal clutch.
    """

    type = "cvt"
    role = "gearbox"
    flanges = (Flange("input", "Towards the power unit"), Flange("output", "After the final drive"))
    parameters = (
        Number("minGearRatio", 0.5, "The tallest ratio", "", POSITIVE),
        Number("maxGearRatio", 2.5, "The ratio for moving off, and for reverse", "", POSITIVE),
        Number("finalDrive", 1, "Multiplies the ratio", "", POSITIVE),
        Number("lowTargetRpm", 1500, "The input speed that it aims for at closed throttle", "rpm", POSITIVE, tunable=True),
        Number("highTargetRpm", 5500, "And at full throttle", "rpm", POSITIVE, tunable=True),
        Number("sweepTime", 1.5, "The least time from one end of the range to the other", "s", POSITIVE, tunable=True),
        Number("maxTorque", 1000, "The input torque at which the belt slips", "N.m", NON_NEGATIVE, tunable=True),
        Flag("selectable", True, "Whether GearRequest and Selector give reverse, neutral and park"),
        Number("clutchEngageTime", 0.5, "How long drive or reverse takes to close", "s", NON_NEGATIVE, tunable=True),
        Number("inputInertia", 0.05, "Primary pulley", "kg.m2", NON_NEGATIVE),
        Number("outputInertia", 0.05, "At the speed after the final drive", "kg.m2", NON_NEGATIVE),
        box.PARK_TORQUE,
        *LOSSES,
    )  # fmt: skip
    signals = (
        Signal("throttle", "Moves the target speed; Throttle unless rewired"),
        Signal("wheelSpeed", "Of the nearest wheel; reverse waits until it is slow", "rad/s", via="output"),
        Signal(
            "ratioRequest", "The ratio to move towards, without finalDrive; its own control unless rewired"
        ),
    )

    def equations(self, m: Equations) -> None:
        output = m.speed("output")
        initial_direction, direction, engagement = _selection(m)
        initial_ratio, variator = _variator(m, direction)
        ratio = m.let("ratio", select(direction < 0, -1, 1) * variator * m["finalDrive"])
        capacity = m.let("capacity", engagement * m["maxTorque"])
        row = friction_row(m, "belt", ratio * output - m.speed("input"), capacity)

        m.inertia("input", m["inputInertia"])
        m.inertia("output", m["outputInertia"])
        add_losses(m, "input")
        start_ratio = initial_direction * initial_ratio * m["finalDrive"]
        m.publish("startSpeed", start_ratio * output, "input")
        box.start_in_gear(m, start_ratio)

        in_gear = abs(direction)
        box.report_engagement(m, direction, engagement, -m.flange_torque("output"))
        m.output("gear", direction, "", "-1 reverse, 0 neutral, 1 drive", "Integer")
        m.output("ratio", in_gear * ratio, "", "Overall ratio; 0 in neutral")
        m.output(
            "inputSpeed", in_gear * ratio * m.speed_after("output"), "rad/s", "What it asks of the input"
        )
        m.output("shaftSpeed", m.speed_after("input"), "rad/s", "Of the input shaft")
        m.output("outputSpeed", m.speed_after("output"), "rad/s", "After the final drive")
        m.output("slip", in_gear * row.slip_after, "rad/s", "That, minus the input's speed; 0 in neutral")
        m.output("torque", row.torque, "N.m", "Carried by the belt, on the input side")
        m.output("capacity", capacity, "N.m", "The most that it can carry")
        m.report("Gear", direction, fallback=not m.option("selectable"))
        report_launch(m, in_gear * row.slip_after, row.torque, fallback=True)


def _selection(m: Equations) -> tuple[Expr, Expr, Expr]:
    """The direction before this substep and in it, and how far its clutch has closed."""
    if not m.option("selectable"):
        return S.One, S.One, S.One
    request, selector = (m.input(each, shared=True) for each in (interface.GEAR_REQUEST, interface.SELECTOR))
    automatic = chosen_direction(m, request, m.signal("wheelSpeed", m.speed("output")), manual=False)
    held = m.state("gear", select(m.parameter(interface.INITIAL_GEAR) < 0, -1, 1))
    held.update = m.let(
        "gear",
        select(selector == 0, automatic, select(selector == FOLLOW_REQUEST, clamp(request, -1, 1), 0)),
    )
    is_closing = (held.update == held.before) & (held.update != 0)
    closed = m.ramp("engagement", is_closing, 1 / maximum(m["clutchEngageTime"], TINY), 1 / TINY, initial=1)
    box.hold_in_park(m, selector == 2)
    m.publish("direction", 1, "input")  # a motor ahead keeps turning forwards
    return held.before, held.update, m.let("engagement", closed.update)


def _variator(m: Equations, direction: Expr) -> tuple[Expr, Expr]:
    """The ratio before this substep and in it."""
    low, high = m["minGearRatio"], m["maxGearRatio"]
    m.require(low < high, "minGearRatio", "must be below maxGearRatio")
    pulley = m.let("pulleySpeed", maximum(abs(m.speed("output")) * m["finalDrive"], TINY))
    target = (m["lowTargetRpm"] + power_unit.throttle(m) * (m["highTargetRpm"] - m["lowTargetRpm"])) * RPM
    wanted = clamp(m.signal("ratioRequest", select(direction < 0, high, target / pulley)), low, high)
    initial = clamp(m["lowTargetRpm"] * RPM / pulley, low, high)
    held = m.ramp("variator", wanted, (high - low) / m["sweepTime"], initial=initial)
    return held.before, m.let("variator", held.update)
