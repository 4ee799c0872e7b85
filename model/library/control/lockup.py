"""When a converter's lock-up clutch closes, and how."""

from sympy import Expr, S

from halfshaft.model.base.variables import FOLLOW, FRACTION, NON_NEGATIVE
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    TINY,
    UNBOUNDED,
    clamp,
    lookup,
    maximum,
    minimum,
    pick,
    select,
    sqrt,
)
from halfshaft.model.language.parameters import ABSENT, Choice, Number, Table
from halfshaft.model.language.parts import Gearbox
from halfshaft.model.language.primitives import Row
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.sensing import cycle_mean, memo, observer_gain, sensed_speed, smoothed
from halfshaft.model.library.control.speed_range import HEAVY_PEDAL
from halfshaft.model.library.friction.element import FOLLOWS, is_stuck

_USUAL_CAPACITY = 500  # N·m
_RELEASE = 0.85  # of the speed at which it closes; a closed clutch opens below this
_UNLOCKING = 1.6  # times the fluid's torque at the coupling point; above this a closed clutch opens
_MAX_SURGE = 0.05  # of the engine's torque; the most that its inertia may add while the slip is taken out
_MIN_SLIP_RATE = 4  # rad/s²; so that the last of the slip ends
_ACCELERATION_LAG = 0.05  # s; keeps the driveline's shuffle out of the turbine's acceleration
_FIRST_GEAR = 1.5  # times the lowest speed; first gear locks later, since every jolt is multiplied there
_UNLOCK_PEDAL = 0.9  # a clutch that closed to save fuel gives way to the fluid's multiplication past this

KEYS = (
    Number("lockupClutchTorque", FOLLOW, "Capacity of the lock-up clutch; follows 1.5 × the peak torque, or 500", "N.m", FOLLOWS, tunable=True),
    Number("lockupRpm", FOLLOW, "Turbine speed above which it locks; 0 for never; follows where the engine would lug", "rpm", FOLLOWS, tunable=True),
    Table("lockupMap", ABSENT, "Or that by pedal, for gear 1, 2, ...; the last entry repeats", ("", "rpm"), (FRACTION, NON_NEGATIVE), wide=True),
    Number("lockupMinGear", 1, "The lowest gear in which it locks", "", NON_NEGATIVE, tunable=True, whole=True),
    Number("lockupTime", 0.5, "How long the lock-up clutch takes to close", "s", NON_NEGATIVE, tunable=True),
    Choice("lockupControl", ABSENT, "On a ramp with a lockupRpm, unless the gearbox shifts under load; else by slip", ("ramp", "slip")),
)  # fmt: skip
SIGNALS = (
    Signal("lockup", "0 to 1, the share of lockupClutchTorque; its own control unless rewired"),
    Signal("engagedGear", "The gearbox's gear, or 0 during a shift", via="b", type="Integer"),
    Signal("lockableGear", "The lower of the two gears of a shift under load", via="b", type="Integer"),
    Signal("throttle", "Moves the lock-up point; Throttle unless rewired"),
    Signal("driverTorque", "What the power units give if left alone", "N.m"),
    power_unit.gearing("a"),
)


