"""The one hand-over from the model to the code generator. Nothing in it knows what a clutch is.

A substep of length h takes the free speeds from v to v⁺ with

    inertia · (v⁺ − v) = h · Tᵀ (shaft torques + Gᵀ f)

where T gives the shafts' speeds, G the rows' relative speeds, and each row's torque f lies within its
bounds and, unless it is at one, makes `relative speed⁺ + bias + compliance · f` zero.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sympy import Expr, Symbol

from halfshaft.model.base.variables import Variable

STEP = Symbol("h", positive=True)  # the substep's length, s
TIME = Symbol("t", real=True)  # the middle of the substep, s
SUBSTEP_INDEX = Symbol("$index", real=True)  # 0 on the first substep of a communication step
SUBSTEP_COUNT = Symbol("$count", positive=True)  # how many substeps the communication step has
CAUTIOUS = Symbol("$cautious", real=True)  # 1 while a substep is repeated because of `System.retry`
SOLVER_ROUNDS = Symbol("$rounds", real=True)
SOLVER_RESIDUAL = Symbol("$residual", real=True)

#: A continuous state follows a differential equation. A counter only adds up, and acts on nothing.
StateKind = Literal["continuous", "timer", "mode", "counter", "other"]


@dataclass(frozen=True)
class Stored:
    """A number that lives from one substep to the next."""

    name: str
    before: Symbol
    after: Symbol
    initial: Expr


@dataclass(frozen=True)
class FreeSpeed(Stored):
    inertia: Expr  # all that turns in proportion to this speed alone, implicit damping included
    unit: str = "rad/s"  # or m/s; V for an electric node, and K for a thermal one


@dataclass(frozen=True)
class State(Stored):
    update: Expr
    unit: str = ""
    kind: StateKind = "other"
    usual: int | None = None  # a mode's value most of the time; it affects only the speed


@dataclass(frozen=True)
class Shaft:
    """The free speeds are the first shafts, with no terms. Each later one is a sum over earlier ones."""

    terms: Mapping[int, Expr]
    torque: Expr
    speed: Expr  # at the start of the substep


@dataclass(frozen=True)
class Constraint(Stored):
    """A row; what it stores is its torque. An inertia that couples free speeds is a compliant row too."""

    terms: Mapping[int, Expr]  # by shaft: a row of G
    lower: Expr
    upper: Expr
    compliance: Expr
    bias: Expr


@dataclass(frozen=True)
class Requirement:
    """A rule between parameters."""

    holds: Expr
    message: str


@dataclass(frozen=True)
class System:
    name: str
    parameters: Mapping[Variable, Symbol]  # MaxSubstep is the first
    inputs: Mapping[Variable, Symbol]
    outputs: Mapping[Variable, Expr]
    definitions: Mapping[Symbol, Expr]  # each uses only earlier ones
    speeds: tuple[FreeSpeed, ...]
    shafts: tuple[Shaft, ...]
    constraints: tuple[Constraint, ...]
    states: tuple[State, ...]
    requirements: tuple[Requirement, ...]
    retry: Expr  # true after a substep that must be repeated with CAUTIOUS set
    #: If any of these parameters is not 0, the start is worked out with the inputs as set, and not their start values.
    under_way: tuple[Variable, ...] = ()
    #: For each definition that holds a tap, its value while the tap is idle.
    untapped: Mapping[Symbol, Expr] = field(default_factory=dict)
