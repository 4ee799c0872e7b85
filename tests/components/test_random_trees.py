"""Whatever the graph, the speeds and the commands: no energy from nowhere, and no torque past its bound."""

import random

import numpy as np
import pytest

from halfshaft.model.library.catalogue import component_types
from tests.components.benches import STEPS
from tests.components.trees import TYPES, random_tree, torsional_kinds
from tests.support import Rig, fmu_of

pytestmark = pytest.mark.long

SEEDS = range(4)
SLACK = 1e-6
GIVEN_BACK = 1e-4  # of the energy, as in `validate`: a slip that turns round in a substep books a little gain


def random_inputs(rig, draw):
    inputs = {name: draw.choice([0, 0, 1, draw.random()]) for name in ("Throttle", "Brake", "ClutchPedal")}
    inputs |= {"GearRequest": draw.randint(-1, 3), "Selector": draw.choice([0, 0, 1, 2, 3, 3])}
    for name, variable in rig.variables.items():
        if variable.causality == "input" and name.endswith(".mode"):
            inputs[name] = draw.randint(0, int(variable.max))
        elif name.endswith(".connected"):
            inputs[name] = draw.random() < 0.7
        elif name.endswith(".force") and variable.causality == "input":
            inputs[name] = draw.choice([0, 2000 * draw.random()])
        elif name.endswith(".command"):
            inputs[name] = draw.choice([0, 1, draw.random()])
    return {name: value for name, value in inputs.items() if name in rig.variables}


def shaken(tree, seed, step):
    """Every real output at the start and after each substep, from random speeds under random commands."""
    draw = random.Random(seed)
    fmu = fmu_of(tree)
    speeds = {name: draw.uniform(-100, 300) for name in Rig(fmu).variables if name.endswith(".initialSpeed")}
    rig = Rig(fmu, speeds, step)
    outputs = [v for v in rig.variables.values() if v.causality == "output" and v.type == "Real"]
    references = [variable.valueReference for variable in outputs]
    rows = [rig.fmu.getReal(references)]
    for _ in range(8):
        rig.set(random_inputs(rig, draw))
        rows += [rig.run().fmu.getReal(references) for _ in range(50)]
    return dict(zip((variable.name for variable in outputs), np.array(rows).T, strict=True))


def bounds(name, part, run):
    """Outputs with their least and greatest values, from the description and from the reported capacity."""
    values = part.values
    if f"{name}.capacity" in run:
        torque = "crossTorque" if part.type == "differential" else "torque"
        yield torque, -run[f"{name}.capacity"], run[f"{name}.capacity"]
    if part.type in ("clutch", "plainClutch", "brake"):
        most = values["maxTorque"] * values.get("peakFactor", 1)
        yield "torque", -most, most
    elif part.type == "wheel":
        yield "appliedBrakeTorque", -values["brakeTorque"], values["brakeTorque"]
    elif part.type == "freewheel":
        yield "torque", 0, values.get("maxTorque", np.inf)
    elif part.type == "backlash" and "stiffness" not in values:
        reach, twist = values["gap"] / 2, run[f"{name}.twist"]
        yield "twist", -reach, reach
        yield (
            "torque",
            np.where(twist < SLACK - reach, -np.inf, 0),
            np.where(twist > reach - SLACK, np.inf, 0),
        )


def check(tree, seed, step):
    run = shaken(tree, seed, step)
    energy = sum(column for name, column in run.items() if name.endswith(".storedEnergy"))
    lost = sum(column for name, column in run.items() if name.endswith(".lossEnergy"))
    for name in (name for name, part in tree.parts.items() if part.type == "pendulumAbsorber"):
        field = -np.cumsum(run[f"{name}.power"]) * step  # what the centrifugal field holds
        assert field.min() > -GIVEN_BACK * energy[0], name
        energy = energy + field
    assert np.diff(energy).max() <= 1e-9 * energy[0]
    assert energy + lost == pytest.approx(energy[0], rel=1e-6)
    assert run["SolverResidual"].max() < 1e-6
    for name, part in tree.parts.items():
        if f"{name}.lossTorque" in run or part.type in ("dogClutch", "synchronizer"):
            loss = run[f"{name}.lossEnergy"]
            assert loss.min() > -GIVEN_BACK * energy[0], name
            assert step > 1e-4 or (np.maximum.accumulate(loss) - loss).max() < GIVEN_BACK * energy[0], name
        for output, low, high in bounds(name, part, run):
            value = run[f"{name}.{output}"]
            assert (np.maximum(low - value, value - high)[1:] <= SLACK).all(), f"{name}.{output}"


@pytest.mark.parametrize("seed", SEEDS)
def test_an_unpowered_tree_never_gains_energy_and_keeps_its_bounds(seed):
    tree = random_tree(seed)
    for trial, step in enumerate(STEPS * 2):
        check(tree, trial, step)


def test_nor_does_one_that_a_manual_gearbox_on_a_mount_drives():
    tree = random_tree(9, size=3)
    losses = {"efficiency": [0.9, 0.7, 0.98], "backEfficiency": 0.6, "friction": 2}
    tree.add(
        "box", "gearbox", mode="manual", gears=[3, 2, 1], reverse=3, shiftTime=0.01, shiftForce=4000, **losses
    )
    tree.add("boxClutch", "clutch", maxTorque=300)
    tree.add("boxMount", "springDamper", stiffness=1e4, damping=5)
    tree.add("boxFrame", "ground")
    for name, flanges in {"flywheel": ["boxClutch.a"], "case": ["box.housing", "boxMount.a"]}.items():
        tree.add(name, "inertia", inertia=0.3, initialSpeed=0)
        tree.connect(f"{name}.a", *flanges)
    tree.connect("boxClutch.b", "box.input")
    tree.connect("box.output", "J0.a")
    tree.connect("boxMount.b", "boxFrame.shaft")
    for trial, step in enumerate(STEPS * 2):
        check(tree, trial, step)


def torsional_tree():
    return random_tree(0, size=6, kinds_of=torsional_kinds)


def test_nor_does_one_with_round_shafts_and_pendulums():
    for trial, step in enumerate(STEPS * 2):
        check(torsional_tree(), trial, step)


def test_the_trees_hold_every_type_that_passes_torque_on():
    used = {part.type for seed in SEEDS for part in random_tree(seed).parts.values()}
    assert used == {*TYPES, "inertia", "ground"}
    used |= {part.type for part in torsional_tree().parts.values()}
    ours = [kind for kind in component_types().values() if kind.__module__.startswith("halfshaft.")]
    passing = {kind.type for kind in ours if sum(each.unit == "rad/s" for each in kind.flanges) > 1}
    assert passing - {"transmissionControl"} <= used  # it only senses its shafts
