"""How a drive without a gearbox chooses between forwards and backwards."""

from sympy import Expr

from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, clamp, greater, less, select

#: rad/s at the gearbox output. An automatic changes direction only below this.
REVERSING_SPEED = 5


def may_turn(direction: Expr, speed: Expr) -> Expr:
    """Whether a shaft is slow enough, or already going that way."""
    return greater(direction * speed, -REVERSING_SPEED)


def chosen_direction(m: Equations, request: Expr, speed: Expr, manual: bool, reversible: Value = 1) -> Expr:
    """1, 0 or −1. Unless `manual`, a request of 0 is drive, and the drive reverses only near rest."""
    initial = m.parameter(interface.INITIAL_GEAR)
    backwards = select(reversible, -1, 0)
    if manual:
        return m.let("chosenDirection", clamp(request, backwards, 1))
    held = m.state("direction", select(less(initial, 0), backwards, 1))
    wanted = m.let("wantedDirection", select(less(request, 0), backwards, 1))
    held.update = m.let("chosenDirection", select(may_turn(wanted, speed), wanted, held.before))
    return held.update
