"""Rates that share their parts, and states that all pull on each other."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
from pytest import approx
from sympy import Symbol, sin

from halfshaft.model.language.slopes import Differentiation
from tests.language.coupled import bench, planar_rates
from tests.language.probes import rig_of

NUMPY = SimpleNamespace(atan=np.arctan, sin=np.sin, cos=np.cos, sqrt=np.sqrt, maximum=max)
NAMES = [f"p.x{number}" for number in range(8)]
rig = rig_of(lambda: bench(states="8"))


def test_each_substep_is_the_linearly_implicit_one_with_slopes_by_differences():
    step, steer = 0.05, 0.08  # so long that the slopes decide the result

    def rates(states):
        return np.array(planar_rates(NUMPY, list(states), steer))

    run = rig({"MaxSubstep": step}, step).record(20 * step, NAMES, {"p.steer": steer})
    states = np.column_stack([run[name] for name in NAMES])
    for before, after in pairwise(states):
        slopes = np.column_stack([rates(before + d) - rates(before - d) for d in 1e-6 * np.eye(8)]) / 2e-6
        np.fill_diagonal(slopes, np.minimum(slopes.diagonal(), 0))
        expected = np.linalg.solve(np.eye(8) - step * slopes, step * rates(before))
        assert after - before == approx(expected, abs=1e-7)
    assert abs(states[-1, 2]) > 0.2


def test_a_root_at_zero_leaves_a_body_at_rest():
    assert rig({"p.start": 0}).run(0.01)["p.x0"] == 0


def test_a_part_that_recurs_is_differentiated_once():
    names, value = {}, (x := Symbol("x"))
    for depth in range(30):  # written out, it has 2³⁰ leaves
        value = sin(value, evaluate=False) * Symbol(f"a{depth}") + value

    def named(part):
        return part if part.is_Atom else names.setdefault(part, Symbol(f"n{len(names)}"))

    assert Differentiation([x], {}, named)(value).keys() == {0}
    assert len(names) < 10 * 30
