"""A vibration that the substep cannot follow is named at the build, with a substep that can."""

import math
import re

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.model.derivation.derive import derive
from tests.components.benches import Bench
from tests.support import Rig, fmu_of, shared


def pair(kind="springDamper", light=0.01, **values):
    """Through a gear of 2, the far inertia counts as 1."""
    bench = Bench("pair").add("shaft", kind, **values).add("reduction", "gear", gearRatio=2)
    bench.mass("light", "shaft.a", inertia=light).mass("heavy", "reduction.output", inertia=4)
    return bench.connect("shaft.b", "reduction.input")


def advice(description, caplog):
    caplog.clear()
    derive(description)
    found = re.findall(r"(\w+) vibrates at (\S+) Hz.*set MaxSubstep to (\S+) s", caplog.text)
    return {name: (float(hertz), float(needed)) for name, hertz, needed in found}


@pytest.mark.parametrize("values", [{}, {"kind": "backlash", "gap": 0.01}])
def test_the_notice_has_the_springs_frequency_and_goes_at_the_substep_that_it_names(values, caplog):
    description = pair(stiffness=1e6, **values).description
    hertz, needed = advice(description, caplog)["shaft"]
    assert hertz == approx(math.sqrt(1e6 * 101) / (2 * math.pi), rel=0.03)
    description.max_substep = needed
    assert advice(description, caplog) == {}


def test_at_that_substep_the_vibration_matches_its_closed_form(caplog):
    bench = pair(stiffness=1e6, initialTwist=0.001)
    _, needed = advice(bench.description, caplog)["shaft"]
    run = bench.rig(step=needed).record(0.001, ["shaft.twist"])
    assert run["shaft.twist"] == approx(0.001 * np.cos(math.sqrt(1e6 * 101) * run["time"]), abs=2e-5)


@pytest.mark.parametrize(
    "values", [{"stiffness": 5e3}, {"stiffness": 1e6, "damping": 250}, {"stiffness": 1e6, "light": 0}]
)
def test_what_is_slow_overdamped_or_without_inertia_gets_none(values, caplog):
    assert advice(pair(**values).description, caplog) == {}


@pytest.mark.parametrize(
    "name", ["too_stiff_for_its_substep", "freewheel_makes_energy", "lossy_gear_makes_energy"]
)
def test_no_passive_part_makes_energy_at_the_substep_that_is_named(name, caplog):
    path = shared("faults", f"{name}.toml")
    needed = min(substep for _, substep in advice(halfshaft.load(path), caplog).values())
    rig, random = Rig(fmu_of(path), step=needed), np.random.default_rng(0)
    losses = [each for each in rig.variables if each.endswith(".lossEnergy")]
    commands = [each for each in rig.variables if each.endswith(".command")]
    runs = []
    for _ in range(10):
        inputs = {"src.torque": random.uniform(-500, 500)} | {c: float(random.integers(2)) for c in commands}
        runs.append(rig.record(0.1, losses, inputs, every=0.001))
    booked = np.array([np.concatenate([run[each] for run in runs]) for each in losses])
    assert (np.maximum.accumulate(booked, axis=1) - booked).max() < 1e-6 * booked[:, -1].sum()
