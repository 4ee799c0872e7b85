"""Operations on CasADi's scalars. Its own operators first try each kind of matrix, and take eight times as long."""

from functools import partial

import casadi
from casadi import SX

plus, times, over, fmin, fmax, lt, eq, logic_and, logic_or, _or_zero = (
    partial(SX.binary, getattr(casadi, f"OP_{name}"))
    for name in ("ADD", "MUL", "DIV", "FMIN", "FMAX", "LT", "EQ", "AND", "OR", "IF_ELSE_ZERO")
)
fabs, floor, sqrt, logic_not = (
    partial(SX.unary, getattr(casadi, f"OP_{name}")) for name in ("FABS", "FLOOR", "SQRT", "NOT")
)


def if_else(condition: SX, chosen: SX | float, otherwise: SX | float) -> SX:
    return plus(_or_zero(condition, chosen), _or_zero(logic_not(condition), otherwise))
