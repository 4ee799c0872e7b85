"""Two reasons not to shift up although the output is fast enough: spinning wheels, and a hill."""

from sympy import Add, Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, maximum, minimum, select
from halfshaft.model.library.laws.sensing import memo, smoothed

_GRIPPING = 1.15  # driven wheels' speed over the road's, up to which the tires are taken to grip
_CALM = 0.3  # s: the lag of the torque and the acceleration from which the road's load is judged
_PULLING = 0.3  # pedal below which a downshift is no sign of a hill
_SAME_PEDAL = 0.05  # a pedal that has moved further than this since the upshift is a new wish
_FRESH = 1  # s after a shift, within which the road is taken to be the same
_NO_LIMIT = 1000
_EASED = 0.8  # of the load at which the higher gear failed: below this it is tried again


def road_speed(m: Equations) -> Expr:
    """The output's speed, less what is only wheelspin. The body or else an undriven wheel tells the road's."""
    output, wheels = m.speed("output"), m.parts("wheel")
    reached = {port.component for port in m.graph.beyond(m.port("output"))}
    driven = [wheel for wheel in wheels if wheel.name in reached]
    rolling = [wheel for wheel in wheels if not wheel.neighbours("hub")]
    if not driven:
        return output
    if all(any(other.component.role == "tire" for other, _ in each.neighbours("rim")) for each in driven):
        road, is_known = Add(*(wheel.signal("rollingSpeed", 0) for wheel in driven)) / len(driven), S.One
    elif rolling:
        # A wheel that never changes its speed is one that the importer does not turn.
        road, moved = m.speed("hub", of=rolling[0]), m.state("roadIsKnown", kind="mode")
        moved.update, is_known = m.after(road) != road, moved.before
    else:
        return output
    turning = Add(*(m.speed("hub", of=wheel) for wheel in driven)) / len(driven)
    share = minimum(_GRIPPING * road / maximum(abs(turning), TINY), 1)
    return m.let("roadSpeed", select(is_known & (turning > 0), share * output, output))


class HillMemory:
    """An upshift that has to be taken back at the same pedal is not tried again until the road eases.

    The upshift's loss of pull shows how the acceleration answers the torque, so the load is known without the mass.
    """

    def __init__(self, m: Equations) -> None:
        self._m = m
        self._highest = m.state("highestGear", _NO_LIMIT, kind="mode")
        #: The highest gear allowed.
        self.highest = self._highest.before

    def watch(self, left: Expr, taken: Expr, waited: Expr, pedal: Expr, torque: Expr) -> None:
        """The gears before and after the substep, the time since a shift, the pedal, and the output's torque."""
        m, output = self._m, self._m.speed("output")
        pull = smoothed(m, "calmTorque", torque, _CALM)
        gain = smoothed(m, "calmAcceleration", m.rate(output, m.after(output)), _CALM)
        names = ("triedTorque", "triedAcceleration", "triedPedal", "deepestSag", "feltInertia", "easedLoad")
        torque_then, gain_then, pedal_then, deepest, inertia, eased = (memo(m, name) for name in names)

        tries = m.let("triesUp", (taken > left) & (left > 0))
        stays = m.let("samePedal", abs(pedal - pedal_then.before) < _SAME_PEDAL)
        is_trying = m.let("isTrying", stays & (pedal > _PULLING) & (taken > 0))
        torque_then.update = select(tries, pull.before, torque_then.before)
        gain_then.update = select(tries, gain.before, gain_then.before)
        pedal_then.update = select(tries, pedal, select(is_trying, pedal_then.before, 0))

        sag = m.let("sag", gain_then.before - gain.before)
        deepens = m.let("sagDeepens", (sag > deepest.before) & (waited < _FRESH))
        deepest.update = select(tries, 0, select(deepens, sag, deepest.before))
        inertia.update = select(deepens, (torque_then.before - pull.before) / sag, inertia.before)

        load = m.let("roadLoad", pull.before - inertia.before * gain.before)
        fails = m.let("hunts", is_trying & (taken < left) & (gain.before < gain_then.before))
        eased.update = select(fails, _EASED * load, eased.before)
        goes_on = is_trying & (load > eased.before)
        self._highest.update = select(fails, left - 1, select(goes_on, self.highest, _NO_LIMIT))
