"""Finds the operations that only one side of a choice needs, so that the step can skip them.

CasADi works out both sides of every choice. A drivetrain's conditions hold for many substeps, so a processor
foresees a branch on one, and neither waits for it nor runs the side that is not taken.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from halfshaft.codegen.values import BOTH, CHOICE, COMPARISONS, DIFFERENCE, EITHER, Value

_CHEAP = {*COMPARISONS.values(), DIFFERENCE}
_WORTH_A_BRANCH = 2  # operations on one side
_DEEPEST = 30  # C promises 127 levels of blocks, and an `if` with its braces is two

#: The sides that enclose a value, outermost first: the number of a choice, and whether its condition holds.
Scope = tuple[tuple[int, bool], ...]
#: That of the work which is only needed while some mode is not its usual one.
BUSY: Scope = ((-1, True),)
#: For the first operand and each further one, the side on which it is needed.
_SIDES = {CHOICE: (None, True, False), BOTH: (None, True), EITHER: (None, False)}


class Branches:
    """Where each value is worked out. Each comes after those that it reads. The `idle` ones may go in `BUSY`."""

    def __init__(self, values: Sequence[Value], stored: Collection[int], idle: Collection[int]) -> None:
        self._values, self._stored, self._idle = values, stored, idle
        self._choices = {number for number, value in enumerate(values) if value.form in _SIDES}
        if self._choices:
            self._place()
            sizes: Counter[tuple[int, bool]] = Counter()
            for scope, members in self.members.items():
                sizes.update(dict.fromkeys(scope, len(members)))
            self._choices = {number for (number, _), size in sizes.items() if size >= _WORTH_A_BRANCH}
        self._place()

    def _place(self) -> None:
        """Each value goes in the innermost scope that holds all its uses."""
        #: The operations of each scope, each after those that it reads.
        self.members: dict[Scope, list[int]] = defaultdict(list)
        #: Those that each side works out for itself, such as a map's comparisons, which all its rows share.
        self.repeated: set[int] = set()
        #: For each value, the scope of each of its uses.
        self.uses: list[list[Scope]] = [[] for _ in self._values]
        for number in self._stored:
            self.uses[number].append(())
        for number in reversed(range(len(self._values))):
            value, scopes = self._values[number], self.uses[number]
            if not (scopes and value.operands):
                continue
            home = scopes[0] if len(scopes) == 1 else _enclosing(scopes)
            if home not in scopes and value.form in _CHEAP and any(map(self._is_leaf, value.operands)):
                self.repeated.add(number)
                for read in value.operands:
                    self.uses[read] += [] if self._is_leaf(read) else [home] * len(scopes)
                continue
            if not home and number in self._idle:
                home = BUSY
            self.members[home].append(number)
            for read, scope in self._reads(number, home):
                self.uses[read].append(scope)
        for members in self.members.values():
            members.reverse()

    def _is_leaf(self, number: int) -> bool:
        return not self._values[number].operands

    def _reads(self, number: int, home: Scope) -> Iterable[tuple[int, Scope]]:
        form, operands, _ = self._values[number]
        if not self.branches_at(number, home):
            return [(read, home) for read in operands]
        scopes = (home if side is None else (*home, (number, side)) for side in _SIDES[form])
        return zip(operands, scopes, strict=True)

    def branches_at(self, number: int, scope: Scope) -> bool:
        return number in self._choices and len(scope) < _DEEPEST


def _enclosing(scopes: Collection[Scope]) -> Scope:
    """What the first and the last in order begin with, all do."""
    if not (least := min(scopes)):
        return least
    sides = zip(least, max(scopes), strict=False)
    return tuple(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], sides))
