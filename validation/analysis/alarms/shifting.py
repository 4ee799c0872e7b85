"""What a gear can do wrong: drag the wheels into a slide, hunt, or engage with a bang."""

from collections.abc import Iterator

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.model.manifest import Gearbox
from halfshaft.validation.analysis.alarms.alarm import Alarm, gear_is_given
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.ratings import gearing, rated_torque, ratios, redline_rpm
from halfshaft.validation.analysis.rows import row_at, shift_rows, spans
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Results

_SLIDING, _GRIPPING = 0.3, 0.05  # slip ratios: far past a tire's peak, and well short of it
_LEAST_SPEED, _LEAST_SLIDE = 3.0, 0.5  # m/s and s: less is a chirp
_SIDEWAYS = 0.5  # rad of side slip; in such a spin, any wheel is far from the speed that it would roll at
_TOO_LOW = 0.7  # of the redline: a gear that asks for more off the throttle was a choice

_LONGEST_HUNT = 30.0  # s for there, back and there again
_LONGEST_FOLLOWED_HUNT = 10.0  # s, where a driver follows a speed, whose own level also calls for shifts
#: How far each may move and still count as steady.
STEADY = {
    "Throttle": 0.05,
    "Brake": 0.02,
    "Handbrake": 0.02,
    "ClutchPedal": 0.02,
    "Selector": 0,
    "GearRequest": 0,
    "Grade": 0.005,
    "Steer": 0.01,
}
_STEADY_GRIP, _STEADY_ACCELERATION = 0.05, 0.2  # of a tire's friction, and m/s² of a driver's target

_STANDING = 1.0  # rad/s of the wheels
_ENGAGING, _SETTLING = 2.5, 0.4  # s in which the peak comes, and from there to the steady torque
_MOST_OVERSHOOT = 1.3
_UNFELT = 0.03  # of the rated torque in that gear; a clutch that waits for the brake has no steady torque
_REVVING, _MOTOR_REVVING = 1.3, 0.1  # of idle, and of a motor's top speed


def slides(results: Results, fmu: Instance) -> Iterator[Alarm]:
    """The first, for each cause, in which a wheel with no brake on is held back by its half-shaft."""
    manifest, time, found = fmu.manifest, results.time, []
    for name, wheel in manifest.wheels.items():
        if not (wheel.slip_ratio and wheel.torque and manifest.vehicle):
            continue
        speed, slip = results["Speed"], results[wheel.slip_ratio]
        if np.abs(slip).max() < _SLIDING:
            continue
        sliding = (slip * np.sign(speed) < -_SLIDING) & (np.abs(speed) > _LEAST_SPEED)
        sliding &= results[wheel.torque] * speed < 0
        if name in manifest.frictions:
            sliding &= results[manifest.frictions[name].capacity] <= 0
        for start, end in spans(time, sliding):
            if end - start > _LEAST_SLIDE and not _is_sideways(results, row_at(time, start)):
                row = row_at(time, start + _LEAST_SLIDE)
                box = next(iter(manifest.drive_gearboxes), name)
                cause = (
                    f"{box} in gear {results[manifest.gearbox.gear][row]}"
                    if manifest.gearbox
                    else "the drive"
                )
                finding = f"{cause} drags {name} into a slide at {abs(speed[row]) / KMH:.0f} km/h, for {end - start:.1f} s"
                found.append(
                    Alarm("slide", start, box, finding, not _is_too_low(results, fmu, wheel.slip_ratio, row))
                )
    return iter({each.forced: each for each in sorted(found, key=lambda each: -each.time)}.values())


def _is_sideways(results: Results, row: int) -> bool:
    """A slide that begins so is the spin's doing. One that begins before may be its cause."""
    return "SideSlip" in results and bool(abs(results["SideSlip"][row]) > _SIDEWAYS)


def _is_too_low(results: Results, fmu: Instance, slip: str, row: int) -> bool:
    """Whether a controller chose a gear that the road's speed does not suit. Otherwise the road is too slippery."""
    box = fmu.manifest.gearbox
    if box is None or not 0 < results[box.gear][row] < len(box.ratios):
        return False
    gear, speed, ratio = results[box.gear], results["Speed"], ratios(fmu, box)
    rolling = np.flatnonzero(
        ((np.abs(results[slip]) < _GRIPPING) & (speed > _LEAST_SPEED) & (gear > 0))[:row]
    )
    if not rolling.size:
        return False
    last = rolling[-1]
    per_speed = results[box.asked_speed][last] / speed[last] * ratio[gear[row] - 1] / ratio[gear[last] - 1]
    share = (
        per_speed
        * speed[row]
        / gearing(fmu, box)
        / ((redline_rpm(fmu, fmu.manifest.power_unit) or np.inf) * RPM)
    )
    if gear_is_given(results, fmu)[row]:  # an automatic should still have put off a shift that over-revs
        return fmu.manifest.automatic and bool(share > 1)
    return bool(share > _TOO_LOW)


