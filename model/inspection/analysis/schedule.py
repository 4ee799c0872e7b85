"""An automatic's shift lines, evaluated from its controller's own equations."""

from dataclasses import dataclass

from halfshaft.model.inspection.analysis.gear_table import over_the_wheel
from halfshaft.model.inspection.analysis.inertia import Gear, usual_flange
from halfshaft.model.inspection.analysis.point import Point
from halfshaft.model.language.functions import RPM
from halfshaft.model.language.graph import Port

PEDALS = [step / 20 for step in range(21)]
_NEVER = 1e6  # rad/s; the line to a gear that is never taken lies beyond this


@dataclass(frozen=True)
class ShiftLine:
    """Between a gear and the next, by `PEDALS`."""

    gear: int
    up: list[float]
    down: list[float]


@dataclass(frozen=True)
class Schedule:
    gearbox: str
    #: Of the lines: "km/h", or without tires the output's "rpm".
    unit: str
    pedals: list[float]
    lines: list[ShiftLine]


def schedules(first: Gear) -> list[Schedule]:
    """Of each gearbox that chooses between gears."""
    points, found = first.notation.points, []
    for box in points.boxes:
        statement = points.model.statements[box.name]
        if box.values.get("mode") == "manual" or "schedulePedal" not in statement.published:
            continue
        offered = {name: each.value for name, each in statement.published.items()}
        at = [Point(points, 1, given={offered["schedulePedal"]: pedal}) for pedal in PEDALS]
        output = [port for port in first.numbers.shaft_of if port.component == box.name][-1]
        unit, scale = _scale(first, output)
        lines = [
            ShiftLine(gear, *([scale * point.number(offered[name]) for point in at] for name in names))
            for gear, names in enumerate(statement.facts["shiftLines"], 1)
            if at[0].number(offered[names[0]]) < _NEVER
        ]
        found += [Schedule(box.name, unit, PEDALS, lines)] * bool(lines)
    return found


def _scale(first: Gear, output: Port) -> tuple[str, float]:
    road = first.notation.points.road
    radius, ratio = road.radii.get(usual_flange(first.numbers).component), over_the_wheel(first, output)
    if radius is None or not ratio:
        return "rpm", float(1 / RPM)
    return "km/h", 3.6 * road.parameters[radius].start / abs(ratio)
