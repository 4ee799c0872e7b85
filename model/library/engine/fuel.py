"""What an engine burns, by a Willans line or a map. The fuel never changes the motion."""

from sympy import Expr, S

from halfshaft.model.base.variables import ANY, FOLLOW, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, clamp, lookup2d, maximum, minimum, select
from halfshaft.model.language.parameters import ABSENT, Grid, Number
from halfshaft.model.library.engine import size

_CUTOFF = 1.5  # times idle
_IDLE_PER_LITRE = 7e-5  # kg/s, of a petrol engine; it includes the accessories
_CLOSED = 0.01  # of the drag at idle: less combustion counts as none, since a lag never quite reaches 0

_WILLANS = (
    Number("indicatedEfficiency", ABSENT, "Combustion's work over the fuel's energy; gives a Willans line", "", Range(0.01, 1), tunable=True),
    Number("idleFuelRate", ABSENT, "At idle with no load; what the drag does not explain is burnt at all speeds", "kg/s", NON_NEGATIVE, tunable=True),
    Number("fullLoadPenalty", 0, "Share of extra fuel at full load; it grows with the load squared", "", NON_NEGATIVE, tunable=True),
)  # fmt: skip
_ANY_LAW = (
    Number("cutoffRpm", FOLLOW, "Above this a closed throttle burns nothing; follows 1.5 × idleRpm", "rpm", Range(0, may_follow=True), tunable=True),
    Number("heatingValue", 43e6, "The fuel's lower heating value; petrol's", "J/kg", POSITIVE),
    Number("fuelDensity", 745, "For litres and gallons; diesel has 835", "kg/m3", POSITIVE),
    Number("carbonDioxide", 3.17, "Mass of CO₂ for each mass of fuel", "", NON_NEGATIVE),
)  # fmt: skip
KEYS = (
    *_WILLANS,
    Grid("fuelMap", ABSENT, "By speed and net torque, in place of the Willans line", ("rpm", "N.m", "kg/s"), (NON_NEGATIVE, ANY, NON_NEGATIVE)),
    *_ANY_LAW,
)  # fmt: skip


def burn_fuel(
    m: Equations,
    *,
    firing: Expr,
    given: Expr,
    ripple: Expr,
    wasted: Expr,
    full: Expr,
    drag: Expr,
    idle_drag: Expr,
    richness: Expr,
) -> Expr:
    """Needs `KEYS`. Combustion gives the torque `given`, and takes fuel for `wasted` too. `full` is net.

    `ripple` is what pulses add to that, and `richness` a factor on the fuel. Returns the fuel's power that does no work.
    """
    _check_keys(m)
    if not burns(m):
        return S.Zero
    speed, torque = m.let("meanSpeed", m.mean_speed("shaft")), m.let("fuelled", given + wasted)
    if m.given("fuelMap"):
        scale = size.scale(m)
        loaded, idling = (scale * rate for rate in _mapped(m, speed, torque / scale, drag / scale))
    else:
        loaded, idling = _willans(m, speed, torque, full + drag, idle_drag)
    is_slow = speed < m.following("cutoffRpm", _CUTOFF * m["idleRpm"]) * RPM
    least = select(is_slow, select(firing, idling, 0), 0)
    rate = m.let("fuelRate", richness * maximum(select(torque > _CLOSED * idle_drag, loaded, 0), least))

    used, heat = m.state("fuelUsed", 0, "kg", "counter"), m.state("combustionLoss", 0, "J", "counter")
    m.der(used, rate)
    lost = rate * m["heatingValue"] - (given + ripple) * speed
    m.der(heat, lost)
    m.output("fuelRate", rate, "kg/s", "Mean over the last substep")
    m.output("fuelUsed", used.after, "kg", "Since the start")
    m.output("combustionLoss", heat.after, "J", "The fuel's energy that went to the exhaust and the coolant")
    m.fact("fuel", "map" if m.given("fuelMap") else "willans")
    return lost


def burns(m: Equations) -> bool:
    return m.given("indicatedEfficiency") or m.given("fuelMap")


def _check_keys(m: Equations) -> None:
    for key in (each.key for each in _WILLANS if m.given(each.key)):
        m.require(not m.given("fuelMap"), key, "belongs to the Willans line; give that or fuelMap, not both")
        m.require(m.given("indicatedEfficiency"), key, "needs indicatedEfficiency")
    for key in (each.key for each in _ANY_LAW if m.given(each.key)):
        m.require(burns(m), key, "needs indicatedEfficiency or fuelMap")


def _willans(m: Equations, speed: Expr, torque: Expr, full: Expr, idle_drag: Expr) -> tuple[Expr, Expr]:
    """The rate at this load, and that at idle."""
    per_work = m.let("fuelPerWork", 1 / (m["indicatedEfficiency"] * m["heatingValue"]))
    rate, idling = per_work * torque * speed, m.let("dragFuel", per_work * idle_drag * m["idleRpm"] * RPM)
    if m.given("fullLoadPenalty"):
        rate *= 1 + m["fullLoadPenalty"] * minimum(torque / maximum(full, TINY), 1) ** 2
    if m.given("idleFuelRate"):
        idle_rate = size.scale(m) * m["idleFuelRate"]
        m.advise(
            idle_rate >= idling,
            "idleFuelRate",
            "is less than the drag at idle takes, so it counts as that; lower the drag or raise it",
        )
    elif m.given("displacement"):
        idle_rate = _IDLE_PER_LITRE * m["displacement"] / size.LITRE
    else:
        return rate, idling
    extra = m.let("extraFuel", maximum(idle_rate - idling, 0))
    return rate + extra, idling + extra


def _mapped(m: Equations, speed: Expr, torque: Expr, drag: Expr) -> tuple[Expr, Expr]:
    """Below the map the fuel falls to 0 at rest and at the drag, and above it the efficiency is kept."""
    grid = m.grid("fuelMap")
    rpm, net = m.let("mapRpm", speed / RPM), m.let("mapTorque", torque - drag)
    slowest, fastest, lightest, heaviest = grid[1][0], grid[-1][0], grid[0][1], grid[0][-1]

    def by_speed(at: Expr) -> Expr:
        return at / maximum(clamp(at, slowest, fastest), TINY)

    edge = m.let("mapEdge", clamp(net, lightest, heaviest))
    by_load = select(edge == net, 1, torque / maximum(edge + drag, TINY))
    idling = m.let("idleFuel", lookup2d(m["idleRpm"], 0, grid) * by_speed(m["idleRpm"]))
    return lookup2d(rpm, net, grid) * by_speed(rpm) * by_load, idling
