"""What the readers of nested files share: the nesting limit, and the parsers' findings as our errors."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from pydantic_core import ValidationError

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.limits import MAX_NESTING
from halfshaft.model.language.parameters import shown

Checked = TypeVar("Checked", covariant=True)

_TOKENS = re.compile(r'"(?:[^"\\\n]|\\.)*"?|\'[^\'\n]*\'?|#.*|[\[\]{}]')
_EXPECTED = {
    "model_type": "a table of keys and values",
    "dict_type": "a table of keys and values",
    "list_type": "a list",
    "string_type": "text in quotes",
    "float_type": "a number",
    "int_type": "a whole number",
    "bool_type": "true or false",
}


class Schema(Protocol[Checked]):
    """Such as one of Pydantic's models."""

    def model_validate(self, data: Any, /) -> Checked: ...


def refuse_deep_nesting(text: str, file: str) -> None:
    depth = 0
    for token in _TOKENS.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth > MAX_NESTING:
            place = Place(file, text.count("\n", 0, token.start()) + 1)
            raise InputError(place, f"brackets are nested too deeply; the limit is {MAX_NESTING} levels")


def syntax_error(language: str, finding: str, text: str, place: Place) -> InputError:
    """Adds to the parser's finding what stands at its place, since that is often invisible or a habit."""
    lines = text.split("\n")
    offset = sum(len(line) + 1 for line in lines[: (place.line or 1) - 1]) + (place.column or 1) - 1
    before, rest = text[:offset].rstrip(), text[offset:].partition("\n")[0]
    if not text.strip():
        hint = "; the file is empty"
    elif place.column is None or not rest:
        hint = ""
    elif not (rest[0].isascii() and rest[0].isprintable()):
        hint = f"; found U+{ord(rest[0]):04X} {unicodedata.name(rest[0], 'control character').lower()}; retype it"
    elif language == "JSON" and rest[0] in "/#":
        hint = "; JSON has no comments"
    elif language == "JSON" and rest[0] in "}]" and before.endswith(","):
        hint = f"; remove the trailing comma before this {rest[0]}"
    else:
        hint = f", at {shown(rest)}"
    return InputError(place, f"is not valid {language}: {finding}{hint}")


def toml_data(text: str, file: str) -> dict[str, Any]:
    refuse_deep_nesting(text, file)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        cause, _, position = str(error).partition(" (at ")
    numbers = [int(number) for number in re.findall(r"\d+", position)] or [text.rstrip().count("\n") + 1]
    raise syntax_error("TOML", cause, text, Place(file, numbers[0], (*numbers, None)[1]))


def validated(schema: Schema[Checked], data: Any, place_of: Callable[[str], Place]) -> Checked:
    """`place_of` takes a key such as "axles[2].tire.radius", whose indices start at 1."""
    try:
        return schema.model_validate(data)
    except ValidationError as failure:
        error = failure.errors()[0]
    key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in error["loc"]).lstrip(
        "."
    )
    if error["type"] == "missing":
        raise InputError(place_of(key), "is missing; it must be given")
    expected = _EXPECTED.get(error["type"])
    rule = f"must be {expected}" if expected else re.sub(r"^\w+ should", "must", error["msg"])
    raise InputError(place_of(key), f"{'is' if key else 'the file holds'} {shown(error['input'])}; it {rule}")
