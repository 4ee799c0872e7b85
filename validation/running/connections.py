"""What drives which wheels, from the description that every FMU carries. It needs no component types."""

import tomllib
from collections import defaultdict
from collections.abc import Collection


class Connections:
    def __init__(self, description: str) -> None:
        """`description` is TOML."""
        self._joined: dict[str, set[str]] = defaultdict(set)
        self._flanges: dict[str, set[str]] = defaultdict(set)
        for shaft in tomllib.loads(description).get("connect", []):
            for flange in shaft:
                self._joined[flange].update(shaft)
                self._flanges[_owner(flange)].add(flange)

    def wheels_beyond(self, flange: str, wheels: Collection[str]) -> list[str]:
        """Those that are reached without going back through the flange's own component, or over the road."""
        reached, waiting = {flange}, [flange]
        while waiting:
            here = waiting.pop()
            crosses = _owner(here) != _owner(flange) and _owner(here) not in wheels
            further = (self._joined[here] | (self._flanges[_owner(here)] if crosses else set())) - reached
            further = {other for other in further if _owner(other) != _owner(flange)}
            reached |= further
            waiting += further
        owners = set(map(_owner, reached))
        return [wheel for wheel in wheels if wheel in owners]


def _owner(flange: str) -> str:
    return flange.rpartition(".")[0]
