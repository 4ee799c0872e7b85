"""The body's mass and the wheels' radii, which a description holds even when its model ends at the wheels."""

from sympy import Symbol

from halfshaft.model.base.variables import Variable
from halfshaft.model.derivation.derive import Model
from halfshaft.model.description.connections import graph_of
from halfshaft.model.language.component import Component
from halfshaft.model.language.graph import Port


class Road:
    def __init__(self, model: Model) -> None:
        graph = graph_of(model.description, vehicle=True)
        components = graph.components
        self.parameters: dict[Symbol, Variable] = {}
        #: By wheel; empty unless every wheel has a tire.
        self.radii: dict[str, Symbol] = {}
        for wheel in model.wheels:
            rim = Port(wheel, "rim")
            for port in graph.neighbours(rim) if rim in graph.shaft_of else ():
                if (tire := components[port.component]).plays("tire") and tire.values.get("radius"):
                    self.radii[wheel] = self._parameter(tire, "radius")
        first: dict[float, Symbol] = {}
        #: Tires of one size share a symbol: the first one's.
        self.same_radius = {s: first.setdefault(self.parameters[s].start, s) for s in self.radii.values()}
        if len(self.radii) < len(model.wheels):
            self.radii = {}
        bodies = [each for each in components.values() if each.role == "body" and "mass" in each.values]
        #: By body; empty unless there are tires to carry it.
        self.masses = {body.name: self._parameter(body, "mass") for body in bodies if self.radii}

    def _parameter(self, component: Component, key: str) -> Symbol:
        declared = next(parameter for parameter in component.parameters if parameter.key == key)
        (variable,) = declared.variables(f"{component.name}.{key}", component.values[key])
        self.parameters[Symbol(variable.name)] = variable
        return Symbol(variable.name)
