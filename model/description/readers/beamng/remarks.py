"""What the report says of a whole tree or vehicle: its outline, and what the description leaves out."""

from halfshaft.model.description.readers.beamng.assembly import Assembly
from halfshaft.model.description.readers.beamng.devices import Device
from halfshaft.model.description.readers.beamng.draft import Draft
from halfshaft.model.description.readers.beamng.library import names_in
from halfshaft.model.description.readers.beamng.report import listed
from halfshaft.model.description.readers.beamng.syntax import printable

#: Keys of a device or the controller that change how the game's vehicle drives, and that we do not read.
_UNMODELLED = {
    "nitrousOxideInjection": "nitrous oxide",
    "speedLimitCoef": "speedLimitCoef",
    "headGasketBlownOverride": "engine damage",
    "pistonRingsDamagedOverride": "engine damage",
    "connectingRodBearingsDamagedOverride": "engine damage",
    "topSpeedLimit": "topSpeedLimit",
}
_MOST_OUTLINE = 600  # characters


def remark_on_tree(draft: Draft, root: Device, is_vehicle: bool) -> None:
    draft.report.drivetrain.append(printable(_outline(root), _MOST_OUTLINE))
    for settings in (*root.tree(), draft.controller):
        draft.report.not_modelled += [what for key, what in _UNMODELLED.items() if settings.get(key)]
    if any(device.type == "automaticGearbox" and "oneWayViscousCoef" in device for device in root.tree()):
        draft.report.not_modelled.append("the automatic's one-way clutch")
    if is_vehicle:
        _check_final_drives(draft, root)


def remark_on_vehicle(draft: Draft, assembly: Assembly) -> None:
    if assembly.section("thrusters") is not None:
        draft.report.not_modelled.append("thrusters")
    draft.report.not_modelled.append("heat, wear, fuel, and controllers such as ABS and traction control")
    # A part that holds devices gets their ratios, flywheel or intake from its slots.
    wanted = [
        gap.wanted
        for gap in assembly.unfilled
        if "powertrain" in gap.holder
        and "pressureWheels" not in gap.holder
        and gap.holder.get("slotType") != "main"
        and gap.matters
    ]
    if wanted:
        draft.report.warnings.append(
            f"the drivetrain lacks what these missing parts would set: {listed(wanted)}"
        )


def _outline(root: Device) -> str:
    """Each device before what it drives. Plain shafts are left out."""
    outlines: dict[Device, str] = {}
    for device in reversed(list(root.tree())):
        below = [outlines[child] for _, child in sorted(device.children.items())]
        below = [text for text in (device.wheel, *below) if text]
        driven = f"({', '.join(below)})" if below[1:] else "".join(below)
        is_plain = device.type == "shaft" and device is not root and device.get("gearRatio", 1) == 1
        outlines[device] = driven if is_plain else " > ".join(filter(None, (_label(device), driven)))
    return outlines[root]


def _label(device: Device) -> str:
    facts = ["/".join(names_in(device.get("diffType"))) or "open"] if device.type == "differential" else []
    if device.type.endswith("Gearbox"):
        facts.append(device.type.removesuffix("Gearbox"))
    if isinstance(ratio := device.get("gearRatio"), float) and ratio != 1:
        facts.append(f"{ratio:g}")
    return device.name + (f" [{', '.join(facts)}]" if facts else "")


def _check_final_drives(draft: Draft, root: Device) -> None:
    """The final drive usually comes from a part of its own, which a mod may lack."""

    def is_geared(device: Device) -> bool:
        return device.get("gearRatio", 1) != 1 or f"{device.name}.gearRatio" in draft.overrides

    waiting = [root]
    while waiting:
        device = waiting.pop()
        if device.type != "differential" or len(device.wheels()) != 2:
            waiting += [] if is_geared(device) else reversed(device.children.values())
        elif "gearRatio" not in device and not any(map(is_geared, device.tree())):
            name = printable(device.name)
            draft.report.warnings.append(
                f"no part gives the final drive of {name}, so it is 1. Use --set {name}.gearRatio=RATIO"
            )
