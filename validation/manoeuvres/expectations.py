"""What must hold in each scenario, and which of its events get a close-up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.differential_laws import not_loaded, obeys_its_law
from halfshaft.validation.analysis.events import STUCK, Event, Locking, Shift, Transition
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH, STOPPED, first
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.analysis.parts import gearing, redline_rpm, shift_point
from halfshaft.validation.manoeuvres.scenarios import CRUISE_SECONDS, LOCKER_DELAY, lockers

_HELD = 1e-6  # m that a braked car may move
_MOVING = 0.5  # m/s
_OVERSPEED = 1.05  # of the redline; the limiter has cut fully at 1.02
_SHIFT_POINT_TOLERANCE = 0.01  # of the redline
_KICKDOWN_DELAY = 0.5  # s, beyond any hold after the shift before
_CRUISE_TOLERANCE = 2 * KMH
_WHEELSPIN = 0.3  # a slip ratio well past a tire's peak
_LOCKED_SHARE = 0.05  # of the slip before a locker engaged
_TWISTING = 0.1  # rad/s; an elastic lock still winds up and unwinds


@dataclass(frozen=True)
class Expectation:
    checks: Callable[[Observed], Iterator[Check]]
    events: Callable[[Observed], Sequence[Event]] = lambda _: ()
    remarks: Callable[[Observed], Iterable[str | None]] = lambda _: ()


def no_hunting(gear_steps: Sequence[int]) -> Check:
    """One change of direction can be right, as when wheelspin ends. Going back again is hunting."""
    reversals = int(np.count_nonzero(np.diff(np.sign(gear_steps))))
    measured = f"shifts: {len(gear_steps)}, changes of direction: {reversals}"
    return Check("The gearbox does not hunt between gears", reversals < 2, measured)


def _steady_gears(seen: Observed, since: float = 0.0) -> Iterator[Check]:
    if seen.parts.automatic:
        yield no_hunting([shift.to_gear - shift.from_gear for shift in seen.shifts if shift.time >= since])


def _moves_off(seen: Observed, claim: str, direction: int = 1) -> Check:
    reached = float((direction * seen.results["Speed"]).max())
    return Check(claim, reached > _MOVING, f"reaches {reached / KMH:.1f} km/h")


def _at_rest(seen: Observed) -> Check:
    speed = abs(float(seen.results["Speed"][-1]))
    return Check("The brakes bring it to rest", speed < STOPPED / 50, f"ends at {speed:.2g} m/s")


def _held(seen: Observed, claim: str) -> Check:
    braked = seen.results["Brake"] > 0
    moved = float(np.abs(seen.results["Distance"][braked]).max())
    return Check(claim, moved < _HELD, f"moves {moved:.2g} m")


def _drive(seen: Observed) -> Iterator[Check]:
    yield _moves_off(seen, "It drives off")
    yield _at_rest(seen)


def _lock_ups(seen: Observed, names: list[str]) -> list[Transition]:
    """The first stick of any of these."""
    return [event for event in seen.transitions if event.sticks and event.element in names][:1]


def _launch(seen: Observed) -> Iterator[Check]:
    yield _held(seen, "It stands still on the brake")
    yield _moves_off(seen, "It drives off")
    if seen.parts.launch_clutches:
        lock = next(iter(_lock_ups(seen, seen.parts.launch_clutches)), None)
        measured = "it is still slipping"
        if lock:
            heat = energy_text(lock.slip_energy or 0)
            measured = f"after {lock.time - lock.slip_began:.3f} s of slip, which loses {heat}"
        yield Check("The clutch locks up", lock is not None, measured)


def _upshifts(seen: Observed) -> Iterator[Check]:
    yield Check(
        "It shifts up",
        any(s.kind == "upshift" for s in seen.shifts),
        f"top gear used: {seen.results['Gear'].max()}",
    )
    yield from _steady_gears(seen)
    unit, gearbox = seen.parts.power_units[0], seen.parts.gearboxes[0]
    if not (redline := redline_rpm(seen.fmu, unit)):
        return
    highest = float(seen.results[f"{unit}.speed"].max()) / RPM
    claim = f"{unit} stays within {(_OVERSPEED - 1) * 100:.0f} % of its redline, {redline:.0f} rpm"
    yield Check(claim, highest <= _OVERSPEED * redline, f"reaches {highest:.0f} rpm")
    offsets = [
        seen.results[f"{gearbox}.inputSpeed"][seen.row(shift.time)] / gearing(seen.fmu, gearbox) / RPM
        - shift_point(seen.fmu, gearbox, "Up", shift.from_gear, redline)
        for shift in seen.shifts
        if shift.kind == "upshift" and shift.gearbox == gearbox
    ]
    if offsets and seen.parts.automatic:
        passed = bool(min(offsets) >= -_SHIFT_POINT_TOLERANCE * redline)
        measured = f"the earliest is {min(offsets):+.0f} rpm from it, the latest {max(offsets):+.0f}"
        yield Check("No upshift comes before its shift point", passed, measured)


def _shifts_in_wheelspin(seen: Observed) -> Iterator[str]:
    slips = [seen.results[f"{tire}.slipRatio"] for tire in seen.parts.tires]
    upshifts = [seen.row(shift.time) for shift in seen.shifts if shift.kind == "upshift"]
    spinning = sum(any(slip[row] > _WHEELSPIN for slip in slips) for row in upshifts)
    if spinning and not all(check.passed for check in _steady_gears(seen)):
        yield f"Wheelspin brings on {spinning} of the upshifts: the gearbox goes by its output's speed, not the road's"


def _cruise(seen: Observed) -> Iterator[Check]:
    start = seen.results.time[-1] - CRUISE_SECONDS
    speed = seen.results["Speed"]
    wanted = float(speed[seen.row(start)])
    error = float(np.abs(speed[seen.row(start + 0.8 * CRUISE_SECONDS) :] - wanted).max())
    yield Check(
        f"The throttle holds the speed within {_CRUISE_TOLERANCE / KMH:.0f} km/h",
        error < _CRUISE_TOLERANCE,
        f"{wanted / KMH:.1f} ± {error / KMH:.2f} km/h, at {seen.results['Throttle'][-1] * 100:.0f} % throttle",
    )
    yield from _steady_gears(seen, start)


def _kickdowns(seen: Observed) -> tuple[float, list[Shift]]:
    floored = float(seen.results.time[(first(seen.results["Throttle"] >= 1) or 1) - 1])
    return floored, [shift for shift in seen.shifts if shift.time >= floored and shift.kind == "downshift"]


def _kickdown(seen: Observed) -> Iterator[Check]:
    floored, shifts = _kickdowns(seen)
    gearbox = seen.parts.gearboxes[0]
    allowed = _KICKDOWN_DELAY + seen.fmu.get(f"{gearbox}.shiftTime") + seen.fmu.get(f"{gearbox}.shiftHold")
    gear = seen.results["Gear"][seen.row(floored)]
    if gear > 1:  # a schedule that ignores the throttle has already shifted down by itself
        delay = shifts[0].time - floored if shifts else np.inf
        measured = (
            f"gear {gear} to {shifts[0].to_gear} after {delay:.3f} s" if shifts else f"stays in gear {gear}"
        )
        yield Check("Full throttle selects a lower gear", delay < allowed, measured)
    yield from _steady_gears(seen, floored)


def _braking(seen: Observed) -> Iterator[Check]:
    yield _at_rest(seen)
    results = seen.results
    braked = [wheel for wheel in seen.parts.wheels if results[f"{wheel}.brakeCapacity"][-1] > 0]
    turning = [wheel for wheel in braked if results[f"WheelSpeed_{wheel}"][-1] != 0]
    locks: dict[str, float] = {}
    for event in seen.sticks("brake"):
        locks.setdefault(event.element, event.time)
    order = ", ".join(f"{wheel} {time:.2f} s" for wheel, time in locks.items())
    measured = f"still turning: {', '.join(turning)}" if turning else f"they lock in the order {order}"
    yield Check("Every braked wheel ends at exactly zero speed", not turning, measured)


def _hill_hold(seen: Observed) -> Iterator[Check]:
    yield _held(seen, f"The brakes hold it on the grade, within {_HELD * 1e6:g} µm")


def _hill_start(seen: Observed) -> Iterator[str]:
    """A car that is too weak for the grade is not a wrong model."""
    distance, speed = (float(seen.results[name][-1]) for name in ("Distance", "Speed"))
    if distance <= 0 or speed <= STOPPED:
        where = f"{abs(distance):.1f} m {'downhill' if distance < 0 else 'uphill'}"
        yield f"It does not climb the grade: at full throttle it ends {where}, at {speed / KMH:.1f} km/h"


def _split_grip(seen: Observed) -> Iterator[Check]:
    for name in seen.parts.differentials:
        if not not_loaded(seen.components[name], seen.results):
            yield obeys_its_law(seen.components[name], seen.fmu, seen.results)


def _unloaded(seen: Observed) -> list[str | None]:
    return [not_loaded(seen.components[name], seen.results) for name in seen.parts.differentials]


def _slips_before_locking(seen: Observed) -> dict[str, float]:
    row = seen.row(LOCKER_DELAY)
    return {name: abs(float(seen.results[f"{name}.slip"][row])) for name in lockers(seen.fmu, seen.parts)}


def _idle_lockers(seen: Observed) -> list[str]:
    idle = [name for name, slip in _slips_before_locking(seen).items() if slip <= _TWISTING]
    return [f"Locking {name} is not checked: it does not slip beforehand" for name in idle]


def _locker(seen: Observed) -> Iterator[Check]:
    end = seen.results.between(seen.results.time[-1] - 1, np.inf)
    for name, before in _slips_before_locking(seen).items():
        if before <= _TWISTING:
            continue
        after = abs(float(end[f"{name}.slip"].mean()))
        overloaded = bool((np.abs(end[f"{name}.crossTorque"]) >= 0.999 * end[f"{name}.capacity"]).any())
        yield Check(
            f"Locking {name} ends its slip, unless that takes more than lockTorque",
            overloaded or after <= max(_LOCKED_SHARE * before, _TWISTING),
            f"from {before:.3g} to {after:.2g} rad/s" + (", at lockTorque" if overloaded else ""),
        )


def _hardest_locking(seen: Observed) -> list[Locking]:
    slips = _slips_before_locking(seen)
    return [Locking(max(slips, key=lambda name: slips[name]), LOCKER_DELAY)]


def _converter_lockup(seen: Observed) -> Iterator[Check]:
    name = seen.parts.converters[0]
    row = first(np.abs(seen.results[f"{name}.slip"]) < STUCK, seen.row(1))
    measured = "it slips to the end"
    if row is not None:
        measured = f"at {seen.results.time[row]:.3f} s and {seen.results['Speed'][row] / KMH:.1f} km/h"
    yield Check(f"{name} locks up", row is not None, measured)


def _regeneration(seen: Observed) -> Iterator[Check]:
    lifted = int(np.flatnonzero(seen.results["Throttle"] > 0)[-1])
    works = (seen.account.work[motor] for motor in seen.parts.motors if motor in seen.account.work)
    recovered = float(sum(work[lifted] - work[-1] for work in works))
    stored = seen.account.total(seen.account.stored)
    released = float(stored[lifted] - stored[-1])
    yield Check(
        "Off the throttle, the motors take back some of the kinetic energy",
        0 < recovered < released,
        f"{energy_text(recovered)} of the {energy_text(released)} released",
    )


def _reverse(seen: Observed) -> Iterator[Check]:
    yield _moves_off(seen, "It drives backwards", -1)
    yield _at_rest(seen)


def _wheel_lock_and_declutching(seen: Observed) -> list[Transition]:
    releases = [e for e in seen.releases("clutch") if e.element in seen.parts.launch_clutches]
    return seen.sticks("brake")[:1] + [event for event in releases if _under_load(seen, event)][-1:]


def _under_load(seen: Observed, release: Transition) -> bool:
    """Whether a clutch was pulled loose, and not just opened for a shift."""
    return bool(seen.results[f"{release.element}.slip"][seen.row(release.time)])


def _first_of_each_kind(seen: Observed) -> list[Transition]:
    return list({(event.kind, event.sticks): event for event in reversed(seen.transitions)}.values())[::-1]


EXPECTATIONS = {
    "drive": Expectation(_drive),
    "full-throttle": Expectation(_steady_gears, lambda seen: [*seen.sticks("clutch")[:1], *seen.shifts[:1]]),
    "launch": Expectation(_launch, lambda seen: _lock_ups(seen, seen.parts.launch_clutches)),
    "upshifts": Expectation(_upshifts, lambda seen: seen.shifts[:1], _shifts_in_wheelspin),
    "cruise": Expectation(_cruise),
    "kickdown": Expectation(_kickdown, lambda seen: _kickdowns(seen)[1][:1]),
    "braking": Expectation(_braking, _wheel_lock_and_declutching),
    "hill-hold": Expectation(_hill_hold, lambda seen: seen.releases("brake")[:1], _hill_start),
    "split-grip": Expectation(_split_grip, lambda seen: seen.releases("differential")[:1], _unloaded),
    "locker": Expectation(_locker, _hardest_locking, _idle_lockers),
    "converter-lockup": Expectation(_converter_lockup, lambda seen: _lock_ups(seen, seen.parts.converters)),
    "regeneration": Expectation(_regeneration),
    "reverse": Expectation(_reverse),
    "free": Expectation(lambda _: iter(()), _first_of_each_kind),
}
