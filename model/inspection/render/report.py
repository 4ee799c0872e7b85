"""All that `inspect` shows of a model, as SymPy objects and as a document."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import Any

from sympy import Add, Expr, ImmutableMatrix, Symbol, Tuple

from halfshaft.model.base.definitions import symbols_in
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.boxes import Box, geared_boxes
from halfshaft.model.inspection.analysis.damped import DampedMode, UnderWay
from halfshaft.model.inspection.analysis.efficiency import Efficiency, efficiencies
from halfshaft.model.inspection.analysis.formulas import gear_name
from halfshaft.model.inspection.analysis.gear_table import GearRow, gear_row
from halfshaft.model.inspection.analysis.inertia import Gear, Reflection, flange_named, usual_flange
from halfshaft.model.inspection.analysis.locks import Driving, tie_up_remark
from halfshaft.model.inspection.analysis.mechanics import Mechanics
from halfshaft.model.inspection.analysis.modes import Mode, natural_modes
from halfshaft.model.inspection.analysis.notation import Notation
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.inspection.analysis.redundancy import redundant_constraints
from halfshaft.model.inspection.analysis.schedule import Schedule, schedules
from halfshaft.model.inspection.proof.proofs import Proof, prove
from halfshaft.model.inspection.render.bode import bode_svg, damped_blocks, response_data
from halfshaft.model.inspection.render.bounds import bounds_text, public_bounds
from halfshaft.model.inspection.render.data import record, rows_of
from halfshaft.model.inspection.render.document import Block, Heading, Picture, as_html
from halfshaft.model.inspection.render.elastic import Elastic
from halfshaft.model.inspection.render.equations import Equations, legend
from halfshaft.model.inspection.render.gear_sets import box_blocks, box_formulas
from halfshaft.model.inspection.render.layout import layout_svg, layout_text
from halfshaft.model.inspection.render.printable import Printable
from halfshaft.model.inspection.render.schedule import schedule_blocks
from halfshaft.model.inspection.render.seen import SeenInertia
from halfshaft.model.inspection.render.summary import gear_blocks, mode_blocks, proof_blocks


class Inspection(Printable):
    """Without a gear the equations are in symbols, and hold in every gear. With one they are numbers."""

    def __init__(
        self,
        model: Model,
        gear: int | None = None,
        inputs: Mapping[str, float] | None = None,
        driven: Callable[[Points], UnderWay] | None = None,
    ) -> None:
        """`driven` linearises the car under way, which takes the code generator."""
        self._model, self._points = model, Points(model, inputs)
        if gear is not None:
            self._points.check_gear(gear)
        self.gear = gear
        self._under_way = driven(self._points) if driven else None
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
            for port, shaft in self._mechanics.shaft_of.items()
        }

    @property
    def mass_matrix(self) -> ImmutableMatrix:
        return self._mechanics.mass_matrix.applyfunc(self._plain)

    @property
    def jacobian(self) -> ImmutableMatrix:
        return self._mechanics.jacobian.applyfunc(self._plain)

    @property
    def stiffness_matrix(self) -> ImmutableMatrix:
        return self._elastic.matrix(0).applyfunc(self._plain)

    @property
    def damping_matrix(self) -> ImmutableMatrix:
        """A tire's or a converter's damping changes with speed, so it is a symbol in any gear."""
        return self._elastic.matrix(1).applyfunc(self._plain)

    @property
    def bounds(self) -> dict[str, tuple[Expr, Expr]]:
        """Each constraint's lowest and highest torque, in the full names of parameters and signals."""
        return {
            c.name: public_bounds(self._points, c, self.gear is not None) for c in self._mechanics.constraints
        }

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """The short symbols, by their own names and by the full ones, such as "engine.inertia"."""
        named = {name: self._notation.symbol(source) for name, source in self._sources.items()}
        return named | {symbol.name: symbol for symbol in (*self.free_speeds, *self._elastic.varying)}

    @cached_property
    def values(self) -> dict[Symbol, float]:
        """For `subs`. A ratio that changes has its value in the chosen gear, or else the first."""
        point = self._points(self._present.number)
        return {self._notation.symbol(source): point.number(source) for source in self._sources.values()}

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
            names, *others = (
                each.locks.driving(each.numbers.speed(numbers.shaft_of[port]), on_tires=True)
                for each in (
                    gear,
                    *(self._gear(n) for n in self._points.gears if n > 1 and self.gear is None),
                )
            )
            self._remark_on(names.tied_up)
        else:
            names, others = Driving(gear.locks.named([locked] if isinstance(locked, str) else locked), []), []
        in_any_gear = all(each == names for each in others) and not self._boxes
        symbols = (
            self._general if self.gear is None else Mechanics(self._model, self._notation.in_gear(self.gear))
        )
        return SeenInertia(Reflection(gear, port, *names), symbols, expected, in_any_gear=in_any_gear)

    @cached_property
    def by_gear(self) -> list[GearRow]:
        """The forward gears, reverse and neutral."""
        numbers = self._points.all_gears if self.coordinates else []
        return [gear_row(self._gear(number), self._boxes, self._efficiencies) for number in numbers]

    @cached_property
    def gear_formulas(self) -> dict[str, dict[int, dict[str, Any]]]:
        """By `transmissionControl` and by gear: the ratio, the factors, the inertia and the efficiencies, in `symbols`."""
        return {
            box.name: box_formulas(box, self._efficiencies[box.name], self._notation) for box in self._boxes
        }

    @cached_property
    def schedules(self) -> list[Schedule]:
        """The shift lines of each automatic, by pedal."""
        return schedules(self._gear(1)) if self.coordinates else []

    @property
    def damped_modes(self) -> list[DampedMode]:
        """At the speed and pedal that were given; without a speed there are none."""
        return self._under_way.modes if self._under_way else []

    @cached_property
    def modes(self) -> list[Mode]:
        """The natural frequencies in the chosen gear, or else in every forward one."""
        numbers = [n for n in self._points.gears if n > 0] if self.gear is None else [self.gear]
        return [mode for number in numbers for mode in natural_modes(self._gear(number))]

    @cached_property
    def checks(self) -> list[Proof]:
        return prove(self._model, self._notation, self._boxes)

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

    def bode(self) -> str:
        """The plot from drive torque to acceleration, as SVG."""
        if not (self._under_way and self._under_way.responses):
            raise InputError(
                Place(self._model.description.name), "A Bode plot needs --speed, and a power unit that drives"
            )
        return bode_svg(self._under_way, self._points.has_neutral)

    def _data(self) -> dict[str, Any]:
        table = partial(rows_of, numeric=self.gear is not None)
        mechanics, shafts, numeric = self._mechanics, self._mechanics.shaft_of, self.gear is not None
        speeds = mechanics.matrix([mechanics.speed(shaft) for shaft in shafts.values()])
        meanings = self._notation.meanings(set(self.symbols.values()))
        return {
            "name": self._model.description.name,
            "gear": self.gear,
            "coordinates": self.coordinates,
            "speeds": dict(zip(map(str, shafts), table(speeds), strict=True)),
            "massMatrix": table(mechanics.mass_matrix),
            "stiffnessMatrix": table(self._elastic.matrix(0)),
            "dampingMatrix": table(self._elastic.matrix(1)),
            "constraints": self.constraints,
            "jacobian": table(mechanics.jacobian),
            "bounds": [bounds_text(self._points, each, numeric) for each in mechanics.constraints],
            "redundant": self.redundant,
            "inertia": self.inertia()._data() if self.coordinates else None,
            "byGear": list(map(record, self.by_gear)),
            "modes": list(map(record, self.modes)),
            "gearFormulas": json.loads(json.dumps(self.gear_formulas, default=str)),
            "schedules": list(map(record, self.schedules)),
            "dampedModes": list(map(record, self.damped_modes)),
            "responses": list(map(response_data, self._under_way.responses if self._under_way else [])),
            "checks": list(map(record, self.checks)),
            "symbols": {symbol.name: record(meaning) for symbol, meaning in meanings.items()},
        }

    def _blocks(self) -> list[Block]:
        where = f" in {gear_name(self._present.number)}" * self._points.has_neutral
        blocks = [
            Heading(self._model.description.name + (where if self.gear is not None else "")),
            Picture(layout_text(self._model), self.svg),
            *self._inertia_blocks(),
            *(block for each in self.schedules if self.gear is None for block in schedule_blocks(each)),
            *(damped_blocks(self._under_way, self._points.has_neutral) if self._under_way else []),
            *self._equations.blocks(self._elastic.blocks()),
            *proof_blocks(self.checks, self.redundant, where),
        ]
        return [*blocks, *legend(self._notation, blocks)]

    def _inertia_blocks(self) -> list[Block]:
        if not self.coordinates:
            return []
        seen, geared = self.inertia(), self._points.has_neutral
        units = [name for name, component in self._model.components.items() if component.role == "powerUnit"]
        table = gear_blocks(self.by_gear, seen.flange, units) if geared or self._model.wheels else []
        on_road = bool(self._points.road.masses) if self._model.wheels else None
        boxes = [
            block
            for box in self._boxes
            for block in box_blocks(box, self._efficiencies[box.name], self._notation, self.gear)
        ]
        return [*boxes, *table, *seen._section(), *mode_blocks(self.modes, geared, on_road)]

    @cached_property
    def _boxes(self) -> list[Box]:
        return geared_boxes(self._model)

    @cached_property
    def _efficiencies(self) -> dict[str, dict[int, Efficiency]]:
        return {box.name: efficiencies(box, self._notation) for box in self._boxes}

    @cached_property
    def _elastic(self) -> Elastic:
        return Elastic(self._present, self._mechanics)

    @cached_property
    def _sources(self) -> dict[str, Expr]:
        """Those of the notation, and the springs' and dampers' parameters."""
        used = [s for law in self._elastic.laws.values() for s in symbols_in(Tuple(*law))]
        named = {name: s for s in used for name in (s.name, self._notation.symbol(s).name)}
        return self._notation.sources | named

    def _remark_on(self, tied_up: list[str]) -> None:
        if tied_up:
            notices.warning(located(Place(self._model.description.name), tie_up_remark(tied_up)))

    def _gear(self, number: int) -> Gear:
        if number not in self._gears:
            self._gears[number] = Gear(self._notation, number)
        return self._gears[number]

    def _plain(self, value: Expr) -> Expr:
        return value if self.gear is None or value.is_Integer else value.evalf(15)


def inertia_html(model: Model) -> str:
    """The table by gear, one derived inertia and the natural frequencies, as a fragment with <h3> headings."""
    return as_html(Inspection(model)._inertia_blocks())
