from sympy import Add, Expr

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.language.parts import PowerUnit
from halfshaft.model.library import power_unit
from halfshaft.model.library.control import charge_sustaining, crawling
from halfshaft.model.library.control.direction import chosen_direction
from halfshaft.model.library.control.sensing import cycle_mean

_REGEN_FADE = 50  # rad/s at the ring, below which regeneration fades out
_RING_PER_WHEEL = 4  # about; it sets only how slow the car must be to change direction
_CRANKING_ERROR = 35  # rad/s; the generator starts and stops the engine as if no further off than this


class PowerSplitControl(Component):
    """A plain controller for a hybrid with its engine on a planet carrier, generator on the sun and motor on the ring.

    The throttle asks for a ring torque. The engine runs faster and harder with it, the generator holds the
    engine at that speed, and the motor adds what is missing, as far as the battery's power allows. Wire its
    three requests to the power units, as the preset `hybrid` does. With `targetCharge` it also holds a
    battery's charge, and stops the engine when little power is needed.
    """

    type = "powerSplitControl"
    role = "supervisor"
    supervises = True
    parameters = (
        Number("ratio", REQUIRED, "The planetary set's", "", POSITIVE),
        Number("motorRatio", 1, "Motor speed over ring speed", "", POSITIVE),
        Number("maxTorque", 400, "On the ring, at full throttle", "N.m", NON_NEGATIVE, tunable=True),
        Number("maxPower", 100_000, "On the ring, at full throttle", "W", NON_NEGATIVE, tunable=True),
        Number("regenTorque", 40, "Braking on the ring, throttle closed", "N.m", NON_NEGATIVE, tunable=True),
        Number("batteryPower", 30_000, "The most that the motor draws beyond what the generator makes", "W", NON_NEGATIVE, tunable=True),
        Number("lowTargetRpm", 1000, "The engine's speed at closed throttle", "rpm", POSITIVE, tunable=True),
        Number("highTargetRpm", 5000, "And at full throttle", "rpm", POSITIVE, tunable=True),
        Number("generatorRpm", 10_000, "The target gives way, to keep the generator below this", "rpm", POSITIVE, tunable=True),
        Number("speedGain", 2, "Torque on the engine per speed off its target", "N.m.s/rad", NON_NEGATIVE, tunable=True),
        crawling.KEY,
        *charge_sustaining.KEYS,
    )  # fmt: skip
    signals = (
        Signal("throttle", "0 to 1; Throttle unless rewired"),
        Signal("engineSpeed", "Of the carrier", "rad/s"),
        Signal("ringSpeed", "Of the ring", "rad/s"),
        Signal("engineTorque", "The engine's net torque", "N.m"),
        Signal("sunTorque", "What the generator gives", "N.m"),
        *charge_sustaining.SIGNALS,
    )

    def equations(self, m: Equations) -> None:
        ratio, ring, turning = m["ratio"], m.signal("ringSpeed"), m.signal("engineSpeed")
        engine = cycle_mean(m, "engineMean", turning, turning)
        request = m.input(interface.GEAR_REQUEST, shared=True)
        direction = chosen_direction(m, request, ring / _RING_PER_WHEEL, manual=False)
        throttle, ring_size = (
            m.let("throttle", power_unit.throttle(m)),
            m.let("ringSize", maximum(abs(ring), 1)),
        )
        full = m.let("full", minimum(m["maxTorque"], m["maxPower"] / ring_size))
        linear = direction * throttle * full - (1 - throttle) * m["regenTorque"] * clamp(
            ring / _REGEN_FADE, -1, 1
        )
        crawl = crawling.crawl_torque(m, m["maxTorque"])
        added, _ = crawling.motor_crawl(
            crawl, throttle, direction * ring, _REGEN_FADE, full, direction * linear
        )
        demand = m.let("demand", linear + direction * added)

        load, generator = _run_engine(m, engine, direction > 0, throttle, demand * ring)
        sun = _sun_torque(m, generator)
        missing = m.let("missing", demand + ratio * (sun - _spinning_up(m, engine)))
        generated = m.let("generated", -sun * ((1 + ratio) * engine - ratio * ring))
        most = maximum(m["batteryPower"] + generated, 0) / ring_size
        motor = m.let("motor", select(missing * ring < 0, missing, clamp(missing, -most, most)))

        m.output("engineThrottle", load, "", "For the engine's signal throttle")
        m.output("generatorRequest", generator, "N.m", "For the generator's signal torqueRequest")
        m.output("motorRequest", motor / m["motorRatio"], "N.m", "For the motor's signal torqueRequest")
        m.output("demand", demand, "N.m", "The ring torque that the driver asks for")
        m.report("Gear", direction)


