"""Takes out of a substep's Jacobian the states that follow the others at once.

Those are speeds that a stuck element ties, the twist of a rigid flank in contact, and what a law remembers
of the last substep. However short the substep is, it moves such a state by a finite share of its offset.
All others move in proportion to its length.

A transition here is square: the inputs follow the states, and stay as they are.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

# Of an offset. A state that a substep of no length moves by less is not tied.
_TIED = 1e-3
# Of a memory in a very short substep. What is left of an amount in the limit is less.
_AMOUNT = 0.1
_MOST_ITERATIONS = 30
_ROUNDING = 16 * np.finfo(float).eps


def acting(slopes: Sequence[tuple[Matrix, Matrix]], speeds: int, states: int) -> list[int]:
    """The speeds, and the states that both move and act on those or on an output, in any of these substeps."""
    changes = np.any([(each != np.eye(len(each)))[:states] for each, _ in slopes], axis=0)
    is_seen = np.any([seen[:, :states] != 0 for _, seen in slopes], axis=(0, 1))
    moves = changes.any(axis=1)
    kept = (np.arange(states) < speeds) | (moves & is_seen)
    while np.any(more := ~kept & moves & changes[kept, :states].any(axis=0)):
        kept |= more
    return [int(position) for position in np.flatnonzero(kept)]


def followers(short: Matrix, doubled: Matrix, order: Sequence[int]) -> list[int]:
    """From the transitions of a very short substep and of one twice as long. The first in `order` go first."""
    changes, found = np.array([short, doubled]) - np.eye(len(short)), list[int]()
    while True:
        limits = np.abs(2 * changes[0].diagonal() - changes[1].diagonal())
        state = next((state for state in order if state not in found and limits[state] > _TIED), None)
        if state is None:
            return found
        found.append(state)
        changes -= changes[:, :, [state]] * changes[:, [state], :] / changes[:, [state], [state]][:, :, None]


def following(transition: Matrix, fast: Sequence[int], slow: Sequence[int]) -> Matrix:
    """Every state in terms of the slow ones, in the motions that keep that relation for good."""
    change, basis = transition - np.eye(len(transition)), np.eye(len(transition))[:, slow]
    for _ in range(_MOST_ITERATIONS if len(fast) else 0):
        moved = change @ basis
        decay = change[np.ix_(fast, fast)] - basis[fast] @ change[np.ix_(slow, fast)]
        correction = np.linalg.solve(decay, moved[fast] - basis[fast] @ moved[slow])
        basis[fast] -= correction
        if np.all(np.abs(correction) <= 1e-11 * np.abs(basis[fast]).max(axis=1, keepdims=True, initial=0)):
            break
    return basis


def at_length(short: Matrix, doubled: Matrix, multiple: float) -> Matrix:
    """From the bases of those two substeps, the one for a substep `multiple` times as long as the first.

    It is their limit, in which a memory has no delay. But a memory of an amount, such as the heat of the
    last substep, grows with the length.
    """
    limit = 2 * short - doubled
    is_amount = np.abs(limit).max(axis=1, initial=0) < _AMOUNT * np.abs(short).max(axis=1, initial=0)
    return np.where(is_amount[:, None], multiple * short, limit)


def reading(transition: Matrix, seen: Matrix, basis: Matrix, own: Sequence[int]) -> Matrix:
    """An FMU shows its outputs after a substep, so they are put in terms of the state at its end."""
    moved = (transition @ basis)[own]
    try:
        back = np.linalg.inv(moved)
    except np.linalg.LinAlgError:  # the substep forgets something wholly
        back = np.linalg.pinv(moved)
    shown = seen @ basis @ back
    return np.where(np.abs(shown) < rounding(seen, np.abs(basis) @ np.abs(back)), 0, shown)


def rounding(matrix: Matrix, basis: Matrix) -> Matrix:
    """How much of each entry of their product may be rounding."""
    return np.asarray(_ROUNDING * (np.abs(matrix) @ np.abs(basis)))
