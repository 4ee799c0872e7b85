import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halfshaft.model.base.errors import InputError
from halfshaft.model.description.readers.beamng.syntax import parse


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"a": [1, 2,], "b": 3,}', {"a": [1, 2], "b": 3}),
        ('{"a": [1 2] "b": 3}', {"a": [1, 2], "b": 3}),
        ('{,, "a",: ,1 \x00\x1f}', {"a": 1}),
        ('// one\n{"a": /* two\n* / */ 1 // "b": 2\n}', {"a": 1}),
        ('{"a": "// kept /* too"}', {"a": "// kept /* too"}),
        ("{a_1: 1, 2b = 2, c /* gap */ : 3}", {"a_1": 1, "2b": 2, "c": 3}),
        ('"a"\xa0:\xa0[1,\u200b2]', {"a": [1, 2]}),
        ('{"a": 1, "a": 2}', {"a": 2}),
        ('{"node:": ["n"]}', {"node:": ["n"]}),
        ('{"a": 1}}} ] "never closed', {"a": 1}),
        ('"a": 1, "b": {},', {"a": 1, "b": {}}),
        ('{"a": [+1, 007, 5., 1e3, 2E-2, -.5]}', {"a": [1, 7, 5, 1000, 0.02, -0.5]}),
        ('{"a": [Infinity, -Infinity, 1#INF00]}', {"a": [math.inf, -math.inf, math.inf]}),
        ('{"a": [1-2]}', {"a": [1, -2]}),
        ('{"a": "two\nlines"}', {"a": "two\nlines"}),
        (r'{"a": "\"\\\n\q\u0041"}', {"a": '"\\\n\\q\\u0041'}),
        ('{"a": true, "b": false, "c": null}', {"a": True, "b": False}),
    ],
)
def test_reads(text, expected):
    assert parse(text, "f") == expected


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ('{\n  "a": .5}', 2, 8, "write a 0 before it"),
        ('{"a": 1.2.3}', 1, 7, "found 1.2.3"),
        ("{\"a\": 'b'}", 1, 7, "double quotes"),
        ('{"a": tru}', 1, 7, "found tru"),
        ('{\n"a" 1}', 2, 5, 'a colon after the key "a"'),
        ('{"a":\n[1, 2}', 2, 6, "the [ on line 2 is still open"),
        ('{"a": {\n"b": 1}\n', 3, 1, "the { on line 1 is still open"),
        ('{"a": "b}', 1, 7, "string is never closed"),
        ("{ /* a /* b */ */ }", 1, 3, "holds another /*"),
        ("{ /* a }", 1, 3, "comment is never closed"),
        (" // nothing", 1, 12, "empty"),
        ('{"a":' + "[" * 100_000, 1, 69, "the limit is 64"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_give_file_line_and_column(text, line, column, cause):
    with pytest.raises(InputError) as caught:
        parse(text, "car.jbeam")
    assert str(caught.value).startswith(f"car.jbeam:{line}:{column}: ")
    assert cause in caught.value.cause


PIECES = [
    *'{}[]:=,"\\\n ',
    '"a"',
    "b",
    "//",
    "/*",
    "*/",
    "1",
    "-",
    ".",
    "e",
    "true",
    "null",
    "#INF",
    "é",
    "٣",
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from(["", "{", '{"a":[']))
def test_any_text_gives_an_object_or_a_located_error(text, opening):
    try:
        assert isinstance(parse(opening + text, "f"), dict)
    except InputError as error:
        assert error.place.file == "f"
        assert 1 <= error.place.column <= len((opening + text).split("\n")[error.place.line - 1]) + 1
