"""Components with no flanges. Each has one output, `value`, for other components' signals to read."""

from sympy import Expr, pi, sin

from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, lookup, maximum, select
from halfshaft.model.language.parameters import REQUIRED, Number, Table

_OFFSET = Number("offset", 0, "Added throughout", tunable=True)
_START_TIME = Number("startTime", 0, "Until then the value is the offset", "s", tunable=True)


class Sine(Component):
    """offset + amplitude · sin(2π · frequency · (time − startTime) + phase)."""

    type = "sine"
    parameters = (
        Number("amplitude", 1, "Half the swing", tunable=True),
        Number("frequency", REQUIRED, "Cycles per second", "Hz", NON_NEGATIVE),
        Number("phase", 0, "At startTime", "rad"),
        _OFFSET,
        _START_TIME,
    )

    def equations(self, m: Equations) -> None:
        elapsed = m.time - m["startTime"]
        wave = m["amplitude"] * sin(2 * pi * m["frequency"] * elapsed + m["phase"])
        _offer(m, m["offset"] + select(elapsed < 0, 0, wave))


class Ramp(Component):
    """Rises by `height` over `duration`, and stays there. With no duration it is a step."""

    type = "ramp"
    parameters = (
        Number("height", 1, "The whole rise; negative for a fall", tunable=True),
        Number("duration", 0, "How long the rise takes", "s", NON_NEGATIVE, tunable=True),
        _OFFSET,
        _START_TIME,
    )

    def equations(self, m: Equations) -> None:
        _offer(m, m["offset"] + m["height"] * clamp((m.time - m["startTime"]) / maximum(m["duration"], TINY)))


class Lookup(Component):
    """A table of time, or of any signal: linear between its rows and flat beyond its ends."""

    type = "lookup"
    parameters = (Table("table", REQUIRED, "The value by the signal x"),)
    signals = (Signal("x", "What is looked up; the time unless rewired"),)

    def equations(self, m: Equations) -> None:
        _offer(m, lookup(m.signal("x", m.time), m.points("table")))


def _offer(m: Equations, value: Expr) -> None:
    m.output("value", m.let("value", value), "", "As used in the last substep, whose middle is the time")
