"""The numbers that a fit looks for, and their bounds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.variables import ANY, FOLLOW, Range
from halfshaft.model.description.description import Description
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.instances.settings import check_own_values, matching, unknown_variable

#: A number, or the name of the unknown that gives it.
Term = float | str
_WIDE = 20  # bounds further apart than this factor are searched by ratios


@dataclass(frozen=True)
class Unknown:
    name: str
    unit: str
    low: float
    high: float
    start: float
    #: The FMU variables that take it in every log. A sensor's delay, or a value for one log, has none.
    variables: tuple[str, ...] = ()

    def value(self, share: float) -> float:
        """The search runs from 0 at the lower bound to 1 at the upper."""
        if self._is_wide:
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + share * (self.high - self.low)
        return min(max(float(value), self.low), self.high)

    def share(self, value: float) -> float:
        if self._is_wide:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def rate(self, value: float) -> float:
        """Of the value by its share."""
        return value * math.log(self.high / self.low) if self._is_wide else self.high - self.low

    @property
    def _is_wide(self) -> bool:
        return 0 < _WIDE * self.low < self.high


class Unknowns:
    """Collects them while a job is checked."""

    def __init__(self) -> None:
        self.by_name: dict[str, Unknown] = {}

    def free(
        self, name: str, bounds: Any, place: Place, fmus: Sequence[Instance], description: Description | None
    ) -> None:
        """A parameter of the model. The `fmus` hold its start value."""
        paths = list(_handed_down(name, description))
        for fmu in fmus:
            settable = fmu.names("parameter") + fmu.names("input")
            if variables := [variable for path in paths for variable in matching(path, settable)]:
                break
        else:
            raise not_settable(name, place, fmus[0])
        for other in self.by_name.values():
            for variable in set(variables).intersection(other.variables):
                raise InputError(place, f"frees {variable}, as {other.name} does; keep one of them")
        self.variable(name, bounds, place, fmu, variables, shared=True)

    def variable(
        self, name: str, bounds: Any, place: Place, fmu: Instance, variables: Sequence[str], shared: bool
    ) -> None:
        for variable in variables:
            declared = fmu.variables[variable]
            if declared.type != "Real":
                raise InputError(
                    place, "is a whole number, which cannot be fitted; try its values with --set"
                )
            low, high = checked_bounds(bounds, place, declared.range)
            check_own_values(place, low, high, fmu, variable)
        start = fmu[variables[0]]
        if start == FOLLOW and low >= 0:
            start = (low + high) / 2
        elif not low <= start <= high:
            notices.warning(
                located(place, f"is {start:g} in the model, outside its bounds; starting at the nearer")
            )
        start = min(max(start, low), high)
        self.by_name[name] = Unknown(name, declared.unit, low, high, start, tuple(variables) * shared)

    def seconds(self, name: str, given: Any, place: Place, allowed: Range = ANY) -> Term:
        """A sensor's delay or lag."""
        if not is_bounds(given):
            if not _is_number(given) or given not in allowed:
                raise InputError(
                    place, f"is {given!r}; it must be {allowed}, in seconds, or bounds such as [0, 2]"
                )
            return float(given)
        low, high = checked_bounds(given, place, allowed)
        self.by_name[name] = Unknown(name, "s", low, high, (low + high) / 2)
        return name


def is_bounds(given: Any) -> bool:
    return isinstance(given, list | tuple | np.ndarray)


def checked_bounds(given: Any, place: Place, allowed: Range) -> tuple[float, float]:
    if not (is_bounds(given) and len(given) == 2 and all(map(_is_number, given))):
        raise InputError(place, f"is {given!r}; it must be two finite bounds, such as [1200, 1800]")
    low, high = map(float, given)
    if not 0 < high - low < math.inf:
        raise InputError(place, f"has the bounds {low:g} and {high:g}; the first must be the lower")
    for bound in (low, high):
        if bound not in allowed:
            raise InputError(place, f"has the bound {bound:g}; it must be {allowed}")
    return low, high


def not_settable(name: str, place: Place, fmu: Instance) -> InputError:
    if name in fmu:
        return InputError(place, "is an output; only parameters and inputs can be set or fitted")
    if entries := fmu.starting(f"{name}["):
        return InputError(place, f"is a list; name its entries, such as {entries[0]}")
    cause = unknown_variable(Place(key=name), fmu).cause
    return InputError(place, f"{cause}. If the description leaves it out, give it a value there")


def resolved(term: Term, values: Mapping[str, float]) -> float:
    return values[term] if isinstance(term, str) else term


def _handed_down(name: str, description: Description | None) -> Iterable[str]:
    """A subsystem's parameter stands for those of its components that take it."""
    for path in description.handed_down.get(name, [name]) if description else [name]:
        yield from [path] if path == name else _handed_down(path, description)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < math.inf
