"""The first tenth of the pedal. A pedal that is linear in torque would only undo the drag there, and move nothing."""

from sympy import Expr

from halfshaft.model.base.variables import FOLLOW, Range
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, Value, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import Wheel

_FIRST_TOUCH = 0.03  # of the pedal, by which the whole crawl torque is there
_CRAWL_SHARE = 0.1  # of the full torque: a few times the rolling resistance, in any vehicle's first gear
_ENGINE_REACH = 0.5  # of the speed at which the car moves off: this far above it the pedal is linear again
_SLOWEST, _BY_PEDAL = 0.35, 5  # a motor's crawl ends at this, plus that times the pedal, times a walking pace

KEY = Number("crawlTorque", FOLLOW, "What 3 % of the pedal gives at a crawl; 0 for a linear pedal; follows 10 % of full torque in a car",
             "N.m", Range(0, may_follow=True), tunable=True)  # fmt: skip


def crawl_torque(m: Equations, full: Expr, *, is_a_cars: bool = True) -> Expr:
    """Needs `KEY`."""
    return m.following(KEY.key, _CRAWL_SHARE * full if is_a_cars else 0)


def is_under_a_foot(m: Equations) -> bool:
    """Whether the pedal works this power unit, and it drives wheels."""
    return "throttle" not in m.component.rewired and bool(Wheel.beyond(m, "shaft"))


def engine_crawl(crawl: Expr, pedal: Expr, speed_ratio: Expr, drag: Expr) -> Expr:
    """The combustion from which the pedal starts. `speed_ratio` is the speed over that at which the car moves off."""
    fade = clamp(1 - (speed_ratio - 1) / _ENGINE_REACH)
    return select(crawl > 0, clamp(pedal / _FIRST_TOUCH) * fade * (drag + crawl), 0)


def motor_crawl(
    crawl: Expr, pedal: Expr, speed: Expr, pace: Value, full: Expr, linear: Expr
) -> tuple[Expr, Expr]:
    """What to add to the `linear` pedal's torque, and how steeply that falls with speed. All are positive forwards.

    The torque falls to 0 at a speed that rises with the pedal, so the foot can place the car. `pace` scales it.
    """
    at_rest, end = (
        minimum(crawl + pedal * full / 2, full),
        maximum(pace * (_SLOWEST + _BY_PEDAL * pedal), TINY),
    )
    lacking = maximum(at_rest * (1 - maximum(speed, 0) / end) - linear, 0)
    share = select((crawl > 0) & (lacking > 0), clamp(pedal / _FIRST_TOUCH), 0)
    return share * lacking, share * at_rest / end
