"""A driver: works the pedals towards a goal, and the lever and clutch of a manual."""

import math
from collections.abc import Callable

from halfshaft.model.base.constants import FOLLOW_REQUEST, GRAVITY, RPM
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

_SHIFT_UP_AT = 0.92  # of the redline, at full throttle
_LIGHT_SHIFT_UP_AT = 0.55  # and at none
_LANDING = 0.75  # a downshift lands below this share of the upshift point, so the driver does not hunt
_SURE_KICKDOWN = 0.4  # of the redline, where the shift points are not known
_SHIFT_PAUSE = 1.0  # s
_LAUNCH_BAND = 0.2  # the clutch is let in over this share of the range from idle to redline
_PATIENCE = 3.0  # s in which the speed must rise by
_WORTHWHILE = 0.3  # m/s for a run-up to go on
_LONGEST_HOLD = 0.1  # s between decisions otherwise
_FASTEST_FALL = (
    0.15  # of the speed in a second: low downshifts lie close, and each must be over before the next
)
_HARDEST_ACCELERATION = 25.0  # m/s², of a car
_HARDEST_REVVING = 3000.0  # rad/s², of an engine


def _clamp(value: float, low: float = 0.0, high: float = 1.0) -> float:
    return min(high, max(low, value))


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
        self.idle = fmu.get(unit.idle_rpm) * RPM if unit else 0.0
        self.throttle = 0.0
        self.brake = 0.0
        self.shifts = bool(self.gearbox) and not manifest.automatic  # whether the driver chooses the gears
        self._gear = 1
        self._shifted_at = -math.inf
        self._works_clutch = any(fmu.get(each.bite_rpm, 1) == 0 for each in manifest.launchers.values())
        self._lifts = not (self.gearbox and self.gearbox.overlaps)
        self._clutch_travel = 0.0
        self._shift_gap = math.inf  # rad/s from the input's speed to the nearer shift point
        #: The inputs that stand for a power unit's pedal: each at full throttle forwards, and backwards.
        self._requests = {
            unit.throttle: (1.0, 1.0) for unit in manifest.power_units.values() if unit.throttle
        }
        for unit in manifest.power_units.values():
            if unit.torque_request:
                rated = rated_torque(fmu, unit)
                self._requests[unit.torque_request] = rated, -rated if unit.kind == "motor" else rated
        if self.shifts:
            start_in(fmu, max(1, int(fmu["InitialGear"])))
        self.select(int(fmu["InitialGear"]) if self.shifts else 1)

    @property
    def speed(self) -> float:
        return self.fmu["Speed"]

    @property
    def input_speed(self) -> float:
        """What the gear asks of the power unit."""
        return abs(self.fmu[self.gearbox.asked_speed]) / self._gearing if self.gearbox else 0.0

    @property
    def engagement(self) -> float:
        return self.fmu[self.gearbox.engagement] if self.gearbox else 1.0

    @property
    def in_gear(self) -> bool:
        return self.engagement >= 1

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
            hold = min(_LONGEST_HOLD, end - self.fmu.time, self._shift_gap / _HARDEST_REVVING)
            if self._works_clutch and (self._clutch_travel or not throttle):
                hold = 0
            elif until:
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
        """Holds a speed with the throttle alone, by gentle proportional and integral control."""
        end, held = self.fmu.time + seconds, 0.15
        while self.fmu.time < end:
            error, before = speed - self.speed, self.fmu.time
            yield self.press(_clamp(held + 0.15 * error))
            held = _clamp(held + 0.03 * error * (self.fmu.time - before))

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
        if self.shifts and self._gear > 0 and self.top_gear > 1 and self.redline:
            throttle = self._shift(throttle, brake)
        if self._works_clutch:
            self._clutch_travel = self.fmu["ClutchPedal"] = self._clutch_pedal(throttle)
        if throttle != self.throttle:
            self.throttle = self.fmu["Throttle"] = throttle
            for request, full in self._requests.items():
                self.fmu[request] = throttle * full[self._gear < 0]
        if brake != self.brake and "Brake" in self.fmu:
            self.brake = self.fmu["Brake"] = brake
        return REACTION

    def _shift(self, throttle: float, brake: float) -> float:
        """Chooses the gear, and returns the throttle: during a shift, only enough to match speeds."""
        self._shift_gap = 0.0
        if self.fmu.time < self._shifted_at + 2 * _SHIFT_PAUSE and not self.in_gear and self._lifts:
            shortfall = self.input_speed - self.fmu[self._unit_speed]
            return min(throttle, max(_clamp(shortfall / (0.03 * self.redline)), self.engagement))
        gear, speed = self._gear, self.input_speed
        up_at = self.redline * (_LIGHT_SHIFT_UP_AT + (_SHIFT_UP_AT - _LIGHT_SHIFT_UP_AT) * throttle)
        below_up = up_at - speed if gear < self.top_gear and not brake else math.inf
        down_at = _LANDING * up_at * self._ratios[gear - 1] / self._ratios[gear - 2]
        above_down = speed - down_at if gear > 1 else math.inf
        self._shift_gap = min(below_up, above_down)
        if self._shift_gap < 0 and self.fmu.time >= self._shifted_at + _SHIFT_PAUSE:
            self._shifted_at = self.fmu.time
            self.select(gear + (1 if below_up < 0 else -1))
            return 0.0 if below_up < 0 and self._lifts else throttle
        return throttle

    def _clutch_pedal(self, throttle: float) -> float:
        """Lets the clutch in as the engine's speed rises, and presses it before the engine would stall."""
        engine = self.fmu[self._unit_speed]
        if not throttle and (not self.gearbox or self.input_speed < self.idle):
            return 1.0
        return 1 - _clamp((engine - self.idle) / (_LAUNCH_BAND * (self.redline - self.idle)))
