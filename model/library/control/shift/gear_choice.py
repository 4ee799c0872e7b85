"""The forward gear that an automatic wants: its schedule's, unless a rule holds it back."""

from collections.abc import Sequence
from functools import partial

from sympy import Add, Expr, S

from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, maximum, minimum, pick, select
from halfshaft.model.language.primitives import Memory
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.road_speed import BRAKING, RoadSpeed
from halfshaft.model.library.control.sensing import memo, smoothed
from halfshaft.model.library.control.shift.box import STANDING
from halfshaft.model.library.control.shift.hill_memory import ACCELERATION_LAG, HillMemory
from halfshaft.model.library.control.shift.layout import Change, Layout
from halfshaft.model.library.control.shift.schedule import Schedule

_SKIP_PEDAL = 0.7  # an upshift skips gears only if the same pull then takes less of the pedal than this
_WIDEST_SKIP = (
    1.9  # ratio over ratio; an engine's own drag slows it by about this much in the time of a shift
)
_CRUISE_PEDAL = 0.3  # for the first gear of a run, where the pedal follows from that gear
_DRIVE_ON_PEDAL = 0.2  # after braking, a throttle under this may only be smoothing a downshift,
_DRIVE_ON_TIME = 3  # s; unless it lasts this long
_PEDAL_LAG = 0.015  # s; a pedal that is further ahead of its lagged value
_PEDAL_LEAD = 0.02  # than this share of its travel is still on its way down
_FLOORED = 0.95  # a pedal past this does not wait for shiftHold,
_KICKDOWN_TRAVEL = 0.3  # if it is this much further down than at the last upshift
_CATCHING_UP = 0.15  # and this much beyond what the same pull takes in the new gear,
_CATCHING_UP_OPEN = 0.5  # or more after an open drive, whose pause the driver has to make up
_KICKDOWN_HOLD = 3  # s; about how long a driver takes to settle on the pedal that a higher gear needs
_NEW_WISH = 0.15  # of the pedal's travel; a driver who only holds a speed moves it by less
_CALLED_OFF = 0.4  # of the pedal; a foot that stays above this may only be easing off for the lower gear
_TIP_IN_PEDAL = 0.65  # below this the present gear still has pull to give
_USUAL_PEDAL_LAG = 3  # s; a pedal that rises more slowly than this is following a hill
_WHOLE_SHIFT = 3.5  # times the reaction time; a gear that would be at its end by then is skipped
_GAINING = 0.75  # rad/s² at a wheel, about 0.25 m/s²; below this the pull goes into holding the speed,
_CRUISE_TIME = 1.5  # s; and after this long that is a cruise
_STOPPING = (
    0.8  # s; a shift under load would not be over by then, and its elements would fight as the car stops
)
_AT_REST = 0.01  # rad/s at a wheel
_LOSING = 0.1  # rad/s² at a wheel; a car that slows faster at a heavy pedal has no pull to spare
_BUSY_TIME = 10  # s after a downshift under power; an upshift back within this would be hunting,
_EASED = 0.25  # unless the pedal is back below this,
_LIFTED = 0.5  # or asks for less than this share of the pull that it asked for then,
_PULLING_AWAY = 2  # or the car gains this many rad/s² at a wheel, about 0.65 m/s²


def leaving(gear: Expr) -> tuple[Change, Change]:
    """The changes by which a gear is left, upwards and downwards. Where there is none, their entries are 0."""
    return partial(pick, gear, first=1), partial(pick, gear, first=2)


