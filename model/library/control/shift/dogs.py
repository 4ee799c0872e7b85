"""The dogs of a clutch table: which are in, which gear that leaves open from neutral, and their commands."""

from collections.abc import Callable

from sympy import Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import any_of, select
from halfshaft.model.library.control.shift.box import STANDING
from halfshaft.model.library.control.shift.clutch_table import ClutchTable


class Dogs:
    def __init__(self, m: Equations, table: ClutchTable) -> None:
        self._m, self._table = m, table
        self._is_in = {name: dog.is_meshed for name, dog in table.dogs.items()}

    def any_out(self, gear: Expr) -> Expr:
        """Of that gear's, at the start of the substep."""
        return self._any(lambda name: self._table.holds(name, gear) & ~self._is_in[name])

    def any_out_after(self, gear: Expr) -> Expr:
        return self._any(lambda name: self._table.holds(name, gear) & ~self._is_in_after(name))

    def any_other_in_after(self, gear: Expr) -> Expr:
        return self._any(lambda name: ~self._table.holds(name, gear) & self._is_in_after(name))

    def entry(self, wanted: Expr) -> Expr:
        """A rolling car leaves neutral in the lowest gear from `wanted` up whose dogs are in, and shifts down."""
        if not self._is_in:
            return wanted
        gear = wanted
        for number in reversed(self._table.forward):
            gear = select((wanted <= number) & ~self.any_out(S(number)), number, gear)
        return select((wanted > 0) & (self._m.speed("output") > STANDING), gear, wanted)

    def command(self, gear: Expr, *, engages: Expr, releases: Expr) -> None:
        """The gear's own go in once it `engages`, and the others come out once it `releases`.

        In neutral they stay in, if friction elements open the drive. At rest those of first gear take their place.
        """
        m, table = self._m, self._table
        opens_by_friction = all(
            any(
                name in table.frictions and not factor.is_zero for name, factor in each.torque_factors.items()
            )
            for each in table.gears.values()
        )
        for name, is_in in self._is_in.items():
            is_own = table.holds(name, gear)
            kept = select(abs(m.speed("output")) < STANDING, table.holds(name, S.One), is_in)
            in_gear = select(is_own, is_in | engages, is_in & ~releases)
            m.drive(name, "command", select(gear == 0, kept & int(opens_by_friction), in_gear))
            if state := table.dogs[name].meshed:
                state.initial = is_own

    def _is_in_after(self, name: str) -> Expr:
        return self._table.dogs[name].output("meshed")

    def _any(self, holds: Callable[[str], Expr]) -> Expr:
        return any_of(*map(holds, self._is_in))
