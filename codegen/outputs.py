"""Where each output is read from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import casadi
from casadi import SX

# Operations. Outputs that take more share one kernel, or each would repeat the work of a long chain of shafts.
_COSTLY_OUTPUT = 150


@dataclass(frozen=True)
class OutputSource:
    array: str
    index: int
    group: int | None = None  # the kernel that fills it on demand


def placed(
    values: Mapping[str, SX], arrays: Mapping[str, Sequence[SX]]
) -> tuple[list[OutputSource], list[list[SX]]]:
    """A value that is in one of the arrays is read there. The rest are in groups, by component, to work out on demand."""
    in_place = {
        s.element_hash(): OutputSource(name, i) for name, array in arrays.items() for i, s in enumerate(array)
    }
    sources = {name: in_place.get(value.element_hash()) for name, value in values.items()}
    groups: dict[str, list[str]] = {}
    for name in (name for name, source in sources.items() if source is None):
        is_cheap = casadi.n_nodes(values[name]) <= _COSTLY_OUTPUT
        groups.setdefault((name.rpartition(".")[0] or name) if is_cheap else "", []).append(name)
    members = [(name, group) for group, names in enumerate(groups.values()) for name in names]
    computed = {name: OutputSource("outputs", index, group) for index, (name, group) in enumerate(members)}
    return (
        [source or computed[name] for name, source in sources.items()],
        [[values[name] for name in names] for names in groups.values()],
    )
