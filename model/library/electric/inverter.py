"""What a motor and its inverter lose, and the torque that the battery's limits leave them."""

from collections.abc import Callable
from typing import NamedTuple

from sympy import Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE, Range
from halfshaft.model.language.component import Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    TINY,
    Value,
    faded,
    lookup,
    lookup2d,
    maximum,
    minimum,
    select,
    sqrt,
)
from halfshaft.model.language.parameters import ABSENT, Grid, Number
from halfshaft.model.library.electric import bus

TERMINAL = Flange("terminal", "To a battery; unconnected, the motor has no losses and no limits", optional=True, domain="electric")  # fmt: skip
_REPAYING = (
    0.1  # s; on a bus that may give another power than was asked, making that up any faster would ring
)
_COEFFICIENTS = (
    Number(
        "copperLoss",
        0,
        "Loss per torque squared. With no loss key at all, a motor has typical losses",
        "W/(N2.m2)",
        NON_NEGATIVE,
        tunable=True,
    ),
    Number("inverterLoss", 0, "Loss per torque", "W/(N.m)", NON_NEGATIVE, tunable=True),
    Number("ironLoss", 0, "Loss per speed", "W.s/rad", NON_NEGATIVE, tunable=True),
    Number("windageLoss", 0, "Loss per speed cubed", "W.s3/rad3", NON_NEGATIVE, tunable=True),
    Number("constantLoss", 0, "Loss whenever it is running", "W", NON_NEGATIVE, tunable=True),
)
KEYS = (
    *_COEFFICIENTS,
    Grid("efficiencyMap", ABSENT, "With the inverter; in place of those losses", ("rpm", "N.m", ""), (NON_NEGATIVE, NON_NEGATIVE, Range(0.01, 1))),
)  # fmt: skip


class Rating(NamedTuple):
    """A motor's peak torque and power, and its top speed."""

    torque: Expr
    power: Expr
    speed: Expr


def apply_torque(m: Equations, asked: Expr, slope: Expr, rating: Rating) -> tuple[Expr, Expr]:
    """Needs `TERMINAL`, `KEYS` and `bus.MOTOR_SIGNALS`. Returns the torque, and that over what was asked."""
    given = [each.key for each in KEYS if m.given(each.key)]
    if not m.is_connected("terminal"):
        for key in given:
            m.require(False, key, f"needs a supply; connect {m.name}.terminal to a battery")
        m.torque("shaft", asked, m.let("slope", slope), supplies=True)
        return asked, S.One
    if m.given("efficiencyMap") and given[1:]:
        m.require(False, given[0], "is a loss coefficient; give those or efficiencyMap, not both")
    m.fact("losses", "map" if m.given("efficiencyMap") else "coefficients")

    # The power is asked for at the substep's first speed. What the substep adds to it is made up afterwards.
    owed = m.state("owedEnergy", 0, "J", "counter")
    m.stores(-owed.before, -owed.after)
    spin, working, held_back = (
        _mapped(m, asked)
        if m.given("efficiencyMap")
        else _by_coefficients(m, asked, _coefficients(m, rating))
    )
    spin = m.let("spinLoss", select(m.signal("running"), spin, 0))
    base = m.let("base", spin + owed.before / (2 * m.step + (0 if bus.is_foreseen(m) else _REPAYING)))
    base_share, share = bus.ask(m, base, working)
    scale, load_loss = held_back(share)

    torque = m.let("obeyed", scale * asked)
    applied = m.torque("shaft", torque, m.let("slope", scale * slope))
    drawn = m.let("electricPower", bus.draw(m, base_share * base + share * working))
    work = m.let("shaftPower", applied * m.mean_speed("shaft"))
    owed.update = faded(owed.before + m.step * (work + base_share * spin + load_loss - drawn))
    m.output("power", work, "W", "Mean power put into the drivetrain over the last substep")
    m.output("electricPower", drawn, "W", "Drawn at the terminal; negative when it generates")
    return torque, scale


