"""Where each output is read from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import casadi
from casadi import SX

# Operations. Outputs that take more share one kernel, or each would repeat the work of a long chain of shafts.
_COSTLY_OUTPUT = 150
# Operations. Components whose outputs mostly repeat each other's work share a kernel, up to this size.
_LARGEST_MERGED = 400
_LEAST_SHARED = 8


@dataclass(frozen=True)
class OutputSource:
    array: str
    index: int
    group: int | None = None  # the kernel that fills it on demand
    scale: float = 1.0


def placed(
    values: Mapping[str, SX], arrays: Mapping[str, Sequence[SX]]
) -> tuple[list[OutputSource], list[list[SX]]]:
    """A value in one of the arrays, or a multiple of it, is read there. The rest are in groups, by component, to work out on demand."""
    in_place = {
        s.element_hash(): OutputSource(name, i) for name, array in arrays.items() for i, s in enumerate(array)
    }
    sources = {name: _found(value, in_place) for name, value in values.items()}
    groups: dict[str, list[str]] = {}
    for name in (name for name, source in sources.items() if source is None):
        is_cheap = casadi.n_nodes(values[name]) <= _COSTLY_OUTPUT
        groups.setdefault((name.rpartition(".")[0] or name) if is_cheap else "", []).append(name)
    groups = _merged(groups, values)
    members = [(name, group) for group, names in enumerate(groups.values()) for name in names]
    computed = {name: OutputSource("outputs", index, group) for index, (name, group) in enumerate(members)}
    return (
        [source or computed[name] for name, source in sources.items()],
        [[values[name] for name in names] for names in groups.values()],
    )


def _found(value: SX, in_place: Mapping[int, OutputSource]) -> OutputSource | None:
    forms = [(SX(1), value)]
    if value.is_op(casadi.OP_NEG):
        forms = [(SX(-1), value.dep(0))]
    elif value.is_op(casadi.OP_MUL):
        forms = [(value.dep(0), value.dep(1)), (value.dep(1), value.dep(0))]
    for scale, leaf in forms:
        if scale.is_constant() and (source := in_place.get(leaf.element_hash())):
            return replace(source, scale=float(scale))
    return None


def _merged(groups: Mapping[str, list[str]], values: Mapping[str, SX]) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    worked_out: dict[str, set[int]] = {}
    for owner, names in groups.items():
        own = _operations([values[name] for name in names])
        fitting = (other for other, done in worked_out.items() if len(done | own) <= _LARGEST_MERGED)
        host = max(fitting, key=lambda other: len(worked_out[other] & own), default=owner)
        if host != owner and len(worked_out[host] & own) < max(_LEAST_SHARED, len(own) / 3):
            host = owner
        merged.setdefault(host, []).extend(names)
        worked_out.setdefault(host, set()).update(own)
    return merged


def _operations(waiting: list[SX]) -> set[int]:
    """Those behind the values, or enough of them to show that they are too many."""
    found: set[int] = set()
    while waiting and len(found) <= _LARGEST_MERGED:
        if not (value := waiting.pop()).is_leaf() and value.element_hash() not in found:
            found.add(value.element_hash())
            waiting += map(value.dep, range(value.n_dep()))
    return found
