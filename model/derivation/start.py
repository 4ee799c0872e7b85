"""Finds the initial free speeds from what the components ask for."""

from collections.abc import Mapping

from sympy import Add, Expr, S, Symbol

from halfshaft.model.base.definitions import Substitution
from halfshaft.model.base.linear import solve
from halfshaft.model.derivation.kinematics import Kinematics
from halfshaft.model.language.graph import Graph
from halfshaft.model.language.primitives import Statement


def initial_speeds(
    graph: Graph, kinematics: Kinematics, statements: Mapping[str, Statement]
) -> dict[int, Expr]:
    """By free shaft.

    Gears come first, then stated speeds (the free shafts' first), then rows that start without slip, then
    fallbacks. A shaft that none of these fixes is at rest.
    """
    rank = {shaft: position for position, shaft in enumerate(kinematics.free)}
    stated = [
        (graph.shaft_of[p], speed) for s in statements.values() for p, speed in s.initial_speeds.items()
    ]
    stated.sort(key=lambda request: rank.get(request[0], len(rank)))
    closed = [row for statement in statements.values() for row in statement.rows if row.starts_closed]

    wishes: list[tuple[dict[int, Expr], Expr]] = [(equation, S.Zero) for equation in kinematics.equations]
    wishes += [({shaft: S.One}, speed) for shaft, speed in stated]
    wishes += [(kinematics.by_shaft(row.terms), S.Zero) for row in closed]
    spare = [request for statement in statements.values() for request in statement.spare_speeds.items()]
    wishes += [({graph.shaft_of[port]: S.One}, speed) for port, speed in spare]
    wishes += [({shaft: S.One}, S.Zero) for shaft in kinematics.free]
    granted = kinematics.independent([terms for terms, _ in wishes])

    unknown = [Symbol(f"$start{shaft}") for shaft in range(len(graph.shafts))]
    equations = []
    for terms, value in (wishes[position] for position in granted):
        equation = {unknown[shaft]: weight for shaft, weight in terms.items()}
        equations.append(equation if value == S.Zero else equation | {value: -S.One})
    solution = {s: Add(*(w * x for x, w in terms.items())) for s, terms in solve(equations, unknown).items()}
    resolved = Substitution(solution, {})
    return {shaft: resolved(unknown[shaft]) for shaft in kinematics.free}
