"""K0, the clutch between a P2 hybrid's engine and its motor: how it starts the engine, joins it, and lets it go.

Speeds, torques and inertias are referred to K0. It never sticks while it carries much, since the step in its torque
would reach the wheels. So it cranks the engine, opens while that finds the motor's speed, and closes softly.
"""

from sympy import Add, Expr

from halfshaft.model.language import interface
from halfshaft.model.language.drives import Drive
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, maximum, minimum, select
from halfshaft.model.language.parts import CommandedFriction, inertia_on
from halfshaft.model.library.control.launching import EARLY_OPENING
from halfshaft.model.library.control.sensing import Sensed, memo, smoothed
from halfshaft.model.library.friction.element import is_stuck

# Speeds, as shares of idle.
_FIRED = 0.8  # above this the engine runs up by itself
_CRANKING = 0.5  # a slower motor could not bring it to fire
_JOINS, _PARTS = 1.15, 1.03  # K0 closes above the one, and opens below the other
_LAUNCH_RISE = 0.6  # above idle, for an engine that gives its full torque through a slipping K0

_CRANK_TIME = 0.3  # s from rest to idle, if the motor has the torque to spare
_CRANK_SHARE = 0.35  # of the motor's torque at most; the rest is for driving
_CRANK_RAMP = 0.1  # s for the cranking torque to come or go
_SYNC_TIME = 0.12  # s: the time constant with which the slip falls
_NEAR = 6  # rad/s of slip, from which K0 starts to press,
_STEADY = 0.02  # once the torque that speeds the engine up is known to this share of its full torque
_PRESSING = 0.1  # of the engine's full torque per second, so that it sticks at a few N·m
_HANDOVER = 0.4  # s for the load to pass between the motor and the engine
_LAUNCH_SHARE = 0.8  # of the engine's full torque, through a slipping K0; the rest holds its speed
_ACCELERATION_LAG = 0.12  # s, applied twice, so that the engine does not feed a shuffle
_FILLING = 1e-6  # a command that brings the plates to touch


def inertia_of(m: Equations, drive: Drive) -> Expr:
    return Add(*(inertia_on(m, shaft) / gearing**2 for shaft, gearing in drive.shafts.items()))


