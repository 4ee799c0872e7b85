"""Measures the figures of docs/performance.md, and prints its tables. Exits with 1 if one is outside its limit."""

import argparse
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import halfshaft
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.presets import preset_names
from tests.benchmarks.speed.cars import manual_4x4
from tests.benchmarks.speed.programs import Steps, figures, time_qps
from tests.benchmarks.speed.release import built_by

PARTS = ("peers", "release", "presets", "wheels")
# Chrono's iterations in a step, and the share of the top speed by which its motion may then differ from ours.
CONVERGED, TIMED = (1000, 0.001), (20, 0.03)
MOST_DIFFERING_QPS = 10  # of 10,000
LEAST_PACE = 0.95  # of another checkout's: where the compiler places the code moves a step by 3 %
STEP_NS = 1e6


class Report:
    def __init__(self):
        self.failures = []

    def table(self, *headings):
        print()
        self.row(*headings)
        print("|---" * len(headings) + "|")

    def row(self, *cells):
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    def limit(self, what, value, least=None, under=None):
        """The limit in words, marked if `value` is outside it."""
        words = f"under {under:,}" if least is None else f"at least {least:,}"
        if value < under if least is None else value >= least:
            return words
        self.failures.append(f"{what}: {value:.3g}, not {words}")
        return f"{words}: FAILED"

    def ratio(self, what, ours, peer, least):
        limit = self.limit(what, peer / ours, least)
        self.row(what, f"{ours:,.0f}", f"{peer:,.0f}", f"{peer / ours:.3g}", limit)


def agreeing(steps, repeats, damped, setting):
    """The figures of a run, and the share by which Chrono's motion differs. Too large a one ends it all."""
    iterations, allowed = setting
    found, (ours, chrono) = steps.run(repeats, damped, iterations)
    share = np.max(abs(ours - chrono).max(axis=0) / abs(ours).max(axis=0))
    if not share <= allowed:
        sys.exit(
            f"With {iterations} iterations, Chrono's motion is {share:.2%} from ours; {allowed:.1%} is allowed"
        )
    return found | {"deviation": share}


def against_peers(report, folder, chrono, repeats):
    car = manual_4x4()
    fmu = halfshaft.build(car, folder / "car.fmu")
    steps = Steps(fmu, chrono)
    if chrono:
        converged = agreeing(steps, 0, False, CONVERGED)
        plain, damped = (agreeing(steps, repeats, is_damped, TIMED) for is_damped in (False, True))
    else:
        plain, damped = (steps.run(repeats, is_damped)[0] for is_damped in (False, True))
    qps = time_qps(fmu, [row.name for row in derive(car).system.constraints], repeats)
    for peer in ("daqp", "qrqp"):
        if (differing := qps[f"{peer}_differs"]) > MOST_DIFFERING_QPS:
            sys.exit(f"{peer} disagrees with us on {differing:.0f} QPs; {MOST_DIFFERING_QPS} are allowed")

    report.table("Comparison", "Ours, ns", "Peer, ns", "Ratio", "Limit")
    for what, run, least in (("Whole step", plain, 32), ("Whole step, `TireDamping_*` changing", damped, 8)):
        if chrono:
            report.ratio(f"{what}: Chrono", run["ours"], run["chrono"], least)
        else:
            report.row(f"{what}: Chrono", f"{run['ours']:,.0f}", "not run: see --chrono", "", "")
    report.ratio("Whole step: `qrqp`'s QP alone", plain["ours"], qps["qrqp"], 4)
    report.ratio("QP alone: DAQP", qps["ours"], qps["daqp"], 3)
    report.ratio("QP alone: `qrqp`", qps["ours"], qps["qrqp"], 15)

    report.table("Check", "Result", "Limit")
    for what, run in (("Slowest step over the mean", plain), ("The same, `TireDamping_*` changing", damped)):
        spread = run["slowest"] / run["ours"]
        report.row(what, f"{spread:.1f}", report.limit(what, spread, under=20))
    report.row("Solver rounds per step", f"{qps['rounds']:.3f}", "")
    if chrono:
        timed = max(plain["deviation"], damped["deviation"])
        for (iterations, allowed), share in ((CONVERGED, converged["deviation"]), (TIMED, timed)):
            what = f"Chrono's motion from ours with {iterations:,} iterations, %"
            report.row(what, f"{100 * share:.2g}", f"under {100 * allowed:g}")
    for peer, name in (("daqp", "DAQP"), ("qrqp", "`qrqp`")):
        what = f"QPs on which {name} is over 1e-6 rad/s from us"
        report.row(what, f"{qps[f'{peer}_differs']:.0f}", f"at most {MOST_DIFFERING_QPS}")


