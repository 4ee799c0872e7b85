"""Starts the shafts that nothing else starts so that no closed clutch or brake slips.

Which are closed is known only in the FMU, from the first commands of a user's own controller.
"""

from collections.abc import Iterator, Mapping

from sympy import Add, Expr, S, Symbol

from halfshaft.model.base.definitions import Substitution, reached_from
from halfshaft.model.derivation.kinematics import Kinematics
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import all_of, greater, maximum, select
from halfshaft.model.language.primitives import Row, speed_after, speed_of, torque_into

_DEPENDENT = 1e-9  # what is left of a slip that earlier elements have already fixed is less than this


def suited(
    parts: Mapping[str, Equations], kinematics: Kinematics, speeds: Mapping[int, Expr], loose: list[Symbol]
) -> dict[Symbol, Expr]:
    """`speeds` gives each shaft's in terms of the `loose` ones, which start from 0.

    Each closed element in turn moves them as little as it can, and only in ways that keep the earlier ones closed.
    """
    values: list[Expr] = [S.Zero] * len(loose)
    freedom = [
        [S(int(one == other)) for other in loose] for one in loose
    ]  # projects onto the moves that are left
    for m, row, is_closed in _elements(parts, speeds, loose):
        slip = Add(*(weight * speeds[shaft] for shaft, weight in kinematics.by_shaft(row.terms).items()))
        slopes = [slip.diff(each) for each in loose]
        way = [m.let(f"start:way{i}", _dot(line, slopes)) for i, line in enumerate(freedom)]
        size = m.let("start:size", _dot(way, slopes))
        gain = m.let(
            "start:gain",
            select(all_of(is_closed, greater(size, _DEPENDENT)), 1 / maximum(size, _DEPENDENT), 0),
        )
        error = m.let("start:slip", slip.xreplace(dict(zip(loose, values, strict=True))))
        for i, line in enumerate(freedom):
            values[i] = m.let(f"start:speed{i}", values[i] - gain * way[i] * error)
            line[:] = (
                m.let(f"start:freedom{i}-{j}", each - gain * way[i] * way[j]) for j, each in enumerate(line)
            )
    return dict(zip(loose, values, strict=True))


def _dot(left: list[Expr], right: list[Expr]) -> Expr:
    return Add(*(a * b for a, b in zip(left, right, strict=True)))


def _elements(
    parts: Mapping[str, Equations], speeds: Mapping[int, Expr], loose: list[Symbol]
) -> Iterator[tuple[Equations, Row, Expr]]:
    """The commanded ones, and then the launch devices, which bring the engine along. Each with whether it is closed."""
    graph, statements = next(iter(parts.values())).graph, [m.statement for m in parts.values()]
    named = {symbol: value for each in statements for symbol, value in each.definitions.items()}
    named |= {
        s: state.initial for each in statements for state in each.states for s in (state.before, state.after)
    }
    # A command may look at the very speeds that are sought. For this it sees them at rest.
    sought = [port for port, shaft in graph.shaft_of.items() if speeds[shaft].has(*loose)]
    unknown = {symbol: S.Zero for port in sought for symbol in (speed_of(port), speed_after(port))}
    unknown |= {torque_into(port): S.Zero for port in graph.shaft_of}
    for m in (m for m in parts.values() if m.component.plays("commandedFriction")):
        command = m.statement.signals["command"][0]
        looking = {
            s: named[s]
            for s in reached_from([command], named) & named.keys()
            if reached_from([s], named) & unknown.keys()
        }
        yield m, m.statement.rows[0], greater(Substitution(looking, unknown)(command), 0)
    for m in (m for m in parts.values() if m.component.plays("clutch") and m.statement.rows):
        yield m, m.statement.rows[-1], S.One
