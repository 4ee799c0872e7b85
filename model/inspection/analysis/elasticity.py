"""The springs and dampers among the rows, of which the stiffness and damping matrices are sums."""

from dataclasses import dataclass

from sympy import Add, Expr, S

from halfshaft.model.base.definitions import reached_from
from halfshaft.model.inspection.analysis.inertia import Gear
from halfshaft.model.inspection.analysis.mechanics import WrittenRow
from halfshaft.model.inspection.analysis.point import Point
from halfshaft.model.system import CAUTIOUS, STEP

_TWIST = 100.0  # rad: beyond any play, so that a backlash is in contact
_NO_DAMPING = 1e-9  # N·m·s/rad: less only keeps a compliance finite


@dataclass(frozen=True)
class Spring:
    constraint: WrittenRow
    stiffness: float
    damping: float
    #: The same, in the parameters.
    stiffness_formula: Expr
    damping_formula: Expr
    loss_factor: float


def springs(gear: Gear) -> list[Spring]:
    """The rows whose torque grows with a state that stores energy. Play is taken up, but no stiffer stage."""
    points, found = gear.notation.points, []
    for constraint in (each for each in gear.numbers.constraints if each.yields):
        row, statement = constraint.row, points.model.statements[constraint.component]
        stored = reached_from((before for before, _ in statement.stored_energy), statement.definitions)
        twists = [state.before for state in statement.states if state.before in stored]
        if not twists:
            continue
        # With no step and the damped form, the row reads: torque = -(slip + bias) / compliance.
        near, far = (
            Point(points, gear.number, given={STEP: 0, CAUTIOUS: 1, **dict.fromkeys(twists, twist)})
            for twist in (_TWIST, _TWIST + 1)
        )
        compliance = near.number(row.compliance)
        torque, more = (-point.number(row.bias) / compliance for point in (near, far))
        bound = row.upper if torque > 0 else row.lower
        if more != torque and points(gear.number).number(bound):
            pull = near.formula(row.bias, keep=twists) / near.formula(row.compliance)
            stiffness = Add(*map(pull.diff, twists)) * (1 if more < torque else -1)
            damping = _damping(near, constraint)
            lost = sum(near.number(each.loss_factor) for each in statement.vibrations if each.row is row)
            found.append(Spring(constraint, abs(more - torque), 1 / compliance, stiffness, damping, lost))
    centred = {spring.constraint.component for spring in found if _acts_both_ways(spring)}
    return [
        spring for spring in found if _acts_both_ways(spring) or spring.constraint.component not in centred
    ]


def dampers(gear: Gear) -> list[tuple[WrittenRow, Expr | None]]:
    """The other rows that yield, each with its torque over its slip; None where that changes with a speed."""
    points, found = gear.notation.points, list[tuple[WrittenRow, Expr | None]]()
    for constraint in (each for each in gear.numbers.constraints if each.yields and each.row.bias == 0):
        if reached_from([constraint.row.compliance], points.definitions) & points.ports.keys():
            found.append((constraint, None))
        elif gear.locks.is_closed(constraint):
            found.append((constraint, _damping(points(gear.number), constraint)))
    return found


def _damping(point: Point, constraint: WrittenRow) -> Expr:
    compliance = constraint.row.compliance
    return 1 / point.formula(compliance) if 0 < point.number(compliance) < 1 / _NO_DAMPING else S.Zero


def _acts_both_ways(spring: Spring) -> bool:
    return bool(spring.constraint.row.lower != 0 and spring.constraint.row.upper != 0)
