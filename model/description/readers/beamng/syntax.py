"""The JSON-like syntax that .jbeam and .pc files share. What is read remembers where it was written."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.limits import MAX_NESTING

#: What may stand between two tokens: commas count as white space, as do the spaces of text copied from the web.
# Before Python 3.11.5, a possessive repeat of a group keeps a failed pass; an atomic group does not.
_GAP = r"(?>(?:[\x00-\x20,\xa0\u2000-\u200b\u202f\u3000\ufeff]++|//[^\n]*+|/\*(?>(?:[^*/]++|\*(?!/)|/(?!\*(?!/)))*)\*/)*)"
_TOKEN = re.compile(
    _GAP
    + r"""(?:
        (?P<string>"(?>(?:[^"\\]++|\\.)*)")
      | (?P<mark>[][{}:=])
      | (?P<key>\w++(?=[\x00-\x20]*+[:=]))
      | (?P<infinity>[+-]?(?:Infinity|1\.?\#INF0*))
      | (?P<number>(?:[+-]?\d++\.?\d*+|[+-]\.\d++)(?:[eE][+-]?\d++)?(?![\w.]))
      | (?P<word>\w++)
      | (?P<end>\Z)
      | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", '"': '"', "\\": "\\", "/": "/"}
_WORDS = {"true": True, "false": False, "null": None}
_VALUES = "a number, a string in double quotes, true, false, null, [ or {"


@dataclass(frozen=True)
class Document:
    file: str
    text: str = field(repr=False)


class Origin(NamedTuple):
    """An offset into a document. Lines are counted only when a message needs them."""

    document: Document
    offset: int

    def place(self, key: str = "") -> Place:
        text, offset = self.document.text, self.offset
        return Place(
            self.document.file, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset), key
        )

    def error(self, cause: str, key: str = "") -> InputError:
        return InputError(self.place(key), cause)


class Array(list[Any]):
    """A list in brackets."""

    def __init__(self, origin: Origin, items: Iterable[Any] = ()) -> None:
        super().__init__(items)
        self.origin = origin


class Object(dict[str, Any]):
    """Keys and values in braces."""

    def __init__(self, origin: Origin, items: Mapping[str, Any] | None = None) -> None:
        super().__init__(items or {})
        self.origin = origin
        self.origins: dict[str, Origin] = {}

    def put(self, key: str, value: Any, origin: Origin) -> None:
        """Sets a key; as in Lua, a key whose value is nothing is absent."""
        if value is None:
            self.pop(key, None)
        else:
            self[key], self.origins[key] = value, origin

    def overlaid(self, other: Object) -> Object:
        """A copy in which the keys of `other` replace ours."""
        result = Object(self.origin, self | other)
        result.origins = self.origins | other.origins
        return result

    def origin_of(self, key: str) -> Origin:
        return self.origins.get(key, self.origin)


def is_number(value: Any) -> bool:
    """Every number in these files is a float, so true and false are none."""
    return isinstance(value, float)


def shown(value: Any) -> str:
    """A short form of `value` for a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    if isinstance(value, str):
        return f'"{printable(value)}"'
    return f"{value:g}" if is_number(value) else {True: "true", False: "false", None: "nil"}[value]


def printable(text: str, most: int = 80) -> str:
    """`text` cut short and on one line, so that a file cannot garble a message."""
    return "".join(c if c.isprintable() else "?" for c in text[:most]) + ("..." if len(text) > most else "")


def parse(text: str, file: str) -> Object:
    """The root object, whose braces may be absent. Whatever follows its closing brace is ignored."""
    return _Parser(Document(file, text)).root()


class _Parser:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._next = _TOKEN.finditer(document.text).__next__

    def root(self) -> Object:
        first = self._next()
        if first["mark"] == "{":
            return self._object(first, self._next(), depth=1)
        if first.lastgroup == "end":
            raise self._origin(first).error("the file is empty; it should hold keys and values in braces")
        return self._object(None, first, depth=1)

    def _object(self, opening: re.Match[str] | None, token: re.Match[str], depth: int) -> Object:
        result = Object(self._origin(opening or token))
        while token["mark"] != "}":
            if token.lastgroup == "end" and opening is None:
                break
            if token.lastgroup not in ("string", "key", "word"):
                raise self._unexpected(token, "a key in double quotes, or }", opening)
            key = _unquoted(token["string"]) if token["string"] else token["key"] or token["word"]
            if (separator := self._next())["mark"] not in (":", "="):
                raise self._unexpected(separator, f"a colon after the key {shown(key)}", opening)
            result.put(key, self._value(self._next(), opening, depth), self._origin(token))
            token = self._next()
        return result

    def _array(self, opening: re.Match[str], depth: int) -> Array:
        result = Array(self._origin(opening))
        while (token := self._next())["mark"] != "]":
            result.append(self._value(token, opening, depth))
        return result

    def _value(self, token: re.Match[str], opening: re.Match[str] | None, depth: int) -> Any:
        kind = token.lastgroup
        if kind == "string":
            return _unquoted(token[kind])
        if kind == "number":
            return float(token[kind])
        if (mark := token["mark"]) in ("[", "{"):
            if depth >= MAX_NESTING:
                raise self._origin(token).error(f"brackets are nested too deeply; the limit is {MAX_NESTING}")
            return (
                self._array(token, depth + 1) if mark == "[" else self._object(token, self._next(), depth + 1)
            )
        if kind == "infinity":
            return -math.inf if token[kind].startswith("-") else math.inf
        if token["word"] in _WORDS:
            return _WORDS[token["word"]]
        raise self._unexpected(token, _VALUES, opening)

    def _origin(self, token: re.Match[str]) -> Origin:
        return Origin(self._document, token.start(token.lastgroup or 0))

    def _unexpected(self, token: re.Match[str], expected: str, opening: re.Match[str] | None) -> InputError:
        origin = self._origin(token)
        rest = self._document.text[origin.offset : origin.offset + 40]
        if rest.startswith("/*"):
            return origin.error("this comment is never closed, or holds another /*; end it with */")
        if token["stray"] == '"':
            return origin.error("this string is never closed; end it with a double quote")
        if re.match(r"\.\d", rest):
            return origin.error("a number cannot start with a point; write a 0 before it")
        word = re.match(r'"[^"\n]*"?|[\w.+-]+|.', rest)
        cause = f"expected {expected}, but found {printable(word[0]) if word else 'the end of the file'}"
        if opening and (token.lastgroup == "end" or token["mark"]):
            cause += f"; the {opening['mark']} on line {self._origin(opening).place().line} is still open"
        return origin.error(cause)


def _unquoted(token: str) -> str:
    if "\\" not in token:
        return token[1:-1]
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), token[1:-1])
