"""Converts a map by speed and torque from the units that the maps of engines, motors and gears come in."""

import math
import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.tables.units import UnitError, converted, is_kind, same_unit
from halfshaft.model.description.readers.maps.sheet import LOST, POWER, Samples, tell_holes
from halfshaft.model.language.parameters import Grid

_RPM = math.pi / 30
_HEATING_VALUE = 43e6  # J/kg, only to tell which unit is plausible
_BEST_EFFICIENCY = (0.17, 0.58)  # of any engine; narrower than the ratio between g/s and kg/h
_LEAST_EFFICIENCY = 0.7  # of gears, in the middle of their map

_USUAL = ("g/s", "kg/h", "kg/s", "g/kWh")


def in_units_of(samples: Samples, parameter: Grid, density: float | None, place: Place) -> Samples:
    """A map over other axes than speed and torque is taken as it stands."""
    if parameter.units[:2] != ("rpm", "N.m") or not len(samples.points):
        return samples
    points = samples.points.copy()
    for axis, name in enumerate(("speed", "torque")):
        try:
            points[:, axis] = converted(
                points[:, axis], samples.units[axis] or parameter.units[axis], parameter.units[axis]
            )
        except UnitError as error:
            raise InputError(place, f"its {name} {error}") from None
    samples = replace(samples, points=points)
    if parameter.units[2] == "kg/s":
        return _fuel(_by_mass(samples, density, place), place)
    if parameter.key == "lossMap":
        return _loss(samples, place)
    return _efficiency(samples, place) if parameter.key == "efficiencyMap" else samples


def _kept(samples: Samples, keep: NDArray[np.bool_], values: NDArray[np.float64]) -> Samples:
    return replace(
        samples, points=np.column_stack([samples.points[:, :2], values])[keep], lines=samples.lines[keep]
    )


def _by_mass(samples: Samples, density: float | None, place: Place) -> Samples:
    if not (density and is_kind(samples.units[2], "m3/s")):
        return samples
    notices.warning(
        located(place, f"the fuel is in {samples.units[2]}; weighed by fuelDensity, {density:g} kg/m³")
    )
    rates = density * converted(samples.points[:, 2], samples.units[2], "m3/s")
    return replace(_kept(samples, np.isfinite(rates), rates), units=[*samples.units[:2], "kg/s"])


def _fuel(samples: Samples, place: Place) -> Samples:
    rpm, torque, values = samples.points.T
    power = rpm * _RPM * torque

    def rate(unit: str) -> NDArray[np.float64]:
        if is_kind(unit, "kg/s"):
            return converted(values, unit, "kg/s")
        if is_kind(unit, "kg/J"):
            return converted(values * power, unit, "kg/J")
        raise InputError(place, f"its fuel is in {unit}; give it in one of {', '.join(_USUAL)} or the like")

    def best(unit: str) -> float:
        burning = rate(unit) > 0
        return float(np.max(power[burning] / rate(unit)[burning], initial=0)) / _HEATING_VALUE

    def is_plausible(unit: str) -> bool:
        return _BEST_EFFICIENCY[0] < best(unit) < _BEST_EFFICIENCY[1]

    unit = samples.units[2]
    if not unit:
        plausible = list(filter(is_plausible, _USUAL))
        if len(plausible) != 1:
            raise InputError(
                place, f"states no unit for its fuel; put one of {', '.join(_USUAL)} in its heading or corner"
            )
        unit = plausible[0]
        notices.warning(
            located(
                place,
                f"the fuel has no unit; it is taken as {unit}, for a best efficiency of {best(unit):.0%}",
            )
        )
    elif not is_plausible(unit):
        notices.warning(
            located(place, f"in {unit}, the engine's best efficiency is {best(unit):.1%}; check the units")
        )
    # Fuel per work says nothing where there is no work, and a 0 there is filler.
    return _kept(samples, is_kind(unit, "kg/s") | ((power > 0) & (values != 0)), rate(unit))


def _loss(samples: Samples, place: Place) -> Samples:
    """A torque, from a torque, a power or an efficiency."""
    rpm, torque, values = samples.points.T
    unit = samples.units[2]
    if is_kind(unit, "W"):
        turns = rpm != 0
        return _kept(samples, turns, converted(values, unit, "W") / np.where(turns, rpm * _RPM, 1))
    if same_unit(unit, "%") or (
        same_unit(unit, "") and re.search(r"eff|\beta\b", samples.name, re.IGNORECASE)
    ):
        shares = values / 100 if same_unit(unit, "%") or np.median(values) > 1 else values
        loaded = (torque != 0) & (shares != 0)  # with no power there is no efficiency
        lost = np.where(torque > 0, 1 - shares, 1 - 1 / np.where(loaded, shares, 1))
        return _kept(samples, loaded, torque * lost)
    is_unsaid = same_unit(unit, "") and not re.search(LOST, samples.name, re.IGNORECASE)
    if is_unsaid and any(values.max() <= whole < np.median(values) / _LEAST_EFFICIENCY for whole in (1, 100)):
        cause = "has values with no unit that may be efficiencies; put `efficiency` or `loss` in their heading, or in a grid's corner"
        raise InputError(place, cause)
    try:
        return _kept(samples, np.isfinite(values), converted(values, unit or "N.m", "N.m"))
    except UnitError:
        raise InputError(
            place, f"has its losses in {unit}; give a torque, a power or an efficiency"
        ) from None


def _efficiency(samples: Samples, place: Place) -> Samples:
    rpm, torque, values = samples.points.T
    unit, is_motoring = samples.units[2], (rpm > 0) & (torque > 0)
    if is_kind(unit, "W"):
        shaft, given = rpm * _RPM * torque, converted(values, unit, "W")
        drawn = shaft + given if re.search("loss|verlust", samples.name, re.IGNORECASE) else abs(given)
        values = np.divide(shaft, drawn, out=np.zeros(len(shaft)), where=(given != 0) & (drawn != 0))
    elif same_unit(unit, "%"):
        values = values / 100
    elif not same_unit(unit, "") or re.search(
        f"^(?!.*(eff|eta)).*({POWER}|power)", samples.name, re.IGNORECASE
    ):
        cause = f"has its values in {unit or 'no unit'}; give an efficiency, or an electric power or a loss in W or kW"
        raise InputError(place, cause)
    elif np.median(values[values != 0] if values.any() else values) > 1:
        notices.warning(located(place, "the efficiencies are above 1, so they are taken as per cent"))
        values = values / 100
    if (rpm < 0).any() or (torque < 0).any():
        remark = "points at negative speed or torque are left out; the motor loses there what it does motoring forwards"
        notices.warning(located(place, remark))
    # With no power there is no efficiency, and a 0 elsewhere is filler.
    tell_holes(place.file, samples.lines[is_motoring & (values == 0)], "has 0 for a value")
    return _kept(samples, is_motoring & (values != 0), values)