def against_release(report, folder, checkout, repeats):
    report.table("Whole step", "Ours, ns", "The release's, ns", "Ratio", "Limit")
    cases = {False: [("Importer's tires", False), ("The same, `TireDamping_*` changing", True)]}
    cases[True] = [("`--vehicle`", False)]
    for vehicle, rows in cases.items():
        ours = halfshaft.build(manual_4x4(), folder / f"ours{vehicle}.fmu", vehicle=vehicle)
        both = [
            Steps(ours),
            Steps(built_by(checkout, manual_4x4(), vehicle, folder / f"release{vehicle}.fmu")),
        ]
        for what, is_damped in rows:
            turns = [[steps.run(max(1, repeats // 3), is_damped) for steps in both] for _ in range(3)]
            (_, motion), (_, earlier) = turns[0]
            if not np.allclose(motion, earlier, rtol=0, atol=1e-6):
                sys.exit(f"{what}: the motion is {abs(motion - earlier).max():.2g} from the release's")
            report.ratio(
                what, *np.min([[found["ours"] for found, _ in turn] for turn in turns], axis=0), LEAST_PACE
            )


def build(source, vehicle, output):
    start = time.perf_counter()
    found = figures(sys.executable, "-m", "tests.benchmarks.speed.one_build", source, int(vehicle), output)
    return found | {"wall": time.perf_counter() - start}


def build_cells(report, what, cost, seconds, megabytes):
    report.limit(f"{what}, s", cost["seconds"], under=seconds)
    report.limit(f"{what}, MB", cost["megabytes"], under=megabytes)
    return f"{cost['seconds']:.1f}", f"{cost['wall']:.1f}", f"{cost['megabytes']:.0f}"


def presets(report, folder):
    build("traffic", False, folder / "preset.fmu")  # warms the compiler's cache
    report.table("Preset, with `--vehicle`", "Build, CPU s", "Wall s", "Memory, MB")
    for name in preset_names():
        report.row(f"`{name}`", *build_cells(report, name, build(name, True, folder / "preset.fmu"), 5, 500))


def wheels(report, folder, repeats):
    report.table("Wheels", "Tires", "Build, CPU s", "Wall s", "Memory, MB", "Step, ns", "Times real time")
    for vehicle in (False, True):
        for count in (4, 8, 20, 40):
            fmu, what = folder / f"wheels{count}_{vehicle}.fmu", f"{count} wheels"
            cells = build_cells(report, what, build(count, vehicle, fmu), 60, 2000)
            step = Steps(fmu).run(repeats, damped=True)[0]["ours"]
            report.limit(f"{what}, times real time", STEP_NS / step, least=20)
            tires = "`--vehicle`" if vehicle else "importer's"
            report.row(count, tires, *cells, f"{step:,.0f}", f"{STEP_NS / step:,.0f}")


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part; may be repeated")
    parser.add_argument(
        "--chrono",
        type=lambda text: Path(text).resolve(),
        default=os.environ.get("CHRONO_PREFIX"),
        help="the folder that holds Chrono's include/ and lib/ (default: $CHRONO_PREFIX)",
    )
    parser.add_argument(
        "--release",
        type=lambda text: Path(text).resolve(),
        help="a checkout whose step ours must keep up with",
    )
    parser.add_argument("--repeats", type=int, default=50, help="of each timed drive (default: 50)")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if options.chrono and not (options.chrono / "include" / "chrono").is_dir():
        parser.error(
            f"{options.chrono} has no include/chrono; docs/performance.md says how to install Chrono"
        )

    report, parts = Report(), options.only or PARTS
    with TemporaryDirectory(prefix="halfshaft-speed-") as scratch:
        if "peers" in parts:
            against_peers(report, Path(scratch), options.chrono, options.repeats)
        if "release" in parts and options.release:
            against_release(report, Path(scratch), options.release, options.repeats)
        if "presets" in parts:
            presets(report, Path(scratch))
        if "wheels" in parts:
            wheels(report, Path(scratch), options.repeats)
    if report.failures:
        sys.exit("\nOutside their limits:\n" + "\n".join(report.failures))


if __name__ == "__main__":
    main()
