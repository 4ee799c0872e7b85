"""How the batteries on one node share out their power among its motors and loads, within the same substep.

Each load asks for a base power and a working power. The last battery answers with the share of each that its
limits allow, and with the voltage that results. A load that draws its power at that voltage gets just that power.
A generator is served before a motor that regenerates, since its engine would run away, and the car has brakes.
"""

from sympy import Add, Expr, S

from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, Value, clamp, maximum, minimum, select
from halfshaft.model.language.parts import Part, PowerUnit
from halfshaft.model.library import totals
from halfshaft.model.library.control import blending
from halfshaft.model.library.electric.cell import voltage_under

_LEAST_VOLTAGE = 1e-3  # V, so that a dead bus gives no infinite current

SIGNALS = (
    Signal("busVoltage", "What the battery will have in this substep", "V", via="terminal", adjacent=True),
    Signal(
        "baseShare", "Of its standing load, what the battery allows", via="terminal", adjacent=True, start=1
    ),
)
MOTOR_SIGNALS = (
    *SIGNALS,
    Signal("driveShare", "Of the power that it asks for, what the battery allows", via="terminal", adjacent=True, start=1),
    Signal("regenShare", "Of the power that it would give, what the battery takes", via="terminal", adjacent=True, start=1),
    Signal("regenRoom", "What the battery can take from each motor, after the generators", "W", via="terminal", adjacent=True),
)  # fmt: skip


def ask(m: Equations, base: Value, working: Expr | None = None) -> tuple[Expr, Expr]:
    """The shares of the two powers that the load may draw. A negative working power is given, not drawn."""
    m.publish("basePower", base, "terminal")
    if working is None:
        return m.signal("baseShare", 1), S.One
    m.publish("drawnPower", maximum(working, 0), "terminal")
    m.publish("givenPower", maximum(-working, 0), "terminal")
    share = select(working > 0, m.signal("driveShare", 1), m.signal("regenShare", 1))
    return m.signal("baseShare", 1), m.let("workingShare", share)


def draw(m: Equations, power: Expr) -> Expr:
    """Returns the power as the substep solves it, which differs only where the voltage cannot be foreseen."""
    voltage = maximum(m.signal("busVoltage", m.voltage("terminal")), _LEAST_VOLTAGE)
    return -m.inject("terminal", -power / voltage) * m.after(m.voltage("terminal"))


def regeneration_room(m: Equations) -> Expr | None:
    """For a motor that shares its battery with a generator. It is negative if the motor must use up power."""
    others = [other for other, _ in m.neighbours("terminal")] if m.is_connected("terminal") else []
    yields = not _is_generator(m) and any(map(_is_generator, others))
    return m.signal("regenRoom", UNBOUNDED) if yields else None


def _is_generator(m: Equations) -> bool:
    """A motor that is nearer to an engine than to any wheel, and takes over no braking."""
    if not m.component.plays("powerUnit") or m.given(blending.KEY.key):
        return False
    for port in m.graph.beyond(m.port(PowerUnit(m).shaft)):
        other = m.other(port.component)
        if other.component.plays("wheel"):
            return False
        if other.component.plays("powerUnit") and PowerUnit(other).kind == "engine":
            return True
    return False


def _is_known(other: Equations) -> bool:
    """A store that supervises takes part in `supply`."""
    return other.component.plays("store") and other.component.supervises


def is_controlled(m: Equations) -> bool:
    """Whether all else on a battery's node says beforehand what it will draw."""
    return all(
        _is_known(other) or {"basePower", "fixedCurrent"} & other.statement.published.keys()
        for other, _ in m.neighbours("terminal")
    )


def supply(m: Equations, **offer: Expr) -> None:
    """A battery offers its `source`, `resistance`, and greatest currents `mostOut` and `mostIn`."""
    for name, value in offer.items():
        m.publish(name, value)
    others = [other for other, _ in m.neighbours("terminal")]
    batteries = [m, *(other for other in others if _is_known(other))]
    if not all(Part(each).has("offer", "source") for each in batteries):
        return
    source, resistance, most_out, most_in = _in_parallel(m, batteries)
    fixed, base, drawn, given = (
        totals.total(others, name) for name in ("fixedCurrent", "basePower", "drawnPower", "givenPower")
    )
    discharge = m.publish("dischargeLimit", maximum((most_out - fixed) * (source - resistance * most_out), 0))
    charge = m.publish("chargeLimit", maximum((most_in + fixed) * (source + resistance * most_in), 0))

    units = [other for other in others if other.component.plays("powerUnit")]
    if 0 < len(generators := list(filter(_is_generator, units))) < len(units):
        generated = totals.total(generators, "givenPower") - totals.total(generators, "drawnPower")
        m.publish("regenRoom", (charge - generated) / (len(units) - len(generators)), "terminal")

    at_hand = discharge + given
    served = m.let("servedBase", minimum(base, at_hand))
    shares = {
        "baseShare": select(base > at_hand, at_hand / maximum(base, TINY), 1),
        "driveShare": clamp((at_hand - served) / maximum(drawn, TINY)),
        "regenShare": clamp((charge + served + drawn) / maximum(given, TINY)),
    }
    _, drive, regen = (m.publish(name, share, "terminal") for name, share in shares.items())
    if is_controlled(m):
        power = served + drive * drawn - regen * given
        m.publish("busVoltage", voltage_under(power, source - resistance * fixed, resistance), "terminal")


def _in_parallel(m: Equations, batteries: list[Equations]) -> tuple[Expr, Expr, Expr, Expr]:
    """One battery that stands for all. It is at a limit as soon as any of them is."""
    offers = [
        tuple(each.statement.published[name].value for name in ("source", "resistance", "mostOut", "mostIn"))
        for each in batteries
    ]
    if len(offers) == 1:
        return offers[0]
    for each in batteries:
        each.require(
            each["resistance"] > 0, "resistance", "must be above 0 in batteries that are in parallel"
        )
    resistance = m.let("busResistance", 1 / Add(*(1 / r for _, r, _, _ in offers)))
    source = m.let("busSource", resistance * Add(*(e / r for e, r, _, _ in offers)))
    lowest = maximum(*(e - r * out for e, r, out, _ in offers))
    highest = minimum(*(e + r * into for e, r, _, into in offers))
    return (
        source,
        resistance,
        m.let("busOut", (source - lowest) / resistance),
        m.let("busIn", (highest - source) / resistance),
    )
