"""From a system to the QP of its substep."""

from collections.abc import Mapping, Sequence

from casadi import SX
from sympy import Add, Expr, S

from halfshaft.codegen import qp
from halfshaft.codegen.ordering import cheapest_order
from halfshaft.codegen.staging import Slots, Stage, Stages, Translation
from halfshaft.model import system as symbols
from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.language.functions import clamp
from halfshaft.model.system import System

# Added to the diagonal, relative to its rigid part, so that dependent rows share their load. It acts on a round's
# correction rather than on the torque, so the speed that it lets through is gone in the next round.
_REGULARISATION = 1e-10
# s. In a longer substep it keeps its size, or that speed would pass the tolerance and cost a second round,
_USUAL_STEP = 0.001
_LEAST_SHARE = 0.05  # until it is this share of the above, which is still far above the diagonal's rounding


def pose(
    system: System, start: Translation, stages: Stages, matrix: Slots, vector: Slots, sides: Sequence[SX]
) -> qp.Problem:
    """`matrix` gets all that the kept factors depend on, so they stand for as long as it does. `vector` gets the rest."""
    passed = vector.holding

    def watched(expression: Expr) -> SX:
        value = start(expression)
        return value if stages.of(expression) <= Stage.CONSTANT else matrix.copying(value)

    def translated(terms: Mapping[int, Expr]) -> dict[int, SX]:
        return {shaft: start(weight) for shaft, weight in terms.items()}

    def weights(terms: Mapping[int, Expr]) -> dict[int, SX]:
        return {shaft: watched(weight) for shaft, weight in terms.items()}

    count = len(system.speeds)
    chain = {i: translated(shaft.terms) for i, shaft in enumerate(system.shafts) if i >= count}
    felt = qp.reflect(chain, {i: start(shaft.torque) for i, shaft in enumerate(system.shafts)})
    mobilities = [symbols.STEP / speed.inertia for speed in system.speeds]
    sums, terms = _without_multiples(system)
    varying = [i for i, row in enumerate(system.constraints) if stages.of(row.compliance) == Stage.START]
    visits, late = cheapest_order(count, sums, terms, varying)
    for row, slip in late.items():
        sums[slip], terms[row] = terms[row], {slip: S.One}
    rows = [
        qp.BoundedTorque(
            terms=weights(terms[index]),
            compliance=passed(start(row.compliance)) if index in late else watched(row.compliance),
            error=passed(start(Add(*(w * system.shafts[i].speed for i, w in row.terms.items()), row.bias))),
            lower=-passed(start(row.upper)) if row.lower == -row.upper else passed(start(row.lower)),
            upper=passed(start(row.upper)),
            side=sides[index],
        )
        for index, row in enumerate(system.constraints)
    ]
    return qp.Problem(
        gains=[passed(start(mobility) * felt[i]) for i, mobility in enumerate(mobilities)],
        mobilities=[watched(mobility) for mobility in mobilities],
        sums={shaft: weights(each) for shaft, each in sums.items()},
        rows=rows,
        visits=visits,
        late=late,
        regularisation=start(_REGULARISATION * clamp(_USUAL_STEP / symbols.STEP, _LEAST_SHARE)),
    )


def _without_multiples(system: System) -> tuple[dict[int, dict[int, Expr]], list[dict[int, Expr]]]:
    """The shafts that the rows rest on, and the rows' terms. A plain multiple of a shaft gives way to it."""
    count = len(system.speeds)
    needed = {shaft for row in system.constraints for shaft in row.terms}
    for shaft in reversed(range(count, len(system.shafts))):
        if shaft in needed:
            needed |= system.shafts[shaft].terms.keys()
    stands_for = {shaft: {shaft: S.One} for shaft in needed}

    def resolved(terms: Mapping[int, Expr]) -> dict[int, Expr]:
        return weighted_sum((weight, stands_for[shaft]) for shaft, weight in terms.items())

    sums: dict[int, dict[int, Expr]] = {}
    for shaft in sorted(needed - set(range(count))):
        terms = resolved(system.shafts[shaft].terms)
        (sums if len(terms) > 1 else stands_for)[shaft] = terms
    return sums, [resolved(row.terms) for row in system.constraints]
