"""The present values of what a manifest names: ratios, shift points and a power unit's limits."""

from halfshaft.model.manifest import Gearbox, PowerUnit
from halfshaft.validation.running.instances.instance import Instance


def ratios(fmu: Instance, gearbox: Gearbox | None) -> list[float]:
    """Of the forward gears. They may leave out a final drive."""
    return [fmu[name] for name in gearbox.ratios] if gearbox else []


def gearing(fmu: Instance, gearbox: Gearbox | None) -> float:
    """The gearbox's input speed over the power unit's, which a primary drive makes other than 1."""
    return abs(fmu.get(gearbox.gearing, 1)) if gearbox else 1.0


def start_in(fmu: Instance, gear: int) -> None:
    """Or as near as can be: InitialGear is shared, so it must suit a gearbox with fewer gears too."""
    gear = min([gear, *(len(box.ratios) for box in fmu.manifest.gearboxes.values() if box.ratios)])
    if fmu["InitialGear"] != gear:
        fmu["InitialGear"] = gear


def shift_points(fmu: Instance, gearbox: Gearbox, gear: int) -> tuple[float, float] | None:
    """The power unit's rpm at which full throttle leaves a gear, downwards and upwards, if that is stated."""
    if not (schedule := gearbox.schedule):
        return None
    redline = redline_rpm(fmu, fmu.manifest.power_unit)
    down, up = (
        fmu[by_gear[:gear][-1]] if by_gear else fmu.get(share) * redline
        for by_gear, share in ((schedule.down_rpm, schedule.down_at), (schedule.up_rpm, schedule.up_at))
    )
    return (down, up) if min(down, up) >= 0 else None


def rated_torque(fmu: Instance, unit: PowerUnit) -> float:
    """N·m."""
    return max((fmu[name] for name in unit.torques), default=0.0) * fmu.get(unit.torque_scale, 1)


def redline_rpm(fmu: Instance, unit: PowerUnit | None) -> float:
    """0 if it has none."""
    return fmu.get(unit.redline_rpm) if unit else 0.0
