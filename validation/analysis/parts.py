"""Which components an FMU holds, told from its variables, so that a ready FMU needs no description."""

import re
from dataclasses import dataclass

from halfshaft.validation.running.instance import Instance


@dataclass(frozen=True)
class Parts:
    vehicle: bool
    wheels: list[str]
    engines: list[str]
    motors: list[str]
    #: Those that drive wheels, if any does: a power take-off's is not the driver's.
    gearboxes: list[str]
    automatic: bool
    #: All that has a slip, a torque and a capacity. A gearbox with no clutch ahead is one; it comes last.
    clutches: list[str]
    converters: list[str]
    #: What slips when the car moves off: its clutch, converter or dual-clutch gearbox.
    launchers: list[str]
    #: Those of them that are meant to stick once the car is under way, which fluid ones are not.
    launch_clutches: list[str]
    differentials: list[str]
    tires: list[str]

    @property
    def power_units(self) -> list[str]:
        return self.engines + self.motors

    @property
    def couplings(self) -> list[str]:
        """Whose losses count as slip energy: the launch devices, or every clutch of what is not a car."""
        return self.launchers if self.wheels else self.clutches


def parts_of(fmu: Instance) -> Parts:
    def having(*keys: str) -> list[str]:
        names = [name.removesuffix(f".{keys[0]}") for name in fmu.ports if name.endswith(f".{keys[0]}")]
        return [name for name in names if all(f"{name}.{key}" in fmu for key in keys)]

    wheels = [name.removeprefix("WheelSpeed_") for name in fmu.starting("WheelSpeed_")]

    def driving(names: list[str]) -> list[str]:
        beyond = fmu.connections.wheels_beyond
        return [n for n in names if beyond(f"{n}.output", wheels) or beyond(f"{n}.b", wheels)] or names

    engines = having("idleRpm", "redlineRpm")
    controlled = dict.fromkeys(
        [*having("maxRpm", "speed"), *having("torqueLimit", "speed"), *having("running", "speed")]
    )
    gearboxes = having("gear", "inputSpeed", "engagement")
    clutches = sorted(having("slip", "torque", "capacity"), key=lambda name: name in gearboxes)
    dry = [*having("clutchBiteRpm"), *having("engageStartRpm")] if engines else []
    fluid = [*having("cutInRpm"), *having("speedRatio")]
    launchers = driving([name for name in clutches if name in dry + fluid])
    return Parts(
        vehicle="Speed" in fmu,
        wheels=wheels,
        engines=engines,
        motors=[name for name in controlled if name not in engines],
        gearboxes=driving(gearboxes),
        automatic="Selector" in fmu,
        clutches=clutches,
        converters=having("speedRatio"),
        launchers=launchers,
        launch_clutches=[name for name in launchers if name in dry],
        differentials=having("crossTorque", "slip"),
        tires=having("slipRatio", "force"),
    )


def ratios(fmu: Instance, gearbox: str) -> list[float]:
    """The forward gears' ratios, without the final drive."""
    return [fmu[name] for name in fmu.starting(f"{gearbox}.gears[")]


def start_in(fmu: Instance, gear: int) -> None:
    """Or as near as can be: InitialGear is shared, so it must suit a gearbox with fewer gears too."""
    if gear > 1:
        firsts = (name.removesuffix("1]") for name in fmu.ports if name.endswith(".gears[1]"))
        gear = min([gear, *(len(fmu.starting(listed)) for listed in firsts)])
    if fmu["InitialGear"] != gear:
        fmu["InitialGear"] = gear


def axles(fmu: Instance, parts: Parts) -> dict[str, list[list[str]]]:
    """The differentials nearest to the wheels, each with the wheels on its output1 and on its output2."""
    sides = {
        name: [fmu.connections.wheels_beyond(f"{name}.output{side}", parts.wheels) for side in (1, 2)]
        for name in parts.differentials
    }
    driven = {name: {*first, *second} for name, (first, second) in sides.items() if first and second}
    return {
        name: sides[name] for name in driven if not any(other < driven[name] for other in driven.values())
    }


def gearing(fmu: Instance, gearbox: str) -> float:
    """The gearbox's input speed over the power unit's, which a primary drive makes other than 1."""
    return abs(fmu.get(f"{gearbox}.gearing", 1))


def modes(fmu: Instance, differential: str) -> list[str]:
    """The types that its `mode` input chooses from, which the input's description lists; or none."""
    port = fmu.ports.get(f"{differential}.mode")
    return re.findall(r"\d+ (\w+)", port.meaning) if port else []


def shift_point(fmu: Instance, gearbox: str, direction: str, gear: int, redline: float) -> float:
    """The power unit's rpm at which full throttle is set to leave a gear in the direction "Up" or "Down"."""
    listed = [fmu[name] for name in fmu.starting(f"{gearbox}.shift{direction}Rpm[")]
    return listed[:gear][-1] if listed else fmu.get(f"{gearbox}.shift{direction}At") * redline


def rated_torque(fmu: Instance, power_unit: str) -> float:
    """The largest torque among its parameters, N·m."""
    own = [name for name in fmu.names("parameter") if name.rpartition(".")[0] == power_unit]
    torques = [fmu[name] for name in own if fmu.ports[name].unit == "N.m"]
    return max(torques, default=0.0) * fmu.get(f"{power_unit}.torqueScale", 1)


def redline_rpm(fmu: Instance, power_unit: str) -> float:
    """0 for a power unit that has none."""
    if stated := fmu.get(f"{power_unit}.redlineRpm") or fmu.get(f"{power_unit}.maxRpm"):
        return stated
    table = [fmu[name] for name in fmu.starting(f"{power_unit}.torqueCurve[")]
    return table[-2] if table else 0.0
