"""Which flanges are joined into which shafts, and what lies beyond a flange."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from halfshaft.model.base.errors import suggest
from halfshaft.model.description.description import Description
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.parameters import shown


class Port(NamedTuple):
    """One flange of one component."""

    component: str
    flange: str

    def __str__(self) -> str:
        return f"{self.component}.{self.flange}"


#: The flange by which a component is entered, and the one by which it is left.
Crossing = tuple[Port, Port]


class Graph:
    """`shafts` lists the ports that turn as one. An unconnected flange is a shaft by itself."""

    def __init__(self, description: Description, components: Mapping[str, Component], vehicle: bool) -> None:
        """Checks every connection, then leaves the body and tires out unless `vehicle` is set."""
        self._flanges: dict[Port, Flange] = {
            Port(name, flange.name): flange
            for name, component in components.items()
            for flange in component.flanges
        }
        joined = {port: [port] for port in self._flanges}
        for number, connection in enumerate(description.connections, 1):
            path = f"connect[{number}]"
            ports = [_port(description, components, path, text) for text in connection]
            if len(set(ports)) < 2:
                raise description.error(path, f"is {shown(connection)}; it must join two or more flanges")
            shaft = list(dict.fromkeys(other for port in ports for other in joined[port]))
            self._check_shaft(description, path, shaft)
            joined.update(dict.fromkeys(shaft, shaft))
        for port, shaft in joined.items():
            if len(shaft) == 1 and not self._flanges[port].optional:
                raise description.error(str(port), f'is loose; add ["{port}", "component.flange"] to connect')

        self.components = {name: c for name, c in components.items() if vehicle or not c.is_vehicle_part}
        kept = (tuple(p for p in shaft if p.component in self.components) for shaft in joined.values())
        self.shafts: list[tuple[Port, ...]] = [shaft for shaft in dict.fromkeys(kept) if shaft]
        self.shaft_of = {port: index for index, shaft in enumerate(self.shafts) for port in shaft}

    def _check_shaft(self, description: Description, path: str, shaft: list[Port]) -> None:
        first_of: dict[str, Port] = {}
        for port in shaft:
            if (other := first_of.setdefault(port.component, port)) != port:
                cause = f"makes one shaft of {other} and {port}; a component's flanges must be on different shafts"
                raise description.error(path, cause)
            if self._flanges[port].linear != self._flanges[shaft[0]].linear:
                cause = f"joins {shaft[0]} to {port}, but one turns and one travels; put a tire between them"
                raise description.error(path, cause)

    def neighbours(self, port: Port) -> list[Port]:
        """The other ports on the same shaft."""
        return [other for other in self.shafts[self.shaft_of[port]] if other != port]

    def beyond(self, port: Port) -> Iterator[Port]:
        """The port by which each other component is reached, nearest first. The road is not crossed."""
        return (reached for reached, _ in self.routes(port))

    def routes(self, port: Port) -> Iterator[tuple[Port, tuple[Crossing, ...]]]:
        """Those ports, each with the components that are crossed on the way."""
        seen = {port.component}
        queue: deque[tuple[Port, tuple[Crossing, ...]]] = deque([(port, ())])
        while queue:
            leaving, route = queue.popleft()
            for reached in self.neighbours(leaving):
                if reached.component in seen:
                    continue
                seen.add(reached.component)
                yield reached, route
                component = self.components[reached.component]
                if not component.is_vehicle_part:
                    exits = (Port(component.name, flange.name) for flange in component.flanges)
                    queue.extend((out, (*route, (reached, out))) for out in exits if out != reached)

    def reaches_a_wheel(self, name: str) -> bool:
        """Through its last flange, which is its output. A power take-off's clutch or gearbox does not."""
        last = [Port(name, flange.name) for flange in self.components[name].flanges[-1:]]
        return any(self.components[p.component].role == "wheel" for port in last for p in self.beyond(port))


def _port(description: Description, components: Mapping[str, Component], path: str, text: str) -> Port:
    name, _, flange = str(text).rpartition(".")
    if name not in components:
        cause = f"has {shown(text)}, which is not component.flange; {suggest(name or flange, components)}"
        raise description.error(path, cause)
    flanges = [declared.name for declared in components[name].flanges]
    if flange not in flanges:
        raise description.error(
            path, f"has {shown(text)}, but {name} has no such flange; {suggest(flange, flanges)}"
        )
    return Port(name, flange)
