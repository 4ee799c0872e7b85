"""How fast one flange turns beside another, through the fixed gears between them."""

from collections.abc import Mapping, Sequence

from sympy import Add, Expr, Mul, S

from halfshaft.model.language.graph import Crossing, Graph
from halfshaft.model.language.primitives import Statement


def gearing(graph: Graph, statements: Mapping[str, Statement], route: Sequence[Crossing]) -> Expr:
    """The speed at the route's start over that at its end, with nothing slipping.

    A ratio that can change while running counts as 1, since it may be 0.
    """
    grounded = _grounded(graph, statements)

    def across(crossing: Crossing) -> Expr:
        into, out = crossing
        statement = statements[into.component]
        for terms in (*(r.terms for r in statement.relations), *(r.terms for r in statement.rows)):
            if {port for port in terms if graph.shaft_of[port] not in grounded} == {into, out}:
                ratio = -terms[out] / terms[into]
                if ratio.free_symbols <= set(statement.parameters.values()):
                    return ratio
        return S.One

    return Mul(*map(across, route))


def straight_gearing(graph: Graph, statements: Mapping[str, Statement], route: Sequence[Crossing]) -> Expr:
    """The same towards a wheel: at the present ratios, and with each differential's outputs turning alike."""
    grounded = _grounded(graph, statements)

    def across(crossing: Crossing) -> Expr:
        into, out = crossing
        statement = statements[into.component]
        for terms in (*(r.terms for r in statement.relations), *(r.terms for r in statement.rows)):
            if into in terms and out in terms:
                turning = (port for port in terms if port != into and graph.shaft_of[port] not in grounded)
                return -Add(*(terms[port] for port in turning)) / terms[into]
        return S.One

    return Mul(*map(across, route))


def _grounded(graph: Graph, statements: Mapping[str, Statement]) -> set[int]:
    ties = (relation.terms for statement in statements.values() for relation in statement.relations)
    return {graph.shaft_of[port] for terms in ties if len(terms) == 1 for port in terms} | graph.housings
