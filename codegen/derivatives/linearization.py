"""Linear models from the exact Jacobian of a substep, with its active set and its comparisons held.

A sampled model is the FMU's own step. A continuous one is the limit of a substep of no length, which two
very short ones give by extrapolation.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from halfshaft.codegen.derivatives import reduction
from halfshaft.codegen.derivatives.linear_model import Array, LinearModel
from halfshaft.codegen.derivatives.local import Local, Point
from halfshaft.codegen.derivatives.names import state_names
from halfshaft.codegen.derivatives.sampling import Sampled, fewest_states
from halfshaft.codegen.derivatives.stepping import substeps_in
from halfshaft.codegen.derivatives.switches import Frame, switches_at
from halfshaft.model.system import System

# s. Short enough for a pole of 1e4/s to be right to 1e-6, and long enough for rounding to be less.
_INSTANT = 1e-7
# A motion that a step leaves less of cannot be told from the state at its end.
_FORGOTTEN = 1e-9


class Linearizer:
    """Differentiates once. Each model then costs a few evaluations."""

    def __init__(self, system: System) -> None:
        self.system, self.local, self.names = system, Local(system), state_names(system)
        self.inputs = [variable.name for variable in system.inputs]
        self.outputs = [variable.name for variable in system.outputs]
        self._units = {v.name: v.unit for v in (*system.inputs, *system.outputs)} | dict(self.names)

    def __call__(
        self, point: Point, inputs: Sequence[str], outputs: Sequence[str], step: float | None = None
    ) -> LinearModel:
        longest = float(point.parameters[0])
        count = 1 if step is None else substeps_in(step, longest)
        point = replace(point, length=longest if step is None else step / count, count=count)
        local, branch = self.local, self.local.branch(point)
        driven, shown = [self.inputs.index(n) for n in inputs], [self.outputs.index(n) for n in outputs]

        instants = [local.settled(replace(point, length=n * _INSTANT), branch) for n in (1, 2)]
        slopes = [local.slopes(instant, branch, driven, shown) for instant in instants]
        # What is held from the start of a communication step acts only in its later substeps.
        later = (
            local.slopes(replace(point, index=count - 1), branch, driven, shown) if count > 1 else slopes[0]
        )
        kept = reduction.acting([slopes[0], later], len(self.system.speeds), len(local.varying))
        kept += range(len(local.varying), len(local.varying) + len(driven))
        states = [local.varying[i] for i in kept[: len(kept) - len(driven)]]

        def cut(transition: Array, seen: Array) -> tuple[Array, Array]:
            return transition[np.ix_(kept, kept)], seen[:, kept]

        short, doubled = (cut(*each) for each in slopes)
        order = sorted(range(len(states)), key=lambda i: local.worth(states[i]))
        fast = reduction.followers(short[0], doubled[0], order)
        slow = [i for i in range(len(kept)) if i not in fast]
        bases = [reduction.following(each[0], fast, slow) for each in (short, doubled)]
        real = cut(*local.slopes(point, branch, driven, shown))
        basis = reduction.at_length(bases[0], bases[1], point.length / _INSTANT)
        frame = Frame(kept, states, driven, shown, slow, basis)

        if step is None:
            dynamics, reading = _continuous([short, doubled], bases, slow)
        else:
            memories = [i for i in fast if states[i] >= len(self.system.speeds)]
            slow, basis = fewest_states(*real, Sampled(slow, basis), memories, len(driven))
            dynamics, reading = _sampled(real, cut(*later), count, Sampled(slow, basis))

        named = [states[i] for i in slow if i < len(states)]
        names, size = [self.names[i].name for i in named], len(named)
        after, values = local.advanced(instants[0], branch)
        return LinearModel(
            dynamics[:size, :size],
            dynamics[:size, size:],
            reading[:, :size],
            reading[:, size:],
            names,
            list(inputs),
            list(outputs),
            {name: self._units[name] for name in (*names, *inputs, *outputs)},
            step,
            point.state[named],
            point.inputs[driven],
            values[shown],
            (after - instants[0].state)[named] / _INSTANT,
            switches_at(local, point, branch, frame, real),
        )


def _continuous(
    slopes: Sequence[tuple[Array, Array]], bases: Sequence[Array], slow: Sequence[int]
) -> tuple[Array, Array]:
    rates, readings = [], []
    for multiple, ((transition, seen), basis) in enumerate(zip(slopes, bases, strict=True), 1):
        rates.append(((transition - np.eye(len(transition))) @ basis)[slow] / (multiple * _INSTANT))
        readings.append(reduction.reading(transition, seen, basis, slow))
    rate, reading = 2 * rates[0] - rates[1], 2 * readings[0] - readings[1]
    rate[np.abs(rate) < reduction.rounding(slopes[0][0], bases[0])[slow] / _INSTANT] = 0
    reading[np.abs(reading) < reduction.rounding(slopes[0][1], bases[0])] = 0
    return rate, reading


def _sampled(
    first: tuple[Array, Array], later: tuple[Array, Array], count: int, model: Sampled
) -> tuple[Array, Array]:
    """Of `count` substeps. An output such as a mean over the step is traced back through all of them."""
    own, basis = model
    moved, reading = first[0] @ basis, reduction.reading(*first, basis, own)
    if count > 1:
        before_last = np.linalg.matrix_power(later[0], count - 2) @ moved
        moved, spans_the_step = later[0] @ before_last, np.any(first[1] != later[1], axis=1)
        reading[spans_the_step] = (
            later[1][spans_the_step] @ before_last @ np.linalg.pinv(moved[own], _FORGOTTEN)
        )
    return moved[own], reading
