"""Completes a description that has wheels but lacks a body or tires, so that it can drive."""

from halfshaft.model.base.errors import Place, located, notices
from halfshaft.model.description.description import Description, unused_name
from halfshaft.model.language.wheel_places import wheel_place
from halfshaft.model.library.catalogue import component_types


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
    bare = [name for name, role in roles.items() if role == "wheel" and f"{name}.rim" not in connected]
    if not bare:
        return description
    complete = description.copy()
    body = next((name for name, role in roles.items() if role == "body"), None)
    if body is None:
        complete.add(body := unused_name(complete, "body"), "body")
    for wheel in bare:
        position = 0 if wheel_place(wheel, description.parts[wheel].values).axle == "front" else 1
        complete.add(tire := unused_name(complete, f"tire{wheel}"), "tire", position=position)
        complete.connect(f"{wheel}.rim", f"{tire}.hub")
        complete.connect(f"{tire}.road", f"{body}.road")
    return complete
