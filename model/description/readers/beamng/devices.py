"""The powertrain's devices, and the trees that they form."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from halfshaft.model.base.limits import MAX_COMPONENTS
from halfshaft.model.description.readers.beamng.assembly import Assembly
from halfshaft.model.description.readers.beamng.merging import deeply_overlaid
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.settings import Settings
from halfshaft.model.description.readers.beamng.syntax import Object, shown

POWER_UNITS = ("combustionEngine", "electricMotor")
_MOST_PORTS = 64


@dataclass(frozen=True, eq=False)
class Device(Settings):
    #: By the number of the port that each hangs on.
    children: dict[int, Device] = field(default_factory=dict)

    @property
    def type(self) -> str:
        return str(self.values["type"])

    @property
    def wheel(self) -> str | None:
        name = self.get("connectedWheel")
        return name if isinstance(name, str) else None

    @property
    def ports(self) -> list[int]:
        """The numbers of its outputs."""
        if self.type in ("differential", "splitShaft"):
            return [1, 2]
        if self.type == "multiShaft":
            return list(
                range(1, self._port("numberOfOutputPorts", self.number("numberOfOutputPorts", 2)) + 1)
            )
        return [self._port("outputPortOverride", self.numbers("outputPortOverride", [1.0])[0])]

    def tree(self) -> Iterator[Device]:
        """This device and all below it, each before its children."""
        waiting = [self]
        while waiting:
            yield (device := waiting.pop())
            waiting.extend(child for _, child in sorted(device.children.items(), reverse=True))

    def wheels(self) -> list[str]:
        return [device.wheel for device in self.tree() if device.wheel]

    def _port(self, key: str, number: float) -> int:
        if not (1 <= number <= _MOST_PORTS and number.is_integer()):
            raise self.error(key, f"is {number:g}; it must be a whole number from 1 to {_MOST_PORTS}")
        return int(number)


def device_trees(assembly: Assembly, report: Report) -> list[Device]:
    """The root of each tree: power units, and whatever hangs on no device."""
    devices = _devices(assembly, report)
    roots = []
    for device in devices.values():
        parent = devices.get(str(device.get("inputName")))
        if parent is None or (device.type in POWER_UNITS and device.get("inputIndex") == 0):
            roots.append(device)
            continue
        port = device.number("inputIndex", 1)
        if port not in parent.ports:
            cause = f"hangs on port {port:g} of {shown(parent.name)}, which has no such port"
        elif rival := parent.children.get(int(port)):
            cause = f"hangs on port {port:g} of {shown(parent.name)}, which {shown(rival.name)} has taken"
        else:
            parent.children[int(port)] = device
            continue
        report.skip(device.values.origin, cause, device.name)
        roots.append(device)
    rooted = {device.name for root in roots for device in root.tree()}
    for device in devices.values():
        if device.name not in rooted:
            report.skip(device.values.origin, "hangs on a ring of devices that feed each other", device.name)
    return roots


def _devices(assembly: Assembly, report: Report) -> dict[str, Device]:
    devices: dict[str, Device] = {}
    for count, row in enumerate(assembly.table("powertrain")):
        if count >= MAX_COMPONENTS:
            raise row.origin.error(f"has too many devices; the limit is {MAX_COMPONENTS}", "powertrain")
        for column in ("type", "name"):
            if not isinstance(row.get(column), str):
                cause = f"has a row whose {column} is {shown(row.get(column))}; it must be text"
                raise row.origin.error(cause, "powertrain")
        name, section = row["name"], assembly.section(row["name"])
        if name in devices:
            report.skip(devices[name].values.origin, "is replaced by a later device of the same name", name)
        devices[name] = Device(name, deeply_overlaid(row, section) if isinstance(section, Object) else row)
    return devices
