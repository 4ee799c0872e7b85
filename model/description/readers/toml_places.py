"""The line of each key and each connection in a TOML file, which the parser does not keep."""

import re
from collections import Counter

from halfshaft.model.base.errors import InputError, Place

_KEY = r"""(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')"""
_DOTTED_KEY = rf"{_KEY}(?:\s*\.\s*{_KEY})*"
_HEADER = re.compile(rf"\s*\[\s*({_DOTTED_KEY})\s*\]\s*(?:#.*)?")
_ASSIGNMENT = re.compile(rf"\s*({_DOTTED_KEY})\s*=")
_MAX_KEY_DEPTH = 8


def places_in(text: str, file: str) -> dict[str, Place]:
    """By dotted key, without the leading "components."; a connection is such as "connect[3]"."""
    places: dict[str, Place] = {}
    table: list[str] = []
    open_list, counts = "", Counter[str]()
    for number, line in enumerate(text.split("\n"), 1):
        keys = None
        if (assignment := _ASSIGNMENT.match(line)) is not None:
            keys, line = [*table, *_split(assignment[1])], line[assignment.end() :]
            open_list = ".".join(keys) if keys[-1] == "connect" else ""
        elif (header := _HEADER.fullmatch(line)) and not (open_list and line.lstrip("[ \t")[0] in "\"'"):
            keys = table = _split(header[1])
            open_list = ""
        if keys and len(keys) > _MAX_KEY_DEPTH:
            raise InputError(
                Place(file, number), f"a key has too many dots; the limit is {_MAX_KEY_DEPTH} parts"
            )
        if keys:
            key = ".".join(keys[1:] if keys[0] == "components" and keys[1:] else keys)
            places.setdefault(key, Place(file, number, key=key))
        for _ in re.findall(r"""\[\s*["']""", line.partition("#")[0]) if open_list else ():
            counts[open_list] += 1
            key = f"{open_list}[{counts[open_list]}]"
            places[key] = Place(file, number, key=key)
    return places


def _split(dotted: str) -> list[str]:
    return [key[1:-1] if key[0] in "\"'" else key for key in re.findall(_KEY, dotted)]
