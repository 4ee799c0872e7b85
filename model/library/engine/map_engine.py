from itertools import pairwise

from sympy import Expr, Rational, S

from halfshaft.model.base.variables import ANY, FRACTION, NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, all_of, lookup, maximum
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Number, Numbers, Table
from halfshaft.model.library.engine import combustion, pulses, size


class MapEngine(Component):
    """A combustion engine from a measured map of torque by speed and throttle, linear in both.

    The governor, the limiter and the controller's inputs are those of `combustionEngine`.
    """

    type = "mapEngine"
    role = "powerUnit"
    flanges = (Flange("shaft", "Crankshaft"),)
    parameters = (
        Table("torqueMap", REQUIRED, "Net torque, in columns from closed throttle to full", ("rpm", "N.m"), (NON_NEGATIVE, ANY), wide=True),
        Numbers("throttles", ABSENT, "Of each torque column; without it, evenly spaced from 0 to 1", "", FRACTION),
        Number("torqueScale", 1, "Factor on the torque that the fuel adds to the drag", "", NON_NEGATIVE, tunable=True),
        *combustion.PARAMETERS,
    )  # fmt: skip
    signals = combustion.SIGNALS

    def equations(self, m: Equations) -> None:
        crank = pulses.Crank(m)
        rpm = m.let("rpm", crank.speed / RPM)
        speeds, *stated = zip(*m.table("torqueMap"), strict=True)
        columns = [[size.scale(m) * torque for torque in column] for column in stated]
        torques = [
            m.let(f"column{number}", lookup(rpm, list(zip(speeds, column, strict=True))))
            for number, column in enumerate(columns, 1)
        ]
        closed, by_throttle = torques[0], list(zip(_throttles(m, len(torques)), torques, strict=False))

        drag = m.let("drag", maximum(-closed, 0))  # a closed throttle that still drives is burning fuel

        def fuelled(throttle: Expr) -> Expr:
            return m["torqueScale"] * (lookup(throttle, by_throttle) + drag)

        full = m.let("full", m["torqueScale"] * (torques[-1] + drag) - drag)
        shut, wide = (lookup(m["idleRpm"], list(zip(speeds, columns[end], strict=True))) for end in (0, -1))
        combustion.run_engine(m, crank, full, drag, m["torqueScale"] * wide, maximum(-shut, 0), fuelled)


def _throttles(m: Equations, count: int) -> list[Expr]:
    m.require(count > 1, "torqueMap", "needs two torques or more in a row: [rpm, closed, ..., full]")
    if not m.given("throttles"):
        return [S.Zero, *(Rational(number, count - 1) for number in range(1, count))]
    throttles = m.numbers("throttles")
    m.require(len(throttles) == count, "throttles", f"must have {count} entries, one for each torque column")
    rising = (low < high for low, high in pairwise(throttles))
    m.require(all_of(throttles[0] == 0, *rising, throttles[-1] == 1), "throttles", "must rise from 0 to 1")
    return throttles
