"""The validate command and its report."""

import base64

import pytest
from lxml import html

import halfshaft
from halfshaft.validation.running.files.folder import ReportFolder
from tests.support import run_cli
from tests.validation.models import TwoInertias, table

pytestmark = pytest.mark.long


def test_a_preset_passes_with_a_self_contained_report(tmp_path):
    ran = run_cli("validate", "kart", "-o", tmp_path)
    assert ran.code == 0, ran.out
    page = html.parse(str(tmp_path / "index.html"))
    embedded = {source.partition("base64,")[2] for source in page.xpath("//@src")}
    pictures = {base64.b64encode(path.read_bytes()).decode() for path in tmp_path.glob("*.png")}
    assert len(pictures) > 8
    assert pictures <= embedded
    assert all(source.startswith("data:") for source in page.xpath("//@src"))
    for link in page.xpath("//a/@href"):
        assert page.xpath("//*[@id=$name]", name=link[1:]) if link[0] == "#" else (tmp_path / link).is_file()
    sections = {row["scenario"] for row in table(tmp_path / "checks.csv")}
    assert {"launch", "braking", "hill-hold", "split-grip", "tractive-force", "substeps"} <= sections
    assert all(
        f"({kind})" in page.xpath("string(//body)") for kind in ("open", "lsd", "viscous", "locked", "spool")
    )
    assert not {"upshifts", "kickdown", "regeneration"} & sections


def test_a_car_that_hunts_between_gears_fails(tmp_path, undrawn):
    settings = ["--set", "gearbox.shiftDownAt=0.8", "--set", "gearbox.shiftMargin=0.6"]
    ran = run_cli("validate", "hatchback", "-o", tmp_path, *settings, "--set", "gearbox.shiftHold=0")
    assert ran.code == 1
    assert "FAIL  kickdown\n        The gearbox does not hunt" in ran.out
    verdict = html.parse(str(tmp_path / "index.html")).xpath("string(//*[@class='verdict failed'])")
    assert "shift-map: The gearbox does not hunt" in verdict


def test_a_model_without_wheels_is_validated_and_its_names_stay_text(tmp_path):
    pair, name, clutch = TwoInertias(), "<script>alert(1)</script> $x^$", '=1+1 <b>"$\\y$"'
    steps = []
    validation = halfshaft.validate(
        pair.description(name, clutch), tmp_path, duration=1.5, progress=lambda *step: steps.append(step)
    )
    assert validation.passed, str(validation)
    assert [done for _, done, _ in steps] == list(range(steps[0][2]))
    page = html.parse(str(validation.report))
    assert page.xpath("string(//h1)") == name
    assert not page.xpath("//script | //b")
    assert float(table(tmp_path / "free.csv")[-1]["time"]) == 1.5
    (lock,) = table(tmp_path / "sticks.csv")
    assert lock["component"] == f"'{clutch}"
    assert float(lock["time"]) == pytest.approx(pair.lock_time, abs=0.001)
    assert float(lock["slipEnergy"]) == pytest.approx(pair.slip_energy, rel=1e-6)


def test_a_model_that_nothing_moves_passes_no_check_of_a_run(tmp_path, undrawn):
    validation = halfshaft.validate(TwoInertias(speed=0).description(), tmp_path)
    assert [section.name for section in validation.sections] == ["derivation"]
    assert "moves it" in validation.skipped["free"]


def test_bad_input_leaves_an_earlier_report_alone(tmp_path):
    (tmp_path / "index.html").write_text("earlier")
    assert run_cli("validate", "kart", "-o", tmp_path, "--set", "body.mass=-1").code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_file_of_the_user_s_or_an_unwritable_folder_is_refused_before_the_run(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    for folder, message in {
        tmp_path: "would be replaced",
        tmp_path / "index.html" / "a": "cannot be written",
    }.items():
        with pytest.raises(halfshaft.InputError, match=message):
            halfshaft.validate("kart", folder, progress=lambda *_: pytest.fail("it ran"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_report_replaces_and_removes_only_an_earlier_one_s_files(tmp_path):
    out = tmp_path / "out"

    def report(*names):
        for name in names:
            (tmp_path / name).write_text(" ".join(names))
        ReportFolder(out).replace_with([tmp_path / name for name in names])

    report("kept", "stale", "edited")
    for name in ("edited", "notes"):
        (out / name).write_text("mine")
    report("kept", "new")
    expected = {"kept": "kept new", "new": "kept new", "edited": "mine", "notes": "mine"}
    with pytest.raises(halfshaft.InputError, match="notes"):
        report("kept", "notes")
    assert {path.name: path.read_text() for path in out.glob("[!.]*")} == expected
