"""A `transmissionControl`'s table of closed elements: how it is written, checked, and turned into gears."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product
from typing import Any, TypeVar

from sympy import Add, Expr, S, denom

from halfshaft.model.base.errors import suggest
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    Value,
    all_of,
    any_of,
    maximum,
    minimum,
    select,
)
from halfshaft.model.language.parameters import ABSENT, REQUIRED, BadValueError, Parameter, shown
from halfshaft.model.language.parts import CommandedFriction, Dog, Freewheel, PowerUnit, inertia_on
from halfshaft.model.library.control.shift.gear_sets import BadRow, Gear, GearSets

Kind = TypeVar("Kind", CommandedFriction, Dog, Freewheel)


@dataclass(frozen=True)
class Names(Parameter):
    """A list of components' names."""

    def check(self, value: Any) -> Any:
        return self._names(value, "")

    def _names(self, value: Any, index: str) -> list[str]:
        if not (isinstance(value, list | tuple) and value and all(isinstance(name, str) for name in value)):
            raise BadValueError(f'is {shown(value)}; it must be a list of names, such as ["A", "B"]', index)
        for name in (name for name in value if value.count(name) > 1):
            raise BadValueError(f"has {shown(name)} twice; name each element once", index)
        return list(value)

    def accepts(self) -> str:
        return "a list of names"


@dataclass(frozen=True)
class NameTable(Names):
    """A list of such lists."""

    def check(self, value: Any) -> Any:
        if not isinstance(value, list | tuple) or not value:
            raise BadValueError(f"is {shown(value)}; it must be {self.accepts()}")
        return [self._names(row, f"[{number}]") for number, row in enumerate(value, 1)]

    def accepts(self) -> str:
        return 'a list of lists of names, such as [["A", "B"], ["A", "C"]]'


KEYS = (
    NameTable(
        "gears", REQUIRED, "For each forward gear, the clutches, brakes, dogs and freewheels that hold"
    ),
    Names("reverse", ABSENT, "Those that are closed in reverse"),
)


def by_gear(gear: Expr, values: Mapping[int, Expr], otherwise: Value = 0) -> Expr:
    chosen = S(otherwise)
    for number, value in values.items():
        chosen = select(gear == number, value, chosen)
    return chosen


