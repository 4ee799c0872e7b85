"""Checks that several scenarios share."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from halfshaft.validation.analysis.events import Transition
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH, STOPPED
from halfshaft.validation.analysis.observed import Observed

HELD = 1e-6  # m that a braked car may move
_MOVING = 0.5  # m/s


def no_hunting(gear_steps: Sequence[int]) -> Check:
    """One change of direction can be right, as when wheelspin ends. Going back again is hunting."""
    reversals = int(np.count_nonzero(np.diff(np.sign(gear_steps))))
    measured = f"shifts: {len(gear_steps)}, changes of direction: {reversals}"
    return Check("The gearbox does not hunt between gears", reversals < 2, measured)


def steady_gears(seen: Observed, since: float = 0.0) -> Iterator[Check]:
    if seen.manifest.automatic:
        yield no_hunting([shift.to_gear - shift.from_gear for shift in seen.shifts if shift.time >= since])


def moves_off(seen: Observed, claim: str, direction: int = 1) -> Check:
    reached = float((direction * seen.results["Speed"]).max())
    return Check(claim, reached > _MOVING, f"reaches {reached / KMH:.1f} km/h")


def at_rest(seen: Observed) -> Check:
    speed = abs(float(seen.results["Speed"][-1]))
    return Check("The brakes bring it to rest", speed < STOPPED / 50, f"ends at {speed:.2g} m/s")


def held(seen: Observed, claim: str) -> Check:
    braked = seen.results["Brake"] > 0
    moved = float(np.abs(seen.results["Distance"][braked]).max())
    return Check(claim, moved < HELD, f"moves {moved:.2g} m")


def lock_ups(seen: Observed, names: Collection[str]) -> list[Transition]:
    """The first stick of any of these."""
    return [event for event in seen.transitions if event.sticks and event.element in names][:1]
