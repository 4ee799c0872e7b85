"""Completes a description that has wheels but lacks a body or tires, so that it can drive."""

from dataclasses import replace

from halfshaft.model.base.errors import Place, located, notices
from halfshaft.model.base.limits import MAX_NAME_LENGTH
from halfshaft.model.description.description import Description, unused_name
from halfshaft.model.language.wheel_places import wheel_place
from halfshaft.model.library.catalogue import component_types
from halfshaft.model.options import BuildOptions

_NUMBERING = 8  # letters that a name leaves free, for the number that makes it unused


def possible(options: BuildOptions, description: Description) -> BuildOptions:
    """Without a vehicle, where there can be none."""
    return replace(options, vehicle=options.vehicle and is_road_going(description))


def is_road_going(description: Description) -> bool:
    """A model with neither wheels nor a body has no vehicle, whatever is asked."""
    road_going = {name for name, kind in component_types().items() if kind.role in ("wheel", "body")}
    return any(part.type in road_going for part in description.parts.values())


def with_vehicle(description: Description) -> Description:
    complete = completed(description)
    if added := ", ".join(name for name in complete.parts if name not in description.parts):
        remark = f"added {added} with default values, for the vehicle; describe your own to change them"
        notices.warning(located(Place(description.file or description.name), remark))
    return complete


def completed(description: Description) -> Description:
    """The same, without the notice."""
    types = component_types()
    roles = {name: types[part.type].role for name, part in description.parts.items() if part.type in types}
    connected = {flange for connection in description.connections for flange in connection}
    beside_a_tire = {
        flange.rpartition(".")[0]
        for connection in description.connections
        if any(roles.get(each.rpartition(".")[0]) == "tire" for each in connection)
        for flange in connection
    }
    wheels = (name for name, role in roles.items() if role == "wheel" and name not in beside_a_tire)
    bare = [name for name in wheels if f"{name}.rim" not in connected]
    if not bare:
        return description
    complete = description.copy()
    body = next((name for name, role in roles.items() if role == "body"), None)
    if body is None:
        complete.add(body := unused_name(complete, "body"), "body")
    for wheel in bare:
        if all(flange.name != "rim" for flange in types[description.parts[wheel].type].flanges):
            cause = "has no flange rim for the default tire; give its type one, or connect a tire to it"
            raise description.error(wheel, cause)
        position = 0 if wheel_place(wheel, description.parts[wheel].values).axle == "front" else 1
        complete.add(
            tire := unused_name(complete, f"tire{wheel}"[: MAX_NAME_LENGTH - _NUMBERING]),
            "tire",
            position=position,
        )
        complete.connect(f"{wheel}.rim", f"{tire}.hub")
        complete.connect(f"{tire}.road", f"{body}.road")
    return complete
