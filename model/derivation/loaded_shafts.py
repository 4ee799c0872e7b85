"""The shafts whose loads are worth counting, each with the outputs that tell them."""

from typing import NamedTuple

from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.manifest import Manifest


class LoadedShaft(NamedTuple):
    speed: str
    torques: tuple[str, ...]  # it carries their sum


def loaded_shafts(graph: Graph, manifest: Manifest) -> dict[str, LoadedShaft]:
    """Each gearbox's input behind a launch device, each spring, and each driven wheel's half-shaft."""

    def beside(name: str, end: int) -> list[str]:
        return [port.component for port in graph.neighbours(Port(name, graph.components[name].shafts[end]))]

    found = {}
    for name in manifest.launchers.keys() & manifest.frictions.keys():
        fluid = [manifest.converters[name].turbine_torque] if name in manifest.converters else []
        for box in (each for each in beside(name, -1) if each in manifest.gearboxes):
            if speed := manifest.gearboxes[box].shaft_speed:
                found[f"{box} input"] = LoadedShaft(speed, (manifest.frictions[name].torque, *fluid))
    found = dict(sorted(found.items()))
    for name, spring in manifest.springs.items():
        if spring.torque:
            found[name] = LoadedShaft(f"{name}.shaftSpeed", (spring.torque,))
    for name, wheel in manifest.wheels.items():
        if wheel.torque and beside(name, 0):
            found[f"{name} half-shaft"] = LoadedShaft(wheel.speed, (wheel.torque,))
    return found
