"""Holds a box's formulas, which its controller works from, to the matrices of the whole drivetrain.

The formulas come from the null space of the gear sets alone. Each function yields its faults.
"""

from collections.abc import Iterator

from sympy import Add, Expr, S, cancel

from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.inspection.analysis.boxes import Box
from halfshaft.model.inspection.analysis.formulas import gear_name
from halfshaft.model.inspection.analysis.locks import Span, along, motions
from halfshaft.model.inspection.analysis.mechanics import Mechanics, Vector
from halfshaft.model.inspection.analysis.notation import Notation
from halfshaft.model.inspection.proof.algebra import is_zero


def wrong_motions(box: Box, notation: Notation) -> Iterator[str]:
    """In every motion that the closed rows of J allow, each speed must be its factor times the input's."""
    model, form = notation.points.model, notation.general
    symbols = Mechanics(model, form)
    start, end = (symbols.speed(symbols.shaft_of[port]) for port in box.ends)
    for number, gear in box.gears.items():
        numbers = Mechanics(model, notation.numeric(number))
        rows, values = (
            [*_mounts(each), *(_slip(each, name) for name in gear.torque_factors)]
            for each in (symbols, numbers)
        )
        allowed = motions(rows, values, len(symbols.coordinates), cancel)
        claims: dict[str, tuple[Vector, Expr]] = {"ratio": (end, 1 / gear.ratio)}
        claims |= {
            f"slip of {name}": (_slip(symbols, name), each) for name, each in gear.slip_factors.items()
        }
        for what, (speed, factor) in claims.items():
            if not all(is_zero(along(speed, m) - form(factor) * along(start, m)) for m in allowed):
                yield f"in {gear_name(number)} of {box.name}, the {what} does not"

        turning = numbers.speed(numbers.shaft_of[box.ends[0]])
        motion = next((m for m in motions(values, values, len(numbers.coordinates)) if along(turning, m)), {})
        energy = Add(
            *(
                numbers.form(inertia) * along(numbers.speed(shaft), motion) ** 2
                for shaft, inertia in box.inertias
                if shaft in gear.speeds
            )
        )
        if (
            not motion
            or energy != Add(*map(numbers.form, box.reflected(number))) * along(turning, motion) ** 2
        ):
            yield f"in {gear_name(number)} of {box.name}, the inertia does not"


def wrong_torques(box: Box, notation: Notation) -> Iterator[str]:
    """By virtual work: the input's torque, the load and the closed elements do none in any motion at all.

    Housings are at rest in it, since they take the reaction.
    """
    form = notation.general
    symbols = Mechanics(notation.points.model, form)
    start, end = (symbols.speed(symbols.shaft_of[port]) for port in box.ends)
    for number, gear in box.gears.items():
        held = ((form(factor), _slip(symbols, name)) for name, factor in gear.torque_factors.items())
        works = weighted_sum([(S.One, start), (-form(gear.ratio), end), *held])
        for i, work in Span(_mounts(symbols)).remainder(works).items():
            if not is_zero(work):
                yield f"in {gear_name(number)} of {box.name}, a torque is left on {symbols.coordinates[i]}"


def _mounts(mechanics: Mechanics) -> list[Vector]:
    return [mechanics.speed(shaft) for shaft in sorted(mechanics.model.graph.housings)]


def _slip(mechanics: Mechanics, element: str) -> Vector:
    return mechanics.named[mechanics.model.statements[element].rows[0].name].jacobian
