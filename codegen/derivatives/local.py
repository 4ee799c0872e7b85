"""A substep and its Jacobian in numbers, on the branch that it takes from one point."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import casadi
import numpy as np
from casadi import MX, Function
from numpy.typing import NDArray

from halfshaft.codegen.derivatives.linear_model import Array
from halfshaft.codegen.derivatives.substep import Substep
from halfshaft.model.system import System

# What a law remembers of the last substep comes at least halfway in each.
_SETTLING_SUBSTEPS = 32
# rad/s. A slip under this is a stuck one.
_STUCK = 1e-7
# Of a row's largest weight. What is left of a dependent row is less.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Point:
    """Each array is in the order of the `System`."""

    state: Array
    inputs: Array
    parameters: Array
    time: float = 0.0
    length: float = 1e-3  # of the substep, s
    index: int = 0
    count: int = 1  # of substeps in the communication step

    @property
    def arguments(self) -> list[Array]:
        clock = np.array([self.length, self.time + self.length / 2, self.index, self.count])
        return [self.state, self.inputs, self.parameters, clock]


class Branch(NamedTuple):
    """All that is decided in a substep."""

    choices: Array  # whether it is cautious, and each row's side
    truths: Array  # of the comparisons


class _Numeric:
    """Calls a function on arrays in place. CasADi's own conversions cost more than the function does."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._buffer: Any
        self._buffer, self._evaluate = function.buffer()

    def __call__(self, *arguments: Array) -> list[Array]:
        given = [np.ascontiguousarray(argument, dtype=float) for argument in arguments]
        results = [np.zeros(self._function.nnz_out(i)) for i in range(self._function.n_out())]
        for bind, arrays in ((self._buffer.set_arg, given), (self._buffer.set_res, results)):
            for position, array in enumerate(arrays):
                if array.size:
                    bind(position, array.data)
        self._evaluate()
        return results


