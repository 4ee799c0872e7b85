"""All that a component of your own imports. docs/custom-components.md shows how to write one."""

from halfshaft.model.base.variables import ANY, FRACTION, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    RPM,
    UNBOUNDED,
    all_of,
    any_of,
    clamp,
    equal,
    greater,
    less,
    lookup,
    magnitude,
    maximum,
    minimum,
    negation,
    select,
)
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Choice, Flag, Number, Numbers, Table

__all__ = [
    "ABSENT",
    "ANY",
    "FRACTION",
    "NON_NEGATIVE",
    "POSITIVE",
    "REQUIRED",
    "RPM",
    "UNBOUNDED",
    "Choice",
    "Component",
    "Equations",
    "Flag",
    "Flange",
    "Number",
    "Numbers",
    "Range",
    "Signal",
    "Table",
    "all_of",
    "any_of",
    "clamp",
    "equal",
    "greater",
    "less",
    "lookup",
    "magnitude",
    "maximum",
    "minimum",
    "negation",
    "select",
]
