"""What a cycle showed: whether the vehicle kept up, what it used, and where that went."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.alarms import limits
from halfshaft.validation.analysis.metrics import Metric
from halfshaft.validation.cycles.by_place import hills_of
from halfshaft.validation.cycles.consumption import (
    Figures,
    Stores,
    consumption,
    consumption_variables,
    stores_of,
    weighted_consumption,
)
from halfshaft.validation.cycles.cycle import GLANCE, KMH, Cycle
from halfshaft.validation.cycles.hills import heights_of, travelled
from halfshaft.validation.cycles.ledger import Ledger, ledger, ledger_variables
from halfshaft.validation.cycles.progress import Progress, progress
from halfshaft.validation.cycles.route import Route, Trip
from halfshaft.validation.cycles.table import aligned, cells
from halfshaft.validation.cycles.tracking import MOST_RMS_ERROR, Tracking, tracking
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Column, Results

_MOST_MISSES = 8  # that are listed
_ROUNDING = 1e-6  # s
_MOST_RESIDUAL = 1e-3  # of the energy supplied
CYCLE_METRICS = {
    "distance": Metric("distance", "m", 0),
    "fuelMass": Metric("fuel", "kg", 4),
    "litresPer100km": Metric("consumption", "L/100 km", 2),
    "milesPerGallon": Metric("economy", "mpg (US)", 1),
    "gramsCo2PerKm": Metric("CO2", "g/km", 1),
    "batteryEnergy": Metric("drawn from the battery", "J", 0),
    "wattHoursPerKm": Metric("electric consumption", "Wh/km", 1),
    "range": Metric("range", "m", 0),
    "correctedFuelMass": Metric("corrected fuel", "kg", 4),
    "correctedLitresPer100km": Metric("corrected consumption", "L/100 km", 2),
    "correctedMilesPerGallon": Metric("corrected economy", "mpg (US)", 1),
    "correctedGramsCo2PerKm": Metric("corrected CO2", "g/km", 1),
    "rmsSpeedError": Metric("RMS speed error", "m/s", 3),
    "timeOutsideBand": Metric("time outside the band", "s", 1),
    "travelTime": Metric("travel time", "s", 1),
    "climb": Metric("climb", "m", 1),
    "descent": Metric("descent", "m", 1),
    "stopCount": Metric("stops", "", 0),
}
_OF_THE_RUN = (
    *("distance", "fuelMass", "litresPer100km", "milesPerGallon", "gramsCo2PerKm"),
    *("batteryEnergy", "wattHoursPerKm"),
)
#: What is also given for each bag of a weighted test, as in bag1FuelMass.
_OF_A_BAG = ("distance", "fuelMass", "litresPer100km", "milesPerGallon", "wattHoursPerKm")
_BAG_KEYS = {
    (f"bag {number}", key): f"bag{number}{key[0].upper()}{key[1:]}"
    for number in (1, 2, 3)
    for key in _OF_A_BAG
}
CYCLE_METRICS |= {
    name: replace(CYCLE_METRICS[key], label=f"{bag}'s {CYCLE_METRICS[key].label}")
    for (bag, key), name in _BAG_KEYS.items()
}


def needed(fmu: Instance, plots: bool = True) -> list[str]:
    """What to record, in rows 0.1 s apart. Without `plots` it is enough for the metrics alone."""
    manifest = fmu.manifest
    names = ["Speed", "TargetSpeed", "Grade", "Throttle", "Brake", *consumption_variables(manifest)]
    names += [store.charge for store in manifest.stores.values()]
    if plots:
        names += ["Gear", "FuelRate", "BatteryPower", *ledger_variables(manifest)]
        names += [name for unit in manifest.power_units.values() for name in (unit.speed, unit.torque)]
        names += [name for name in fmu.names("output") if fmu.variables[name].unit == "K"]
    return [name for name in dict.fromkeys(names) if name in fmu]


@dataclass(frozen=True)
class Outcome:
    vehicle: str
    trip: Trip
    results: Results = field(repr=False)
    manifest: Manifest = field(repr=False)
    stores: Stores
    substep: float  # s
    #: What the maps are drawn from: the FMU's description, and its power units' parameters as they were run.
    description: str = field(repr=False)
    parameters: dict[str, float] = field(repr=False)
    ran_out: bool  # of charge, with no engine to go on with
    #: By phase, what `charge.judged` found in runs of its own, and why it left something out.
    of_the_battery: dict[str, Figures] = field(default_factory=dict)
    withheld: str = ""

    @cached_property
    def cycle(self) -> Cycle:
        """The target over the run's own time. Where the run goes by place, only the run shows it."""
        time = self.results.time
        if isinstance(trip := self.trip, Route):
            return Cycle(trip.name, time, self.results["TargetSpeed"], note=trip.note)
        if hills_of(trip) is None:
            return trip
        is_on_time = self.seconds < trip.seconds + GLANCE
        if is_on_time and np.allclose(self.results["TargetSpeed"], trip.speed_at(time), atol=1e-3):
            return trip
        return replace(trip, time=time, speed=self.results["TargetSpeed"], grade=None, gear=None)

    @cached_property
    def progress(self) -> Progress | None:
        return progress(self.trip, self.results) if isinstance(self.trip, Route) else None

    @cached_property
    def heights(self) -> Column | None:
        """None on a level road."""
        results = self.results
        return heights_of(results["Distance"], results["Grade"]) if np.any(results.get("Grade", 0)) else None

    @cached_property
    def tracking(self) -> Tracking:
        return tracking(self.cycle, self.results)

    @cached_property
    def ledger(self) -> Ledger:
        return ledger(self.manifest, self.stores, self.results)

    @property
    def seconds(self) -> float:
        return float(self.results.time[-1])

    @property
    def is_finished(self) -> bool:
        if isinstance(self.trip, Route):
            return bool(self.progress and self.progress.is_finished)
        return self.seconds > self.trip.seconds - _ROUNDING

    @property
    def is_valid(self) -> bool:
        """Whether the cycle's rule allows all that it missed, and no battery's running out caused that."""
        if self.progress:
            return self.progress.is_finished and not self.ran_out
        misses = self.tracking.misses
        return all(miss.is_allowed for miss in misses) and not (misses and self.ran_out)

    @cached_property
    def as_driven(self) -> dict[str, Figures]:
        """The consumption in each phase that was begun, in the whole run, and as a finished test weights it."""
        end = self.seconds
        spans = [*(phase for phase in self.cycle.phases if phase.start < end), ("whole", 0, end)]
        found = {name: consumption(self.stores, self.results, start, stop) for name, start, stop in spans}
        if self.cycle.weights and self.is_finished:
            times = {phase.name: (phase.start, phase.end) for phase in self.cycle.phases}
            trips = [(weight, [times[name] for name in names]) for weight, names in self.cycle.weights]
            found["weighted"] = weighted_consumption(self.stores, self.results, trips)
        return found

    @cached_property
    def phases(self) -> dict[str, Figures]:
        """The same, with a range and a corrected fuel that do not hang on this run's starting charge."""
        return {
            phase: {key: figures[key] for key in _OF_THE_RUN if key in figures}
            | self.of_the_battery.get(phase, {})
            for phase, figures in self.as_driven.items()
        }

    @property
    def metrics(self) -> Figures:
        if self.progress:
            kept = {"stopCount": float(self.progress.made)}
        else:
            kept = {
                "rmsSpeedError": self.tracking.rms_error,
                "timeOutsideBand": self.tracking.seconds_outside,
            }
        if self.progress or self.heights is not None:
            rises = np.diff([0.0] if self.heights is None else self.heights)
            climb, descent = (float(np.maximum(way * rises, 0).sum()) for way in (1, -1))
            kept |= {"travelTime": self.seconds, "climb": climb, "descent": descent}
        bags = {
            name: self.phases[bag][key]
            for (bag, key), name in _BAG_KEYS.items()
            if key in self.phases.get(bag, ())
        }
        return self.phases["whole"] | self.phases.get("weighted", {}) | kept | bags

    @property
    def checks(self) -> list[tuple[str, bool, str]]:
        """Each with its name, whether it passed, and what was found."""
        band = ("Stays in the band", self.is_valid, " ".join(self.shortfall()) or "It never leaves it")
        checks = self.progress.checks if self.progress else [band]
        if not (self.progress or self.cycle.is_epas):
            rms = self.tracking.rms_error
            limit = f"{rms / KMH:.2f} km/h RMS; the limit is {MOST_RMS_ERROR / KMH:g}"
            checks.append(("Speed error", rms <= MOST_RMS_ERROR, limit))
        if self.ledger.is_counted:
            share = self.ledger.residual_share
            checks.append(
                (
                    "Energy from source to road",
                    share <= _MOST_RESIDUAL,
                    f"The account closes within {share:.1e}",
                )
            )
        return checks

    def shortfall(self) -> list[str]:
        """Lines that say where the vehicle did not keep up, and by how much; none if it did."""
        if self.progress:
            faults = " ".join(f"{found}." for _, passed, found in self.progress.checks if not passed)
            return [f"{self.vehicle} does not keep to {self.trip.name}. {faults}"] if faults else []
        kept = self.tracking
        if not kept.misses:
            return []
        assert isinstance(self.trip, Cycle)
        asked = kept.distance_asked
        if self.cycle is not self.trip:
            [asked] = travelled(
                self.trip.time, self.trip.speed, np.array([min(self.seconds, self.trip.seconds)])
            )
        covered = f"covers {self.phases['whole']['distance'] / 1e3:.2f} of {asked / 1e3:.2f} km"
        covered += f" in {self.seconds:.0f} s, for {self.trip.seconds:.0f}" * (self.cycle is not self.trip)
        lines = [
            f"{self.vehicle} does not keep up with {self.cycle.name}: it is outside the band for {kept.seconds_outside:.1f} s, and {covered}."
        ]
        if self.is_valid:
            lines[0] += " EPA's rule allows that, since each miss is under 2 s or at full throttle."
        lines += [f"{miss}." for miss in kept.worst(_MOST_MISSES)]
        if (more := len(kept.misses) - _MOST_MISSES) > 0:
            lines.append(f"And {more} smaller {'misses' if more > 1 else 'miss'}.")
        return lines

    def table(self) -> list[list[str]]:
        """The header, and a row for each phase."""
        return cells("phase", self.phases)

    def __str__(self) -> str:
        lines = aligned(self.table())
        lines.append(f"{self.summary()} Substep {1e3 * self.substep:g} ms.")
        if not (self.stores.fuels or self.stores.batteries):
            lines.append(
                "For consumption, give an engine indicatedEfficiency or a fuelMap, or connect a motor to a battery."
            )
        return "\n".join(f"  {line}" for line in [*lines, *self.shortfall(), self.withheld] if line)

    def summary(self) -> str:
        found = self.metrics
        if self.progress:
            mean, stops = found["distance"] / self.seconds / KMH, len(self.progress.route.stops)
            said = (
                f"{self.seconds:.0f} s at {mean:.1f} km/h"
                + f", with {self.progress.made} of {stops} stops" * bool(stops)
            )
        else:
            said = f"Speed error {self.tracking.rms_error / KMH:.2f} km/h RMS"
            said += ", always in the band" * (not self.tracking.misses)
        if self.heights is not None:
            said += f". Climbs {found['climb']:.0f} m, and comes down {found['descent']:.0f} m"
        return f"{said}."


def outcome(trip: Trip, results: Results, fmu: Instance) -> Outcome:
    """Call it straight after the run, while the FMU holds that run's parameters."""
    units = tuple(f"{name}." for name in fmu.manifest.power_units)
    parameters = {name: fmu[name] for name in fmu.names("parameter") if name.startswith(units)}
    stores, substep = stores_of(fmu), fmu["MaxSubstep"]
    ran_out = any(alarm.kind == "empty" and alarm.forced for alarm in limits.charges(results, fmu))
    return Outcome(
        fmu.name, trip, results, fmu.manifest, stores, substep, fmu.description, parameters, ran_out
    )
