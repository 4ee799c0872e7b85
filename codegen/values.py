"""Reads a CasADi function's instructions as values, each with the C that works it out from earlier ones."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import casadi
from casadi import SX

CHOICE, BOTH, EITHER, NOT = "({0} ? {1} : {2})", "({0} && {1})", "({0} || {1})", "(!{0})"
COMPARISONS = {
    casadi.OP_LT: "({0} < {1})",
    casadi.OP_LE: "({0} <= {1})",
    casadi.OP_EQ: "({0} == {1})",
    casadi.OP_NE: "({0} != {1})",
}
SUM, DIFFERENCE = "({0} + {1})", "({0} - {1})"
_FORMS = COMPARISONS | {
    casadi.OP_ADD: SUM,
    casadi.OP_SUB: DIFFERENCE,
    casadi.OP_MUL: "({0} * {1})",
    casadi.OP_DIV: "({0} / {1})",
    casadi.OP_NEG: "(-{0})",
    casadi.OP_TWICE: "(2.0 * {0})",
    casadi.OP_INV: "(1.0 / {0})",
    casadi.OP_SQ: "({0} * {0})",
    casadi.OP_SQRT: "sqrt({0})",
    casadi.OP_FABS: "fabs({0})",
    casadi.OP_FLOOR: "floor({0})",
    # The library's fmin and fmax are calls; these are single instructions.
    casadi.OP_FMIN: "({0} < {1} ? {0} : {1})",
    casadi.OP_FMAX: "({0} > {1} ? {0} : {1})",
    casadi.OP_AND: BOTH,
    casadi.OP_OR: EITHER,
    casadi.OP_NOT: NOT,
}
_ZERO = 0  # the number of the value 0.0


class Value(NamedTuple):
    form: str  # C, with {0} for the first operand
    operands: tuple[int, ...] = ()  # the numbers of earlier values
    is_load: bool = False  # from an array. Any other value without operands is a number


class Array(NamedTuple):
    name: str
    first: str = ""  # C for where the part that is meant begins

    def __call__(self, index: int) -> str:
        return f"{self.name}[{self.first} + {index}]" if self.first else f"{self.name}[{index}]"


def indexed(index: SX, first: SX) -> SX:
    """The value `index` places after `first` in its array. CasADi has no such operation, so one that no kernel
    has a use for stands in for it."""
    return SX.binary(casadi.OP_ATAN2, index, first)


def values_of(
    function: casadi.Function, reads: Sequence[Array], writes: Sequence[Array]
) -> tuple[list[Value], dict[int, list[str]]]:
    """The values in CasADi's order, and the places where some are stored. Only a zero's sign may differ."""
    values = [Value("0.0")]
    stores: dict[int, list[str]] = defaultdict(list)
    held: dict[int, int] = {}  # the value in each of CasADi's registers, which it reuses
    for step in range(function.n_instructions()):
        code, sources, targets = (
            function.instruction_id(step),
            function.instruction_input(step),
            function.instruction_output(step),
        )
        if code == casadi.OP_OUTPUT:
            stores[held[sources[0]]].append(writes[targets[0]](targets[1]))
            continue
        if code == casadi.OP_INPUT:
            value = Value(reads[sources[0]](sources[1]), is_load=True)
        elif code == casadi.OP_CONST:
            value = Value(_literal(function.instruction_constant(step)))
        else:
            value = _operation(code, tuple([held[source] for source in sources]), values)
        held[targets[0]] = len(values)
        values.append(value)
    return values, dict(stores)


def _operation(code: int, operands: tuple[int, ...], values: Sequence[Value]) -> Value:
    if code == casadi.OP_IF_ELSE_ZERO:
        return Value(CHOICE, (*operands, _ZERO))
    if code == casadi.OP_ATAN2:
        return Value(f"(&{values[operands[1]].form})[(int){{0}}]", operands[:1])
    if code == casadi.OP_ADD:  # CasADi has `c ? a : b` only as the sum of two choices with 0
        first, second = values[operands[0]], values[operands[1]]
        if first.form == second.form == CHOICE and first.operands[2] == second.operands[2] == _ZERO:
            for (holds, chosen, _), (fails, otherwise, _) in ((first[1], second[1]), (second[1], first[1])):
                if values[fails] == Value(NOT, (holds,)):
                    return Value(CHOICE, (holds, chosen, otherwise))
    return Value(_FORMS[code], operands)


def _literal(number: float) -> str:
    text = repr(number) if math.isfinite(number) else repr(number).upper().replace("INF", "INFINITY")
    return f"({text})" if text.startswith("-") else text
