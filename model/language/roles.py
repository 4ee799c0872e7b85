"""The roles that a component can claim, each with what it must and may provide.

This table is all that controllers and the manifest know of a part. `parts` reads a component through it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

#: An offer is a signal that the part publishes, and a signal one that it reads.
Kind = Literal["flange", "key", "signal", "output", "offer", "state", "fact"]


@dataclass(frozen=True)
class Contract:
    meaning: str
    #: The role that it also plays, and whose contract it also keeps.
    extends: str = ""
    shafts: int = 0  # at least
    #: Names, separated by spaces.
    must: dict[Kind, str] = field(default_factory=dict)
    may: dict[Kind, str] = field(default_factory=dict)


_SLIPS = "slip torque capacity"
_WARMS = "temperature grip"

ROLES = {
    "": Contract("Any component", may={"output": "speed power storedEnergy lossEnergy heatEnergy"}),
    "powerUnit": Contract(
        "An engine or a motor. One that has an idle speed is an engine",
        shafts=1,
        may={
            "key": "idleRpm redlineRpm maxRpm torqueCurve torqueScale control sparkLag airLag regenTorque regenCurve "
            "heatingValue fuelDensity carbonDioxide",
            "signal": "throttle torqueRequest torqueChange startSpeed stop supervised",
            "output": "torque shaftSpeed shaftTorque fuelRate fuelUsed combustionLoss",
            "offer": "idleSpeed redlineSpeed turnsBackwards gearing fullTorque dragTorque "
            "unitTorque driverTorque leastTorque mostTorque firingPhase firingFrequency",
            "state": "cycleSpeed",
            "fact": "reverses fuel",
        },
    ),
    "gearbox": Contract(
        "A gearbox. Its first shaft is its input, and its last its output",
        shafts=2,
        must={"output": "gear engagement inputSpeed"},
        may={
            "key": "gears finalDrive reverse mode shiftUpRpm shiftDownRpm shiftUpAt shiftDownAt shiftMargin "
            "fillTime shiftTime inertiaTime shiftHold",
            "output": f"shaftSpeed ratio gearing holding lossTorque phase {_SLIPS} {_WARMS} offgoingSlip offgoingTorque "
            "offgoingCapacity oncomingSlip oncomingTorque oncomingCapacity",
            "offer": "startSpeed engagedGear carGear schedulePedal",
            "fact": "ratios reverses table phases mapped shiftLines",
        },
    ),
    "friction": Contract("Anything that sticks and slips", shafts=1, must={"output": _SLIPS}, may={"output": _WARMS}),
    "commandedFriction": Contract(
        "A clutch or brake that a controller can work. Its first row is its friction",
        extends="friction",
        must={"key": "maxTorque", "signal": "command"},
        may={"key": "fillTime pressureLag", "offer": "knownGrip", "state": "pressure"},
    ),
    "dog": Contract(
        "Teeth that a controller can engage once it has taken their slip away. Its first row is the teeth",
        extends="friction",
        must={"key": "engageSlipRpm", "signal": "command", "output": "meshed"},
        may={"key": "releaseTorque", "state": "meshed"},
    ),
    "freewheel": Contract("A one-way clutch. Its first row holds while its torque is positive", shafts=1, must={"output": "slip torque"}),
    "clutch": Contract(
        "What slips when the car moves off. Its first shaft is on the engine's side",
        extends="friction",
        shafts=2,
        may={"key": "clutchBiteRpm rigid", "signal": "engagement", "offer": "clutchCapacity"},
    ),
    "fluidCoupling": Contract("A launch device that is not meant to stick", extends="clutch"),
    "converter": Contract(
        "A torque converter. Its slip, torque and capacity are its lock-up clutch's",
        extends="fluidCoupling",
        must={"output": "pumpSpeed turbineSpeed turbineTorque"},
        may={"key": "lockupClutchTorque lockupRpm", "offer": "torqueGain", "fact": "locksUp"},
    ),
    "differential": Contract(
        "A differential. Its last two shafts are its outputs",
        shafts=2,
        must={"output": "slip crossTorque capacity"},
        may={"key": "diffType", "signal": "mode carrierTorque", "output": f"vectoringTorque {_WARMS}"},
    ),
    "spring": Contract("A joint that twists, or has play", shafts=1, must={"output": "twist"}, may={"key": "gap", "output": "torque shaftSpeed"}),
    "wheel": Contract(
        "A wheel. Its first shaft is its hub",
        shafts=1,
        may={
            "flange": "rim",
            "key": "brakeTorque",
            "signal": "brake frictionShare",
            "output": f"appliedBrakeTorque brakeCapacity {_WARMS}",
            "offer": "wheelSpeed",
        },
    ),
    "tire": Contract(
        "Between a wheel's rim and the body",
        must={"flange": "road", "key": "position"},
        may={"key": "radius rollingResistance", "output": "force slipRatio usedGrip", "offer": "rollingSpeed"},
    ),
    "body": Contract(
        "What the tires carry",
        must={"flange": "road"},
        may={"key": "wheelbase", "output": "acceleration dragForce loadTransferRatio", "offer": "roadLoadA roadLoadB roadLoadC"},
    ),
    "trailer": Contract(
        "What the body pulls",
        must={"flange": "hitch", "key": "mass noseShare hitchHeight hitchOverhang"},
        may={"key": "rollingResistance dragArea"},
    ),
    "driver": Contract("Stands in for the pedals"),
    "supervisor": Contract("Shares the driver's demand among the power units", may={"key": "regenTorque regenCurve", "signal": "throttle"}),
    "store": Contract(
        "A battery",
        must={"output": "terminalPower energyDrawn usableEnergy charge"},
        may={"key": "minCharge maxCharge", "offer": "source resistance mostOut mostIn fullEnergy"},
    ),
    "load": Contract("Draws electric power for something other than the drive"),
    "heatPath": Contract("Stores or passes on heat that others have booked as lost"),
    "source": Contract("Imposes a torque or a speed, as a test bench does", shafts=1),
}  # fmt: skip

#: What a power unit that states the fact `fuel` must provide as well.
FUEL: list[tuple[Kind, str]] = [
    *(("key", name) for name in ("heatingValue", "fuelDensity", "carbonDioxide")),
    *(("output", name) for name in ("fuelRate", "fuelUsed", "combustionLoss")),
]


def lineage(role: str) -> Iterator[str]:
    """The role and those that it extends, down to any component's."""
    yield role
    if role:
        yield from lineage(ROLES[role].extends)


def required(role: str) -> list[tuple[Kind, str]]:
    musts = (ROLES[each].must for each in lineage(role))
    return [(kind, name) for must in musts for kind, names in must.items() for name in names.split()]


def check_allowed(role: str, kind: Kind, name: str) -> None:
    """Whoever asks a part for what its role does not name is guessing."""
    groups = (group for each in lineage(role) for group in (ROLES[each].must, ROLES[each].may))
    if not any(name in group.get(kind, "").split() for group in groups):
        raise LookupError(f"the role {role!r} has no {kind} {name!r}")