class ClutchTable:
    """Needs `KEYS`. Gears go by number, with -1 for reverse; a table that is refused has none."""

    def __init__(self, m: Equations) -> None:
        self._m = m
        #: The elements that the rows name, by kind.
        self.frictions: dict[str, CommandedFriction] = {}
        self.dogs: dict[str, Dog] = {}
        self.freewheels: dict[str, Freewheel] = {}
        #: Whether its friction elements, closed together, stop the input while the output stands.
        self.can_stop = False
        self.gears = self._derived()
        self.ratios = {number: m.let(f"ratioOf{number}", gear.ratio) for number, gear in self.gears.items()}
        self.forward = [number for number in self.gears if number > 0]
        self.reverses = -1 in self.gears
        self._check()
        self._check_freewheels()
        self._check_dogs()
        if self.gears and not self.reverses and not self.freewheels_in(1):  # a motor reverses through first
            self.gears[-1], self.ratios[-1] = self.gears[1], self.ratios[1]
        ends = {m.graph.shaft_of[m.port(flange)] for flange in ("input", "output")}
        inner = sorted({shaft for gear in self.gears.values() for shaft in gear.speeds} - ends)
        #: The speeds of the shafts inside over the output's, by shaft and then by gear.
        self.speeds = {shaft: self._speeds_of(shaft) for shaft in inner}

    def swaps_one(self, left: int, taken: int) -> bool:
        """Freewheels look after themselves, so they do not count."""
        old, new = (self.gears[n].torque_factors.keys() - self.freewheels.keys() for n in (left, taken))
        return len(old - new) <= 1 and len(new - old) <= 1

    def freewheels_in(self, gear: int) -> list[str]:
        """A gear that has any gives no engine braking."""
        return [name for name in self.gears[gear].torque_factors if name in self.freewheels]

    def holds(self, name: str, gear: Expr) -> Expr:
        """Whether that element is in the gear's row."""
        return any_of(*(gear == number for number, each in self.gears.items() if name in each.torque_factors))

    def inertias(self, left: Expr, taken: Expr) -> tuple[Expr, Expr]:
        """Between two gears each shaft turns at α·input + β·output. These are the sums of J·α² and J·α·β."""
        m, count = self._m, len(self.forward)
        inner, coupled = {}, {}
        for low, high in (pair for pair in combinations(self.forward, 2) if self.swaps_one(*pair)):
            squares, products = [], []
            step = m.let(f"ratioStep{low}-{high}", self.ratios[low] - self.ratios[high])
            for shaft, speeds in self.speeds.items():
                if low in speeds and high in speeds:
                    alpha = m.let(f"shaft{shaft}Share{low}-{high}", (speeds[low] - speeds[high]) / step)
                    squares.append(inertia_on(m, shaft) * alpha**2)
                    products.append(inertia_on(m, shaft) * alpha * (speeds[low] - alpha * self.ratios[low]))
            inner[low * count + high] = m.let(f"innerInertia{low}-{high}", Add(*squares))
            coupled[low * count + high] = m.let(f"coupledInertia{low}-{high}", Add(*products))
        pair = m.let("gearPair", minimum(left, taken) * count + maximum(left, taken))
        return m.let("innerInertia", by_gear(pair, inner)), m.let("coupledInertia", by_gear(pair, coupled))

    def start_in(self, gear: Expr) -> None:
        """The shafts inside follow the output, which is at rest unless something else starts it."""
        m = self._m
        m.start_at("output", 0, fallback=True)
        for freewheel in self.freewheels.values():
            freewheel.start_free()
        for shaft, speeds in self.speeds.items():
            m.statement.spare_speeds[m.graph.shafts[shaft][0]] = by_gear(gear, speeds) * m.speed("output")

    def _speeds_of(self, shaft: int) -> dict[int, Expr]:
        return {
            number: self._m.let(f"shaft{shaft}InGear{number}", gear.speeds[shaft] * self.ratios[number])
            for number, gear in self.gears.items()
            if shaft in gear.speeds
        }

    def _derived(self) -> dict[int, Gear]:
        m = self._m
        rows = dict(enumerate(m.option("gears"), 1)) | (
            {-1: m.option("reverse")} if m.given("reverse") else {}
        )
        parts = {each.name: m.other(each.name) for each in m.components()}
        group = m.name[: m.name.rfind(".") + 1]  # within a subsystem, its own members are meant
        known = {
            name.removeprefix(group): name
            for name, part in parts.items()
            if any(part.component.plays(kind.role) for kind in (CommandedFriction, Dog, Freewheel))
        }
        for number, name in (
            (number, name) for number, row in rows.items() for name in row if name not in known
        ):
            kinds = "plainClutch, brake, dogClutch or freewheel"
            self._require(0, number, f"has {shown(name)}, which is no {kinds}; {suggest(name, known)}")
            return {}
        named = list(dict.fromkeys(known[name] for row in rows.values() for name in row))
        self.frictions, self.dogs, self.freewheels = (
            self._of_kind(CommandedFriction, named),
            self._of_kind(Dog, named),
            self._of_kind(Freewheel, named),
        )
        statements = {name: part.statement for name, part in parts.items()}
        sets, gears = GearSets(m.graph, statements, m.port("input"), m.port("output"), named), {}
        for number, row in rows.items():
            try:
                gears[number] = sets.gear(self._without_bridged(sets, [known[name] for name in row]))
            except BadRow as error:
                self._require(0, number, str(error))
                return {}
        for low, high in pairwise(number for number in gears if number > 0):
            if gears[low].ratio.compare(gears[high].ratio) == 0:
                self._require(0, high, f"has the ratio of gear {low}; each gear needs one of its own")
                return {}
        self.can_stop = bool(self.dogs) and sets.stops_the_input(list(self.frictions))
        return gears

    def _of_kind(self, kind: type[Kind], names: Sequence[str]) -> dict[str, Kind]:
        parts = (self._m.other(name) for name in names)
        return {part.name: kind(part) for part in parts if part.component.plays(kind.role)}

    def _without_bridged(self, sets: GearSets, closed: list[str]) -> list[str]:
        """A freewheel beside a coast brake decides nothing, since that holds both ways."""
        for freewheel in (name for name in self.freewheels if name in closed):
            others = [name for name in closed if name != freewheel]
            if sets.is_a_gear(others) and sets.is_a_gear(closed):
                closed = others
        return closed

    def _check(self) -> None:
        for number, gear in self.gears.items():
            divisors = (denom(each) for each in (gear.ratio, *gear.torque_factors.values()))
            is_finite = all_of(*(divisor != 0 for divisor in divisors))
            self._require(is_finite, number, "ties the box up at these sets' ratios; change them, or the row")
            way, other = ("forwards", "gears") if number < 0 else ("backwards", "reverse")
            turns_right = select(is_finite, number * self.ratios[number], 1) > 0
            self._require(turns_right, number, f"turns the output {way}; such a row belongs in {other}")
        for low, high in pairwise(self.forward):
            rule = f"is no taller than gear {low}; list the gears from the lowest up"
            self._require(self.ratios[low] > self.ratios[high], high, rule)
            remark = f"differs from gear {low} by more than one element, so that shift may be rough"
            self._m.advise(S(int(self.swaps_one(low, high))), f"gears[{high}]", remark)

    def _check_freewheels(self) -> None:
        for name, (number, gear) in product(self.freewheels, self.gears.items()):
            rule = f"gives no drive, since the freewheel {name} overruns under load; swap its a and b"
            self._require(gear.torque_factors.get(name, S.Zero) >= 0, number, rule)
        for name, (number, gear) in product(self.freewheels, self.gears.items()):
            rule = f"ties the box up: it turns the freewheel {name} the way that it locks; put a clutch in series with that"
            self._require(gear.slip_factors.get(name, S.Zero) >= 0, number, rule)
        for number in (
            n for n, gear in self.gears.items() if gear.torque_factors.keys() <= self.freewheels.keys()
        ):
            remark = "has only freewheels, so an engine drives the car in neutral and park too"
            self._m.advise(S(int(not self._has_engine())), _key(number), remark)

    def _check_dogs(self) -> None:
        for low, high in pairwise(self.forward):
            changed = self.gears[low].torque_factors.keys() ^ self.gears[high].torque_factors.keys()
            for name in (name for name in self.dogs if name in changed and not self.swaps_one(low, high)):
                rule = f"differs from gear {low} by more than one element, so the input's speed does not fix the slip of the dog {name}"
                self._require(
                    0, high, f"{rule}; change one element at a time, or make {name} a plainClutch or brake"
                )
        for number in (n for n in (1, -1) if n in self.gears and not self.can_stop and self._has_engine()):
            for name in (name for name in self.dogs if name in self.gears[number].torque_factors):
                remark = f"has the dog {name}, and no clutch or brake in the table can stop the input for it at rest"
                self._m.advise(S.Zero, _key(number), f"{remark}, so it may not go in from neutral")

    def _has_engine(self) -> bool:
        return any(unit.kind == "engine" for unit in PowerUnit.beyond(self._m, "input"))

    def _require(self, holds: Value, gear: int, rule: str) -> None:
        self._m.require(S(holds), _key(gear), rule)


def _key(gear: int) -> str:
    return "reverse" if gear < 0 else f"gears[{gear}]"
