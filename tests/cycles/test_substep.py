"""The substep at which a cycle runs."""

import pytest

import halfshaft
from halfshaft.model.derivation.derive import derive
from halfshaft.validation.cycles.driving import with_driver
from tests.cycles.runs import driven, follow


@pytest.mark.parametrize(
    ("stated", "stiffness", "substep"), [("", 100, 0.02), ("", 800, 0.02), ("", 1800, 0.002), ("", 1e5, 0.001), ("maxSubstep = 0.001", 100, 0.001)]
)  # fmt: skip
def test_a_cycle_s_substep_is_the_stated_one_or_one_that_the_springs_follow(
    stated, stiffness, substep, tmp_path, caplog
):
    """The spring rings at √(2 · stiffness) rad/s. Too fast is 1 rad in a substep, and 0.2 rad is enough."""
    (tmp_path / "rig.toml").write_text(
        f'format = 1\n{stated}\nconnect = [["a.b", "s.a"], ["s.b", "b.a"]]\n[components]\n'
        f'a = {{ type = "inertia", inertia = 1 }}\nb = {{ like = "a" }}\n'
        f's = {{ type = "springDamper", stiffness = {stiffness}, damping = 0 }}\n'
    )
    driven = with_driver(halfshaft.load(halfshaft.convert(tmp_path / "rig.toml", tmp_path / "saved.toml")))
    del driven.parts["driver"]
    assert derive(driven).description.max_substep == substep
    assert "vibrates" not in caplog.text


@pytest.mark.parametrize("substep", [0.02, 0.05])
def test_a_car_that_stands_in_gear_takes_one_round_in_a_substep(substep):
    """Its brakes, tires and gears' friction are dependent rows, and a fifth of a city cycle is spent so."""
    with driven("automatic") as fmu:
        results = follow(fmu, "udds", {"MaxSubstep": substep}, ["SolverRounds"], plots=False).results
    assert (results["SolverRounds"][results["Speed"] == 0] == 1).mean() > 0.9
