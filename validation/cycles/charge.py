"""A range and a hybrid's corrected fuel, from runs of their own, so that the starting charge has no say in them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from halfshaft.validation.cycles.consumption import Figures, charge_per_fuel
from halfshaft.validation.cycles.driving import drive_of
from halfshaft.validation.cycles.outcome import Outcome, needed, outcome
from halfshaft.validation.cycles.route import Trip
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Results

Charges = dict[str, float]  # by battery
Runner = Callable[[Charges], Outcome]

_BALANCED, _CORRECTABLE = 0.02, 0.05  # corrections, as shares of the fuel: no need to run again, and the most
_MOST_RUNS = 4
_PROGRESS = 0.9  # of the last run's correction
_NEARLY_EMPTY = 0.05  # of the usable charge
_PLUG_IN = 10e3  # m that the charge above the held one must be worth


def judged(cycle: Trip, results: Results, fmu: Instance, settings: Mapping[str, float]) -> Outcome:
    """The outcome of the run that `fmu` has just made with `settings`. It is left as that run left it."""
    found = outcome(cycle, results, fmu)
    stores = found.stores
    if not stores.batteries or (fmu.manifest.engines and not stores.is_hybrid):
        return found
    if fixed := [name for name in stores.batteries if f"{name}.initialCharge" not in fmu]:
        return replace(found, withheld=f"No range or corrected fuel, since {fixed[0]} has no initialCharge.")
    own = {name: fmu[f"{name}.initialCharge"] for name in stores.batteries}
    limits = {name: fmu.manifest.stores[name] for name in own}
    windows = {name: (fmu.get(each.lowest, 0), fmu.get(each.highest, 1)) for name, each in limits.items()}
    targets = [fmu.get(f"{name}.targetCharge", -1) for name in fmu.manifest.with_role("supervisor")]
    target = next((each for each in targets if each >= 0), None)
    duration = None if found.is_finished or found.ran_out else found.seconds  # one that was cut short

    def run(charges: Charges) -> Outcome:
        if charges == own:
            return found
        start = {**settings, **{f"{name}.initialCharge": charge for name, charge in charges.items()}}
        record = needed(fmu, plots=False)
        return outcome(cycle, drive_of(cycle, fmu).run(fmu, start, record=record, duration=duration), fmu)

    saved, time, on_start, fmu.on_start = fmu.save(), fmu.time, fmu.on_start, None
    try:
        find = partial(_of_a_hybrid, target=target) if stores.is_hybrid else _of_an_electric
        figures, withheld = find(run, windows)
    finally:
        fmu.restore(saved, time)
        fmu.on_start = on_start
    return replace(found, of_the_battery=figures, withheld=withheld)


def _at(level: float, windows: Mapping[str, tuple[float, float]]) -> Charges:
    return {name: low + level * (high - low) for name, (low, high) in windows.items()}


def _last(run: Outcome) -> Charges:
    return {name: float(run.results[f"{name}.charge"][-1]) for name in run.stores.batteries}


def _only(run: Outcome, prefix: str) -> dict[str, Figures]:
    return {
        phase: {key: value for key, value in figures.items() if key.startswith(prefix)}
        for phase, figures in run.as_driven.items()
    }


def _of_an_electric(
    run: Runner, windows: Mapping[str, tuple[float, float]]
) -> tuple[dict[str, Figures], str]:
    """From half full, where the cells have their mean voltage and take all regeneration. Else from full."""
    least = _at(_NEARLY_EMPTY, windows)
    for level in (0.5, 1):
        found = run(_at(level, windows))
        if all(found.results[f"{name}.charge"].min() > charge for name, charge in least.items()):
            break
    if not found.is_valid:
        return {}, "No range, since it would be that of a slower drive."
    return _only(found, "range"), ""


def _of_a_hybrid(
    run: Runner, windows: Mapping[str, tuple[float, float]], target: float | None
) -> tuple[dict[str, Figures], str]:
    """Each run starts with the charge that the last one ended with, until one ends about as it began."""
    start = _at(0.5, windows) if target is None else dict.fromkeys(windows, target)
    runs = [run(start)]
    while _correction(runs[-1]) > _BALANCED and len(runs) < _MOST_RUNS:
        runs.append(run(_last(runs[-1])))
        if _PROGRESS * _correction(runs[-2]) < _correction(runs[-1]) <= _CORRECTABLE:
            break  # a controller that holds whatever charge it starts with gets no closer
    held = min(runs, key=_correction)
    if _correction(held) > _CORRECTABLE:
        cause = f"in {_MOST_RUNS} runs in a row, the change of charge was worth over {100 * _CORRECTABLE:g} % of the fuel"
        return (
            {},
            f"No corrected fuel, since {cause}. Drive a longer cycle, or hold the charge with targetCharge.",
        )
    figures = _only(held, "corrected")
    if not _is_plug_in(held, windows):
        return figures, ""
    if target is None:
        return figures, "No range on the battery, since no targetCharge says how far it is run down."
    full = run(_at(1, windows))
    if not (full.is_valid and held.is_valid):
        return figures, "No range on the battery, since it would be that of a slower drive."
    spare = _stored(full, 0) - _stored(held, -1)
    for phase in figures.keys() & {"whole", "weighted"}:
        figures[phase] |= _equivalent_range(full, held, phase, spare)
    return figures, ""


def _correction(run: Outcome) -> float:
    whole = run.as_driven["whole"]
    return abs(whole["correctedFuelMass"] / whole["fuelMass"] - 1) if whole["fuelMass"] else float("inf")


def _stored(run: Outcome, row: int) -> float:
    return sum(float(run.results[f"{name}.storedEnergy"][row]) for name in run.stores.batteries)


def _is_plug_in(held: Outcome, windows: Mapping[str, tuple[float, float]]) -> bool:
    spare = sum(
        held.stores.batteries[name] * (windows[name][1] - charge) / (windows[name][1] - windows[name][0])
        for name, charge in _last(held).items()
    )
    whole = held.as_driven["whole"]
    return spare * whole["distance"] > _PLUG_IN * whole["correctedFuelMass"] * charge_per_fuel(
        held.stores, held.results
    )


def _equivalent_range(full: Outcome, held: Outcome, phase: str, spare: float) -> Figures:
    """How far `spare` (J) goes, less the share of that way for which the engine did the work."""
    depleting, sustaining = full.as_driven[phase], held.as_driven[phase]
    if depleting.get("dischargePerMetre", 0) <= 0 or not sustaining.get("correctedLitresPer100km"):
        return {}
    electric_share = 1 - depleting["litresPer100km"] / sustaining["correctedLitresPer100km"]
    return {"range": max(electric_share, 0) * spare / depleting["dischargePerMetre"]}
