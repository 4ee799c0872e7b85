"""All that `inspect` shows of a model, as SymPy objects and as a document."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any

from sympy import Add, Expr, Float, ImmutableMatrix, Symbol

from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.gear_table import GearRow, gear_row
from halfshaft.model.inspection.analysis.inertia import Gear, Reflection, flange_named, usual_flange
from halfshaft.model.inspection.analysis.mechanics import Mechanics
from halfshaft.model.inspection.analysis.modes import Mode, natural_modes
from halfshaft.model.inspection.analysis.notation import Notation
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.inspection.analysis.redundancy import redundant_constraints
from halfshaft.model.inspection.proof.proofs import Proof, prove
from halfshaft.model.inspection.render.bounds import bounds_text, public_bounds
from halfshaft.model.inspection.render.document import Block, Heading, Picture, as_html
from halfshaft.model.inspection.render.equations import Equations, legend
from halfshaft.model.inspection.render.layout import layout_svg, layout_text
from halfshaft.model.inspection.render.printable import Printable
from halfshaft.model.inspection.render.seen import SeenInertia, gear_name
from halfshaft.model.inspection.render.summary import gear_blocks, mode_blocks, proof_blocks


class Inspection(Printable):
    """Without a gear the equations are in symbols, and hold in every gear. With one they are numbers."""

    def __init__(
        self, model: Model, gear: int | None = None, inputs: Mapping[str, float] | None = None
    ) -> None:
        self._model, self._points = model, Points(model, inputs)
        if gear is not None:
            self._points.check_gear(gear)
        self.gear = gear
        self._notation = Notation(self._points)
        self._gears: dict[int, Gear] = {}
        self._present = self._gear(1 if gear is None else gear)
        self._general = Mechanics(model, self._notation.general)
        self._mechanics = self._general if gear is None else self._present.numbers
        self._equations = Equations(self._notation, self._mechanics, numeric=gear is not None)
        #: The components whose speeds are free, in the order of the matrices' columns,
        self.coordinates = self._mechanics.coordinates
        #: and those speeds' symbols.
        self.free_speeds: list[Symbol] = self._equations.speeds
        #: The names of the Jacobian's rows.
        self.constraints = [constraint.name for constraint in self._mechanics.constraints]

    @cached_property
    def speeds(self) -> dict[str, Expr]:
        """Every flange's, in terms of `free_speeds`."""
        return {
            str(port): Add(
                *(self._plain(w) * self.free_speeds[i] for i, w in self._mechanics.speed(shaft).items())
            )
            for port, shaft in self._model.graph.shaft_of.items()
        }

    @property
    def mass_matrix(self) -> ImmutableMatrix:
        return self._mechanics.mass_matrix.applyfunc(self._plain)

    @property
    def jacobian(self) -> ImmutableMatrix:
        return self._mechanics.jacobian.applyfunc(self._plain)

    @property
    def bounds(self) -> dict[str, tuple[Expr, Expr]]:
        """Each constraint's lowest and highest torque, in the full names of parameters and signals."""
        return {
            c.name: public_bounds(self._points, c, self.gear is not None) for c in self._mechanics.constraints
        }

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """The short symbols, by their own names and by the full ones, such as "engine.inertia"."""
        named = {name: self._notation.symbol(source) for name, source in self._notation.sources.items()}
        return named | {speed.name: speed for speed in self.free_speeds}

    @cached_property
    def values(self) -> dict[Symbol, float]:
        """For `subs`. A ratio that changes has its value in the chosen gear, or else the first."""
        point = self._points(self._present.number)
        return {
            self._notation.symbol(source): point.number(source) for source in self._notation.sources.values()
        }

    def inertia(
        self,
        flange: str | None = None,
        locked: Iterable[str] | None = None,
        *,
        expected: str | Expr | None = None,
    ) -> SeenInertia:
        """The inertia seen at a flange, by default the first driven wheel's.

        `locked` names constraints, or their components, and "wheels" for all wheels rolling together. The
        default is straight driving with nothing slipping.
        """
        gear, numbers = self._present, self._present.numbers
        port = usual_flange(numbers) if flange is None else flange_named(numbers, flange)
        if locked is None:
            names = gear.locks.driving(numbers.speed(self._model.graph.shaft_of[port]), on_tires=True)
        else:
            names = gear.locks.named([locked] if isinstance(locked, str) else locked)
        symbols = (
            self._general if self.gear is None else Mechanics(self._model, self._notation.in_gear(self.gear))
        )
        return SeenInertia(Reflection(gear, port, names), symbols, expected)

    @cached_property
    def by_gear(self) -> list[GearRow]:
        """The forward gears, reverse and neutral."""
        return [gear_row(self._gear(number)) for number in self._points.all_gears]

    @cached_property
    def modes(self) -> list[Mode]:
        """The natural frequencies in the chosen gear, or else in every forward one."""
        numbers = [n for n in self._points.gears if n > 0] if self.gear is None else [self.gear]
        return [mode for number in numbers for mode in natural_modes(self._gear(number))]

    @cached_property
    def checks(self) -> list[Proof]:
        return prove(self._model, self._notation)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @cached_property
    def redundant(self) -> dict[str, list[str]]:
        """The rigid constraints that follow from others, in the chosen gear or else the first."""
        return redundant_constraints(self._present.numbers)

    def svg(self) -> str:
        """The layout."""
        return layout_svg(self._model)

    def _data(self) -> dict[str, Any]:
        def entry(value: Expr) -> float | str:
            return str(value) if self.gear is None else float(value)

        def table(matrix: ImmutableMatrix) -> list[list[float | str]]:
            return [list(map(entry, row)) for row in matrix.tolist()]

        mechanics, shafts, numeric = self._mechanics, self._model.graph.shaft_of, self.gear is not None
        speeds = mechanics.matrix([mechanics.speed(shaft) for shaft in shafts.values()])
        meanings = self._notation.meanings(set(self.symbols.values()))
        return {
            "name": self._model.description.name,
            "gear": self.gear,
            "coordinates": self.coordinates,
            "speeds": dict(zip(map(str, shafts), table(speeds), strict=True)),
            "massMatrix": table(mechanics.mass_matrix),
            "constraints": self.constraints,
            "jacobian": table(mechanics.jacobian),
            "bounds": [bounds_text(self._points, each, numeric) for each in mechanics.constraints],
            "redundant": self.redundant,
            "inertia": self.inertia()._data(),
            "byGear": list(map(_record, self.by_gear)),
            "modes": list(map(_record, self.modes)),
            "checks": list(map(_record, self.checks)),
            "symbols": {symbol.name: _record(meaning) for symbol, meaning in meanings.items()},
        }

    def _blocks(self) -> list[Block]:
        where = f" in {gear_name(self._present.number)}" * self._points.has_neutral
        blocks = [
            Heading(self._model.description.name + (where if self.gear is not None else "")),
            Picture(layout_text(self._model), self.svg()),
            *self._inertia_blocks(),
            *self._equations.blocks(),
            *proof_blocks(self.checks, self.redundant, where),
        ]
        return [*blocks, *legend(self._notation, blocks)]

    def _inertia_blocks(self) -> list[Block]:
        seen, geared = self.inertia(), self._points.has_neutral
        units = [name for name, component in self._model.components.items() if component.role == "powerUnit"]
        table = gear_blocks(self.by_gear, seen.flange, units) if geared or self._model.wheels else []
        on_road = bool(self._points.road.masses) if self._model.wheels else None
        return [*table, *seen._section(), *mode_blocks(self.modes, geared, on_road)]

    def _gear(self, number: int) -> Gear:
        if number not in self._gears:
            self._gears[number] = Gear(self._notation, number)
        return self._gears[number]

    def _plain(self, value: Expr) -> Expr:
        return value if self.gear is None or value.is_Integer else Float(value, 15)


def inertia_html(model: Model) -> str:
    """The table by gear, one derived inertia and the natural frequencies, as a fragment with <h3> headings."""
    return as_html(Inspection(model)._inertia_blocks())


def _record(fields: Any) -> dict[str, Any]:
    """A dataclass, with its keys in camelCase."""
    return {re.sub(r"_(\w)", lambda m: m[1].upper(), key): value for key, value in asdict(fields).items()}
