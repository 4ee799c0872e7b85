"""The named drives. Each starts from rest and finds its own speeds, so it suits any vehicle."""

import itertools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.validation.analysis.events import STUCK
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.parts import Parts, axles, modes, parts_of, ratios
from halfshaft.validation.manoeuvres.driver import REACTION, Driver
from halfshaft.validation.running.instance import Instance
from halfshaft.validation.running.runner import Script, Steps

GRADE = 0.2  # rise over run
ICE = 0.1  # of a tire's usual friction
CRUISE_SECONDS = 30.0
LOCKER_DELAY = 2.0  # s of wheelspin before the lockers engage
LOCKING = ("locked", "spool")
BRAKE_RAMP = 2.0  # s
_LEFT = re.compile(r"^(L[FR]|[FR]L)\d*$|left", re.IGNORECASE)
_REGENERATION = re.compile(r"\.regen(Torque|Curve\[\d+,2])$")  # a motor's parameter, or its controller's


@dataclass(frozen=True)
class Need:
    what: str
    met: Callable[[Instance, Parts], bool]


@dataclass(frozen=True)
class Scenario:
    name: str
    summary: str
    steps: Callable[[Instance, Parts], Steps]
    needs: tuple[Need, ...]
    seconds: float = math.inf  # when to stop one that never ends by itself

    def lacks(self, fmu: Instance) -> str | None:
        """What the FMU would need for this scenario to apply."""
        parts = parts_of(fmu)
        return next((need.what for need in self.needs if not need.met(fmu, parts)), None)

    def script(self, fmu: Instance) -> Script:
        if lacking := self.lacks(fmu):
            usable = ", ".join(name for name, other in SCENARIOS.items() if not other.lacks(fmu))
            cause = f"the scenario {self.name} needs {lacking}; give --input, or choose from: {usable}"
            raise InputError(Place(fmu.name), cause)
        parts = parts_of(fmu)
        return lambda fmu: self.steps(fmu, parts)


def lockers(fmu: Instance, parts: Parts) -> dict[str, tuple[int, int]]:
    """For each differential that can be locked while running: a free mode and a locking one."""
    found = {}
    for name in parts.differentials:
        locks = [kind in LOCKING for kind in modes(fmu, name)]
        if True in locks and False in locks:
            found[name] = (locks.index(False), locks.index(True))
    return found


def icy_side(fmu: Instance, parts: Parts) -> list[str]:
    """The wheels on each axle differential's output1, and of the others those that are named as left."""
    sides = axles(fmu, parts).values()
    driven = [wheel for first, second in sides for wheel in first + second]
    others = [wheel for wheel in parts.wheels if wheel not in driven and _LEFT.search(wheel)]
    return [wheel for first, _ in sides for wheel in first] + others


_BODY = Need("a vehicle: wheels, and an FMU built with --vehicle", lambda _, parts: parts.vehicle)
_THROTTLE = Need(
    "a power unit on the throttle", lambda fmu, parts: "Throttle" in fmu and bool(parts.power_units)
)
_CAR = (_BODY, _THROTTLE)
_GEARS = Need("more than one gear", lambda fmu, parts: any(len(ratios(fmu, g)) > 1 for g in parts.gearboxes))
_AUTOMATIC = Need("an automatic gearbox", lambda _, parts: parts.automatic)
_DIFFERENTIAL = Need("a differential", lambda _, parts: bool(parts.differentials))
_LOCKER = Need("a differential with a locker", lambda fmu, parts: bool(lockers(fmu, parts)))
_CONVERTER = Need(
    "a torque converter that locks up",
    lambda fmu, parts: any(
        fmu.get(f"{n}.lockupRpm") and fmu[f"{n}.lockupClutchTorque"] for n in parts.converters[:1]
    ),
)
_MOTOR = Need(
    "an electric motor that regenerates",
    lambda fmu, parts: bool(parts.motors) and any(fmu[n] for n in fmu.ports if _REGENERATION.search(n)),
)
_REVERSE = Need(
    "a reverse gear",
    lambda fmu, parts: (
        "GearRequest" in fmu
        and (not parts.engines or all(fmu.get(f"{gearbox}.reverse", 1) for gearbox in parts.gearboxes))
    ),
)

SCENARIOS: dict[str, Scenario] = {}


def _scenario(*needs: Need) -> Callable[[Callable[[Driver], Steps]], Callable[[Driver], Steps]]:
    def register(steps: Callable[[Driver], Steps]) -> Callable[[Driver], Steps]:
        name = steps.__name__.replace("_", "-")
        SCENARIOS[name] = Scenario(
            name, steps.__doc__ or "", lambda fmu, parts: steps(Driver(fmu, parts)), needs
        )
        return steps

    return register


def scenario_named(name: str) -> Scenario:
    if name not in SCENARIOS:
        raise InputError(Place("--scenario", key=name), f"is not a scenario; {suggest(name, SCENARIOS)}")
    return SCENARIOS[name]


def usual_scenario(fmu: Instance) -> Scenario:
    """The first of drive, full-throttle and free that the model's parts allow."""
    parts = parts_of(fmu)
    if not _THROTTLE.met(fmu, parts):
        return SCENARIOS["free"]
    return SCENARIOS["drive" if parts.wheels else "full-throttle"]


