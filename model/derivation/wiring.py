"""Connects the signals that components read to the ones that others offer."""

from collections.abc import Mapping

from sympy import Expr, Float, Symbol

from halfshaft.model.base.definitions import reached_from
from halfshaft.model.base.errors import located, notices, suggest
from halfshaft.model.base.variables import Variable
from halfshaft.model.description.description import Description
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.gearing import gearing
from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.interface import CAR_INPUTS
from halfshaft.model.language.parameters import shown
from halfshaft.model.language.primitives import speed_after, speed_of, torque_into

_PORT_SIGNALS = {
    "mechanical": ("speed", "torque"),
    "electric": ("voltage", "current"),
    "thermal": ("temperature", "heatFlow"),
}


def wire(description: Description, graph: Graph, parts: Mapping[str, Equations]) -> None:
    """Adds a definition for every signal that is read."""
    definitions = {s: value for m in parts.values() for s, value in m.statement.definitions.items()}
    solved = solved_symbols(graph, parts)
    driven = {key: value for m in parts.values() for key, value in m.statement.driven.items()}
    for m in parts.values():
        declared = {signal.name: signal for signal in m.component.signals}
        for name, (symbol, default) in m.statement.signals.items():
            source = m.component.rewired.get(name)
            if source is None and (m.name, name) in driven:
                value = driven[m.name, name]
            elif source is None:
                value = _found(description, graph, parts, m, declared[name])
                value = default if value is None else value
            elif not isinstance(source, str):
                value = Float(source)
            else:
                value = None if source == "input" else _named(description, parts, m, name, source)
            if value is None:
                value = m.input(_as_input(declared[name]))
            elif reached_from([value], definitions) & solved:
                # What a substep solves is known only afterwards, so the last one's value is read.
                last = m.state(f"{name}:last", value)
                last.update, value = value, last.before
            m.statement.definitions[symbol] = value


def solved_symbols(graph: Graph, parts: Mapping[str, Equations]) -> set[Symbol]:
    """What is known only after a substep."""
    symbols = {symbol for port in graph.shaft_of for symbol in (speed_after(port), torque_into(port))}
    for statement in (m.statement for m in parts.values()):
        symbols.update(row.torque for row in statement.rows)
        symbols.update(relation.torque for relation in statement.relations)
        symbols.update(torque.applied for torque in statement.torques)
        symbols.update(state.after for state in statement.states)
    return symbols


def _found(
    description: Description, graph: Graph, parts: Mapping[str, Equations], m: Equations, signal: Signal
) -> Expr | None:
    if signal.anywhere:
        offering = [name for name, other in parts.items() if signal.name in other.statement.published]
        offering.sort(key=lambda name: not graph.reaches_a_wheel(name))
        return parts[offering[0]].statement.published[signal.name].value if offering else None
    if signal.via is None:
        return None
    if (value := _nearest(graph, parts, m.port(signal.via), signal)) is not None:
        return value
    if signal.name == "gearing":  # every power unit offers it, and every clutch and gearbox reads it
        for port in (m.port(flange.name) for flange in m.component.flanges):
            if _nearest(graph, parts, port, signal) is not None:
                remark = f"has its power unit beyond {port}, and expects it beyond {m.port(signal.via)}; swap its connections"
                notices.warning(located(description.place(m.name), remark))
    return None


def _nearest(graph: Graph, parts: Mapping[str, Equations], start: Port, signal: Signal) -> Expr | None:
    reached = ((port, ()) for port in graph.neighbours(start)) if signal.adjacent else graph.routes(start)
    offers = [
        (offer.fallback, not graph.reaches_a_wheel(port.component), offer, route)
        for port, route in reached
        if (offer := parts[port.component].statement.published.get(signal.name))
        and offer.towards == port.flange
    ]
    if not offers:
        return None
    *_, offer, route = min(offers, key=lambda found: found[:2])  # the drive comes before a power take-off
    if signal.geared is None:
        return offer.value
    ratio = gearing(graph, {name: m.statement for name, m in parts.items()}, route)
    return offer.value * ratio if signal.geared == "speed" else offer.value / ratio


def _named(
    description: Description, parts: Mapping[str, Equations], m: Equations, name: str, source: str
) -> Expr:
    controls = {variable.name: variable for variable in CAR_INPUTS}
    if source in controls:
        return m.input(controls[source], shared=True)
    offered: dict[str, Expr] = {}
    for other in parts.values():
        offered |= {variable.name: value for variable, value in other.statement.outputs.items()}
        offered |= other.statement.wired_as
        for port in (other.port(flange.name) for flange in other.component.flanges):
            potential, flow = _PORT_SIGNALS[other.graph.flanges[port].domain]
            offered |= {f"{port}.{potential}": speed_of(port), f"{port}.{flow}": torque_into(port)}
    if source in offered:
        return offered[source]
    path = f"{m.name}.signals.{name}"
    owner = next((part for part in description.parts if source.startswith(f"{part}.")), None)
    if owner is not None and owner not in parts:
        raise description.error(path, f"reads {owner}, which is part of the vehicle; build with --vehicle")
    if owner is None:
        near = [*controls, "input", *(f"{part}.OUTPUT" for part in parts)]
    else:
        near = [output for output in offered if output.startswith(f"{owner}.")]
    raise description.error(path, f"is {shown(source)}, which nothing offers; {suggest(source, near)}")


def _as_input(signal: Signal) -> Variable:
    return Variable(signal.name, signal.unit, signal.meaning, signal.type, signal.start, signal.range)
