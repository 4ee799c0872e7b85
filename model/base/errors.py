"""The two ways that Halfshaft refuses, and the channel for what it only remarks on."""

import difflib
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

notices = logging.getLogger("halfshaft")


@dataclass(frozen=True)
class Place:
    """Where something was written: as much of file, line, column and key as is known."""

    file: str = ""
    line: int | None = None
    column: int | None = None
    key: str = ""

    def __str__(self) -> str:
        position = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return ": ".join(part for part in (position, self.key) if part)


class HalfshaftError(Exception):
    """A build or run failed although its input was accepted. The command line exits with 1."""


class InputError(HalfshaftError):
    """Bad input. The command line exits with 2.

    `cause` says what is wrong and what would be accepted. After a key it reads on from that key
    ("is 0; ..."); without one it is a sentence of its own.
    """

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(place, cause)
        self.place = place
        self.cause = cause

    def __str__(self) -> str:
        return located(self.place, self.cause)


def located(place: Place, text: str) -> str:
    """`text` behind its place, as errors and notices print it."""
    if not str(place):
        return text
    return f"{place}{' ' if place.key else ': '}{text}"


@contextmanager
def silenced() -> Iterator[None]:
    """For deriving again a model whose notices were already given."""
    notices.addFilter(silence := lambda _: False)
    try:
        yield
    finally:
        notices.removeFilter(silence)


def closest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    """The choice that `word` is probably a misspelling of."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=likeness)
    return by_lower_case[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the likely one, and those accepted."""
    accepted = list(choices)
    if not accepted:
        return "there are none to choose from"
    listed = ", ".join(accepted[:60]) + (", ..." if len(accepted) > 60 else "")
    match = closest(word, accepted)
    return f"did you mean {match}? Accepted: {listed}" if match else f"accepted: {listed}"
