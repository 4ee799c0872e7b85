"""Numbers as spreadsheets and loggers write them."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from halfshaft.model.base.tables.units import Values

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
#: Reads either as a decimal or as a number with a thousands separator.
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
#: Thousands separators that nothing else can be taken for: spaces, or any before a decimal mark.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(([\s'’]\d{3})+(\.\d+)?|(,\d{3})+\.\d+)")
_TRUTH = {"true": 1.0, "false": 0.0}
_SWAP_MARKS = str.maketrans(",.", ".,")


class CellError(ValueError):
    """`cause` reads on from the column's name."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause


def numbers(cells: Sequence[str], mark: str) -> Values:
    """NaN for an empty cell. `mark` is the decimal mark, or empty if the file does not show it."""
    text = "\n".join(cells)
    if mark and not re.search(rf"[^0-9eE+\n{mark}-]", text):  # the usual case, at once
        try:
            values = np.array([float(cell or "nan") for cell in text.replace(",", ".").split("\n")])
            if len(values) == len(cells) and not np.isinf(values).any():
                return values
        except ValueError:
            pass
    return np.array([_number(cell.strip(), mark, row) for row, cell in enumerate(cells)])


def _number(cell: str, mark: str, row: int) -> float:
    text = cell.replace("−", "-")
    if not text:
        return math.nan
    if text.lower() in _TRUTH:
        return _TRUTH[text.lower()]
    if not mark and _AMBIGUOUS.fullmatch(text):
        cause = f"is {cell}, which could have decimals or thousands; add a decimal or drop the separator"
        raise CellError(row, cause)
    if mark == ",":
        text = text.translate(_SWAP_MARKS)
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[\s,'’]", "", text)
    if not NUMBER.fullmatch(text) or not math.isfinite(value := float(text)):
        raise CellError(row, f"is {cell[:40]!r}; it must be a finite number such as -1200{mark or '.'}5")
    return value


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that the numbers use; empty if none of them shows it."""
    for cell in cells:
        if "." not in cell and "," not in cell:
            continue
        if both := re.fullmatch(r"[+-]?\d+(,[\d,]+(\.)|\.[\d.]+(,))\d+", cell):
            return both[2] or both[3]
        if NUMBER.fullmatch(cell.replace(",", ".")) and not _AMBIGUOUS.fullmatch(cell):
            return "." if "." in cell else ","
    return ""
