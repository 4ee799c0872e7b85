"""Turns to the left, which show what the differentials do to the car's line."""

import math
from collections.abc import Iterator

import numpy as np

from halfshaft.model.base.constants import GRAVITY
from halfshaft.validation.analysis import handling
from halfshaft.validation.analysis.differential_laws import active_type
from halfshaft.validation.analysis.events import frictions
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH, METRICS
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.analysis.rows import first
from halfshaft.validation.manoeuvres.driver import REACTION, Driver
from halfshaft.validation.manoeuvres.expectations import moves_off
from halfshaft.validation.manoeuvres.scenario import CAR, CORNERS, Finding, Headline, scenario
from halfshaft.validation.manoeuvres.steering import FULL_LOCK, Circle, radius
from halfshaft.validation.manoeuvres.traction import lockers
from halfshaft.validation.running.runs.results import Column
from halfshaft.validation.running.runs.runner import Steps

_NEARLY_TIPPING, _SAFELY_UPRIGHT = 0.95, 0.7  # load transfer ratios
_TAIL_OUT = 0.15  # rad of side slip: more than rear tires that grip allow
_ON_THE_LINE = 0.2  # wheelbases, about half a metre for a car
_SETTLING, _RELEASED = 4.0, 2.0  # s on the circle before the pedal moves, and after
_LEVELS = (0.12, 0.24, 0.36, 3)  # g: three within the linear range, and one beyond any tire
_EACH_LEVEL = 7.0  # s, in which the speed becomes steady
_STEP_SPEED, _STEP_RISE, _STEP_SECONDS = 60 * KMH, 0.1, 5.0  # m/s, s and s
_STEP_SIZE = 0.5 * GRAVITY  # what the steering would give with no understeer; a usual car makes 0.4 g of it
_CREEPING, _EACH_HALF = 2.0, 6.0  # m/s and s of the tight turn
_PULLING = 0.7  # of the redline: a gear that stays below it pulls well, and has revs to spare
_MOST_SPANS = 4  # of a differential's slip that are listed


def _differentials(seen: Observed) -> Iterator[str]:
    """When each one that can stick slips."""
    results, elements = seen.results, frictions(seen.results, seen.manifest)
    for name, differential in seen.manifest.differentials.items():
        element, kind = elements[name], active_type(differential, results)
        if kind in ("open", "viscous") or not element.capacity.any():
            continue
        stuck = handling.sticks(results, seen.manifest, name)
        slips = handling.spells(results, ~stuck)
        listed = [f"from {start:.2f} to {end:.2f} s" for start, end in slips[:_MOST_SPANS]]
        more = f" and {len(slips) - _MOST_SPANS} more times" * (len(slips) > _MOST_SPANS)
        when = f"slips {', '.join(listed)}{more}, and otherwise sticks" if slips else "sticks throughout"
        why = ". It slips at its lockTorque; a spool never does" * (kind == "locked" and bool(slips))
        yield f"{name} ({kind}) {when if handling.spells(results, stuck) else 'slips throughout'}{why}"


def _at_the_end(seen: Observed) -> Iterator[Finding]:
    for name, wheel in seen.manifest.wheels.items():
        if wheel.torque and np.abs(seen.results[wheel.torque]).max() > 1:
            yield Headline(f"{name} at the end", f"{seen.results[wheel.torque][-1]:z,.0f} N·m")
    yield from _differentials(seen)


def _outside(seen: Observed) -> Column:
    """How far the car is outside the circle, m."""
    circle = radius(seen.fmu[seen.manifest.wheelbase])
    distance: Column = np.hypot(seen.results["X"], seen.results["Y"] - circle) - circle
    return distance


def _holds_the_circle(seen: Observed) -> Check:
    gentle = np.maximum.accumulate(seen.results["LateralAcceleration"]) < handling.LINEAR_RANGE[1] * GRAVITY
    gentle &= seen.results.time < seen.results.time[-1] - _RELEASED
    off, wheelbase = float(np.abs(_outside(seen)[gentle]).max(initial=0)), seen.fmu[seen.manifest.wheelbase]
    claim = f"Up to {handling.LINEAR_RANGE[1]:g} g the driver holds the circle of {radius(wheelbase):.0f} m"
    return Check(claim, off < _ON_THE_LINE * wheelbase, f"within {off:.2f} m")


def _in_a_pulling_gear(driver: Driver, steps: Steps, speed: float) -> Steps:
    """A manual stays in the first gear that suits that speed. A shift would upset the turn, and a high gear has no pull."""
    for seconds in steps:
        is_under_way = driver.in_gear and driver.speed > _CREEPING
        if is_under_way and driver.input_speed * speed / driver.speed < _PULLING * driver.redline:
            driver.shifts = False
        yield seconds


def _skidpad(seen: Observed) -> Iterator[Finding]:
    yield moves_off(seen, "It drives off")
    yield _holds_the_circle(seen)
    for name, value in handling.figures(seen.results).items():
        if value is not None and name in ("understeerGradientDeg", "lateralAcceleration"):
            yield Headline(METRICS[name].label, METRICS[name].text(value))
    results, transfer = seen.results, seen.manifest.load_transfer
    if transfer and abs(results[transfer][-1]) > _NEARLY_TIPPING:
        yield "At its limit it is about to tip over"
    elif results["SideSlip"][-1] < -_TAIL_OUT:
        yield "At its limit the rear slides out"
    elif _outside(seen)[-1] > _ON_THE_LINE * seen.fmu[seen.manifest.wheelbase]:
        yield "At its limit it runs wide"
    else:
        yield "It lacks the power or the traction to go any faster"
    yield from _at_the_end(seen)


