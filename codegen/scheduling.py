"""Orders straight-line operations so that those which can run side by side lie side by side.

CasADi lists each result's whole chain in turn. A processor looks only some sixty floating-point operations
ahead, so it would mostly wait for one chain while the next is out of its sight.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

_LOOKAHEAD = 16  # operations. More would start more chains than there are registers for
_WIDTH = 3  # operations begun in a cycle


class Operation(NamedTuple):
    reads: Sequence[str]
    cycles: int  # 0 for a load or a number, which goes just before its first use


def scheduled(operations: Mapping[str, Operation]) -> list[str]:
    """Of those whose operands are there, the one with the longest chain after it goes first."""
    chain = {name: each.cycles for name, each in operations.items()}
    for name, each in reversed(list(operations.items())):
        for read in each.reads:
            chain[read] = max(chain[read], chain[name] + operations[read].cycles)
    ready_at = {name: 0 for name, each in operations.items() if not each.cycles}
    coming = [name for name in reversed(list(operations)) if name not in ready_at]
    order: dict[str, None] = {}
    window: list[str] = []
    cycle = 0
    while window or coming:
        window += [coming.pop() for _ in range(min(len(coming), _LOOKAHEAD - len(window)))]
        ready = [
            n for n in window if all(ready_at.get(read, cycle + 1) <= cycle for read in operations[n].reads)
        ]
        for name in sorted(ready, key=chain.__getitem__, reverse=True)[:_WIDTH]:
            order |= dict.fromkeys([*operations[name].reads, name])
            ready_at[name] = cycle + operations[name].cycles
            window.remove(name)
        cycle += 1
    return list(order | dict.fromkeys(operations))
