"""A spec sheet's values in SI, checked against each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from numbers import Real
from typing import Any

from halfshaft.model.base.constants import RPM
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.description.spec_sheet import quantities as q

LITRE, MPH, POUND = 1e-3, 0.44704, 0.45359237  # m³, m/s, kg
_MOST_GEARS, _MOST_CYLINDERS = 18, 16
_POWER_PER_MASS = 2.0, 1500.0  # W/kg: under a road train's, and over a racing car's
_POWER_PER_LITRE = 8e3, 300e3  # W: under an old diesel's, and over any road engine's
_CYLINDER = 0.03 * LITRE, 4 * LITRE
_RATED_RPM = 800, 16_000  # of power over torque, which is a little under the speed of peak power
_ROAD_LOAD = 0.003, 0.3  # of the weight, at 50 mph

_TRANSMISSIONS = {
    "automatic": ("auto",),
    "dual-clutch": ("dct", "dsg"),
    "manual": (),
    "cvt": (),
    "single": (),
}
_DRIVES = {
    "front": ("fwd", "front-wheel-drive"),
    "rear": ("rwd", "rear-wheel-drive"),
    "all": ("awd", "4wd", "4x4", "all-wheel-drive", "four-wheel-drive"),
}
_FUELS = {"petrol": ("gasoline",), "diesel": (), "electric": ()}
_READERS: dict[str, Callable[[str, Any], Any]] = {
    "power": q.POWER.read,
    "torque": q.TORQUE.read,
    "displacement": q.DISPLACEMENT.read,
    "cylinders": partial(q.whole, most=_MOST_CYLINDERS),
    "fuel": partial(q.choice, words=_FUELS),
    "turbo": q.flag,
    "stop_start": q.flag,
    "battery": q.BATTERY.read,
    "transmission": partial(q.choice, words=_TRANSMISSIONS),
    "gears": lambda key, value: value,
    "final_drive": q.RATIO.read,
    "rpm_per_mph": q.RPM_PER_MPH.read,
    "top_speed": q.SPEED.read,
    "drive": partial(q.choice, words=_DRIVES),
    "tire": q.tire_radius,
    "mass": q.MASS.read,
    "epa_test_weight": q.TEST_WEIGHT.read,
    "epa_road_load": q.COEFFICIENT.read_all,
    "wltp_road_load": q.COEFFICIENT.read_all,
    "drag_coefficient": q.DRAG_COEFFICIENT.read,
    "frontal_area": q.AREA.read,
}
_OF_AN_ENGINE = ("displacement", "cylinders", "fuel", "turbo", "stop_start")


@dataclass(frozen=True)
class Sheet:
    """None stands for a value that is not given."""

    power: float
    mass: float
    torque: float | None = None
    displacement: float | None = None
    cylinders: int | None = None
    fuel: str | None = None
    turbo: bool | None = None
    stop_start: bool | None = None
    battery: float | None = None
    transmission: str | None = None
    gears: int | None = None
    ratios: list[float] | None = None
    final_drive: float | None = None
    rpm_per_mph: float | None = None
    top_speed: float | None = None
    drive: str | None = None
    tire: float | None = None  # its rolling radius
    epa_test_weight: float | None = None
    epa_road_load: list[float] | None = None
    wltp_road_load: list[float] | None = None
    drag_coefficient: float | None = None
    frontal_area: float | None = None

    @property
    def top_gearing(self) -> float | None:
        """The power unit's rad/s for each m/s, in top gear."""
        return self.rpm_per_mph and self.rpm_per_mph * RPM / MPH


