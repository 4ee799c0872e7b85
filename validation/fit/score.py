"""How close a run came to one measured column."""

from dataclasses import dataclass, field

import numpy as np

from halfshaft.model.base.tables.units import Values


@dataclass(frozen=True)
class Score:
    """One comparison in one log, in the unit of the log's column."""

    unit: str
    time: Values = field(repr=False)
    measured: Values = field(repr=False)
    simulated: Values = field(repr=False)  # as the sensor would read it
    #: The RMS error with the start values; NaN if that run failed.
    rms_before: float
    #: The simulated total over the measured one, less 1; None unless the job counts the total.
    total_error: float | None

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(np.square(self.simulated - self.measured))))

    @property
    def bias(self) -> float:
        return float(np.mean(self.simulated - self.measured))
