"""The order in which the solver takes the rows, chosen so that each one touches few shafts.

The solver works its way through the drivetrain, and remembers only the shafts that something later reads.
Once a differential's lock and both its brakes are taken, its two wheels give way to the one carrier.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

_MOST_LATE_ROWS = 12
_PIVOT = 40  # the operations that could run while the next row waits for a pivot's division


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


def cheapest_order(
    count: int, sums: Mapping[int, Collection[int]], rows: Sequence[Collection[int]], varying: Collection[int]
) -> tuple[list[Visit], dict[int, int]]:
    """The visits, and for each row that is late a new shaft, which is its slip.

    The `varying` rows change in every substep. Taken last, they alone are factored again, but their shafts stay
    live through all the other rows. That pays for a car's four tires, and not for a dozen.
    """
    plain = order(count, sums, rows)
    if not varying or len(varying) > _MOST_LATE_ROWS:
        return plain, {}
    slips = {row: shaft for shaft, row in enumerate(varying, max(sums, default=count - 1) + 1)}
    deferred = order(
        count,
        {**sums, **{shaft: rows[row] for row, shaft in slips.items()}},
        [[slips[row]] if row in slips else terms for row, terms in enumerate(rows)],
        slips,
    )
    is_cheaper = _cost(deferred, deferred[-len(varying) :]) < _cost(plain, plain)
    return (deferred, slips) if is_cheaper else (plain, {})


def _cost(swept: Sequence[Visit], factored: Sequence[Visit]) -> int:
    """Of a substep, in operations."""
    sweeps = sum(4 * len(visit.live) for visit in swept if visit.move.is_row)
    return sweeps + sum(
        len(visit.live) * (len(visit.live) + 5) + _PIVOT * visit.move.is_row for visit in factored
    )


def order(
    count: int,
    sums: Mapping[int, Collection[int]],
    rows: Sequence[Collection[int]],
    late: Mapping[int, int] | None = None,
) -> list[Visit]:
    """`count` shafts are free, and `sums` gives the others. Each move is the one that leaves fewest shafts live."""
    waiting = [Move(True, index, tuple(terms)) for index, terms in enumerate(rows)]
    waiting += [Move(False, shaft, tuple(terms)) for shaft, terms in sums.items()]
    # The late rows come last, and their slips just before them.
    turns = {
        key: turn
        for row, slip in (late or {}).items()
        for key, turn in (((False, slip), 1), ((True, row), 2))
    }
    front, visits = _Front(count, waiting), []
    while waiting:
        ready = [move for move in waiting if front.can_make(move)]
        first = min(turns.get((move.is_row, move.index), 0) for move in ready)
        ready = [move for move in ready if turns.get((move.is_row, move.index), 0) == first]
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
