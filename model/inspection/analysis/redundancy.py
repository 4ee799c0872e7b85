"""Which constraints say nothing new when they all stick at once."""

from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from halfshaft.model.inspection.analysis.mechanics import Mechanics


def redundant_constraints(numbers: Mechanics) -> dict[str, list[str]]:
    """Each with those that it follows from. The simplest, such as brakes, are taken as the independent ones."""
    rigid = sorted(
        (c for c in numbers.constraints if not c.yields), key=lambda c: (c.is_minor, len(c.jacobian))
    )
    if not rigid:
        return {}
    columns = DomainMatrix.from_Matrix(numbers.matrix([c.jacobian for c in rigid]).T).convert_to(QQ)
    reduced, pivots = columns.rref()
    weights = reduced.to_Matrix()
    found = {
        constraint.name: [rigid[pivot].name for row, pivot in enumerate(pivots) if weights[row, column] != 0]
        for column, constraint in enumerate(rigid)
        if column not in pivots
    }
    return {c.name: found[c.name] for c in numbers.constraints if c.name in found}
