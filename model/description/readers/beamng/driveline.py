"""Shafts, differentials and the other devices that split the drive."""

from halfshaft.model.base.errors import suggest
from halfshaft.model.description.readers.beamng.devices import Device
from halfshaft.model.description.readers.beamng.draft import (
    TOKEN_INERTIA,
    Draft,
    Ends,
    given,
    losses,
    through,
)
from halfshaft.model.description.readers.beamng.syntax import printable, shown

#: The game's types that we have, with the keys that each reads.
_DIFFERENTIAL_KEYS = {
    "open": (),
    "lsd": ("lsdPreload", "lsdLockCoef", "lsdRevLockCoef"),
    "viscous": ("viscousCoef", "viscousTorque"),
    "locked": ("lockTorque", "lockSpring", "lockDamp"),
}
_DOCUMENTED_DEFAULTS = {"lsdPreload": 50, "lsdLockCoef": 0.2, "viscousCoef": 5}
#: The game's other types, as ours. A controller closes an activeLock, so it starts open.
_STAND_INS = {"dually": ["locked"], "activeLock": ["open", "locked"], "torqueVectoring": ["open"]}
_SHAFT_LOSSES = ("friction", "dynamicFriction")


def shaft(draft: Draft, device: Device) -> Ends:
    values = given(device, "gearRatio") | (losses(device, _SHAFT_LOSSES) if device.type == "shaft" else {})
    if device.get("canDisconnect") is True:
        opening = {"startsOpen": device.get("isDisconnected") is True, "inputInertia": TOKEN_INERTIA}
        draft.add(device.name, "disconnect", device, **values, **opening)
    else:
        draft.add(device.name, "gear", device, **values)
    return through(device)


def split_shaft(draft: Draft, device: Device) -> Ends:
    name, kind = device.name, device.get("splitType", "viscous")
    if kind == "viscous":
        values = {"viscousCoef": draft.number(device, "viscousCoef", 10)} | given(device, "viscousTorque")
    elif kind == "locked":
        values = {
            "lockTorque": draft.number(device, "lockTorque", 500),
            "clutchRatio": device.number("defaultClutchRatio", 1),
        }
        setting = f"{printable(name)}.clutchRatio"
        draft.report.not_modelled.append(
            f"any controller of {setting}, which stays at {values['clutchRatio']:g}"
        )
    else:
        raise device.error("splitType", f"is {shown(kind)}; {suggest(str(kind), ['viscous', 'locked'])}")
    primary = device.number("primaryOutputID", 1)
    if primary not in (1, 2):
        raise device.error("primaryOutputID", f"is {primary:g}; it must be 1 or 2")
    draft.add(
        name, "splitShaft", device, splitType=kind, **given(device, "gearRatio"), **values, **losses(device)
    )
    draft.point(name, device, clutchRatio="defaultClutchRatio")
    outputs = [f"{name}.primary", f"{name}.secondary"]
    return Ends(f"{name}.input", outputs if primary == 1 else outputs[::-1])


def multi_shaft(draft: Draft, device: Device) -> Ends:
    """A chain of differentials, each of which takes one output's equal share off the rest.

    With (n − 1)/n of the coefficient where n outputs remain, each output is tied to the mean of all by the
    whole coefficient.
    """
    count, values = len(device.ports), given(device, "gearRatio") | losses(device)
    if count == 1:
        draft.add(device.name, "gear", device, **values)
        return through(device)
    coefficient, names = draft.number(device, "viscousCoef", 5), list[str]()
    for remaining in range(count, 1, -1):
        name = draft.unused_name(f"{device.name}_{len(names) + 1}") if names else device.name
        tie = {"viscousCoef": coefficient * (remaining - 1) / remaining} | given(device, "viscousTorque")
        own = {"friction": 0} | ({} if names else values)
        draft.add(
            name, "differential", device, diffType="viscous", diffTorqueSplit=1 / remaining, **tie, **own
        )
        if names:
            draft.description.connect(f"{names[-1]}.output2", f"{name}.input")
        names.append(name)
    return Ends(f"{device.name}.input", [*(f"{name}.output1" for name in names), f"{names[-1]}.output2"])


def differential(draft: Draft, device: Device) -> Ends:
    name, types = device.name, _differential_types(draft, device)
    keys = [key for kind in types for key in _DIFFERENTIAL_KEYS[kind]]
    values = given(device, "gearRatio", "diffTorqueSplit", *keys) | {"friction": 0} | losses(device)
    draft.add(name, "differential", device, diffType=types if types[1:] else types[0], **values)
    for key, default in _DOCUMENTED_DEFAULTS.items():
        if key in keys:
            draft.note_default(device, key, default)
    is_settled = not draft.overrides.keys().isdisjoint([f"{name}.lockTorque", f"{name}.diffType"])
    if "locked" in types and "lockTorque" not in device and not is_settled:
        draft.report.warnings.append(
            f"{printable(name)} states no lockTorque, so it slips at the documented 500 N.m, where the game "
            f"is far stronger. Use --set {printable(name)}.lockTorque=N_M"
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
