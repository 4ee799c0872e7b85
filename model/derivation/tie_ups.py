"""Which clutches and brakes, closed together, leave the wheels no way to roll."""

from collections.abc import Callable
from functools import cache

from sympy import Expr, S

from halfshaft.model.base.linear import independent
from halfshaft.model.derivation.derive import Model
from halfshaft.model.language.graph import Port
from halfshaft.model.language.primitives import Terms


def holding_test(model: Model) -> Callable[[frozenset[str]], bool]:
    """Tells that for any set of friction elements, by name. A spring counts as rigid."""
    kinematics, statements = model.kinematics, model.statements

    def vector(terms: Terms) -> dict[int, Expr]:
        return kinematics.numeric(kinematics.jacobian(terms))

    @cache
    def holds(closed: frozenset[str]) -> bool:
        hub, *others = (Port(name, model.components[name].flanges[0].name) for name in model.wheels)
        rigid = [*closed, *(name for name, each in model.components.items() if each.plays("spring"))]
        ties = [vector(row.terms) for name in rigid for row in statements[name].rows[:1]]
        ties += [vector({other: S.One, hub: -S.One}) for other in others]
        return len(ties) not in independent([*ties, vector({hub: S.One})])

    return holds
