"""The straight-line functions that make up a step, as CasADi expressions over named arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate

import casadi
from casadi import SX
from sympy import Expr, S, Symbol

from halfshaft.codegen import qp
from halfshaft.codegen.factors import Factors, Round
from halfshaft.codegen.outputs import placed
from halfshaft.codegen.posing import pose
from halfshaft.codegen.settling import seldom_changing
from halfshaft.codegen.staging import Slots, Stage, Stages, Translation, pairwise_sum
from halfshaft.model import system as symbols
from halfshaft.model.base.definitions import in_dependency_order
from halfshaft.model.language.opaque import Condition, Magnitude, Maximum, Minimum, Select
from halfshaft.model.system import Stored, System

# rad/s. A slower free speed becomes exactly 0: a held wheel reads 0.0, and nothing decays into subnormals.
_REST = 1e-9
_WORTH_OPENING = 30  # operations; a shaft's speed takes fewer, and each substep works that out anyway

#: The array `clock`, in the order of `ClockField` in state.h.
CLOCK = (
    symbols.STEP,
    symbols.TIME,
    symbols.SUBSTEP_INDEX,
    symbols.SUBSTEP_COUNT,
    symbols.CAUTIOUS,
    symbols.SOLVER_ROUNDS,
    symbols.SOLVER_RESIDUAL,
)

#: The arrays through which kernels hand values to later ones.
HANDED_ON = ("constants", "settled", "opened", "carried", "matrix", "vector", "factors", "late_factors")


@dataclass(frozen=True)
class Kernel:
    name: str
    purpose: str
    writes: Mapping[str, Sequence[SX]]  # by array; what it reads follows from these
    reads_instead: Mapping[str, str] = field(default_factory=dict)  # arrays that hold the same by then


class Kernels:
    """`arrays` maps each array's name to the symbols by which kernels read it."""

    def __init__(self, system: System) -> None:
        self._system = system
        self.stored: list[Stored] = [*system.speeds, *system.constraints, *system.states]
        slots = [Slots(name) for name in HANDED_ON]
        self._constants, self._settled, self._opened, self._carried, self._matrix, self._vector = slots[:6]
        self._factors, self._late_factors = slots[6:]
        named = {
            "parameters": list(system.parameters.values()),
            "inputs": list(system.inputs.values()),
            "clock": list(CLOCK),
            "before": [stored.before for stored in self.stored],
            "after": [stored.after for stored in self.stored],
        }
        self._leaves = {symbol: SX.sym(symbol.name) for array in named.values() for symbol in array}
        self.arrays: dict[str, list[SX]] = {
            name: [self._leaves[s] for s in array] for name, array in named.items()
        }
        self.arrays |= {each.name: each.symbols for each in slots}
        self.arrays |= {name: _symbols(name, len(system.constraints)) for name in ("side", "trial", "nudges")}
        self.arrays["gains"] = _symbols("gains", len(system.speeds))

        known = dict.fromkeys(self._leaves, Stage.START)
        known |= dict.fromkeys([*named["parameters"], symbols.STEP, symbols.SUBSTEP_COUNT], Stage.CONSTANT)
        known |= dict.fromkeys([*named["after"], symbols.SOLVER_ROUNDS, symbols.SOLVER_RESIDUAL], Stage.END)
        slow = seldom_changing(replace(system, definitions={**system.definitions, **system.untapped}))
        #: Where each value that `settle` depends on is: its array, and its index there.
        self.watched = [(a, i) for a in ("inputs", "before") for i, s in enumerate(named[a]) if s in slow]
        self.arrays["seen"] = _symbols("seen", len(self.watched))
        seen = {named[a][i]: leaf for (a, i), leaf in zip(self.watched, self.arrays["seen"], strict=True)}
        usual = {state.before: state.usual for state in system.states if state.usual is not None}
        #: By place in `seen`, the value that a mode has most of the time.
        self.usual = {index: usual[symbol] for index, symbol in enumerate(seen) if symbol in usual}
        self._staged = partial(Stages, parameters=named["parameters"], untapped=system.untapped)
        self._stages = self._staged(system.definitions, known | dict.fromkeys(slow, Stage.SETTLED))
        self._constant = Translation(self._stages, self._leaves_by(Stage.CONSTANT), Stage.CONSTANT)
        self._settle = Translation(
            self._stages, self._leaves_by(Stage.CONSTANT) | seen, Stage.SETTLED, self._hand_over
        )
        starting = partial(
            Translation, self._stages, self._leaves_by(Stage.START), Stage.START, self._hand_over
        )
        self._open, self._start = starting(), starting(self._once_in_a_step)

        problem = pose(system, self._start, self._stages, self._matrix, self._vector, self.arrays["side"])
        solving, advance = self._solving(problem), self._advance()
        self.output_kernels = self._outputs()
        requirements = [self._constant(requirement.holds) for requirement in system.requirements]
        handed_on = {each.name: each.values for each in (self._matrix, self._vector, self._carried)}
        self.step_kernels = [
            Kernel("check", "Whether each rule between parameters holds", {"holds": requirements}),
            Kernel(
                "hoist",
                "What depends only on the parameters and the substep's length",
                {"constants": self._constants.values},
            ),
            self._initialize(),
            Kernel(
                "settle",
                "What also depends on modes and inputs that seldom change",
                {"settled": self._settled.values},
            ),
            Kernel(
                "open",
                "What only a step's first substep needs",
                {"opened": self._opened.values},
                {"before": "after"},
            ),
            Kernel(
                "assemble", "The substep's problem, from the last one's end", handed_on, {"before": "after"}
            ),
            *solving,
            advance,
        ]

    def _leaves_by(self, stage: Stage) -> dict[Symbol, SX]:
        return {symbol: leaf for symbol, leaf in self._leaves.items() if self._stages.of(symbol) <= stage}

    def _hand_over(self, expression: Expr, stage: Stage) -> SX:
        if stage == Stage.CONSTANT:
            return self._constants.holding(self._constant(expression))
        if stage == Stage.SETTLED:
            return self._settled.holding(self._settle(expression))
        return self._carried.holding(self._start(expression))

    def _once_in_a_step(self, expression: Expr) -> SX | None:
        """A branch alone would not skip the work that several such values share."""
        if self._stages.of(expression) != Stage.START:
            return None
        value = self._open(expression)
        return self._opened.holding(value) if casadi.n_nodes(value) >= _WORTH_OPENING else None

    def _kept(self, value: SX) -> SX | None:
        """What it is read as, if `assemble` stores it."""
        found = (each.find(value) for each in (self._vector, self._matrix, self._carried))
        return next((each for each in found if each is not None), None)

    def _solving(self, problem: qp.Problem) -> list[Kernel]:
        factors = Factors(problem, self._factors.holding, self._late_factors.holding)
        count, rows = len(problem.gains), problem.rows
        before, after, gains = (self.arrays[name] for name in ("before", "after", "gains"))

        def results(result: Round) -> dict[str, list[SX]]:
            return {"torques": result.torques, "gains": result.gains}

        def verdict(result: Round, held: Sequence[int] = ()) -> dict[str, list[SX]]:
            speeds = [speed + gain for speed, gain in zip(before[:count], result.gains, strict=True)]
            return {
                "after": [casadi.if_else(casadi.fabs(speed) < _REST, 0, speed) for speed in speeds],
                "residual": [qp.residual(problem, result.gains, result.torques, self.arrays["nudges"], held)],
            }

        #: The rows that join a shaft to the ground, as brakes do. Under way, all of them rest on a bound.
        self.grounded = [i for i, row in enumerate(rows) if row.is_grounded and i not in problem.late]
        first, moving = (factors.first_round(before[count:], held) for held in ((), self.grounded))
        later = factors.next_round(self.arrays["trial"])
        solved = Round(after[count:][: len(rows)], gains)
        judged = verdict(solved) | {"errors": qp.row_errors(problem, solved.gains, solved.torques)}
        bounds = {"lower": [row.lower for row in rows], "upper": [row.upper for row in rows]}
        return [
            Kernel("factor", "LDL' of the rows that are free", {"factors": self._factors.values}),
            Kernel(
                "factor_late",
                "The rest of it, for the late rows",
                {"late_factors": self._late_factors.values},
            ),
            Kernel("first_round", "The torques on the last substep's active set", results(first)),
            Kernel(
                "moving_round",
                "The same and its verdict, while no row holds a shaft to the ground",
                results(moving) | verdict(moving, self.grounded) if self.grounded else {},
            ),
            Kernel("next_round", "The torques on another, from trial torques", results(later)),
            Kernel("judge", "The speeds that a round leaves, and how far it is from the answer", judged),
            Kernel("bounds", "Every row's bounds, for the search for the active set", bounds),
        ]

    def _advance(self) -> Kernel:
        """A state's new value is itself defined here, since other updates may use it."""
        states = self._system.states
        updates = {state.after: state.update for state in states}
        definitions = in_dependency_order({**self._system.definitions, **updates})
        leaves = {symbol: leaf for symbol, leaf in self._leaves.items() if symbol not in updates}
        stages = self._staged(definitions, {symbol: self._stages.of(symbol) for symbol in leaves})

        assembled = self._start.translated()

        def hand_over(expression: Expr, stage: Stage) -> SX | None:
            if self._stages.of(expression) != stage:
                return None
            if stage < Stage.START:
                return self._hand_over(expression, stage)
            if expression not in assembled:  # so it is as cheap here, and needs no store
                return None
            value = self._start(expression)
            return self._carried.holding(value) if (kept := self._kept(value)) is None else kept

        end = Translation(stages, leaves, Stage.END, hand_over, self._once_in_a_step)
        updated = [end(state.after) for state in states]
        # Infinity or NaN in any term stays in a sum. A torque's would reach the speeds, and a counter of energy
        # overflows about when their squares do.
        squares = pairwise_sum(speed * speed for speed in self.arrays["after"][: len(self._system.speeds)])
        checked = (
            new
            for state, new in zip(states, updated, strict=True)
            if state.kind != "counter" and _may_diverge(state.update, definitions)
        )
        total = sum(checked, squares)
        retry = end(self._system.retry)
        self.may_retry = not retry.is_zero()
        writes = {"total": [total], "states": updated, "retry": [retry]}
        return Kernel("advance", "The states after the substep, and whether to repeat it", writes)

    def _initialize(self) -> Kernel:
        """Nothing has been solved yet, so each value after equals the one before."""
        starts = {stored.before: stored.initial for stored in self.stored}
        starts |= {stored.after: stored.before for stored in self.stored}
        leaves = {symbol: leaf for symbol, leaf in self._leaves.items() if symbol not in starts}
        definitions = in_dependency_order({**self._system.definitions, **starts})
        initial = Translation(
            self._staged(definitions, dict.fromkeys(leaves, Stage.START)), leaves, Stage.LITERAL
        )
        return Kernel(
            "initialize", "The state at the start", {"after": [initial(s.before) for s in self.stored]}
        )

    def _outputs(self) -> list[Kernel]:
        def already_known(expression: Expr, stage: Stage) -> SX | None:
            if stage == Stage.CONSTANT:
                return self._hand_over(expression, stage)
            if stage == Stage.SETTLED:
                return self._settled.find(self._settle(expression))
            return self._kept(self._start(expression))

        end = Translation(self._stages, self._leaves, Stage.END, already_known)
        values = {variable.name: end(S(value)) for variable, value in self._system.outputs.items()}
        self.outputs, groups = placed(
            values, {name: self.arrays[name] for name in ("after", "clock", "carried", "vector")}
        )
        firsts = accumulate(map(len, groups), initial=0)
        return [
            Kernel(f"outputs{number}", "Outputs", {f"outputs + {first}": group})
            for number, (group, first) in enumerate(zip(groups, firsts, strict=False))
        ]


def _may_diverge(update: Expr, definitions: Mapping[Symbol, Expr]) -> bool:
    """Not if it only chooses among conditions and stored values, or counts the time."""
    waiting, met = [update], set()
    while waiting:
        if (value := waiting.pop()) in met:
            continue
        met.add(value)
        if value in definitions:
            waiting.append(definitions[value])
        elif isinstance(value, Select | Minimum | Maximum | Magnitude):
            waiting += value.args[isinstance(value, Select) :]
        elif value.is_Add and len(value.args) == 2 and symbols.STEP in value.args:
            waiting += value.args
        elif not (value.is_Atom or isinstance(value, Condition)):
            return True
    return False


def _symbols(name: str, count: int) -> list[SX]:
    return [SX.sym(f"{name}{index}") for index in range(count)]
