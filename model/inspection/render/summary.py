"""The table by gear, the natural frequencies and the proofs, as blocks of a document."""

from collections.abc import Mapping, Sequence

from halfshaft.model.inspection.analysis.formulas import gear_name
from halfshaft.model.inspection.analysis.gear_table import GearRow
from halfshaft.model.inspection.analysis.modes import Mode
from halfshaft.model.inspection.proof.proofs import Proof
from halfshaft.model.inspection.render.document import Block, Cell, Heading, Table

_MOST_NAMES = 8
_GROUND = {
    True: "The tires do not slip, and carry the body. ",
    False: "The wheels are off the ground, so these are not the frequencies on the road: describe a body and "
    "tires, or take the default ones with --vehicle. ",
    None: "",
}


def gear_cell(gear: int) -> Cell:
    return {0: "N", -1: "R"}.get(gear, gear)


def gear_blocks(rows: Sequence[GearRow], flange: str, units: Sequence[str]) -> list[Block]:
    """`units` names the power units."""
    unit = units[0] if len(units) == 1 else "power units"
    columns: dict[str, Sequence[float | None]] = {
        "Ratio": [row.ratio or None for row in rows] if len(units) == 1 else [],
        "Inertia, kg.m2": [row.inertia for row in rows],
        f"From {unit}": [row.power_units for row in rows] if units else [],
        "Times a wheel": [row.times_a_wheel for row in rows] if units else [],
        "Equivalent mass, kg": [row.equivalent_mass for row in rows],
        "Mass factor": [row.mass_factor for row in rows],
    }
    shown = {
        name: ["" if v is None else v for v in values] for name, values in columns.items() if any(values)
    }
    lines = [[gear_cell(row.gear), *(column[i] for column in shown.values())] for i, row in enumerate(rows)]
    first, sentences = next((row for row in rows if row.power_units), rows[0]), []
    where = f"In {gear_name(first.gear)} " if rows[1:] else ""
    if first.times_a_wheel:
        times = f"{first.times_a_wheel:.0f}" if first.times_a_wheel >= 10 else f"{first.times_a_wheel:.2g}"
        sentences.append(f"{where}the {unit} {'are' if units[1:] else 'is'} {times} times a wheel.")
    sentences.append(f"the inertia is that of all rotating parts, seen at {flange} with nothing slipping.")
    if loose := [gear_name(row.gear) for row in rows if row.ratio and not row.power_units]:
        sentences.append(
            f"in {', '.join(loose[:-1]) + ' and ' * bool(loose[1:]) + loose[-1]} the converter does not lock, so all ahead of it is left out."
        )
    text = " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)
    if not rows[1:]:
        return [Heading("Rotating inertia"), text, Table(list(shown), [lines[0][1:]])]
    return [Heading("Inertia by gear"), text, Table(["Gear", *shown], lines)]


def mode_blocks(modes: Sequence[Mode], geared: bool, on_road: bool | None) -> list[Block]:
    """`on_road` is None for a model without wheels."""
    if not modes:
        return []

    header = ["Gear", "Hz", "Damping ratio", "Twists", "Swings"]
    rows: list[list[Cell]] = [
        [gear_cell(m.gear), m.frequency, m.damping_ratio, listed(m.springs), listed(m.inertias)]
        for m in modes
    ]
    start = 0 if geared else 1
    return [
        Heading("Natural frequencies"),
        "Undamped, with closed clutches and imposed speeds rigid, and any play taken up. "
        + _GROUND[on_road]
        + "The damping ratio counts the springs' own dampers. Percentages are shares of the mode's energy."
        + " With --speed, tire slip and a converter damp them too." * (on_road is not None),
        Table(header[start:], [row[start:] for row in rows]),
    ]


def listed(shares: Mapping[str, float]) -> str:
    return _some([f"{name} {share:.0%}" for name, share in shares.items()], 3)


def proof_blocks(proofs: Sequence[Proof], redundant: dict[str, list[str]], where: str) -> list[Block]:
    rows = [["proved" if proof.passed else "FAILED", proof.claim, proof.detail] for proof in proofs]
    blocks: list[Block] = [Heading("Checks"), Table(["Result", "Claim", "Scope"], rows)]
    if not redundant:
        return [*blocks, f"No rigid constraint is redundant{where}."]
    rows = [
        [name, _some(causes, _MOST_NAMES) or "nothing: it moves no shaft"]
        for name, causes in redundant.items()
    ]
    return [
        *blocks,
        f"If every rigid constraint sticks at once{where}, these are redundant. That is no fault: the speeds "
        "stay exact, and the solver shares the torque among them.",
        Table(["Redundant", "Follows from"], rows),
    ]


def _some(names: list[str], most: int) -> str:
    return (
        ", ".join(names)
        if len(names) <= most + 1
        else f"{', '.join(names[:most])} and {len(names) - most} more"
    )
