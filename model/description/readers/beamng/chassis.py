"""Wheels, tires and the body."""

import re

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.description.readers.beamng.draft import Draft
from halfshaft.model.description.readers.beamng.nodes import Nodes, Point
from halfshaft.model.description.readers.beamng.report import listed
from halfshaft.model.description.readers.beamng.sources import Source
from halfshaft.model.description.readers.beamng.syntax import printable
from halfshaft.model.description.readers.beamng.wheels import Wheel, read_wheels
from halfshaft.model.language.wheel_places import wheel_place

#: A vehicle counts as whole while it lacks one part, or at most this many for each that it has.
_MOST_MISSING_SHARE = 0.1
#: m. Hubs closer than this along the vehicle are on one axle.
_LEAST_WHEELBASE = 0.3
#: While such a part is missing, a wheel that states no brake may still have one in the game.
_MAY_HOLD_BRAKES = re.compile("brake|hub|wheeldata|suspension|axle", re.IGNORECASE)


def add_chassis(draft: Draft, source: Source, names: list[str]) -> None:
    """Adds the wheels of these names. Their tires and the body are built in only with --vehicle."""
    rows = read_wheels(source.assembly)
    wheels = [rows[name] for name in names if name in rows]
    nodes = Nodes(source.assembly, list(rows.values()), draft.report)
    hubs = {wheel.name: hub for wheel in wheels if (hub := nodes.hub(wheel))}
    front, rear = (end((hub.y for hub in hubs.values()), default=0) for end in (min, max))
    has_axles = len(hubs) == len(names) and rear - front > _LEAST_WHEELBASE

    body: dict[str, float] = {}
    centre = nodes.centre() if source.is_vehicle else None
    is_whole = source.is_vehicle and _is_whole(source, [rows.get(name) for name in names])
    if centre and is_whole:
        body = {"mass": round(centre.mass, 1)} | (_geometry(centre, wheels, hubs) if has_axles else {})
        what = "mass, wheelbase and centre of mass" if has_axles else "mass"
        draft.report.estimated.append(f"{what} from {nodes.count} nodes ({centre.mass:.0f} kg, without fuel)")

    has_its_brakes = is_whole and not any(
        gap.matters and _MAY_HOLD_BRAKES.search(f"{gap.wanted} {gap.slot.name}")
        for gap in source.assembly.unfilled
    )
    for name in names:
        _add_wheel(draft, name, rows.get(name), has_its_brakes)
    if has_its_brakes and (unbraked := [wheel.name for wheel in wheels if "brakeTorque" not in wheel]):
        draft.report.defaulted.append(f"no brake on {listed(unbraked)}")
    body_name = draft.add(draft.unused_name("body"), "body", **body)
    tires = {}
    for name in names:
        by_name = 0 if wheel_place(name).axle == "front" else 1
        position = (hubs[name].y - front) / (rear - front) if has_axles else by_name
        tire = {"position": round(position, 3)}
        if name in rows and (radius := rows[name].radius) is not None:
            tire["radius"] = radius
        if body:
            tire["nominalLoad"] = max(round(body["mass"] * GRAVITY / len(names)), 1)
        tires[name] = draft.add(draft.unused_name(f"tire{name}"), "tire", rows.get(name), **tire)
        draft.description.connect(f"{name}.rim", f"{tires[name]}.hub")
    draft.description.connect(f"{body_name}.road", *(f"{tire}.road" for tire in tires.values()))

    _report_gaps(draft, tires)
    if not body and f"{body_name}.mass" not in draft.overrides:
        found = f" (the nodes that it has weigh {centre.mass:.0f} kg)" if centre else ""
        lack = "has no nodes" if is_whole else f"is not whole{found}"
        draft.report.warnings.append(
            f"the vehicle {lack}, so its mass is a default. Use --set {body_name}.mass=KG"
        )
    if len({draft.description.parts[tire].values["position"] for tire in tires.values()}) == 1:
        draft.report.warnings.append(f"there is only one axle, so {listed(names)} carry the whole weight")
    draft.report.defaulted.append("tire grip and air drag, which the files do not state")
    if left_out := [name for name in rows if name not in names]:
        draft.report.not_modelled.append(f"the wheels {listed(left_out)}")


def _is_whole(source: Source, wheels: list[Wheel | None]) -> bool:
    most_missing = max(_MOST_MISSING_SHARE * len(source.assembly.part_names), 1)
    missing = sum(gap.matters for gap in source.assembly.unfilled)
    return all(wheel and wheel.radius for wheel in wheels) and missing <= most_missing


def _geometry(centre: Point, wheels: list[Wheel], hubs: dict[str, Point]) -> dict[str, float]:
    front, rear = min(hub.y for hub in hubs.values()), max(hub.y for hub in hubs.values())
    wheelbase = rear - front
    # A trailer or a plough can take the centre past an axle, which a rigid body on these tires cannot bear.
    behind = min(max(centre.y - front, 0.05 * wheelbase), 0.95 * wheelbase)
    geometry = {"wheelbase": round(wheelbase, 3), "cgToFrontAxle": round(behind, 3)}
    if road := [hubs[wheel.name].z - wheel.radius for wheel in wheels if wheel.radius is not None]:
        geometry["cgHeight"] = round(max(centre.z - sum(road) / len(road), 0), 3)
    return geometry


def _add_wheel(draft: Draft, name: str, wheel: Wheel | None, has_its_brakes: bool) -> None:
    values: dict[str, float] = {}
    if wheel is not None:
        if inertia := wheel.inertia:
            values["inertia"] = float(f"{inertia:.6g}")
            draft.report.estimated.append("wheel inertia from the weights of rim and tire")
        if "brakeTorque" in wheel:
            split = min(max(wheel.number("brakeInputSplit", 1), 0), 1)
            full_pedal = split + (1 - split) * wheel.number("brakeSplitCoef", 1)
            values["brakeTorque"] = wheel.number("brakeTorque") * full_pedal
            if full_pedal != 1:
                draft.report.not_modelled.append("the knee of brakeInputSplit (full pedal is exact)")
        elif has_its_brakes:
            values["brakeTorque"] = 0
        values["handbrakeTorque"] = wheel.number("parkingTorque", 0)
    draft.add(name, "wheel", wheel, **values, handbrake="shares")
    if wheel is not None:
        draft.point(name, wheel, handbrakeTorque="parkingTorque")


def _report_gaps(draft: Draft, tires: dict[str, str]) -> None:
    """Mods often rely on the game's own wheels, tires and brakes."""
    parts = draft.description.parts
    for key, unit in (("radius", "M"), ("inertia", "KG_M2"), ("brakeTorque", "N_M")):
        holders = {wheel: tire if key == "radius" else wheel for wheel, tire in tires.items()}
        lacking = [
            wheel
            for wheel, holder in holders.items()
            if key not in parts[holder].values and f"{holder}.{key}" not in draft.overrides
        ]
        if lacking:
            setting = (
                f"--set {printable(holders[lacking[0]])}.{key}={unit}{' and so on' if lacking[1:] else ''}"
            )
            draft.report.warnings.append(
                f"no part gives the {key} of {listed(lacking)}, so it is a default. Use {setting}"
            )
    brakes = (
        draft.overrides.get(f"{name}.brakeTorque", parts[name].values.get("brakeTorque")) for name in tires
    )
    if all(torque == 0 for torque in brakes):
        setting = f"--set {printable(next(iter(tires)))}.brakeTorque=N_M"
        draft.report.warnings.append(f"no wheel has a brake. Use {setting}")
