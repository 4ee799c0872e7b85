from sympy import Expr, S

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.variables import FOLLOW, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    TINY,
    UNBOUNDED,
    clamp,
    maximum,
    minimum,
    select,
)
from halfshaft.model.language.parameters import Flag, Number
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.direction import chosen_direction
from halfshaft.model.library.control.engine_clutch import inertia_of
from halfshaft.model.library.control.power_curve import GRID, PowerCurve
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.road_speed import RoadSpeed
from halfshaft.model.library.control.shift import box
from halfshaft.model.library.control.shift.calibration import UNWINDING_TIME
from halfshaft.model.library.control.shift.garage import GarageShift
from halfshaft.model.library.friction.element import FACTOR, is_stuck, rubbing_row
from halfshaft.model.library.friction.launch import report_launch
from halfshaft.model.library.friction.losses import LOSSES, add_losses

_TARGET = Range(0, open_low=True, may_follow=True)
_USUAL_RPM = {"lowTargetRpm": 1500, "highTargetRpm": 5500}  # each while only the other is set
_ABOVE_LUGGING = 1.1  # so that a converter stays locked
_PEDAL_LAG = 0.4  # s; the engine's inertia would turn each tremor of the foot into a jolt at the wheels
_FOR_ITSELF = 0.75  # of the engine's torque; the most that a rising target may take from the wheels
_UNDER_WAY = 0.75  # of maxGearRatio; beyond this a converter locks as in second gear


