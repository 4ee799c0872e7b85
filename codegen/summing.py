"""Sums that add their terms in the order in which a processor gets them, so that the last one waits least."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping

import casadi
from casadi import SX

from halfshaft.codegen.scalars import plus, times


class Sums:
    """Numbered sums, whose terms are gathered first and added up when one is read."""

    def __init__(self, starts: Mapping[int, SX]) -> None:
        self._terms: dict[int, list[SX]] = defaultdict(list, {key: [start] for key, start in starts.items()})
        self._depths: dict[int, tuple[int, SX]] = {}  # it holds each value, so that no other gets its hash

    def __getitem__(self, key: int) -> SX:
        self._terms[key] = [self.total(self._terms[key])]
        return self._terms[key][0]

    def add(self, key: int, terms: Iterable[SX]) -> None:
        self._terms[key] += terms

    def spread(self, weights: Mapping[int, SX], amount: SX) -> None:
        for key, weight in weights.items():
            self._terms[key].append(times(weight, amount))

    def weighted(self, weights: Mapping[int, SX], last_read: Iterable[int] = ()) -> list[SX]:
        """The terms of a dot product. A sum that nothing else will read need not be added up by itself."""
        loose = {
            key
            for key in last_read
            if key in weights and (weights[key].is_one() or weights[key].is_minus_one())
        }
        return [
            times(weight, term)
            for key, weight in weights.items()
            for term in (self._terms[key] if key in loose else [self[key]])
        ]

    def total(self, terms: Iterable[SX]) -> SX:
        waiting = [(self._depth(term), order, term) for order, term in enumerate(terms) if not term.is_zero()]
        heapq.heapify(waiting)
        while len(waiting) > 1:
            (_, order, first), (deeper, _, second) = heapq.heappop(waiting), heapq.heappop(waiting)
            both = plus(first, second)
            depth, _ = self._depths.setdefault(both.element_hash(), (deeper + 1, both))
            heapq.heappush(waiting, (depth, order, both))
        return waiting[0][2] if waiting else SX(0)

    def _depth(self, value: SX) -> int:
        """The longest chain of operations behind it."""
        depths, waiting = self._depths, [value]
        while waiting:  # not recursion: a long chain of shafts is deeper than Python's stack
            if (key := (current := waiting.pop()).element_hash()) in depths:
                continue
            parts = [] if current.is_leaf() else [current.dep(index) for index in range(current.n_dep())]
            found = [depths.get(part.element_hash()) for part in parts]
            if None in found:
                waiting += [current, *parts]
                continue
            before = max([each[0] for each in found if each], default=-1)
            depths[key] = (before + (not current.is_op(casadi.OP_NEG)), current)
        return depths[value.element_hash()][0]
