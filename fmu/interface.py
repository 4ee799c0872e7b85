"""The one list of variables from which the C tables, the model description and the manual are made."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from halfshaft.model.base.variables import Variable
from halfshaft.model.system import System

Causality = Literal["input", "parameter", "output"]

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

    @property
    def variability(self) -> str:
        if self.causality == "parameter":
            return "tunable" if self.variable.tunable else "fixed"
        return "continuous" if self.variable.type == "Real" else "discrete"


def list_entries(system: System) -> list[Entry]:
    """Inputs, then parameters, then outputs: the order that the C wrapper relies on."""
    listed: list[tuple[Causality, Variable]] = []
    listed += [("input", variable) for variable in system.inputs]
    listed += [("parameter", variable) for variable in system.parameters]
    listed += [("output", variable) for variable in system.outputs]
    return [Entry(reference, *item) for reference, item in enumerate(listed)]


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
