"""The one way by which a description's numbers shape a derivation, and a record of what they decided."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from sympy import Expr, Symbol

from halfshaft.model.base.definitions import Substitution, reached_from

Answer = TypeVar("Answer")


@dataclass
class _Decision:
    question: Callable[[], object]
    answer: object = None
    read: list[Expr] = field(default_factory=list)
    rests_on: set[Symbol] | None = None  # worked out when first needed


class Nominal:
    """Puts the description's values into an expression, as exact fractions.

    What changes while running is left as the symbol that names it. Each answer is recorded, so that
    `stands_with` can tell whether other values would have led to the same derivation.
    """

    def __init__(self, constants: Mapping[Symbol, Expr], values: Mapping[Symbol, Expr]) -> None:
        self._constants, self._values = constants, values
        self._put_in = Substitution(constants, values)
        self._decisions: list[_Decision] = []
        self._open: list[_Decision] = []
        self._asked: set[Expr] = set()
        self._is_replaying = False

    def __call__(self, expression: Expr) -> Expr:
        if self._open:
            self._open[-1].read.append(expression)
        elif not self._is_replaying and expression not in self._asked:
            self._asked.add(expression)
            return self.decide(lambda: self(expression))
        return self._put_in(expression)

    def is_zero(self, expression: Expr) -> bool:
        return self.decide(lambda: bool(self(expression).is_zero))

    def is_constant(self, expression: Expr) -> bool:
        return self.decide(lambda: bool(self(expression).is_number))

    def decide(self, question: Callable[[], Answer]) -> Answer:
        """Records the answer alone, and not the numbers that `question` reads, which may then change.

        `question` is asked again later, so it must change nothing and give no notice.
        """
        if self._is_replaying:
            return question()
        self._open.append(decision := _Decision(question))
        try:
            decision.answer = answer = question()
        finally:
            self._open.pop()
        self._decisions.append(decision)
        return answer

    def stands_with(self, changed: Mapping[Symbol, Expr]) -> bool:
        """Whether every answer so far is the same with these values. One thread may ask at a time."""
        own = self._put_in
        self._put_in, self._is_replaying = Substitution(self._constants, {**self._values, **changed}), True
        try:
            for decision in self._decisions:
                if decision.rests_on is None:
                    decision.rests_on = reached_from(decision.read, self._constants)
                if not decision.rests_on.isdisjoint(changed) and decision.question() != decision.answer:
                    return False
            return True
        finally:
            self._put_in, self._is_replaying = own, False
