"""The command, the comparison with a user's formula, and each format."""

import json
import re
from xml.etree import ElementTree

import html5lib
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import halfshaft
from halfshaft import inspect
from halfshaft.model.inspection.analysis.formulas import TEXT, factored, written
from tests.inspection.models import described, equal, front_drive, planetary_set
from tests.support import run_cli

WHEELS = "I_FL + I_FR + I_RL + I_RR"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return halfshaft.convert(front_drive(), tmp_path_factory.mktemp("inspect") / "car.toml")


def test_the_text_leads_with_the_layout_and_the_inertia_in_words(file):
    done = run_cli("inspect", file)
    assert done.code == 0 and done.out.isascii()
    assert "engine - clutch - gearbox - front -+- FL" in done.out
    assert f"In gear 1 the engine is {0.2 * 14**2 / 1.1:.0f} times a wheel" in done.out
    assert f"{WHEELS} + I_gearbox_out + r_gearbox^2*(I_engine + I_gearbox_in)" in done.out
    assert "r_gearbox*(w_FL + w_FR)/2 - w_engine" in done.out
    assert max(map(len, done.out.splitlines())) <= 110


def test_json_is_numeric_for_a_gear_and_symbolic_without(file):
    numbers = json.loads(run_cli("inspect", file, "--gear", 2, "--format", "json").out)
    quarter = (0.07 + 64 * 0.03) / 4
    assert numbers["coordinates"] == ["FL", "FR", "RL", "RR", "engine"]
    assert numbers["massMatrix"][0] == pytest.approx([1.1 + quarter, quarter, 0, 0, 0])
    assert numbers["jacobian"][numbers["constraints"].index("clutch.friction")] == [4, 4, 0, 0, -1]

    formulas = json.loads(run_cli("inspect", file, "--format", "json").out)
    values = {name: symbol["value"] for name, symbol in formulas["symbols"].items()} | {"r_gearbox": 8}
    matrix = sympy.Matrix(formulas["massMatrix"]).subs(values)
    assert np.array(matrix, dtype=float) == pytest.approx(np.array(numbers["massMatrix"]))


def test_bounds_are_formulas_in_the_full_names():
    lower, upper = inspect(planetary_set(), gear=1).bounds["band.friction"]
    slipping = {sympy.Symbol("band.command"): 0.5, sympy.Symbol("band.shaft.speed"): 1}
    assert lower == -upper and float(upper.subs(slipping)) == 50


@pytest.mark.parametrize(
    ("arguments", "formula", "code", "verdict"),
    [
        ("", f"{WHEELS} + I_gearbox_out + (I_engine + I_gearbox_in)*r_gearbox^2", 0, "formula: equal"),
        ("", f"{WHEELS} + I_gearbox_out + I_engine*r_gearbox**2", 1, "  r_gearbox^2*I_gearbox_in\n"),
        ("--gear 2 --inertia engine --lock none", "engine.inertia", 0, "formula: equal"),
        ("--gear 2 --lock wheels", f"{WHEELS} + I_gearbox_out + I_gearbox_in*(gearbox.gears[2]*f_gearbox)^2", 0, "equal"),
        ("--gear 2 --lock wheels", f"{WHEELS} + I_gearbox_out + I_gearbox_in*(g1_gearbox*f_gearbox)^2", 1, "by -3.96 with"),
        ("--inertia RL --lock none", "1.3", 1, "the same number with these values, but is not the same formula"),
        ("--lock wheels", f"{WHEELS} + I_gearbox_out + I_gearbox_in*(gearbox.gears[1]*f_gearbox)^2", 0, "equal in gear 1"),
        ("--lock wheels", f"{WHEELS} + I_gearbox_out + I_gearbox_in*(gearbox.gears[2]*f_gearbox)^2", 1, "differs in gear 1, by 3.96"),
    ],
)  # fmt: skip
def test_an_expected_formula_is_equal_or_its_difference_is_shown(file, arguments, formula, code, verdict):
    done = run_cli("inspect", file, *arguments.split(), "--expect", formula)
    assert done.code == code and verdict in done.out


