"""Elementary functions from + − × ÷, a root, floor and choices, since a library's differ between platforms.

`ops` is the arithmetic that they are written in, with `if_else`, `floor`, `fabs` and `sqrt` as CasADi has
them. Each is within a few units in the last place, and hands NaN on.
"""

import math
from collections.abc import Sequence
from typing import Any

# π and ln 2 in parts, of which a whole multiple is exact.
_PI = (3.1415926218032837, 3.1786509424591713e-08, 1.2246467991473532e-16)
_LN2 = (0.6931471803691238, 1.9082149292705877e-10)
_DOUBLINGS = [2**power for power in range(9, -1, -1)]
# Where exp leaves the normal numbers.
_EXP_RANGE = 708.0
_HUGE = 1e300


def _polynomial(x: Any, coefficients: Sequence[float]) -> Any:
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = total * x + coefficient
    return total


def _sine_from(ops: Any, x: Any, half_turns: Any, odd: Any) -> Any:
    for part in _PI:
        x = x - half_turns * part
    near = x * _polynomial(x * x, [(-1) ** n / math.factorial(2 * n + 1) for n in range(11)])
    return ops.if_else(odd - 2 * ops.floor(odd / 2), -near, near)


def sin(ops: Any, x: Any) -> Any:
    whole = ops.floor(x / math.pi + 0.5)
    return _sine_from(ops, x, whole, whole)


def cos(ops: Any, x: Any) -> Any:
    whole = ops.floor(x / math.pi)
    return _sine_from(ops, x, whole + 0.5, whole + 1)


def _exp_less_one(small: Any) -> Any:
    return small * _polynomial(small, [1 / math.factorial(n) for n in range(1, 15)])


def exp(ops: Any, x: Any) -> Any:
    doublings = ops.floor(x / math.log(2) + 0.5)
    near = 1 + _exp_less_one(x - doublings * _LN2[0] - doublings * _LN2[1])
    left, scale = ops.fabs(doublings), 1
    for count in _DOUBLINGS:
        scale = scale * ops.if_else(left < count, 1, 2.0**count)
        left = ops.if_else(left < count, left, left - count)
    value = ops.if_else(x < 0, near / scale, near * scale)
    return ops.if_else(x < -_EXP_RANGE, 0, ops.if_else(x > _EXP_RANGE, math.exp(_EXP_RANGE), value))


def log(ops: Any, x: Any) -> Any:
    """Hugely negative at 0, and NaN below."""
    near, doublings = x, 0
    for count in _DOUBLINGS:
        above, below = near > 2.0 ** (count - 0.5), near < 2.0 ** (0.5 - count)
        near = near * ops.if_else(above, 2.0**-count, ops.if_else(below, 2.0**count, 1))
        doublings = doublings + count * (above - below)
    z = (near - 1) / (near + 1)
    rest = 2 * z * _polynomial(z * z, [1 / (2 * n + 1) for n in range(11)])
    return ops.if_else(x > 0, doublings * _LN2[0] + (doublings * _LN2[1] + rest), ops.sqrt(x) - _HUGE)


def power(ops: Any, base: Any, exponent: Any) -> Any:
    return exp(ops, exponent * log(ops, base))


def tanh(ops: Any, x: Any) -> Any:
    # e^(2x) − 1 from a small argument, by doubling: no digits cancel near 0.
    size = ops.fabs(x)
    grown = _exp_less_one(ops.if_else(size > 20, 20, size) / 64)
    for _ in range(7):
        grown = grown * (grown + 2)
    return ops.if_else(x < 0, -1, 1) * grown / (grown + 2)


def atan(ops: Any, x: Any) -> Any:
    steep = ops.fabs(x) > 1
    slope = ops.if_else(steep, -1 / x, x)
    for _ in range(2):
        slope = slope / (1 + ops.sqrt(1 + slope * slope))  # halves the angle
    angle = 4 * slope * _polynomial(slope * slope, [(-1) ** n / (2 * n + 1) for n in range(12)])
    return angle + ops.if_else(steep, ops.if_else(x < 0, -math.pi / 2, math.pi / 2), 0)
