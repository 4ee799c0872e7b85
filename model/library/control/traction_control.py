from halfshaft.model.base.variables import FRACTION
from halfshaft.model.language.component import Component, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import any_of, maximum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import Part, PowerUnit, Wheel
from halfshaft.model.library import power_unit
from halfshaft.model.library.control import wheel_slip

_SLOWEST = 2  # m/s. Below this the slip is taken over this speed, or the car could not move off
_SPIN_UP = 1000  # rad/s²: about the most by which full throttle speeds up a wheel that has no grip


class TractionControl(Component):
    """Closes the throttle as the driven wheel that slips most starts to spin. It finds the wheels itself.

    It acts on the power units that follow the pedal, and on a hybrid's supervisor. Without `--vehicle`, the importer
    gives each driven wheel's `RollingSpeed_<W>`.
    """

    type = "tractionControl"
    supervises = True
    parameters = (
        Number("slipTarget", 0.1, "The driving slip above which it closes the throttle", "", FRACTION, tunable=True),
        Number("slipRelease", 0.25, "The slip at which the throttle is shut", "", FRACTION, tunable=True),
    )  # fmt: skip
    signals = (
        Signal("throttle", "0 to 1; Throttle unless rewired"),
        Signal("enabled", "False switches it off", type="Boolean", start=1),
    )

    def equations(self, m: Equations) -> None:
        m.require(m["slipTarget"] < m["slipRelease"], "slipTarget", "must be below slipRelease")
        wheels = [each for each in Wheel.all(m) if not each.rolls_freely]
        led = [*PowerUnit.for_the_wheels(m), *map(Part, m.parts("supervisor"))]
        led = [
            each
            for each in led
            if each.has("signal", "throttle") and "throttle" not in each.m.component.rewired
        ]
        m.require(
            bool(wheels and led), "type", "is tractionControl, which needs wheels that the pedal drives"
        )
        if not wheels:
            return
        rolling = [wheel_slip.rolling_speed(m, wheel) for wheel in wheels]
        sizes = [
            maximum(abs(r), _SLOWEST / wheel_slip.radius(w)) for w, r in zip(wheels, rolling, strict=True)
        ]
        slips = ((abs(w.speed) - abs(r)) / size for w, r, size in zip(wheels, rolling, sizes, strict=True))
        is_told = any_of(
            *(r != 0 if w.rolling_speed is None else 1 for w, r in zip(wheels, rolling, strict=True))
        )
        slip = m.let("slip", select(is_told & m.signal("enabled"), maximum(*slips), 0))
        pedal = power_unit.throttle(m)
        share = wheel_slip.share_left(m, "throttle", slip, pedal * _SPIN_UP / sizes[0])
        for each in led:
            m.drive(each.name, "throttle", pedal * share)
        m.output("share", share, "", "Of the pedal, what it leaves to the power units")
