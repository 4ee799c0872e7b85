"""Where a cycle's energy went, from the tank or battery to the road. Each entry is a counter of its own."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.cycles.consumption import Stores
from halfshaft.validation.running.runs.results import Results

#: In the order in which the energy passes them.
STAGES = ("source", "power unit", "transmission", "road")
_GRADE_JUMP = 0.005  # rad from one row to the next
_ROAD = {"wheel": "brakes", "tire": "tires", "body": "air drag", "trailer": "trailer"}


@dataclass(frozen=True)
class Entry:
    stage: str
    label: str
    energy: float  # J; what a source gave, or what any other took


@dataclass(frozen=True)
class Ledger:
    entries: tuple[Entry, ...]
    #: False where a source has no counter, such as an engine that burns no fuel. Its power's rows are summed.
    is_counted: bool

    @property
    def supplied(self) -> float:
        return sum(entry.energy for entry in self.entries if entry.stage == "source" and entry.energy > 0)

    @property
    def residual_share(self) -> float:
        residual = sum(entry.energy * (1 if entry.stage == "source" else -1) for entry in self.entries)
        return abs(residual) / max(self.supplied, 1.0)


def ledger_variables(manifest: Manifest) -> list[str]:
    account = manifest.account
    return [*account.power.values(), *account.stored.values(), *account.lost.values()]


def ledger(manifest: Manifest, stores: Stores, results: Results) -> Ledger:
    def rise(name: str) -> float:
        return float(results[name][-1] - results[name][0])

    def members(variables: dict[str, str]) -> dict[str, str]:
        return {name: each for name, each in variables.items() if name not in manifest.with_role("heatPath")}

    sums: dict[tuple[str, str], float] = defaultdict(float)
    gained: dict[str, float] = defaultdict(float)
    for name, fuel in stores.fuels.items():
        sums["source", "fuel"] += rise(f"{name}.fuelUsed") * fuel.heating_value
        sums["power unit", f"{name}: exhaust, coolant"] += rise(f"{name}.combustionLoss")

    is_counted, lengths = True, np.diff(results.time)
    for name, power in members(manifest.account.power).items():
        ends, starts = results[power][1:], results[power][:-1]
        climbs = manifest.components[name].role in ("body", "trailer")
        if climbs and "Grade" in results:  # a new grade holds from the step's start
            starts = np.where(np.abs(np.diff(results["Grade"])) > _GRADE_JUMP, ends, starts)
        work = float((ends + starts) @ lengths / 2)
        if climbs:
            gained["height"] -= work
        elif name not in stores.fuels:
            sums["source", f"{name}: net work"] += work
            is_counted = False

    for name, lost in members(manifest.account.lost).items():
        sums[_place_of_loss(manifest, stores, name)] += rise(lost)
    for name, stored in members(manifest.account.stored).items():
        if name in stores.batteries:
            sums["source", name] -= rise(stored)
        else:
            gained["motion"] += rise(stored)
    for form, energy in gained.items():  # a descent is a source
        sums[("source", f"{form} lost") if energy < 0 else ("road", f"{form} gained")] = abs(energy)

    entries = [_turned(Entry(*key, energy)) for key, energy in sums.items()]
    return Ledger(tuple(sorted(entries, key=lambda entry: STAGES.index(entry.stage))), is_counted)


def _turned(entry: Entry) -> Entry:
    """A battery that ends fuller is no source."""
    if entry.energy < 0 and entry.stage == "source":
        return Entry("power unit", f"back into {entry.label}", -entry.energy)
    return entry


def _place_of_loss(manifest: Manifest, stores: Stores, name: str) -> tuple[str, str]:
    entry = manifest.components[name]
    if entry.role in _ROAD:
        return "road", "road load" if entry.facts.get("roadLoad") else _ROAD[entry.role]
    if name in manifest.engines:
        return "power unit", f"{name}: friction, pumping"
    if entry.role == "powerUnit" or name in stores.batteries:
        return "power unit", f"{name}: losses"
    return "power unit" if entry.role == "load" else "transmission", name
