"""Whatever a vehicle or a component is called, its name stays text in C, XML and HTML."""

import re
import tomllib

import html5lib
import pytest
from fmpy.validation import validate_fmu
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import halfshaft
from halfshaft.fmu.toolchain.compiler import compile_c
from halfshaft.fmu.variables.interface import markup_safe, model_identifier
from tests.fmu.conformance import problems
from tests.fmu.importer import RefusedError, Unit
from tests.fmu.programs import need_linux_gcc, source_files
from tests.fmu.unpacked import Unpacked

VEHICLE = '4×4 "Ü" */ </title></svg><script>x</script> ]]> &amp; %s {{ 1 }} ??/\n#error \\'
COMPONENTS = [
    "front left",
    "Front Left",
    "front-left",
    "int",
    "9",
    "a.b[1]",
    "*/ #error /*",
    "ends in \\",
    "??/",
    "%s%n #r1# \"'",
    "<script>x</script>",
    "]]>&amp;<!--",
    "{{ x }}{% y",
    "車輪 🚗",
    "🚗" * 200,
]


def spinning_wheels(vehicle, names):
    """The last two share a differential, so that names also reach the layout's lines and the equations."""
    description = halfshaft.Description(vehicle, notes=[vehicle])
    for position, name in enumerate(names, 1):
        description.add(name, "wheel", inertia=position)
    if names[1:]:
        description.add("<i>&", "differential", diffType="lsd", lsdPreload=0, lsdLockCoef=0)
        description.add("<b>*/", "inertia", inertia=0.1)
        description.connect("<b>*/.a", "<i>&.input")
        description.connect("<i>&.output1", f"{names[-1]}.hub")
        description.connect("<i>&.output2", f"{names[-2]}.hub")
    return description


def page(fmu):
    """The parser stops at the first departure from the HTML standard."""
    parser = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False)
    return parser.parse((fmu.folder / "documentation/index.html").read_text("utf-8"))


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    return Unpacked(halfshaft.build(spinning_wheels(VEHICLE, COMPONENTS), folder / "odd.fmu"), folder / "odd")


def test_the_xml_is_valid_and_keeps_each_name(odd, tmp_path):
    assert validate_fmu(str(odd.path)) == []
    assert problems(odd.path, tmp_path) == []
    assert odd.library.description.modelName == VEHICLE
    assert {f"{name}.inertia" for name in COMPONENTS} <= odd.library.variables.keys()


def test_the_c_compiles_without_a_warning_where_trigraphs_count(odd):
    need_linux_gcc()
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O0"]
    assert compile_c(source_files(odd.folder), [*strict, "-c", "fmi.c"], "fmi.o", ["gcc"])


def test_names_that_look_alike_stay_apart(odd):
    free = COMPONENTS[:-2]
    unit = Unit(odd.library).start().set({f"TireTorque_{name}": 6.0 for name in free}).step(1.0)
    speeds = [unit[f"WheelSpeed_{name}"] for name in free]
    assert speeds == pytest.approx([6 / inertia for inertia in range(1, len(free) + 1)])


@pytest.mark.parametrize("name", COMPONENTS, ids=range(len(COMPONENTS)))
def test_a_refusal_spells_the_name(name, odd):
    with pytest.raises(RefusedError) as refusal:
        Unit(odd.library).set({f"{name}.inertia": -1.0})
    assert str(refusal.value) == f"{name.replace('#', '##')}.inertia is set to -1; it must be above 0"


def test_the_manual_shows_names_as_text(odd):
    manual = page(odd)
    assert manual.findtext(".//title") == manual.findtext(".//h1") == VEHICLE
    assert set(COMPONENTS) <= {code.text for code in manual.iter("code")}
    assert not [element.tag for element in manual.iter() if re.search("(script|^b)$", str(element.tag))]


def test_the_packed_description_keeps_each_name(odd):
    packed = tomllib.loads((odd.folder / "documentation/description.toml").read_text("utf-8"))
    assert packed["name"] == VEHICLE
    assert set(COMPONENTS) <= packed["components"].keys()


def test_characters_that_no_file_can_hold_are_replaced(tmp_path):
    """A file name that is not UTF-8 reaches Python with lone surrogates."""
    path = halfshaft.build(spinning_wheels("a\0\x1b\x85\udcfc\uffff\U0001fffez", ["W"]), tmp_path / "x.fmu")
    fmu = Unpacked(path, tmp_path / "x")
    assert validate_fmu(str(path)) == []
    assert fmu.library.description.modelName == page(fmu).findtext(".//h1") == "a" + "\ufffd" * 6 + "z"


@given(st.text(st.characters(exclude_categories=())) | st.sampled_from(["", "NUL", "com1", "_", "x" * 300]))
def test_any_name_gives_an_identifier_and_legal_markup(name):
    identifier = model_identifier(name)
    assert re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", identifier)
    assert identifier.upper() not in {"NUL", "COM1"}  # devices on Windows, whatever the extension
    element = etree.fromstring(etree.tostring(etree.Element("a", name=markup_safe(name))))
    assert len(element.get("name")) == len(name)


def test_the_manual_has_the_layout_every_variable_and_the_equations(car):
    manual = page(car)
    drawn = {text.text for text in manual.iter("{http://www.w3.org/2000/svg}text")}
    assert halfshaft.load("hatchback").parts.keys() <= drawn
    assert car.library.variables.keys() <= {code.text for code in manual.iter("code")}
    assert "Mass matrix" in {heading.text for heading in manual.iter("h3")}
    anchors = {f"#{element.get('id')}" for element in manual.iter("h2")}
    for link in (element.get("href") for element in manual.iter("a")):
        assert link in anchors or (car.folder / "documentation" / link).is_file()
