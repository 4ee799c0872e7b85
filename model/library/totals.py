"""Finds the components that share one of the car's outputs, so that the last of them can state it."""

from collections.abc import Sequence

from sympy import Add, Expr

from halfshaft.model.language.component import Component
from halfshaft.model.language.equations import Equations


def up_to(m: Equations, kin: Sequence[Component]) -> list[Equations]:
    """Those of `kin` that have stated their equations, and then `m`, which is one of them."""
    names = [each.name for each in kin]
    return [m.other(name) for name in names[: names.index(m.name) + 1]]


def is_last(m: Equations, kin: Sequence[Component]) -> bool:
    return kin[-1] is m.component


def total(parts: list[Equations], signal: str) -> Expr:
    """The sum of what those parts have published under that name."""
    return Add(
        *(each.statement.published[signal].value for each in parts if signal in each.statement.published)
    )
