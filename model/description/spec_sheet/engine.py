"""A petrol or diesel engine from its power and size, by mean effective pressures and piston speeds."""

import math
from dataclasses import dataclass

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.model.description.spec_sheet.calibration import Calibration
from halfshaft.model.description.spec_sheet.draft import Draft, Estimate, given_or, rounded
from halfshaft.model.description.spec_sheet.sheet import LITRE, Sheet, refusal
from halfshaft.model.description.spec_sheet.unit import Unit, within

_TRUCK = 6000  # kg; a heavier vehicle has a diesel, of a truck's size
_TRUCK_POWER_PER_LITRE, _TRUCK_CYLINDERS = 28e3, 6  # W
_CYLINDERS = (0.3, 1), (0.6, 2), (1.3, 3), (2.7, 4), (4, 6), (math.inf, 8)  # up to so many litres, so many
_USUAL_STROKE = 0.086  # m
_MOST_NATURAL_POWER = 70e3  # W for each litre; few petrol engines give more with no boost
_MOST_NATURAL_PRESSURE = 14.5e5  # Pa, the same for the mean effective pressure at peak torque
_NATURAL_PRESSURE = 11.3e5  # Pa at peak power, with no boost
_PEAK_PRESSURE = {
    False: 13e5,
    True: 23e5,
}  # Pa at peak torque, with no boost and with it, for an engine's size
_IDLE_PRESSURE = 8e5  # Pa at full throttle and idle speed, where there is no boost yet
_NATURAL_PISTON_SPEED, _BOOSTED_PISTON_SPEED = (16, 23), 16  # m/s at peak power
_DIESEL_RPM = 4000  # at peak power, with the usual stroke; a larger cylinder needs longer to burn
_SLOWEST_BOOSTED_RPM, _FASTEST_RPM = 5500, 9000  # at peak power
_RISE = 1.04, 1.6  # the peak torque over that at peak power
_REDLINE, _TORQUE_AT_REDLINE = 1.1, 0.86  # of those at peak power
_MOST_IDLE_LOAD = 0.02  # N·m that a converter takes at idle, for each kg of the vehicle
_STOP_DELAY, _STARTER_PRESSURE = 1, 8e5  # s, and Pa of mean effective pressure
_HEATING_VALUE = 43e6  # J/kg
_KNOCK_REFERENCE, _KNOCK_RANGE = (
    75e3,
    (48e3, 160e3),
)  # W for each litre; the range is that of the certified cars
_FULL_LOAD_PENALTY = 0.33  # between those of two measured engines: the Cruze's 0.32 and a Mazda's 0.34
#: A diesel's efficiency, penalty, friction pressure, idle power and cold fuel, as `Calibration` has a petrol engine's.
_DIESEL_LINE = 0.46, 0.1, 115e3, 150e3, 0.1
_WALL_EXPONENT = 0.15  # of the bore, in a diesel's efficiency; a larger cylinder loses less heat
_DIESEL_FUEL = {"heatingValue": 42.8e6, "fuelDensity": 835, "carbonDioxide": 3.16}


@dataclass(frozen=True)
class _Breed:
    power_per_litre: float  # W
    rise: float  # the peak torque over that at peak power
    plateau: tuple[float, float]  # where the torque peaks, as shares of the speed of peak power
    stall: float  # a converter's stall speed, as the same share


_NATURAL = _Breed(58e3, 1.1, (0.6, 0.78), 0.38)
_BOOSTED = _Breed(88e3, 1.22, (0.3, 0.75), 0.42)
_DIESEL = _Breed(55e3, 1.33, (0.44, 0.65), 0.55)


def add_engine(draft: Draft, sheet: Sheet, constants: Calibration) -> Unit:
    is_truck = sheet.mass > _TRUCK
    is_diesel = draft.assume(sheet.fuel, "diesel" if is_truck else "petrol", "{}") == "diesel"
    is_boosted = draft.assume(sheet.turbo, *_boost(sheet, is_diesel))
    breed = _DIESEL if is_diesel and is_boosted else _BOOSTED if is_boosted else _NATURAL
    usual = _TRUCK_POWER_PER_LITRE if is_truck else breed.power_per_litre
    usual /= 2 if is_diesel and not is_boosted else 1
    needed = max(sheet.power / usual, 4 * math.pi * (sheet.torque or 0) / _PEAK_PRESSURE[is_boosted] / LITRE)
    litres = sheet.displacement / LITRE if sheet.displacement else rounded(needed, 2)
    swept = draft.assume(sheet.displacement, litres * LITRE, f"{litres:g} L")
    cylinders = draft.assume(sheet.cylinders, _cylinders(swept, is_truck), "{} cylinders")
    stroke = (4 / math.pi * swept / cylinders) ** (1 / 3)  # equal to the bore

    rated = _rated_speed(sheet, swept, stroke, is_diesel, is_boosted)
    peak = sheet.torque or breed.rise * sheet.power / rated
    draft.assume(sheet.torque, peak, "{:.0f} N·m")
    # More cylinders run smoothly at a lower speed.
    idle = 780 if is_diesel else within(700 * (4 / cylinders) ** 0.2, 550, 1000)
    idle = round(min(idle, 0.3 * rated / RPM), -1) * RPM
    curve = _torque_curve(sheet.power, peak, swept, idle, rated, breed)
    draft.add(
        "engine",
        "combustionEngine",
        displacement=given_or(sheet.displacement, swept, "from the power"),
        cylinders=given_or(sheet.cylinders, cylinders),
        torqueCurve=Estimate([[round(at / RPM), torque] for at, torque in curve], "from the power", 4),
        idleRpm=Estimate(idle / RPM),
        redlineRpm=Estimate(round(curve[-1][0] / RPM)),
        inertia=Estimate(0.11 * litres**0.75 * (stroke / _USUAL_STROKE) ** 2 * (1.3 if is_diesel else 1)),
        **_fuel_keys(constants, is_diesel, sheet.power / litres, swept, stroke),
        **_stop_start(draft, sheet, idle, swept),
    )
    stall = max(breed.stall * rated, 2.5 * idle)
    stall_torque = float(np.interp(stall, [at for at, _ in curve], [torque for _, torque in curve]))
    # A tighter converter would creep through a light brake.
    stall = max(stall, idle * math.sqrt(stall_torque / (_MOST_IDLE_LOAD * sheet.mass)))
    return Unit("engine.shaft", peak, rated, _REDLINE * rated, (stall, stall_torque))


