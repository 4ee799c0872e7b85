"""Checks the names and the step that a linear model or a step function is asked for."""

from collections.abc import Collection, Iterable

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.variables import Range
from halfshaft.validation.running.instances.settings import matching, number_at

_STEPS = Range(1e-7, 1000)


def chosen(
    option: str, names: str | Iterable[str], accepted: Collection[str], whole: Collection[str] = ()
) -> list[str]:
    """A * matches any text. Those in `whole` hold whole numbers, and are refused."""
    found: list[str] = []
    for name in [names] if isinstance(names, str) else map(str, names):
        place = Place(option, key=name)
        if name in whole:
            raise InputError(place, "is a whole number, which has no derivative; set it beforehand instead")
        if not (matches := matching(name, [each for each in accepted if each not in whole])):
            raise InputError(place, f"is none of the model's {option}; {suggest(name, accepted)}")
        if twice := next((each for each in matches if each in found), None):
            raise InputError(Place(option, key=twice), "is chosen twice; leave one out")
        found += matches
    return found


def checked_step(step: object) -> float:
    return number_at(Place(key="step"), step, _STEPS)