def _run_engine(m: Equations, speed: Expr, forwards: Expr, throttle: Expr, power: Expr) -> tuple[Expr, Expr]:
    """The engine's throttle and the generator's torque. The engine pushes forwards, so reverse asks nothing of it."""
    ratio, torque = m["ratio"], m.signal("engineTorque")
    lowest, highest = (
        (ratio * m.signal("ringSpeed") + side * m["generatorRpm"] * RPM) / (1 + ratio) for side in (-1, 1)
    )
    if engine := _sustaining_engine(m):
        plan = charge_sustaining.plan_engine(m, engine, select(forwards, power, 0), must_turn=lowest > 0)
        load, off = plan.throttle, clamp(plan.speed, lowest, highest) - speed
        error = clamp(off, select(plan.runs, off, -_CRANKING_ERROR), select(torque > 0, off, _CRANKING_ERROR))
        torque = select(plan.runs, torque, 0)  # its drag helps it to stop
    else:
        load = select(forwards, throttle, 0)
        wanted = (m["lowTargetRpm"] + load * (m["highTargetRpm"] - m["lowTargetRpm"])) * RPM
        error = clamp(wanted, lowest, highest) - speed
    holding = m.let("holding", (m["speedGain"] * m.let("speedError", error) - torque) / (1 + ratio))
    # An engine that pulls runs up by itself. Helping it would take the battery's power from the wheels.
    return m.let("load", load), m.let("generator", select(torque > 0, minimum(holding, 0), holding))


def _sustaining_engine(m: Equations) -> PowerUnit | None:
    """The engine whose throttle it works, if it is to hold a charge."""
    if not m.given("targetCharge"):
        for key in (each.key for each in charge_sustaining.KEYS if m.given(each.key)):
            m.require(False, key, "needs targetCharge")
        return None
    throttled = {each.name for each in _wired(m, "throttle", "engineThrottle")}
    engines = [
        unit
        for unit in PowerUnit.all(m)
        if unit.name in throttled and unit.has("signal", "stop") and unit.full_torque is not None
    ]
    m.require(
        bool(engines), "targetCharge", f'needs an engine with signals.throttle = "{m.name}.engineThrottle"'
    )
    m.require(_has_battery(m) or "stateOfCharge" in m.component.rewired, "targetCharge", "needs a battery")
    return engines[0] if engines else None


def _sun_torque(m: Equations, request: Expr) -> Expr:
    """A battery answers both requests at once, so what it takes off the generator's is known a substep late."""
    if not _has_battery(m):
        return m.signal("sunTorque")
    shortfall = m.state("shortfall", 0, "N.m")
    shortfall.update = m.signal("sunTorque") - request
    return m.let("sun", request + shortfall.before)


def _spinning_up(m: Equations, engine: Expr) -> Expr:
    """The generator's torque that only speeds up its rotor as the engine starts or stops, and misses the ring."""
    generators = _wired(m, "torqueRequest", "generatorRequest") if m.given("targetCharge") else []
    inertia = Add(*(each.value for generator in generators for each in generator.statement.inertias))
    if inertia.is_zero:
        return inertia
    last = m.state("lastEngineSpeed", m.signal("engineSpeed"), "rad/s")
    last.update = engine
    return inertia * (1 + m["ratio"]) * m.rate(last.before, last.update)


def _wired(m: Equations, signal: str, output: str) -> list[Equations]:
    return [m.other(each.name) for each in m.components() if each.rewired.get(signal) == f"{m.name}.{output}"]


def _has_battery(m: Equations) -> bool:
    return bool(m.parts("store"))