def read_sheet(typed: Mapping[str, object]) -> Sheet:
    values = {key: _READERS[key](key, value) for key, value in typed.items() if not q.is_absent(value)}
    if "power" not in values:
        raise refusal("power", f"is missing; it must be {q.POWER.accepted}")
    _refuse_both(values, "mass", "epa_test_weight", "the mass")
    if "epa_test_weight" in values:
        values["mass"] = values["epa_test_weight"] * POUND
    if "mass" not in values:
        raise refusal("mass", 'is missing; give it, as in "1500 kg", or the EPA test weight')
    for key in ("wltp_road_load", "drag_coefficient", "frontal_area"):
        _refuse_both(values, key, "epa_road_load", "the road load")
    for key in ("drag_coefficient", "frontal_area"):
        _refuse_both(values, key, "wltp_road_load", "the road load")
    if values.get("fuel") == "electric":
        if "battery" not in values:
            raise refusal(
                "battery", f"is missing, and an electric car needs it; it must be {q.BATTERY.accepted}"
            )
        del values["fuel"]
    if "battery" in values and (engines := [key for key in _OF_AN_ENGINE if key in values]):
        cause = "belongs to an engine, but a battery makes the car electric; for a hybrid, convert the preset hybrid or p2"
        raise refusal(engines[0], cause)
    is_single = "battery" in values or values.get("transmission") == "single"
    values |= _gears(values.pop("gears"), is_single) if "gears" in values else {}
    sheet = Sheet(**values)
    _check_sizes(sheet)
    _check_road_load("epa_road_load", sheet.epa_road_load, 50, sheet.mass / POUND)
    _check_road_load("wltp_road_load", sheet.wltp_road_load, 80, 9.81 * sheet.mass)
    return sheet


def refusal(key: str, cause: str) -> InputError:
    return InputError(Place(key=key), cause)


def remark(key: str, text: str) -> None:
    notices.warning(located(Place(key=key), text))


def _refuse_both(values: Mapping[str, object], key: str, other: str, what: str) -> None:
    if key in values and other in values:
        raise refusal(key, f"states {what} as {other} does; give only one of them")


def _gears(typed: object, is_single: bool) -> dict[str, Any]:
    """A count, or the ratios. A table may write a count as "8.0", so that is a ratio only where one is usual."""
    entries = q.listed("gears", typed)
    if isinstance(typed, str) and not is_single and q.counted(digits := typed.strip().removesuffix(".0")):
        typed = digits
    if isinstance(typed, Real) or q.counted(typed):
        return {"gears": q.whole("gears", typed, _MOST_GEARS)}
    ratios = q.RATIO.read_all("gears", entries)
    if not 1 <= len(ratios) <= _MOST_GEARS:
        raise refusal("gears", f"has {len(ratios)} ratios; it must have 1 to {_MOST_GEARS}")
    if any(high >= low for low, high in pairwise(ratios)):
        raise refusal("gears", f"is {ratios}; the ratios must fall from first gear to top, without reverse")
    return {"gears": len(ratios), "ratios": ratios}


def _check_sizes(sheet: Sheet) -> None:
    power = f"{sheet.power / 1000:.4g} kW"
    least, most = _POWER_PER_MASS
    if not least <= sheet.power / sheet.mass <= most:
        cause = (
            f"is {power} for {sheet.mass:.0f} kg; a road vehicle has {least:g} to {most:g} kW for each tonne"
        )
        raise refusal("power", cause)
    if sheet.displacement:
        litres, (least, most) = f"{sheet.displacement / LITRE:.4g} L", _POWER_PER_LITRE
        if not least <= sheet.power * LITRE / sheet.displacement <= most:
            cause = f"is {litres} for {power}; an engine gives {least / 1000:g} to {most / 1000:g} kW for each litre"
            raise refusal("displacement", cause)
        least, most = _CYLINDER
        if sheet.cylinders and not least <= sheet.displacement / sheet.cylinders <= most:
            cause = f"is {sheet.cylinders} for {litres}; a cylinder has {least / LITRE:g} to {most / LITRE:g} litres"
            raise refusal("cylinders", cause)
    least, most = (sheet.power / (rpm * RPM) for rpm in reversed(_RATED_RPM))
    if sheet.torque and not least <= sheet.torque <= most:
        cause = f"is {sheet.torque:.4g} N.m; with {power} it must be from {least:.0f} to {most:.0f} N.m, at the shaft"
        raise refusal("torque", cause)


def _check_road_load(key: str, terms: list[float] | None, speed: float, weight: float) -> None:
    """`speed` and `weight` are in the units of the terms."""
    if terms is None:
        return
    if len(terms) != 3 or terms[0] < 0 or terms[2] < 0:
        cause = (
            "must be three numbers: the constant, linear and square terms. Only the second may be negative"
        )
        raise refusal(key, cause)
    share, (least, most) = (terms[0] + terms[1] * speed + terms[2] * speed**2) / weight, _ROAD_LOAD
    if not least <= share <= most:
        cause = f"is {share:.1%} of the weight at 80 km/h, and must be {least:.1%} to {most:.0%}; check its units and order"
        raise refusal(key, cause)
