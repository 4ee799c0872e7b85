from typing import NamedTuple

from sympy import Expr, S

from halfshaft.model.base.variables import FOLLOW, Range
from halfshaft.model.language.component import Component, Signal
from halfshaft.model.language.drives import Drive, drives_of
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import CommandedFriction, Gearbox, Part
from halfshaft.model.library import power_unit
from halfshaft.model.library.control import charge_sustaining, crawling
from halfshaft.model.library.control.engine_clutch import EngineClutch, inertia_of
from halfshaft.model.library.control.sensing import memo, sensed_speed
from halfshaft.model.library.control.speed_range import USUAL_REDLINE

# Levels of charge: 0 is the battery's minCharge, and 1 its maxCharge.
_TARGETS = 0.35, 0.75  # between these there is room both to drive and to regenerate
_LOW, _RECOVERED = 0.15, 0.2  # below the one the engine runs and the motor's drive fades out, until the other
_CHARGING_TIME = 60  # s: the time constant with which the charge returns to its target
_RATED_AT = 0.8  # of the top speed, where an engine gives about its most power
_START_SHARE = 0.12  # of that power; below it an engine wastes more than a detour through the battery does
_NEEDS_HELP, _MANAGES = (
    0.8,
    0.6,
)  # of what the motor can drive with: the engine starts above, and may stop below
_SPARE_TIME = 1.5  # s without need before the engine stops, so that a lift of the foot does not stop it
_EFFICIENCY = 0.85  # of a motor with its inverter, at the least
_CHARGING_SHARE = 0.5  # of the motor's torque; the rest is for the shifts
_RELEASE_TIME = 0.3  # s in which the torque that was kept for a start is given to the wheels
_SYNC_TIME = 0.05  # s: the time constant with which it finds a new gear's speed while the drive is open
_LIMITER_BAND = 0.02  # of the redline: this far above it the pedal gives nothing
_FOLLOWS = Range(0, may_follow=True)


class _Layout(NamedTuple):
    clutch: CommandedFriction
    near: str  # its flange on the motor's side
    engine: Drive
    motor: Drive
    box: Gearbox


