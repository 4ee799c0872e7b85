"""An operating point: the state in which the FMU would start, with one gear engaged and steady."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

from sympy import Add, Expr, Mul, Pow, S, Symbol

from halfshaft.model import system
from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.variables import ANY
from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.road import Road
from halfshaft.model.language import interface, opaque
from halfshaft.model.language.functions import exact
from halfshaft.model.language.operations import OPERATIONS
from halfshaft.model.language.parameters import BadValueError, checked_number
from halfshaft.model.language.primitives import input_symbol, speed_after, speed_of


def _power(base: float, exponent: float) -> float:
    if base == 0 and exponent < 0:
        return math.inf
    return math.nan if base < 0 and exponent % 1 else math.pow(base, exponent)


_OPERATIONS: dict[Any, Callable[..., float]] = {
    Add: lambda *terms: sum(terms),
    Mul: lambda *factors: math.prod(factors),
    Pow: _power,
} | {function: operation.evaluate for function, operation in OPERATIONS.items()}


class Points:
    """A model's operating points, by gear. `settings` holds FMU inputs, or varying ratios, at a value."""

    def __init__(self, model: Model, settings: Mapping[str, float] | None = None) -> None:
        self.model = model
        statements = model.statements.values()
        self.parameters = {s: variable for each in statements for variable, s in each.parameters.items()}
        self.road = Road(model)
        self.parameters |= self.road.parameters
        self.inputs = {s: variable for each in statements for variable, s in each.inputs.items()}
        self.definitions = {s: value for each in statements for s, value in each.definitions.items()}
        self.states = {state.before: state for each in statements for state in each.states}
        self.states |= {state.after: state for each in statements for state in each.states}
        self.ports = {speed(port): port for port in model.graph.shaft_of for speed in (speed_of, speed_after)}
        self.boxes = [c for c in model.components.values() if c.role == "gearbox"]
        #: By gearbox, the state that holds its gear.
        self.held_gears = {
            box.name: state.before
            for box in self.boxes
            for state in model.statements[box.name].states
            if state.name == f"{box.name}.gear"
        }
        #: The state that holds each gearbox's gear, by the gear for which it leaves.
        self.next_gears = {self.states[held].update: held for held in self.held_gears.values()}
        self.settings = dict(self._setting(name, value) for name, value in (settings or {}).items())
        self._points: dict[tuple[int, bool], Point] = {}

    def __call__(self, gear: int, any_speed: bool = False) -> "Point":
        if (gear, any_speed) not in self._points:
            self._points[gear, any_speed] = Point(self, gear, any_speed)
        return self._points[gear, any_speed]

    def moving(self, gear: int, speed: float) -> "Point":
        return Point(self, gear, given={Symbol(interface.INITIAL_SPEED.name): speed})

    @cached_property
    def names(self) -> dict[Symbol, str]:
        """What a description's signals call each input, signal and state."""
        names = {symbol: variable.name for symbol, variable in self.inputs.items()}
        names |= {symbol: state.name for symbol, state in self.states.items()}
        for owner, statement in self.model.statements.items():
            names |= {symbol: f"{owner}.{name}" for name, (symbol, _) in statement.signals.items()}
            names |= {each.value: f"{owner}.{name}" for name, each in statement.published.items()}
        return names

    @cached_property
    def gears(self) -> list[int]:
        """Forward gears, then reverse. A drive with no list of ratios has the one gear."""
        gears = list(
            range(1, 1 + max((len(box.values.get("gears") or [1]) for box in self.boxes), default=1))
        )
        return (
            [*gears, -1] if any(self(-1).number(state) < 0 for state in self.held_gears.values()) else gears
        )

    @property
    def has_neutral(self) -> bool:
        return bool(self.boxes)

    @property
    def all_gears(self) -> list[int]:
        return [*self.gears, 0] if self.has_neutral else self.gears

    def check_gear(self, gear: int) -> None:
        if isinstance(gear, bool) or gear not in (0, *self.gears):
            accepted = f"1 to {max(self.gears)}" if max(self.gears) > 1 else "1"
            reverse = ", -1 for reverse" if -1 in self.gears else ""
            cause = f"is {gear!r}; {self.model.description.name} takes {accepted}{reverse} or 0 for neutral"
            raise InputError(Place(key="--gear"), cause)

    def _setting(self, name: str, value: float) -> tuple[Symbol, float]:
        accepted = {variable.name: symbol for symbol, variable in self.inputs.items()}
        for statement in self.model.statements.values():
            sums = (*statement.relations, *statement.rows)
            weights = {s for each in sums for weight in each.terms.values() for s in weight.free_symbols}  # type: ignore[attr-defined]
            accepted |= {s.name: s for s in sorted(weights & self.definitions.keys(), key=str)}
        place = Place("--input", key=name)
        if name not in accepted:
            raise InputError(place, f"is neither an input nor a ratio that varies; {suggest(name, accepted)}")
        variable = self.inputs.get(accepted[name])
        try:
            whole = variable is not None and variable.type != "Real"
            return accepted[name], checked_number(value, variable.range if variable else ANY, whole=whole)
        except BadValueError as error:
            raise InputError(place, error.cause) from None


