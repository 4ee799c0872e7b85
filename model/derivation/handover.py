"""Gathers the components' statements into the `System` that the code generator takes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from graphlib import CycleError

from sympy import Expr, S, Symbol, Tuple

from halfshaft.model.base.definitions import in_dependency_order, reached_from
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.variables import Variable
from halfshaft.model.derivation.car_outputs import car_outputs
from halfshaft.model.derivation.dynamics import Dynamics
from halfshaft.model.derivation.energy import gained_energy
from halfshaft.model.derivation.kinematics import Kinematics
from halfshaft.model.derivation.start import initial_speeds
from halfshaft.model.description.description import Description
from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.graph import Graph
from halfshaft.model.language.parameters import BadValueError, checked_number
from halfshaft.model.language.primitives import input_symbol
from halfshaft.model.system import CAUTIOUS, SOLVER_RESIDUAL, SOLVER_ROUNDS, Requirement, State, System

_SOLVER_OUTPUTS = {
    Variable(
        "SolverRounds", "", "Most solver rounds in a substep of the last step", "Integer"
    ): SOLVER_ROUNDS,
    Variable("SolverResidual", "rad/s", "Largest constraint error in the last step"): SOLVER_RESIDUAL,
}


def hand_over(
    description: Description,
    graph: Graph,
    kinematics: Kinematics,
    parts: Mapping[str, Equations],
    losses: list[Expr],
) -> System:
    """Keeps only what has an effect: a state, input or parameter that nothing reads is left out."""
    statements = {name: m.statement for name, m in parts.items()}
    dynamics = Dynamics(graph, kinematics, statements)
    is_car = any(component.role in ("wheel", "powerUnit") for component in graph.components.values())
    outputs = car_outputs(graph, parts) if is_car else {}
    outputs |= {variable: value for s in statements.values() for variable, value in s.outputs.items()}
    outputs |= _SOLVER_OUTPUTS
    speeds = dynamics.free_speeds(initial_speeds(graph, kinematics, parts))
    shafts, constraints = dynamics.shafts(), dynamics.constraints()
    states = [
        State(s.name, s.before, s.after, s.initial, S(s.update), s.unit, s.kind, s.usual)
        for statement in statements.values()
        for s in statement.states
    ]
    definitions = {s: value for each in statements.values() for s, value in each.definitions.items()}
    definitions |= dynamics.definitions
    supplied = {v.name: value for each in statements.values() for v, value in each.supplied.items()}
    definitions |= {input_symbol(name): value for name, value in supplied.items()}

    roots = [*outputs.values(), *(value for speed in speeds for value in (speed.inertia, speed.initial))]
    roots += [value for shaft in shafts for value in (shaft.torque, *shaft.terms.values())]
    roots += [v for c in constraints for v in (c.lower, c.upper, c.compliance, c.bias, *c.terms.values())]
    carried = {s: Tuple(state.update, state.initial) for state in states for s in (state.before, state.after)}
    used = reached_from(roots, definitions | carried)
    retry = gained_energy(losses) if CAUTIOUS in used else S.Zero
    states = [state for state in states if state.before in used or state.after in used]
    requirements = [
        Requirement(requirement.holds, f"{name}.{key} {requirement.message}")
        for name, statement in statements.items()
        for key, requirement in statement.requirements
    ]
    _remark_on_unused_values(description, parts, used)
    used |= reached_from((requirement.holds for requirement in requirements), definitions)

    parameters = {_max_substep(description): Symbol("MaxSubstep")}
    parameters |= {variable: Symbol(variable.name) for variable in interface.CAR_PARAMETERS if is_car}
    parameters |= {v: s for each in statements.values() for v, s in each.parameters.items() if s in used}
    inputs = {variable: input_symbol(variable.name) for variable in interface.CAR_INPUTS if is_car}
    inputs |= {v: s for each in statements.values() for v, s in each.inputs.items() if s in used}
    inputs = {variable: symbol for variable, symbol in inputs.items() if variable.name not in supplied}
    _refuse_clashing_names(description, [*parameters, *inputs, *outputs])

    try:
        definitions = in_dependency_order({s: value for s, value in definitions.items() if s in used})
        in_dependency_order(definitions | {stored.before: stored.initial for stored in (*speeds, *states)})
    except CycleError as error:
        raise loop_error(description, error) from None
    wheels = [name for name, component in graph.components.items() if component.plays("wheel")]
    rolling = {interface.INITIAL_SPEED.name, *(f"InitialWheelSpeed_{name}" for name in wheels)}
    return System(
        name=description.name,
        parameters=parameters,
        inputs=inputs,
        outputs=outputs,
        definitions=definitions,
        speeds=speeds,
        shafts=shafts,
        constraints=constraints,
        states=tuple(states),
        requirements=tuple(dict.fromkeys(requirements)),
        retry=retry,
        untapped={s: idle for each in statements.values() for s, idle in each.untapped.items() if s in used},
        under_way=tuple(each for each in parameters if each.name in rolling),
    )


def loop_error(description: Description, error: CycleError) -> InputError:
    """Blames a signal that the description rewired, since the usual wiring has no loops."""
    loop = [symbol.name.rpartition(".") for symbol in error.args[1]]
    steps = [(name, local.partition(":")[0]) for name, _, local in loop]
    rewired = [
        (name, key)
        for name, key in steps
        if name in description.parts and key in description.parts[name].signals
    ]
    path = "{}.signals.{}".format(*rewired[0]) if rewired else steps[0][0]
    route = " -> ".join(dict.fromkeys(f"{name}.{key}" for name, key in steps))
    return description.error(path, f"depends on itself, through {route}; wire one of these to something else")


def _max_substep(description: Description) -> Variable:
    try:
        seconds = checked_number(description.max_substep, interface.SUBSTEP_RANGE)
    except BadValueError as error:
        raise description.error("maxSubstep", error.cause) from None
    meaning = "A communication step is cut into equal substeps no longer than this"
    return Variable("MaxSubstep", "s", meaning, start=seconds, range=interface.SUBSTEP_RANGE)


def _remark_on_unused_values(
    description: Description, parts: Mapping[str, Equations], used: set[Symbol]
) -> None:
    # Copies made with `like` share the place of a key.
    for place in dict.fromkeys(description.place(p) for m in parts.values() for p in _unused_paths(m, used)):
        notices.warning(located(place, "has no effect with the other settings and connections"))


def _unused_paths(m: Equations, used: set[Symbol]) -> Iterator[str]:
    explained = {key for key, advice in m.statement.advice if advice.holds == S.Zero}
    for parameter in m.component.parameters:
        path = f"{m.name}.{parameter.key}"
        if m.given(parameter.key) and parameter.key not in explained:
            symbols = {Symbol(v.name) for v in parameter.variables(path, m.component.values[parameter.key])}
            if symbols and not symbols & used:
                yield path
    for name in m.component.rewired:
        if name not in m.statement.signals or m.statement.signals[name][0] not in used:
            yield f"{m.name}.signals.{name}"


def _refuse_clashing_names(description: Description, variables: list[Variable]) -> None:
    for name, count in Counter(variable.name for variable in variables).items():
        if count > 1:
            cause = f"two FMU variables would be named {name}; rename or remove one of their components"
            raise InputError(Place(description.file or description.name), cause)