class ParallelHybridControl(Component):
    """The supervisor of a P2 hybrid: an engine, a `plainClutch` (K0), a motor, and then any gearbox.

    It finds those parts and the battery, and works them itself, with no wires and no keys. The motor moves the car
    off and drives it at low power. For more, it starts the engine through K0 and makes up what that takes. The
    engine then drives, and holds the battery's charge.
    """

    type = "parallelHybridControl"
    role = "supervisor"
    supervises = True
    parameters = (
        Number("targetCharge", FOLLOW, "The state of charge to hold; follows the initial one, kept from the battery's limits",
               "", Range(0, 1, may_follow=True), tunable=True),
        Number("chargeGain", FOLLOW, "Engine power added for each unit of charge below the target; follows the battery's and the engine's size",
               "W", _FOLLOWS, tunable=True),
        Number("startPower", FOLLOW, "The engine starts when this much is needed, and stops at half; follows 12 % of its power",
               "W", _FOLLOWS, tunable=True),
        charge_sustaining.LEAST_RUN_TIME,
        crawling.KEY,
    )  # fmt: skip
    signals = (Signal("throttle", "0 to 1; Throttle unless rewired"), *charge_sustaining.SIGNALS)

    def equations(self, m: Equations) -> None:
        layout, stores = _layout(m), m.parts("store")
        cause = "is parallelHybridControl, which needs"
        m.require(
            bool(layout), "type", f"{cause} an engine, a plainClutch, a motor and a gearbox, in that order"
        )
        m.require(bool(stores), "type", f"{cause} a battery for the motor")
        if not (layout and stores):
            return
        sensed = sensed_speed(m, "motorMean", m.speed(layout.near, of=layout.clutch.m))
        engine, motor, speed = layout.engine, layout.motor, sensed.before
        size = m.let("speedSize", maximum(abs(speed), 1))
        motor_full = m.let("motorFull", motor.unit.offer("fullTorque", 0) / abs(motor.gearing))
        spare = m.let("motorSpare", minimum(motor_full, _EFFICIENCY * m.signal("dischargeLimit") / size))
        k0 = EngineClutch(m, layout.clutch, engine, sensed, spare)
        charge = _Charge(m, Part(stores[0]), engine)

        pedal = m.let("throttle", power_unit.throttle(m))
        wished = m.let("wished", _pedal_torque(m, layout, pedal, speed, motor_full, k0.idle))
        shifting, demand = _through_shifts(m, layout, wished, speed)
        alone = m.let("motorAlone", maximum(spare - k0.crank_torque, spare / 2))
        kept = m.ramp("startReserve", select(k0.has_fired, 0, 1), 1 / _RELEASE_TIME, initial=1)
        kept.kind = "timer"  # like a memo, it is no part of a linear model
        fade = select(k0.has_fired, clamp(charge.level / _LOW), 1)
        allowed = m.let("motorAllowed", fade * (spare + kept.before * (alone - spare)))

        needed = m.let("neededPower", wished * speed + charge.power)
        is_useful = (pedal > 0) & k0.can_join(speed)
        is_spare = ~is_useful | (needed < charge_sustaining.STOP_SHARE * charge.start_power)
        is_spare &= (wished <= _MANAGES * alone) & (charge.level > _RECOVERED)
        is_wanted = (is_useful & (needed > charge.start_power)) | (wished > _NEEDS_HELP * alone)
        starts_closed = m.let(
            "startsClosed", k0.can_join(_asked_speed(layout, layout.box.offer("startSpeed", S.Zero)))
        )
        runs = charge_sustaining.engine_runs(
            m,
            starts=(is_wanted & ~shifting) | (charge.level < _LOW),
            stops=m.timer("spareFor", is_spare).before > _SPARE_TIME,
            at_first=starts_closed | (charge.level < _LOW),
        )

        # An engine that runs at all is given a load at which it is worth its fuel.
        charging = maximum(charge.power, charge.start_power - wished * speed) / size
        room = minimum(_CHARGING_SHARE * motor_full, _EFFICIENCY * m.signal("chargeLimit") / size)
        load = select(
            pedal > 0, demand + clamp(charging, -allowed, room), -engine.unit.drag_torque / engine.gearing
        )
        request, passed, closed = k0.work(runs, load, demand - allowed, shifting, starts_closed)
        _ask(m, engine, request)
        _ask(m, motor, minimum(demand - passed, allowed + maximum(-passed, 0)))
        m.publish("motorLaunches", 1)
        m.output("demand", demand, "N.m", "What the driver asks of the engine and the motor together, at K0")
        m.output("engineJoined", closed, "", "Whether K0 is closed", "Boolean")


class _Charge:
    """The battery's `level`, the `power` with which to charge it, and the `start_power` of the engine."""

    def __init__(self, m: Equations, store: Part, engine: Drive) -> None:
        low, charge = store.key("minCharge", S.Zero), m.signal("stateOfCharge")
        window = maximum(store.key("maxCharge", S.One) - low, TINY)
        self.level = m.let("chargeLevel", (charge - low) / window)
        first = memo(m, "initialCharge", charge)
        first.update = first.before
        target = m.following("targetCharge", clamp(first.before, *(low + each * window for each in _TARGETS)))
        rated_speed = _RATED_AT * engine.unit.offer("redlineSpeed", USUAL_REDLINE)
        rated = m.let("ratedPower", rated_speed * _full_at(engine, rated_speed))
        gain = m.following(
            "chargeGain", maximum(store.offer("fullEnergy", 0) / _CHARGING_TIME, rated / window)
        )
        self.power = m.let("chargingPower", charge_sustaining.charging_power(m, target, gain))
        self.start_power = m.following("startPower", _START_SHARE * rated)


