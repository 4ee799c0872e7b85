"""Whatever is written, the outcome is a model or an error with a place: never a traceback."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import halfshaft
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.presets import preset_text
from halfshaft.model.description.readers.toml import parse_toml
from halfshaft.model.library.catalogue import component_types

pytestmark = pytest.mark.long

KART = preset_text("kart")
ODD_TEXT = st.sampled_from(
    ["", "[", "]", '"', "=", "\n", ".", "-", "0", "1e999", "{}", "true", "\\", "\u2028"]
)
ODD_VALUES = st.sampled_from([0, -1, 0.5, 1e308, 1e-320, 10**400, True, "x", [], [0], [[0, 0]], [[1, 2, 3]], {"a": 1}])  # fmt: skip


@contextlib.contextmanager
def at_worst_a_located_error(file):
    try:
        yield
    except halfshaft.InputError as error:
        assert str(error).startswith(file)


@settings(max_examples=120)
@given(st.integers(0, len(KART)), st.integers(0, 3), ODD_TEXT)
def test_a_damaged_file(start, length, text):
    with at_worst_a_located_error("kart.toml"):
        derive(parse_toml(KART[:start] + text + KART[start + length :], "kart.toml"))


@settings(max_examples=120)
@given(st.data())
def test_any_components_joined_anyhow_with_any_value(data):
    built_in = [kind for kind in component_types().values() if kind.is_built_in()]
    description, flanges = halfshaft.Description("anything"), []
    for number, kind in enumerate(data.draw(st.lists(st.sampled_from(built_in), min_size=1, max_size=4))):
        keys = [parameter.key for parameter in kind.parameters]
        values = {"gears": [3, 1]} if "gears" in keys else {}
        if keys and number == 0:
            values |= data.draw(st.dictionaries(st.sampled_from(keys), ODD_VALUES, max_size=1))
        description.add(f"part{number}", kind, **values)
        flanges += [f"part{number}.{flange.name}" for flange in kind.flanges]
    flanges = data.draw(st.permutations(flanges))
    for pair in zip(flanges[::2], flanges[1::2], strict=False):
        description.connect(*pair)
    with at_worst_a_located_error("anything"):
        derive(description, vehicle=data.draw(st.booleans()))
