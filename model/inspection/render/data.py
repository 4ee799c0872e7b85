"""Matrices and records as the JSON has them."""

import re
from dataclasses import asdict
from typing import Any

from sympy import Expr, ImmutableMatrix, S


def rows_of(matrix: ImmutableMatrix, *, numeric: bool) -> list[list[float | str]]:
    def entry(value: Expr) -> float | str:
        return float(value) if numeric and not value.free_symbols else str(value)

    rows = [[entry(S.Zero)] * matrix.cols for _ in range(matrix.rows)]
    for (i, j), value in matrix.todok().items():
        rows[i][j] = entry(value)
    return rows


def record(fields: Any) -> dict[str, Any]:
    """A dataclass, with its keys in camelCase."""
    return {re.sub(r"_(\w)", lambda m: m[1].upper(), key): value for key, value in asdict(fields).items()}
