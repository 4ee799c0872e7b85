"""A state that is one of a few named modes."""

from collections.abc import Sequence

from sympy import Expr

from halfshaft.model.base.errors import suggest
from halfshaft.model.language.core import Core
from halfshaft.model.language.functions import Value, all_of, equal, select


class Mode:
    """`mode["name"]` is the condition that a substep starts in that mode. `after` is its number, from 0."""

    def __init__(self, m: Core, name: str, modes: Sequence[str], initial: str | Value) -> None:
        self._modes = list(modes)
        self._state = m.state(
            name, self.number(initial) if isinstance(initial, str) else initial, kind="mode"
        )
        self.before, self.after = self._state.before, self._state.after
        self._switches: list[tuple[Expr, int]] = []
        self._state.update = self.before
        clock = m.state(f"{name}:elapsed", 0, "s", "timer")
        clock.update = select(equal(self.after, self.before), clock.before + m.step, 0)
        #: The time spent in the present mode, s.
        self.elapsed = clock.before

    def number(self, mode: str) -> int:
        if mode not in self._modes:
            raise LookupError(f"there is no mode {mode!r}; {suggest(mode, self._modes)}")
        return self._modes.index(mode)

    def __getitem__(self, mode: str) -> Expr:
        return equal(self.before, self.number(mode))

    def expect(self, mode: str) -> None:
        """Names the usual mode. In it, the step skips all that only the others need. No result changes."""
        self._state.usual = self.number(mode)

    def switch(self, source: str | None, target: str, when: Value) -> None:
        """At the end of a substep, from `source` or with None from any mode. The first that holds wins."""
        self._switches.append((all_of(1 if source is None else self[source], when), self.number(target)))
        update = self.before
        for condition, number in reversed(self._switches):
            update = select(condition, number, update)
        self._state.update = update
