"""What a scenario is written with: it holds pedals towards a goal, and leaves the rest to the driver's habits."""

import math
from collections.abc import Callable

from halfshaft.model.base.constants import FOLLOW_REQUEST, GRAVITY, RPM
from halfshaft.model.library.control import habits
from halfshaft.validation.analysis.metrics import STOPPED
from halfshaft.validation.analysis.ratings import (
    gearing,
    rated_torque,
    ratios,
    redline_rpm,
    shift_points,
    start_in,
)
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.runner import Steps

REACTION = 0.01  # s between the driver's decisions, when one may be due
DYNAMOMETER_STEP = 0.05  # s between changes of the road's tilt

_SURE_KICKDOWN = 0.4  # of the redline, where the shift points are not known
_PATIENCE = 3.0  # s in which the speed must rise by
_WORTHWHILE = 0.3  # m/s for a run-up to go on
_LONGEST_HOLD = 0.1  # s between decisions otherwise
_FASTEST_FALL = 0.15  # of the speed in a second; low downshifts lie close, and each must end before the next
_HARDEST_ACCELERATION = 25.0  # m/s², of a car
_clamp = habits.NUMBERS.clamp


class Driver:
    """The methods that return `Steps` are pieces of a script: use them with `yield from`."""

    def __init__(self, fmu: Instance) -> None:
        self.fmu = fmu
        self.manifest = manifest = fmu.manifest
        self.gearbox = manifest.gearbox
        self._ratios = ratios(fmu, self.gearbox)
        self._gearing = gearing(fmu, self.gearbox)
        self.top_gear = len(self._ratios)
        unit = manifest.power_unit
        self._unit_speed = unit.speed if unit else ""
        self.redline = redline_rpm(fmu, unit) * RPM
        self._habits = habits.Habits(
            habits.NUMBERS, fmu.get(unit.idle_rpm) * RPM if unit else 0.0, self.redline
        )
        self.throttle, self.brake = fmu.get("Throttle"), fmu.get("Brake")
        self.shifts = bool(self.gearbox) and not manifest.automatic  # whether the driver chooses the gears
        self._shifted_at = -math.inf
        self._works_clutch = any(
            each.needs_pedal or fmu.get(each.bite_rpm, 1) == 0 for each in manifest.launchers.values()
        )
        self._lifts = not (self.gearbox and self.gearbox.overlaps)
        self._is_busy = False  # whether the lever or the clutch may need a hand before the longest hold ends
        self._glance = (0.0, 0.0)  # the time of the last look at the speed, and that speed
        #: The inputs that stand for a power unit's pedal: each at full throttle forwards, and backwards.
        self._requests = {
            unit.throttle: (1.0, 1.0) for unit in manifest.power_units.values() if unit.throttle
        }
        for unit in manifest.power_units.values():
            if unit.torque_request:
                rated = rated_torque(fmu, unit)
                self._requests[unit.torque_request] = rated, -rated if unit.kind == "motor" else rated
        if self.shifts and fmu["InitialGear"] < 1:
            start_in(fmu, 1)
            start_in(fmu, self._habits.cruising_gear(self._speeds()))
        self.select(int(fmu["InitialGear"]) if self.shifts else 1)

    @property
    def speed(self) -> float:
        return self.fmu["Speed"]

    @property
    def input_speed(self) -> float:
        """What the gear asks of the power unit."""
        return abs(self.fmu[self.gearbox.asked_speed]) / self._gearing if self.gearbox else 0.0

    @property
    def in_gear(self) -> bool:
        return not self.gearbox or self.fmu[self.gearbox.engagement] >= 1

    @property
    def kickdown_speed(self) -> float:
        """An input speed, rad/s, below which full throttle must leave the present gear; 0 in first."""
        gear = int(self.fmu["Gear"])
        if gear < 2 or not self.gearbox:
            return 0.0
        points, below = (shift_points(self.fmu, self.gearbox, each) for each in (gear, gear - 1))
        if not (points and below and self.gearbox.schedule):
            return _SURE_KICKDOWN * self.redline
        landing = below[1] * self._ratios[gear - 1] / self._ratios[gear - 2]
        return min(points[0], landing / self.fmu.get(self.gearbox.schedule.margin, 1)) * RPM

    def select(self, gear: int) -> None:
        self._gear = gear
        if "GearRequest" in self.fmu:
            self.fmu["GearRequest"] = gear

    def keep_gear(self, gear: int) -> None:
        """Starts in this gear and stays in it. Call it before the first step."""
        self.shifts = False
        self.select(gear)
        start_in(self.fmu, gear)
        if self.manifest.automatic:
            self.fmu["Selector"] = FOLLOW_REQUEST

    def grip(self, factor: float, wheels: list[str] | None = None) -> None:
        for wheel in self.manifest.wheels if wheels is None else wheels:
            if grip := self.manifest.wheels[wheel].grip:
                self.fmu[grip] = factor

    def drive(
        self,
        seconds: float,
        throttle: float = 0.0,
        brake: float = 0.0,
        until: Callable[[], bool] | None = None,
        goal: float | None = None,
    ) -> Steps:
        """Holds the pedals for that long, or until the condition is met.

        `goal` says that the condition cannot be met before the car is at that speed.
        """
        end = self.fmu.time + seconds
        while self.fmu.time < end - 1e-9 and not (until and until()):
            self.press(throttle, brake)
            hold = 0 if self._is_busy else min(_LONGEST_HOLD, end - self.fmu.time)
            if until:
                gap = 0 if goal is None else abs(goal - abs(self.speed))
                hold = min(hold, gap / _HARDEST_ACCELERATION)
            yield REACTION * max(1, math.floor(hold / REACTION + 1e-6))

    def run_up(
        self,
        speed: float,
        throttle: float = 1.0,
        seconds: float = 90.0,
        until: Callable[[], bool] | None = None,
    ) -> Steps:
        """Accelerates to a speed, or as near as the car will go. Rolling the wrong way does not count."""
        direction = -1 if self._gear < 0 else 1
        best, best_at = direction * self.speed, self.fmu.time

        def done() -> bool:
            nonlocal best, best_at
            now = direction * self.speed
            if now > best + _WORTHWHILE:
                best, best_at = now, self.fmu.time
            return now >= speed or self.fmu.time > best_at + _PATIENCE or bool(until and until())

        yield from self.drive(seconds, throttle, until=done, goal=None if until else speed)

    def cruise(self, speed: float, seconds: float) -> Steps:
        return self.follow(lambda: speed, seconds)

    def follow(
        self, speed: Callable[[], float], seconds: float, until: Callable[[], bool] | None = None
    ) -> Steps:
        end, resistance = self.fmu.time + seconds, 0.0
        while (before := self.fmu.time) < end and not (until and until()):
            now = self.speed
            intention = (speed() - now) / habits.CORRECTION_TIME + resistance
            demand, brake, expected = habits.pedals(
                habits.NUMBERS, intention, habits.full_pull(habits.NUMBERS, now)
            )
            yield self.press(demand, brake)
            if self.in_gear:
                surprise = (expected - resistance) * (self.fmu.time - before) - (self.speed - now)
                resistance += surprise / habits.LEARNING_TIME

    def stop(self, seconds: float = 60.0, rest: float = 1.0) -> Steps:
        """Brakes as hard as possible, and stays on the brake for a while at rest."""
        yield from self.drive(seconds, brake=1, until=lambda: abs(self.speed) <= STOPPED, goal=STOPPED)
        yield from self.drive(rest, brake=1)

    def on_dynamometer(self, sweep: float, throttle: float, until: Callable[[], bool]) -> Steps:
        """Holds the throttle while the road is tilted so that the speed changes slowly.

        `sweep` is the share of the redline that the drive gains in a second; below 0, the car slows.
        """
        end = self.fmu.time + 8 / abs(sweep)
        while self.fmu.time < end and not until():
            speed, time = self.speed, self.fmu.time
            self.press(throttle)
            yield DYNAMOMETER_STEP
            wanted = math.copysign(_clamp(abs(sweep) * self._speed_at_redline(), 0.02, 3.0), sweep)
            wanted = max(wanted, -_FASTEST_FALL * abs(self.speed) - 0.02)
            excess = (self.speed - speed) / (self.fmu.time - time) - wanted
            self.fmu["Grade"] = _clamp(self.fmu["Grade"] + 0.4 * excess / GRAVITY, -1.2, 1.2)

    def _speed_at_redline(self) -> float:
        """In the present gear, m/s; a guess where there is nothing to tell it from."""
        turning = self.input_speed
        return self.redline * self.speed / turning if self.redline and turning > 1 else 20.0

    def press(self, throttle: float, brake: float = 0.0) -> float:
        """One decision. Returns the time until the next."""
        self._is_busy = False
        if self._works_clutch:
            pedal = self._habits.clutch_pedal(throttle, self.input_speed, self.fmu[self._unit_speed])
            self.fmu["ClutchPedal"], self._is_busy = pedal, bool(pedal or not throttle)
        if self.shifts and self._gear > 0 and self.top_gear > 1 and self.redline:
            throttle = self._shift(throttle)
        if throttle != self.throttle:
            self.throttle = self.fmu["Throttle"] = throttle
            for request, full in self._requests.items():
                self.fmu[request] = throttle * full[self._gear < 0]
        if brake != self.brake and "Brake" in self.fmu:
            self.brake = self.fmu["Brake"] = brake
        return REACTION

    def _speeds(self) -> list[float]:
        """What each forward gear would ask of the power unit."""
        if not (self.gearbox and self._ratios):
            return []
        present = self._ratios[max(1, int(self.fmu[self.gearbox.gear])) - 1]
        output = self.fmu[self.gearbox.asked_speed] / self._gearing / present
        return [output * ratio for ratio in self._ratios]

    def _shift(self, demand: float) -> float:
        """Chooses the gear, and returns the throttle."""
        time, held, speeds = self.fmu.time, self._gear, self._speeds()
        since, (then, earlier), self._glance = time - self._shifted_at, self._glance, (time, speeds[0])
        if (gear := self._habits.next_gear(held, speeds, demand, since)) != held:
            self._shifted_at = time
            self.select(gear)
        in_gear = self.in_gear and gear == held
        # Twice the present gain in speed, so that a shift is seen coming even if the car then pulls harder.
        gain = 2 * _LONGEST_HOLD * (speeds[0] - earlier) / max(time - then, REACTION) / self._ratios[0]
        ahead = [speed + gain * ratio for speed, ratio in zip(speeds, self._ratios, strict=True)]
        self._is_busy |= (
            not in_gear or self._habits.next_gear(held, ahead, demand, since + _LONGEST_HOLD) != held
        )
        if in_gear or not self._lifts:
            return demand
        return float(self._habits.throttle(demand, False, speeds[gear - 1], self.fmu[self._unit_speed]))
