"""What a cycle showed: whether the vehicle kept up, what it used, and where that went."""

from dataclasses import dataclass, field
from functools import cached_property

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.metrics import Metric
from halfshaft.validation.cycles.consumption import (
    Stores,
    consumption,
    consumption_variables,
    stores_of,
    with_fact,
)
from halfshaft.validation.cycles.cycle import KMH, Cycle
from halfshaft.validation.cycles.ledger import Ledger, ledger, ledger_variables
from halfshaft.validation.cycles.tracking import MOST_RMS_ERROR, Tracking, tracking
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Results

_MOST_MISSES = 8  # that are listed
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
}
#: The table's columns: a heading, the factor to its unit, and the decimals.
_COLUMNS = {
    "distance": ("km", 1e-3, 2),
    "fuelMass": ("fuel, g", 1e3, 1),
    "litresPer100km": ("L/100 km", 1, 2),
    "milesPerGallon": ("mpg (US)", 1, 1),
    "gramsCo2PerKm": ("CO2, g/km", 1, 1),
    "batteryEnergy": ("battery, Wh", 1 / 3600, 0),
    "wattHoursPerKm": ("Wh/km", 1, 1),
    "range": ("range, km", 1e-3, 0),
    "correctedLitresPer100km": ("corrected L/100 km", 1, 2),
}


def needed(fmu: Instance, plots: bool = True) -> list[str]:
    """What to record, in rows 0.1 s apart. Without `plots` it is enough for the metrics alone."""
    manifest = fmu.manifest
    names = ["Speed", "Throttle", "Brake", *consumption_variables(manifest)]
    if plots:
        names += ["Gear", "FuelRate", "BatteryPower", *ledger_variables(manifest)]
        names += [f"{name}.charge" for name in with_fact(manifest, "battery")]
        names += [name for unit in manifest.power_units.values() for name in (unit.speed, unit.torque)]
        names += [name for name in fmu.names("output") if fmu.variables[name].unit == "K"]
    return [name for name in dict.fromkeys(names) if name in fmu]


@dataclass(frozen=True)
class Outcome:
    vehicle: str
    cycle: Cycle
    results: Results = field(repr=False)
    manifest: Manifest = field(repr=False)
    stores: Stores
    substep: float  # s
    #: What the maps are drawn from: the FMU's description, and its power units' parameters as they were run.
    description: str = field(repr=False)
    parameters: dict[str, float] = field(repr=False)

    @cached_property
    def tracking(self) -> Tracking:
        return tracking(self.cycle, self.results)

    @cached_property
    def ledger(self) -> Ledger:
        return ledger(self.manifest, self.stores, self.results)

    @cached_property
    def phases(self) -> dict[str, dict[str, float]]:
        """The consumption in each phase that was begun, and last in the whole run."""
        end = float(self.results.time[-1])
        spans = [*(phase for phase in self.cycle.phases if phase.start < end), ("whole", 0, end)]
        found = {name: consumption(self.stores, self.results, start, stop) for name, start, stop in spans}
        for figures in found.values() if self.tracking.misses else ():
            figures.pop("range", None)  # it would be that of a slower drive
        return found

    @property
    def metrics(self) -> dict[str, float]:
        kept = {"rmsSpeedError": self.tracking.rms_error, "timeOutsideBand": self.tracking.seconds_outside}
        return self.phases["whole"] | kept

    @property
    def checks(self) -> list[tuple[str, bool, str]]:
        """Each with its name, whether it passed, and what was found."""
        rms = self.tracking.rms_error
        limit = f"{rms / KMH:.2f} km/h RMS; the limit is {MOST_RMS_ERROR / KMH:g}"
        band = " ".join(self.shortfall()) or "It never leaves it"
        checks = [
            ("Stays in the band", not self.tracking.misses, band),
            ("Speed error", rms <= MOST_RMS_ERROR, limit),
        ]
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
        kept = self.tracking
        if not kept.misses:
            return []
        covered = f"covers {self.phases['whole']['distance'] / 1e3:.2f} of {kept.distance_asked / 1e3:.2f} km"
        lines = [
            f"{self.vehicle} does not keep up with {self.cycle.name}: it is outside the band for {kept.seconds_outside:.1f} s, and {covered}."
        ]
        lines += [f"{miss}." for miss in kept.worst(_MOST_MISSES)]
        if (more := len(kept.misses) - _MOST_MISSES) > 0:
            lines.append(f"And {more} smaller {'misses' if more > 1 else 'miss'}.")
        return lines

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The header, and a row for each phase."""
        keys = [key for key in _COLUMNS if any(key in figures for figures in self.phases.values())]
        rows = [[name, *(_cell(key, figures) for key in keys)] for name, figures in self.phases.items()]
        return ["phase", *(_COLUMNS[key][0] for key in keys)], rows

    def __str__(self) -> str:
        header, rows = self.table()
        first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))
        lines = [
            "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in (header, *rows)
        ]
        band = "" if self.tracking.misses else ", always in the band"
        lines.append(
            f"Speed error {self.tracking.rms_error / KMH:.2f} km/h RMS{band}. Substep {1e3 * self.substep:g} ms."
        )
        if not (self.stores.fuels or self.stores.batteries):
            lines.append(
                "For consumption, give an engine indicatedEfficiency or a fuelMap, or connect a motor to a battery."
            )
        return "\n".join(f"  {line}" for line in lines + self.shortfall())


def outcome(cycle: Cycle, results: Results, fmu: Instance) -> Outcome:
    """Call it straight after the run, while the FMU holds that run's parameters."""
    units = tuple(f"{name}." for name in fmu.manifest.power_units)
    parameters = {name: fmu[name] for name in fmu.names("parameter") if name.startswith(units)}
    return Outcome(
        fmu.name, cycle, results, fmu.manifest, stores_of(fmu), fmu["MaxSubstep"], fmu.description, parameters
    )


def _cell(key: str, figures: dict[str, float]) -> str:
    _, factor, decimals = _COLUMNS[key]
    return f"{figures[key] * factor:.{decimals}f}" if key in figures else "-"
