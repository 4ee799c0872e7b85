"""Wheel radius, inertia and brakes, from the options in force at each row of pressureWheels."""

import re
from dataclasses import dataclass

from halfshaft.model.description.readers.beamng.assembly import Assembly
from halfshaft.model.description.readers.beamng.settings import Settings

#: Wheels that a vehicle carries or tows, and that carry none of its weight.
_PASSENGER = re.compile("spare|trailer|wheelie", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Wheel(Settings):
    @property
    def has_tire(self) -> bool:
        return self.get("hasTire") is not False

    @property
    def radius_key(self) -> str:
        return "radius" if self.has_tire else "hubRadius"

    @property
    def radius(self) -> float | None:
        """None where the part that would give it is absent."""
        return self.number(self.radius_key) if self.radius_key in self else None

    @property
    def mass(self) -> float:
        return sum(mass for mass, _ in self._rings())

    @property
    def inertia(self) -> float | None:
        return sum(mass * radius * radius for mass, radius in self._rings()) or None

    def _rings(self) -> list[tuple[float, float]]:
        """The game builds a wheel from two rings of nodes for the rim, and two for the tire."""
        weight = self.number("nodeWeight", 0)
        if self.radius is None:
            return []
        nodes = 2 * self.number("numRays", 10)
        rim = (nodes * self.number("hubNodeWeight", weight), self.number("hubRadius", 0.65 * self.radius))
        return [rim, (nodes * weight, self.radius)] if self.has_tire else [rim]


def is_road_wheel(name: str) -> bool:
    return not _PASSENGER.search(name)


def read_wheels(assembly: Assembly) -> dict[str, Wheel]:
    rows = assembly.table("pressureWheels")
    return {row["name"]: Wheel(row["name"], row) for row in rows if isinstance(row.get("name"), str)}
