from typing import Any

from sympy import Expr, Rational, pi

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, cos, floor, lookup, maximum, sin, sqrt
from halfshaft.model.language.parameters import ABSENT, REQUIRED, BadValueError, Flag, Number, Table
from halfshaft.model.library.engine.slider_crank import SliderCrank

_DEGREE = pi / 180
_TOP_ORDER = 12  # a pressure trace has little above it
_TOP_PISTON_SPEED = 20  # m/s, as a mean: few engines pass it, so it gives the top speed
_WIDEST_GAP = 180  # degrees that a trace may leave out between its end and its start
_LEAST_PEAK = 30_000  # Pa. A peak below this is a number in bar, psi, kPa or MPa
_NEAR_DEAD_CENTRE = 90  # degrees within which a trace peaks
_MEAN_SPEED_LAG = 0.05  # s; about a cycle
_MOST_ROWS = 14_401  # a row for each twentieth of a degree
_KEPT_ROWS, _TOLERANCE = 160, 3e-4  # of a longer trace, and of its peak
_SMOOTHED = 4  # degrees over which a noisy trace is averaged, to choose its rows


class _Trace(Table):
    def check(self, value: object) -> list[list[float]]:
        rows: list[list[float]] = super().check(value)
        if 0 < (peak := max(pressure for _, pressure in rows)) < _LEAST_PEAK:
            raise BadValueError(f"peaks at {peak:g} Pa; give it in Pa, or name the unit in a file's heading")
        rows = _fired_at_360(rows)
        return _thinned(rows) if len(rows) > _KEPT_ROWS else rows


def _fired_at_360(rows: list[list[float]]) -> list[list[float]]:
    """Indicating systems count from firing dead centre, as in −360° to 360°."""
    first, last, highest = rows[0][0], rows[-1][0], max(rows, key=lambda row: row[1])[0]
    if first >= 0 or abs(highest) > _NEAR_DEAD_CENTRE or last - first > 720:
        return rows
    moved = {round(angle + 360 - 720 * (angle > 360), 6): pressure for angle, pressure in rows}
    return [list(row) for row in sorted(moved.items())]


