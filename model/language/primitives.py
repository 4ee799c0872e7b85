"""The few things that all equations are made of, as a component states them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sympy import Expr, S, Symbol

from halfshaft.model.base.variables import Variable
from halfshaft.model.language.graph import Port
from halfshaft.model.system import Requirement, StateKind

#: A weighted sum of flange speeds.
Terms = Mapping[Port, Expr]


def speed_of(port: Port) -> Symbol:
    """At the start of the substep."""
    return Symbol(f"{port}:speed")


def speed_after(port: Port) -> Symbol:
    return Symbol(f"{port}:speedAfter")


def torque_into(port: Port) -> Symbol:
    """What the shaft applies to the component during the substep."""
    return Symbol(f"{port}:torque")


def input_symbol(name: str) -> Symbol:
    return Symbol(f"{name}:input")


@dataclass(frozen=True)
class Inertia:
    port: Port
    value: Expr


@dataclass(frozen=True)
class Relation:
    """The weighted sum of speeds is 0. Each flange feels its weight times `torque`, so no power is made."""

    owner: str
    terms: Terms
    torque: Symbol


@dataclass(frozen=True)
class Torque:
    """Applies `value − used_slope · (speed after − speed)`."""

    port: Port
    value: Expr
    slope: Expr
    exact: bool  # the slope is used even where it is negligible
    supplies: bool
    used_slope: Symbol
    applied: Symbol


@dataclass(frozen=True)
class Row:
    """Each flange feels its weight times `torque`, which is within the bounds and, unless it is at one,
    makes `slip_after + bias + compliance · torque` zero."""

    name: str
    terms: Terms
    lower: Expr
    upper: Expr
    compliance: Expr
    bias: Expr
    supplies: bool
    starts_closed: bool
    inertia: Expr | None  # set when the row is an inertia that rides on the sum, rather than a constraint
    slip: Symbol
    slip_after: Symbol
    torque: Symbol
    last_torque: Symbol


@dataclass(frozen=True)
class Vibration:
    """A spring whose motion is meant to be followed."""

    row: Row
    stiffness: Expr
    damping: Expr
    loss_factor: Expr = S.Zero
    onset: Expr = S.Zero  # N·m: a stiffer stage joins in once its component carries this much


@dataclass(frozen=True)
class Pulsation:
    """A torque that repeats with a shaft's angle."""

    port: Port
    angle: Symbol
    torque: Expr  # at a steady speed
    applied: Symbol  # of the `Torque` that stands for it in a run
    order: Expr  # how often it repeats in a turn
    harmonics: int  # how many multiples of that are worth a look
    fastest: Expr  # rad/s: the highest frequency that a run must follow


@dataclass
class Memory:
    """A state. `update` may use what the substep solved."""

    name: str
    before: Symbol
    after: Symbol
    initial: Expr
    update: Expr | None = None
    unit: str = ""
    kind: StateKind = "other"
    usual: int | None = None  # see `Mode.expect`


@dataclass(frozen=True)
class Published:
    value: Symbol
    towards: str | None
    fallback: bool


@dataclass(frozen=True)
class Lock:
    """`torque` is added to one flange and taken from the other."""

    gains: Port
    loses: Port
    torque: Expr


@dataclass
class Statement:
    """All that one component's equations said."""

    inertias: list[Inertia] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    torques: list[Torque] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    vibrations: list[Vibration] = field(default_factory=list)
    pulsations: list[Pulsation] = field(default_factory=list)
    states: list[Memory] = field(default_factory=list)
    definitions: dict[Symbol, Expr] = field(default_factory=dict)
    initial_speeds: dict[Port, Expr] = field(default_factory=dict)
    spare_speeds: dict[Port, Expr] = field(default_factory=dict)  # initial, if no closed row gives one
    stored_energy: list[tuple[Expr, Expr]] = field(default_factory=list)  # before and after; not inertias
    parameters: dict[Variable, Symbol] = field(default_factory=dict)
    inputs: dict[Variable, Symbol] = field(default_factory=dict)
    outputs: dict[Variable, Expr] = field(default_factory=dict)
    signals: dict[str, tuple[Symbol, Expr | None]] = field(default_factory=dict)  # read, with a default
    wired_as: dict[str, Expr] = field(default_factory=dict)  # what a wire reads in place of an output
    untapped: dict[Symbol, Expr] = field(default_factory=dict)  # what a tapped definition gives when idle
    published: dict[str, Published] = field(default_factory=dict)
    telemetry: dict[str, tuple[Expr, bool]] = field(default_factory=dict)  # value, and whether a fallback
    driven: dict[tuple[str, str], Expr] = field(
        default_factory=dict
    )  # others' signals, by component and name
    supplied: dict[Variable, Expr] = field(default_factory=dict)  # shared inputs that it stands in for
    facts: dict[str, Any] = field(default_factory=dict)  # for the manifest
    zero_tests: list[Expr] = field(default_factory=list)  # numbers whose being 0 shaped what it said
    locks: list[Lock] = field(default_factory=list)
    requirements: list[tuple[str, Requirement]] = field(default_factory=list)  # by the key to blame
    advice: list[tuple[str, Requirement]] = field(default_factory=list)  # the same, but only worth a notice
