"""Sizes the brakes and tires that a car's description leaves to their defaults. No fixed number suits every mass."""

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.description.description import Description
from halfshaft.model.description.instances import instantiate
from halfshaft.model.description.vehicle import completed
from halfshaft.model.language.component import Component
from halfshaft.model.library.catalogue import component_types
from halfshaft.model.library.vehicle.road_load import POUND

_RESERVE = 1.25  # full pedal over what locks the front wheels on a dry road, for fade and a load
_REAR_MARGIN = 0.85  # of their share, for the wheels behind the middle, which the engine may brake as well
_LEAST_LOAD = 0.25  # of the mean: what a tire of a tall vehicle counts as keeping
_MOST_OVERLOAD = 1.5  # of a default tire's nominal load; a truck on a car's tires would have next to no grip
_SIZED = {"wheel": "brakeTorque", "tire": "nominalLoad"}  # by role


def with_sizes(description: Description) -> Description:
    """The brakes get the same sizes whether or not the vehicle is built in."""
    types = {name: kind for name, kind in component_types().items() if kind.is_built_in()}
    unsized = {
        name
        for name, part in description.parts.items()
        if part.type in types
        and types[part.type].role in _SIZED
        and _SIZED[types[part.type].role] not in part.values
    }
    if not unsized:
        return description
    car = completed(description)
    parts = [instantiate(car, name) for name in car.parts]
    tires = [each for each in parts if each.plays("tire") and each.is_built_in()]
    body = next((each for each in parts if each.plays("body") and each.is_built_in()), None)
    if body is None or len({tire.values["position"] for tire in tires}) < 2:
        return description

    sized, keys = description.copy(), body.values
    load = (
        GRAVITY
        * (keys["testMass"] or (keys["epaTestWeight"] or 0) * float(POUND) or keys["mass"])
        / len(tires)
    )
    for tire, torque in zip(tires, _brake_torques(body, tires, load), strict=True):
        if tire.name in unsized and load > _MOST_OVERLOAD * tire.values["nominalLoad"]:
            sized.parts[tire.name].values["nominalLoad"] = round(load / _MOST_OVERLOAD, 1)
        for joined in (each for each in car.connections if f"{tire.name}.hub" in each):
            for wheel in (name for name in unsized if f"{name}.rim" in joined):
                sized.parts[wheel].values["brakeTorque"] = round(torque, 1)
    return sized


def _brake_torques(body: Component, tires: list[Component], mean_load: float) -> list[float]:
    """By each tire's load in the hardest stop. In any gentler one the rear has grip to spare, so the front locks first."""
    keys, grip = body.values, max(tire.values["peakFriction"] for tire in tires)
    middle = sum(tire.values["position"] for tire in tires) / len(tires)
    offsets = [tire.values["position"] - middle for tire in tires]
    arm = (keys["cgToFrontAxle"] - grip * keys["cgHeight"]) / keys["wheelbase"] - middle
    gradient = arm * len(tires) / sum(offset**2 for offset in offsets)
    shares = (max(1 + gradient * each, _LEAST_LOAD) * (_REAR_MARGIN if each > 0 else 1) for each in offsets)
    return [
        _RESERVE * grip * mean_load * share * tire.values["radius"]
        for tire, share in zip(tires, shares, strict=True)
    ]
