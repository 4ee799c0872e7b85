"""Consumption as a table of text, with a row for each phase or cycle."""

from collections.abc import Mapping

from halfshaft.validation.cycles.consumption import Figures

#: A heading, the factor to its unit, and the decimals.
_COLUMNS = {
    "distance": ("km", 1e-3, 2),
    "fuelMass": ("fuel, g", 1e3, 1),
    "litresPer100km": ("L/100 km", 1, 2),
    "milesPerGallon": ("mpg (US)", 1, 1),
    "gramsCo2PerKm": ("CO2, g/km", 1, 1),
    "batteryEnergy": ("battery, Wh", 1 / 3600, 0),
    "wattHoursPerKm": ("Wh/km", 1, 1),
    "correctedLitresPer100km": ("corrected L/100 km", 1, 2),
    "range": ("battery's range, km", 1e-3, 0),
}


def cells(corner: str, rows: Mapping[str, Figures]) -> list[list[str]]:
    """The header first. A column that no row has is left out."""
    keys = [key for key in _COLUMNS if any(key in figures for figures in rows.values())]
    body = [[name, *(_cell(key, figures) for key in keys)] for name, figures in rows.items()]
    return [[corner, *(_COLUMNS[key][0] for key in keys)], *body]


def aligned(table: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in table]


def _cell(key: str, figures: Figures) -> str:
    _, factor, decimals = _COLUMNS[key]
    return f"{figures[key] * factor:z.{decimals}f}" if key in figures else "-"
