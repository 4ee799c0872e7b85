from sympy import Add, Expr

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE, PROPER_FRACTION, Range
from halfshaft.model.language import functions, interface
from halfshaft.model.language.component import Component, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum, minimum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import Body, PowerUnit
from halfshaft.model.library.control import driving, habits, looking_ahead
from halfshaft.model.library.control.looking_ahead import STANDING

_HOLDING = 2  # m/s² of braking at a stop, beyond what the slope takes
_ROLLING_BACK = 2  # m; a hill start takes less


class Driver(Component):
    """Follows a target speed with the pedals, and works a manual's clutch and gears. `--cycle` adds one.

    It takes the place of the inputs Throttle, Brake, ClutchPedal and GearRequest, which become outputs.
    It judges the pedals by the vehicle's power and mass, and learns the resistance as it goes, so it needs
    no tuning. On a route it makes its own target, from the limit and the next lower one or stop.
    It drives forwards only, and is built in only with `--vehicle`.
    """

    type = "driver"
    role = "driver"
    supervises = True
    parameters = (
        Number("correctionTime", habits.CORRECTION_TIME, "It plans to make up a speed error in this time", "s", POSITIVE, tunable=True),
        Number("learningTime", habits.LEARNING_TIME, "How fast it learns what resists the vehicle", "s", POSITIVE, tunable=True),
        Number("footLag", 0.1, "Of the pedals behind its intention", "s", NON_NEGATIVE, tunable=True),
        Number("upshiftLanding", habits.UPSHIFT_LANDING, "A manual's gentlest upshift lands this share of the way from idle to redline",
               "", PROPER_FRACTION, tunable=True),
        Number("initialResistance", 0, "What it has learnt at the start. A cycle that starts at speed finds it", "m/s2"),
        *looking_ahead.KEYS,
    )  # fmt: skip
    signals = (
        Signal("speed", "The target", "m/s", range=NON_NEGATIVE),
        Signal("acceleration", "The target's slope, by which it moves on within a communication step", "m/s2"),
        Signal("accelerationAhead", "The preview: the target's mean slope over the next half second or so", "m/s2"),
        Signal("gear", "The gear to ask for; 0 is neutral, and -1 leaves it to the driver", type="Integer", start=-1, range=Range(-1)),
        Signal("highestGear", "It shifts a manual up no further unless the engine races; 0 sets no limit", type="Integer", range=NON_NEGATIVE),
        *looking_ahead.SIGNALS,
        Signal("engagedGear", "0 while the gearbox shifts", anywhere=True, start=1),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        bodies = Body.all(m)
        if not bodies:
            m.require(False, "type", "is driver, which needs a vehicle with wheels and a body to drive")
            return
        body = bodies[0]
        speed = m.speed("road", of=body.m)
        now, ahead = _target(m, looking_ahead.plan(m, speed))

        pull = m.let("pull", _pull(m, body.mass, speed))
        climbing = GRAVITY * m.input(interface.GRADE, shared=True)
        resistance = m.state("resistance", m["initialResistance"], "m/s2")
        waits = m.let("waits", (now < STANDING) & (ahead < STANDING))
        wanted = ahead + (now - speed) / m["correctionTime"] + climbing + resistance.before
        stands = m.let("stands", waits | _is_stranded(m, speed, waits | (climbing <= 0)))
        wanted = m.let("wanted", select(stands, -_HOLDING - abs(climbing), wanted))
        intention = m.lag("intention", minimum(wanted, pull), m["footLag"], unit="m/s2").before
        demand, brake, expected = map(
            m.let, ("demand", "brake", "expected"), habits.pedals(functions, intention, pull)
        )

        in_gear = m.let("inGear", m.signal("engagedGear", 1) != 0)
        (throttle, gear), clutch = driving.work_lever(m, demand, in_gear), driving.work_clutch(m, demand)
        surprise = expected - climbing - m.rate(speed, m.after(speed)) - resistance.before
        # A pause for a shift says nothing about the road, and nor does standing on the brake.
        learning = select(stands, -resistance.before, select(in_gear | (brake > 0), surprise, 0))
        m.der(resistance, learning / m["learningTime"])
        m.output("resistance", resistance.after, "m/s2", "What it has learnt to make up for with the pedals")

        controls = (interface.THROTTLE, interface.BRAKE, interface.CLUTCH_PEDAL, interface.GEAR_REQUEST)
        for variable, value in zip(controls, (throttle, brake, clutch, gear), strict=True):
            m.supply(variable, value)
        for unit, full in _units(m):
            if unit.control == "torque":
                m.drive(unit.name, "torqueRequest", throttle * full)


def _target(m: Equations, plan: looking_ahead.Plan) -> tuple[Expr, Expr]:
    """The speed to be at now, and its slope ahead. It moves on within a communication step, so that steps may be long."""
    gone = m.state("sinceStepStart", unit="s", kind="timer")
    elapsed = m.let("elapsed", select(m.substep_index == 0, 0, gone.before))
    gone.update = elapsed + m.step
    speed, slope = m.signal("speed"), m.signal("acceleration")
    shown = select(plan.is_on_route, plan.speed, speed + slope * gone.after)
    m.output("TargetSpeed", shown, "m/s", "What the driver follows", shared=True)
    return (
        m.let("target", select(plan.is_on_route, plan.speed, speed + slope * elapsed)),
        m.let("targetSlope", select(plan.is_on_route, plan.acceleration, m.signal("accelerationAhead"))),
    )


def _is_stranded(m: Equations, speed: Expr, tries_again: Expr) -> Expr:
    """Whether it has rolled back so far that the hill is too much for the vehicle."""
    lost = m.state("rolledBack", unit="m", kind="timer")
    stranded = m.let("stranded", lost.before > _ROLLING_BACK)
    lost.update = select(
        tries_again, 0, select(stranded, lost.before, maximum(lost.before - speed * m.step, 0))
    )
    return stranded


def _units(m: Equations) -> list[tuple[PowerUnit, Expr]]:
    """The power units that the driver's foot works directly, each with the full torque that it tells.

    Those that wait for a torque request count only where nothing else would drive the vehicle.
    """
    driven = {name for each in m.components() for name, _ in m.other(each.name).statement.driven}
    units = PowerUnit.for_the_wheels(m)
    free = [
        (unit, unit.full_torque)
        for unit in units
        if unit.full_torque is not None
        and not unit.m.component.rewired.keys() & {"throttle", "torqueRequest"}
    ]
    waiting = [(unit, full) for unit, full in free if unit.control == "torque" and unit.name not in driven]
    return waiting if len(waiting) == len(units) else [each for each in free if each[0].control == "pedal"]


def _pull(m: Equations, mass: Expr, speed: Expr) -> Expr:
    """What it expects of full throttle in the present gear."""
    geared, powers = driving.geared_speed(m), []
    for unit, full in _units(m):
        turning = abs(unit.speed)
        if geared is not None and unit.kind == "engine":
            turning = minimum(turning, abs(geared))  # slip adds no pull
        powers.append(full * turning)
    return habits.full_pull(functions, speed, Add(*powers) / mass if powers else None)
