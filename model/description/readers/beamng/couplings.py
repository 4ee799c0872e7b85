"""Clutches and the torque converter."""

from halfshaft.model.description.readers.beamng.devices import Device
from halfshaft.model.description.readers.beamng.draft import Draft, Ends
from halfshaft.model.description.readers.beamng.syntax import printable

#: By the game's type of launch device, our key for the most that it carries.
CAPACITY_KEYS = {
    "frictionClutch": "maxTorque",
    "centrifugalClutch": "maxTorque",
    "dctGearbox": "maxTorque",
    "viscousClutch": "viscousTorque",
    "torqueConverter": "converterTorque",
}
_USUAL_BITE_RPM = 1200
#: The game's defaults.
_CONVERTER = {
    "converterDiameter": 0.3,
    "converterStiffness": 10,
    "stallTorqueRatio": 2,
    "couplingAVRatio": 0.85,
    "lockupClutchTorque": 100,
}


def capacity(draft: Draft, device: Device, key: str = "lockTorque") -> float:
    if key not in device and f"{device.name}.{CAPACITY_KEYS[device.type]}" not in draft.overrides:
        rule = ", from the power unit's torque and inertia" if draft.drive.curve else ""
        torque = f"{draft.drive.clutch_torque:g} N.m"
        draft.report.defaulted.append(f"{printable(device.name)} carries up to {torque}{rule}")
    if (stated := device.number(key, draft.drive.clutch_torque)) < 0:
        raise device.error(key, f"is {stated:g}; it must be at least 0")
    return stated


def bite_rpm(draft: Draft) -> float:
    """How far above idle a launch clutch is fully closed."""
    idle, top = draft.drive.idle_rpm, draft.drive.top_rpm
    wanted = draft.controller.number("clutchLaunchTargetRPM", idle + _USUAL_BITE_RPM) - idle
    return min(wanted if wanted > 0 else _USUAL_BITE_RPM, (top - idle) / 2)


def friction_clutch(draft: Draft, clutch: Device) -> Ends:
    draft.add(clutch.name, "clutch", clutch, maxTorque=capacity(draft, clutch), clutchBiteRpm=bite_rpm(draft))
    draft.point(clutch.name, clutch, maxTorque="lockTorque")
    return _ends(clutch)


def centrifugal_clutch(draft: Draft, clutch: Device) -> Ends:
    draft.add(
        clutch.name,
        "centrifugalClutch",
        clutch,
        maxTorque=capacity(draft, clutch),
        engageStartRpm=draft.number(clutch, "engageRPMStart", 800),
        engageEndRpm=draft.number(clutch, "engageRPMEnd", 1100),
    )
    draft.point(
        clutch.name,
        clutch,
        maxTorque="lockTorque",
        engageStartRpm="engageRPMStart",
        engageEndRpm="engageRPMEnd",
    )
    return _ends(clutch)


def viscous_clutch(draft: Draft, clutch: Device) -> Ends:
    draft.add(
        clutch.name,
        "viscousClutch",
        clutch,
        viscousCoef=draft.number(clutch, "viscousCoef", 10),
        viscousTorque=capacity(draft, clutch, "viscousTorque"),
        cutInRpm=draft.number(clutch, "cutInRPM", 0),
        rampRpm=draft.number(clutch, "stallRPM", 0),
    )
    draft.point(clutch.name, clutch, cutInRpm="cutInRPM", rampRpm="stallRPM")
    return _ends(clutch)


def torque_converter(draft: Draft, converter: Device) -> Ends:
    values = {key: draft.number(converter, key, default) for key, default in _CONVERTER.items()}
    values["converterTorque"] = capacity(draft, converter, "converterTorque")
    values["lockupRpm"] = draft.controller.number("torqueConverterLockupRPM", 0)
    # A CVT has one forward gear, which a higher least gear would keep from ever locking.
    if any(device.type.endswith("Gearbox") and device.type != "cvtGearbox" for device in converter.tree()):
        values["lockupMinGear"] = draft.controller.number("torqueConverterLockupMinGear", 0)
    draft.add(converter.name, "torqueConverter", converter, **values)
    draft.point(
        converter.name,
        draft.controller,
        lockupRpm="torqueConverterLockupRPM",
        lockupMinGear="torqueConverterLockupMinGear",
    )
    return _ends(converter)


def _ends(coupling: Device) -> Ends:
    return Ends(f"{coupling.name}.a", [f"{coupling.name}.b"])
