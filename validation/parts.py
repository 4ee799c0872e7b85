"""Which components an FMU holds, told from its variables, so that a ready FMU needs no description."""

from dataclasses import dataclass

from halfshaft.validation.instance import Instance


@dataclass(frozen=True)
class Parts:
    vehicle: bool
    wheels: list[str]
    engines: list[str]
    motors: list[str]
    gearboxes: list[str]
    automatic: bool
    clutches: list[str]  # every friction element with a slip, a torque and a capacity
    converters: list[str]
    differentials: list[str]

    @property
    def power_units(self) -> list[str]:
        return self.engines + self.motors

    @property
    def couplings(self) -> list[str]:
        return list(dict.fromkeys(self.clutches + self.converters))


def parts_of(fmu: Instance) -> Parts:
    def having(*keys: str) -> list[str]:
        names = [name.removesuffix(f".{keys[0]}") for name in fmu.ports if name.endswith(f".{keys[0]}")]
        return [name for name in names if all(f"{name}.{key}" in fmu for key in keys)]

    engines = having("idleRpm", "redlineRpm")
    return Parts(
        vehicle="Speed" in fmu,
        wheels=[name.removeprefix("WheelSpeed_") for name in fmu.ports if name.startswith("WheelSpeed_")],
        engines=engines,
        motors=[name for name in having("running", "speed") if name not in engines],
        gearboxes=having("gear", "inputSpeed", "engagement"),
        automatic="Selector" in fmu,
        clutches=having("slip", "torque", "capacity"),
        converters=having("speedRatio"),
        differentials=having("crossTorque", "slip"),
    )


def ratios(fmu: Instance, gearbox: str) -> list[float]:
    """The forward gears' ratios, without the final drive."""
    return [fmu[name] for name in fmu.ports if name.startswith(f"{gearbox}.gears[")]


def redline_rpm(fmu: Instance, power_unit: str) -> float:
    """0 for a power unit that has none."""
    return fmu.get(f"{power_unit}.redlineRpm") or fmu.get(f"{power_unit}.maxRpm")
