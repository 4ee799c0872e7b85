"""Two reasons not to shift up although the output is fast enough: spinning wheels, and a hill."""

from sympy import Add, Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, maximum, minimum, select
from halfshaft.model.library.laws.sensing import memo, smoothed

_GRIPPING = 1.15  # driven wheels' speed over the road's, up to which the tires are taken to grip
_CALM = 0.3  # s: the lag of the torque and the acceleration from which the road's load is judged
_PULLING = 0.1  # pedal below which a downshift is no sign of a hill
_EAGER = 0.1  # a pedal this much further down is a new wish, and no longer the same attempt
_SOON = 20  # s after an upshift, within which a downshift counts as hunting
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

    The failed attempt shows how the acceleration answers the torque, so the load is known without the mass.
    """

    def __init__(self, m: Equations) -> None:
        self._m = m
        self._highest = m.state("highestGear", UNBOUNDED, kind="mode")
        #: The highest gear allowed.
        self.highest = self._highest.before

    def watch(self, left: Expr, taken: Expr, pedal: Expr, torque: Expr) -> None:
        """The gear before and after the substep, the pedal (0 while braking), and the output's torque."""
        m, output = self._m, self._m.speed("output")
        pull = smoothed(m, "calmTorque", torque, _CALM)
        gain = smoothed(m, "calmAcceleration", m.rate(output, m.after(output)), _CALM)
        names = ("triedTorque", "triedAcceleration", "triedPedal", "triedUntil", "feltInertia", "easedLoad")
        torque_then, gain_then, pedal_then, until, inertia, eased = (memo(m, name) for name in names)

        tries = m.let("triesUp", (taken > left) & (left > 0))
        same = m.let("samePedal", pedal < pedal_then.before + _EAGER)
        falls_back = (taken < left) & (m.time < until.before) & (gain.before < 0)
        fails = m.let("hunts", falls_back & same & (pedal > _PULLING))
        for state, value in ((torque_then, pull.before), (gain_then, gain.before), (pedal_then, pedal)):
            state.update = select(tries, value, state.before)
        until.update = select(tries, m.time + _SOON, select(fails, 0, until.before))

        felt = maximum(torque_then.before - pull.before, 0) / maximum(gain_then.before - gain.before, TINY)
        inertia.update = m.let("feltInertia", select(fails, felt, inertia.before))
        load = m.let("roadLoad", pull.before - inertia.update * gain.before)
        eased.update = select(fails, _EASED * load, eased.before)
        goes_on = same & (load > eased.before) & (taken > 0)
        self._highest.update = select(fails & (taken > 0), left - 1, select(goes_on, self.highest, UNBOUNDED))
