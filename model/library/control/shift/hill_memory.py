"""Remembers an upshift that the road took back, so that an automatic does not hunt on a hill."""

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, maximum, select
from halfshaft.model.library.control.sensing import memo, smoothed

ACCELERATION_LAG = 0.3  # s; of the torque and the acceleration from which the road's load is judged
_PULLING = 0.05  # of the pedal; below this a downshift is no sign of a hill
_SAME_PEDAL = 0.05  # a pedal that has moved further than this since the upshift is a new wish
_SAME_ROAD = 1  # s after a shift, within which the road is taken to be the same
_EASED = 0.8  # of the load at which the higher gear failed; below this it is tried again,
_EASED_TIME = 1.5  # s; once that has lasted this long
_NO_LIMIT = 1000


class HillMemory:
    """An upshift that has to be taken back at the same pedal is not tried again until the road eases.

    Nor is one made after the road has forced a downshift, while the same pedal would not hold the higher gear.
    The upshift's loss of pull shows how the acceleration answers the torque, so the load is known without the mass.
    """

    def __init__(self, m: Equations, acceleration: Expr, pedal: Expr) -> None:
        """`pedal` is 0 while braking."""
        self._m, self._acceleration, self._pedal = m, acceleration, pedal
        self._highest = m.state("highestGear", _NO_LIMIT, kind="mode")
        #: The highest gear allowed.
        self.highest = self._highest.before
        self._needed = memo(m, "neededPull")
        #: The share of the present pull that a higher gear must keep.
        self.needed_share = self._needed.before

    def watch(self, left: Expr, taken: Expr, waited: Expr, torque: Expr) -> None:
        """Takes the gears before and after the substep, the time since a shift, and the output's torque."""
        m, pedal, gain = self._m, self._pedal, self._acceleration
        pull = smoothed(m, "laggedTorque", torque, ACCELERATION_LAG).before
        names = ("triedTorque", "triedGain", "triedPedal", "deepestSag", "feltInertia", "easedLoad")
        pull_then, gain_then, pedal_then, deepest, inertia, eased = (memo(m, name) for name in names)

        tries = m.let("triesUp", (taken > left) & (left > 0))
        stays = abs(pedal - pedal_then.before) < _SAME_PEDAL
        is_trying = m.let("isTrying", stays & (pedal > _PULLING) & (taken > 0))
        pull_then.update = select(tries, pull, pull_then.before)
        gain_then.update = select(tries, gain, gain_then.before)
        pedal_then.update = select(tries, pedal, select(is_trying, pedal_then.before, 0))

        sag = m.let("sag", gain_then.before - gain)
        deepens = m.let("sagDeepens", is_trying & (sag > deepest.before) & (waited < _SAME_ROAD))
        deepest.update = select(tries, 0, select(deepens, sag, deepest.before))
        inertia.update = select(deepens, (pull_then.before - pull) / sag, inertia.before)

        load = m.let("roadLoad", pull - inertia.before * gain)
        load_then = pull_then.before - inertia.before * gain_then.before
        fails = m.let("hunts", is_trying & (taken < left))
        eased.update = select(fails, _EASED * maximum(load, load_then), eased.before)
        goes_on = is_trying & (m.timer("easierFor", load < eased.before).before < _EASED_TIME)
        self._highest.update = select(fails, left - 1, select(goes_on, self.highest, _NO_LIMIT))

        slowed_at = memo(m, "slowedAt")
        is_forced = (taken < left) & (gain < 0) & (inertia.before > 0)
        slowed_at.update = select(
            is_forced, pedal, select(abs(pedal - slowed_at.before) < _SAME_PEDAL, slowed_at.before, 0)
        )
        self._needed.update = select(slowed_at.before > _PULLING, load / maximum(_EASED * pull, TINY), 0)
