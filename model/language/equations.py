"""The object through which a component states its equations, in continuous time.

Bounds, torques, ratios and signals are worked out at the start of a substep, so they may use only what is
known then. Rates, updates, outputs and stored energy may also use what the substep solved: `speed_after`,
`flange_torque`, a row's `torque` and `slip_after`, and a state's `after`.
"""

from collections.abc import Sequence
from functools import cached_property

from sympy import Expr, S

from halfshaft.model import system
from halfshaft.model.language import springs
from halfshaft.model.language.core import Core
from halfshaft.model.language.functions import (
    TINY,
    UNBOUNDED,
    Value,
    as_expression,
    clamp,
    equal,
    faded,
    floor,
    maximum,
    select,
)
from halfshaft.model.language.integration import Rate, integrate
from halfshaft.model.language.modes import Mode
from halfshaft.model.language.primitives import Memory, Pulsation, Row


class Equations(Core):
    #: Of the importer's communication step, s.
    step_length = system.STEP * system.SUBSTEP_COUNT

    @cached_property
    def _rates(self) -> list[Rate]:
        return []

    def finish(self) -> None:
        """Called once the component has stated everything."""
        integrate(self, self._rates)

    # Time

    def der(self, state: Memory, rate: Value, lower: Value = -UNBOUNDED, upper: Value = UNBOUNDED) -> None:
        """The state's rate of change, in terms of `state.before`. It is stable however fast the state is."""
        if not isinstance(state, Memory):
            raise TypeError("der takes the state itself, as m.state returns it, and then its rate")
        if state.update is not None or any(each.state is state for each in self._rates):
            raise ValueError(f"the state {state.name} already has a rate or an update")
        state.kind = "continuous" if state.kind == "other" else state.kind
        self._rates.append(Rate(state, as_expression(rate), S(lower), S(upper)))

    def lag(
        self, name: str, target: Value, time_constant: Value, initial: Value | None = None, unit: str = ""
    ) -> Memory:
        """Follows `target`, from which it also starts. With a time constant of 0, `after` is the target."""
        state = self.state(name, target if initial is None else initial, unit, "continuous")
        left = time_constant / (time_constant + self.step)
        state.update = faded(target + left * (state.before - target))
        return state

    def ramp(
        self, name: str, target: Value, rise: Value, fall: Value | None = None, initial: Value | None = None
    ) -> Memory:
        """Follows `target`, rising by at most `rise` and falling by at most `fall` in a second."""
        state = self.state(name, target if initial is None else initial)
        down, up = (self.step * rate for rate in (rise if fall is None else fall, rise))
        state.update = clamp(target, state.before - down, state.before + up)
        return state

    def timer(self, name: str, running: Value, initial: Value = 0) -> Memory:
        """For how long `running` has held without a break, s."""
        state = self.state(name, initial, "s", "timer")
        state.update = select(running, state.before + self.step, 0)
        return state

    def mode(self, name: str, modes: Sequence[str], initial: str | Value = 0) -> Mode:
        return Mode(self, name, modes, initial)

    def midway(self, state: Memory, rate: Value) -> Expr:
        """Where a state will be in the middle of the substep. A ratio that moves with it is taken there."""
        return state.before + self.step * rate / 2

    def rate(self, before: Expr, after: Expr) -> Expr:
        """The mean rate of change over the substep, such as an acceleration."""
        return (after - before) / self.step

    def at_step_start(self, name: str, value: Value) -> Expr:
        """The value as it was when the importer's communication step began."""
        held = self.state(name)
        held.update = self.let(name, select(equal(self.substep_index, 0), value, held.before))
        return held.update

    def step_mean(self, name: str, value: Value) -> Expr:
        """The mean over the importer's communication step, for an output."""
        total = self.state(name, kind="counter")
        total.update = select(equal(self.substep_index, 0), 0, total.before) + value
        return total.after / (self.substep_index + 1)

    # Mechanics

    def spring(
        self,
        name: str,
        slip: Expr,
        stiffness: Value,
        damping: Value = 0,
        *,
        initial: Value = 0,
        damped: bool = False,
    ) -> springs.Spring:
        """A spring and damper whose twist, the state `name`, grows at `slip`. Its energy is booked.

        It keeps the energy of any vibration that the substep can follow, unless `damped`.
        """
        weight = S.One if damped else springs.end_weight(self, slip, f"{name}:")
        twist = self.state(name, initial, "rad", "continuous")
        row = springs.spring_row(
            self,
            f"{name}Spring" if self.statement.vibrations else "spring",
            slip,
            stiffness=stiffness,
            damping=damping,
            twist=twist.before,
            weight=weight,
            starts_closed=True,
            vibrates=True,
        )
        twist.update = springs.settled(twist.before + self.step * springs.twist_rate(row, weight))
        self.stores(stiffness * twist.before**2 / 2, stiffness * twist.after**2 / 2)
        return springs.Spring(twist, row)

    def moving_ratio(self, name: str, zero: Expr) -> Row:
        """Like `relate`, for weights that move all the time. It holds the mean speeds, and so does no work."""
        return self.row(name, zero, bias=zero, starts_closed=True)

    def angle(self, name: str, flange: str, period: Value | None = None, initial: Value = 0) -> Memory:
        """How far the flange has turned, rad. With a `period` it stays between 0 and that."""
        state = self.state(name, initial, "rad")
        turned = state.before + self.step * self.mean_speed(flange)
        state.update = turned if period is None else turned - period * floor(turned / period)
        return state

    def pulsate(
        self,
        flange: str,
        angle: Memory,
        value: Expr,
        *,
        order: Value,
        fastest: Value,
        harmonics: int = 1,
        besides: Value = 0,
    ) -> Expr:
        """Applies a torque that repeats `order` times in a turn of `angle`, and returns it.

        `orders` takes so many `harmonics` of it, and of what the component applies `besides` at a steady
        speed. The substep is chosen to follow the frequency `fastest`, in rad/s.
        """
        applied = self.torque(flange, value, supplies=True)
        self.statement.pulsations.append(
            Pulsation(
                self.port(flange), angle.before, value + besides, applied, S(order), harmonics, S(fastest)
            )
        )
        return applied

    # Electricity and heat

    def voltage(self, flange: str) -> Expr:
        """To ground, at the start of the substep. `after` gives the one at its end."""
        return self.speed(flange)

    def temperature(self, flange: str) -> Expr:
        """K, at the start of the substep. `after` gives the one at its end."""
        return self.speed(flange)

    def flow(self, flange: str) -> Expr:
        """The current or heat that flows into this component during the substep."""
        return self.flange_torque(flange)

    def capacity(self, flange: str, value: Value) -> None:
        """A capacitance to ground, or a heat capacity. It may depend on parameters only."""
        self.inertia(flange, value)

    def inject(self, flange: str, value: Value, *, supplies: bool = False) -> Expr:
        """Sends a current or a heat flow out through a flange."""
        return self.torque(flange, value, supplies=supplies)

    def branch(
        self,
        name: str,
        drop: Expr,
        resistance: Value = 0,
        *,
        inductance: Value = 0,
        source: Value = 0,
        lower: Value = -UNBOUNDED,
        upper: Value = UNBOUNDED,
        supplies: bool = False,
    ) -> Expr:
        """The flow i, within its bounds, for which drop + source = resistance · i + inductance · di/dt.

        `drop` is a weighted sum of voltages, temperatures or speeds. Each flange gives up its weight times i.
        """
        compliance, bias = S(resistance), -S(source)
        flow = self.state(name, 0, "A", "continuous") if inductance != 0 else None
        if flow is not None:
            compliance += inductance / self.step
            bias -= inductance / self.step * flow.before
            self.stores(inductance * flow.before**2 / 2, inductance * flow.after**2 / 2)
        compliance = compliance if compliance.is_Number else maximum(compliance, TINY)
        row = self.row(name, -drop, lower, upper, compliance=compliance, bias=bias, supplies=supplies)
        if flow is not None:
            flow.update = faded(row.torque)
        return row.torque