class EngineClutch:
    """`speed` is that of the motor's side, and `spare` the most torque that the motor could give. Then call `work`."""

    def __init__(
        self, m: Equations, clutch: CommandedFriction, engine: Drive, speed: Sensed, spare: Expr
    ) -> None:
        self._m, self._clutch, self._engine, self._speed = m, clutch, engine, speed.before
        self._acceleration = m.rate(*speed)
        unit, gearing = engine.unit, engine.gearing
        self._engine_speed, self._inertia = (
            unit.speed * gearing,
            m.let("engineInertia", inertia_of(m, engine)),
        )
        self._full = maximum(unit.offer("fullTorque", 0) / gearing, TINY)
        self.idle = idle = unit.idle_speed * gearing
        self.has_fired = m.let("hasFired", self._engine_speed > _FIRED * idle)
        drag = unit.drag_torque / gearing
        wanted = minimum(self._inertia * idle / _CRANK_TIME + drag, _CRANK_SHARE * spare)
        #: What the motor must keep in hand for a start.
        self.crank_torque = m.let("crankTorque", maximum(wanted, 2 * drag))

    def can_join(self, speed: Expr) -> Expr:
        return speed > _JOINS * self.idle

    def work(
        self, runs: Expr, torque: Expr, launch_torque: Expr, shifting: Expr, starts_closed: Expr
    ) -> tuple[Expr, Expr, Expr]:
        """Gives the engine's request, what K0 passes to the motor's side, and whether it is closed.

        Once joined, the engine is to give `torque`. While the motor is too slow for that, K0 slips at `launch_torque`.
        """
        m, clutch, speed, idle = self._m, self._clutch, self._speed, self.idle
        stuck, load = m.state("stuck", starts_closed, kind="mode"), memo(m, "engineShare", starts_closed)
        stuck.update = is_stuck(clutch.slip_after) & (clutch.output("capacity") > 0) & self.has_fired
        lowest = select(stuck.before, _PARTS, _JOINS) + EARLY_OPENING * interface.pedal(m, interface.BRAKE)
        may_join = m.let("mayJoin", self.has_fired & (speed > lowest * idle))
        closed = m.let("closed", stuck.before & may_join & (runs | shifting | (load.before > 0)))
        load.update = select(closed, clamp(load.before + select(runs, 1, -1) * m.step / _HANDOVER), 0)
        m.drive(self._engine.unit.name, "stop", ~runs & (load.before == 0))

        slip, launch = m.let("slip", speed - self._engine_speed), memo(m, "launchTorque")
        most = select(runs & self.has_fired & ((slip < 0) | closed), _LAUNCH_SHARE * self._full, 0)
        rise = m.step / _HANDOVER * self._full
        launch.update = clamp(launch_torque, 0, minimum(most, launch.before + rise))
        following, doubt = self._inertia_torque(shifting)
        slipping = maximum(
            self._cranking(runs, slip),
            self._pressing(runs & may_join & ~shifting & ~closed, slip, doubt),
            minimum(launch.before, most),
        )
        command = select(
            closed, 1, clamp(slipping / maximum(clutch.m["maxTorque"], TINY), runs * _FILLING, 1)
        )
        m.drive(clutch.name, "command", command := m.let("command", command))

        least = idle * (1 + _LAUNCH_RISE * launch.before / self._full)
        lag = _SYNC_TIME + 2 * (self._engine.unit.rise_lag + m.step)
        syncing = self._inertia * (maximum(speed, least) - self._engine_speed) / lag
        free = launch.before + select(self.has_fired, syncing + select(speed > least, following, 0), 0)
        joined = following + launch.before + load.before * (minimum(torque, self._full) - launch.before)
        given = self._engine.unit.driver_torque / self._engine.gearing - following
        passed = select(stuck.before, given, select(slip > 0, -1, 1) * self._friction(command))
        return select(closed, joined, free), m.let("passed", passed), closed

    def _cranking(self, runs: Expr, slip: Expr) -> Expr:
        """It tapers off with the slip, so that the engine does not catch up with a slow motor."""
        m, fill_time = self._m, self._clutch.fill_time
        is_filled = 1 if fill_time is None else m.timer("fillingFor", runs).before > fill_time
        cranks = runs & is_filled & ~self.has_fired & (self._speed > _CRANKING * self.idle)
        share = memo(m, "crankShare")
        share.update = clamp(share.before + select(cranks, 1, -1) * m.step / _CRANK_RAMP)
        return minimum(share.before * self.crank_torque, self._inertia * maximum(slip, 0) / _SYNC_TIME)

    def _pressing(self, joins: Expr, slip: Expr, doubt: Expr) -> Expr:
        """The longer the engine takes to find the speed, the more slip K0 is left to take out."""
        m = self._m
        waited, torque = m.timer("joiningFor", joins).before, memo(m, "pressingTorque")
        presses = joins & (maximum(abs(slip) / _NEAR, doubt / (_STEADY * self._full)) < 1 + waited**2)
        torque.update = select(presses, torque.before + m.step * _PRESSING * self._full, 0)
        return torque.before

    def _inertia_torque(self, shifting: Expr) -> tuple[Expr, Expr]:
        """What the engine needs to keep up with the motor, and how far that may be off.

        In a shift the gearbox answers for the inertias, so it is kept as it was.
        """
        m = self._m
        first = smoothed(m, "roughAcceleration", self._acceleration, _ACCELERATION_LAG)
        first.update = select(shifting, first.before, first.update)
        second = smoothed(m, "acceleration", first.before, _ACCELERATION_LAG).before
        return m.let("inertiaTorque", self._inertia * second), self._inertia * abs(second - first.before)

    def _friction(self, command: Expr) -> Expr:
        """What K0 carries while it slips. Its true grip is learnt from how the engine answers."""
        m, clutch = self._m, self._clutch
        expected = m.let(
            "expected", clutch.full_capacity * (clutch.pressure.update if clutch.pressure else command)
        )
        grip = memo(m, "grip", 1)
        tells = (expected > 2 * _FILLING * clutch.full_capacity) & ~is_stuck(clutch.slip_after)
        grip.update = select(tells, abs(clutch.torque) / maximum(expected, TINY), grip.before)
        return grip.before * expected
