"""Reads our own description format."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.files import read_text
from halfshaft.model.description.description import Description
from halfshaft.model.description.readers.structure import refuse_deep_nesting, syntax_error, validated
from halfshaft.model.language.parameters import shown

FORMAT = 1

_KEY = r"""(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')"""
_DOTTED_KEY = rf"{_KEY}(?:\s*\.\s*{_KEY})*"
_HEADER = re.compile(rf"\s*\[\s*({_DOTTED_KEY})\s*\]\s*(?:#.*)?")
_ASSIGNMENT = re.compile(rf"\s*({_DOTTED_KEY})\s*=")
_MAX_KEY_DEPTH = 8


class _Component(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True)
    type: str | None = None
    like: str | None = None
    signals: dict[str, Any] = {}


class _File(BaseModel):
    model_config = ConfigDict(strict=True)
    format: int
    name: str | None = None
    maxSubstep: float = 0.001
    connect: list[list[str]] = []
    components: dict[str, _Component]


def read_toml(path: Path) -> Description:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, file: str) -> Description:
    refuse_deep_nesting(text, file)
    description = Description(Path(file).stem, file=file, places=_places(text, file))
    try:
        data = tomllib.loads(text)
    except ValueError as error:
        raise _syntax_error(str(error), text, file) from None
    _check_top_level(description, data)
    content = validated(_File, data, lambda key: description.place(key.removeprefix("components.")))
    description.name, description.max_substep = content.name or description.name, content.maxSubstep
    for name, component in content.components.items():
        _add_component(description, name, component)
    for connection in content.connect:
        description.connect(*connection)
    return description


def _check_top_level(description: Description, data: dict[str, Any]) -> None:
    for key in data:
        if key not in _File.model_fields:
            raise description.error(key, f"is not a key of a description; {suggest(key, _File.model_fields)}")
    if "format" not in data:
        raise description.error("format", f"is missing; a description starts with format = {FORMAT}")
    if type(data["format"]) is not int:
        raise description.error(
            "format", f"is {shown(data['format'])}; write format = {FORMAT}, a bare whole number"
        )
    if data["format"] != FORMAT:
        cause = f"is {shown(data['format'])}; this version of Halfshaft reads format {FORMAT}"
        raise description.error("format", cause)


def _add_component(description: Description, name: str, component: _Component) -> None:
    values = dict(component.model_extra or {})
    if "connect" in values:
        raise description.error(
            f"{name}.connect", "is inside a component; move it above the first [components...]"
        )
    kind = component.type
    if component.like is not None:
        if (original := description.parts.get(component.like)) is None:
            cause = f"must name a component above it; {suggest(component.like, description.parts)}"
            raise description.error(f"{name}.like", cause)
        for key in original.values.keys() - values.keys():
            description.places[f"{name}.{key}"] = description.place(f"{component.like}.{key}")
        kind, values = kind or original.type, original.values | values
    if kind is None:
        raise description.error(f"{name}.type", 'is missing; give type = "..." or like = "another component"')
    signals = (description.parts[component.like].signals if component.like else {}) | component.signals
    description.add(name, kind, signals, **values)


def _syntax_error(message: str, text: str, file: str) -> InputError:
    cause, _, position = message.partition(" (at ")
    numbers = [int(number) for number in re.findall(r"\d+", position)] or [text.rstrip().count("\n") + 1]
    return syntax_error("TOML", cause, text, Place(file, numbers[0], (*numbers, None)[1]))


def _places(text: str, file: str) -> dict[str, Place]:
    """The line of each key and each connection, which the TOML parser does not keep."""
    places: dict[str, Place] = {}
    table: list[str] = []
    in_connect, connections = False, 0
    for number, line in enumerate(text.split("\n"), 1):
        keys = None
        if (assignment := _ASSIGNMENT.match(line)) is not None:
            keys = [*table, *_split(assignment[1])]
            in_connect, line = keys == ["connect"], line[assignment.end() :]
        elif (header := _HEADER.fullmatch(line)) and not (in_connect and line.lstrip("[ \t")[0] in "\"'"):
            keys = table = _split(header[1])
            in_connect = False
        if keys and len(keys) > _MAX_KEY_DEPTH:
            raise InputError(
                Place(file, number), f"a key has too many dots; the limit is {_MAX_KEY_DEPTH} parts"
            )
        if keys:
            key = ".".join(keys[1:] if keys[0] == "components" and keys[1:] else keys)
            places.setdefault(key, Place(file, number, key=key))
        for _ in re.findall(r"""\[\s*["']""", line.partition("#")[0]) if in_connect else ():
            connections += 1
            places[f"connect[{connections}]"] = Place(file, number, key=f"connect[{connections}]")
    return places


def _split(dotted: str) -> list[str]:
    return [key[1:-1] if key[0] in "\"'" else key for key in re.findall(_KEY, dotted)]
