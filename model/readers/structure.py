"""What the readers of nested files share: the nesting limit, and pydantic's findings as our errors."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from halfshaft.model.errors import InputError, Place
from halfshaft.model.limits import MAX_NESTING
from halfshaft.model.parameters import shown

Schema = TypeVar("Schema", bound=BaseModel)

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


def refuse_deep_nesting(text: str, file: str) -> None:
    depth = 0
    for token in _TOKENS.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth > MAX_NESTING:
            place = Place(file, text.count("\n", 0, token.start()) + 1)
            raise InputError(place, f"brackets are nested too deeply; the limit is {MAX_NESTING} levels")


def validated(schema: type[Schema], data: Any, place_of: Callable[[str], Place]) -> Schema:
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
