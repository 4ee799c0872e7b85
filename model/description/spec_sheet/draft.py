"""A description under way, which marks each value that is an estimate."""

from dataclasses import dataclass
from typing import Any

from halfshaft.model.description.description import Description


@dataclass(frozen=True)
class Estimate:
    value: Any
    basis: str = ""  # reads on from "estimated"
    digits: int = 3


def given_or(given: Any, estimate: Any, basis: str = "", digits: int = 3) -> Any:
    return Estimate(estimate, basis, digits) if given is None else given


def rounded(value: Any, digits: int) -> Any:
    if isinstance(value, list):
        return [rounded(each, digits) for each in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value


class Draft:
    def __init__(self, name: str) -> None:
        self.description = Description(name)
        #: What a spec sheet could have said, and what is taken in its place.
        self.assumed: list[str] = []

    def assume(self, given: Any, estimate: Any, words: str) -> Any:
        """`words` has a place for the estimate."""
        if given is not None:
            return given
        self.assumed.append(words.format(estimate))
        return estimate

    def add(self, name: str, kind: str, **values: Any) -> None:
        self.description.add(name, kind)
        part = self.description.parts[name]
        for key, value in values.items():
            if isinstance(value, Estimate):
                part.remarks[key] = f"estimated {value.basis}".strip()
            # Nine digits drop what converting a unit leaves behind.
            part.values[key] = (
                rounded(value.value, value.digits) if key in part.remarks else rounded(value, 9)
            )

    def add_like(self, name: str, other: str, **values: Any) -> None:
        first = self.description.parts[other]
        self.description.add(name, first.type, **first.values | values)
        self.description.parts[name].like = other

    def connect(self, *flanges: str) -> None:
        self.description.connect(*flanges)
