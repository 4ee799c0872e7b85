"""A component from a user's file works like ours."""

import re
import runpy

import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from halfshaft import authoring
from halfshaft.model.language.component import Component
from tests.support import Rig, run_cli
from tests.support.builds import ROOT

DESCRIPTION, PLUGIN = ROOT / "examples" / "retarder.toml", ROOT / "examples" / "retarder.py"
GUIDE = ROOT / "docs" / "custom-components.md"


@pytest.fixture(autouse=True)
def forget_own_types():
    yield
    for name, kind in list(Component.registry.items()):
        if not kind.__module__.startswith("halfshaft."):
            del Component.registry[name]


def test_the_example_builds_and_agrees_with_an_ode_solver(tmp_path):
    fmu = tmp_path / "retarder.fmu"
    assert (
        run_cli("build", DESCRIPTION, "--plugin", PLUGIN, "--set", "retarder.cooling=200", "-o", fmu).code
        == 0
    )
    rig = Rig(fmu, {"retarder.peakTorque": 2500}).run(120, {"retarder.lever": 0.8})

    def rates(_, state):
        speed, rise, _ = state
        torque = 0.8 * 400 / (400 + rise) * 2500 * 2 * 80 * speed / (80**2 + speed**2)
        return [(1200 - torque) / 471.2, (torque * speed - 200 * rise) / 30_000, torque * speed]

    expected = solve_ivp(rates, (0, 120), [160, 0, 0], rtol=1e-9).y[:, -1]
    assert [rig["truck.speed"], rig["retarder.temperatureRise"], rig["retarder.lossEnergy"]] == approx(
        expected, rel=1e-4
    )
    assert rig.variables["retarder.peakTorque"].unit == "N.m"


def test_its_values_are_checked_like_ours(tmp_path):
    result = run_cli(
        "build", DESCRIPTION, "--plugin", PLUGIN, "--set", "retarder.cooling=-1", "-o", tmp_path / "x.fmu"
    )
    assert result.code == 2
    assert "retarder.cooling is -1; it must be above 0" in result.err


def test_without_the_plugin_its_type_is_unknown(tmp_path):
    result = run_cli("build", DESCRIPTION, "-o", tmp_path / "x.fmu")
    assert result.code == 2
    assert "retarder.type is 'retarder', which is no component type" in result.err


def test_the_guides_python_runs_and_its_component_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "guide.py"
    script.write_text(
        "\n".join(re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL))
    )
    runpy.run_path(str(script))
    rig = Rig(tmp_path / "bench.fmu")
    assert rig.run(1, {"drive.torque": 300})["limiter.torque"] == approx(150)
    assert rig.run(1, {"drive.torque": 500})["limiter.torque"] == approx(200)
    assert rig["limiter.slipped"] == approx(100 / 2)


def test_the_guide_names_all_that_the_module_offers():
    guide = GUIDE.read_text(encoding="utf-8")
    assert [name for name in authoring.__all__ if not re.search(rf"`{name}\b", guide)] == []