class Cvt(Component):
    """A continuously variable transmission. Its ratio holds the input at a speed that rises with the throttle.

    It needs a launch device ahead of an engine, such as a converter or a centrifugal clutch.
    """

    type = "cvt"
    role = "gearbox"
    supervises = True
    flanges = (Flange("input", "Towards the power unit"), Flange("output", "After the final drive"))
    parameters = (
        Number("minGearRatio", 0.5, "The tallest ratio", "", POSITIVE),
        Number("maxGearRatio", 2.5, "The ratio for moving off, and for reverse", "", POSITIVE),
        Number("finalDrive", 1, "Multiplies the ratio", "", POSITIVE),
        Number("lowTargetRpm", FOLLOW, "The input speed that it aims for at closed throttle; derived, or 1500", "rpm", _TARGET, tunable=True),
        Number("highTargetRpm", FOLLOW, "And at full throttle; derived, or 5500", "rpm", _TARGET, tunable=True),
        Number("sweepTime", 1.5, "The least time from one end of the range to the other", "s", POSITIVE, tunable=True),
        Number("maxTorque", 1000, "The input torque at which the belt slips", "N.m", NON_NEGATIVE, tunable=True),
        Flag("selectable", True, "Whether GearRequest and Selector give reverse, neutral and park"),
        Number("clutchEngageTime", 0.5, "From neutral: the input is slowed to the belt in twice this time", "s", NON_NEGATIVE, tunable=True),
        Number("inputInertia", 0.05, "Primary pulley", "kg.m2", NON_NEGATIVE),
        Number("outputInertia", 0.05, "At the speed after the final drive", "kg.m2", NON_NEGATIVE),
        FACTOR,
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
        m.inertia("input", m["inputInertia"])
        m.inertia("output", m["outputInertia"])
        output, units, road = m.speed("output"), PowerUnits(m, "input"), RoadSpeed(m, "output")
        initial_direction, direction, engagement = _selection(m, road)
        initial_ratio, variator = _variator(m, direction, units, road)
        ratio = m.let("ratio", select(direction < 0, -1, 1) * variator * m["finalDrive"])
        slip, closing = ratio * output - m.speed("input"), m.state("closing", kind="mode")
        garage = GarageShift(m, closing.before & (engagement > 0), -slip, units.own_inertia)
        capacity = m.let("capacity", minimum(engagement * m["maxTorque"], garage.capacity))
        row = rubbing_row(m, "belt", slip, capacity)
        garage.finish(capacity)
        closing.update = (engagement == 0) | (closing.before & ~is_stuck(row.slip_after))
        m.publish(
            "lockableGear", direction * select(variator < _UNDER_WAY * m["maxGearRatio"], 2, 1), "input"
        )

        add_losses(m, m.speed("input"), row.torque)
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
        m.output("capacity", row.upper, "N.m", "The most that it can carry")
        m.report("Gear", direction, fallback=not m.option("selectable"))
        report_launch(m, in_gear * row.slip_after, row.torque, fallback=True)


def _selection(m: Equations, road: RoadSpeed) -> tuple[Expr, Expr, Expr]:
    """The direction before this substep and in it, and how far its clutch has closed."""
    if not m.option("selectable"):
        return S.One, S.One, S.One
    request, selector = (m.input(each, shared=True) for each in (interface.GEAR_REQUEST, interface.SELECTOR))
    wheel = select(road.slides, road.wheel, m.signal("wheelSpeed", m.speed("output")))
    automatic = chosen_direction(m, request, wheel, manual=False)
    held = m.state("gear", select(m.parameter(interface.INITIAL_GEAR) < 0, -1, 1))
    held.update = m.let(
        "gear",
        select(selector == 0, automatic, select(selector == FOLLOW_REQUEST, clamp(request, -1, 1), 0)),
    )
    is_closing = (held.update == held.before) & (held.update != 0)
    if road.elastic_gearing is not None:  # the half-shafts must first come to rest
        waited = m.timer("closingFor", is_closing, 2 * UNWINDING_TIME).before
        is_closing &= waited > UNWINDING_TIME
    closed = m.ramp("engagement", is_closing, 1 / maximum(m["clutchEngageTime"], TINY), 1 / TINY, initial=1)
    box.hold_in_park(m, selector == 2)
    m.publish("direction", 1, "input")  # a motor ahead keeps turning forwards
    return held.before, held.update, m.let("engagement", closed.update)


def _variator(m: Equations, direction: Expr, units: PowerUnits, road: RoadSpeed) -> tuple[Expr, Expr]:
    """The ratio before this substep and in it. It goes by the road's speed, and waits while the wheels are locked."""
    low, high = m["minGearRatio"], m["maxGearRatio"]
    m.require(low < high, "minGearRatio", "must be below maxGearRatio")
    pulley = m.let("pulleySpeed", maximum(abs(road.output) * m["finalDrive"], TINY))
    lightest, target = _targets(m, units, low * pulley)
    asked = m.signal("ratioRequest", select(direction < 0, high, target / pulley))
    rate = select(road.slides, 0, (high - low) / m["sweepTime"])
    held = m.ramp("variator", clamp(asked, low, high), rate, initial=clamp(lightest / pulley, low, high))
    return held.before, m.let("variator", held.update)


def _targets(m: Equations, units: PowerUnits, slowest: Expr) -> tuple[Expr, Expr]:
    """The input's speed at a closed throttle, and at the present one. Unless a key is set, they are derived.

    `slowest` is its speed in the tallest ratio.
    """
    pedal, speeds = power_unit.throttle(m), units.speed_range
    light, full = (m.following(key, usual) * RPM for key, usual in _USUAL_RPM.items())
    stated = light, light + pedal * (full - light)
    peak_power = PowerCurve(m, units, units.latest_speed(speeds.top), 1).crossing(1) / GRID**0.5
    light = _ABOVE_LUGGING * speeds.lowest(0)
    pedal = m.let("heededPedal", m.lag("heededPedal", pedal, _PEDAL_LAG).update)
    wanted = maximum(light + pedal**3 * (peak_power - light), _ABOVE_LUGGING * speeds.lowest(pedal))
    # The engine speeds itself up. Any faster, and the wheels would have to do it.
    aim = m.state("aim", wanted, "rad/s", "continuous")
    spare = _FOR_ITSELF * pedal * units.full_torque_at(aim.before)
    rise = spare / inertia_of(m, units.drives[0]) if units.drives else UNBOUNDED
    aim.update = minimum(wanted, maximum(aim.before, slowest) + m.step * rise)
    derived = light, aim.update
    is_derived = (m["lowTargetRpm"] < 0) & (m["highTargetRpm"] < 0)
    return select(is_derived, derived[0], stated[0]), select(is_derived, derived[1], stated[1])
