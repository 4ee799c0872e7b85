"""The manifest of an FMU from before there were any, worked out from the description that it carries."""

from collections.abc import Mapping
from typing import Any

from halfshaft.model.derivation.manifest import Declared, manifest_of
from halfshaft.model.derivation.stating import state_all
from halfshaft.model.description.connections import graph_of
from halfshaft.model.description.description import Description
from halfshaft.model.description.readers.toml import parse_toml
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.catalogue import component_types
from halfshaft.model.manifest import Manifest

#: The role of a plug-in that is not loaded, by a variable that only such a part has.
_SIGNS_OF_A_ROLE = {
    "{}.idleRpm": "powerUnit",
    "{}.maxRpm": "powerUnit",
    "{}.torqueLimit": "powerUnit",
    "{}.running": "powerUnit",
    "{}.engagement": "gearbox",
    "{}.crossTorque": "differential",
    "WheelSpeed_{}": "wheel",
}


def rebuilt_manifest(text: str, file: str, declared: Declared) -> Manifest:
    """`text` is the description, as TOML. No plug-in's code is run."""
    description, types = parse_toml(text, file), component_types()
    stand_ins: dict[type[Component], str] = {}
    try:
        for name, part in description.parts.items():
            if part.type not in types or not types[part.type].is_built_in():
                kind = _stand_in(description, name, _role(name, part.type, types, declared))
                stand_ins[kind] = part.type
                part.type, part.values, part.signals = kind.type, {}, {}
        graph = graph_of(description, vehicle="Speed" in declared)
    finally:
        for kind, own_type in stand_ins.items():
            del Component.registry[kind.type]
            kind.type = own_type
    return manifest_of(graph, {name: m.statement for name, m in state_all(graph).items()}, declared)


def _role(name: str, kind: str, types: Mapping[str, type[Component]], declared: Declared) -> str:
    if kind in types and types[kind].role in _SIGNS_OF_A_ROLE.values():
        return types[kind].role
    return next((role for sign, role in _SIGNS_OF_A_ROLE.items() if sign.format(name) in declared), "")


def _stand_in(description: Description, name: str, role: str) -> type[Component]:
    """A type with no equations, and with the flanges that the description connects."""
    flanges: dict[str, Flange] = {}
    for connection in description.connections:
        ends = [end.rpartition(".") for end in connection]
        on_road = any(flange == "road" for *_, flange in ends)
        flanges |= {flange: Flange(flange, "", linear=on_road) for owner, _, flange in ends if owner == name}
    if any(flange.linear for flange in flanges.values()):
        role = "tire" if len(flanges) > 1 else "body"
    members: dict[str, Any] = {
        "type": f"stand-in for {name}",
        "role": role,
        "flanges": tuple(flanges.values()),
        "parameters": (Number("position", 0, "The body asks a tire for this"),),
        "equations": lambda _self, _m: None,
        "__module__": "plug-in",
    }
    return type("StandIn", (Component,), members)
