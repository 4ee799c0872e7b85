"""The tutorial, followed from top to bottom. `pytest --refresh` also renews its pictures."""

import re
import shlex
import shutil

import pytest
from pytest import approx

from tests.support.builds import ROOT, run_cli

pytestmark = pytest.mark.long

PAGE = ROOT / "docs" / "tutorial.md"
PICTURES = {"tutorial-drive.png": "roadster-simulation/*.png", "tutorial-sweep.png": "roadster-sweep/*.png"}


def test_every_step_works_and_prints_what_the_page_shows(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    printed, names = {}, {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S):
        if language in ("toml", "csv"):
            (tmp_path / {"toml": "roadster.toml", "csv": "pedals.csv"}[language]).write_text(block, "utf-8")
        elif language == "sh":
            for line in block.splitlines():
                result = run_cli(*shlex.split(line)[1:])
                assert result.code == 0, (line, result.out, result.err)
                printed[line] = result.out
        elif language == "text":
            assert block in list(printed.values())[-1]
        else:
            exec(block, names)

    assert (tmp_path / "roadster-validation" / "index.html").is_file()
    [launch] = re.findall(r"0-100 km/h +(\S+) s", printed["halfshaft simulate roadster.toml"])
    result = names["result"]
    assert result["time"][(result["Speed"] > 100 / 3.6).argmax()] == approx(float(launch), abs=0.2)
    for name, pattern in PICTURES.items():
        [made] = tmp_path.glob(pattern)
        if request.config.getoption("--refresh"):
            shutil.copy(made, ROOT / "docs" / "images" / name)
