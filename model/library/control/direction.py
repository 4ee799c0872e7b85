"""When a drive may change between forwards and backwards."""

from sympy import Expr

from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import Value, clamp, select

#: rad/s at the gearbox output. Below this an automatic changes direction whenever it is asked to.
REVERSING_SPEED = 5
REVERSING_WHEEL_SPEED = 15  # rad/s at a wheel: the fastest at which reverse is taken against the motion


def may_turn(direction: Expr, speed: Expr, is_urgent: Value, wheel_speed: Expr) -> Expr:
    """Near rest or going that way already, it always may. If urgent, it takes drive at any speed, and reverse
    while only rolling."""
    is_safe = (direction > 0) | (wheel_speed < REVERSING_WHEEL_SPEED)
    return (direction * speed > -REVERSING_SPEED) | (is_urgent & is_safe)


def chosen_direction(m: Equations, request: Expr, speed: Expr, manual: bool, reversible: Value = 1) -> Expr:
    """1, 0 or −1, for a drive without a gearbox. `speed` is a wheel's.

    Unless `manual`, a request of 0 is drive, and it is 0 while the car runs too fast against the request.
    """
    backwards = select(reversible, -1, 0)
    if manual:
        return m.let("chosenDirection", clamp(request, backwards, 1))
    held = m.state("direction", select(m.parameter(interface.INITIAL_GEAR) < 0, backwards, 1), kind="mode")
    wanted = m.let("wantedDirection", select(request < 0, backwards, 1))
    turns = (wanted == held.before) | may_turn(wanted, speed, 1, speed)
    held.update = m.let("chosenDirection", select(turns, wanted, 0))
    return held.update
