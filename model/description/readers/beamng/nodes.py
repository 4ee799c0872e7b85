"""Mass and its place between the axles, from the nodes. In the game, y points backwards and z up."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from halfshaft.model.description.readers.beamng.assembly import NODE_SHIFTS, Assembly
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.syntax import Object, is_number, shown
from halfshaft.model.description.readers.beamng.wheels import Wheel

_DEFAULT_NODE_WEIGHT = 25.0


@dataclass(frozen=True)
class Point:
    mass: float
    y: float
    z: float


class Nodes:
    def __init__(self, assembly: Assembly, wheels: list[Wheel], report: Report) -> None:
        scale = _number(assembly.section("scalenodeWeight"), 1.0)
        rows = assembly.table("nodes")
        for row in rows:
            for key in ("nodeWeight", "posY", "posZ"):
                if row.get(key) is not None and not _is_usable(row[key]):
                    cause = f"is {shown(row[key])}, which is no finite number, so the mass is worked out without it"
                    report.skip(row.origin_of(key), cause, f"nodes.{key}")
        # A later node replaces an earlier one of the same name.
        self._by_name = {str(row.get("id")): _point(row, scale) for row in rows}
        hubs = [Point(wheel.mass, hub.y, hub.z) for wheel in wheels if (hub := self.hub(wheel))]
        self._points = [*self._by_name.values(), *hubs]
        self.count = len(self._by_name)

    def hub(self, wheel: Wheel) -> Point | None:
        ends = [self._by_name.get(str(wheel.get(key))) for key in ("node1:", "node2:")]
        found = [end for end in ends if end]
        return Point(0, fmean(end.y for end in found), fmean(end.z for end in found)) if found else None

    def centre(self) -> Point | None:
        """The whole mass, at its centre."""
        mass = sum(point.mass for point in self._points)
        if not 0 < mass < math.inf:
            return None
        y, z = sum(p.mass * p.y for p in self._points), sum(p.mass * p.z for p in self._points)
        return Point(mass, y / mass, z / mass)


def _point(row: Object, scale: float) -> Point:
    shifts = [shift for key in NODE_SHIFTS if isinstance(shift := row.get(key), dict)]
    y, z = (
        _number(row.get(f"pos{axis.upper()}"), 0) + sum(_number(shift.get(axis), 0) for shift in shifts)
        for axis in "yz"
    )
    return Point(_number(row.get("nodeWeight"), _DEFAULT_NODE_WEIGHT) * scale, y, z)


def _number(value: Any, default: float) -> float:
    return float(value) if _is_usable(value) else default


def _is_usable(value: Any) -> bool:
    return is_number(value) and abs(value) < 1e12
