import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halfshaft.model.base.errors import InputError
from halfshaft.model.description.readers.beamng.expressions import Scope
from halfshaft.model.description.readers.beamng.library import Library
from halfshaft.model.description.readers.beamng.lua import FUNCTIONS
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.syntax import Document, Origin

VARIABLES = {"$x": 3.0, "$zero": 0.0, "$word": "abc", "$components": {"axle": {"ratios": [4.0, 5.0]}}}


def evaluated(text):
    report = Report()
    scope = Scope(VARIABLES, Library([], report).include, report)
    return scope.substituted(text, Origin(Document("f", "\n  key"), 3), "key"), report.skipped


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2*$x - 4/8", 6.5),
        ("10 - 3 - 2", 5),
        ("-$x", -3),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1", 0.5),
        ("-7 % 3", 2),
        ("1/0", math.inf),
        (".5 + 1e1 + 0x10", 26.5),
        ("1--2", 1),
        ("'2' * 3", 6),
        ("$word .. 1 + 1 .. 'x'", "abc2x"),
        ("$x ~= 3", False),
        ("1 == true", False),
        ("'a' < 'b'", True),
        ("not $zero", False),
        ("$zero and 1 or 2", 1),
        ("$x or 9", 3),
        ("$absent == nil and 7 or $absent*2", 7),
        ("$x == nil and 7 or $x*2", 6),
        ("$absent and $absent*2", None),
        ("case($absent == nil, 1, 2)", 1),
        ("case(false, 1, 2, 3)", 2),
        ("case(2, 10, 20, 30)", 20),
        ("case(9, 10, 20, 30)", 30),
        ("case(true, nil, 20, 30)", 30),
        ("case(true, 0, 20)", 0),
        ("round(2.5) + floor(-0.5) + ceil(0.2)", 3),
        ("clamp(5, 0, 2) + square(3) + sign(-4)", 10),
        ("min(3, 1, 2) + max(3, 1, 7)", 8),
        ("deg(atan2(1, 1)) + cos(pi)", 44),
        ("smoothstep(0.25)", 0.15625),
        ("smootherstep(0.25)", 0.103515625),
        ("smoothmin(1, 5, 0.1)", 1),
        ("concat('a', 1, 'b')", "a1b"),
        ("vec3(1, 2, 3)", {"x": 1, "y": 2, "z": 3}),
        ("$components.axle.ratios[2] + #$components.axle.ratios", 7),
    ],
)
def test_follows_lua(expression, expected):
    value, faults = evaluated(f"$={expression}")
    assert (value, isinstance(value, bool), faults) == (expected, isinstance(expected, bool), [])


def test_plain_variables_and_components():
    assert evaluated("$x") == (3, [])
    assert evaluated("$>>components.axle.ratios") == ([4, 5], [])
    assert evaluated("12") == ("12", [])
    assert evaluated("$absent") == (None, ['f:2:3: key is left unset, since "$absent" is not defined'])


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("$absent * 2", "arithmetic on nil"),
        ("case($absent == nil, 1, $absent*2)", "arithmetic on nil"),
        ("1 < 'a'", "compares"),
        ("1 +* 2", "character 6"),
        ("clamp()", "does not take 0 arguments"),
        ("random()", "no function random"),
        ("__import__('os')", "no function __import__"),
    ],
)
def test_a_failed_expression_is_nil_and_reported(expression, cause):
    value, [fault] = evaluated(f"$={expression}")
    assert value is None
    assert fault.startswith("f:2:3: key") and cause in fault


def test_the_longest_and_deepest_expressions_need_no_recursion():
    assert evaluated("$=" + "+".join(["1"] * 990))[0] == 990
    assert evaluated("$=" + "-(" * 650 + "1" + ")" * 650)[0] == 1
    assert evaluated("$=9^9^9^9^9")[0] == math.inf


def test_a_huge_expression_is_refused():
    with pytest.raises(InputError, match=r"f:2:3: key is an expression of 2000003 characters; the limit"):
        evaluated("$=" + "1+" * 1_000_000 + "1")


ATOMS = [
    "0",
    "1",
    "2.5",
    "1e308",
    "huge",
    "nil",
    "true",
    "'a'",
    "'../a'",
    "$x",
    "$no",
    "$components",
    "(",
    ".",
]
OPERATORS = ["+", "-", "*", "/", "%", "^", " .. ", "==", "~=", "<", ">=", " and ", " or ", " not ", "#", ""]
EXPRESSIONS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds("({}{}{})".format, inner, st.sampled_from(OPERATORS), inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from([*FUNCTIONS, "include"]),
            st.lists(inner, max_size=4).map(",".join),
        )
    ),
    max_leaves=6,
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(EXPRESSIONS)
@pytest.mark.filterwarnings("error")
def test_any_expression_gives_a_value_or_a_located_error(expression):
    try:
        value, faults = evaluated(f"$={expression}")
    except InputError as error:
        assert (error.place.line, error.place.column) == (2, 3)
    else:
        assert value is None or (
            (type(value) in (float, bool, str) or isinstance(value, dict)) and not faults
        )
        assert all(fault.startswith("f:2:3: ") for fault in faults)
