"""What a component can state, in terms of one substep. `Equations` adds continuous time on top.

Bounds, torques, ratios and signals are worked out at the start of a substep, so they may use only what is
known then. Updates, outputs and stored energy may also use what the substep solved: `speed_after`,
`flange_torque`, a row's `torque` and `slip_after`, and a state's `after`.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self

from sympy import Add, Expr, Float, Symbol, sympify

from halfshaft.model import system
from halfshaft.model.base.errors import suggest
from halfshaft.model.base.variables import FOLLOW, ValueType, Variable
from halfshaft.model.language import primitives
from halfshaft.model.language.component import HOUSING, Component
from halfshaft.model.language.functions import (
    UNBOUNDED,
    Value,
    all_of,
    as_expression,
    equal,
    exact,
    less,
    select,
)
from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.primitives import (
    Inertia,
    Lock,
    Memory,
    Published,
    Relation,
    Row,
    Statement,
    Terms,
    Torque,
)


class Core:
    step = system.STEP
    time = system.TIME
    substep_index = system.SUBSTEP_INDEX
    #: 1 while a substep that gained energy is repeated; a spring must then use its damped form.
    cautious = system.CAUTIOUS

    def __init__(self, component: Component, graph: Graph, others: Mapping[str, Self]) -> None:
        self.component = component
        self.name = component.name
        self.statement = Statement()
        self.graph = graph
        self._others = others
        self._ports: dict[Symbol, Port] = {}

    # Parameters

    def __getitem__(self, key: str) -> Expr:
        """A `Number`."""
        return self.numbers(key)[0]

    def numbers(self, key: str) -> list[Expr]:
        declared = {parameter.key: parameter for parameter in self.component.parameters}
        self._check_declared("parameter", key, declared)
        variables = declared[key].variables(f"{self.name}.{key}", self.component.values[key])
        return [self.parameter(variable) for variable in variables]

    def table(self, key: str) -> list[tuple[Expr, ...]]:
        entries, width = self.numbers(key), len(self.component.values[key][0])
        rows = [tuple(entries[start : start + width]) for start in range(0, len(entries), width)]
        for number, (row, following) in enumerate(pairwise(rows), 1):
            self.require(less(row[0], following[0]), key, f"must rise from row {number} to row {number + 1}")
        return rows

    def points(self, key: str) -> list[tuple[Expr, Expr]]:
        """A table of two columns, as `lookup` takes it."""
        return [(x, y) for x, y in self.table(key)]

    def grid(self, key: str) -> list[list[Expr]]:
        """A `Grid`, as `lookup2d` takes it."""
        return self.grids(key)[0]

    def grids(self, key: str) -> list[list[list[Expr]]]:
        """Each map of a `Grid` that may have `several`."""
        entries, value = iter(self.numbers(key)), self.component.values[key]
        maps = value if isinstance(value[0][0], list) else [value]
        grids = [[[next(entries) for _ in row] for row in rows] for rows in maps]
        for rows in grids:
            for axis, where in ((rows[0][1:], "first row"), ([row[0] for row in rows[1:]], "first column")):
                rises = all_of(*(less(*pair) for pair in pairwise(axis)))
                self.require(rises, key, f"must rise along its {where}")
        return grids

    def option(self, key: str) -> Any:
        """A `Choice` or `Flag`."""
        self._check_declared("parameter", key, self.component.values)
        value = self.component.values[key]
        if type(value) in (
            int,
            float,
        ):  # a count that shapes the equations, so another needs a new derivation
            self.statement.zero_tests.append(self[key] - exact(value))
        return value

    def given(self, key: str) -> bool:
        return key in self.component.given

    def is_zero(self, key: str) -> bool:
        """Whether the description has 0 for a `Number`, for a choice of structure."""
        self.statement.zero_tests.append(self[key])
        return bool(self.component.values[key] == 0)

    def following(self, key: str, default: Value) -> Expr:
        """A number that follows `default` while it is -1, inside the FMU too."""
        return self.let(f"{key}:resolved", select(equal(self[key], FOLLOW), default, self[key]))

    def parameter(self, variable: Variable) -> Expr:
        """An FMU parameter under its full name, which other components may share."""
        return self.statement.parameters.setdefault(variable, Symbol(variable.name))

    def require(self, holds: Value, key: str, rule: str) -> None:
        """A rule between parameters, checked at the build and again in the FMU. It reads on from `key`."""
        self.statement.requirements.append((key, system.Requirement(as_expression(holds), rule)))

    def advise(self, holds: Expr, key: str, remark: str) -> None:
        """The same for what is allowed but seldom meant: the build gives a notice unless it holds."""
        self.statement.advice.append((key, system.Requirement(as_expression(holds), remark)))

    # Flanges

    def port(self, flange: str) -> Port:
        self._check_declared("flange", flange, [declared.name for declared in self.component.flanges])
        return Port(self.name, flange)

    def is_connected(self, flange: str) -> bool:
        """Ask before using an optional electric or thermal port, which is left out while it is loose."""
        port = Port(self.name, flange)
        return port in self.graph.shaft_of and bool(self.graph.neighbours(port))

    def speed(self, flange: str, of: Core | None = None) -> Expr:
        """At the start of the substep. `of` names a neighbour whose flange is meant.

        If this component's housing is connected, the speed is relative to that.
        """
        port = (of or self).port(flange)
        ports = [port, *self._housing_of(port)]
        self._ports |= {primitives.speed_of(each): each for each in ports}
        return primitives.speed_of(port) - Add(*map(primitives.speed_of, ports[1:]))

    def speed_after(self, flange: str) -> Expr:
        port = self.port(flange)
        return primitives.speed_after(port) - Add(*map(primitives.speed_after, self._housing_of(port)))

    def _housing_of(self, port: Port) -> list[Port]:
        """What the flange turns in, unless that is the ground."""
        is_mounted = any(flange is HOUSING for flange in self.component.flanges)
        turns = is_mounted and self.graph.flanges[port].unit == "rad/s" and not self.graph.is_housing(port)
        return [self.port(HOUSING.name)] if turns else []

    def mean_speed(self, flange: str) -> Expr:
        return (self.speed(flange) + self.speed_after(flange)) / 2

    def after(self, value: Expr) -> Expr:
        """The same expression in the speeds at the substep's end."""
        return value.xreplace({speed: primitives.speed_after(port) for speed, port in self._ports.items()})

    def flange_torque(self, flange: str) -> Expr:
        """What the shaft applies to this component during the substep."""
        return primitives.torque_into(self.port(flange))

    def neighbours(self, flange: str) -> list[tuple[Self, str]]:
        """The other components on a flange's shaft, each with its own flange there."""
        return [(self._others[p.component], p.flange) for p in self.graph.neighbours(self.port(flange))]

    def components(self) -> list[Component]:
        """All that the model has."""
        return list(self.graph.components.values())

    def other(self, name: str) -> Self:
        """Another component's equations. They are complete only for a component that `supervises`."""
        self._check_declared("neighbour", name, self._others)
        return self._others[name]

    def parts(self, role: str) -> list[Self]:
        """The other components of a role. Those that drive a wheel come first."""
        found = [m for m in self._others.values() if m.component.plays(role) and m is not self]
        return sorted(found, key=lambda m: not self.graph.reaches_a_wheel(m.name))

    def is_power_take_off(self) -> bool:
        """Whether the model has wheels, and this component's output leads to none."""
        return any(c.role == "wheel" for c in self.components()) and not self.graph.reaches_a_wheel(self.name)

    def start_at(self, flange: str, speed: Value, *, fallback: bool = False) -> None:
        """The initial speed, unless gears already fix it. A fallback also yields to rows that start closed."""
        speeds = self.statement.spare_speeds if fallback else self.statement.initial_speeds
        speeds[self.port(flange)] = sympify(speed)

    # Mechanics

    def inertia(self, flange: str, value: Value) -> None:
        """`value` may depend on parameters only."""
        self.statement.inertias.append(Inertia(self.port(flange), sympify(value)))

    def relate(self, zero: Expr) -> Expr:
        """Holds a weighted sum of speeds at 0, and returns the torque per unit weight that this takes.

        A ratio that changes while running belongs in a `row`, which conserves momentum across the change.
        """
        torque = self._symbol(f"relation{len(self.statement.relations) + 1}:torque")
        self.statement.relations.append(Relation(self.name, self._terms(zero), torque))
        return torque

    def torque(
        self, flange: str, value: Value, slope: Value = 0, *, exact: bool = False, supplies: bool = False
    ) -> Expr:
        """Applies a torque that falls by `slope` ≥ 0 for each rad/s gained in the substep, and returns it.

        The slope keeps a steep law stable. It is dropped where it is negligible, unless `exact`.
        Work done is booked as `power` with `supplies`, and as a loss without. A housing takes the reaction.
        """
        name = f"torque{len(self.statement.torques) + 1}"
        value = self.let(f"{name}:value", value)
        used_slope, applied = self._symbol(f"{name}:slope"), self._symbol(f"{name}:applied")
        self.statement.torques.append(
            Torque(self.port(flange), value, sympify(slope), exact, supplies, used_slope, applied)
        )
        for housing in self._housing_of(self.port(flange)):
            self.torque(housing.flange, -value, slope, exact=exact, supplies=supplies)
        return applied

    def row(
        self,
        name: str,
        slip: Expr,
        lower: Value = -UNBOUNDED,
        upper: Value = UNBOUNDED,
        *,
        compliance: Value = 0,
        bias: Value = 0,
        supplies: bool = False,
        starts_closed: bool = False,
        inertia: Expr | None = None,
    ) -> Row:
        """A torque between `lower` and `upper` that drives `slip + bias + compliance · torque` to 0.

        `slip` is a weighted sum of speeds; give `let` names to weights that depend on speeds. `compliance`
        is in rad/s per N·m. With `starts_closed`, a shaft that has no initial speed starts without slip.
        """
        terms = self._terms(slip)
        after = Add(*(weight * primitives.speed_after(port) for port, weight in terms.items()))
        row = Row(
            name=f"{self.name}.{name}",
            terms=terms,
            lower=sympify(lower),
            upper=sympify(upper),
            compliance=sympify(compliance),
            bias=sympify(bias),
            supplies=supplies,
            starts_closed=starts_closed,
            inertia=inertia,
            slip=self.let(f"{name}:slip", slip),
            slip_after=self.let(f"{name}:slipAfter", after),
            torque=self._symbol(f"{name}:torque:solved"),
            last_torque=self._symbol(f"{name}:torque:last"),
        )
        self.statement.rows.append(row)
        return row

    def stores(self, before: Expr, after: Expr) -> None:
        """Energy held other than by `inertia`. What a component absorbs and does not store is its loss."""
        self.statement.stored_energy.append((before, after))

    # States and signals

    def state(
        self, name: str, initial: Value = 0, unit: str = "", kind: system.StateKind = "other"
    ) -> Memory:
        """Give its rate with `der`, or set its `update` to the value that it has after the substep."""
        before, after = self._symbol(f"{name}:before"), self._symbol(f"{name}:after")
        self.statement.states.append(
            Memory(f"{self.name}.{name}", before, after, as_expression(initial), None, unit, kind)
        )
        return self.statement.states[-1]

    def let(self, name: str, value: Value) -> Expr:
        """Names a value, which keeps expressions small and `inspect` readable."""
        symbol = self._symbol(name)
        if symbol in self.statement.definitions or name in self.component.values:
            raise ValueError(f"{self.component.type} uses the name {name!r} twice")
        self.statement.definitions[symbol] = as_expression(value)
        return symbol

    def signal(self, name: str, default: Value | None = None) -> Expr:
        """A declared `Signal`. With no wire and no default it becomes the FMU input `<component>.<name>`."""
        self._check_declared("signal", name, [declared.name for declared in self.component.signals])
        symbol = self._symbol(f"{name}:signal")
        self.statement.signals.setdefault(name, (symbol, None if default is None else sympify(default)))
        return symbol

    def publish(self, name: str, value: Value, towards: str | None = None, *, fallback: bool = False) -> Expr:
        """Offers a signal to the components beyond the flange `towards`. A fallback yields to any other."""
        symbol = self.let(f"{name}:published", value)
        self.statement.published[name] = Published(symbol, towards, fallback)
        return symbol

    def drive(self, component: str, signal: str, value: Value) -> None:
        """Gives another component's signal its value, unless the description rewires it."""
        declared = [each.name for each in self.other(component).component.signals]
        self.other(component)._check_declared("signal", signal, declared)
        self.statement.driven[component, signal] = self.let(f"{signal}:of:{component}", value)

    def supply(self, variable: Variable, value: Value) -> Expr:
        """Stands in for a shared input, such as `Throttle`, which becomes an output of that name."""
        used = self.statement.supplied[variable] = self.let(f"{variable.name}:supplied", value)
        self.output(variable.name, used, variable.unit, variable.meaning, variable.type, shared=True)
        return used

    # The FMU's face

    def input(self, variable: Variable, *, shared: bool = False) -> Expr:
        """The FMU input `<component>.<name>`, or with `shared` the one of that full name."""
        variable = variable if shared else replace(variable, name=f"{self.name}.{variable.name}")
        return self.statement.inputs.setdefault(variable, primitives.input_symbol(variable.name))

    def output(
        self,
        name: str,
        value: Value,
        unit: str,
        meaning: str,
        type: ValueType = "Real",
        *,
        shared: bool = False,
    ) -> None:
        """The FMU output `<component>.<name>`, or with `shared` just `<name>`. Signals can be wired to it."""
        self.statement.outputs[Variable(name if shared else f"{self.name}.{name}", unit, meaning, type)] = (
            as_expression(value)
        )

    def fact(self, key: str, value: Any) -> None:
        """Tells the FMU's manifest something that no variable holds. `value` is plain JSON data."""
        self.statement.facts[key] = json.loads(json.dumps(value))

    def report(self, channel: str, value: Value, *, fallback: bool = False) -> None:
        """Offers a value for one of a car's standard outputs, such as `EngineRpm`. The first offer wins."""
        self.statement.telemetry[channel] = (sympify(value), fallback)

    def report_lock(self, gains: str, loses: str, torque: Expr) -> None:
        """Offers a cross torque for `DiffLockTorque_*` or `CenterLockTorque`, whichever it turns out to be."""
        self.statement.locks.append(Lock(self.port(gains), self.port(loses), torque))

    def _check_declared(self, kind: str, name: str, declared: Collection[str]) -> None:
        if name not in declared:
            raise LookupError(f"{self.component.type} declares no {kind} {name!r}; {suggest(name, declared)}")

    def _symbol(self, name: str) -> Symbol:
        return Symbol(f"{self.name}.{name}")

    def _terms(self, weighted_sum: Expr) -> Terms:
        # Fractions keep the derivation exact, so that its proofs hold for a ratio written as 3.7.
        weighted_sum = weighted_sum.xreplace({f: exact(f) for f in weighted_sum.atoms(Float)})
        present = weighted_sum.free_symbols
        terms = {port: weighted_sum.diff(speed) for speed, port in self._ports.items() if speed in present}
        at_rest = weighted_sum.xreplace(dict.fromkeys(self._ports, sympify(0)))
        if at_rest != 0 or any(weight.free_symbols & self._ports.keys() for weight in terms.values()):
            raise ValueError(f"{self.component.type}: {weighted_sum} is not a weighted sum of flange speeds")
        return terms
