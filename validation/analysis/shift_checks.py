"""What must hold in each shift of a box that shifts under load."""

from collections.abc import Iterator, Sequence

from halfshaft.model.base.constants import RPM
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.pull import PULLING
from halfshaft.validation.analysis.shifts import Shift
from halfshaft.validation.analysis.tie_ups import TieUp

LEAST_DIP, MOST_SURGE = 0.65, 1.15
_KICKDOWN_HOLE = 0.2  # m/s²
_MOST_FLARE = 100 * RPM
_TIE_UP_SHARE, _TIE_UP_FLOOR = 0.25, 20.0  # of the load, and N·m: a little overlap is usual


def _named(shift: Shift) -> str:
    return f"{shift.from_gear}→{shift.to_gear} at {shift.time:.2f} s"


def _worst(claim: str, findings: list[tuple[float, str]]) -> Iterator[Check]:
    """Each finding has its excess over the limit. With none, nothing was put to the test."""
    if findings:
        excess, measured = max(findings)
        failed = sum(each > 0 for each, _ in findings)
        count = f"{failed} of {len(findings)} fail; " if failed else f"{len(findings)} judged; "
        yield Check(claim, excess <= 0, f"{count}the worst is {measured}")


def shift_checks(shifts: Sequence[Shift]) -> Iterator[Check]:
    holes, kickdowns, surges = [], [], []
    for shift in shifts:
        if not (shift.complete and (pull := shift.pull)):
            continue
        if shift.kind == "upshift" and pull.dip is not None and pull.surge is not None:
            holes.append((LEAST_DIP - pull.dip, f"{pull.dip * 100:.0f} % in {_named(shift)}"))
            surges.append((pull.surge - MOST_SURGE, f"{pull.surge * 100:.0f} % in {_named(shift)}"))
        elif shift.kind == "downshift" and pull.pressing and pull.after > PULLING:
            fall = min(0, pull.before) - pull.lowest
            kickdowns.append((fall - _KICKDOWN_HOLE, f"{pull.lowest:.2f} m/s² in {_named(shift)}"))
            share = pull.highest / max(pull.before, pull.after)
            surges.append((share - MOST_SURGE, f"{share * 100:.0f} % in {_named(shift)}"))
    yield from _worst(f"No hole: an upshift keeps {LEAST_DIP * 100:.0f} % of the pull", holes)
    yield from _worst(f"No hole: a kickdown never brakes by more than {_KICKDOWN_HOLE} m/s²", kickdowns)
    yield from _worst(
        f"No surge: a shift under power stays under {MOST_SURGE * 100:.0f} % of the pull", surges
    )
    yield from _worst(
        f"No flare: the input stays within {_MOST_FLARE / RPM:.0f} rpm of the faster gear's speed",
        [
            (s.flare - _MOST_FLARE, f"{s.flare / RPM:.0f} rpm in {_named(s)}")
            for s in shifts
            if s.flare is not None
        ],
    )


def is_faulty(shift: Shift) -> bool:
    tied = shift.tie_up is not None and is_tied_up(shift.tie_up)
    return tied or not all(check.passed for check in shift_checks([shift]))


def is_tied_up(overlap: TieUp) -> bool:
    return _excess(overlap) > 0


def _excess(overlap: TieUp) -> float:
    return overlap.torque - max(_TIE_UP_SHARE * overlap.load, _TIE_UP_FLOOR)


def tie_up_check(overlaps: Sequence[TieUp]) -> Iterator[Check]:
    yield from _worst(
        "No tie-up: the offgoing and oncoming elements do not fight",
        [
            (
                _excess(each),
                f"{each.torque:.0f} N·m, {each.offgoing} against {each.oncoming} at {each.time:.2f} s",
            )
            for each in overlaps
        ],
    )
