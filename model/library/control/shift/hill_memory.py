"""Two reasons not to shift up although the output is fast enough: spinning wheels, and a hill."""

from typing import NamedTuple

from sympy import Add, Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, maximum, minimum, select
from halfshaft.model.language.parts import Wheel
from halfshaft.model.library.control.sensing import memo, smoothed

_GRIPPING = 1.15  # driven wheels' speed over the road's, up to which the tires are taken to grip
_CALM = 0.3  # s: the lag of the torque and the acceleration from which the road's load is judged
_PULLING = 0.3  # pedal below which a downshift is no sign of a hill
_SAME_PEDAL = 0.05  # a pedal that has moved further than this since the upshift is a new wish
_FRESH = 1  # s after a shift, within which the road is taken to be the same
_EASED = 0.8  # of the load at which the higher gear failed: below this it is tried again,
_SURE = 1.5  # once that has lasted so many s
_NO_LIMIT = 1000


class Road(NamedTuple):
    pace: Expr  # in proportion to the vehicle's speed
    output_speed: Expr  # less what is only wheelspin


def road_under(m: Equations) -> Road:
    """The tires tell the road's speed, or else an undriven wheel. With neither, the output is believed."""
    output, driven = m.speed("output"), Wheel.beyond(m, "output")
    rolling = [wheel for wheel in Wheel.all(m) if wheel.rolls_freely]
    if not driven:
        return Road(output, output)
    turning = Add(*(wheel.speed for wheel in driven)) / len(driven)
    if all(wheel.tire for wheel in driven) and (on_road := driven[0].rolling_speed) is not None:
        pace = on_road
    elif rolling:
        # A wheel that never changes its speed is one that the importer does not turn.
        pace, moved = m.speed(rolling[0].hub, of=rolling[0].m), m.state("roadIsKnown", kind="mode")
        moved.update = m.after(pace) != pace
        pace = select(moved.before, pace, turning)
    else:
        return Road(output, output)
    share = minimum(_GRIPPING * pace / maximum(turning, TINY), 1)
    return Road(m.let("pace", pace), m.let("grippingSpeed", select(turning > 0, share * output, output)))


class HillMemory:
    """An upshift that has to be taken back at the same pedal is not tried again until the road eases.

    The upshift's loss of pull shows how the acceleration answers the torque, so the load is known without the mass.
    """

    def __init__(self, m: Equations, pace: Expr, pedal: Expr) -> None:
        """`pedal` is 0 while braking."""
        self._m, self._pace, self._pedal = m, pace, pedal
        self._highest = m.state("highestGear", _NO_LIMIT, kind="mode")
        #: The highest gear allowed.
        self.highest = self._highest.before

    def watch(self, left: Expr, taken: Expr, waited: Expr, torque: Expr) -> None:
        """Takes the gears before and after the substep, the time since a shift, and the output's torque."""
        m, pedal = self._m, self._pedal
        pull = smoothed(m, "calmTorque", torque, _CALM).before
        # A speed's lead over its lagged value is its lagged rate, times the lag.
        gain = m.let("calmGain", self._pace - smoothed(m, "calmPace", self._pace, _CALM, self._pace).before)
        names = ("triedTorque", "triedGain", "triedPedal", "deepestSag", "feltInertia", "easedLoad")
        pull_then, gain_then, pedal_then, deepest, inertia, eased = (memo(m, name) for name in names)

        tries = m.let("triesUp", (taken > left) & (left > 0))
        stays = abs(pedal - pedal_then.before) < _SAME_PEDAL
        is_trying = m.let("isTrying", stays & (pedal > _PULLING) & (taken > 0))
        pull_then.update = select(tries, pull, pull_then.before)
        gain_then.update = select(tries, gain, gain_then.before)
        pedal_then.update = select(tries, pedal, select(is_trying, pedal_then.before, 0))

        sag = m.let("sag", gain_then.before - gain)
        deepens = m.let("sagDeepens", (sag > deepest.before) & (waited < _FRESH))
        deepest.update = select(tries, 0, select(deepens, sag, deepest.before))
        inertia.update = select(deepens, (pull_then.before - pull) / sag, inertia.before)

        load = m.let("roadLoad", pull - inertia.before * gain)
        load_then = pull_then.before - inertia.before * gain_then.before
        fails = m.let("hunts", is_trying & (taken < left))
        eased.update = select(fails, _EASED * maximum(load, load_then), eased.before)
        goes_on = is_trying & (m.timer("easierFor", load < eased.before).before < _SURE)
        self._highest.update = select(fails, left - 1, select(goes_on, self.highest, _NO_LIMIT))