def _thinned(rows: list[list[float]]) -> list[list[float]]:
    """Each row is a branch in the FMU. Those are kept that the line through the others misses by most."""
    import numpy as np
    from scipy.interpolate import make_lsq_spline
    from scipy.ndimage import uniform_filter1d

    angles, pressures = np.transpose(rows)

    def corners(line: Any) -> list[int]:
        kept = [0, len(rows) - 1]
        while len(kept) < _KEPT_ROWS:
            misses = abs(line - np.interp(angles, angles[kept], line[kept]))
            if misses.max() <= _TOLERANCE * line.max():
                break
            kept = sorted([*kept, int(misses.argmax())])
        return kept

    if len(kept := corners(pressures)) < _KEPT_ROWS:
        return [rows[index] for index in kept]
    # Those are the spikes of its noise. A least-squares line keeps the orders of all the rows.
    kept = corners(uniform_filter1d(pressures, max(1, len(rows) * _SMOOTHED // 720)))
    fitted = make_lsq_spline(angles, pressures, angles[[0, *kept, -1]], k=1)
    return [[rows[index][0], float(fitted(angles[index]))] for index in kept]


class Cylinder(Component):
    """A piston on a crank throw: the gas torque from a pressure trace, and the reciprocating mass.

    With x the piston's travel, the gas gives pressure · area · dx/dθ, and the mass adds m·(dx/dθ)² to the
    inertia. Leave that share out of the throw's own inertia. The crank starts at 0°.
    """

    type = "cylinder"
    flanges = (Flange("crank", "The crank throw"),)
    parameters = (
        Number("bore", REQUIRED, "The piston's diameter", "m", POSITIVE),
        Number("stroke", REQUIRED, "Twice the crank's radius", "m", POSITIVE),
        Number("rodLength", REQUIRED, "Between the connecting rod's centres", "m", POSITIVE),
        Number("reciprocatingMass", 0, "The piston, its pin, and the rod's small end", "kg", NON_NEGATIVE),
        Number("firingAngleDeg", 0, "How much later it fires than a cylinder at 0", "deg"),
        _Trace("pressure", ABSENT, "Above the crankcase, with firing dead centre at 360, or at 0 if it starts below 0; without it, none",
               ("deg", "Pa"), (Range(-360, 720), Range(-2e5)), most_rows=_MOST_ROWS),
        _Trace("peakPressure", ABSENT, "By speed: the trace is scaled to this peak", ("rpm", "Pa"), (NON_NEGATIVE, NON_NEGATIVE)),
        Number("pressureScale", 1, "Factor on the pressure", "", NON_NEGATIVE, tunable=True),
        Flag("twoStroke", False, "It fires in every turn, and its trace covers any 360°"),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        m.require(m["rodLength"] > m["stroke"] / 2, "rodLength", "must be above half the stroke")
        m.require(m.given("pressure") or not m.given("peakPressure"), "peakPressure", "needs pressure")
        turns, speed = 1 if m.option("twoStroke") else 2, m.speed("crank")
        angle, late = m.angle("angle", "crank", 2 * pi * turns), m["firingAngleDeg"] * _DEGREE
        middle = m.let("middle", m.midway(angle, speed) - late)
        lever, area = _lever(m, middle), pi * m["bore"] ** 2 / 4
        pressure = m.let("gas", _pressure(m, middle / _DEGREE, 360 * turns) if m.given("pressure") else 0)
        gas = m.pulsate(
            "crank",
            angle,
            pressure * area * lever,
            order=Rational(1, turns),
            harmonics=_TOP_ORDER * turns,
            fastest=_TOP_ORDER * pi * _TOP_PISTON_SPEED / m["stroke"],
            besides=-m["reciprocatingMass"] * lever * lever.diff(middle) * speed**2,
        )
        shaking = _reciprocate(m, angle.before - late, -late)
        m.output("angle", angle.after, "rad", "Of the crank, within a cycle")
        m.output("speed", m.speed_after("crank"), "rad/s", "Of the crank")
        m.output("gasPressure", pressure, "Pa", "In the middle of the last substep")
        m.output("gasTorque", gas, "N.m", "The part of torque that the gas gives")
        m.output("torque", gas + shaking, "N.m", "What the rod applies to the crank")


def _lever(m: Equations, angle: Expr) -> Expr:
    """dx/dθ, at an angle from dead centre."""
    ratio = m["stroke"] / (2 * m["rodLength"])
    return (
        m["stroke"]
        / 2
        * SliderCrank(sin(angle), cos(angle), ratio, sqrt(1 - (ratio * sin(angle)) ** 2)).lever
    )


def _pressure(m: Equations, degrees: Expr, cycle: int) -> Expr:
    points = m.points("pressure")
    (first, start), (last, _) = points[0], points[-1]
    rule = f"must cover one cycle of {cycle}°, from its first row to its last"
    if points[1:]:
        m.require(
            (last - first >= cycle - _WIDEST_GAP * cycle / 720) & (last - first <= cycle), "pressure", rule
        )
    peak = m.let("tracePeak", _greatest([pressure for _, pressure in points]))
    firing = 360 - cycle * floor((360 - first) / cycle)
    remark = "is under a fifth of its peak at 360°; shift it so that firing dead centre lies there"
    m.advise(5 * lookup(firing, points) >= peak, "pressure", remark)
    within = m.let("cycleDeg", degrees - cycle * floor((degrees - first) / cycle))
    # The trace closes on itself. Where its last row already does so, the added one is never reached.
    closed = [*points, (maximum(first + cycle, last + 1e-6), start)]
    scale = m["pressureScale"]
    if m.given("peakPressure"):
        # At the speed of the instant, the curve's slope would act as a damper.
        mean = m.lag("meanSpeed", m.speed("crank"), _MEAN_SPEED_LAG, unit="rad/s")
        scale *= lookup(mean.before / RPM, m.points("peakPressure")) / maximum(peak, TINY)
    return scale * lookup(within, closed)


def _greatest(values: list[Expr]) -> Expr:
    """By halves, since a chain would be too deep for SymPy."""
    half = len(values) // 2
    return maximum(_greatest(values[:half]), _greatest(values[half:])) if half else values[0]


def _reciprocate(m: Equations, angle: Expr, initial: Expr) -> Expr:
    """The torque that changes the piston's energy J·ω²/2 from its value before the substep to that after.

    That is −J·dω/dt − dJ/dθ·ω²/2 in the middle of the substep, to second order. It gives the torque.
    """
    mass, radius, speed = m["reciprocatingMass"], m["stroke"] / 2, m.speed("crank")
    inertia = m.state("inertia", mass * _lever(m, initial) ** 2, "kg.m2")
    reached = m.let("reached", angle + m.step * speed)
    after = inertia.update = m.let("inertiaReached", mass * _lever(m, reached) ** 2)
    weight = m.let("inertiaWeight", maximum(3 * after + inertia.before, TINY))
    row = m.row(
        "piston",
        speed,
        compliance=4 * m.step / weight,
        bias=-speed * (after + 3 * inertia.before) / weight,
        inertia=mass * radius**2 / (1 + sqrt(1 - (radius / m["rodLength"]) ** 2)),  # the mean over a turn
    )
    # It has no loss. What is left of third order shows in the energy account's residual.
    energy = m.let("pistonEnergy", after * m.speed_after("crank") ** 2 / 2)
    m.stores(energy + m.step * row.torque * m.mean_speed("crank"), energy)
    return row.torque