def _boost(sheet: Sheet, is_diesel: bool) -> tuple[bool, str]:
    swept = sheet.displacement or sheet.power / _NATURAL.power_per_litre * LITRE
    if is_diesel:
        is_boosted = True
    elif sheet.torque:
        is_boosted = 4 * math.pi * sheet.torque / swept > _MOST_NATURAL_PRESSURE
    else:
        is_boosted = sheet.power * LITRE / swept > _MOST_NATURAL_POWER
    return is_boosted, "a turbo" if is_boosted else "no turbo"


def _cylinders(swept: float, is_truck: bool) -> int:
    if is_truck:
        return _TRUCK_CYLINDERS
    return next(count for litres, count in _CYLINDERS if swept <= litres * LITRE)


def _rated_speed(sheet: Sheet, swept: float, stroke: float, is_diesel: bool, is_boosted: bool) -> float:
    per_piston_speed = math.pi / stroke
    if is_diesel:
        speed = _DIESEL_RPM * RPM * within((_USUAL_STROKE / stroke) ** 1.5, 0.45, 1)
    elif is_boosted:
        speed = max(_BOOSTED_PISTON_SPEED * per_piston_speed, _SLOWEST_BOOSTED_RPM * RPM)
    else:
        least, most = (each * per_piston_speed for each in _NATURAL_PISTON_SPEED)
        speed = within(4 * math.pi * sheet.power / (_NATURAL_PRESSURE * swept), least, most)
    speed = min(speed, _FASTEST_RPM * RPM)
    if sheet.torque:
        speed = within(speed, *(rise * sheet.power / sheet.torque for rise in _RISE))
        if speed * stroke / math.pi > 30:
            cause = f"is {sheet.torque:.4g} N.m, so the peak power would take {speed / RPM:.0f} rpm, which its pistons cannot bear"
            raise refusal("torque", cause)
    return round(speed / RPM, -1) * RPM


def _torque_curve(
    power: float, peak: float, swept: float, idle: float, rated: float, breed: _Breed
) -> list[tuple[float, float]]:
    at_rated = power / rated
    # From a later end, the line down to the rated point would pass above the peak power.
    end = min(breed.plateau[1], 2 - peak / at_rated) * rated
    start = min(max(breed.plateau[0] * rated, 1.6 * idle), 0.9 * end)
    at_idle = min(_IDLE_PRESSURE * swept / (4 * math.pi), 0.75 * peak)
    # With no boost the torque rises early and then flattens.
    knee = (idle + start) / 2, at_idle + (0.7 if breed is _NATURAL else 0.5) * (peak - at_idle)
    redline = round(_REDLINE * rated / RPM, -1) * RPM
    return [(idle, at_idle), knee, (start, peak), (end, peak), (rated, at_rated), (redline, _TORQUE_AT_REDLINE * at_rated)]  # fmt: skip


def _fuel_keys(
    constants: Calibration, is_diesel: bool, per_litre: float, swept: float, stroke: float
) -> dict[str, Estimate]:
    pistons = swept / stroke  # m²
    if is_diesel:
        efficiency, penalty, friction, idling, cold = _DIESEL_LINE
        efficiency *= (stroke / _USUAL_STROKE) ** _WALL_EXPONENT
    else:
        knock = (within(per_litre, *_KNOCK_RANGE) / _KNOCK_REFERENCE) ** constants.knock_exponent
        efficiency, penalty = constants.indicated_efficiency / knock, _FULL_LOAD_PENALTY
        friction, idling, cold = constants.friction_pressure, constants.idle_power, constants.cold_fuel
    return {
        "frictionPressure": Estimate(friction, "for the drag"),
        "indicatedEfficiency": Estimate(efficiency, "at no load"),
        "fullLoadPenalty": Estimate(penalty),
        "idleFuelRate": Estimate(idling * pistons / (efficiency * _HEATING_VALUE), "from the pistons' area"),
        "coldFuel": Estimate(cold),
        **({key: Estimate(value, "for diesel") for key, value in _DIESEL_FUEL.items()} if is_diesel else {}),
    }


def _stop_start(draft: Draft, sheet: Sheet, idle: float, swept: float) -> dict[str, Estimate]:
    if not draft.assume(sheet.stop_start, False, "no stop-start"):
        return {}
    return {
        "stopDelay": Estimate(_STOP_DELAY, "for stop-start"),
        "stallRpm": Estimate(0.4 * idle / RPM),
        "starterTorque": Estimate(_STARTER_PRESSURE * swept / (4 * math.pi)),
    }