@_scenario(*_CAR)
def drive(driver: Driver) -> Steps:
    """Full throttle from rest to 100 km/h, then a full stop"""
    yield from driver.run_up(100 * KMH)
    yield from driver.stop()


@_scenario(_THROTTLE)
def full_throttle(driver: Driver) -> Steps:
    """Full throttle from rest for 10 s"""
    yield from driver.drive(10, throttle=1)


@_scenario(*_CAR)
def launch(driver: Driver) -> Steps:
    """From idle on the brake, half throttle for 8 s or until the clutch has locked"""
    yield from driver.drive(0.5, brake=1)
    yield from driver.drive(8, throttle=0.5)
    slips = [f"{name}.slip" for name in driver.parts.launch_clutches]
    if driver.fmu["Gear"] <= 1 and any(abs(driver.fmu[slip]) > STUCK for slip in slips):
        yield from driver.drive(30, 0.5, until=lambda: all(abs(driver.fmu[slip]) < STUCK for slip in slips))
        yield from driver.drive(1, throttle=0.5)


@_scenario(*_CAR, _GEARS)
def upshifts(driver: Driver) -> Steps:
    """Full throttle through the gears, for up to 60 s"""
    yield from driver.run_up(math.inf, seconds=60, until=lambda: driver.fmu["Gear"] == driver.top_gear)
    yield from driver.drive(3, throttle=1)


@_scenario(*_CAR)
def cruise(driver: Driver) -> Steps:
    """Up to 50 km/h, then part throttle to hold that speed for 30 s"""
    yield from driver.run_up(50 * KMH, throttle=0.6, seconds=40)
    yield from driver.cruise(driver.speed, CRUISE_SECONDS)


@_scenario(*_CAR, _GEARS, _AUTOMATIC)
def kickdown(driver: Driver) -> Steps:
    """Gently into third gear, coast uphill for a while, then full throttle"""
    fmu = driver.fmu
    yield from driver.run_up(math.inf, 0.4, 40, until=lambda: fmu["Gear"] >= min(3, driver.top_gear))
    yield from driver.drive(2)
    fmu["Grade"] = 0.05
    yield from driver.drive(
        40, until=lambda: driver.input_speed < 0.9 * driver.kickdown_speed or fmu["Gear"] < 2
    )
    fmu["Grade"] = 0
    yield from driver.drive(1)
    yield from driver.drive(3, throttle=1)


@_scenario(*_CAR)
def braking(driver: Driver) -> Steps:
    """From 80 km/h, the brake rises over 2 s: wheel lock, then rest"""
    yield from driver.run_up(80 * KMH)
    yield from driver.drive(1.5)
    start = driver.fmu.time
    while (share := (driver.fmu.time - start + REACTION) / BRAKE_RAMP) < 1:
        yield driver.press(0, share)
    yield from driver.stop(rest=2)


@_scenario(*_CAR)
def hill_hold(driver: Driver) -> Steps:
    """Held on the brakes on a 20 % grade for 5 s, then full throttle"""
    driver.fmu["Grade"] = math.atan(GRADE)
    yield from driver.drive(5, brake=1)
    yield from driver.drive(4, throttle=1)


@_scenario(*_CAR, _DIFFERENTIAL)
def split_grip(driver: Driver) -> Steps:
    """A full-throttle start in first gear with one side on ice"""
    driver.keep_gear(1)
    driver.grip(ICE, icy_side(driver.fmu, driver.parts))
    yield from driver.drive(4, throttle=1)


@_scenario(*_CAR, _LOCKER)
def locker(driver: Driver) -> Steps:
    """Wheelspin with one side on ice, then the differentials are locked"""
    driver.keep_gear(1)
    driver.grip(ICE, icy_side(driver.fmu, driver.parts))
    for phase, seconds in enumerate((LOCKER_DELAY, 3)):
        for name, choices in lockers(driver.fmu, driver.parts).items():
            driver.fmu[f"{name}.mode"] = choices[phase]
        yield from driver.drive(seconds, throttle=0.4)


@_scenario(*_CAR, _CONVERTER)
def converter_lockup(driver: Driver) -> Steps:
    """Part throttle until the torque converter locks up; downhill if need be"""
    slip = f"{driver.parts.converters[0]}.slip"
    yield from driver.drive(2, throttle=0.4)
    for grade in (0, -0.3):
        if abs(driver.fmu[slip]) > STUCK:
            driver.fmu["Grade"] = grade
            yield from driver.drive(30, throttle=0.4, until=lambda: abs(driver.fmu[slip]) < STUCK)
    yield from driver.drive(2, throttle=0.4)


@_scenario(*_CAR, _MOTOR)
def regeneration(driver: Driver) -> Steps:
    """Up to 80 km/h, then off the throttle for 10 s"""
    yield from driver.run_up(80 * KMH)
    yield from driver.drive(10)


@_scenario(*_CAR, _REVERSE)
def reverse(driver: Driver) -> Steps:
    """Half throttle in reverse for 4 s, then a stop"""
    yield from driver.drive(0.5, brake=1)
    driver.select(-1)
    yield from driver.drive(1, brake=1)
    yield from driver.drive(4, throttle=0.5)
    yield from driver.stop()


def _hands_off(_fmu: Instance, _parts: Parts) -> Steps:
    return itertools.repeat(1.0)


SCENARIOS["free"] = Scenario(
    "free", "No driver: for models that have their own source signals", _hands_off, (), 10.0
)
