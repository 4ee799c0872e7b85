from tests.components.reference import GROUPS, built_in_types, reference
from tests.support.builds import ROOT


def test_every_type_has_one_place_in_the_reference():
    assert sorted(" ".join(GROUPS.values()).split()) == sorted(built_in_types())


def test_the_reference_is_current(request):
    page, text = ROOT / "docs" / "components.md", reference()
    if request.config.getoption("--refresh"):
        page.write_text(text, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == text, "run pytest --refresh"
