"""The forward gear that an automatic wants."""

from sympy import Add, Expr, S

from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum, minimum, select
from halfshaft.model.language.primitives import Memory
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.sensing import memo, smoothed
from halfshaft.model.library.control.shift.box import STANDING
from halfshaft.model.library.control.shift.hill_memory import HillMemory, road_under
from halfshaft.model.library.control.shift.layout import Gears, Layout
from halfshaft.model.library.control.shift.schedule import Schedule

_BRAKING = 0.05  # brake pedal above which it no longer shifts up early
_DRIVING_ON = 0.2  # after braking, a throttle under this may only be smoothing a downshift,
_TOUCH = 3  # if it lasts no longer than so many s
_FOOT_LAG = 0.015  # s
_PRESSING = 0.02  # a pedal this far ahead of its lagged value is still on its way down
_FLOORED = 0.95  # a pedal past this does not wait for shiftHold,
_KICKDOWN = 0.3  # if it is this much further down than at the last upshift


class Automatic:
    """`gear` is the gearbox's state, and `waited` the time since its last shift. Call `finish` at the end."""

    def __init__(self, m: Equations, gears: Gears, layout: Layout, gear: Memory, waited: Expr) -> None:
        self._m, self._gear, self._waited, self._count = m, gear, waited, len(gears.forward)
        self._throttle = throttle = power_unit.throttle(m)
        braking = m.let("braking", m.input(interface.BRAKE, shared=True) > _BRAKING)
        demand = m.let("shiftDemand", select(braking, 1, throttle) if layout.brakes_with_engine else throttle)
        self._schedule = Schedule(m, gears.forward, demand)
        #: The lowest gear that the speed allows, and the one that it wants.
        self.lowest, self.wanted = self._schedule.lowest, S.One
        self._hill: HillMemory | None = None
        if self._count == 1:
            return

        self._pulling, (pace, self._gripping_speed) = select(braking, 0, throttle), road_under(m)
        self._hill = HillMemory(m, pace, self._pulling)
        # Once it has shifted down for the brake it stays down, or easing the brake would shift it up again.
        braked = m.state("braked", kind="mode")
        driving = m.timer("drivingOnFor", braked.before & (throttle > 0))
        drives_on = (throttle > _DRIVING_ON) | (driving.before > _TOUCH)
        braked.update = ~drives_on & (braked.before | (braking & (gear.after < gear.before)))
        highest = select(braking | braked.before, self.lowest, self._count)
        self._highest = m.let("highestAllowed", minimum(self._hill.highest, highest))
        self._is_ready = m.let("isReady", waited > layout.shift_time + m["shiftHold"])
        self.wanted, holding = self._skipping() if layout.skips else self._stepping()
        if m.given("kickdownHold"):
            went_up = m.state("wentUp", kind="mode")
            went_up.update = select(
                gear.after == gear.before, went_up.before, gear.after > maximum(gear.before, 1)
            )
            waits = went_up.before & (waited < m["kickdownHold"]) & (throttle < _FLOORED) & ~braking
            self.wanted = select(waits, maximum(self.wanted, gear.before), self.wanted)
        m.output("holding", holding, "", "Whether wheelspin, a hill or the brake bars an upshift", "Boolean")

    def finish(self, taken: Expr, output_torque: Expr) -> None:
        if self._hill:
            self._hill.watch(self._gear.before, taken, self._waited, output_torque)

    def _stepping(self) -> tuple[Expr, Expr]:
        """One gear either way, or all the way down to move off after a quick stop; and whether it holds back."""
        held, speed = self._gear.before, self._m.speed("output")
        up, down = self._schedule.points_of(held)
        moves_off = (self._pulling > 0) & (speed < STANDING)
        lower = select((held > 1) & (speed < down), select(moves_off, 1, held - 1), held)
        goes_up = (held < self._highest) & (self._gripping_speed > up)
        holding = (speed > up) & (held < self._count) & ~goes_up
        wanted = select(self._is_ready, select(goes_up, held + 1, lower), held)
        return select(held > 0, wanted, self.lowest), holding

    def _skipping(self) -> tuple[Expr, Expr]:
        """The nearest gear between whose points the speed lies; and whether it holds back."""
        m, held, speed, schedule = self._m, self._gear.before, self._m.speed("output"), self._schedule
        least = 1 + Add(*(self._gripping_speed > point for point in schedule.up))
        least = m.let("leastGear", minimum(least, self._highest))
        most = m.let("mostGear", 1 + Add(*(speed >= point for point in schedule.down)))
        higher = select(self._is_ready, maximum(held, least), held)
        holding = (1 + Add(*(speed > point for point in schedule.up)) > held) & (least <= held)
        wanted = select(most < held, select(self._may_go_down(), most, held), higher)
        return select(held > 0, wanted, least), holding

    def _may_go_down(self) -> Expr:
        """It waits for the foot to arrive, so that a kickdown is one shift, but need not wait for `shiftHold`."""
        m, gear, throttle = self._m, self._gear, self._throttle
        foot, needed = smoothed(m, "foot", throttle, _FOOT_LAG, throttle), memo(m, "kickdownPedal")
        after_a_shift = select(gear.after < gear.before, -1, maximum(throttle + _KICKDOWN, _FLOORED))
        needed.update = select(gear.after == gear.before, needed.before, after_a_shift)
        has_arrived = (throttle < foot.before + _PRESSING) | (throttle == 1)
        return has_arrived & (self._is_ready | (throttle > needed.before))