def _layout(m: Equations) -> _Layout | None:
    for clutch in (each for each in CommandedFriction.all(m) if len(each.shafts) == 2):
        for far, near in (clutch.shafts, clutch.shafts[::-1]):
            engine, motor = (
                next((d for d in drives_of(clutch.m, side) if d.unit.kind == kind and not d.couplings), None)
                for side, kind in ((far, "engine"), (near, "motor"))
            )
            if engine and motor and (boxes := Gearbox.beyond(clutch.m, near)):
                return _Layout(clutch, near, engine, motor, boxes[0])
    return None


def _full_at(drive: Drive, speed: Expr) -> Expr:
    """Both are the unit's own."""
    curve = drive.unit.torque_curve
    return S.Zero if curve is None else curve.xreplace({drive.unit.speed: speed})


def _pedal_torque(
    m: Equations, layout: _Layout, pedal: Expr, speed: Expr, motor_full: Expr, idle: Expr
) -> Expr:
    """The same whether or not the engine runs. A closed throttle brakes by the motor's `regenTorque`."""
    engine, motor = layout.engine, layout.motor
    full = m.let(
        "full", motor_full + _full_at(engine, maximum(speed, idle) / engine.gearing) / engine.gearing
    )
    regen = motor.unit.key("regenTorque", S.Zero) / abs(motor.gearing)
    linear = m.let("linear", pedal * full - (1 - pedal) * regen * clamp(speed / idle, -1, 1))
    crawl, _ = crawling.motor_crawl(crawling.crawl_torque(m, full), pedal, speed, idle, full, linear)
    # The engine's own limiter would not keep the motor from dragging it past its redline.
    top = engine.unit.offer("redlineSpeed", USUAL_REDLINE) * engine.gearing
    band = maximum(_LIMITER_BAND * top, m.step * full / (inertia_of(m, engine) + inertia_of(m, motor)))
    return minimum(linear + crawl, full * clamp(1 - (speed - top) / band))


def _asked_speed(layout: _Layout, at_input: Expr) -> Expr:
    """A speed of the gearbox's input, at K0."""
    drives, motor = drives_of(layout.box.m, layout.box.input), layout.motor
    return at_input * motor.gearing / next(d.gearing for d in drives if d.unit.name == motor.unit.name)


def _through_shifts(m: Equations, layout: _Layout, wished: Expr, speed: Expr) -> tuple[Expr, Expr]:
    """Whether the gearbox shifts, and the torque to give. While it opens the drive, that finds the new speed."""
    box, engagement = layout.box, memo(m, "engagement", 1)
    engagement.update = select(box.output("gear") == 0, 1, box.output("engagement"))
    shifting = m.let("shifting", engagement.before < 1)
    if box.shifts_under_load:
        return shifting, wished
    asked = memo(m, "askedSpeed")
    asked.update = _asked_speed(layout, box.output("inputSpeed"))
    inertia = inertia_of(m, layout.motor) + select(
        layout.clutch.last_torque == 0, 0, inertia_of(m, layout.engine) / 2
    )
    syncing = inertia * (asked.before - speed) / (_SYNC_TIME + 2 * m.step)
    return shifting, m.let("demand", syncing + engagement.before * (wished - syncing))


def _ask(m: Equations, drive: Drive, torque: Expr) -> None:
    unit = drive.unit
    obeys = unit.has("signal", "supervised")
    m.require(
        obeys or (unit.control == "torque" and unit.has("signal", "torqueRequest")),
        "type",
        f'is parallelHybridControl, which asks for torques, so {unit.name} needs control = "torque"',
    )
    if obeys:
        m.drive(unit.name, "supervised", 1)
    if unit.has("signal", "torqueRequest"):
        m.drive(unit.name, "torqueRequest", torque * drive.gearing)
