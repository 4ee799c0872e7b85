"""Which values to try: a grid or a seeded random sample, and the FMU variables that take them."""

import itertools
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.language.parameters import shown
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.instances.settings import (
    check_own_values,
    matching,
    number_at,
    variables_named,
)

#: One value for each axis.
Variant = tuple[float, ...]

MAX_VARIANTS = 1_000_000
_USUAL_COUNT = 5
_TYPES = ".diffType"
_SYNTAX = "write a list 1,2,3, a range LOW:HIGH, or a range with a count LOW:HIGH:COUNT"


@dataclass(frozen=True)
class Axis:
    name: str  # of a variable, or of several by way of *
    values: Sequence[float]
    is_range: bool = False  # the values are evenly spaced, and those between them are meant too
    is_continuous: bool = False  # a sample may fall anywhere between the ends
    types: Sequence[str] = ()  # of a differential. It is built with them all, and the values are its modes

    def shown(self, value: float) -> float | str:
        return self.types[int(value)] if self.types else value


def axis_of(name: str, values: str | Iterable[float | str]) -> Axis:
    place = Place("--vary", key=name)
    if name.endswith(_TYPES):
        words = (
            values.split(",") if isinstance(values, str) else values if isinstance(values, Iterable) else ()
        )
        types = list(dict.fromkeys(str(word).strip() for word in words))
        if not types[1:]:
            raise InputError(place, f"is {shown(values)}; give two types or more, as in open,lsd")
        return Axis(name, list(map(float, range(len(types)))), types=types)
    if not isinstance(values, str):
        listed = list(values) if isinstance(values, Iterable) else [values]
        if not listed:
            raise InputError(place, "has no values; give one or more numbers")
        return Axis(name, list(dict.fromkeys(number_at(place, value) for value in listed)))
    if ":" not in values:
        return axis_of(name, [_parsed(place, word) for word in values.split(",")])
    low, high, *rest = (_parsed(place, word) for word in values.split(":"))
    count = rest[0] if rest else _USUAL_COUNT
    if rest[1:]:
        raise InputError(place, f"is {shown(values)}; {_SYNTAX}")
    if count % 1 or not 2 <= count <= MAX_VARIANTS:
        cause = (
            f"has the count {count:g}; in LOW:HIGH:COUNT it must be a whole number from 2 to {MAX_VARIANTS}"
        )
        raise InputError(place, cause)
    last = int(count) - 1
    points = (_rounded(low * ((last - i) / last) + high * (i / last)) for i in range(last + 1))
    return Axis(name, list(dict.fromkeys(points)), is_range=True, is_continuous=not rest)


def _parsed(place: Place, word: str) -> float:
    try:
        return number_at(place, float(word))
    except ValueError:
        choice = (
            ". A choice changes the equations, so sweep once for each with --set" * word.strip().isalpha()
        )
        raise InputError(place, f"has {shown(word.strip())}, which is no number; {_SYNTAX}{choice}") from None


def _rounded(value: float) -> float:
    """To the digits that the table holds, so that a row can be run again from what it says."""
    return float(f"{value:.10g}") + 0.0


def check_count(axes: Sequence[Axis], samples: int | None) -> None:
    if not axes:
        raise InputError(Place("--vary"), "nothing is varied; give one or more, as gearbox.finalDrive=3:5:11")
    if samples is not None and not 1 <= samples <= MAX_VARIANTS:
        raise InputError(Place(key="--samples"), f"is {samples}; it must be from 1 to {MAX_VARIANTS}")
    if samples is None and (size := math.prod(len(axis.values) for axis in axes)) > MAX_VARIANTS:
        cause = f"the grid has {size} variants, and the limit is {MAX_VARIANTS}; take --samples of it"
        raise InputError(Place("--vary"), cause)


def targets_of(axes: Sequence[Axis], fmu: Instance) -> dict[str, list[str]]:
    """By axis, the parameters or inputs that it sets."""
    targets: dict[str, list[str]] = {}
    for axis in axes:
        place = Place("--vary", key=axis.name)
        names = _modes(axis, fmu) if axis.types else variables_named(axis.name, fmu, "--vary")
        if twice := set(names).intersection(itertools.chain(*targets.values())):
            raise InputError(place, f"varies {min(twice)} a second time; vary it once")
        spans = [(min(axis.values), max(axis.values))] if axis.is_range else [(v, v) for v in axis.values]
        for name, (low, high) in itertools.product(names, spans):
            check_own_values(place, low, high, fmu, name)
        targets[axis.name] = names
    return targets


def _modes(axis: Axis, fmu: Instance) -> list[str]:
    modes = {name + _TYPES: each.mode for name, each in fmu.manifest.differentials.items()}
    return [modes[name] for name in matching(axis.name, list(modes))]


def variants_of(
    axes: Sequence[Axis], whole: Mapping[str, bool], samples: int | None, seed: int
) -> list[Variant]:
    """The last axis of a grid runs fastest. A longer sample starts with the shorter one of the same seed."""
    axes = [_in_whole_numbers(axis) if whole[axis.name] else axis for axis in axes]
    if samples is None:
        return list(itertools.product(*(axis.values for axis in axes)))
    draw = random.Random(int(seed)).random  # the one method whose sequence Python promises to keep
    return [tuple(_at(axis, draw()) for axis in axes) for _ in range(samples)]


def _in_whole_numbers(axis: Axis) -> Axis:
    if not axis.is_range and (broken := [value for value in axis.values if value % 1]):
        raise InputError(Place("--vary", key=axis.name), f"has {broken[0]:g}; it takes whole numbers")
    values = list(dict.fromkeys(map(round, axis.values)))
    if axis.is_continuous and max(values) - min(values) < MAX_VARIANTS:
        values = list(range(min(values), max(values) + 1))
    return Axis(axis.name, list(map(float, values)))


def _at(axis: Axis, share: float) -> float:
    if axis.is_continuous:
        return _rounded(axis.values[0] * (1 - share) + axis.values[-1] * share)
    return axis.values[int(share * len(axis.values))]
