"""A power unit's efficiency map, measured on a bench FMU so that its laws are stated nowhere else."""

from dataclasses import dataclass

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.model.base.errors import HalfshaftError, notices, silenced
from halfshaft.model.description.description import Description, Part
from halfshaft.model.description.readers.toml import parse_toml
from halfshaft.model.options import WITHOUT_VEHICLE
from halfshaft.validation.cycles.outcome import Outcome
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import Instance, opened
from halfshaft.validation.running.loading.building import build_runnable
from halfshaft.validation.running.runs.playback import Channel, Drive
from halfshaft.validation.running.runs.results import Column

_SPEEDS, _LOADS = 40, 30
_SETTLING, _SUBSTEP = 10.0, 0.5  # s at each point
_EVERYTHING = 1e6  # N·m
_OF_THE_VEHICLE = ("brakeRegenTorque", "stopDelay")  # keys that need its wheels or pedals


@dataclass(frozen=True)
class EfficiencyMap:
    """Arrays by speed and load. The first and last loads are the unit's limits."""

    rpm: Column
    torque: Column  # N·m
    efficiency: Column


def efficiency_map(outcome: Outcome, name: str) -> EfficiencyMap | None:
    """None for a unit that has no law for its consumption, or that takes no torque request."""
    unit, facts = outcome.manifest.power_units[name], outcome.manifest.components[name].facts
    is_engine = name in outcome.stores.fuels
    if not (is_engine or facts.get("losses")) or unit.redline_rpm not in outcome.parameters:
        return None
    if (bench := _bench(outcome, name, is_engine)) is None:
        return None
    top = outcome.parameters[unit.redline_rpm]
    rpm = np.linspace(outcome.parameters[unit.idle_rpm] if is_engine else top / 100, 0.999 * top, _SPEEDS)
    try:
        rpm, torque, drawn = _swept(bench, name, outcome.parameters, rpm, is_engine)
    except HalfshaftError as error:
        notices.warning(f"the plot has no map for {name}, which does not run alone on a bench: {error}")
        return None
    given = torque * rpm * RPM
    drawn = drawn * outcome.stores.fuels[name].heating_value if is_engine else drawn
    with np.errstate(all="ignore"):
        efficiency = given / drawn if is_engine else np.where(given > 0, given / drawn, drawn / given)
    return EfficiencyMap(rpm, torque, np.clip(np.nan_to_num(efficiency), 0, 1))


def _swept(
    bench: Description, name: str, parameters: dict[str, float], rpm: Column, is_engine: bool
) -> tuple[Column, Column, Column]:
    """Finds the full load at each speed, and then steps through its shares."""
    with scratch_folder() as folder:
        with silenced():
            build_runnable(bench, path := folder / "bench.fmu", WITHOUT_VEHICLE)
        with opened(path) as fmu:
            settings = {key: value for key, value in parameters.items() if key in fmu}
            settings.pop("InitialEngineTemperature", None)  # the map is the warm engine's
            full, _ = _measured(fmu, name, settings, rpm, np.full(_SPEEDS, _EVERYTHING))
            asked = np.outer(full, np.linspace(0, 1, _LOADS) if is_engine else np.linspace(-1, 1, 2 * _LOADS))
            rpm = np.broadcast_to(rpm[:, None], asked.shape)
            return rpm, *_measured(fmu, name, settings, rpm, asked)


def _bench(outcome: Outcome, name: str, is_engine: bool) -> Description | None:
    from halfshaft.model.library.catalogue import declared

    part = parse_toml(outcome.description, outcome.vehicle).parts.get(name)
    if part is None or not declared(part.type, "control"):
        return None
    bench = Description("bench", max_substep=_SUBSTEP)
    values = {key: value for key, value in part.values.items() if key not in _OF_THE_VEHICLE}
    bench.parts[name] = Part(part.type, values | {"control": "torque"})
    bench.add(brake := f"{name}Bench", "speedSource")
    bench.connect(f"{name}.shaft", f"{brake}.shaft")
    if not is_engine:
        bench.add(
            supply := f"{name}Supply",
            "battery",
            voltage=1000,
            resistance=1e-6,
            capacity=1e12,
            initialCharge=0.5,
        )
        bench.connect(f"{name}.terminal", f"{supply}.terminal")
    return bench


def _measured(
    fmu: Instance, name: str, settings: dict[str, float], rpm: Column, asked: Column
) -> tuple[Column, Column]:
    """The steady torque at each point, and the fuel or the electric power that it takes."""
    times = np.arange(asked.size) * _SETTLING
    channels = [
        Channel(f"{name}Bench.speed", times, rpm.ravel() * RPM, held=True),
        Channel(f"{name}.torqueRequest", times, asked.ravel(), held=True),
    ]
    names = [f"{name}.torque", f"{name}.fuelRate" if f"{name}.fuelRate" in fmu else f"{name}.electricPower"]
    results = Drive("map", "", channels, asked.size * _SETTLING).run(
        fmu, settings, record=names, every=_SETTLING
    )
    torque, drawn = (results[each][1:].reshape(asked.shape) for each in names)
    return torque, drawn
