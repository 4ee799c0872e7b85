"""Converts a map by speed and torque from the units that engine and motor maps come in."""

import math
import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.description.readers.maps.sheet import SPEED, TORQUE, Samples
from halfshaft.model.language.parameters import Grid, shown

_RPM = math.pi / 30
_POUND, _POUND_FOOT, _HORSEPOWER = 0.45359237, 1.3558179483, 745.69987
_HEATING_VALUE = 43e6  # J/kg, only to tell which unit is plausible
_BEST_EFFICIENCY = (0.17, 0.58)  # of any engine; narrower than the ratio between g/s and kg/h

_RATES = {"g/s": 1e-3, "kg/h": 1 / 3600, "kg/s": 1.0, "g/h": 1e-3 / 3600, "mg/s": 1e-6, "g/min": 1e-3 / 60, "lb/h": _POUND / 3600}  # fmt: skip
_SPECIFIC = {"g/kWh": 1e-3 / 3.6e6, "kg/kWh": 1 / 3.6e6, "lb/hph": _POUND / _HORSEPOWER / 3600}  # kg/J
_USUAL = ("g/s", "kg/h", "kg/s", "g/kWh")
_KNOWN_AXIS_UNITS = re.compile(
    r"|-|n[\s.·*_-]?m|rpm|rad/s(ec)?|(1|r|rev|u)/min|lbf?[\s.·*_-]?ft|ft[\s.·*_-]?lb[fs]?"
)


def in_units_of(samples: Samples, parameter: Grid, place: Place) -> Samples:
    """A map over other axes than speed and torque is taken as it stands."""
    if parameter.units[:2] != ("rpm", "N.m") or not len(samples.points):
        return samples
    speed, torque, _ = (heading.lower() for heading in samples.headings)
    for heading in () if samples.is_grid else samples.headings[:2]:
        stated = re.search(r"[\[(]([^\])]*)[\])]$", heading)
        if stated and not _KNOWN_AXIS_UNITS.fullmatch(stated[1].strip().lower()):
            raise InputError(
                place,
                f"has the column {shown(heading)}; give speed in rpm or rad/s, and torque in N·m or lb·ft",
            )
    factors = [
        1 / _RPM if re.search(r"rad[/_ ]?s", speed) else 1,
        _POUND_FOOT if re.search(r"lbf?.?ft|ft.?lb", torque) else 1,
        1,
    ]
    samples = replace(samples, points=samples.points * factors)
    if parameter.units[2] == "kg/s":
        return _fuel(samples, place)
    return _efficiency(samples, place) if parameter.key == "efficiencyMap" else samples


def _kept(samples: Samples, keep: NDArray[np.bool_], values: NDArray[np.float64]) -> Samples:
    return replace(
        samples, points=np.column_stack([samples.points[:, :2], values])[keep], lines=samples.lines[keep]
    )


def _fuel(samples: Samples, place: Place) -> Samples:
    rpm, torque, values = samples.points.T
    power = rpm * _RPM * torque

    def rate(unit: str) -> NDArray[np.float64]:
        return np.asarray(values * (_RATES[unit] if unit in _RATES else _SPECIFIC[unit] * power))

    def best(unit: str) -> float:
        burning = rate(unit) > 0
        return float(np.max(power[burning] / rate(unit)[burning], initial=0)) / _HEATING_VALUE

    def is_plausible(unit: str) -> bool:
        return _BEST_EFFICIENCY[0] < best(unit) < _BEST_EFFICIENCY[1]

    unit = _stated_fuel_unit(samples.headings[2], place)
    if unit is None:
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
    return _kept(
        samples, np.full(len(power), True) if unit in _RATES else (power > 0) & (values != 0), rate(unit)
    )


def _stated_fuel_unit(heading: str, place: Place) -> str | None:
    text = TORQUE.sub(" ", SPEED.sub(" ", heading)).lower()
    text = re.sub(
        r"(?<![a-z])(k?g)(?:ps|_(?=s|h|kw))",
        lambda found: f"{found[1]}/{'s' * found[0].endswith('ps')}",
        text,
    )
    text = re.sub(r"/\(?(kw|hp)[\s.·*/-]?h", r"/\1h", text).replace("/hr", "/h").replace("/sec", "/s")
    for unit in (*_RATES, *_SPECIFIC):
        if re.search(rf"(?<![a-zµ]){unit.lower()}(?![a-z/])", text):
            return unit
    if re.search(r"[a-z3³]/[a-z]|%|eff", text):
        raise InputError(
            place,
            f"has the heading {shown(heading)}; give the fuel in one of {', '.join([*_RATES, *_SPECIFIC])}",
        )
    return None


def _efficiency(samples: Samples, place: Place) -> Samples:
    rpm, torque, values = samples.points.T
    if "%" in samples.headings[2]:
        values = values / 100
    elif np.median(values[values != 0] if values.any() else values) > 1:
        notices.warning(located(place, "the efficiencies are above 1, so they are taken as per cent"))
        values = values / 100
    if (rpm < 0).any() or (torque < 0).any():
        remark = "points at negative speed or torque are left out; the motor loses there what it does motoring forwards"
        notices.warning(located(place, remark))
    # With no power there is no efficiency, and a 0 elsewhere is filler.
    return _kept(samples, (rpm > 0) & (torque > 0) & (values != 0), values)
