"""A run that was read after every substep, with all that is found from it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from halfshaft.model.language.component import Component
from halfshaft.validation.analysis.energy import EnergyAccount, energy_account
from halfshaft.validation.analysis.events import Shift, Transition, shifts, transitions
from halfshaft.validation.analysis.parts import Parts, parts_of
from halfshaft.validation.running.instance import Instance
from halfshaft.validation.running.results import Results

_REDUNDANT = re.compile(r"^(WheelAngle|WheelLocked|TireTorqueApplied|BrakeRequest)_|\.powerLoss$")


@dataclass(frozen=True)
class Observed:
    fmu: Instance  # for its parameters
    components: Mapping[str, Component]
    parts: Parts
    results: Results
    account: EnergyAccount
    shifts: list[Shift]
    transitions: list[Transition]

    def sticks(self, kind: str) -> list[Transition]:
        return [event for event in self.transitions if event.kind == kind and event.sticks]

    def releases(self, kind: str) -> list[Transition]:
        return [event for event in self.transitions if event.kind == kind and not event.sticks]

    def row(self, time: float) -> int:
        """The last row at or before that time."""
        return max(0, int(np.searchsorted(self.results.time, time + 1e-9)) - 1)


def worth_recording(fmu: Instance) -> list[str]:
    """The inputs and outputs, without those that only repeat others or that no scenario sets."""
    return [name for name in fmu.names("input") + fmu.names("output") if not _REDUNDANT.search(name)]


def observe(fmu: Instance, components: Mapping[str, Component], results: Results) -> Observed:
    parts = parts_of(fmu)
    account = energy_account(results)
    return Observed(
        fmu, components, parts, results, account, shifts(results, parts), transitions(results, parts)
    )
