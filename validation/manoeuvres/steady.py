"""Starts a vehicle as if it had long been holding its `InitialSpeed`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.description.description import Description
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.ratings import start_in
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.instances.smoothing import without_pulses
from halfshaft.validation.running.instances.states import Numbers, States
from halfshaft.validation.running.runs.runner import whole_substeps

_STRETCH = 0.5  # s for which each pedal is tried
_STILL = 5e-4  # m/s²: a smaller acceleration counts as none
_PATIENCE = 12  # stretches that must go by with no change; longer than a gearbox waits to shift
_MOST_STRETCHES = 600
#: The pedal's move halves when it overshoots, and grows while it falls short. Larger ones would kick down.
_LARGEST_MOVE, _GENTLE_MOVE, _LEAST_MOVE, _GROWTH = 0.04, 0.015, 1e-6, 1.3
_LATE = 4  # stretches by which a turbo or a CVT may answer late; a move that grew sooner would swing for ever


@dataclass(frozen=True)
class Steady:
    settings: dict[str, float]  # those given, with the pedals and the gear that were found
    states: States
    numbers: Numbers

    def put(self) -> None:
        """Into an FMU that has just started with `settings`."""
        self.states.numbers = self.numbers


def start_steady(fmu: Instance, settings: Mapping[str, float], description: Description | None) -> Steady:
    """Tries pedals on the FMU itself, and puts the speed back after each try. It leaves the FMU started, at 0 s."""
    if not fmu.manifest.vehicle:
        raise InputError(
            Place(fmu.name), "has no body, so it has no speed to hold steady; run it with its vehicle"
        )
    fmu.restart(settings)
    speed, driver = fmu["InitialSpeed"], _driver(fmu, settings)
    fmu.start()
    states = States(fmu, description)
    with without_pulses(fmu):
        gears = _settle(fmu, driver, states, speed)

    found = {name: fmu[name] for name in fmu.scripted if name in fmu.names("input")}
    found |= {"InitialGear": gears[-1]} if fmu.manifest.gearbox else {}
    steady = Steady({**settings, **found}, states, states.numbers)
    fmu.restart(steady.settings)
    fmu.start()
    steady.put()
    return steady


def _driver(fmu: Instance, settings: Mapping[str, float]) -> Driver | None:
    """None where the FMU has its own, which is told the speed."""
    speed = fmu["InitialSpeed"]
    if own := fmu.manifest.with_role("driver"):
        if f"{own[0]}.speed" in fmu.names("input"):
            fmu[f"{own[0]}.speed"] = max(speed, 0)
        return None
    if given := next((name for name in ("Throttle", "Brake") if name in settings), None):
        raise InputError(Place("--set", key=given), "is what steady finds; leave one of the two out")
    gear = int(
        settings.get("GearRequest", -1 if speed < 0 else 0 if fmu.manifest.automatic else fmu["InitialGear"])
    )
    driver = Driver(fmu)
    if gear or "GearRequest" in settings:
        driver.shifts = False
        driver.select(gear)
        if gear < 0 or not fmu.manifest.automatic or settings.get("Selector"):
            start_in(fmu, gear)
    return driver


def _settle(fmu: Instance, driver: Driver | None, states: States, speed: float) -> list[float]:
    """Gives the gear after each stretch. The pedal runs from -1, the full brake, to 1."""
    first, gears, calm, stuck = states.numbers, [fmu.get("Gear")], 0, 0
    pedal, move, largest, short = 0.0 if speed else -1.0, _LARGEST_MOVE, _LARGEST_MOVE, 0
    for _ in range(_MOST_STRETCHES):
        before = states.numbers
        gaining = math.copysign(1, speed) * _acceleration(fmu, driver, pedal)
        gears.append(fmu.get("Gear"))
        numbers, share = states.numbers, fmu["Speed"] / speed if speed else 1.0
        if share > 0.5:
            numbers[:, states.motions] /= share
        else:  # it has all but stopped, so its shafts tell nothing of that speed
            numbers = before
        numbers[:, states.totals] = first[:, states.totals]
        states.numbers = numbers

        is_shifting = gears[-1] != gears[-2] or bool(driver and gears[-1] and not driver.in_gear)
        if gears[-1] < gears[-2]:  # the gearbox may have taken the search for a tip-in
            largest = _GENTLE_MOVE
        calm = 0 if is_shifting or abs(gaining) > _STILL else calm + 1
        stuck = 0 if is_shifting or calm or abs(pedal) < 1 else stuck + 1
        if calm >= _PATIENCE:
            return gears
        if stuck >= _PATIENCE:
            break
        if speed and not (calm or is_shifting):
            short = short + 1 if move * gaining < 0 else 0
            size = abs(move) * (_GROWTH if short > _LATE else 1 if short else 0.5)
            move = -math.copysign(min(max(size, _LEAST_MOVE), largest), gaining)
            pedal = min(max(pedal + move, -1), 1)
    raise _cannot_hold(fmu, speed, gaining, gears[-_MOST_STRETCHES // 4 :])


def _acceleration(fmu: Instance, driver: Driver | None, pedal: float) -> float:
    """Over the second half of a stretch, when the new pedal has taken hold."""
    speeds, half, substep = [], whole_substeps(_STRETCH / 2, fmu["MaxSubstep"]), fmu["MaxSubstep"]
    for _ in range(2):
        end = fmu.time + half
        for hold in driver.drive(half, max(pedal, 0), max(-pedal, 0)) if driver else [half]:
            fmu.step(whole_substeps(min(hold, end - fmu.time), substep))
        speeds.append(fmu["Speed"])
    return (speeds[1] - speeds[0]) / half


def _cannot_hold(fmu: Instance, speed: float, gaining: float, gears: list[float]) -> InputError:
    in_gear = f" in gear {gears[-1]:g}" if fmu.manifest.gearbox else ""
    if fmu.get("Throttle") >= 1 and gaining < 0:
        cause = f"at full throttle{in_gear} it slows by {-gaining:.2g} m/s²; give less InitialSpeed or Grade"
    elif fmu.get("Brake") >= 1:
        cause = f"on full brakes it gains {abs(gaining):.2g} m/s²; give a gentler Grade, or more grip"
    elif min(gears) < max(gears):
        cause = f"it hunts between gears {min(gears):g} and {max(gears):g}; hold one with Selector = 3 and GearRequest"
    else:
        cause = f"it never settles{in_gear}, and still changes speed by {abs(gaining):.2g} m/s²"
    road = f"{speed / KMH:.4g} km/h on a grade of {math.tan(fmu['Grade']) * 100:.3g} %"
    return InputError(Place(fmu.name), f"cannot hold {road}: {cause}")