class Point:
    """With `any_speed`, whatever depends on a speed is unknown, and reads NaN."""

    def __init__(
        self, points: Points, gear: int, any_speed: bool = False, given: Mapping[Symbol, float] | None = None
    ) -> None:
        self._points, self._gear, self._any_speed = points, gear, any_speed
        self._numbers: dict[Expr, float] = {
            system.STEP: points.model.description.max_substep,
            system.SUBSTEP_COUNT: 1,
            Symbol(interface.INITIAL_GEAR.name): gear,
            input_symbol(interface.GEAR_REQUEST.name): gear,
            input_symbol(interface.SELECTOR.name): FOLLOW_REQUEST,
        }
        for box in points.boxes:
            if "gearRequest" in box.rewired:
                self._numbers[points.model.statements[box.name].signals["gearRequest"][0]] = gear
            # Another box may have more gears, and an automatic would not start in neutral.
            top = len(box.values.get("gears") or ())
            if box.name in points.held_gears and top and not 0 < abs(gear) <= top:
                self._numbers[points.held_gears[box.name]] = min(gear, top)
        self._numbers |= {**points.settings, **(given or {})}
        self._held = set(self._numbers)

    @cached_property
    def next(self) -> "Point":
        """A substep later, by when a lock-up clutch that may close has begun to."""
        states = self._points.states.values()
        later = {state.before: self.number(S(state.update)) for state in states if state.update is not None}
        return Point(self._points, self._gear, self._any_speed, later)

    def number(self, expression: Expr) -> float:
        if expression not in self._numbers:
            self._numbers[expression] = float(self._evaluate(expression))
        return self._numbers[expression]

    def formula(self, expression: Expr, keep: Collection[Symbol] = ()) -> Expr:
        """In terms of the parameters and `keep`, with every choice made as it is at this point."""
        if expression in keep or (expression in self._points.parameters and expression not in self._held):
            return expression
        if expression.is_Symbol:
            source = None if expression in self._held else self._source(expression)
            return exact(self.number(expression)) if source is None else self.formula(source, keep)
        if not expression.args:
            return exact(expression) if expression.is_Float else expression
        if isinstance(expression, opaque.Condition | opaque.Floor):
            return exact(self.number(expression))
        first, last = expression.args[0], expression.args[-1]
        if isinstance(expression, opaque.Faded):
            return self.formula(first, keep)
        if isinstance(expression, opaque.Select):
            return self.formula(expression.args[1] if self.number(first) else last, keep)
        if isinstance(expression, opaque.Minimum | opaque.Maximum):
            return self.formula(first if self.number(first) == self.number(expression) else last, keep)
        if isinstance(expression, opaque.Magnitude):
            return self.formula(first, keep) * (-1 if self.number(first) < 0 else 1)
        arguments = tuple(self.formula(argument, keep) for argument in expression.args)
        return expression if arguments == expression.args else expression.func(*arguments)

    def _source(self, symbol: Symbol) -> Expr | None:
        state = self._points.states.get(symbol)
        return state.initial if state else self._points.definitions.get(symbol)

    def _evaluate(self, expression: Expr) -> float:
        if expression.is_Symbol:
            return self._look_up(expression)
        if not expression.args:
            return float(expression)
        if isinstance(expression, opaque.Select):
            condition, chosen, otherwise = expression.args
            if math.isnan(self.number(condition)):
                return self.number(chosen) if self.number(chosen) == self.number(otherwise) else math.nan
            return self.number(chosen if self.number(condition) else otherwise)
        values = [self.number(argument) for argument in expression.args]
        if isinstance(expression, Mul | opaque.Both) and 0 in values:
            return 0
        if isinstance(expression, opaque.Either) and 1 in values:
            return 1
        if any(map(math.isnan, values)):
            return math.nan
        return _OPERATIONS[expression.func](*values)

    def _look_up(self, symbol: Symbol) -> float:
        points = self._points
        if variable := points.parameters.get(symbol) or points.inputs.get(symbol):
            return variable.start
        if self._any_speed and symbol in points.next_gears:  # at some speed, every gear would be left
            return self.number(points.next_gears[symbol])
        if (source := self._source(symbol)) is not None:
            return self.number(source)
        if symbol not in points.ports:
            return 0  # the time, and the torques that nothing has solved yet
        if self._any_speed:
            return math.nan
        free, shaft = points.model.system.speeds, points.model.graph.shaft_of[points.ports[symbol]]
        weights = points.model.kinematics.transform[shaft]
        return sum(self.number(weight) * self.number(free[i].initial) for i, weight in weights.items())
