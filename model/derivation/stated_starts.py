"""Settles the starting values that components state for one shaft or node, whatever their order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from sympy import Add, Expr, S

from halfshaft.model.derivation.kinematics import Kinematics
from halfshaft.model.derivation.nominal import Nominal
from halfshaft.model.description.description import Description
from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.primitives import Statement

_ROUNDING = 1e-3  # relative: speeds that were worked out by hand through a ratio agree this well


def _given(statements: Mapping[str, Statement]) -> dict[Port, Expr]:
    """The starts that are a component's own key, unlike an engine's idle or a wheel's rolling."""
    return {
        port: speed
        for name, statement in statements.items()
        for port, speed in statement.initial_speeds.items()
        if speed in statement.parameters.values() and speed.name.startswith(f"{name}.")
    }


def stated_starts(graph: Graph, statements: Mapping[str, Statement]) -> Iterator[tuple[int, Expr]]:
    """One for each shaft. Joined capacities share their heat or charge, unless a boundary holds their node."""
    given, asked = _given(statements), defaultdict(list)
    for name in sorted(statements):
        for port, speed in statements[name].initial_speeds.items():
            capacity = Add(*(each.value for each in statements[name].inertias if each.port == port))
            asked[graph.shaft_of[port]].append((port, speed, capacity))
    for shaft, requests in asked.items():
        ports, speeds, capacities = zip(*requests, strict=True)
        if len(requests) == 1 or graph.is_mechanical(ports[0]):
            yield shaft, next((given[port] for port in ports if port in given), speeds[0])
        elif S.Zero in capacities:
            yield shaft, speeds[capacities.index(S.Zero)]
        else:
            yield shaft, Add(*(speed * capacity for _, speed, capacity in requests)) / Add(*capacities)


def refuse_conflicting_starts(
    description: Description,
    graph: Graph,
    kinematics: Kinematics,
    statements: Mapping[str, Statement],
    nominal: Nominal,
) -> None:
    """Among the speeds that the description itself gives to shafts that are joined or geared."""
    given = [
        (speed, kinematics.jacobian({port: S.One}))
        for port, speed in _given(statements).items()
        if graph.is_mechanical(port)
    ]

    def unmet() -> list[str]:
        """Those that the nearest motion which the gears allow does not have."""
        import numpy as np

        known = [(s, row) for s, row in given if row and all(nominal(w).is_number for w in row.values())]
        columns = sorted({column for _, row in known for column in row})
        rows = np.array([[float(nominal(row.get(c, S.Zero))) for c in columns] for _, row in known])
        asked = np.array([float(nominal(speed)) for speed, _ in known])
        if not asked.any():
            return []
        errors = abs(rows @ np.linalg.lstsq(rows, asked)[0] - asked)
        rounding = 1e-9 * abs(asked).max()
        if (errors <= _ROUNDING * abs(asked) + rounding).all():
            return []
        return sorted(speed.name for (speed, _), error in zip(known, errors, strict=True) if error > rounding)

    if given[1:] and (names := nominal.decide(unmet)):
        cause = f"conflicts with {' and '.join(names[1:])}, since their shafts turn together; make them agree, or leave one out"
        raise description.error(names[0], cause)
