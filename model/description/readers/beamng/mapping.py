"""From the device trees of a vehicle to a description."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.description.description import Description
from halfshaft.model.description.readers.beamng import couplings, driveline, gearboxes, power_units
from halfshaft.model.description.readers.beamng.chassis import add_chassis
from halfshaft.model.description.readers.beamng.devices import POWER_UNITS, Device, device_trees
from halfshaft.model.description.readers.beamng.draft import Draft, Drive, Ends, losses
from halfshaft.model.description.readers.beamng.merging import deeply_overlaid
from halfshaft.model.description.readers.beamng.remarks import remark_on_tree, remark_on_vehicle
from halfshaft.model.description.readers.beamng.report import Report, listed
from halfshaft.model.description.readers.beamng.settings import Settings
from halfshaft.model.description.readers.beamng.sources import HOW_TO_SUPPLY, Source
from halfshaft.model.description.readers.beamng.syntax import Document, Object, Origin, printable, shown
from halfshaft.model.description.readers.beamng.wheels import is_road_wheel, read_wheels

TRANSLATIONS: dict[str, Callable[[Draft, Device], Ends]] = {
    "combustionEngine": power_units.combustion_engine,
    "electricMotor": power_units.electric_motor,
    "frictionClutch": couplings.friction_clutch,
    "centrifugalClutch": couplings.centrifugal_clutch,
    "viscousClutch": couplings.viscous_clutch,
    "torqueConverter": couplings.torque_converter,
    "manualGearbox": gearboxes.manual_gearbox,
    "sequentialGearbox": gearboxes.manual_gearbox,
    "automaticGearbox": gearboxes.automatic_gearbox,
    "dctGearbox": gearboxes.dual_clutch_gearbox,
    "cvtGearbox": gearboxes.cvt,
    "rangeBox": gearboxes.range_box,
    "shaft": driveline.shaft,
    "splitShaft": driveline.split_shaft,
    "multiShaft": driveline.multi_shaft,
    "torsionReactor": driveline.shaft,
    "differential": driveline.differential,
}
#: kg·m². The game hangs a shaft of this inertia on a port that leads nowhere.
_LOOSE_SHAFT_INERTIA = 2
_CORNERS = ("FL", "FR", "RL", "RR")


def describe(source: Source, report: Report, overrides: Mapping[str, Any]) -> Description:
    file, roots = source.file, device_trees(source.assembly, report)
    driven = _driven_trees(source, roots, report)
    driven_wheels = [wheel for root in driven for wheel in root.wheels()]
    # A spindle names its wheel even where the part that builds the wheel is missing.
    named_wheels = [*read_wheels(source.assembly), *(wheel for root in roots for wheel in root.wheels())]
    free_wheels = filter(is_road_wheel, named_wheels)
    wheels = list(dict.fromkeys([*driven_wheels, *free_wheels]))
    wheels.sort(key=lambda name: _CORNERS.index(name) if name in _CORNERS else len(_CORNERS))

    controller = _controller_settings(source)
    devices = {device.name: device for root in roots for device in root.tree()}
    if clash := next((devices[name] for name in wheels if name in devices), None):
        raise clash.error("", "is the name of a device and of a wheel; rename one of them")
    description = Description(printable(source.name, 200), file=file)
    draft = Draft(description, report, Settings("vehicleController", controller), devices, wheels, overrides)

    for root in driven:
        _add_tree(draft, root, source.is_vehicle)
        remark_on_tree(draft, root, source.is_vehicle)
    _add_idle_trees(draft, [root for root in roots if root not in driven], set(wheels) - set(driven_wheels))
    if wheels:
        add_chassis(draft, source, wheels)
    if source.is_vehicle:
        remark_on_vehicle(draft, source.assembly)
    return description


def _controller_settings(source: Source) -> Object:
    """As for a device: the options in its row, and over them the section of its name."""
    settings, name = Object(Origin(Document(source.file, ""), 0)), "vehicleController"
    for row in source.assembly.table("controller"):
        if row.get("fileName") == "vehicleController":
            settings, name = settings.overlaid(row), str(row.get("name", name))
    section = source.assembly.section(name)
    return deeply_overlaid(settings, section) if isinstance(section, Object) else settings


def _driven_trees(source: Source, roots: list[Device], report: Report) -> list[Device]:
    file = source.file
    if not source.is_vehicle:
        if not roots:
            cause = 'holds no "powertrain" table with a device; give the vehicle\'s .pc or folder'
            raise InputError(Place(file), cause)
        return [root for root in roots if all(map(is_road_wheel, root.wheels()))] or roots

    # A root on port 0 is a power unit, even if its type is a mod's own.
    units = [
        root
        for root in roots
        if root.type in POWER_UNITS or (root.type not in TRANSLATIONS and root.get("inputIndex") == 0)
    ]
    if not units:
        cause = "has no power unit (combustionEngine or electricMotor), so there is no drivetrain to build. "
        cause += "Choose a configuration that has one, or add its part to this one."
        if any(re.search("engine|motor", gap.slot.name, re.IGNORECASE) for gap in source.assembly.unfilled):
            cause += f" {HOW_TO_SUPPLY}"
        raise InputError(Place(file), cause)
    driven = [root for root in units if root.wheels()]
    if not driven:
        for device in units[0].tree():
            _translation(device)
        raise _stops_short(source, units[0], roots)
    if idle := [root.name for root in units if root not in driven]:
        report.warnings.append(f"{listed(idle)} reaches no wheel, and is left out")
    return driven


def _stops_short(source: Source, unit: Device, roots: list[Device]) -> InputError:
    last = next(device for device in unit.tree() if not device.children)
    cause = "is where the drivetrain stops: no device hangs on it, so no wheel is driven."
    if absent := [str(root.get("inputName")) for root in roots if root.wheels() and "inputName" in root]:
        cause += f" The wheels wait for {listed(absent)}."
    if slots := [gap.slot.name for gap in source.assembly.unfilled if gap.matters]:
        cause += f" These slots are empty for want of a part: {listed(slots, 40)}. {HOW_TO_SUPPLY}"
    else:
        cause += " Choose the parts between it and the wheels in the .pc file, or give one .jbeam file alone."
    return last.error("", cause)


def _translation(device: Device) -> Callable[[Draft, Device], Ends]:
    if device.type not in TRANSLATIONS:
        cause = (
            f"is {shown(device.type)}, which is not a device of the game, and a mod's scripts are not run; "
        )
        raise device.error("type", cause + suggest(device.type, TRANSLATIONS))
    return TRANSLATIONS[device.type]


def _add_tree(draft: Draft, root: Device, is_vehicle: bool) -> None:
    draft.drive, connect = Drive(), draft.description.connect
    waiting: list[tuple[Device, str | None]] = [(root, None)]
    while waiting:
        device, feed = waiting.pop()
        ends = _translation(device)(draft, device)
        if ends.input is not None:
            connect(feed or _open_end(draft, device, "input", is_vehicle), ends.input)
        elif feed is not None:
            connect(feed, ends.outputs[0])  # a motor in line turns with the shaft that it sits on
        if device.wheel:
            connect(ends.outputs[0], f"{device.wheel}.hub")
        below = []
        for port, flange in zip(device.ports, ends.outputs, strict=True):
            child = device.children.get(port)
            if child and (not is_vehicle or child.wheels() or _is_known(child)):
                below.append((child, flange))
            elif not (device.wheel and flange == ends.outputs[0]):
                end = f"output{port}" if len(device.ports) > 1 else "output"
                connect(flange, _open_end(draft, device, end, is_vehicle))
            if child and (child, flange) not in below:
                draft.report.not_modelled.append(f"{printable(child.name)}, which leads to no wheel")
        waiting += reversed(below)


def _open_end(draft: Draft, device: Device, end: str, is_vehicle: bool) -> str:
    name = draft.unused_name(f"{device.name}_{end}")
    if not is_vehicle:
        signal = "torque" if end == "input" else "speed"
        draft.report.ports.append(f"{printable(name)}.{signal}")
        return f"{draft.add(name, f'{signal}Source')}.shaft"
    if end != "input":
        draft.report.warnings.append(
            f"nothing hangs on the {end} of {printable(device.name)}, so it spins freely"
        )
    return f"{draft.add(name, 'inertia', inertia=0 if end == 'input' else _LOOSE_SHAFT_INERTIA)}.a"


def _add_idle_trees(draft: Draft, roots: list[Device], free_wheels: set[str]) -> None:
    """An undriven axle matters only if it drags on its wheels or couples them."""
    for root in roots:
        wheels = set(root.wheels())
        if not _is_known(root):
            draft.report.not_modelled.append(f"{printable(root.name)}, which nothing drives")
        elif wheels and wheels <= free_wheels:
            free_wheels -= wheels
            if any(losses(device) or len(device.children) > 1 for device in root.tree()):
                _add_tree(draft, root, is_vehicle=True)


def _is_known(root: Device) -> bool:
    return all(device.type in TRANSLATIONS for device in root.tree())
