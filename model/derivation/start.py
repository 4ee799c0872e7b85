"""Finds the initial free speeds from what the components ask for."""

from collections.abc import Mapping

from sympy import Add, Expr, S, Symbol

from halfshaft.model.base.definitions import Substitution
from halfshaft.model.base.linear import solve
from halfshaft.model.derivation.kinematics import Kinematics
from halfshaft.model.derivation.stated_starts import stated_starts
from halfshaft.model.derivation.suited_start import suited
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.graph import Graph
from halfshaft.model.language.parts import PowerUnit


def initial_speeds(graph: Graph, kinematics: Kinematics, parts: Mapping[str, Equations]) -> dict[int, Expr]:
    """By free shaft.

    Gears come first, then housings at rest, then stated speeds (the free shafts' first), then rows that start
    without slip, then fallbacks.
    A shaft that none of these fixes is at rest, or in a vehicle suits the clutches that are closed.
    """
    statements = {name: m.statement for name, m in parts.items()}
    suits = all(
        any(m.component.plays(role) for m in parts.values()) for role in ("wheel", "commandedFriction")
    )
    rank = {shaft: position for position, shaft in enumerate(kinematics.free)}
    stated = sorted(stated_starts(graph, statements), key=lambda request: rank.get(request[0], len(rank)))
    closed = [row for statement in statements.values() for row in statement.rows if row.starts_closed]

    wishes: list[tuple[dict[int, Expr], Expr]] = [(equation, S.Zero) for equation in kinematics.equations]
    roots = {kinematics.root(shaft)[0] for shaft, _ in stated}
    mounts = [shaft for shaft in sorted(graph.housings) if kinematics.root(shaft)[0] not in roots]
    wishes += [({shaft: S.One}, S.Zero) for shaft in mounts]
    wishes += [({shaft: S.One}, speed) for shaft, speed in stated]
    wishes += [(kinematics.by_shaft(row.terms), S.Zero) for row in closed]
    spare = [request for name in sorted(statements) for request in statements[name].spare_speeds.items()]
    wishes += [({graph.shaft_of[port]: S.One}, speed) for port, speed in spare]
    wishes += [({shaft: S.One}, S.Zero) for shaft in kinematics.free]
    resting = len(wishes) - len(kinematics.free)
    granted = kinematics.independent([terms for terms, _ in wishes])

    unled = _unled_units(parts) if suits else {}
    loose: dict[
        Symbol, Expr
    ] = {}  # stand-ins for the wishes that are to suit the clutches, with those wishes
    unknown, equations = [Symbol(f"$start{shaft}") for shaft in range(len(graph.shafts))], []
    for position in granted:
        terms, value = wishes[position]
        if suits and (position >= resting or value.has(*unled)):
            stand_in = Symbol(f"$loose{position}")
            loose[stand_in], value = value, stand_in
        equation = {unknown[shaft]: weight for shaft, weight in terms.items()}
        equations.append(equation if value == S.Zero else equation | {value: -S.One})
    solution = {s: Add(*(w * x for x, w in terms.items())) for s, terms in solve(equations, unknown).items()}
    resolved = Substitution(solution, {})
    if not loose:
        return {shaft: resolved(unknown[shaft]) for shaft in kinematics.free}

    speeds = dict(enumerate(map(resolved, unknown)))
    found = suited(parts, kinematics, speeds, list(loose))
    for stand_in, wish in loose.items():
        for signal in wish.free_symbols & unled.keys():  # an engine still has its say: it may have to idle
            unled[signal].statement.definitions[signal], found[stand_in] = found[stand_in], wish
    return {shaft: speeds[shaft].xreplace(found) for shaft in kinematics.free}


def _unled_units(parts: Mapping[str, Equations]) -> dict[Symbol, Equations]:
    """The power units that no gearbox tells a `startSpeed`, by that signal."""
    units = [PowerUnit(m) for m in parts.values() if m.component.plays("powerUnit")]
    read = {
        unit.m: unit.m.statement.signals.get("startSpeed")
        for unit in units
        if unit.has("signal", "startSpeed")
    }
    return {each[0]: m for m, each in read.items() if each and m.statement.definitions[each[0]].is_zero}