class Lockup:
    """Gives the `share` of the clutch's capacity. Needs `KEYS` and `SIGNALS`, and a call of `finish`.

    `coupling_torque` is what the fluid would carry at the present turbine speed, once it no longer multiplies.
    """

    def __init__(self, m: Equations, coupling_torque: Expr) -> None:
        self._m, self._share = m, memo(m, "lockupShare")
        self._units, self._turbine = PowerUnits(m, "a"), sensed_speed(m, "turbineMean", m.speed("b"))
        turbine = self._turbine.before
        boxes = Gearbox.beyond(m, "b")
        if m.given("lockupMinGear") and "engagedGear" not in m.component.rewired:
            m.advise(
                S(len(boxes)), "lockupMinGear", "has no effect, since no gearbox lies behind the converter"
            )
        is_stated = m.given("lockupRpm") or m.given("lockupMap")
        usual = "slip" if (boxes and boxes[0].shifts_under_load) or not is_stated else "ramp"
        self._by_slip = (m.option("lockupControl") or usual) == "slip"
        self._engaged = m.signal("engagedGear", UNBOUNDED)
        gear = m.signal("lockableGear", self._engaged) if self._by_slip else self._engaged
        is_derived = S.Zero if m.given("lockupMap") else m["lockupRpm"] < 0
        self._saves_fuel = is_derived & (gear > 1)
        self.capacity = m.following("lockupClutchTorque", self._units.clutch_torque(_USUAL_CAPACITY))
        threshold = m.let("lockupSpeed", self._threshold(gear))
        self._may_hold = (
            (threshold > 0) & (gear >= maximum(m["lockupMinGear"], 1)) & (turbine > _RELEASE * threshold)
        )
        later = select(is_derived & (gear < 2), _FIRST_GEAR, 1)
        self._may_close, self._coupling_torque = turbine > later * threshold, coupling_torque
        self.share = self._share.before
        if not self._by_slip:
            closing = minimum(self._share.before + m.step / maximum(m["lockupTime"], TINY), 1)
            wanted = self._may_hold & (self._may_close | (self._share.before > 0))
            self.share = self._share.update = m.let("lockupShare", select(wanted, closing, 0))

    def _threshold(self, gear: Expr) -> Expr:
        m = self._m
        if not m.given("lockupMap"):
            lowest = self._units.speed_range.lowest(power_unit.throttle(m))
            return select(m["lockupRpm"] < 0, lowest, m["lockupRpm"] * RPM)
        m.fact("locksUp", True)
        pedals, *columns = zip(*m.table("lockupMap"), strict=True)
        column = clamp(gear, 1, len(columns))
        points = [(pedal, pick(column, speeds, 1)) for pedal, *speeds in zip(pedals, *columns, strict=True)]
        return lookup(power_unit.throttle(m), points) * RPM

    def finish(self, clutch: Row, fluid: Row) -> None:
        """Takes the slip out at a planned rate: by what the fluid sheds, and what the engine's acceleration asks."""
        if not self._by_slip:
            return
        m, share = self._m, self._share
        full, time = maximum(self.capacity, TINY), maximum(m["lockupTime"], m.step)
        through = m.let("through", abs(cycle_mean(m, "throughMean", clutch.torque + fluid.torque)))
        told = self._units.driver_torque(S.One) if self._units.drives else clutch.torque + fluid.torque
        asked = m.signal("driverTorque", told)
        closes, shifts = m.state("closes", kind="mode"), self._engaged == 0
        pulls_as_hard = asked < select(closes.before, _UNLOCKING, 1) * self._coupling_torque
        is_light = power_unit.throttle(m) < select(closes.before, _UNLOCK_PEDAL, HEAVY_PEDAL)
        is_worth_it = S.One if m.given("lockupMap") else pulls_as_hard | (self._saves_fuel & is_light)
        wanted = select(shifts, closes.before, is_worth_it & (closes.before | self._may_close))
        closes.update = m.let("closes", wanted & self._may_hold)
        # A car that starts at speed has been driving for a while, so a clutch that would close is closed.
        would_close = (asked < self._coupling_torque) | (
            self._saves_fuel & (power_unit.throttle(m) < HEAVY_PEDAL)
        )
        would_close = S.One if m.given("lockupMap") else would_close
        closes.initial = share.initial = would_close & self._may_close & self._may_hold

        own, inertia = self._units.own_inertia, self._units.inertia
        gap, span = abs(clutch.slip_after), memo(m, "lockupSpan")
        span.update = select(closes.before, maximum(span.before, gap), gap)
        rate = minimum(2 * sqrt(span.after * gap) / time, _MAX_SURGE * through / inertia)
        turbine = smoothed(m, "turbineAcceleration", m.rate(*self._turbine), _ACCELERATION_LAG)
        turbine.update = select(shifts, turbine.before, turbine.update)
        gaining = m.rate(*sensed_speed(m, "pumpMean", m.speed("a"))) - turbine.after
        widening = select(clutch.slip_after < 0, gaining, -gaining)
        gain = minimum(own, inertia * observer_gain(m))
        shed = abs(fluid.last_torque) - abs(fluid.torque)
        taking = clamp(share.before + (shed + gain * (widening + maximum(rate, _MIN_SLIP_RATE))) / full)
        closing = select(
            is_stuck(clutch.slip_after) | (share.before == 1), 1, select(shifts, share.before, taking)
        )
        opening = maximum(abs(clutch.torque) - (through + _MIN_SLIP_RATE * inertia) * m.step / time, 0) / full
        share.update = select(closes.update, closing, select(self._may_hold, opening, 0))
