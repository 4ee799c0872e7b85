"""The C of a CasADi function gives CasADi's own values, and skips what a choice does not need."""

import ctypes
import operator
import random
import re

import casadi
import numpy as np
import pytest
from casadi import SX

from halfshaft.codegen.resting import Resting
from halfshaft.codegen.statements import statements
from halfshaft.codegen.values import Array, values_of
from halfshaft.fmu.toolchain.compiler import native_library

ARGUMENTS = SX.sym("x", 6)
MODE = ARGUMENTS[5]  # usually 0
PRELUDE = """#include <math.h>
#pragma GCC visibility push(default)
#define is_set(place) (*(place) != 0)
#define IS_BUSY(d) (x[5] != 0)
"""
OPERATIONS = [
    *((2, each) for each in (operator.add, operator.sub, operator.mul, casadi.fmin, casadi.fmax)),
    (2, lambda a, b: a / (1 + b * b)),
    *((1, each) for each in (lambda a: a - -0.5, operator.neg, casadi.fabs, casadi.floor, casadi.logic_not)),
    (2, casadi.logic_and),  # of numbers that are not 0 or 1
    (3, casadi.if_else),
    (4, lambda a, b, c, d: (a < b) / ((c < d) + (d <= c) + (a < c))),  # whole numbers in C, unless cast
    (4, lambda a, b, c, d: casadi.logic_and(a < b, c * d < a)),
    (4, lambda a, b, c, d: casadi.logic_or(a < b, c * d < a)),
    (3, lambda a, b, c: casadi.if_else(a < b, c, 0)),
    (2, lambda a, b: casadi.if_else(MODE, a, b)),
    (3, lambda a, b, c: casadi.if_else(casadi.logic_and(a < b, MODE > 0.5), c, a)),
    (3, lambda a, b, c: casadi.if_else(casadi.logic_or(MODE == 0, a < b), c, a)),
    *[(4, lambda a, b, c, d: casadi.if_else(a < b, c, d))] * 4,
]


def tangle(seed):
    """Operations that share their operands, within choices and across them."""
    choose, values = random.Random(seed), casadi.vertsplit(ARGUMENTS)
    for _ in range(80):
        count, operation = choose.choice(OPERATIONS)
        values.append(operation(*choose.sample(values[:6] + values[6:][-25:], count)))
    return casadi.vertcat(*values[-2:])


def chain(depth):
    """Deeper than a C compiler nests."""
    value = ARGUMENTS[1]
    for level in range(depth):
        value = casadi.if_else(ARGUMENTS[0] < 2 - 4 * level / depth, ARGUMENTS[2] * level + 1, value)
    return casadi.vertcat(value, ARGUMENTS[0])


def printed(result):
    function = casadi.Function("f", [ARGUMENTS], [casadi.densify(result)])
    values, stores = values_of(function, [Array("x")], [Array("y")])
    return statements(values, stores, set(range(len(values))) - Resting(values, {"x[5]": 0}).needed(stores))


def test_it_changes_no_value(tmp_path):
    results = [*map(tangle, range(40)), chain(300)]
    functions = [casadi.Function(f"f{i}", [ARGUMENTS], [casadi.densify(r)]) for i, r in enumerate(results)]
    text = "".join(
        f"void f{i}(const double *x, double *y) {{\n{printed(r)}}}\n" for i, r in enumerate(results)
    )
    assert text.count("} else {") > 200 and text.count("IS_BUSY") > 20
    files = {"kernels.c": PRELUDE + text}
    (tmp_path / "kernels").write_bytes(native_library(files, "kernels.c", "kernels"))
    library, found = ctypes.CDLL(str(tmp_path / "kernels")), np.empty(2)
    points = np.random.default_rng(0).integers(-8, 9, (50, 6)) / 4  # so some are equal
    points[::2, 5] = 0
    for point in points:
        given, taken = (ctypes.c_void_p(each.ctypes.data) for each in (point, found))
        for function in functions:
            library[function.name()](given, taken)
            assert found.tolist() == function(point).full().ravel().tolist(), function.name()


@pytest.mark.parametrize("is_shared", [False, True])
def test_what_only_one_side_needs_is_worked_out_only_there(is_shared):
    x, y = ARGUMENTS[0], ARGUMENTS[1]
    costly = casadi.sqrt(x * y + x)
    result = casadi.if_else(x < y, costly * y / x, y) + (costly if is_shared else 0)
    body = printed(result)
    before, chosen, _ = re.split(r"if \(.*\) \{|\} else \{", body)
    assert "/" in chosen and ("sqrt" in before, "sqrt" in chosen) == (is_shared, not is_shared)


def test_a_choice_is_made_once_and_a_value_is_stored_as_soon_as_it_is_known():
    x, y = ARGUMENTS[0], ARGUMENTS[1]
    least = casadi.if_else(x < y, x, y)
    *_, choice, product = printed(casadi.vertcat(least * x, least)).splitlines()
    assert re.fullmatch(r"  const double (v\d+) = \(\(v1 < v2\) \? v1 : v2\); y\[1\] = \1;", choice)
    assert re.fullmatch(r"  const double (v\d+) = \(v\d+ \* v1\); y\[0\] = \1;", product)
