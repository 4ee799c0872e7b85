"""What a kind of gearbox tells the laws that choose its gear."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sympy import Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import REQUIRED, Number, Numbers

#: A change between two neighbouring gears. It takes its own entry from a list that has one for each change.
Change: TypeAlias = Callable[[Sequence[Expr]], Expr]

RATIOS = (
    Numbers("gears", REQUIRED, "Forward ratios, input speed over output speed, first gear first", "", POSITIVE),
    Number("reverse", 0, "Size of the reverse ratio; 0 for none", "", NON_NEGATIVE),
    Number("finalDrive", 1, "Multiplies every ratio", "", POSITIVE),
)  # fmt: skip


@dataclass(frozen=True)
class Gears:
    """Overall ratios. `reverse` is the size of that gear's, or 0 for none."""

    forward: Sequence[Expr]
    reverse: Expr
    #: Reverse turns the output backwards even behind a motor, which would otherwise turn backwards itself.
    has_reverse_gear: bool = False

    @classmethod
    def listed(cls, m: Equations) -> "Gears":
        """From `RATIOS`."""
        final = m["finalDrive"]
        return cls([ratio * final for ratio in m.numbers("gears")], m["reverse"] * final)


@dataclass(frozen=True)
class Layout:
    #: shiftHold counts from this long after a shift's start, or from when the box was last `busy`.
    shift_time: Expr = S.Zero
    #: s from then until the drive is closed again.
    engage_time: Expr = S.Zero
    #: Even by hand it takes each gear in turn.
    sequential: bool = False
    #: One forward gear cannot be changed for another yet.
    busy: Expr = S.Zero
    #: The gear to which a shift under way can still be turned round; 0 for none.
    way_back: Expr = S.Zero
    #: s from the choice of a higher gear until the input starts to slow down.
    reaction_time: Expr = S.Zero
    #: Whether two gears that are more than one apart can follow each other. Without it, none can.
    skips: Callable[[int, int], bool] | None = None
    #: The gear that is taken from neutral or reverse, on the way to the one that is wanted.
    entry: Callable[[Expr], Expr] = lambda wanted: wanted
    #: A shift has failed, so the box opens and starts again from neutral.
    drops_out: Expr = S.Zero
    #: In a stated schedule the brake selects the full-throttle points. Otherwise it only bars early upshifts.
    brakes_with_engine: bool = True
    #: An idling engine moves the car, so it does not come to rest by itself.
    creeps: bool = False
