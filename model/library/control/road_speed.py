"""The road's speed as a gearbox's controller knows it, whatever the driven wheels do."""

from sympy import Add, Expr, S

from halfshaft.model.language import interface
from halfshaft.model.language.drives import elastic_gearing
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp, select
from halfshaft.model.language.parts import Body, Wheel
from halfshaft.model.library.control.sensing import memo

BRAKING = 0.05  # of the pedal; above a foot that only rests on it
_MOST_SPIN, _MOST_SKID = 0.15, 0.1  # slip ratios up to which a tire grips, driving and braking
_LOCKED = 0.5  # of the road's speed; wheels slower than this tell nothing of the gear that it needs
_WALKING = 2  # rad/s at a wheel; below this no wheel counts as locked
_SIDEWAYS, _DRIFTING = 0.3, 2  # of the forward speed, plus m/s: more to the side than any turn gives
_BELIEVABLE = 60  # rad/s² at a wheel, about 2 g; a wheel that changes speed faster has lost its grip
_ON_ICE = 3  # rad/s², about 0.1 g; the least by which locked wheels slow a car
_ROLLING_RATE = 5  # rad/s²; an unbraked wheel that gains less than this is not catching up with the road,
_ROLLING_TIME = 0.3  # s; and is believed once that has lasted this long


class RoadSpeed:
    """The tires tell it. Without them it is estimated from the wheels, as an ABS does, if `estimates`."""

    def __init__(self, m: Equations, flange: str, *, estimates: bool = True) -> None:
        output, driven = m.speed(flange), Wheel.beyond(m, flange)
        #: That of a wheel that rolls on the road, and the flange's if the driven wheels gripped.
        self.wheel = self.output = output
        #: Whether the driven wheels are locked, or nearly; or the car is in a spin.
        self.slides = S.Zero
        #: The flange's speed over a wheel's, if springs or play lie between them.
        self.elastic_gearing = elastic_gearing(m, flange)
        #: The flange's speed without their twisting. A light shaft ahead of a spring jumps at each change of torque.
        self.untwisted = output
        if not driven:
            return
        self.wheel = turning = _mean(m, driven)
        if self.elastic_gearing is not None:
            self.output = self.untwisted = output = self.elastic_gearing * turning
        if None not in (rolling := [wheel.rolling_speed for wheel in driven]):
            self.wheel = m.let("roadSpeed", Add(*rolling) / len(rolling))
        elif estimates:
            self.wheel = _estimated(m, turning)
        else:
            return
        size = abs(self.wheel)
        gripping = clamp(abs(turning), (1 - _MOST_SKID) * size, (1 + _MOST_SPIN) * size)
        grips = (gripping == abs(turning)) | (turning == 0)
        scaled = select(grips, output, output * gripping / abs(turning))
        self.output = m.let("grippingSpeed", select(turning * self.wheel < 0, -scaled, scaled))
        locked = _is_locked(turning, self.wheel)
        self.slides = m.let(
            "slides", locked | _spins(m) if any("side" in body.shafts for body in Body.all(m)) else locked
        )


def _spins(m: Equations) -> Expr:
    """From when the car slides sideways until it points ahead again, or has all but stopped."""
    body, spun = Body.all(m)[0], m.state("spun", kind="mode")
    is_sideways = abs(body.speed_of("side")) > _SIDEWAYS * abs(body.speed) + _DRIFTING
    spun.update = m.let("spins", is_sideways | (spun.before & (body.speed < -_DRIFTING)))
    return spun.update


def _mean(m: Equations, wheels: list[Wheel]) -> Expr:
    return Add(*(m.speed(wheel.hub, of=wheel.m) for wheel in wheels)) / len(wheels)


def _is_locked(wheel: Expr, road: Expr) -> Expr:
    return abs(wheel) < _LOCKED * (abs(road) - _WALKING)


def _estimated(m: Equations, driven: Expr) -> Expr:
    """The wheel that slips least, at a believable rate."""
    braking, sensed = m.input(interface.BRAKE, shared=True) > BRAKING, driven
    if free := [wheel for wheel in Wheel.all(m) if wheel.rolls_freely]:
        # Wheels that never change their speed are ones that the importer does not turn.
        rolling, turns = _mean(m, free), m.state("freeWheelsTurn", kind="mode")
        turns.update = m.after(rolling) != rolling
        sensed = select(turns.before & (~braking | (abs(rolling) > abs(driven))), rolling, driven)
    sensed, estimate = m.let("sensedSpeed", sensed), memo(m, "roadSpeed", driven)
    locked = m.let("wheelsLocked", _is_locked(sensed, estimate.before))
    is_calm = locked & ~braking & (abs(m.rate(driven, m.after(driven))) < _ROLLING_RATE)
    most = m.step * select(locked, _ON_ICE, _BELIEVABLE)
    believed = clamp(sensed, estimate.before - most, estimate.before + most)
    estimate.update = m.let(
        "roadSpeed", select(m.timer("rollingFor", is_calm).before > _ROLLING_TIME, sensed, believed)
    )
    return estimate.update
