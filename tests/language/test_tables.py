"""Curves and maps of every size: their values through the FMU, their slopes, and what a step does to read them."""

import re
import zipfile

import casadi
import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import RegularGridInterpolator

import halfshaft
from halfshaft import Description
from halfshaft.authoring import Component, Grid, Signal, Table, lookup, lookup2d, lookup_slope
from halfshaft.model.language.parameters import BadValueError
from tests.language.probes import own_types, rig_of
from tests.support import fmu_of

RANDOM = np.random.default_rng(2)


def axis(count):
    return np.cumsum(RANDOM.uniform(0.5, 1.5, count)) * 8 / count


def grid(rows, columns):
    table = RANDOM.uniform(-5, 5, (rows + 1, columns + 1))
    table[0], table[1:, 0] = [0, *axis(columns)], axis(rows)
    return table


CURVES = {f"curve{n}": np.column_stack([axis(n), RANDOM.uniform(-5, 5, n)]) for n in (1, 2, 3, 4, 37)}
MAPS = {f"map{n}by{m}": grid(n, m) for n, m in [(1, 1), (1, 3), (3, 1), (2, 2), (3, 5), (9, 6)]}
POINTS = RANDOM.uniform(-1, 13, (300, 2))


def bench():
    class Probe(Component):
        type = "tableProbe"
        parameters = (
            *(Table(name, rows.tolist(), "", ("", "")) for name, rows in CURVES.items()),
            *(Grid(name, rows.tolist(), "") for name, rows in MAPS.items()),
        )
        signals = (Signal("x", ""), Signal("y", ""))

        def equations(self, m):
            x, y = m.signal("x"), m.signal("y")
            for name in CURVES:
                m.output(f"{name}Value", lookup(x, m.points(name)), "", "")
                m.output(f"{name}Slope", lookup_slope(x, m.points(name)), "", "")
            for name in MAPS:
                m.output(f"{name}Value", lookup2d(x, y, m.grid(name)), "", "")
            m.output("turned", lookup2d(y, x, list(zip(*m.grid("map3by5"), strict=True))), "", "")
            m.output("byX", lookup2d(x, y, m.grid("map9by6")).diff(x), "", "")

    tables = Description("tables")
    tables.add("p", Probe)
    tables.add("flywheel", "inertia", inertia=1)
    return tables


rig = rig_of(bench)


def read(name, points):
    probe = rig()
    return np.array([probe.run(inputs={"p.x": x, "p.y": y})[f"p.{name}"] for x, y in points])


def bilinear(table, points):
    axes = table[1:, 0], table[0, 1:]
    inside = np.clip(points, [each[0] for each in axes], [each[-1] for each in axes])
    return RegularGridInterpolator(axes, table[1:, 1:])(inside)


def slope_by_x(value_at, points):
    return (value_at(points + np.array([1e-7, 0])) - value_at(points)) / 1e-7


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_linear_between_its_points_and_its_slope_at_one_is_that_of_the_next_segment(name):
    xs, ys = CURVES[name].T
    points = np.vstack([POINTS, CURVES[name]])
    assert read(f"{name}Value", points) == approx(np.interp(points[:, 0], xs, ys), abs=1e-12)
    expected = slope_by_x(lambda at: np.interp(at[:, 0], xs, ys), points)
    assert read(f"{name}Slope", points) == approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", MAPS)
def test_a_map_is_bilinear_and_flat_beyond_its_edges(name):
    table = MAPS[name]
    points = np.vstack([POINTS, [(x, y) for x in table[1:, 0] for y in table[0, 1:]]])
    assert read(f"{name}Value", points) == approx(bilinear(table, points), abs=1e-12)


def test_a_map_s_entries_are_parameters():
    x, y = MAPS["map3by5"][2, 0], MAPS["map3by5"][0, 3]
    assert rig({"p.map3by5[3,4]": 50}).run(inputs={"p.x": x, "p.y": y})["p.map3by5Value"] == approx(50)


def test_a_map_need_not_lie_as_its_parameters_do():
    assert read("turned", POINTS) == approx(bilinear(MAPS["map3by5"], POINTS), abs=1e-12)


def test_a_map_has_the_same_slope_for_sympy_and_in_the_step_function():
    expected = slope_by_x(lambda at: bilinear(MAPS["map9by6"], at), POINTS)
    assert read("byX", POINTS) == approx(expected, abs=1e-5)
    with own_types():
        step = halfshaft.step_function(bench(), 0.001, inputs=["p.x", "p.y"], outputs=["p.map9by6Value"])
    at = casadi.MX.sym("at", 2)
    slope = casadi.Function("slope", [at], [casadi.gradient(step(step.x0, at)[1], at)[0]])
    assert slope(POINTS.T).full().ravel() == approx(expected, abs=1e-5)


def test_the_step_reads_four_corners_of_a_map_in_place():
    with own_types(), zipfile.ZipFile(fmu_of(bench())) as fmu:
        code = fmu.read("sources/kernels.h").decode()
    firsts = sorted({int(each) for each in re.findall(r"\(&d->state\.parameters\[(\d+)\]\)\[\(int\)", code)})
    assert np.subtract(firsts[-4:], firsts[-4]).tolist() == [0, 1, 7, 8]


@pytest.mark.parametrize(
    ("rows", "index", "cause"),
    [
        ([[0, 1, 2]], "", "only its first row"),
        ([[1, 2], [3, 4]], "[1,1]", "the corner must be 0"),
        ([[0, 2, 1], [1, 0, 0]], "[1,3]", "must be above the 2"),
        ([[0, 1], [2, 0], [2, 0]], "[3,1]", "must be above the 2"),
        ([[0, 1, 2], [1, 0]], "[2]", "must hold 3 numbers"),
    ],
)
def test_a_bad_grid_is_refused_at_its_entry(rows, index, cause):
    with pytest.raises(BadValueError, match=cause) as refusal:
        Grid("map", MAPS["map2by2"].tolist(), "").check(rows)
    assert refusal.value.index == index