#: The loss at no torque; the further electric power that the torque asked for takes; and for a share of that
#: power, the share of the torque and the further loss.
_Losses = tuple[Expr, Expr, Callable[[Expr], tuple[Expr, Expr]]]


def _coefficients(m: Equations, rating: Rating) -> dict[str, Expr]:
    """As stated, or if none is, those of a permanent-magnet machine and its inverter, about 95 % efficient at best."""
    stated = {each.key: m[each.key] for each in _COEFFICIENTS}
    if any(map(m.given, stated)):
        return stated
    torque, speed = maximum(rating.torque, 1), rating.speed
    per_power = {  # each loss at the peak torque or the top speed, as a share of the peak power
        "copperLoss": 0.05 / torque**2,
        "inverterLoss": 0.025 / torque,
        "ironLoss": 0.0125 / speed,
        "windageLoss": 0.008 / speed**3,
        "constantLoss": 0.0005,
    }
    return {
        key: m.let(f"{key}:typical", select(value > 0, value, rating.power * per_power[key]))
        for key, value in stated.items()
    }


def _by_coefficients(m: Equations, asked: Expr, loss: dict[str, Expr]) -> _Losses:
    speed = m.speed("shaft")
    spin = loss["constantLoss"] + abs(speed) * (loss["ironLoss"] + loss["windageLoss"] * speed**2)
    copper, inverter = (
        m.let("copper", loss["copperLoss"] * asked**2),
        m.let("inverter", loss["inverterLoss"] * abs(asked)),
    )
    linear = m.let("linearPower", asked * speed + inverter)
    working = m.let("working", linear + copper)

    def held_back(share: Expr) -> tuple[Expr, Expr]:
        """Solves copper · s² + linear · s = share · working."""
        power = share * working
        both = m.let("rootSum", abs(linear) + sqrt(maximum(linear**2 + 4 * copper * power, 0)))
        against = linear * power < 0  # braking so slowly that it takes power
        root = select(against, both, 2 * abs(power)) / maximum(select(against, 2 * copper, both), TINY)
        scale = m.let("scale", select(share < 1, root, 1))
        return scale, scale * (inverter + scale * copper)

    return spin, working, held_back


def _mapped(m: Equations, asked: Expr) -> _Losses:
    """It loses as much generating as motoring. Below the map, the loss at its edge falls to 0 only at rest."""
    grid, speed = m.grid("efficiencyMap"), m.speed("shaft")
    rpm = m.let("mapRpm", abs(speed) / RPM)
    slowest, lightest = grid[1][0] * RPM, grid[0][1]

    def loss(torque: Value, efficiency: Expr) -> Expr:
        power = maximum(torque * maximum(abs(speed), slowest), abs(speed) * lightest)
        return power * (1 / efficiency - 1)

    spin = m.let("idleLoss", loss(0, lookup(rpm, [(row[0], row[1]) for row in grid[1:]])))

    def power_at(name: str, torque: Expr) -> Expr:
        size = m.let(f"{name}:torque", abs(torque))
        return m.let(name, torque * speed + loss(size, lookup2d(rpm, size, grid)) - spin)

    working = power_at("working", asked)

    def held_back(share: Expr) -> tuple[Expr, Expr]:
        """The power is taken as linear on either side of a trial torque, which the last substep corrects."""
        correction = m.state("trialCorrection", 1)
        trial = m.let("trialScale", select(share < 1, minimum(share * correction.before, 1), 1))
        taken = power_at("trial", trial * asked) / select(working == 0, 1, working)
        taken = m.let("trialShare", select(share < 1, taken, 1))
        above = trial + (1 - trial) * (share - taken) / maximum(1 - taken, TINY)
        scale = m.let("scale", select(share < taken, trial * share / maximum(taken, TINY), above))
        correction.update = select(share > 0, scale / maximum(share, TINY), 1)
        return scale, share * working - scale * asked * speed

    return spin, working, held_back
