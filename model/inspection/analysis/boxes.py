"""The gearboxes that are made of gear sets, with each gear's formulas in the sets' parameters."""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Expr

from halfshaft.model.derivation.derive import Model
from halfshaft.model.language.graph import Port
from halfshaft.model.library.control.shift import gear_sets


@dataclass(frozen=True)
class Box:
    name: str  # of its controller
    #: By number; -1 is reverse.
    gears: Mapping[int, gear_sets.Gear]
    #: The clutches and brakes, in the description's order.
    elements: list[str]
    #: Each inertia between the input and the output, with its shaft.
    inertias: list[tuple[int, Expr]]
    #: By gear, the freewheels that it drives through. A gear that has any gives no engine braking.
    freewheels: Mapping[int, list[str]]

    @property
    def ends(self) -> tuple[Port, Port]:
        return Port(self.name, "input"), Port(self.name, "output")

    def reflected(self, number: int) -> list[Expr]:
        """The terms of the box's own inertia, seen at its input. A shaft that spins freely adds nothing."""
        speeds = self.gears[number].speeds
        return [inertia * speeds[shaft] ** 2 for shaft, inertia in self.inertias if speeds.get(shaft, 0) != 0]


def geared_boxes(model: Model) -> list[Box]:
    boxes, shaft_of = [], model.graph.shaft_of
    gearboxes = (name for name, component in model.components.items() if component.plays("gearbox"))
    for name in (name for name in gearboxes if "table" in model.statements[name].facts):
        sets, table = gear_sets.gear_sets_of(model.graph, model.statements, name)
        elements = [each for each in model.components if any(each in closed for closed in table.values())]
        inertias = [
            (shaft_of[inertia.port], inertia.value)
            for statement in model.statements.values()
            for inertia in statement.inertias
            if shaft_of[inertia.port] in sets.shafts
        ]
        order = sorted(table, key=lambda number: (number < 0, number))
        freewheels = {
            n: [each for each in table[n] if model.components[each].plays("freewheel")] for n in order
        }
        boxes.append(Box(name, {n: sets.gear(table[n]) for n in order}, elements, inertias, freewheels))
    return boxes
