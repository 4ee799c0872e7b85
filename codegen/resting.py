"""Finds the work that a step can do without while its modes are the usual ones, as a gearbox's is between shifts.

A branch skips what one choice alone needs. But a controller's phases share most of their work, and hand some of it
from one kernel to the next.
"""

import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from halfshaft.codegen.values import BOTH, CHOICE, COMPARISONS, EITHER, NOT, Value

_RULES: dict[str, Callable[..., float]] = {
    NOT: operator.not_,
    BOTH: lambda first, second: bool(first and second),
    EITHER: lambda first, second: bool(first or second),
    **dict(zip(COMPARISONS.values(), (operator.lt, operator.le, operator.eq, operator.ne), strict=True)),
}
#: The truth of an operand that settles the whole.
_DECISIVE = {BOTH: False, EITHER: True}


class Resting:
    """One kernel, given the numbers that some places hold while the modes are the usual ones."""

    def __init__(self, values: Sequence[Value], places: Mapping[str, float]) -> None:
        self._values = values
        #: The values that follow from those alone.
        self.known: dict[int, float] = {}
        for number, (form, operands, is_load) in enumerate(values):
            if is_load:
                found = places.get(form)
            else:
                found = self._folded(form, operands) if operands else float(form.strip("()"))
            if found is not None:
                self.known[number] = float(found)

    def needed(self, results: Iterable[int]) -> set[int]:
        """The values that can then still change the results."""
        needed = set(results)
        for number in reversed(range(len(self._values))):
            if number in needed:
                needed.update(self._deciding(*self._values[number][:2]))
        return needed

    def _deciding(self, form: str, operands: Sequence[int]) -> Collection[int]:
        known = self.known
        if form == CHOICE and operands[0] in known:
            return operands[0], operands[1 if known[operands[0]] else 2]
        if form in _DECISIVE:
            return [n for n in operands if n in known and bool(known[n]) == _DECISIVE[form]][:1] or operands
        return operands

    def _folded(self, form: str, operands: Sequence[int]) -> float | None:
        if form != CHOICE and form not in _RULES:
            return None
        given = [self.known.get(each) for each in self._deciding(form, operands)]
        if None in given:
            return None
        return (
            given[-1]
            if form == CHOICE
            else _RULES[form](*given)
            if len(given) == len(operands)
            else _DECISIVE[form]
        )
