"""Engines and motors."""

import math

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.model.description.readers.beamng.couplings import CAPACITY_KEYS
from halfshaft.model.description.readers.beamng.curves import Curve, Samples, read_curve
from halfshaft.model.description.readers.beamng.devices import Device
from halfshaft.model.description.readers.beamng.draft import Draft, Drive, Ends
from halfshaft.model.description.readers.beamng.syntax import printable

_BOOSTERS = ("turbocharger", "supercharger")
#: Without a limiter: (share of redlineTorqueDropOffRange past maxRPM, share of the torque that is left).
_DROP_OFF = ((0, 1), (0.5, 0.7), (1, 0.2), (2, 0))
#: Our governor is proportional. With this many times the drag, it idles within 2.5 % of idleRPM.
_GOVERNOR_RESERVE = 4


def combustion_engine(draft: Draft, engine: Device) -> Ends:
    gross = _gross_curve(draft, engine)
    idle, limiter = engine.number("idleRPM"), engine.get("hasRevLimiter") is not False
    top_key = "revLimiterRPM" if limiter and "revLimiterRPM" in engine else "maxRPM"
    top = min(engine.number(top_key), gross.last_rpm)
    if not 0 < idle < top:
        raise engine.error(
            "idleRPM", f"is {idle:g}; it must be above 0 and below the top speed of {top:g} rpm"
        )
    inertia = _inertia(draft, engine)
    draft.drive = _drive(gross, idle, top, inertia)
    if not limiter:
        gross = _with_drop_off(gross, int(top), engine.number("redlineTorqueDropOffRange", 500))
        top = gross.last_rpm

    braking = engine.number("engineBrakeTorque", 2 * engine.number("friction", 0))
    idle_drag, top_drag = (round(braking + _friction(engine, rpm), 4) for rpm in (idle, top))
    draft.add(
        engine.name,
        "combustionEngine",
        engine,
        torqueCurve=_net(gross, engine).table(working_range=(idle, top)),
        torqueScale=1,
        idleRpm=idle,
        redlineRpm=top,
        inertia=inertia,
        engineBrakingIdle=idle_drag,
        engineBrakingRedline=top_drag,
        idleTorqueMax=round(max(gross.samples[int(idle)], _GOVERNOR_RESERVE * idle_drag)),
    )
    draft.point(engine.name, engine, torqueCurve="torque", engineBrakingIdle="engineBrakeTorque")
    _report_boost(draft, engine)
    draft.report.not_modelled.append("stalling, and the game's pedal map (torque is linear in the pedal)")
    return Ends(None, [f"{engine.name}.shaft"])


def electric_motor(draft: Draft, motor: Device) -> Ends:
    gross, inertia = read_curve(motor, "torque", draft.report), _inertia(draft, motor)
    if draft.drive.curve is None:  # in a hybrid, what follows goes by the engine
        draft.drive = _drive(gross, 0, gross.last_rpm, inertia)
    share = draft.number(draft.controller, "onePedalRegenCoef", 0.5)
    regeneration = _regeneration_ceiling(draft, motor, gross)
    braking = share * regeneration.samples + _drag(motor, gross)
    draft.add(
        motor.name,
        "tableMotor",
        motor,
        torqueCurve=Curve(np.maximum(_net(gross, motor).samples, 0), gross.knots).table(),
        torqueScale=1,
        inertia=inertia,
        regenCurve=Curve(np.maximum(braking, 0), regeneration.knots).table(),
    )
    draft.point(motor.name, motor, torqueCurve="torque")
    draft.report.not_modelled.append("the battery, and regeneration by the brake pedal")
    return Ends(None, [f"{motor.name}.shaft"])


def _regeneration_ceiling(draft: Draft, motor: Device, gross: Curve) -> Curve:
    if "regenTorqueCurve" in motor:
        stated = read_curve(motor, "regenTorqueCurve", draft.report)
        samples, knots = stated.up_to(gross.last_rpm, beyond=0), stated.knots
    else:
        rpm, faded_in = np.arange(len(gross.samples)), max(motor.number("regenFadeRPM", 1000), 1)
        by_power = 1000 * motor.number("maxRegenPower", math.inf) / (RPM * np.maximum(rpm, 1))
        samples = np.minimum(np.minimum(gross.samples, motor.number("maxRegenTorque", math.inf)), by_power)
        samples, knots = samples * np.minimum(rpm / faded_in, 1), [int(faded_in)]
    return Curve(np.minimum(samples, motor.number("maximumWantedRegenTorque", math.inf)), knots)


def _inertia(draft: Draft, unit: Device) -> float:
    added = sum(child.number("additionalEngineInertia", 0) for child in unit.children.values())
    return draft.number(unit, "inertia", 0.1) + added


def _drive(gross: Curve, idle: float, top: float, inertia: float) -> Drive:
    peak = float(gross.samples[: int(top) + 1].max())
    return Drive(gross, idle, top, round(1.25 * peak + top * RPM * inertia, 1))


def _gross_curve(draft: Draft, engine: Device) -> Curve:
    base = read_curve(engine, "torque", draft.report)
    samples = base.samples
    if "torqueModMult" in engine:
        samples = samples * read_curve(engine, "torqueModMult", draft.report).up_to(base.last_rpm, beyond=1)
    for key in ("torqueModIntake", "torqueModExhaust"):
        if key in engine:
            added = read_curve(engine, key, draft.report)
            samples = samples + added.up_to(base.last_rpm, beyond=added.samples[-1])
    return Curve(samples, base.knots)


def _with_drop_off(curve: Curve, top: int, width: float) -> Curve:
    width = min(max(width, 10), max(top, 10))
    knots = [top + round(share * width) for share, _ in _DROP_OFF]
    fading = np.interp(np.arange(top, knots[-1] + 1), knots, [left for _, left in _DROP_OFF])
    samples = np.concatenate([curve.samples[:top], curve.samples[top] * fading])
    return Curve(samples, [*(rpm for rpm in curve.knots if rpm < top), *knots])


def _friction(unit: Device, rpm: float) -> float:
    return unit.number("friction", 0) + unit.number("dynamicFriction", 0) * RPM * rpm


def _drag(unit: Device, curve: Curve) -> Samples:
    return np.linspace(_friction(unit, 0), _friction(unit, curve.last_rpm), len(curve.samples))


def _net(gross: Curve, unit: Device) -> Curve:
    return Curve(gross.samples - _drag(unit, gross), gross.knots)


def _report_boost(draft: Draft, engine: Device) -> None:
    if boosters := [key for key in _BOOSTERS if engine.get(key)]:
        name = printable(engine.name)
        capacities = "".join(
            f", and raise {printable(child.name)}.{CAPACITY_KEYS[child.type]} with it"
            for child in engine.children.values()
            if child.type in CAPACITY_KEYS
        )
        draft.report.warnings.append(
            f"boost is not modelled. {name} has a {' and a '.join(boosters)}, but gives only its unboosted "
            f"torque. Use --set {name}.torqueScale=FACTOR (1 plus about 0.06 per psi){capacities}"
        )
