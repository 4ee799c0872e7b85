"""Functions and comparisons, through the FMU."""

import math
import threading

import numpy as np
import pytest
import sympy
from pytest import approx

from halfshaft import Description, authoring
from halfshaft.authoring import Component, Signal, power, select
from halfshaft.model.language.operators import natural_operators
from tests.language.probes import rig_of

SPANS = {"sin": 1e4, "cos": 1e4, "tanh": 30, "atan": 1e6, "exp": 700, "log": 1e300, "floor": 1e6}
CONDITIONS = {
    "below": lambda x, y: x < y,
    "atMost": lambda x, y: x <= y,
    "above": lambda x, y: x + 1 > y + 1,
    "atLeast": lambda x, y: 1 >= x,  # noqa: SIM300
    "same": lambda x, y: x == 1,
    "sumIs": lambda x, y: x + y == 2,
    "differs": lambda x, y: x != y,
    "both": lambda x, y: (x > 0) & (y > 0),
    "either": lambda x, y: (x > 1) | (y == 0),
    "neither": lambda x, y: ~((x > 1) | (y > 1)),
    "far": lambda x, y: abs(x - y) > 1,
}


@rig_of
def rig():
    class Probe(Component):
        type = "functionProbe"
        signals = (Signal("x", ""), Signal("y", ""))

        def equations(self, m):
            x, y = m.signal("x"), m.signal("y")
            for name in SPANS:
                m.output(name, getattr(authoring, name)(abs(x) if name == "log" else x), "", "")
            for name, condition in CONDITIONS.items():
                m.output(name, select(condition(x, y), 100, 0), "", "")
            m.output("named", m.let("large", x > 1) & ~m.let("small", y < 1), "", "")
            m.output("power", power(abs(x), y), "", "")
            m.output("root", abs(x) ** 0.3, "", "")

    bench = Description("functions")
    bench.add("p", Probe)
    bench.add("flywheel", "inertia", inertia=1)
    return bench


def at(probe, name, x, y=0):
    return probe.run(inputs={"p.x": float(x), "p.y": float(y)})[f"p.{name}"]


@pytest.mark.parametrize("name", SPANS)
def test_a_function_is_as_exact_as_the_c_librarys(name):
    probe, sizes = rig(), np.geomspace(1e-300 if name == "log" else 1e-12, SPANS[name], 150)
    points = [*sizes, *np.linspace(0.1, 7, 100)]
    points += [] if name == "log" else [0, *(-x for x in points)]
    for x in points:
        assert at(probe, name, x) == approx(getattr(math, name)(x), rel=4e-15, abs=0), x


def test_powers_take_any_exponent_and_a_base_of_zero():
    probe = rig()
    for x, y in [(2, 0.5), (7.3, -2.2), (1e-3, 1.7), (0, 1.5), (0, 0), (5, 0)]:
        assert at(probe, "power", x, y) == approx(x**y, rel=1e-14, abs=0)
        assert probe["p.root"] == approx(x**0.3, rel=1e-14, abs=0)


def test_comparisons_mean_what_they_do_on_numbers():
    probe = rig()
    for x, y in np.ndindex(4, 4):
        assert at(probe, "named", x - 1, y - 1) == (x > 2 and y >= 2)
        for name, condition in CONDITIONS.items():
            assert probe[f"p.{name}"] == 100 * condition(np.int64(x - 1), np.int64(y - 1)), name


def test_sympy_is_itself_afterwards_and_in_other_threads():
    x, seen = sympy.Symbol("x"), []
    with natural_operators():
        other = threading.Thread(target=lambda: seen.append(x == 1))
        other.start()
        other.join()
    assert seen == [False] and (x == 1) is False and isinstance(x > 1, sympy.Gt) and x
