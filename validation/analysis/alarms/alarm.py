"""What an alarm says, and what all kinds ask of a run."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Column, Results

Kind = Literal["overspeed", "slide", "chatter", "hunting", "garage bang", "empty", "overfull", "rollover"]


@dataclass(frozen=True)
class Alarm:
    """Something that a real vehicle would not do, or would not survive."""

    kind: Kind
    time: float  # s: when it was first seen
    part: str  # the component
    finding: str
    #: Whether the run's own inputs left the controllers no choice, as a manual's wrong gear does.
    forced: bool = False

    def __str__(self) -> str:
        return f"at {self.time:.2f} s, {self.finding}{'; the inputs force this' * self.forced}"


def gear_is_given(results: Results, fmu: Instance) -> Column:
    """For each row, whether the inputs choose the gear, and neither a gearbox nor a driver in the FMU."""
    given: Column = np.full(len(results.time), "GearRequest" in fmu.names("input"))
    for driver in fmu.manifest.with_role("driver"):
        given |= results.get(f"{driver}.gear", -1) >= 0
    return given & (results["Selector"] == FOLLOW_REQUEST) if fmu.manifest.automatic else given
