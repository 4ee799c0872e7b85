"""Clutches and the torque converter."""

from halfshaft.model.readers.beamng.devices import Device
from halfshaft.model.readers.beamng.draft import Draft, Ends
from halfshaft.model.readers.beamng.syntax import printable

_USUAL_BITE_RPM = 1200


def capacity(draft: Draft, device: Device, key: str = "lockTorque") -> float:
    if key not in device:
        torque = f"{draft.drive.clutch_torque:g} N.m"
        draft.report.defaulted.append(f"{printable(device.name)} holds {torque}, by the game's rule")
    return device.number(key, draft.drive.clutch_torque)


def bite_rpm(draft: Draft) -> float:
    """How far above idle a launch clutch is fully closed."""
    idle, top = draft.drive.idle_rpm, draft.drive.top_rpm
    wanted = draft.controller.number("clutchLaunchTargetRPM", idle + _USUAL_BITE_RPM) - idle
    return min(wanted if wanted > 0 else _USUAL_BITE_RPM, (top - idle) / 2)


def friction_clutch(draft: Draft, clutch: Device) -> Ends:
    draft.add(clutch.name, "clutch", clutch, maxTorque=capacity(draft, clutch), clutchBiteRpm=bite_rpm(draft))
    draft.point(clutch.name, "maxTorque", clutch, "lockTorque")
    return Ends(f"{clutch.name}.a", [f"{clutch.name}.b"])
