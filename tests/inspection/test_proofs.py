"""Every proof holds on real drivetrains, and fails on a planted fault."""

from dataclasses import replace

import pytest
from sympy import Symbol

import halfshaft
from halfshaft.model.derivation import kinematics
from halfshaft.model.derivation.derive import derive
from halfshaft.model.inspection.analysis.mechanics import Mechanics
from halfshaft.model.inspection.proof.proofs import prove
from halfshaft.model.language.equations import Equations
from halfshaft.model.library.control.shift import selection
from halfshaft.model.library.gears.differential import Differential
from tests.components.trees import random_tree
from tests.inspection.models import all_wheel_drive, planetary_set
from tests.support import run_cli, shared

pytestmark = pytest.mark.long

CHECKS = ("speeds", "ratios", "power", "hessian", "definite", "jacobian", "slips", "torques")


def failures(model):
    return {name: proof.detail for name, proof in zip(CHECKS, prove(model), strict=False) if not proof.passed}


@pytest.mark.parametrize("preset", halfshaft.presets()["drivetrains"])
def test_every_preset_is_proved(preset):
    assert failures(derive(halfshaft.load(preset), vehicle=True)) == {}


@pytest.mark.parametrize("file", ["skidpad/crossover-ev.json", "beamng/vehicles/agenty_legocar/crawler.pc"])
def test_imported_vehicles_are_proved(file):
    assert failures(derive(halfshaft.load(shared(file)))) == {}


def test_a_loop_of_planetary_sets_is_proved():
    compound = planetary_set()
    compound.add("second", "planetary", ratio=1.9)
    compound.add("heavy", "inertia", inertia=9)
    compound.connect("second.sun", "set.sun")
    compound.connect("second.ring", "set.carrier")
    compound.connect("second.carrier", "heavy.a")
    assert failures(derive(compound)) == {}


@pytest.mark.parametrize("seed", [3, 21])  # the second has a damped shaft with no inertia
def test_random_trees_are_proved(seed):
    assert failures(derive(random_tree(seed))) == {}


@pytest.fixture
def wrong_elimination(monkeypatch):
    """The derivation loses the front axle's ratio."""
    solve = kinematics.solve

    def wrongly(equations, unknowns):
        return {
            shaft: {other: weight.subs(Symbol("front.gearRatio"), 1) for other, weight in terms.items()}
            for shaft, terms in solve(equations, unknowns).items()
        }

    monkeypatch.setattr(kinematics, "solve", wrongly)


def test_a_wrong_ratio_in_the_elimination_fails_all_that_rests_on_it(wrong_elimination):
    failed = failures(derive(all_wheel_drive()))
    assert failed.keys() == {"speeds", "ratios", "power", "hessian", "jacobian"}
    assert "front makes (1 - i_front)/2 W" in failed["power"]
    assert "M[FL,FL] is out by" in failed["hessian"]


def test_the_command_shows_a_failed_check_and_exits_with_1(wrong_elimination):
    done = run_cli("inspect", "4x4", "--set", "front.gearRatio=1.2")
    assert done.code == 1 and "FAILED" in done.out and "a check failed" in done.err


def test_a_component_that_swaps_its_split_fails_although_it_conserves_power(monkeypatch):
    read = Equations.__getitem__

    def swapped(m, key):
        return (
            1 - read(m, key)
            if key == "diffTorqueSplit" and isinstance(m.component, Differential)
            else read(m, key)
        )

    monkeypatch.setattr(Equations, "__getitem__", swapped)
    assert failures(derive(all_wheel_drive())) == {"ratios": "center does not; front does not"}


def test_a_gearbox_that_takes_the_wrong_ratio_fails_in_that_gear(monkeypatch):
    pick = selection.pick
    monkeypatch.setattr(
        selection, "pick", lambda n, choices, first: pick(n, [*choices[:-1], 2 * choices[-1]], first)
    )
    assert failures(derive(all_wheel_drive())) == {"ratios": "gearbox does not, in gear 2"}


@pytest.mark.parametrize("what", ["inertia", "coupling inertia", "shaft"])
def test_a_fault_in_what_the_code_generator_gets_fails_although_the_shown_equations_are_right(what):
    model = derive(planetary_set())
    system = model.system
    if what == "inertia":
        first, *others = system.speeds
        system = replace(system, speeds=(replace(first, inertia=2 * first.inertia), *others))
    elif what == "coupling inertia":
        system = replace(system, constraints=system.constraints[:-1])
    else:
        shafts = (replace(s, terms={i: w**2 for i, w in s.terms.items()}) for s in system.shafts)
        system = replace(system, shafts=tuple(shafts))
    failed = failures(replace(model, system=system))
    assert failed.keys() == ({"hessian", "jacobian"} if what == "shaft" else {"hessian"})
    assert failed["hessian"].startswith("the compiled M[")


@pytest.mark.parametrize(("entry", "detail"), [((0, 1), "mirror image"), ((1, 1), "the pivot of carrier")])
def test_a_lopsided_or_indefinite_matrix_fails(monkeypatch, entry, detail):
    assemble = Mechanics.assemble

    def spoiled(mechanics, inertias):
        matrix = assemble(mechanics, inertias).as_mutable()
        matrix[entry] /= 10
        return matrix

    monkeypatch.setattr(Mechanics, "assemble", spoiled)
    assert detail in failures(derive(planetary_set()))["definite"]