def hunts(results: Results, fmu: Instance) -> Iterator[Alarm]:
    """There, back and there again, while nothing else is asked of the car."""
    is_given = gear_is_given(results, fmu)
    for name, box in fmu.manifest.drive_gearboxes.items():
        gear = results[box.gear]
        rows = shift_rows(gear)
        turns = np.flatnonzero(np.diff(np.sign(gear[rows] - gear[rows - 1])))
        for there, again in zip(rows[turns], rows[turns[1:] + 1], strict=False):
            if not is_given[again] and _is_steady(results, fmu, there - 1, again):
                low, high = gear[there - 1 : again].min(), gear[there - 1 : again].max()
                yield Alarm(
                    "hunting",
                    float(results.time[there]),
                    name,
                    f"{name} hunts between gears {low} and {high}",
                )
                break


def _is_steady(results: Results, fmu: Instance, start: int, end: int) -> bool:
    rows, time = slice(start, end + 1), results.time
    if "TargetSpeed" in results:
        asked = np.diff(results["TargetSpeed"][rows]) / np.diff(time[rows])
        if time[end] - time[start] > _LONGEST_FOLLOWED_HUNT or np.ptp(asked) > _STEADY_ACCELERATION:
            return False
    limits = STEADY | {wheel.grip: _STEADY_GRIP for wheel in fmu.manifest.wheels.values()}
    inputs = limits.keys() & fmu.names("input")
    return time[end] - time[start] < _LONGEST_HUNT and all(
        np.ptp(results[n][rows]) <= limits[n] for n in inputs
    )


def garage_bangs(results: Results, fmu: Instance) -> Iterator[Alarm]:
    """Drive or reverse is selected at rest, and the half-shafts' torque overshoots. The first, for each cause."""
    manifest, found = fmu.manifest, []
    for name, box in manifest.drive_gearboxes.items() if manifest.automatic and manifest.wheels else ():
        way = np.sign(results[box.gear])
        rows = np.flatnonzero((way[1:] != way[:-1]) & (way[1:] != 0)) + 1
        found += [alarm for row in rows if (alarm := _bang(results, fmu, name, box, int(row)))]
    return iter({each.forced: each for each in reversed(found)}.values())


def _bang(results: Results, fmu: Instance, name: str, box: Gearbox, row: int) -> Alarm | None:
    wheels, unit = fmu.manifest.wheels.values(), fmu.manifest.power_unit
    if unit is None or not any(wheel.torque for wheel in wheels):
        return None
    if any(abs(results[wheel.speed][row]) > _STANDING for wheel in wheels):
        return None
    around = results.rows(slice(row, row_at(results.time, results.time[row] + _ENGAGING + _SETTLING) + 1))
    held = {each: STEADY[each] for each in STEADY if each in around} | {box.gear: 0}
    is_held = np.logical_and.accumulate(
        np.all([abs(around[n] - around[n][0]) <= held[n] for n in held], axis=0)
    )
    time, way = around.time[is_held], np.sign(around[box.gear][0])
    torque = way * np.sum([around[wheel.torque][is_held] for wheel in wheels if wheel.torque], axis=0)
    if not (early := int(np.searchsorted(time, time[-1] - _SETTLING))):
        return None
    peak = int(torque[:early].argmax())
    if any(abs(around[wheel.slip_ratio][peak]) > _SLIDING for wheel in wheels if wheel.slip_ratio):
        return None  # spinning wheels shed the converter's torque, so there is no steady value to go by
    steady = max(torque[row_at(time, time[peak] + _SETTLING)], torque[-1], 0)
    unfelt = _UNFELT * rated_torque(fmu, unit) * abs(around[box.ratio][0] if box.ratio else 1)
    if torque[peak] <= max(_MOST_OVERSHOOT * steady, steady + unfelt):
        return None
    idling = _REVVING * fmu.get(unit.idle_rpm) or _MOTOR_REVVING * redline_rpm(fmu, unit)
    revs = bool(unit.speed) and abs(results[unit.speed][row]) > idling * RPM > 0
    finding = f"{name} engages {'drive' if way > 0 else 'reverse'} with a bang: {torque[peak]:,.0f} N·m, against {steady:,.0f} when steady"
    is_pressed = "Throttle" in around and around["Throttle"][0] > 0
    return Alarm("garage bang", float(time[peak]), name, finding, bool(revs or is_pressed))
