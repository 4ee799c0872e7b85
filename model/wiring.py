"""Connects the signals that components read to the ones that others offer."""

from collections.abc import Mapping

from sympy import Expr, Float, Symbol

from halfshaft.model.component import Signal
from halfshaft.model.definitions import reached_from
from halfshaft.model.description import Description
from halfshaft.model.equations import Equations
from halfshaft.model.errors import suggest
from halfshaft.model.graph import Graph, Port
from halfshaft.model.parameters import shown
from halfshaft.model.primitives import speed_after, speed_of, torque_into
from halfshaft.model.variables import Variable


def wire(description: Description, graph: Graph, parts: Mapping[str, Equations]) -> None:
    """Adds a definition for every signal that is read."""
    definitions = {s: value for m in parts.values() for s, value in m.statement.definitions.items()}
    solved = solved_symbols(graph, parts)
    for m in parts.values():
        declared = {signal.name: signal for signal in m.component.signals}
        for name, (symbol, default) in m.statement.signals.items():
            source = m.component.rewired.get(name)
            if source is None:
                value = _nearest(graph, parts, m, declared[name])
                value = default if value is None else value
            elif not isinstance(source, str):
                value = Float(source)
            else:
                value = (
                    None
                    if source == "input"
                    else _named(description, parts, f"{m.name}.signals.{name}", source)
                )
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


def _nearest(graph: Graph, parts: Mapping[str, Equations], m: Equations, signal: Signal) -> Expr | None:
    if signal.anywhere:
        published = (other.statement.published for other in parts.values())
        return next((each[signal.name].value for each in published if signal.name in each), None)
    if signal.via is None:
        return None
    start = Port(m.name, signal.via)
    offers = [
        offer
        for port in (graph.neighbours(start) if signal.adjacent else graph.beyond(start))
        if (offer := parts[port.component].statement.published.get(signal.name))
        and offer.towards == port.flange
    ]
    return min(offers, key=lambda offer: offer.fallback).value if offers else None


def _named(description: Description, parts: Mapping[str, Equations], path: str, source: str) -> Expr:
    offered: dict[str, Expr] = {}
    for m in parts.values():
        offered |= {variable.name: value for variable, value in m.statement.outputs.items()}
        offered |= {f"{m.name}.{name}": offer.value for name, offer in m.statement.published.items()}
        for port in (m.port(flange.name) for flange in m.component.flanges):
            offered |= {f"{port}.speed": speed_of(port), f"{port}.torque": torque_into(port)}
    if source in offered:
        return offered[source]
    owner = next((name for name in description.parts if source.startswith(f"{name}.")), None)
    if owner is not None and owner not in parts:
        raise description.error(path, f"reads {owner}, which is part of the vehicle; build with --vehicle")
    near = [name for name in offered if owner is None or name.startswith(f"{owner}.")]
    raise description.error(
        path, f"is {shown(source)}, which nothing offers; {suggest(source, [*near, 'input'])}"
    )


def _as_input(signal: Signal) -> Variable:
    return Variable(signal.name, signal.unit, signal.meaning, signal.type, signal.start, signal.range)
