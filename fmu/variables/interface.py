"""The one list of variables from which the C tables, the model description and the manual are made."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, product
from typing import Literal

from halfshaft.fmu.variables.variant import Variant
from halfshaft.model.base.variables import FRACTION, Variable
from halfshaft.model.system import System

Causality = Literal["input", "parameter", "output"]

_ELEMENT = re.compile(r"(.+)\[\d+(?:,\d+)*\]", re.ASCII)
_MAX_IDENTIFIER_LENGTH = 48  # it names the binary, and paths on Windows are short
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_NONCHARACTERS = "\ufdd0-\ufdef" + "".join(
    chr(plane << 16 | last) for plane in range(17) for last in (0xFFFE, 0xFFFF)
)
_NOT_IN_MARKUP = re.compile(f"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff{_NONCHARACTERS}]")


@dataclass(frozen=True)
class Entry:
    """A variable in its place. Its value reference is also its position in the list."""

    reference: int
    causality: Causality
    variable: Variable


@dataclass(frozen=True)
class Declared:
    """A variable of the model description: one entry, or in FMI 3.0 all those of a list or a table."""

    name: str
    entries: tuple[Entry, ...]
    shape: tuple[int, ...] = ()

    @property
    def first(self) -> Entry:
        """Its reference, causality and type are those of the whole."""
        return self.entries[0]

    @cached_property
    def unit(self) -> str:
        """A table whose columns differ in their units has none."""
        units = {entry.variable.unit for entry in self.entries}
        return markup_safe(units.pop()) if len(units) == 1 and self.first.variable.type == "Real" else ""

    def variability(self, variant: Variant) -> str:
        variable, causality = self.first.variable, self.first.causality
        if causality == "parameter":
            return "tunable" if variable.tunable else "fixed"
        is_sampled = variant.model_exchange and causality == "output"
        return "continuous" if variable.type == "Real" and not is_sampled else "discrete"


def list_entries(system: System, variant: Variant) -> list[Entry]:
    """Inputs, then parameters, then outputs: the order that the C wrapper relies on."""
    listed: list[tuple[Causality, Variable]] = []
    listed += [("input", variable) for variable in system.inputs]
    listed += [("parameter", variable) for variable in system.parameters]
    listed += [("output", variable) for variable in system.outputs]
    if variant.version == 2 and variant.model_exchange:
        # OpenModelica 1.27 passes Booleans as bytes where it holds ints, and so garbles all but the first.
        listed = [(causality, _as_integer(variable)) for causality, variable in listed]
    return [Entry(reference, *item) for reference, item in enumerate(listed)]


def _as_integer(variable: Variable) -> Variable:
    return replace(variable, type="Integer", range=FRACTION) if variable.type == "Boolean" else variable


def declare(entries: Sequence[Entry], variant: Variant) -> list[Declared]:
    """A list of which the model uses only some entries keeps them apart, as in FMI 2.0."""

    def array_of(entry: Entry) -> str | None:
        is_wanted = variant.version == 3 and entry.causality == "parameter"
        return match[1] if is_wanted and (match := _ELEMENT.fullmatch(entry.variable.name)) else None

    runs = [(name, tuple(run)) for name, run in groupby(entries, array_of)]
    uses = Counter([*(name for name, _ in runs), *(entry.variable.name for entry in entries)])
    declared = []
    for name, run in runs:
        if name and uses[name] == 1 and (shape := _shape(run)):
            declared.append(Declared(name, run, shape))
        else:
            declared += [Declared(entry.variable.name, (entry,)) for entry in run]
    return declared


def _shape(run: Sequence[Entry]) -> tuple[int, ...]:
    """Empty unless the entries are alike and fill an array, row by row."""
    places = [tuple(map(int, entry.variable.name.rpartition("[")[2][:-1].split(","))) for entry in run]
    if math.prod(places[-1]) != len(run) or len({(e.variable.type, e.variable.tunable) for e in run}) > 1:
        return ()
    return places[-1] if places == list(product(*(range(1, size + 1) for size in places[-1]))) else ()


def model_identifier(name: str) -> str:
    """A C identifier close to `name` that is also a file name on every platform."""
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    identifier = "_".join(re.findall("[A-Za-z0-9]+", unaccented))[:_MAX_IDENTIFIER_LENGTH]
    if identifier[:1].isalpha() and not _WINDOWS_DEVICE.fullmatch(identifier):
        return identifier
    return f"drivetrain_{identifier}".rstrip("_")


def markup_safe(text: str) -> str:
    """`text` with a replacement mark for each character that XML and HTML cannot hold even escaped."""
    return _NOT_IN_MARKUP.sub("\ufffd", text)
