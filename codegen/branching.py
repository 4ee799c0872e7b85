"""Finds the operations that only one side of a choice needs, so that the step can skip them.

CasADi works out both sides of every choice. A drivetrain's conditions hold for many substeps, so a processor
foresees a branch on one, and neither waits for it nor runs the side that is not taken.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

NAME = re.compile(r"\bv\d+\b")
_SELECT = re.compile(r"\((v\d+)\?(v\d+):(v\d+|0)\)")
_LOGIC = re.compile(r"\((v\d+)(&&|\|\|)(v\d+)\)")
_CHEAP = re.compile(r"\((v\d+)(?:<|<=|==|-)(v\d+)\)")
_WORTH_A_BRANCH = 2  # operations on one side
_DEEPEST = 30  # C promises 127 levels of blocks, and an `if` with its braces is two

#: The sides that enclose a value, outermost first: the name of a choice, and whether its condition holds.
Scope = tuple[tuple[str, bool], ...]


class Choice(NamedTuple):
    condition: str
    chosen: str
    otherwise: str


class Branches:
    """Where each value is worked out. `values` are C expressions by name, each after those that it reads."""

    def __init__(self, values: Mapping[str, str], stored: Collection[str]) -> None:
        self._values, self._stored = values, stored
        self.choices = {name: choice for name, value in values.items() if (choice := _as_choice(value))}
        self._place()
        sizes = Counter(side for scope, names in self.members.items() for side in scope * len(names))
        worthy = {name for (name, _), size in sizes.items() if size >= _WORTH_A_BRANCH}
        self.choices = {name: choice for name, choice in self.choices.items() if name in worthy}
        self._place()

    def is_load(self, name: str) -> bool:
        """Or a number."""
        return not NAME.search(self._values[name])

    def _place(self) -> None:
        """Each value goes in the innermost scope that holds all its uses."""
        #: The values of each scope, each after those that it reads.
        self.members: dict[Scope, list[str]] = defaultdict(list)
        #: Those that each side works out for itself, such as a map's comparisons, which all its rows share.
        self.repeated: set[str] = set()
        uses: dict[str, set[Scope]] = defaultdict(set, {name: {()} for name in self._stored})
        for name in reversed(list(self._values)):
            if not (scopes := uses.get(name)):
                continue
            home = _enclosing(scopes)
            if self.is_load(name):
                self.members[()] += [name] * (() in scopes)
                continue
            if home not in scopes and self._is_cheap(name):
                self.repeated.add(name)
            else:
                self.members[home].append(name)
            for read, scope in self._reads(name, home):
                if not (name in self.repeated and self.is_load(read)):
                    uses[read].add(scope)
        for names in self.members.values():
            names.reverse()

    def _is_cheap(self, name: str) -> bool:
        operands = _CHEAP.fullmatch(self._values[name])
        return operands is not None and any(map(self.is_load, operands.groups()))

    def _reads(self, name: str, home: Scope) -> Iterator[tuple[str, Scope]]:
        if not self.branches_at(name, home):
            parts = [(self._values[name], home)]
        else:
            condition, chosen, otherwise = self.choices[name]
            parts = [(condition, home), (chosen, (*home, (name, True))), (otherwise, (*home, (name, False)))]
        return ((read, scope) for text, scope in parts for read in NAME.findall(text))

    def branches_at(self, name: str, scope: Scope) -> bool:
        return name in self.choices and len(scope) < _DEEPEST


def _as_choice(value: str) -> Choice | None:
    if select := _SELECT.fullmatch(value):
        return Choice(*select.groups())
    if logic := _LOGIC.fullmatch(value):
        first, operator, second = logic.groups()
        return Choice(first, f"!!{second}", "0") if operator == "&&" else Choice(first, "1", f"!!{second}")
    return None


def _enclosing(scopes: Collection[Scope]) -> Scope:
    """What the first and the last in order begin with, all do."""
    sides = zip(min(scopes), max(scopes), strict=False)
    return tuple(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], sides))
