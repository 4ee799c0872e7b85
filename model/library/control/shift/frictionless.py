"""Shifts in which a dog or a freewheel takes part.

Neither can slip under load. So what the law would have it carry while slipping is asked of the power units instead,
as the *relief*.
"""

from collections.abc import Iterable
from dataclasses import replace

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, any_of, clamp, maximum, minimum, select
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.sensing import memo, observer_gain
from halfshaft.model.library.control.shift import calibration as cal
from halfshaft.model.library.control.shift.box import STANDING
from halfshaft.model.library.control.shift.clutch_table import ClutchTable
from halfshaft.model.library.control.shift.controller import Commands, Hardware, ShiftController
from halfshaft.model.library.control.shift.dogs import Dogs
from halfshaft.model.library.control.shift.layout import Gears, Layout
from halfshaft.model.library.control.shift.phases import Events
from halfshaft.model.library.control.shift.torque_law import TorqueLaw
from halfshaft.model.library.friction.element import is_stuck


class FrictionlessController(ShiftController):
    """Between two friction elements it shifts as any other. It commands the table's dogs itself."""

    def __init__(
        self, m: Equations, gears: Gears, layout: Layout, hardware: Hardware, table: ClutchTable
    ) -> None:
        self._table, self._dogs = table, Dogs(m, table)
        self._has_failed = m.state("hasFailed", kind="mode")
        #: Wheelspin has carried a dog's speed out of reach, so the offgoing element lets go until the tires grip.
        self._spins = m.state("spins", kind="mode")
        #: The torque that has been taken off an offgoing dog, and whether that was all.
        self._unloading, self._is_unloaded = memo(m, "unloading"), m.state("isUnloaded", kind="mode")
        layout = replace(layout, entry=self._dogs.entry, drops_out=self._has_failed.before)
        super().__init__(m, gears, layout, hardware)

        slip = m.speed("input") - self._target
        self._has_freewheel = any_of(*(table.holds(name, self.gear) for name in table.freewheels))
        self._is_overrunning = self._has_freewheel & (power_unit.throttle(m) == 0)
        self.load_in_gear = select(self._has_freewheel & ~is_stuck(slip), 0, self.load_in_gear)
        self._command_dogs(slip)
        self._stop_the_shafts()

    def for_element(self, changes: Expr, capacity: Expr) -> tuple[Expr, Expr]:
        """From neutral, clutches and brakes close at once if a dog is still out, since that takes the load last."""
        closes = self._phases["inertia"] & self._takes_dog & (self.left == 0)
        return self._stops | (changes & ~closes), select(self._stops, self._stopping_torque, capacity)

    def _command_dogs(self, slip: Expr) -> None:
        phases, last_slip = self._phases, memo(self._m, "lastSlip")
        last_slip.update = slip
        # With a long substep the slip could jump over so narrow a band.
        is_matched = abs(slip) < cal.DOG_SLIP + abs(slip - last_slip.before)
        is_open = phases["fill"] & (self.left == 0) & ~phases.is_filled
        is_loaded = phases["fill"] | (phases["torqueFirst"] & ~self._is_unloaded.before)
        self._dogs.command(
            self.gear,
            engages=~self.shifting | is_open | (is_matched & (phases["inertia"] | (self.left == 0))),
            releases=~select(self.left == 0, is_open, is_loaded),
        )

    def _stop_the_shafts(self) -> None:
        """An engine cannot match a dog at rest, or against the car's motion. So all clutches and brakes drag instead."""
        m, phases = self._m, self._phases
        is_slow = (self.gear < 0) | (m.speed("output") < STANDING)
        self._can_stop = (m.signal("idleSpeed", 0) > 0) & int(self._table.can_stop)
        waits = phases["fill"] & (self.left == 0) & self._dogs.any_out(self.gear) & is_slow & self._can_stop
        self._stops, self._ceiling = waits & phases.is_filled, select(waits, 0, self._ceiling)
        self._stopping_torque = cal.STOPPING_RATE * self._size * phases.elapsed

    def _commands(self, law: TorqueLaw, rate: Expr, asked_rate: Expr) -> Commands:
        m, phases, observer, table, way = self._m, self._phases, self.observer, self._table, self._way.before
        self._size = m.let("clutchSize", self.units.clutch_torque(cal.LEAST_SIZE))
        swaps_in = (self.left > 0) & self._any(table.dogs, self.gear, self.left)
        self._takes_dog = takes_dog = swaps_in | self._dogs.any_out(self.gear)
        self._leaves_dog = leaves_dog = self._any(table.dogs, self.left, self.gear)
        takes_friction = m.let("takesFriction", self._any(table.frictions, self.gear, self.left) & ~takes_dog)
        leaves_friction = m.let(
            "leavesFriction", self._any(table.frictions, self.left, self.gear) & ~self._spins.before
        )
        # Once the input has passed a dog's speed, the offgoing element pulls it back, as an oncoming one would.
        is_beyond = way * (self.left_ratio * m.speed("output") - self._target) <= 0
        pulls_back = takes_dog & leaves_friction & is_beyond

        errors = observer.torque_error + observer.friction_error
        reaction = select(phases["inertia"], observer.reaction_inertia * rate, 0)
        load = m.let("steadyLoad", way * (observer.demand + errors) + reaction)
        is_carried = select(load > 0, ~takes_dog | pulls_back, leaves_friction & ~pulls_back)
        is_left_alone = ~takes_dog & ((self.left == 0) | (self._target <= m.signal("idleSpeed", 0)))
        self._relief = relief = m.let("relief", select(is_carried | is_left_alone, 0, load))

        usual, done = super()._commands(law, rate, asked_rate), minimum(law.progress, 1)
        unloading, margin = self._unloading.before, cal.CAPACITY_MARGIN
        by_oncoming = select(takes_friction, maximum(way * unloading, 0), 0)
        matching = law.request(asked_rate) - way * relief
        change = {
            "torqueFirst": select(leaves_dog, way * by_oncoming - unloading, -way * relief * done),
            "inertia": select(takes_dog, self._gently(matching, errors), usual.change - way * relief),
            "torqueLast": -way * relief * (1 - done),
        }
        offgoing = usual.offgoing | {
            "torqueFirst": maximum(usual.offgoing["torqueFirst"], margin * abs(relief) * (1 - done)),
            "inertia": select(pulls_back, usual.oncoming["inertia"], usual.offgoing["inertia"]),
        }
        oncoming = usual.oncoming | {
            "torqueFirst": select(leaves_dog | ~takes_friction, by_oncoming, usual.oncoming["torqueFirst"]),
            "inertia": select(takes_friction, usual.oncoming["inertia"], 0),
            "torqueLast": usual.oncoming["torqueLast"] + margin * abs(relief) * done,
        }
        offgoing = {phase: select(leaves_friction, value, 0) for phase, value in offgoing.items()}
        return Commands(phases.choose(change), offgoing, oncoming)

    def _gently(self, change: Expr, errors: Expr) -> Expr:
        """The shafts inside push the car as the input changes speed, and with both elements open nothing offsets that."""
        observer = self.observer
        most = (
            cal.MAX_REACTION
            * self._size
            * (1 + observer.inertia / maximum(abs(observer.reaction_inertia), TINY))
        )
        # On ice even that spins the wheels, and the dog's speed would run away from the input.
        runaway = maximum(self._way.before * (observer.demand - observer.supplied), 0)
        most = maximum(most - cal.RUNAWAY_GAIN * runaway, 0)
        most *= 1 + self._phases.elapsed / self._m["inertiaTime"]  # comfort gives way to finishing
        given = observer.supplied + errors
        drivers = select(self._spins.before, 0, given)
        return clamp(given + change, -most, maximum(most, drivers)) - given

    def _events(self, slip: Expr, holds: Expr, shed: Expr) -> Events:
        m, phases, way, usual = self._m, self._phases, self._way, super()._events(slip, holds, shed)
        self._unload(shed)
        is_out, is_still_in = self._dogs.any_out_after(self.gear), self._dogs.any_other_in_after(self.gear)
        has_missed = phases["inertia"] & is_out & usual.has_overshot & ~usual.reverses
        way.update = select(has_missed, -way.before, way.update)

        top = UNBOUNDED if self.units.top_speed is None else self.units.top_speed
        self._spins.update = phases["inertia"] & is_out & (self._spins.before | (self._target > top))

        # More pressure cannot force a dog in or out, as it ends any other shift that takes too long.
        is_late = phases.elapsed > cal.TIME_LIMIT * m["inertiaTime"] + cal.SHIFT_TIMEOUT
        # An engine cannot follow a car that rolls back, and at rest no slipping element takes a dog's load.
        rolls_back = phases["inertia"] & (self._target < -cal.DOG_SLIP) & self._can_stop
        stands = phases["torqueFirst"] & holds & (phases.elapsed > m["shiftTime"])
        fails = (is_out & (is_late | rolls_back)) | (is_still_in & (is_late | stands))
        self._has_failed.update = self.shifting & fails & ~usual.starts & ~self._stops

        # The input may stay behind a freewheel for good, so with no drive the shift ends once nothing else carries.
        coasts = (self.left == 0) | (usual.has_let_go & (self.observer.supplied <= 0))
        is_behind = self._has_freewheel & (slip > 0) & ~holds & ~is_out
        overruns = is_behind & coasts & ~phases["fill"] & ~phases["torqueFirst"] & ~usual.starts
        return replace(
            usual,
            is_needless=usual.is_needless | overruns,
            is_ready=usual.is_ready & ~self._stops,
            is_garage_shift=usual.is_garage_shift & ~is_out,
            hands_over_first=usual.hands_over_first | self._leaves_dog,
            has_handed_over=select(self._leaves_dog, ~is_still_in, usual.has_handed_over),
            holds=holds & ~is_out,
            has_overshot=usual.has_overshot & ~is_out,
            has_let_go=usual.has_let_go & ((self._relief == 0) | (self.left == 0)),
            times_out=usual.times_out & ~self._stops,
        )

    def _unload(self, shed: Expr) -> None:
        """The load is taken off a dog over `shiftTime`, and further for as long as the dog still carries some."""
        m, observer, unloads = self._m, self.observer, self._phases["torqueFirst"] & self._leaves_dog
        load = maximum(abs(observer.demand), abs(observer.load), cal.LEAST_UNLOADING)
        most = load * m.step / maximum(m["shiftTime"], m.step)
        further = self._unloading.before + clamp(observer_gain(m) * shed, -most, most)
        self._unloading.update = select(unloads, further, 0)
        is_light = abs(shed) < cal.UNLOADED_SHARE * load + minimum(most, cal.LEAST_UNLOADING) / 2
        self._is_unloaded.update = unloads & (self._is_unloaded.before | is_light)

    def _any(self, names: Iterable[str], gear: Expr, other: Expr) -> Expr:
        """Whether any of these elements holds in `gear` and not in `other`."""
        return any_of(*(self._table.holds(name, gear) & ~self._table.holds(name, other) for name in names))
