"""Which flanges are joined into which shafts, and what lies beyond a flange."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from halfshaft.model.language.component import HOUSING, Component, Flange


class Port(NamedTuple):
    """One flange of one component."""

    component: str
    flange: str

    def __str__(self) -> str:
        return f"{self.component}.{self.flange}"


#: The flange by which a component is entered, and the one by which it is left.
Crossing = tuple[Port, Port]


def flanges_of(components: Mapping[str, Component]) -> dict[Port, Flange]:
    return {Port(name, flange.name): flange for name, each in components.items() for flange in each.flanges}


class Graph:
    """`shafts` lists the ports that turn as one. An unconnected flange is a shaft by itself.

    An electric or thermal node is a shaft too, and no route leads from one domain into another.
    """

    def __init__(
        self, components: Mapping[str, Component], shafts: Iterable[tuple[Port, ...]], cornering: bool = False
    ) -> None:
        self.components = components
        #: Whether the body also moves sideways and yaws.
        self.cornering = cornering
        self.flanges = flanges_of(components)
        self.shafts = list(shafts)
        self.shaft_of = {port: index for index, shaft in enumerate(self.shafts) for port in shaft}
        #: The shafts that housings are on. They barely move, so ratios are taken with them at rest.
        self.housings = {shaft for port, shaft in self.shaft_of.items() if self.is_housing(port)}

    def is_mechanical(self, port: Port) -> bool:
        return self.flanges[port].domain == "mechanical"

    def is_housing(self, port: Port) -> bool:
        return self.flanges[port] is HOUSING

    def neighbours(self, port: Port) -> list[Port]:
        """The other ports on the same shaft."""
        return [other for other in self.shafts[self.shaft_of[port]] if other != port]

    def exits(self, entry: Port) -> list[Port]:
        """The component's other ports in that domain. The road is not crossed, and nor is a housing."""
        component, domain = self.components[entry.component], self.flanges[entry].domain
        ports = (Port(entry.component, each.name) for each in component.flanges if each.domain == domain)
        if component.is_vehicle_part or self.is_housing(entry):
            return []
        return [port for port in ports if port != entry and not self.is_housing(port)]

    def beyond(self, port: Port) -> Iterator[Port]:
        """The port by which each other component is reached, nearest first."""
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
                queue.extend((out, (*route, (reached, out))) for out in self.exits(reached))

    def reaches_a_wheel(self, name: str) -> bool:
        """Through its last shaft, which is its output. A power take-off's clutch or gearbox does not."""
        last = [Port(name, flange) for flange in self.components[name].shafts[-1:]]
        return any(self.components[p.component].role == "wheel" for port in last for p in self.beyond(port))
