"""What must hold in every run of every model."""

from collections.abc import Iterator

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.alarms.alarm import Alarm
from halfshaft.validation.analysis.energy import EnergyAccount
from halfshaft.validation.analysis.events import TORQUE_TOLERANCE, Transition, frictions
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.handling import sticks
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.analysis.shift_checks import shift_checks, tie_up_check
from halfshaft.validation.running.runs.results import Results

ENERGY_TOLERANCE = 0.005  # of the work put in
ROUNDING = 1e-8  # a residual below this share of the work put in cannot fall any further
_GAIN_TOLERANCE = 1e-4  # of the work put in; in a substep where its slip turns, friction can do a little work
_SOLVER_TOLERANCE = 1e-6  # rad/s
_CHATTER_CYCLES = 5  # sticks of one element within
_CHATTER_STEPS = 20


def general_checks(seen: Observed) -> Iterator[Check]:
    results, manifest, account = seen.results, seen.manifest, seen.account
    yield _solved(results)
    if manifest.frictions:
        yield _within_capacity(results, manifest)
        yield _no_chatter(results, _after_sliding(seen))
    if used := [results[wheel.used_grip].max() for wheel in manifest.wheels.values() if wheel.used_grip]:
        claim, most = "No tire passes its friction ellipse", float(max(used))
        yield Check(claim, most <= 1 + TORQUE_TOLERANCE, f"at most {most * 100:.1f} % of the grip is used")
    share = account.residual_share
    yield Check(
        f"Work in equals energy stored plus lost, within {ENERGY_TOLERANCE * 100:g} %",
        share < ENERGY_TOLERANCE,
        f"residual {share:.1e} of {energy_text(account.put_in)} put in",
    )
    yield _passive(account, manifest)
    under_load = seen.shifts_under_load
    yield from shift_checks(under_load)
    yield from tie_up_check([*seen.overlaps, *(shift.tie_up for shift in under_load if shift.tie_up)])


def alarm_checks(alarms: list[Alarm]) -> list[Check]:
    failed = [Check(f"No alarm: {each.kind}", False, str(each)) for each in alarms]
    return failed or [Check("No alarm", True, "none is raised")]


def energy_text(joules: float) -> str:
    return f"{joules / 1000:,.1f} kJ" if abs(joules) >= 1000 else f"{joules:.3g} J"


def _solved(results: Results) -> Check:
    claim = "Every substep is solved, and every value is finite"
    if broken := [name for name, column in results.items() if not np.isfinite(column).all()]:
        return Check(claim, False, f"{broken[0]} is not finite")
    residual, rounds = results["SolverResidual"].max(), results["SolverRounds"].max()
    return Check(claim, bool(residual < _SOLVER_TOLERANCE), f"residual {residual:.1e}, most rounds {rounds}")


def _within_capacity(results: Results, manifest: Manifest) -> Check:
    excess = {name: float(element.excess.max()) for name, element in frictions(results, manifest).items()}
    worst = max(excess, key=lambda name: excess[name])
    passed = excess[worst] <= TORQUE_TOLERANCE
    measured = "none does" if passed else f"{worst} by {excess[worst]:.3g} N·m"
    return Check("No clutch, lock or brake exceeds its capacity", passed, measured)


def _after_sliding(seen: Observed) -> list[Transition]:
    """The transitions, but for those of an elastic lock that rings through no slip and has not let go."""
    held = {name: sticks(seen.results, seen.manifest, name) for name in seen.manifest.differentials}
    return [
        each
        for each in seen.transitions
        if each.element not in held or not held[each.element][seen.row(each.time) - each.sticks]
    ]


def _no_chatter(results: Results, transitions: list[Transition]) -> Check:
    claim = "Nothing chatters between stick and slip"
    window = _CHATTER_STEPS * (results.time[1] - results.time[0])
    times: dict[str, list[float]] = {}
    for event in (event for event in transitions if event.sticks):
        recent = times.setdefault(event.element, [])
        recent.append(event.time)
        if len(recent) >= _CHATTER_CYCLES and event.time - recent[-_CHATTER_CYCLES] <= window:
            often = f"{_CHATTER_CYCLES} times in {window * 1000:g} ms"
            return Check(claim, False, f"{event.element} sticks {often} at {event.time:.3f} s")
    return Check(claim, True, f"sticks and releases: {len(transitions)}")


def _passive(account: EnergyAccount, manifest: Manifest) -> Check:
    """Without this, a part that made energy would balance the account with a negative loss."""
    made = {name: float((np.maximum.accumulate(loss) - loss).max()) for name, loss in account.lost.items()}
    worst = max(made, key=lambda name: made[name], default="")
    most = made.get(worst, 0.0)
    measured = f"at most {energy_text(most)}, in {worst}" if most else "no loss ever falls"
    passed = most <= _GAIN_TOLERANCE * account.put_in
    if not passed:
        usual = "if its slip reverses within a substep, shorten MaxSubstep"
        measured += f"; {_too_stiff(manifest) or usual}"
    return Check("No passive part makes energy", passed, measured)


def followed_springs(manifest: Manifest) -> Iterator[Check]:
    if (cause := _too_stiff(manifest)) or manifest.springs:
        yield Check("The substep is short enough for every spring", not cause, cause or "it is")


def _too_stiff(manifest: Manifest) -> str:
    facts = {name: entry.facts.get("neededSubstep") for name, entry in manifest.components.items()}
    needed = {name: seconds for name, seconds in facts.items() if seconds}
    if not needed:
        return ""
    return (
        f"the substep is too long for {', '.join(needed)}: set MaxSubstep to {min(needed.values()):g} or less"
    )
