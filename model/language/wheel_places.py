"""Where a wheel sits: as its keys say, or else as its name does."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from halfshaft.model.language.parameters import ABSENT, Choice

PLACE_KEYS = (
    Choice("axle", ABSENT, "Without it, front for a name such as FL or leftFront, and else rear", ("front", "middle", "rear")),
    Choice("side", ABSENT, "Without it, left for a name such as RL or axleLeft, and else right", ("left", "right")),
)  # fmt: skip

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Initials, such as FL, rl, LHS or the L of R1L.
_INITIALS = re.compile(r"[a-z]{1,2}|[fmrlhs]{3}")


class WheelPlace(NamedTuple):
    axle: str
    side: str


def wheel_place(name: str, values: Mapping[str, Any] | None = None) -> WheelPlace:
    """`values` are the wheel's keys."""
    bare = re.sub("(?i)wheel", " ", name).lstrip("_ ")
    initials = "".join(word for word in map(str.lower, _WORDS.findall(bare)) if _INITIALS.fullmatch(word))
    text = bare.lower()
    is_front = "f" in initials or re.search("^[lr]?f|front", text)
    is_middle = "m" in initials or "mid" in text
    is_left = "right" not in text and ("left" in text or "l" in initials)
    stated = values or {}
    return WheelPlace(
        stated.get("axle") or ("front" if is_front else "middle" if is_middle else "rear"),
        stated.get("side") or ("left" if is_left else "right"),
    )
