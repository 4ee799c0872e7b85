"""The model of one real substep, in as few states as predict it well.

Leaving out what a law remembers of the last substep removes that substep's delay. Mostly nothing shows it.
A controller that takes a difference of speeds would be lost, though, so such a memory stays as a state.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from halfshaft.codegen.derivatives.reduction import Matrix, reading

# Of the peak of an answer to a step, and of a slow pole. Leaving out the memories may cost this much.
_ALLOWED = 5e-3
_SUBSTEPS = 20
# A pole above this is slow: its time constant is ten substeps or more.
_SLOW = 0.9


class Sampled(NamedTuple):
    own: list[int]  # the states that it keeps, and then the inputs
    basis: Matrix  # all states and inputs in terms of those


def fewest_states(
    transition: Matrix, seen: Matrix, start: Sampled, memories: Sequence[int], inputs: int
) -> Sampled:
    """`start` has none of the memories."""
    answer, poles = _answer(transition, seen, inputs), np.linalg.eigvals(transition)
    allowed = _ALLOWED * np.abs(answer).max(axis=0) + 1e-6

    def keeping(kept: Sequence[int]) -> Sampled:
        own, basis = sorted([*start.own, *kept]), np.eye(len(transition))
        basis[:, start.own] = start.basis
        basis[kept] = np.eye(len(transition))[kept]
        return Sampled(own, basis[:, own])

    def error(model: Sampled) -> float:
        """Over what is allowed."""
        moved = (transition @ model.basis)[model.own]
        shown = reading(transition, seen, model.basis, model.own) @ moved
        errors = [(np.abs(_answer(moved, shown, inputs) - answer) / allowed).max(initial=0)]
        for pole in (pole for pole in np.linalg.eigvals(moved) if abs(pole) > _SLOW):
            errors.append(np.abs(poles - pole).min() / (2 * _ALLOWED * abs(pole - 1) + 1e-6))
        return float(max(errors))

    if not memories or (plain := error(start)) <= 1:
        return start
    kept = list(memories)
    limit = max(2 * error(keeping(kept)), 1)
    for memory in memories:
        if error(keeping(fewer := [each for each in kept if each != memory])) <= limit:
            kept = fewer
    return start if plain <= limit else keeping(kept)


def _answer(transition: Matrix, seen: Matrix, inputs: int) -> Matrix:
    """To a step of each input, by substep, output and input."""
    state, rows = np.eye(len(transition))[:, len(transition) - inputs :], []
    for _ in range(_SUBSTEPS):
        rows.append(seen @ state)
        state = transition @ state
    return np.array(rows)
