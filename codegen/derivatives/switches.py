"""Whether a point lies on a switch: whether the slightest move from it would give another linear model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from halfshaft.codegen.derivatives import reduction
from halfshaft.codegen.derivatives.linear_model import Array
from halfshaft.codegen.derivatives.local import Branch, Local, Point

# Of each state and input, or of 1 in its unit if that is more.
_NUDGE = 1e-7
# Of the largest slope of a state or output. A switch that changes less is not worth a word.
_NOTABLE = 1e-4


class Frame(NamedTuple):
    """What a linear model is made of."""

    kept: Sequence[int]  # among the transition's states and inputs
    states: Sequence[int]  # the positions of the kept states, among all that is stored
    inputs: Sequence[int]
    outputs: Sequence[int]
    slow: Sequence[int]  # among the kept
    basis: Array  # the kept in terms of the slow


def switches_at(
    local: Local, point: Point, branch: Branch, frame: Frame, slopes: tuple[Array, Array]
) -> list[str]:
    """The components in which something switches. `slopes` are those at the point, cut to the frame."""
    size = len(frame.states)
    values = np.append(point.state[frame.states], point.inputs[frame.inputs])[frame.slow]
    scales = np.maximum(np.abs(values), 1)
    # No two weights are in a simple ratio, so the line crosses every switch through the point.
    nudge = frame.basis @ (_NUDGE * scales * (1 + np.sqrt(2) * np.arange(1, len(values) + 1) % 1))

    def model(transition: Array, seen: Array) -> tuple[Array, Array]:
        change = np.vstack([(transition - np.eye(len(transition)))[frame.slow], seen])
        return change @ frame.basis * scales, reduction.rounding(change, frame.basis) * scales

    def differs(other: Branch) -> bool:
        transition, seen = local.slopes(point, other, frame.inputs, frame.outputs)
        theirs, _ = model(transition[np.ix_(frame.kept, frame.kept)], seen[:, frame.kept])
        return bool(np.any(np.abs(theirs - ours) > allowed))

    ours, noise = model(*slopes)
    allowed = _NOTABLE * np.abs(ours).max(axis=1, keepdims=True, initial=0) + noise + 1e-9
    first_state = len(local.system.speeds) + len(local.system.constraints)
    names = ["", *(row.name for row in local.system.constraints)], local.substep.compared_in
    found = []
    for sign in (1, -1):
        state, inputs = point.state.copy(), point.inputs.copy()
        state[frame.states] += sign * nudge[:size]
        inputs[frame.inputs] += sign * nudge[size:]
        other, after, _ = local.stepped(replace(point, state=state, inputs=inputs))
        found += [
            _owner(local.system.states[i - first_state].name) for i in local.modes if after[i] != state[i]
        ]
        other.choices[0] = branch.choices[0]
        changes = [
            (part, int(i), _owner(names[part][i]))
            for part in (0, 1)
            for i in np.flatnonzero(other[part] != branch[part])
        ]
        if changes and differs(other):
            owners = list(dict.fromkeys(owner for _, _, owner in changes))
            found += [owner for owner in owners if differs(_with(branch, other, changes, owner))] or owners
    return list(dict.fromkeys(found))


def _with(branch: Branch, other: Branch, changes: Sequence[tuple[int, int, str]], owner: str) -> Branch:
    """With one component's decisions taken from the other."""
    mixed = Branch(branch.choices.copy(), branch.truths.copy())
    for part, i, _ in (change for change in changes if change[2] == owner):
        mixed[part][i] = other[part][i]
    return mixed


def _owner(name: str) -> str:
    return name.rpartition(".")[0] or name