@scenario(_skidpad, *CAR, CORNERS, shows=("understeer",))
def skidpad(driver: Driver) -> Steps:
    """A circle at three steady speeds, and then faster and faster up to the car's limit"""
    circle = Circle(driver)
    steps = circle.drive([level * GRAVITY for level in _LEVELS], _EACH_LEVEL, _NEARLY_TIPPING)
    yield from _in_a_pulling_gear(driver, steps, math.sqrt(GRAVITY * circle.radius))


def _step_steer(seen: Observed) -> Iterator[Finding]:
    after = seen.results.between(seen.results.time[-1] - _STEP_SECONDS, math.inf)
    yaw_rate, last = after["YawRate"], float(after["YawRate"][-1])
    yield Check("It turns the way that it is steered", last > 0, f"at {last:.3f} rad/s")
    if last > 0:
        risen = after.time[first(yaw_rate >= 0.9 * last) or 0] - after.time[0] - _STEP_RISE / 2
        yield Headline("yaw rate gain", f"{last / after['Steer'][-1]:.2f} 1/s")
        yield Headline("time to 90 %", f"{risen:.2f} s")
        yield Headline("overshoot", f"{100 * (yaw_rate.max() / last - 1):.0f} %")
    yield from _at_the_end(seen)


@scenario(_step_steer, *CAR, CORNERS, shows=())
def step_steer(driver: Driver) -> Steps:
    """At a steady 60 km/h, the steering is turned at once by what gives about 0.4 g, and held"""
    fmu = driver.fmu
    angle = min(math.atan(fmu[driver.manifest.wheelbase] * _STEP_SIZE / _STEP_SPEED**2), FULL_LOCK)
    yield from driver.run_up(_STEP_SPEED)
    turning = fmu.time + _SETTLING
    for seconds in driver.cruise(min(driver.speed, _STEP_SPEED), _SETTLING + _STEP_SECONDS):
        fmu["Steer"] = angle * min(max((fmu.time + REACTION / 2 - turning) / _STEP_RISE, 0), 1)
        yield seconds


def _on_the_circle(driver: Driver, lateral: float, throttle: float) -> Steps:
    circle = Circle(driver)
    steps = circle.drive([lateral], _SETTLING / 2, _SAFELY_UPRIGHT)
    yield from _in_a_pulling_gear(driver, steps, math.sqrt(lateral * circle.radius))
    yield from circle.stay(_SETTLING)
    driver.shifts = False  # a gear change would hide what the pedal does
    yield from driver.drive(_RELEASED, throttle)


def _off_the_circle(seen: Observed) -> Iterator[Finding]:
    yield _holds_the_circle(seen)
    results, outside = seen.results, float(_outside(seen)[-1])
    before = seen.row(results.time[-1] - _RELEASED)
    yield Headline("from", f"{results['LateralAcceleration'][before] / GRAVITY:.2f} g")
    yield Headline("yaw rate", f"{results['YawRate'][before]:.3f} to {results['YawRate'][-1]:.3f} rad/s")
    yield Headline(f"after {_RELEASED:g} s", f"{abs(outside):.2f} m {'outside' if outside > 0 else 'inside'}")
    yield from _at_the_end(seen)


@scenario(_off_the_circle, *CAR, CORNERS, shows=())
def power_on(driver: Driver) -> Steps:
    """From a steady circle at 0.4 g, full throttle for 2 s with the steering held"""
    yield from _on_the_circle(driver, 0.4 * GRAVITY, throttle=1)


@scenario(_off_the_circle, *CAR, CORNERS, shows=())
def lift_off(driver: Driver) -> Steps:
    """From a steady circle at 0.6 g, the throttle is shut for 2 s with the steering held"""
    yield from _on_the_circle(driver, 0.6 * GRAVITY, throttle=0)


def _tight_turn(seen: Observed) -> Iterator[Finding]:
    yield moves_off(seen, "It drives off")
    end = seen.results.between(seen.results.time[-1] - 1, math.inf)
    if turning := float(end["YawRate"].mean()):
        yield Headline("turning radius", f"{end['Speed'].mean() / turning:.1f} m")
    if (wind_up := handling.wind_up(end, seen.fmu)) > 1:
        yield Headline("wind-up between the axles", f"{wind_up:,.0f} N·m")
    for name in seen.manifest.differentials:
        if (cross := abs(end[f"{name}.crossTorque"].mean())) > 1:
            yield Headline(f"across {name}", f"{cross:,.0f} N·m")
    yield from _at_the_end(seen)


@scenario(_tight_turn, *CAR, CORNERS, shows=())
def tight_turn(driver: Driver) -> Steps:
    """Full lock at walking pace in first gear; halfway, any lockers are engaged"""
    fmu, differentials = driver.fmu, driver.manifest.differentials
    driver.keep_gear(1)
    fmu["Steer"] = FULL_LOCK
    # A longer list of types is there to be compared, so its choice is the user's.
    switched = {
        name: modes for name, modes in lockers(driver.manifest).items() if len(differentials[name].types) == 2
    }
    for seconds in driver.cruise(_CREEPING, 2 * _EACH_HALF):
        for name, modes in switched.items():
            fmu[differentials[name].mode] = modes[fmu.time >= _EACH_HALF]
        yield seconds
