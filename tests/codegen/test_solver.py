"""The compiled solver, against DAQP and against problems that are built from their answers."""

import zipfile
from dataclasses import replace

import numpy as np
import pytest
from fmpy.fmi1 import FMICallException

from tests.codegen.problems import (
    CAR,
    DENSE,
    NO_BOUND,
    STEP,
    TREE,
    Problem,
    Solver,
    backwards,
    fmu_for,
    nearby,
    random_inertias,
    random_problem,
    speeds_by_daqp,
    speeds_by_least_squares,
)

pytestmark = pytest.mark.long

TOLERANCE = 1e-7  # rad/s
WARNING = 1  # fmi2Warning


def runs(layout, count):
    """Cold starts, each followed by a nearby problem and by two others that meet a wrong active set."""
    random, solver = np.random.default_rng(len(layout.rows)), Solver(layout)
    for _ in range(count // 4):
        inertias = random_inertias(random, layout)
        solver.start_cold(inertias)
        first, *others = (random_problem(random, layout, inertias) for _ in range(3))
        for problem in (first, nearby(random, first), *others):
            yield solver, problem


def within_bounds(problem, torques):
    return np.all((problem.lower - 1e-10 <= torques) & (torques <= problem.upper + 1e-10))


@pytest.mark.parametrize("layout", [DENSE, TREE, CAR], ids=lambda layout: layout.name)
def test_it_agrees_with_daqp_and_never_adds_energy(layout):
    worst, most_rounds, beyond_daqp = 0, 0, 0
    for solver, problem in runs(layout, 4000 if layout is CAR else 10_000):
        speeds, torques = solver.solve(problem)
        if (expected := speeds_by_daqp(problem)) is None:
            expected, beyond_daqp = speeds_by_least_squares(problem), beyond_daqp + 1
        error = abs(speeds - expected).max()
        assert error < TOLERANCE, problem
        assert problem.energy(speeds) <= problem.energy(problem.speeds) * (1 + 1e-9), problem
        assert within_bounds(problem, torques), problem
        assert abs(problem.speeds_under(torques) - speeds).max() < TOLERANCE, problem
        worst, most_rounds = max(worst, error), max(most_rounds, solver.rig["SolverRounds"])
    print(f"{layout.name}: within {worst:.1e} rad/s and {most_rounds} rounds; DAQP gave up on {beyond_daqp}")


@pytest.mark.parametrize("layout", [DENSE, TREE, CAR], ids=lambda layout: layout.name)
def test_it_finds_a_chosen_answer_with_rows_on_the_edge_of_slipping(layout):
    random = np.random.default_rng(1)
    for solver, passive in runs(layout, 2000):
        problem = backwards(random, passive)
        speeds, torques = solver.solve(problem)
        assert abs(speeds - problem.answer).max() < TOLERANCE, problem
        assert within_bounds(problem, torques), problem


def test_a_car_s_tires_are_factored_apart():
    sizes = {each.name: zipfile.ZipFile(fmu_for(each)).read("sources/sizes.h") for each in (TREE, CAR)}
    assert [name for name, text in sizes.items() if b"N_LATE_FACTORS 0" not in text] == ["car"]


@pytest.mark.parametrize("layout", [TREE, CAR], ids=lambda layout: layout.name)
def test_kept_factors_never_change_a_bit(layout):
    """Restoring a state drops all that is cached."""
    random, kept, dropped = np.random.default_rng(2), Solver(layout), Solver(layout)
    inertias = random_inertias(random, layout)
    for solver in (kept, dropped):
        solver.start_cold(inertias)
    for _ in range(50):
        problem = random_problem(random, layout, inertias)
        for each in (problem, problem, nearby(random, problem), nearby(random, problem)):
            state = dropped.rig.fmu.getFMUstate()
            dropped.rig.fmu.setFMUstate(state)
            dropped.rig.fmu.freeFMUstate(state)
            assert np.hstack(kept.solve(each)).tobytes() == np.hstack(dropped.solve(each)).tobytes()


@pytest.fixture
def solver():
    made = Solver(DENSE)
    made.start_cold(np.ones(5))
    return made


def on_one_shaft(speed, capacities, biases=0):
    """Equal rows on a shaft of 1 kg·m²."""
    rows, weights = np.zeros(len(DENSE.rows)), np.zeros(DENSE.mask.shape)
    upper, bias = rows.copy(), rows.copy()
    used = slice(len(capacities))
    weights[used, 0], upper[used], bias[used] = 1, capacities, biases
    return Problem(DENSE, np.ones(5), np.array([speed, 0, 0, 0, 0.0]), weights, -upper, upper, rows, bias)


def test_a_substep_starts_from_the_last_active_set(solver):
    problem = on_one_shaft(5, (10, 200))
    assert solver.solve(problem)[0][0] == pytest.approx(5 - 210 * STEP)
    assert solver.rig["SolverRounds"] > 1
    assert solver.solve(on_one_shaft(4, (20, 300)))[0][0] == pytest.approx(4 - 320 * STEP)
    assert solver.rig["SolverRounds"] == 1


def test_equal_rows_share_their_load(solver):
    problem = on_one_shaft(0.1, (NO_BOUND, NO_BOUND))
    speeds, torques = solver.solve(problem)
    assert speeds[0] == 0.0
    assert torques[:2] == pytest.approx([-0.05 / STEP] * 2, rel=1e-5)


def test_dependent_rows_that_barely_disagree_end_with_the_weaker_one_slipping(solver):
    """One wants the shaft at rest and the other at 5e-7 rad/s. Each round alone moves their torques little."""
    problem = on_one_shaft(0, (1e9, 2e9), biases=(0, -5e-7))
    speeds, torques = solver.solve(problem)
    assert speeds[0] == pytest.approx(5e-7, abs=2e-9)
    assert torques[0] == -1e9


def test_a_torque_that_is_only_locked_in_fades_without_becoming_subnormal(solver):
    braking = on_one_shaft(0.1, (10, 200))
    solver.solve(braking)
    first, second = solver.solve(on_one_shaft(0, (NO_BOUND, NO_BOUND)))[1][:2]
    assert first == pytest.approx(-second) and abs(first) > 10
    solver.rig.run(100)
    for torque in (solver.rig["torque0"], solver.rig["torque1"]):
        assert torque == 0 or 1e-100 < abs(torque) < 1e-15


def test_a_row_that_is_held_by_another_does_not_follow_its_bound(solver):
    """The weak row is at its bound as the shaft stops. The other could balance any torque of it for ever."""
    assert solver.solve(on_one_shaft(0.1, (10, NO_BOUND)))[1][:2] == pytest.approx([-10, -90])
    speeds, torques = solver.solve(on_one_shaft(0.1, (3000, NO_BOUND)))
    assert speeds[0] == 0.0
    assert -50 < torques[0] < -10
    solver.rig.run(2)
    assert [solver.rig["torque0"], solver.rig["torque1"]] == pytest.approx([-50, -50], rel=1e-3)


def test_a_row_that_cannot_carry_its_share_rests_on_its_bound_with_no_search(solver):
    """Equal shares would be a third each. It still does not follow a bound that grows."""
    pushed = on_one_shaft(0.1, (10, NO_BOUND, NO_BOUND))
    solver.solve(pushed)
    assert solver.solve(pushed)[1][:3] == pytest.approx([-10, -45, -45], rel=1e-3)
    assert solver.rig["SolverRounds"] == 1
    assert -34 < solver.solve(on_one_shaft(0.1, (3000, NO_BOUND, NO_BOUND)))[1][0] < -10


def test_a_row_is_also_set_free_if_it_stops_slipping_with_no_search(solver):
    """The other row turns the shaft, and then brings it to rest; neither leaves its side."""
    held = on_one_shaft(0, (10, NO_BOUND))
    turned = replace(held, bias=np.where(np.arange(len(held.bias)) == 1, -0.1, 0))
    assert solver.solve(turned)[0][0] == pytest.approx(0.1)
    assert solver.solve(held)[1][0] == -10 and solver.rig["SolverRounds"] == 1
    assert abs(solver.solve(on_one_shaft(0, (3000, NO_BOUND)))[1][0]) <= 10


def test_rows_that_cannot_both_hold_are_reported_as_a_miss(solver):
    problem = on_one_shaft(0, (NO_BOUND, NO_BOUND), biases=(0, -1))
    solver.pose(problem)
    fmu = solver.rig.fmu
    assert fmu.fmi2DoStep(fmu.component, 0, STEP, True) == WARNING
    assert solver.rig["SolverResidual"] == pytest.approx(0.5, rel=1e-4)
    assert solver.rig["speed0"] == pytest.approx(0.5, rel=1e-4)


def test_a_speed_that_overflows_is_an_error(solver):
    solver.start_cold(np.full(5, 1e-300))
    solver.rig.set({"push0": 1e300})
    with pytest.raises(FMICallException):
        solver.rig.run(1.0)
