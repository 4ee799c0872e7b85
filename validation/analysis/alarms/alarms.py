"""The alarms of a recorded run."""

from collections.abc import Iterable, Iterator

from halfshaft.validation.analysis.alarms import limits, shifting
from halfshaft.validation.analysis.alarms.alarm import Alarm
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Results

_PEDALS = ("Throttle", "Brake", "Handbrake", "ClutchPedal")
#: The least swings that count as chatter: N·m, of a pedal's travel, and of a gear.
_TORQUE_SWING, _PEDAL_SWING, _GEAR_SWING = 10.0, 0.02, 0.0


def recording(fmu: Instance, names: Iterable[str] | None = (), every: float | None = None) -> Recording:
    """These variables, or all inputs and outputs, and what `alarms` needs. Rows may be up to 0.1 s apart."""
    manifest = fmu.manifest
    needed = ["Speed", "TargetSpeed", *shifting.STEADY, *(f"{n}.gear" for n in manifest.with_role("driver"))]
    needed += [unit.speed for unit in manifest.power_units.values()]
    needed += ["SideSlip", manifest.load_transfer] if manifest.cornering else []
    needed += [store.charge for store in manifest.stores.values()]
    for box in manifest.drive_gearboxes.values():
        needed += [box.gear, box.asked_speed, box.ratio]
    for name, wheel in manifest.wheels.items():
        needed += [wheel.speed, wheel.torque, wheel.slip_ratio, wheel.grip]
        needed += [manifest.frictions[name].capacity] if name in manifest.frictions else []
    watched = {name: least for name, (_, least) in _watched(fmu).items()}
    return Recording(None if names is None else [*names, *needed], every, watched)


def alarms(results: Results, fmu: Instance) -> list[Alarm]:
    """In the order of time. Call it straight after a run with `recording`, while the FMU holds that run's parameters."""
    kinds = (
        limits.overspeeds,
        limits.charges,
        limits.rollovers,
        shifting.slides,
        shifting.hunts,
        shifting.garage_bangs,
        _chatter,
    )
    return sorted((alarm for kind in kinds for alarm in kind(results, fmu)), key=lambda alarm: alarm.time)


def _watched(fmu: Instance) -> dict[str, tuple[str, float]]:
    """Each variable's part and least swing. Causes come before their effects."""
    manifest, driver = fmu.manifest, next(iter(fmu.manifest.with_role("driver")), "")
    watched = {name: (driver or name, _PEDAL_SWING) for name in (*_PEDALS, "GearRequest")}
    watched |= {box.gear: (name, _GEAR_SWING) for name, box in manifest.gearboxes.items()}
    # A differential's capacity follows its load, so it only repeats the half-shafts.
    elements = {name: each for name, each in manifest.frictions.items() if each.kind != "differential"}
    watched |= {each.capacity: (name, _TORQUE_SWING) for name, each in elements.items()}
    watched |= {unit.torque: (name, _TORQUE_SWING) for name, unit in manifest.power_units.items()}
    watched |= {wheel.torque: (name, _TORQUE_SWING) for name, wheel in manifest.wheels.items()}
    return {name: each for name, each in watched.items() if name in fmu}


def _chatter(results: Results, fmu: Instance) -> Iterator[Alarm]:
    """What chatters first shakes all the rest."""
    if results.chatter:
        name, swing = min(results.chatter.items(), key=lambda item: item[1].time)
        unit = " N·m" if fmu.variables[name].unit else ""
        finding = (
            f"{name} chatters from substep to substep, between {swing.low:.4g} and {swing.high:.4g}{unit}"
        )
        yield Alarm("chatter", swing.time, _watched(fmu)[name][0], finding, name in fmu.names("input"))
