"""Fuel and charge over a cycle or one of its phases, in the units that they are published in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Results

_MILE, _GALLON = 1609.344, 3.785411784e-3  # m, and m³ in a US gallon
_SHORTEST = 1.0  # m; over less, nothing is stated per distance
_GENERATING = 0.9  # the efficiency from the crankshaft to the battery's charge
_LEAST_ENGINE_EFFICIENCY = 0.25  # what an engine that only idled would have had under load
_TOTALS = ("distance", "fuelMass", "batteryEnergy", "correctedFuelMass")
Figures = dict[str, float]
Spans = Sequence[tuple[float, float]]  # each from a time to a time, s


@dataclass(frozen=True)
class Fuel:
    heating_value: float  # J/kg
    density: float  # kg/m³
    carbon_dioxide: float  # kg for each kg


@dataclass(frozen=True)
class Stores:
    """What the vehicle draws on, by component."""

    fuels: dict[str, Fuel]
    batteries: dict[str, float]  # the energy between empty and full, J
    is_hybrid: bool


def with_fact(manifest: Manifest, fact: str) -> list[str]:
    """Only a power unit's contract says what follows from the fact `fuel`."""
    among = manifest.power_units if fact == "fuel" else manifest.components
    return [name for name, entry in manifest.components.items() if name in among and entry.facts.get(fact)]


def consumption_variables(manifest: Manifest) -> list[str]:
    keys = {"fuel": ("fuelUsed", "combustionLoss", "lossEnergy"), "battery": ("energyDrawn", "storedEnergy")}
    return [
        "Distance",
        *(f"{name}.{key}" for fact in keys for name in with_fact(manifest, fact) for key in keys[fact]),
    ]


def stores_of(fmu: Instance) -> Stores:
    fuels = {
        name: Fuel(*(fmu[f"{name}.{key}"] for key in ("heatingValue", "fuelDensity", "carbonDioxide")))
        for name in with_fact(fmu.manifest, "fuel")
    }
    batteries = {name: fmu[f"{name}.usableEnergy"] for name in with_fact(fmu.manifest, "battery")}
    return Stores(fuels, batteries, bool(fuels and batteries and fmu.manifest.motors))


def consumption(stores: Stores, results: Results, start: float, end: float) -> Figures:
    """Those figures that apply, between two times."""
    return _figures(stores, results, lambda name: _rise(results, name, [(start, end)]))


def weighted_consumption(stores: Stores, results: Results, trips: Sequence[tuple[float, Spans]]) -> Figures:
    """The figures per distance, where what each trip used in a metre counts by that trip's weight."""
    lengths = [_rise(results, "Distance", spans) for _, spans in trips]
    if min(lengths) <= _SHORTEST:
        return {}

    def rise(name: str) -> float:
        shares = (weight * _rise(results, name, spans) for weight, spans in trips)
        return sum(share * lengths[0] / length for share, length in zip(shares, lengths, strict=True))

    return {key: value for key, value in _figures(stores, results, rise).items() if key not in _TOTALS}


def _rise(results: Results, name: str, spans: Spans) -> float:
    return float(np.diff(np.interp(spans, results.time, results[name])).sum())


def _figures(stores: Stores, results: Results, rise: Callable[[str], float]) -> Figures:
    distance = rise("Distance")
    figures = {"distance": distance}
    burnt = {name: rise(f"{name}.fuelUsed") for name in stores.fuels}
    discharge = -sum(rise(f"{name}.storedEnergy") for name in stores.batteries)
    if stores.fuels:
        figures["fuelMass"] = sum(burnt.values())
        figures |= _per_distance(stores, burnt, distance)
    if stores.batteries:
        figures["batteryEnergy"] = sum(rise(f"{name}.energyDrawn") for name in stores.batteries)
        if distance > _SHORTEST:
            figures["wattHoursPerKm"] = figures["batteryEnergy"] / 3.6 / distance
            figures["dischargePerMetre"] = discharge / distance  # J/m, from the cells
            if not stores.fuels and discharge > 0:
                figures["range"] = sum(stores.batteries.values()) / discharge * distance
    if stores.is_hybrid:
        burnt[next(iter(stores.fuels))] += discharge / charge_per_fuel(stores, results)
        figures["correctedFuelMass"] = sum(burnt.values())
        figures |= {
            f"corrected{key[0].upper()}{key[1:]}": v
            for key, v in _per_distance(stores, burnt, distance).items()
        }
    return figures


def _per_distance(stores: Stores, burnt: dict[str, float], distance: float) -> Figures:
    if distance <= _SHORTEST:
        return {}
    volume = sum(mass / stores.fuels[name].density for name, mass in burnt.items())
    emitted = sum(mass * stores.fuels[name].carbon_dioxide for name, mass in burnt.items())
    economy = {"milesPerGallon": distance / _MILE / (volume / _GALLON)} if volume > 0 else {}
    return {"litresPer100km": 1e8 * volume / distance, **economy, "gramsCo2PerKm": 1e6 * emitted / distance}


def charge_per_fuel(stores: Stores, results: Results) -> float:
    """J/kg, at the first engine's mean efficiency over the whole run."""
    engine, fuel = next(iter(stores.fuels.items()))
    heat = float(results[f"{engine}.fuelUsed"][-1]) * fuel.heating_value
    losses = (f"{engine}.combustionLoss", f"{engine}.lossEnergy")  # an engine with no drag lacks the second
    work = heat - sum(float(results[name][-1]) for name in losses if name in results)
    efficiency = max(work / heat if heat > 0 else 0, _LEAST_ENGINE_EFFICIENCY)
    return efficiency * _GENERATING * fuel.heating_value
