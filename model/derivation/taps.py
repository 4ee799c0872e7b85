"""Lets the importer read, force or offset a signal on its way between two components."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial

from sympy import Expr, S, Symbol

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.variables import ValueType, Variable
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum, select
from halfshaft.model.language.graph import Port
from halfshaft.model.language.primitives import speed_after, speed_of


@dataclass(frozen=True)
class _Point:
    """Where a tap can go."""

    m: Equations
    name: str  # within the component
    unit: str
    type: ValueType
    #: Gives the symbols through which the component reads the signal: now, and after the substep if it does.
    open: Callable[[], list[Symbol]]

    def __str__(self) -> str:
        return f"{self.m.name}.{self.name}"


class Taps:
    """Make it once the components have stated their equations, and `insert` it once the signals are wired."""

    def __init__(self, parts: Mapping[str, Equations], patterns: tuple[str, ...]) -> None:
        points = {str(point): point for m in parts.values() for point in _points(m)} if patterns else {}
        for pattern in patterns:
            if not any(fnmatchcase(name, pattern) for name in points):
                near = [name for name, point in points.items() if pattern.startswith(f"{point.m.name}.")]
                cause = f"is no signal of this model; {suggest(pattern, near or points)}"
                raise InputError(Place("--tap", key=pattern), cause)
        chosen = (
            point for name, point in points.items() if any(fnmatchcase(name, each) for each in patterns)
        )
        self._opened = [(point, point.open()) for point in chosen]

    def insert(self) -> None:
        for point, symbols in self._opened:
            _insert(point, symbols)


def _insert(point: _Point, symbols: list[Symbol]) -> None:
    m, name, definitions = point.m, point.name, point.m.statement.definitions

    def given(part: str, meaning: str) -> Expr:
        return m.input(Variable(f"{name}.{part}", point.unit, meaning, point.type))

    asked = [m.let(f"{name}:asked{number}", definitions[symbol]) for number, symbol in enumerate(symbols)]
    m.output(f"{name}.asked", asked[-1], point.unit, "What the signal's source gives", point.type)
    forced = m.input(Variable(f"{name}.forced", "", "Whether value replaces what is asked", "Boolean"))
    value = given("value", "The signal while it is forced")
    offset = S.Zero if point.type == "Boolean" else given("offset", "Added to what is asked, unless forced")
    for symbol, source in zip(symbols, asked, strict=True):
        definitions[symbol] = select(forced, value, source + offset)
        m.statement.untapped[symbol] = source


def _points(m: Equations) -> Iterator[_Point]:
    component, statement = m.component, m.statement
    for signal in (signal for signal in component.signals if signal.name in statement.signals):
        yield _Point(
            m, signal.name, signal.unit, signal.type, partial(list, statement.signals[signal.name][:1])
        )
    for variable, supplied in statement.supplied.items():
        if supplied in statement.definitions:
            yield _Point(m, variable.name, variable.unit, variable.type, partial(list, [supplied]))
    if component.plays("gearbox"):
        for number, row in enumerate(statement.rows):
            if len(row.terms) > 1 and row.lower == -row.upper and not row.upper.is_infinite:
                name = f"{row.name.removeprefix(f'{m.name}.')}.capacity"
                yield _Point(m, name, "N.m", "Real", partial(_open_clutch, m, number, name))
    # Any other component's speeds are its physics.
    if component.plays("gearbox") or not (statement.rows or statement.torques or statement.relations):
        read = {symbol for value in _decisions(m).values() for symbol in value.free_symbols}
        read |= {
            symbol
            for state in statement.states
            if state.update is not None
            for symbol in S(state.update).free_symbols
        }
        for port in m.graph.shaft_of:
            if m.graph.is_mechanical(port) and read & {speed_of(port), speed_after(port)}:
                name = f"{port.flange if port.component == m.name else port}.speed"
                yield _Point(m, name, m.graph.flanges[port].unit, "Real", partial(_open_sensor, m, port))


def _open_clutch(m: Equations, number: int, name: str) -> list[Symbol]:
    """The clutch feels the tap, and its controller does not know of it."""
    rows = m.statement.rows
    tapped = m.let(f"{name}:tapped", rows[number].upper)
    capacity = m.let(f"{name}:felt", maximum(tapped, 0))
    rows[number] = replace(rows[number], lower=-capacity, upper=capacity)
    return [tapped]


def _decisions(m: Equations) -> dict[Symbol, Expr]:
    """A controller's definitions, without the slips of its rows and the bounds of its pawl and its losses."""
    rows = m.statement.rows
    physical = {symbol for row in rows for symbol in (row.slip, row.slip_after)}
    physical |= {row.upper for row in rows if len(row.terms) == 1}
    return {symbol: value for symbol, value in m.statement.definitions.items() if symbol not in physical}


def _open_sensor(m: Equations, port: Port) -> list[Symbol]:
    # SymPy orders terms by name. These sort as the true speeds do, so an idle tap changes no rounding.
    sensed = {speed: Symbol(f"{speed}:sensedBy:{m.name}") for speed in (speed_of(port), speed_after(port))}
    m.statement.definitions |= {symbol: value.xreplace(sensed) for symbol, value in _decisions(m).items()}
    for state in m.statement.states:
        state.update = None if state.update is None else S(state.update).xreplace(sensed)
    m.statement.definitions |= {symbol: speed for speed, symbol in sensed.items()}
    return list(sensed.values())
