"""How the sources on one node share out their power among its motors and loads, within the same substep.

Each load asks for a base power and a working power. The last source answers with the share of each that the
limits allow, and with the voltage that results. A load that draws its power at that voltage gets just that power.
A generator is served before a motor that regenerates, since its engine would run away, and the car has brakes.
"""

from collections.abc import Sequence

from sympy import Add, Expr, S

from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, Value, clamp, maximum, minimum, select
from halfshaft.model.language.parts import Part, PowerUnit
from halfshaft.model.library import totals
from halfshaft.model.library.control import blending
from halfshaft.model.library.electric.sources import Alone, Parallel, Source

_LEAST_VOLTAGE = 1e-3  # V, so that a dead bus gives no infinite current
_BROWN_OUT = 0.5  # of a bus's usual voltage. Below it a load is a resistance, so that the bus can recover

SIGNALS = (
    Signal("busVoltage", "What the bus will have in this substep", "V", via="terminal", adjacent=True),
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
CURRENT_SHARE = Signal("currentShare", "Of its current, what the batteries allow", via="terminal", adjacent=True, start=1)  # fmt: skip
LIMITER = Signal(
    "limiterDrop", "What holds it to its limits beside other batteries; the last of them gives it", "V"
)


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
    if is_foreseen(m):
        current = m.inject("terminal", -power / voltage)
    else:  # a load is a conductance, which cannot drive a weak bus through 0 V, and a generator gives way
        # An inductance, or a part that tells nothing, may keep it above what was foreseen, and a tester may reverse it.
        voltage = m.let("likelyVoltage", maximum(voltage, abs(m.voltage("terminal"))))
        conductance = m.let("conductance", abs(power) / voltage**2)
        surplus = conductance * (m.voltage("terminal") - voltage)
        current = m.torque("terminal", -power / voltage - surplus, conductance, exact=True)
    return -current * m.after(m.voltage("terminal"))


def is_foreseen(m: Equations) -> bool:
    """Whether a load's node has only batteries and loads that they answer, so that its voltage is known beforehand."""
    return all(
        _is_known(other) or any(each in other.component.signals for each in (*SIGNALS, CURRENT_SHARE))
        for other, _ in m.neighbours("terminal")
    )


def _has(other: Equations, *names: str) -> bool:
    return all(name in other.statement.published for name in names)


def _is_load(other: Equations) -> bool:
    return _has(other, "basePower") or _has(other, "fixedCurrent")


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
    return all(_is_known(other) or _is_load(other) for other, _ in m.neighbours("terminal"))


def has_machine(m: Equations) -> bool:
    return any(
        _has(other, "source", "resistance") and not _is_known(other) for other, _ in m.neighbours("terminal")
    )


def supply(m: Equations, reach: tuple[Expr, Expr], **offer: Expr) -> Expr:
    """A battery offers its `source`, `resistance`, and greatest currents `mostOut` and `mostIn`.

    `reach` is the currents out and in that would empty or fill it in this substep. Returns the voltage to take
    off its source, by which it keeps its limits beside other batteries.
    """
    for name, value in offer.items():
        m.publish(name, value)
    node = [m, *(other for other, _ in m.neighbours("terminal"))]
    batteries = [m, *filter(_is_known, node[1:])]
    if batteries[1:]:
        m.require(m["resistance"] > 0, "resistance", "must be above 0 in batteries that are in parallel")
    is_shared = bool(batteries[1:]) and is_controlled(m)
    if not all(Part(each).has("offer", "source") for each in batteries):
        return m.signal("limiterDrop", 0) if is_shared else S.Zero
    voltage = _share_out(m, "terminal", node, reach if is_controlled(m) and not is_shared else None)
    if not is_shared:
        return S.Zero
    drops = [_source(each).drop_at(voltage) for each in batteries]
    for other, drop in zip(batteries[1:], drops[1:], strict=True):
        if LIMITER in other.component.signals:
            m.drive(other.name, LIMITER.name, drop)
    return m.let("ownDrop", drops[0])


def complete(node: Sequence[tuple[Equations, str]]) -> None:
    """Once all have stated their equations: something else must hold the voltage of loads that have no battery."""
    parts = [m for m, _ in node]
    if any(map(_is_known, parts)) or not any(map(_is_load, parts)):
        return
    for m, flange in node:
        if (usual := m.statement.initial_speeds.get(m.port(flange), S.Zero)) is not S.Zero:
            m.publish("busVoltage", _BROWN_OUT * usual, flange)
            return
    for m, flange in node:
        if _has(m, "source", "resistance"):
            _share_out(m, flange, parts, None)
            return
    cause = "has nothing that holds its voltage; connect a battery, a dcMachine, or a part that states one with start_at"
    for m, flange in node:
        m.require(not (_has(m, "basePower") or all(map(_is_load, parts))), flange, cause)


def _source(m: Equations) -> Source:
    offer = {name: each.value for name, each in m.statement.published.items()}
    limits = (offer["mostOut"], offer["mostIn"]) if _has(m, "mostOut", "mostIn") else None
    return Source(offer["source"], offer["resistance"], limits)


def _share_out(m: Equations, flange: str, node: list[Equations], reach: tuple[Expr, Expr] | None) -> Expr:
    """Answers the loads, and returns the voltage that it foresees."""
    sources = [_source(each) for each in node if _has(each, "source", "resistance")]
    fixed, base, drawn, given = (
        totals.total(node, name) for name in ("fixedCurrent", "basePower", "drawnPower", "givenPower")
    )
    limits = [each.limits for each in sources if each.limits]
    if fixed is not S.Zero and len(limits) == len(sources):
        most_out, most_in = reach or (Add(*each) for each in zip(*limits, strict=True))
        asked, fixed = fixed, m.let("allowedCurrent", clamp(fixed, -most_in, most_out))
        m.publish("currentShare", select(fixed == asked, 1, fixed / select(asked == 0, 1, asked)), flange)
    together = Alone(sources[0], fixed) if limits and not sources[1:] else Parallel(m, sources, fixed)
    discharge = m.publish("dischargeLimit", maximum(together.most_given, 0))
    charge = m.publish("chargeLimit", maximum(together.most_taken, 0))

    units = [other for other in node if other.component.plays("powerUnit")]
    if 0 < len(generators := list(filter(_is_generator, units))) < len(units):
        generated = totals.total(generators, "givenPower") - totals.total(generators, "drawnPower")
        m.publish("regenRoom", (charge - generated) / (len(units) - len(generators)), flange)

    at_hand = discharge + given
    served = m.let("servedBase", minimum(base, at_hand))
    shares = {
        "baseShare": select(base > at_hand, at_hand / maximum(base, TINY), 1),
        "driveShare": clamp((at_hand - served) / maximum(drawn, TINY)),
        "regenShare": clamp((charge + served + drawn) / maximum(given, TINY)),
    }
    _, drive, regen = (m.publish(name, share, flange) for name, share in shares.items())
    voltage = together.voltage_under(served + drive * drawn - regen * given)
    if not all(_is_load(each) or _has(each, "source", "resistance") for each in node):
        voltage *= _BROWN_OUT  # so the loads go by the last voltage
    return m.publish("busVoltage", voltage, flange)
