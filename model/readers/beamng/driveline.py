"""Shafts and differentials."""

from halfshaft.model.errors import suggest
from halfshaft.model.readers.beamng.devices import Device
from halfshaft.model.readers.beamng.draft import Draft, Ends, given, losses
from halfshaft.model.readers.beamng.syntax import printable, shown

#: The game's types that we have, with the keys that each reads.
_DIFFERENTIAL_KEYS = {
    "open": (),
    "lsd": ("lsdPreload", "lsdLockCoef", "lsdRevLockCoef"),
    "viscous": ("viscousCoef", "viscousTorque"),
    "locked": ("lockTorque", "lockSpring", "lockDamp"),
}
#: The game's other types, as ours. A controller closes an activeLock, so it starts open.
_STAND_INS = {"dually": ["locked"], "activeLock": ["open", "locked"], "torqueVectoring": ["open"]}
SHAFT_LOSSES = ("friction", "dynamicFriction")


def shaft(draft: Draft, device: Device) -> Ends:
    drag = losses(device, SHAFT_LOSSES) if device.type == "shaft" else {}
    draft.add(device.name, "gear", device, **given(device, "gearRatio"), **drag)
    return Ends(f"{device.name}.input", [f"{device.name}.output"])


def differential(draft: Draft, device: Device) -> Ends:
    name, types = device.name, _differential_types(draft, device)
    keys = [key for kind in types for key in _DIFFERENTIAL_KEYS[kind]]
    values = given(device, "gearRatio", "diffTorqueSplit", *keys) | {"friction": 0} | losses(device)
    draft.add(name, "differential", device, diffType=types if types[1:] else types[0], **values)
    if "locked" in types and "lockTorque" not in device:
        draft.report.warnings.append(
            f"{printable(name)} states no lockTorque, so it slips at the documented 500 N.m, where the game "
            f"makes it rigid. Use --set {printable(name)}.diffType=spool for that"
        )
    return Ends(f"{name}.input", [f"{name}.output1", f"{name}.output2"])


def _differential_types(draft: Draft, device: Device) -> list[str]:
    stated = device.get("diffType")
    if not stated:
        draft.report.defaulted.append(f"{printable(device.name)} is open")
        return ["open"]
    types = []
    for kind in stated if isinstance(stated, list) else [stated]:
        known = [*_DIFFERENTIAL_KEYS, *_STAND_INS]
        if kind not in known:
            raise device.error("diffType", f"is {shown(kind)}; {suggest(str(kind), known)}")
        if kind in ("activeLock", "torqueVectoring"):
            stand_in = " or ".join(_STAND_INS[kind])
            draft.report.not_modelled.append(
                f"the {kind} control of {printable(device.name)}, which is {stand_in}"
            )
        types += _STAND_INS.get(kind, [kind])
    return types
