"""Runs a user's own component, and turns the slips that are easy to make there into located errors."""

import traceback
from collections.abc import Iterator, Mapping
from types import FunctionType

from sympy import Add, Basic, Expr, Mul, Pow, Symbol

from halfshaft.model.base.definitions import reached_from
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.derivation.wiring import solved_symbols
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.graph import Graph
from halfshaft.model.language.operations import OPERATIONS
from halfshaft.model.language.primitives import Statement


def located_in(file: str, error: Exception) -> InputError:
    """An exception from the user's Python, at the last line of `file` that it passed through."""
    lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == file]
    place = Place(file, lines[-1] if lines else getattr(error, "lineno", None))
    return InputError(place, f"{type(error).__name__}: {error}")


def state_equations(m: Equations) -> None:
    try:
        m.component.equations(m)
        m.finish()
    except Exception as error:
        if m.component.is_built_in() or isinstance(error, InputError):
            raise
        raise located_in(source_of(m).file, error) from error


def check_statements(graph: Graph, parts: Mapping[str, Equations]) -> None:
    """Call it once the signals are wired. Our own components are held to the same rules by the tests."""
    definitions = {s: value for m in parts.values() for s, value in m.statement.definitions.items()}
    solved = solved_symbols(graph, parts)
    for m in parts.values():
        if not m.component.is_built_in():
            for slip in _slips(m.statement, definitions, solved):
                raise InputError(source_of(m), f"in the equations of {m.component.type}, {slip}")


def source_of(m: Equations) -> Place:
    method = type(m.component).equations
    return (
        Place(method.__code__.co_filename, method.__code__.co_firstlineno)
        if isinstance(method, FunctionType)
        else Place()
    )


def _slips(statement: Statement, definitions: Mapping[Symbol, Expr], solved: set[Symbol]) -> Iterator[str]:
    for state in statement.states:
        if state.update is None:
            yield f"the state {state.name} has no update; give its rate with m.der, or set its .update"

    early = [value for torque in statement.torques for value in (torque.value, torque.slope)]
    early += [v for r in statement.rows for v in (r.lower, r.upper, r.compliance, r.bias, *r.terms.values())]
    early += [weight for relation in statement.relations for weight in relation.terms.values()]
    for symbol in sorted(reached_from(early, definitions) & solved, key=str):
        yield (
            f"a torque, bound or ratio uses {symbol}, which is known only after the substep; "
            "use m.speed, or carry it to the next substep in an m.state"
        )

    inertias = [inertia.value for inertia in statement.inertias]
    for symbol in sorted(
        reached_from(inertias, definitions) - {*definitions, *statement.parameters.values()}, key=str
    ):
        yield f"an inertia uses {symbol}; it may depend on parameters only"

    others = [
        *statement.definitions.values(),
        *statement.outputs.values(),
        *statement.initial_speeds.values(),
    ]
    others += [value for state in statement.states for value in (state.initial, state.update)]
    waiting = [*early, *inertias, *(value for value in others if isinstance(value, Basic))][::-1]
    seen: set[Basic] = set()  # a part may recur a great many times
    while waiting:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        waiting += node.args[::-1]
        if not _can_be_generated(node):
            yield (
                f"{node} cannot be generated; use + - * / **, comparisons, and the functions of "
                "halfshaft.authoring, such as select, minimum, sin, exp and lookup"
            )


def _can_be_generated(node: Basic) -> bool:
    return bool(node.is_Atom or isinstance(node, Add | Mul | Pow) or node.func in OPERATIONS)
