"""What a transmission must know of the engine or motor ahead of it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    shaft: str
    torque: float  # N·m, the peak
    rated_speed: float  # rad/s at peak power
    top_speed: float  # rad/s
    #: The speed, rad/s, and the torque at which a converter should stall. A motor needs none.
    stall: tuple[float, float] | None = None


def within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
