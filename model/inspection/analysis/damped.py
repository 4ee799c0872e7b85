"""What a linear model says of the car under way. The code generator works it out; `inspect` only shows it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class DampedMode:
    gear: int
    frequency: float  # Hz, as a trace shows it
    natural_frequency: float
    damping_ratio: float
    #: The states that take part most, by participation factor.
    states: dict[str, float]


@dataclass(frozen=True)
class Response:
    """From a power unit's torque to the body's acceleration, in m/s² per N·m."""

    gear: int
    frequencies: NDArray[np.float64]  # Hz
    values: NDArray[np.complex128]


@dataclass(frozen=True)
class UnderWay:
    speed: float  # m/s
    pedal: float
    #: The first that drives the car there; empty if none does.
    power_unit: str
    modes: list[DampedMode]
    responses: list[Response]
