"""The ratios and factors of a box of gear sets, as blocks of a document and as data."""

from collections.abc import Mapping
from typing import Any

from sympy import Add, Expr, S

from halfshaft.model.inspection.analysis.boxes import Box
from halfshaft.model.inspection.analysis.efficiency import Efficiency
from halfshaft.model.inspection.analysis.formulas import gear_name
from halfshaft.model.inspection.analysis.notation import Notation
from halfshaft.model.inspection.render.document import Block, Cell, Heading, Table
from halfshaft.model.inspection.render.summary import gear_cell


def box_blocks(
    box: Box, efficiencies: Mapping[int, Efficiency], notation: Notation, shown: int | None
) -> list[Block]:
    """The factors are numbers in every gear, and formulas in the one `shown`, or without one in all."""
    value, formula = notation.numeric(1), notation.general

    def factors(kind: str) -> Table:
        rows = []
        for number, gear in box.gears.items():
            found: Mapping[str, Expr] = getattr(gear, f"{kind}_factors")
            rows.append(
                [gear_cell(number), *(float(value(found[n])) if n in found else "" for n in box.elements)]
            )
        return Table(["Gear", *box.elements], rows)

    ratios: list[list[Cell]] = [
        [
            gear_cell(number),
            " ".join(gear.torque_factors),
            float(value(gear.ratio)),
            float(Add(*map(value, box.reflected(number)))),
            formula(gear.ratio),
        ]
        for number, gear in box.gears.items()
    ]
    formulas: list[list[Cell]] = []
    for number, gear in box.gears.items():
        if shown in (None, number):
            named = {f"torque of {name}": (factor,) for name, factor in gear.torque_factors.items()}
            named |= {f"slip of {name}": (factor,) for name, factor in gear.slip_factors.items()}
            named |= {"inertia": tuple(box.reflected(number))} if shown else {}
            formulas += [
                [gear_cell(number), what, tuple(map(formula, terms))] for what, terms in named.items()
            ]
    return [
        Heading(f"Gears of {box.name}"),
        "The ratio is input speed over output speed. The inertia is the box's own, seen at its input.",
        Table(["Gear", "Closed", "Ratio", "Inertia, kg.m2", "Ratio, in symbols"], ratios),
        *(
            f"There is no engine braking in {gear_name(number)}: {' or '.join(names)} overruns when the car coasts."
            for number, names in box.freewheels.items()
            if names
        ),
        *_efficiency_blocks(efficiencies, notation),
        "Torque factors: each closed element's torque over the input's, signed as its variable torque is.",
        factors("torque"),
        "Slip factors: each open element's slip over the input's speed, signed as its variable slip is.",
        factors("slip"),
        *[Table(["Gear", "Factor", "In symbols"], formulas)] * bool(formulas),
    ]


def _efficiency_blocks(found: Mapping[int, Efficiency], notation: Notation) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            gear_cell(number),
            *(float(notation.numeric(number)(way)) for way in ways),
            notation.general(ways.drive),
        ]
        for number, ways in found.items()
    ]
    text = "Each gear's efficiency, from those of the meshes. It leaves out drag, loss maps and the oil's temperature."
    return [text, Table(["Gear", "Driving", "Coasting", "Driving, in symbols"], rows)] if rows else []


def box_formulas(
    box: Box, efficiencies: Mapping[int, Efficiency], notation: Notation
) -> dict[int, dict[str, Any]]:
    """By gear, in the short symbols."""
    formula, ideal = notation.general, Efficiency(S.One, S.One)
    return {
        number: {
            "transmissionRatio": formula(gear.ratio),
            "torqueFactors": {name: formula(factor) for name, factor in gear.torque_factors.items()},
            "slipFactors": {name: formula(factor) for name, factor in gear.slip_factors.items()},
            "transmissionInertia": Add(*map(formula, box.reflected(number))),
            "efficiency": formula(efficiencies.get(number, ideal).drive),
            "backEfficiency": formula(efficiencies.get(number, ideal).coast),
        }
        for number, gear in box.gears.items()
    }