class GearChoice:
    """`gear` is the gearbox's state, and `waited` the time since its last shift. Call `finish` at the end."""

    def __init__(
        self,
        m: Equations,
        ratios: Sequence[Expr],
        layout: Layout,
        units: PowerUnits,
        road: RoadSpeed,
        gear: Memory,
        waited: Expr,
    ) -> None:
        self._m, self._ratios, self._gear, self._waited = m, ratios, gear, waited
        self._is_closed = m.let("isClosed", waited > layout.shift_time + layout.engage_time)
        self._schedule = schedule = Schedule(m, ratios, units)
        self._throttle = throttle = power_unit.throttle(m)
        self._braking = m.let("braking", m.input(interface.BRAKE, shared=True) > BRAKING)
        brakes_with_engine = self._braking & ~schedule.is_derived & int(layout.brakes_with_engine)
        self._pedal = pedal = m.let("shiftPedal", select(brakes_with_engine, 1, throttle))
        # A speed's lead over its lagged value is its lagged rate, times the lag.
        lagged = smoothed(m, "laggedRoadSpeed", road.wheel, ACCELERATION_LAG, road.wheel).before
        self._acceleration = m.let("roadAcceleration", (road.wheel - lagged) / ACCELERATION_LAG)
        self._hill = HillMemory(m, self._acceleration, select(self._braking, 0, throttle))
        # The derived points are where the input is to stop gaining speed, so the shift starts that much earlier.
        gain = layout.reaction_time * maximum(self._acceleration, 0) / maximum(abs(road.wheel), STANDING)
        gain = m.let("speedGain", select(schedule.is_derived, gain, 0) * road.output)
        self._speed = speed = m.let("shiftSpeed", road.output + gain)
        self._speed_after = road.output + _WHOLE_SHIFT * gain
        self._opens = layout.skips is None
        self._skips = schedule.is_derived | int(not self._opens)

        held, (self._up, self._down) = gear.before, leaving(gear.before)
        tips_in = S.Zero
        if schedule.derived:
            usual = smoothed(m, "usualPedal", throttle, _USUAL_PEDAL_LAG, throttle).before
            # A pedal that only makes up for an upshift asks for nothing new.
            ratio = maximum(pick(held, ratios, 1), TINY)
            pull = smoothed(m, "usualPull", throttle * ratio, _USUAL_PEDAL_LAG, 0).before
            usual = maximum(usual, pull / ratio)
            tips_in = m.let("tipsIn", throttle > maximum(usual + _NEW_WISH, _TIP_IN_PEDAL))
        goes_down = m.let("goesDown", (held > 1) & (speed < schedule.down(self._down, pedal, tips_in)))
        goes_up, higher = self._upshift()
        moves_off = (throttle > 0) & ~self._braking & (speed < STANDING)
        most = schedule.most_gear(speed, pedal, tips_in)
        if schedule.derived and self._opens:
            slower = schedule.most_gear(speed - self._speed_lost(road), pedal, tips_in)
            most = maximum(slower, schedule.least_gear(speed, 1))
        lower = select(
            self._skips,
            minimum(most, held - 1),
            select(moves_off, 1, held - 1),
        )
        chosen = select(goes_down, lower, select(goes_up, higher, held))
        fresh = select(held > 0, chosen, schedule.least_gear(speed, pedal))
        is_ready = m.let("isReady", waited > layout.shift_time + m["shiftHold"])
        is_urgent = schedule.is_derived & (speed > schedule.up(self._up, 1)) & self._is_closed
        may_go_down, waits = self._downshift_waits(is_ready)
        if not self._opens:
            waits |= self._braking & (road.wheel > _AT_REST) & (road.wheel < -_STOPPING * self._acceleration)
        suitable = m.let("suitableGear", select(road.slides | (goes_down & waits), held, fresh))
        # A kickdown that is called off may go back further than an upshift would skip.
        bearable = select(
            (suitable > held) & (throttle < _CALLED_OFF) & ~self._braking, maximum(suitable, most), suitable
        )
        pedal_then = memo(m, "pedalAtShift")
        pedal_then.update = select(gear.after == held, pedal_then.before, throttle)
        #: The gear that suits a pedal that has moved since the last shift began,
        self.rethought = select(abs(throttle - pedal_then.before) > _NEW_WISH, bearable, held)
        #: the one to be in once the wait after that shift is over,
        self.wanted = select(
            (held < 1) | select(goes_down, may_go_down, is_ready | is_urgent), suitable, held
        )
        follows_gear = bool(m.parts("driver")) or "throttle" in m.component.rewired
        #: and the one for a run that starts at this speed.
        self.initial = schedule.least_gear(road.output, _CRUISE_PEDAL if follows_gear else throttle)
        self._report(goes_up)

    def finish(self, taken: Expr, output_torque: Expr) -> None:
        self._hill.watch(self._gear.before, taken, self._waited, output_torque)

    def _speed_lost(self, road: RoadSpeed) -> Expr:
        """While the drive was open for the last shift. On a steep hill the next will lose as much."""
        start, lost = memo(self._m, "speedAtShift"), memo(self._m, "speedLost")
        start.update = select(self._is_closed, road.output, start.before)
        lost.update = select(
            self._braking, 0, select(self._is_closed, lost.before, start.before - road.output)
        )
        return maximum(lost.before, 0)

    def _upshift(self) -> tuple[Expr, Expr]:
        """Whether one is due, and to which gear."""
        m, schedule, gear, speed, pedal = self._m, self._schedule, self._gear, self._speed, self._pedal
        held, throttle = gear.before, self._throttle
        # Once it has shifted down for the brake it stays down, or easing the brake would shift it up again.
        braked = m.state("braked", kind="mode")
        driving = m.timer("drivingOnFor", braked.before & (throttle > 0))
        drives_on = (throttle > _DRIVE_ON_PEDAL) | (driving.before > _DRIVE_ON_TIME)
        braked.update = ~drives_on & (braked.before | (self._braking & (gear.after < held)))
        stays_down = self._braking | braked.before

        due, least = speed > schedule.up(self._up, pedal), schedule.least_gear(speed, pedal)
        if derived := schedule.derived:
            labours = self._acceleration < _GAINING
            cruises = labours & (m.timer("cruisingFor", labours & (gear.after == held)).before > _CRUISE_TIME)
            busy = memo(m, "busyFor")
            busy.update = select(
                (gear.after < held) & (throttle > 0), _BUSY_TIME, maximum(busy.before - m.step, 0)
            )
            asked = speed > derived.up(self._up, select(cruises & (busy.before == 0), 0, pedal))
            keeps = select(labours | (busy.before > 0), derived.has_reserve(self._up, pedal, speed), 1)
            keeps &= (pedal < _TIP_IN_PEDAL) | (self._acceleration > -_LOSING)
            pull, pull_then = throttle * pick(held, self._ratios, 1), memo(m, "pullAtDownshift")
            pull_then.update = select(gear.after < held, pull, pull_then.before)
            eases = (pedal < _EASED) | (pull < _LIFTED * pull_then.before)
            keeps &= (busy.before == 0) | eases | (self._acceleration > _PULLING_AWAY)
            holds = self._up(self._ratios[1:]) > self._hill.needed_share * self._up(self._ratios[:-1])
            due = select(schedule.is_derived, select(asked, keeps & holds, 0), due)
            reach = pick(held, self._ratios, 1) / _WIDEST_SKIP
            least = select(
                schedule.is_derived, minimum(least, Add(*(ratio > reach for ratio in self._ratios))), least
            )
            is_far = pedal * pick(held, self._ratios, 1) > _SKIP_PEDAL * pick(least, self._ratios, 1)
            least = select(schedule.is_derived & is_far, held, least)
        is_overdue = speed > schedule.up(self._up, 1)
        allowed = held < minimum(self._hill.highest, len(self._ratios))
        goes_up = m.let("goesUp", select(allowed, is_overdue | (due & ~stays_down), 0))
        skipped = minimum(
            maximum(select(stays_down, held, least), schedule.least_gear(self._speed_after, 1)),
            self._hill.highest,
        )
        return goes_up, select(self._skips, maximum(skipped, held + 1), held + 1)

    def _downshift_waits(self, is_ready: Expr) -> tuple[Expr, Expr]:
        """Whether the wait after a shift lets it go down, and whether `kickdownHold` or the foot keeps it up.

        It waits for the foot to arrive, so that a kickdown is one shift, but need not wait for `shiftHold`.
        """
        m, gear, throttle, schedule = self._m, self._gear, self._throttle, self._schedule
        foot, needed = smoothed(m, "foot", throttle, _PEDAL_LAG, throttle), memo(m, "kickdownPedal")
        went_up, stays = m.state("wentUp", kind="mode"), gear.after == gear.before
        went_up.update = select(stays, went_up.before, gear.after > maximum(gear.before, 1))
        left, taken = (maximum(pick(each, self._ratios, 1), TINY) for each in (gear.before, gear.after))
        keeping_up = throttle * left / taken + (_CATCHING_UP_OPEN if self._opens else _CATCHING_UP)
        travel = maximum(throttle + _KICKDOWN_TRAVEL, select(schedule.is_derived, keeping_up, 0))
        after_a_shift = select(gear.after < gear.before, -1, maximum(travel, _FLOORED))
        needed.update = select(stays, needed.before, after_a_shift)
        is_urgent = self._skips & (throttle > needed.before) & self._is_closed

        lugs = self._speed < schedule.down(self._down, 0)
        hold = select(
            m["kickdownHold"] < 0, select(schedule.is_derived & ~lugs, _KICKDOWN_HOLD, 0), m["kickdownHold"]
        )
        # A pedal that was on the floor all along asks for nothing new.
        is_floored = select(m["kickdownHold"] < 0, throttle > needed.before, throttle >= _FLOORED)
        is_held = went_up.before & (self._waited < hold) & ~is_floored & ~self._braking
        is_moving = self._skips & (throttle > foot.before + _PEDAL_LEAD) & (throttle < 1)
        return is_ready | is_urgent, is_held | is_moving

    def _report(self, goes_up: Expr) -> None:
        m, schedule, held = self._m, self._schedule, self._gear.before
        is_fast = (
            (held > 0) & (held < len(self._ratios)) & (m.speed("output") > schedule.up(self._up, self._pedal))
        )
        meaning = "Whether wheelspin, a hill or the brake bars an upshift"
        m.output("holding", is_fast & ~goes_up, "", meaning, "Boolean")
        pedal = m.publish("schedulePedal", self._pedal)
        lines = [(f"upshift{gear}", f"downshift{gear}") for gear in range(1, len(self._ratios))]
        m.fact("shiftLines", lines)
        for (up, down), change in zip(lines, schedule.changes, strict=True):
            m.publish(up, schedule.up(change, pedal))
            m.publish(down, schedule.down(change, pedal))
