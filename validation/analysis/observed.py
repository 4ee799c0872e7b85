"""A run that was read after every substep, with all that is found from it."""

from dataclasses import dataclass, replace

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.energy import EnergyAccount, energy_account
from halfshaft.validation.analysis.events import Locking, Transition, transitions
from halfshaft.validation.analysis.handling import turns_hard
from halfshaft.validation.analysis.rows import row_at
from halfshaft.validation.analysis.shifts import Shift, shifts
from halfshaft.validation.analysis.shuffle import TipIn
from halfshaft.validation.analysis.tie_ups import Holds, TieUp, uncontrolled_tie_ups
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Results

#: What a close-up can show.
Event = Shift | Transition | Locking | TieUp | TipIn


@dataclass(frozen=True)
class Observed:
    fmu: Instance  # for its parameters
    manifest: Manifest
    results: Results
    account: EnergyAccount
    shifts: list[Shift]
    transitions: list[Transition]
    #: Between elements that no gearbox works. A shift has its own.
    overlaps: list[TieUp]

    @property
    def shifts_under_load(self) -> list[Shift]:
        """Those in a hard turn come without their pull, which the tires' scrub hides."""
        overlapping = (shift for shift in self.shifts if self.manifest.gearboxes[shift.gearbox].overlaps)
        return [
            replace(shift, pull=None) if turns_hard(self.results, self.row(shift.time)) else shift
            for shift in overlapping
        ]

    def sticks(self, kind: str) -> list[Transition]:
        return [event for event in self.transitions if event.kind == kind and event.sticks]

    def releases(self, kind: str) -> list[Transition]:
        return [event for event in self.transitions if event.kind == kind and not event.sticks]

    def row(self, time: float) -> int:
        return row_at(self.results.time, time)


def worth_recording(fmu: Instance) -> list[str]:
    """The inputs and outputs, without those that only repeat others or that no scenario sets."""
    of_wheels = ("WheelAngle", "WheelLocked", "TireTorqueApplied", "BrakeRequest")
    redundant = {f"{kind}_{wheel}" for kind in of_wheels for wheel in fmu.manifest.wheels}
    redundant |= {f"{name}.powerLoss" for name in fmu.manifest.account.lost}
    return [name for name in fmu.names("input") + fmu.names("output") if name not in redundant]


def observe(fmu: Instance, results: Results, holds: Holds | None = None) -> Observed:
    manifest = fmu.manifest
    return Observed(
        fmu,
        manifest,
        results,
        energy_account(results, manifest),
        shifts(results, manifest),
        transitions(results, manifest),
        list(uncontrolled_tie_ups(results, manifest, holds)) if holds else [],
    )
