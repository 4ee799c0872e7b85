"""The manual's links lead somewhere, and its examples run."""

import re

import pytest

import halfshaft
from halfshaft.model.derivation.derive import derive
from tests.support.builds import ROOT, run_cli

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_is_in_the_sites_navigation():
    """The strict build of the site says so too, but takes longer."""
    trees = blocks(DOCS / "index.md", re.escape("{toctree}"))
    listed = {"index", *(line for tree in trees for line in tree.splitlines() if line and line[0] != ":")}
    pages = {page.relative_to(DOCS).with_suffix("").as_posix() for page in DOCS.rglob("*.md")}
    assert pages == listed, "each page needs a line in a toctree of docs/index.md"


def test_the_formats_example_is_a_whole_description(tmp_path, caplog):
    (tmp_path / "roadster.toml").write_text(blocks(DOCS / "format.md", "toml")[0], encoding="utf-8")
    assert derive(halfshaft.load(tmp_path / "roadster.toml")).wheels == ["RL", "RR", "FL", "FR"]
    assert caplog.messages == []


def test_the_formats_subsystem_example_is_one_too(tmp_path, caplog):
    [text] = [block for block in blocks(DOCS / "format.md", "toml") if "[subsystems" in block]
    (tmp_path / "twin.toml").write_text(text, encoding="utf-8")
    assert derive(halfshaft.load(tmp_path / "twin.toml")).places["front.left"] == ("front", "left")
    assert caplog.messages == []


def test_the_python_pages_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(DOCS / "python.md", "python"):
        exec(block, names)
    assert halfshaft.load("hot-hatch.toml") == names["car"]
    # The clutch slips at 100 N·m while the gap of 300 rad/s closes at a constant rate.
    closing = (100 - 40) / 0.2 + 100 / 1.5
    assert names["lock_up"]["clutch.lossEnergy"][-1] == pytest.approx(100 * 300**2 / (2 * closing), rel=1e-4)


def test_the_readmes_inertia_is_what_its_command_prints():
    [command] = re.findall(r"from `halfshaft (inspect .*)`", PAGES[0].read_text(encoding="utf-8"))
    assert blocks(PAGES[0], "text")[0] in run_cli(*command.split()).out
