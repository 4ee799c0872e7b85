"""Judges and draws the studies. Each function fills one section of the report."""

from functools import partial
from itertools import pairwise

import numpy as np

from halfshaft.model.base.errors import silenced
from halfshaft.model.inspection.proof.proofs import prove
from halfshaft.model.language.component import Component
from halfshaft.model.language.parameters import Choice
from halfshaft.validation.analysis import metrics
from halfshaft.validation.analysis.checks import ENERGY_TOLERANCE, ROUNDING, followed_springs, general_checks
from halfshaft.validation.analysis.differential_laws import TYPES, not_loaded, obeys_its_law
from halfshaft.validation.analysis.findings import Check, Section
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.observed import observe, worth_recording
from halfshaft.validation.manoeuvres import studies
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS, usual_scenario
from halfshaft.validation.report.bench import Bench
from halfshaft.validation.report.plots import maps, summaries
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.loading.building import build_runnable
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import run

_CONVERGED = 0.01  # of the largest speed: the mean difference between the two finest substeps


def derivation(bench: Bench, section: Section) -> None:
    section.checks += [Check(proof.claim, proof.passed, proof.detail) for proof in prove(bench.model)]
    section.checks += followed_springs(bench.fmu.manifest)


def _has_all_types(differential: Component) -> bool:
    choices = (each for each in differential.parameters if isinstance(each, Choice) and each.several)
    return any(each.key == "diffType" and set(TYPES) <= set(each.choices) for each in choices)


def differential_types(bench: Bench, section: Section) -> None:
    """Builds the car again, with the axles' differentials switchable between all the types."""
    names = []
    for name in bench.fmu.manifest.axles or bench.fmu.manifest.differentials:
        if _has_all_types(bench.model.components[name]):
            names.append(name)
        else:
            section.remarks.append(f"{name} is left as it is: it cannot be given these types")
    if not names:
        return
    description = bench.model.description.copy()
    for name in names:
        description.set(f"{name}.diffType", list(TYPES))
    columns = ["time", "Speed", *(f"{name}.{key}" for name in names for key in ("slip", "crossTorque"))]
    runs, failures = {}, []
    with scratch_folder() as scratch:
        with silenced():
            build_runnable(description, path := scratch / "types.fmu")
        with opened(path) as fmu:
            for mode, kind in enumerate(TYPES):
                parameters = {"MaxSubstep": bench.substep} | {f"{name}.mode": mode for name in names}
                script = SCENARIOS["split-grip"].script(fmu)
                results = run(
                    fmu, script, step=bench.substep, parameters=parameters, record=worth_recording(fmu)
                )
                for name in names:
                    if remark := not_loaded(name, fmu, results):
                        section.remarks.append(remark)
                    else:
                        section.checks.append(obeys_its_law(name, fmu, results))
                general = general_checks(observe(fmu, results))
                failures += [f"{kind}: {c.claim}: {c.measured}" for c in general if not c.passed]
                runs[kind] = Results({name: results[name].copy() for name in columns}, results.units)
    claim = "With each type, the checks on the solver, capacities, chatter and energy hold"
    section.checks.append(Check(claim, not failures, "; ".join(failures) or "none fails"))
    shown = max(names, key=lambda name: float(np.ptp(runs["open"][f"{name}.slip"])))
    drawing = partial(summaries.differential_types, bench.fmu.name, runs, shown)
    bench.add_picture(section, "The same start with each type of differential", drawing)
    rows = (
        (kind, *row)
        for kind, results in runs.items()
        for row in np.column_stack([results[name][::10] for name in columns]).tolist()
    )
    bench.add_table(section, ["diffType", *columns], rows)


def shift_map(bench: Bench, section: Section) -> None:
    gearbox = bench.fmu.manifest.gearbox
    points = studies.shift_map(bench.fmu, gearbox) if gearbox else []
    wrong = [point for point in points if point.against_the_sweep]
    measured = f"shifts: {len(points)}, against the sweep: {len(wrong)}"
    if wrong:
        measured += f", the first at {wrong[0].throttle * 100:.0f} % and {wrong[0].speed / KMH:.0f} km/h"
    claim = "The gearbox does not hunt: it shifts only up while the speed rises, and down while it falls"
    section.checks.append(Check(claim, bool(points) and not wrong, measured))
    bench.add_picture(section, "Shift points", partial(maps.shift_map, bench.fmu.name, points))
    rows = [(p.throttle, p.from_gear, p.to_gear, p.speed, p.input_speed) for p in points]
    bench.add_table(section, ("Throttle", "fromGear", "toGear", "Speed", "inputSpeed"), rows)


def tractive_force(bench: Bench, section: Section) -> None:
    curves = list(studies.tractive_force(bench.fmu))
    peaks = [float(curve.force.max(initial=0)) for curve in curves]
    measured = "up to " + ", ".join(f"{peak / 1000:.3g}" for peak in peaks) + " kN"
    section.checks.append(Check("It pulls in every gear", min(peaks) > 0, measured))
    bench.add_picture(
        section, "Tractive force over speed", partial(maps.tractive_force, bench.fmu.name, curves)
    )
    rows = ((c.gear, *point) for c in curves for point in zip(c.speed, c.force, c.drag, strict=True))
    bench.add_table(section, ("Gear", "Speed", "force", "dragForce"), rows)


def substeps(bench: Bench, section: Section) -> None:
    fmu, usual = bench.fmu, usual_scenario(bench.fmu)
    script = studies.timed_drive(fmu) if usual.name == "drive" else usual.script(fmu)
    runs = list(studies.substep_sweep(fmu, script, bench.seconds(usual), bench.kept_step(usual)))
    shares = [each.residual_share for each in runs]
    falls = all(fine < max(coarse, ROUNDING) for coarse, fine in pairwise(shares))
    section.checks.append(
        Check(
            "The energy residual falls with the substep, or is at rounding level",
            falls and shares[-1] < ENERGY_TOLERANCE,
            ", ".join(f"{each.residual_share:.1e} at {each.label}" for each in runs),
        )
    )
    finest = runs[-1].results
    speeds = ["Speed"] if "Speed" in finest else list(fmu.manifest.shafts.values())
    if not speeds:
        return
    speed = max(speeds, key=lambda name: float(np.ptp(finest[name])))
    errors = [studies.difference(each.results, finest, speed) for each in runs]
    measured = ", ".join(
        f"{error * 100:.2g} % at {each.label}" for each, error in zip(runs[:-1], errors, strict=False)
    )
    claim = f"{speed} at {runs[-2].label} is on average within {_CONVERGED * 100:g} % of that at the finest substep"
    section.checks.append(Check(claim, errors[-2] < _CONVERGED, measured))
    bench.add_picture(
        section, "The same run at each substep", partial(summaries.substep_sweep, fmu.name, runs, speed)
    )
    header = ("MaxSubstep", "energyResidual", "speedError", "timeTo100", "stoppingDistance")
    rows = [
        (
            each.substep,
            each.residual_share,
            error,
            metrics.time_to_speed(each.results),
            metrics.stopping_distance(each.results),
        )
        for each, error in zip(runs, errors, strict=True)
    ]
    bench.add_table(section, header, rows)
