"""fitted.toml is the user's own file, with other numbers."""

import pytest

import halfshaft
from halfshaft.validation.fit.rewriting import rewritten

AXLES = """\
format = 1
[subsystems.axle]
ports = { input = "diff.input" }
parameters = { ratio = 3 }
components = { diff = { type = "differential", gearRatio = "$ratio" } }
"""
CAR = """\
format = 1
include = ["axles.toml"]
[components.front]
type = "axle"  # shared with the van
[components.engine]
type = "combustionEngine"
fuelMap = "fuel.csv"
torqueCurve = [
  [1000, 120],  # from the brochure
  [5000, 170],
]
"""


@pytest.fixture
def rewrite(tmp_path):
    def rewrite(values):
        fitted = halfshaft.load(tmp_path / "car.toml", overrides=values)
        (path := tmp_path / "out" / "fitted.toml").parent.mkdir()
        path.write_text(rewritten(CAR, fitted, values, path), encoding="utf-8")
        assert halfshaft.load(path).parts == halfshaft.load(tmp_path / "car.toml", overrides=values).parts
        return path.read_text(encoding="utf-8")

    (tmp_path / "axles.toml").write_text(AXLES)
    (tmp_path / "car.toml").write_text(CAR)
    (tmp_path / "fuel.csv").write_text("rpm \\ Nm,10,200\n1000,0.0002,0.002\n5000,0.001,0.008\n")
    return rewrite


def test_lists_subsystems_and_other_files_stay_as_they_were_written(rewrite):
    text = rewrite({"engine.torqueCurve[1,2]": 111.5, "front.ratio": 3.7, "engine.inertia": 0.31})
    assert "  [1000, 111.5],  # from the brochure\n" in text
    assert all(
        part in text for part in ('"../axles.toml"', '"../fuel.csv"', "ratio = 3.7", "# shared with the van")
    )


def test_a_value_inside_a_subsystem_gives_a_flat_file_and_a_notice(rewrite, caplog):
    text = rewrite({"front.diff.lsdPreload": 80})
    assert "shared with the van" in text
    assert "from the brochure" in text
    assert "written out in full" in caplog.text
