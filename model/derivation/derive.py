"""From a description to its equations."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError
from typing import Any

from sympy import Expr, S, Symbol

from halfshaft.model.base.definitions import free_in, in_dependency_order
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.derivation.custom import check_statements
from halfshaft.model.derivation.energy import book_energy, book_stored_energy
from halfshaft.model.derivation.handover import hand_over, loop_error
from halfshaft.model.derivation.kinematics import Kinematics
from halfshaft.model.derivation.nominal import Nominal
from halfshaft.model.derivation.stated_starts import refuse_conflicting_starts
from halfshaft.model.derivation.stating import SMALL_INERTIA, state_all
from halfshaft.model.derivation.taps import Taps
from halfshaft.model.derivation.vibrations import coarsened, following_pulses, remark_on_fast_springs
from halfshaft.model.derivation.wheels import wheel_places
from halfshaft.model.derivation.wiring import wire
from halfshaft.model.description.connections import graph_of
from halfshaft.model.description.description import Description
from halfshaft.model.description.sizing import with_sizes
from halfshaft.model.description.vehicle import with_vehicle
from halfshaft.model.language.component import HEAT, HOUSING, Component
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, exact, greater, select
from halfshaft.model.language.graph import Graph
from halfshaft.model.language.operators import natural_operators
from halfshaft.model.language.primitives import Statement
from halfshaft.model.language.wheel_places import WheelPlace
from halfshaft.model.library.vehicle.wheel_ends import end_wheels
from halfshaft.model.options import WITHOUT_VEHICLE, BuildOptions
from halfshaft.model.system import System

_IMPOSED = {
    "mechanical": ("speed", "a clutch or a spring"),
    "electric": ("voltage", "a resistance"),
    "thermal": ("temperature", "a thermalConductor"),
}


@dataclass(frozen=True)
class Model:
    description: Description
    graph: Graph
    statements: Mapping[str, Statement]  # what each component's equations said
    kinematics: Kinematics
    system: System
    nominal: Nominal
    options: BuildOptions

    @property
    def components(self) -> Mapping[str, Component]:
        return self.graph.components

    @property
    def wheels(self) -> list[str]:
        return [name for name, component in self.components.items() if component.role == "wheel"]

    @property
    def places(self) -> Mapping[str, WheelPlace]:
        return wheel_places(self.graph)

    @property
    def vehicle(self) -> bool:
        return any(component.role == "body" for component in self.components.values())


def derive(description: Description, options: BuildOptions = WITHOUT_VEHICLE, **changes: Any) -> Model:
    """Checks the description and derives its equations. `changes` take the place of single options."""
    options = replace(options, **changes)
    if options.vehicle:
        description = with_vehicle(description)
    description = with_sizes(description)
    graph = graph_of(description, options.vehicle, options.cornering)
    parts = state_all(graph)
    _end_wheels(description, parts, options.wheels == "host")
    taps = Taps(parts, options.taps)
    losses = [book_energy(m) for m in parts.values()]
    _refuse_idle_heat_ports(description, parts, losses)
    wire(description, graph, parts)
    taps.insert()
    check_statements(graph, parts)

    statements = {name: m.statement for name, m in parts.items()}
    nominal = _nominal_values(description, statements)
    _check_requirements(description, statements, nominal)
    _refuse_idle_housings(description, graph, parts)
    kinematics = Kinematics(description, graph, statements, nominal)
    if not kinematics.free:
        cause = (
            "nothing in it can turn; it needs a shaft, such as a wheel or an inertia (a body needs --vehicle)"
        )
        raise InputError(Place(description.file or description.name), cause)
    _refuse_speeds_imposed_twice(description, graph, kinematics, statements)
    _secure_inertias(description, graph, kinematics, parts, nominal)
    refuse_conflicting_starts(description, graph, kinematics, statements, nominal)
    description = following_pulses(description, statements, nominal)
    description = coarsened(description, kinematics, statements, nominal)
    system = hand_over(description, graph, kinematics, parts, losses)
    remark_on_fast_springs(description, kinematics, statements, nominal)
    return Model(description, graph, statements, kinematics, system, nominal, options)


def _end_wheels(description: Description, parts: Mapping[str, Equations], for_host: bool) -> None:
    with natural_operators():
        hosted = end_wheels(parts.values(), for_host)
    if for_host and not hosted:
        cause = "has no wheel for --wheels host; it needs one with nothing but a tire on its rim"
        raise InputError(Place(description.file or description.name), cause)


def _refuse_idle_heat_ports(
    description: Description, parts: Mapping[str, Equations], losses: list[Expr]
) -> None:
    for m, loss in zip(parts.values(), losses, strict=True):
        if HEAT in m.component.flanges and loss == S.Zero:
            cause = "is connected, but the component books no loss; give it a loss, or remove the connection"
            raise description.error(f"{m.name}.{HEAT.name}", cause)


def _refuse_idle_housings(description: Description, graph: Graph, parts: Mapping[str, Equations]) -> None:
    for port in filter(graph.is_housing, graph.shaft_of):
        statement = parts[port.component].statement
        sums = [*(each.terms for each in statement.relations), *(each.terms for each in statement.rows)]
        if not any(port in terms for terms in sums) and all(each.port != port for each in statement.torques):
            cause = (
                f"is connected, but the component puts no torque on its {HOUSING.name}; remove the connection"
            )
            raise description.error(str(port), cause)


def _nominal_values(description: Description, statements: Mapping[str, Statement]) -> Nominal:
    definitions = {
        s: value for statement in statements.values() for s, value in statement.definitions.items()
    }
    try:
        definitions = in_dependency_order(definitions)
    except CycleError as error:
        raise loop_error(description, error) from None
    values = {s: exact(v.start) for each in statements.values() for v, s in each.parameters.items()}
    constant: dict[Symbol, Expr] = {}
    for symbol, value in definitions.items():
        if all(used in values or used in constant for used in free_in(value)):
            constant[symbol] = value
    return Nominal(constant, values)


def _check_requirements(
    description: Description, statements: Mapping[str, Statement], nominal: Nominal
) -> None:
    for name, statement in statements.items():
        for number in statement.zero_tests:
            nominal.is_zero(number)  # recorded, so that an FMU is not reused where the answer differs
        for key, requirement in statement.requirements:
            if nominal(requirement.holds).is_zero:
                raise description.error(f"{name}.{key}", requirement.message)
        for key, remark in dict.fromkeys(
            (k, a.message) for k, a in statement.advice if nominal(a.holds).is_zero
        ):
            notices.warning(located(description.place(f"{name}.{key}"), remark))


def _refuse_speeds_imposed_twice(
    description: Description, graph: Graph, kinematics: Kinematics, statements: Mapping[str, Statement]
) -> None:
    imposed = [
        (name, row)
        for name, statement in statements.items()
        for row in statement.rows
        if (row.lower, row.upper, row.compliance) == (-UNBOUNDED, UNBOUNDED, 0) and row.bias != 0
    ]
    possible = kinematics.independent([kinematics.jacobian(row.terms) for _, row in imposed])
    for number, (name, row) in enumerate(imposed):
        if number not in possible:
            domain = graph.flanges[next(iter(row.terms))].domain
            what, between = _IMPOSED[domain]
            cause = f"imposes a {what} that is already imposed or held; remove it, or put {between} between"
            raise description.error(name, cause)


def _secure_inertias(
    description: Description,
    graph: Graph,
    kinematics: Kinematics,
    parts: Mapping[str, Equations],
    nominal: Nominal,
) -> None:
    """Every free speed needs an inertia, and no inertia may hang on a ratio that changes."""
    own = dict.fromkeys(kinematics.free, S.Zero)
    for inertia in (inertia for m in parts.values() for inertia in m.statement.inertias):
        shaft = graph.shaft_of[inertia.port]
        if not all(map(nominal.is_constant, kinematics.transform[shaft].values())):
            cause = "has an inertia behind a relation whose ratio changes; state that ratio as a row"
            raise description.error(inertia.port.component, cause)
        root, factor = kinematics.root(shaft)
        if root in own:
            own[root] += inertia.value * factor**2
    for shaft, total in own.items():
        port = kinematics.namesake(shaft)
        m = parts[port.component]
        if nominal.is_zero(total):
            m.inertia(port.flange, select(greater(total, 0), 0, SMALL_INERTIA))
            book_stored_energy(m)
            remark = f"turns freely but has no inertia, so it gets {float(SMALL_INERTIA):g} kg.m2"
            notices.warning(located(description.place(str(port)), remark))
        else:
            m.require(
                greater(total, 0), port.flange, "must keep some inertia; to remove it all, rebuild the FMU"
            )