class Local:
    def __init__(self, system: System) -> None:
        self.system, self.substep = system, Substep(system, {}, freezable=True)
        self._first_state = len(system.speeds) + len(system.constraints)
        substep, kinds = self.substep, list(enumerate((s.kind for s in system.states), self._first_state))
        #: The positions in the state of the modes,
        self.modes = [i for i, kind in kinds if kind == "mode"]
        read = casadi.which_depends(casadi.vertcat(substep.after, substep.outputs), substep.state, 1, False)
        #: and of all that a small change can be made to. The speeds come first.
        self.varying = [
            i for i, used in enumerate(read) if i < len(system.speeds) or (used and i not in self.modes)
        ]
        self._given = [*substep.point, substep.choices, substep.frozen]
        self._advance = Function("advance", self._given, [substep.after, substep.outputs, substep.truths])

    def worth(self, position: int) -> tuple[int, int]:
        """Of states that are tied together, the one of least worth is left out."""
        if position < len(self.system.speeds):
            return 2 + (self.system.speeds[position].unit == "m/s"), -position
        is_physical = position >= self._first_state and self._kind(position) == "continuous"
        return int(is_physical), -position

    def branch(self, point: Point) -> Branch:
        return Branch(*self._decide(*point.arguments)[:2])

    def stepped(self, point: Point) -> tuple[Branch, Array, Array]:
        """The branch that the substep takes, the state after it, and the outputs."""
        choices, truths, after, outputs = self._decide(*point.arguments)
        return Branch(choices, truths), after, outputs

    def damped(self, point: Point) -> Array:
        """The state after a cautious substep, in which springs take their damped form."""
        return self._damped(*point.arguments)[0]

    def advanced(self, point: Point, branch: Branch) -> tuple[Array, Array]:
        after, outputs, _ = self._advanced(*_on(point, branch))
        return after, outputs

    def settled(self, point: Point, branch: Branch) -> Point:
        """After a few substeps on the branch."""
        return replace(point, state=self._settle(*_on(point, branch))[0])

    def slopes(
        self, point: Point, branch: Branch, inputs: Sequence[int], outputs: Sequence[int]
    ) -> tuple[Array, Array]:
        """The transition of the `varying` states and these inputs, and these outputs' slopes by the same."""
        evaluate, places, shape = self._jacobian
        jacobian, count = np.zeros(shape), len(self.varying)
        jacobian[places] = evaluate(*_on(point, branch))[0]
        columns = [*range(count), *(count + i for i in inputs)]
        transition = np.eye(len(columns))
        transition[:count] = jacobian[:count, columns]
        return transition, jacobian[np.ix_([count + i for i in outputs], columns)]

    def moved(self, point: Point, values: dict[int, float]) -> Array:
        """The state with these values, and with the speeds that stuck elements tie to them following."""
        count, state = len(self.system.speeds), point.state.copy()
        old, is_stuck = self._ties(*point.arguments)
        state[list(values)] = list(values.values())
        new = self._ties(*replace(point, state=state).arguments)[0]
        old, new = (each.reshape(count, -1).T[is_stuck != 0] for each in (old, new))
        rows = np.column_stack([new, new @ state[:count] - old @ point.state[:count]])
        order, ties = sorted(range(count), key=self.worth), dict[int, Array]()
        for row in sorted(rows, key=lambda row: np.count_nonzero(row[:count]) == 1):  # brakes give way
            least = _ROUNDING * np.abs(row[:count]).max()
            rest = row.copy()
            for speed, tie in ties.items():
                rest -= rest[speed] * tie
            if (speed := next((i for i in order if abs(rest[i]) > least), -1)) >= 0 and speed not in values:
                ties[speed] = rest / rest[speed]
        table = np.array(list(ties.values())).reshape(-1, count + 1)
        state[list(ties)] -= np.linalg.solve(table[:, list(ties)], table[:, count])
        return state

    def _kind(self, position: int) -> str:
        return self.system.states[position - self._first_state].kind

    @cached_property
    def _advanced(self) -> _Numeric:
        return _Numeric(self._advance)

    @cached_property
    def _decide(self) -> _Numeric:
        point = self._advance.mx_in()[:-2]
        choices = self.substep.choose(*point)
        after, outputs, truths = self._advance(*point, choices, MX.zeros(self.substep.frozen.shape))
        return _Numeric(Function("decide", point, [casadi.densify(choices), truths, after, outputs]))

    @cached_property
    def _damped(self) -> _Numeric:
        point = self._advance.mx_in()[:-2]
        after = self._advance(*point, self.substep.attempt(*point, 1), MX.zeros(self.substep.frozen.shape))[0]
        return _Numeric(Function("damped", point, [after]))

    @cached_property
    def _settle(self) -> _Numeric:
        once = Function("once", self._given, [self.substep.after], {"cse": True})
        start, *rest = once.mx_in()
        state = start
        for _ in range(_SETTLING_SUBSTEPS):
            state = once(state, *rest)
        return _Numeric(Function("settle", [start, *rest], [state]))

    @cached_property
    def _jacobian(self) -> tuple[_Numeric, tuple[NDArray[np.intp], ...], tuple[int, int]]:
        substep = self.substep
        jacobian = casadi.jacobian(
            casadi.vertcat(substep.after[self.varying], substep.outputs),
            casadi.vertcat(substep.state[self.varying], substep.inputs),
        )
        places = tuple(np.array(each, dtype=int) for each in jacobian.sparsity().get_triplet())
        return _Numeric(Function("slopes", self._given, [jacobian])), places, jacobian.shape

    @cached_property
    def _ties(self) -> _Numeric:
        """J, and which of its rows are rigid, closed and not slipping."""
        substep = self.substep
        stuck = (
            (substep.compliances == 0)
            * (substep.lower < substep.upper)
            * (casadi.fabs(substep.slips) < _STUCK)
        )
        unset = casadi.vertcat(substep.choices, substep.frozen)
        results = [casadi.densify(substep.jacobian), casadi.densify(stuck)]
        return _Numeric(Function("ties", substep.point, casadi.substitute(results, [unset], [0 * unset])))


def _on(point: Point, branch: Branch) -> list[Array]:
    return [*point.arguments, branch.choices, np.append(1.0, branch.truths)]
