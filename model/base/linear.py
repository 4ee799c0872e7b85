"""Sparse linear algebra on equations held as {unknown: weight}."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from sympy import QQ, Add, Expr, Matrix, S, cancel
from sympy.polys.matrices import DomainMatrix

Key = TypeVar("Key", bound=Hashable)


def weighted_sum(parts: Iterable[tuple[Expr, Mapping[Key, Expr]]]) -> dict[Key, Expr]:
    """Σ weight · vector, without the entries that cancel."""
    addends: dict[Key, list[Expr]] = {}
    for weight, vector in parts:
        for key, entry in vector.items():
            addends.setdefault(key, []).append(weight * entry)
    sums = {key: Add(*entries) for key, entries in addends.items()}
    return {key: total for key, total in sums.items() if total != S.Zero}


def independent(vectors: Sequence[Mapping[int, Expr]]) -> list[int]:
    """The positions of the vectors that the earlier ones do not span. Entries are rational numbers."""
    rows: dict[int, dict[int, object]] = {}
    for column, vector in enumerate(vectors):
        for row, entry in vector.items():
            if entry != 0:
                rows.setdefault(row, {})[column] = QQ.from_sympy(entry)
    if not rows:
        return []
    return list(DomainMatrix(rows, (max(rows) + 1, len(vectors)), QQ).rref()[1])


def solve(equations: Sequence[Mapping[Key, Expr]], unknowns: Iterable[Key]) -> dict[Key, dict[Key, Expr]]:
    """Solves Σ weight · x = 0 for the unknowns. Each is a sum over the other keys and earlier unknowns.

    A tree solves one unknown at a time, which keeps the results short. Only loops, as in compound
    planetary sets, are inverted.
    """
    open_unknowns, waiting = dict.fromkeys(unknowns), list(equations)
    solution: dict[Key, dict[Key, Expr]] = {}
    while waiting:
        coupled = []
        for equation in waiting:
            found = [key for key in equation if key in open_unknowns]
            if len(found) != 1:
                coupled.append(equation)
                continue
            del open_unknowns[found[0]]
            solution[found[0]] = {
                key: -w / equation[found[0]] for key, w in equation.items() if key != found[0]
            }
        if len(coupled) == len(waiting):
            block = _smallest_loop(coupled, open_unknowns)
            solved = _invert([coupled[index] for index in block], open_unknowns)
            solution |= solved
            open_unknowns = {key: None for key in open_unknowns if key not in solved}
            coupled = [equation for index, equation in enumerate(coupled) if index not in block]
        waiting = coupled
    return solution


def _smallest_loop(equations: Sequence[Mapping[Key, Expr]], unknowns: Mapping[Key, None]) -> list[int]:
    """The positions of the fewest equations that hold no more unknowns than they are many."""
    held = [[key for key in equation if key in unknowns] for equation in equations]
    solved_by: dict[Key, int] = {}

    def assign(index: int, tried: set[Key]) -> bool:
        for key in held[index]:
            if key not in tried:
                tried.add(key)
                if key not in solved_by or assign(solved_by[key], tried):
                    solved_by[key] = index
                    return True
        return False

    def needed_by(index: int) -> list[int]:
        needed = [index]
        for member in needed:
            needed.extend(solved_by[key] for key in held[member] if solved_by[key] not in needed)
        return needed

    for index in range(len(equations)):
        assign(index, set())
    return min(map(needed_by, range(len(equations))), key=len)


def _invert(
    equations: Sequence[Mapping[Key, Expr]], unknowns: Mapping[Key, None]
) -> dict[Key, dict[Key, Expr]]:
    keys = list(dict.fromkeys(key for equation in equations for key in equation))
    inner = [key for key in keys if key in unknowns]
    outer = [key for key in keys if key not in unknowns]
    square = Matrix([[equation.get(key, 0) for key in inner] for equation in equations])
    rest = Matrix(len(equations), len(outer), lambda row, column: equations[row].get(outer[column], 0))
    # The adjugate divides by the determinant alone, never by a pivot that some ratio makes zero.
    weights = (-square.adjugate() * rest / square.det()).applyfunc(cancel)
    return {
        key: {other: weights[row, column] for column, other in enumerate(outer) if weights[row, column] != 0}
        for row, key in enumerate(inner)
    }
