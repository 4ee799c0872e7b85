"""The order in which the solver takes the rows, chosen so that each one touches few shafts.

The solver works its way through the drivetrain, and remembers only the shafts that something later reads.
Once a differential's lock and both its brakes are taken, its two wheels give way to the one carrier.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Move:
    """Takes a row, or brings in a shaft that is a sum of others."""

    is_row: bool
    index: int  # of that row or shaft
    reads: tuple[int, ...]  # shafts


@dataclass(frozen=True)
class Visit:
    move: Move
    live: tuple[int, ...]  # the shafts that it may affect and that are read later


def order(count: int, sums: Mapping[int, Collection[int]], rows: Sequence[Collection[int]]) -> list[Visit]:
    """`count` shafts are free, and `sums` gives the others. Each move is the one that leaves fewest shafts live."""
    waiting = [Move(True, index, tuple(terms)) for index, terms in enumerate(rows)]
    waiting += [Move(False, shaft, tuple(terms)) for shaft, terms in sums.items()]
    front, visits = _Front(count, waiting), []
    while waiting:
        ready = [move for move in waiting if front.can_make(move)]
        best = min(ready, key=lambda move: len(front.live_after(move)))
        # A sum that would stand in for the row's shafts goes first.
        sums_ready = (move for move in ready if best.is_row and not move.is_row)
        moves = min(
            ([best], *([move, best] for move in sums_ready if set(move.reads) & set(best.reads))),
            key=lambda moves: len(front.live_after(*moves)),
        )
        for move in moves:
            waiting.remove(move)
            visits.append(front.make(move))
    return visits


class _Front:
    """The shafts that are known and still to be read, in groups that the moves so far have coupled."""

    def __init__(self, count: int, moves: Sequence[Move]) -> None:
        self._group_of = {shaft: {shaft} for shaft in range(count)}
        self._readers = Counter(shaft for move in moves for shaft in move.reads)

    def can_make(self, move: Move) -> bool:
        return all(shaft in self._group_of for shaft in move.reads)

    def live_after(self, *moves: Move) -> set[int]:
        reads = [shaft for move in moves for shaft in move.reads]
        coupled = {move.index for move in moves if not move.is_row}.union(
            *map(self._group_of.__getitem__, reads)
        )
        return coupled - {shaft for shaft in reads if self._readers[shaft] == reads.count(shaft)}

    def make(self, move: Move) -> Visit:
        live = self.live_after(move)
        self._readers.subtract(move.reads)
        self._group_of |= dict.fromkeys(live, live)
        return Visit(move, tuple(sorted(live)))
