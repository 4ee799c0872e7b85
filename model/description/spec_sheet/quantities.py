"""Reads a spec sheet's values as people type them, and refuses those that no road vehicle has."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.tables import cells
from halfshaft.model.base.tables.units import UnitError, converted

_LONGEST = 200  # characters of a value
_QUANTITY = re.compile(r"(?P<number>[+-]?[\d.,][\d.,'’\s]*(?:[eE][+-]?\d+)?)[\s-]*(?P<unit>.*)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_TIRE_SIZE = re.compile(
    r"(?:P|LT)?\s*(\d{3})\s*/\s*(\d{2})\s*(?:Z?RF?|-)\s*(\d{2}(?:\.5)?)(?:C|LT)?(?:\s.*)?", re.IGNORECASE
)
#: A count as spec sheets word it, such as V6 or 8-speed.
_COUNT = re.compile(r"(?:[VILWH]-?)?(\d+)(?:[\s-]*(?:speed|cylinders?))?", re.IGNORECASE)
_SPELLINGS = {
    "ci": "in3",
    "cui": "in3",
    "cuin": "in3",
    "cu in": "in3",
    "ccm": "cc",
    "sq ft": "ft2",
    "lb.-ft.": "lb-ft",
}
_INCH = 0.0254  # m
_ROLLING = 0.97  # of the unloaded radius; the tread shortens in the contact patch


@dataclass(frozen=True)
class Quantity:
    unit: str  # of a bare number, and of the limits
    least: float
    most: float
    accepted: str  # the limits, as a reader would say them

    def read(self, key: str, value: object) -> float:
        number, unit = _split(key, value)
        try:
            amount = float(converted(np.array([number]), unit or self.unit, self.unit)[0])
        except UnitError as error:
            raise InputError(Place(key=key), str(error)) from None
        if not self.least <= amount <= self.most:
            stated = f"{number:g} {unit or self.unit}".strip()
            raise InputError(Place(key=key), f"is {stated}; it must be {self.accepted}")
        return amount

    def read_all(self, key: str, values: object) -> list[float]:
        return [self.read(key, each) for each in listed(key, values)]


POWER = Quantity("W", 2e3, 2e6, 'from 2 to 2000 kW, as in "150 kW" or "203 hp"')
TORQUE = Quantity("N.m", 5, 10e3, 'from 5 to 10000 N.m, as in "250 Nm" or "184 lb-ft"')
DISPLACEMENT = Quantity("m3", 5e-5, 0.03, 'from 0.05 to 30 litres, as in "2.5 L" or "1998 cc"')
BATTERY = Quantity("J", 3.6e6, 7.2e9, 'from 1 to 2000 kWh, as in "60 kWh"')
MASS = Quantity("kg", 100, 100e3, 'from 100 kg to 100 t, as in "1500 kg" or "3300 lb"')
TEST_WEIGHT = Quantity("lb", 220, 220e3, "from 220 to 220000 lb")
SPEED = Quantity("m/s", 5, 140, 'from 18 to 500 km/h, as in "160 km/h" or "100 mph"')
AREA = Quantity("m2", 0.3, 15, "from 0.3 to 15 m²")
DRAG_COEFFICIENT = Quantity("", 0.05, 1.5, "from 0.05 to 1.5")
RADIUS = Quantity("m", 0.1, 0.8, 'a radius from 0.1 to 0.8 m, or a size such as "225/45R17"')
RATIO = Quantity("", 0.2, 40, "a ratio from 0.2 to 40")
RPM_PER_MPH = Quantity("", 10, 400, "from 10 to 400")
COEFFICIENT = Quantity("", -1e5, 1e5, "a finite number")


def is_absent(value: object) -> bool:
    """An empty cell of a table arrives as NaN or as empty text."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, Real) and math.isnan(value))


def counted(value: object) -> str | None:
    """The digits of text that words a count."""
    found = _COUNT.fullmatch(value.strip()[:_LONGEST]) if isinstance(value, str) else None
    return found[1] if found else None


def whole(key: str, value: object, most: int) -> int:
    number, unit = _split(key, counted(value) or value)
    if unit or not (number.is_integer() and 1 <= number <= most):
        raise InputError(Place(key=key), f"is {value}; it must be a whole number from 1 to {most}")
    return int(number)


def choice(key: str, value: object, words: Mapping[str, Iterable[str]]) -> str:
    """`words` holds each choice with its other names."""
    typed = re.sub(r"[\s_]+", "-", str(value).strip().lower())[:_LONGEST]
    for word, others in words.items():
        if typed in (word, *others):
            return word
    raise InputError(Place(key=key), f"is {typed!r}; {suggest(typed, words)}")


def flag(key: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_ | Real) or value not in (0, 1):
        raise InputError(Place(key=key), f"is {value!r}; it must be True, False or None")
    return bool(value)


def listed(key: str, values: object) -> list[object]:
    """A list, one number, or text such as "3.5, 2.1" or "3,5; 2,1"."""
    if isinstance(values, str):
        text = values[: 10 * _LONGEST].strip("[]() ")
        return [*(text.split(";") if ";" in text else text.replace(",", " ").split())]
    if isinstance(values, Mapping | set):
        raise InputError(Place(key=key), "has no order; it must be a list of numbers")
    return list(values) if isinstance(values, Iterable) else [values]


def tire_radius(key: str, value: object) -> float:
    if size := _TIRE_SIZE.fullmatch(str(value).strip()[:_LONGEST]):
        width, aspect, rim = map(float, size.groups())
        value = round(_ROLLING * (rim * _INCH / 2 + width / 1000 * aspect / 100), 4)
    elif isinstance(value, str) and "/" in value:
        raise InputError(Place(key=key), f"is {value[:40]!r}; it must be {RADIUS.accepted}")
    return RADIUS.read(key, value)


def _split(key: str, value: object) -> tuple[float, str]:
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value), ""
    text = str(value).strip().replace("−", "-")
    if len(text) <= _LONGEST and (found := _QUANTITY.fullmatch(text)):
        number = found["number"].strip()
        # "3,625 lb" has thousands, and "2,5 L" decimals.
        mark = "." if _THOUSANDS.fullmatch(number) else cells.decimal_mark([number]) or "."
        try:
            return float(cells.numbers(number, mark)[0]), _SPELLINGS.get(found["unit"].lower(), found["unit"])
        except cells.CellError as error:
            raise InputError(Place(key=key), error.cause) from None
    raise InputError(Place(key=key), f"is {text[:40]!r}; it must be a number, with its unit if it has one")
