"""Checks a description's connections, and joins its flanges into shafts."""

from collections.abc import Mapping

from halfshaft.model.base.errors import InputError, Place, located, notices, suggest
from halfshaft.model.description.description import Description
from halfshaft.model.description.instances import instantiate, possible_flanges
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.graph import Graph, Port, flanges_of
from halfshaft.model.language.parameters import shown


def graph_of(description: Description, vehicle: bool, cornering: bool = False) -> Graph:
    """Checks every value and connection, then leaves the body and tires out unless `vehicle` is set."""
    components = {name: instantiate(description, name) for name in description.parts}
    flanges = flanges_of(components)
    joined = {port: [port] for port in flanges}
    named: set[Port] = set()
    for number, connection in enumerate(description.connections, 1):
        path = f"connect[{number}]"
        wired = [text for text in connection if not _is_missing_terminal(description, components, path, text)]
        ports = [_port(description, components, path, text) for text in wired]
        if len(set(ports)) + len(connection) - len(wired) < 2 or not ports:
            raise description.error(path, f"is {shown(connection)}; it must join two or more flanges")
        named.update(ports)
        shaft = list(dict.fromkeys(other for port in ports for other in joined[port]))
        if cause := _mismatch(shaft, flanges):
            raise description.error(path, cause)
        joined.update(dict.fromkeys(shaft, shaft))
    for port in joined:
        if port not in named and not flanges[port].optional:
            raise description.error(str(port), f'is loose; add ["{port}", "component.flange"] to connect')

    components = {name: each for name, each in components.items() if vehicle or not each.is_vehicle_part}
    if cornering and not any(each.plays("body") for each in components.values()):
        cause = "has no wheels and no body, so it cannot corner; leave out --cornering"
        raise InputError(Place(description.file or description.name), cause)
    for each in () if cornering else components.values():
        each.flanges = tuple(flange for flange in each.flanges if flange.name not in each.for_cornering)
        each.given = each.given.difference(each.for_cornering)
    flanges = flanges_of(components)
    kept = (tuple(port for port in shaft if port in flanges) for shaft in joined.values())
    return Graph(components, (shaft for shaft in dict.fromkeys(kept) if shaft), cornering)


def _is_missing_terminal(
    description: Description, components: Mapping[str, Component], path: str, text: str
) -> bool:
    """Any power unit may take the place of a preset's motor, and know nothing of its battery."""
    name, _, flange = str(text).rpartition(".")
    unit = components.get(name)
    if flange != "terminal" or unit is None or not unit.plays("powerUnit"):
        return False
    if any(each.domain == "electric" or each.name == flange for each in type(unit).flanges):
        return False
    remark = f"has {shown(text)}, but {unit.type} has no electric port, so {name} draws no current"
    notices.warning(located(description.place(path), remark))
    return True


def _mismatch(shaft: list[Port], flanges: Mapping[Port, Flange]) -> str | None:
    first_of: dict[str, Port] = {}
    first = flanges[shaft[0]]
    for port in shaft:
        if flanges[port].domain != first.domain:
            return f"joins {shaft[0]}, which is {first.domain}, to {port}, which is {flanges[port].domain}; join like to like"
        if (other := first_of.setdefault(port.component, port)) != port:
            return f"makes one shaft of {other} and {port}; a component's flanges must be on different shafts"
        if flanges[port].linear != first.linear:
            return f"joins {shaft[0]} to {port}, but one turns and one travels; put a tire between them"
    return None


def _port(description: Description, components: Mapping[str, Component], path: str, text: str) -> Port:
    name, _, flange = str(text).rpartition(".")
    if name not in components:
        cause = f"has {shown(text)}, which is not component.flange; {suggest(name or flange, components)}"
        raise description.error(path, cause)
    if all(flange != each.name for each in components[name].flanges):
        flanges = [declared.name for declared in possible_flanges(type(components[name]))]
        raise description.error(
            path, f"has {shown(text)}, but {name} has no such flange; {suggest(flange, flanges)}"
        )
    return Port(name, flange)
