"""What a run must record to be drawn. It is apart from the plots, which are slow to import."""

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.handling import MOTIONS
from halfshaft.validation.analysis.shifts import shift_variables

#: Each input's label.
PEDALS = {"Throttle": "throttle", "Brake": "brake", "Handbrake": "handbrake", "ClutchPedal": "clutch pedal"}


def drawn(manifest: Manifest) -> list[str]:
    """The variables that the overview reads. The FMU may lack some."""
    names = ["Speed", "Gear", "Grade", *PEDALS, *shift_variables(manifest), *manifest.shafts.values()]
    names += [wheel.speed for wheel in manifest.wheels.values()]
    names += [name for unit in manifest.power_units.values() for name in (unit.speed, unit.torque)]
    names += [
        name for each in manifest.frictions.values() for name in (each.torque, each.temperature, each.grip)
    ]
    names += [
        name for each in manifest.converters.values() for name in (each.turbine_speed, each.turbine_torque)
    ]
    for box in manifest.drive_gearboxes.values():
        names += [box.gear, box.ratio, box.asked_speed, box.gearing]
    if manifest.cornering:
        names += MOTIONS
        for name, differential in manifest.differentials.items():
            lock = manifest.frictions[name]
            names += [differential.mode, lock.slip, lock.torque, lock.capacity]
        names += [name for wheel in manifest.wheels.values() for name in (wheel.torque, wheel.used_grip)]
    if not manifest.wheels:
        names += [*(f"{name}.torque" for name in manifest.components), *manifest.account.lost.values()]
    return [name for name in dict.fromkeys(names) if name]