def test_python_compares_sympy_expressions():
    gear = inspect(planetary_set())
    sun, ring, carrier = (gear.symbols[f"{name}.inertia"] for name in ("sun", "ring", "carrier"))
    seen = gear.inertia("sun", ["direct"])
    assert str(seen.compare(sun + ring + carrier)) == "equal"
    short = seen.compare(sun + ring)
    assert not short and (short.difference, short.value) == (carrier, 0.4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--gear 3", "takes 1 to 2, -1 for reverse or 0 for neutral"),
        ("--inertia FL.hob", "did you mean FL.hub?"),
        ("--inertia body", "add --vehicle"),
        ("--lock cluch", "did you mean clutch?"),
        ("--inertia FL --lock FL", "cannot move in gear 1 with FL.brake locked"),
        ("--input Selector=9", "Selector is 9"),
        ("--input Selector", "--input: Selector is incomplete"),
        ("--input speed=1", "is neither an input"),
        ("--expect I_enigne", "did you mean I_engine?"),
        ("--expect I_FL+", "is no formula"),
        ("--expect print(1)", "is no formula"),
        ("--expect 9^9^9", "a power must be a whole number"),
        ("--expect 1/(I_FL-1.1)", "divides by 0"),
        ("--inertia FL --format svg", "the layout alone"),
    ],
)
def test_bad_input_is_refused_with_its_cause(file, arguments, message):
    done = run_cli("inspect", file, *arguments.split())
    assert (done.code, done.out) == (2, "") and message in done.err


def test_names_stay_text_in_every_format():
    odd, alike = "<b>&$x_{1}%", "<b>&$x_{1}#"
    components = {odd: ("inertia", {"inertia": 1}), alike: ("inertia", {"inertia": 2})}
    components["shaft"] = ("springDamper", {"stiffness": 1})
    view = inspect(described("<i>", components, f"{odd}.b shaft.a, shaft.b {alike}.a"))

    page = html5lib.HTMLParser(strict=True).parse(view.html())
    assert odd in "".join(page.itertext()) and not [e for e in page.iter() if e.tag.endswith("}b")]
    assert odd in [text.text for text in ElementTree.fromstring(view.svg()).iter()]
    assert r"$<$b$>$\&\$x\_\{1\}\%" in view.latex() and not re.search(r"(?<!\\)[%#]", view.latex())
    assert len(view.mass_matrix.free_symbols) == 2
    assert view._repr_html_().count("<svg") == 1


def test_the_diagram_joins_every_flange_and_no_boxes_overlap():
    picture = ElementTree.fromstring(inspect(planetary_set()).svg())
    joined = " ".join(path[0].text for path in picture.iter() if path.tag.endswith("path")).split()
    assert {flange for flanges in planetary_set().connections for flange in flanges} <= set(joined)
    for source in (picture, ElementTree.fromstring(inspect("hybrid", vehicle=True).svg())):
        boxes = [
            [float(e.get(k)) for k in ("x", "y", "width", "height")]
            for e in source.iter()
            if e.tag.endswith("rect")
        ]
        for x, y, width, height in boxes:
            assert x + width <= float(source.get("width")) and y + height <= float(source.get("height"))
            assert (
                sum(u < x + width and x < u + w and v < y + height and y < v + h for u, v, w, h in boxes) == 1
            )


A, B, S, INERTIA = sympy.symbols("i_a i_b s_c I_d")
FACTORS = st.sampled_from(
    [A, B, S, 1 - S, S / 2 - sympy.S.Half, A + B, A * S - B, INERTIA + A**2, sympy.S(-2), sympy.S.Half]
)
PRODUCTS = st.lists(st.tuples(FACTORS, st.sampled_from([1, 2, -1])), min_size=1, max_size=3)


@settings(max_examples=60)
@given(st.lists(PRODUCTS.map(lambda powers: sympy.Mul(*(b**p for b, p in powers))), min_size=1, max_size=4))
def test_tidying_a_formula_never_changes_it(terms):
    assert equal(sympy.sympify(written(terms, TEXT)), sum(terms))
    assert equal(factored(sum(terms[:2])), sum(terms[:2]))


@pytest.mark.parametrize(("name", "warned"), [("Schwungräder", False), ("ΔL", True), ("後左", True)])
def test_latex_names_its_engine_where_pdflatex_would_fail(caplog, name, warned):
    parts = {name: ("inertia", {"inertia": 1}), "shaft": ("springDamper", {"stiffness": 1})}
    parts["load"] = ("inertia", {"inertia": 2})
    document = inspect(described("rig", parts, f"{name}.b shaft.a, shaft.b load.a")).latex()
    assert ("Run lualatex" in document, "pdflatex cannot" in caplog.text) == (warned, warned)
