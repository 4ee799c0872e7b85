"""Numbers as spreadsheets and loggers write them."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from halfshaft.model.base.tables.units import Values

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
#: Reads either as a decimal or as a number with a thousands separator.
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([\s,'’]\d{3})+(\.\d+)?")
#: A number whose last mark can only be the decimal one.
_MARKED = re.compile(
    r"^[+−-]?(?![1-9]\d{0,2}([.,])\d{3}(\1\d{3})* *$)[\d.,'’ \u00a0\u202f]{0,40}(?P<mark>[.,])\d+([eE][+-]?\d+)? *$",
    re.MULTILINE,
)
_WORDS = {"true": 1.0, "false": 0.0, **dict.fromkeys(("", "-", "--", "---", "–", "—"), math.nan)}
_SWAP_MARKS = str.maketrans(",.", ".,")


class CellError(ValueError):
    """`cause` reads on from the column's name."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause


def numbers(text: str, mark: str) -> Values:
    """Of cells that stand one on each line; NaN for an empty one. `mark` is the decimal mark, if it is known."""
    if not re.search(rf"[^0-9eE+\n{mark}-]", text):  # the usual case, at once
        with suppress(ValueError):
            values = np.array([cell or "nan" for cell in text.replace(",", ".").split("\n")], float)
            if not np.isinf(values).any():
                return values
    return np.array([_number(cell.strip(), mark, row) for row, cell in enumerate(text.split("\n"))])


def _number(cell: str, mark: str, row: int) -> float:
    text = cell.replace("−", "-")
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if not mark and _AMBIGUOUS.fullmatch(text):
        cause = f"is {cell}, which could have decimals or thousands; add a decimal or drop the separator"
        raise CellError(row, cause)
    if mark == ",":
        text = text.translate(_SWAP_MARKS)
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[\s,'’]", "", text)
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text)):
        raise CellError(row, f"is {cell[:40]!r}; it must be a finite number such as -1200{mark or '.'}5")
    return value


def decimal_mark(texts: Iterable[str]) -> str:
    """The mark that the numbers use; empty if none of them shows it."""
    found = (_MARKED.search(text) for text in texts if "." in text or "," in text)
    return next((match["mark"] for match in found if match), "")
