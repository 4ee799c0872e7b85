"""Runs the jobs in examples/cruze, and renews cruze.toml, docs/cruze.md and the fit's time in docs/performance.md.

    python -m tests.benchmarks.cruze FOLDER_OF_LOGS

It takes a few minutes, on Linux or macOS.
"""

import logging
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import halfshaft
from halfshaft.validation.fit.plots import overlay
from halfshaft.validation.fit.score import Score
from halfshaft.validation.logs.reading import read_log
from halfshaft.validation.report.plots.style import BLUE, GREY, legend, save, stacked

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE, PAGE, IMAGES = ROOT / "examples" / "cruze", ROOT / "docs" / "cruze.md", ROOT / "docs" / "images"
MPH = 0.44704
LAUNCHES = (28, 88, 149)  # s in full-throttle.csv, just before each
CHECKED = "us06-twice"


def launch(times, mph, rpm, force):
    """From 0.3 mph: the time to 60 mph, the engine's peak at the first three upshifts, and the traces."""
    start, end = (np.interp(mark, np.maximum.accumulate(mph), times) for mark in (0.3, 60))
    peaks = [rpm[(mph > low) & (mph < high)].max() for low, high in ((10, 25), (38, 48), (60, 72))]
    return end - start, peaks, (times - start, mph, rpm, force)


def measured_launches(folder):
    log = read_log(folder / "full-throttle.csv")
    columns = [
        log.series(log.find(name)).values for name in ("Dyno_Speed", "Engine_Speed", "Dyno_Tractive_Effort")
    ]
    parts = [(log.times > start) & (log.times < start + 20) for start in LAUNCHES]
    return [launch(log.times[part], *(column[part] for column in columns)) for part in parts]


def simulated_launch():
    """At the description's own substep, after idling on the brake."""
    pedals = {"time": [0, 2, 2, 20], "Throttle": [0, 0, 1, 1], "Brake": [1, 1, 0, 0]}
    run = halfshaft.simulate(EXAMPLE / "cruze.toml", input=pedals, step=0.01).results
    return launch(run.time, run["Speed"] / MPH, run["EngineRpm"], run["body.tractiveForce"])


def launch_table(measured, simulated):
    rows = [["", "0-60 mph, s", "1-2, rpm", "2-3, rpm", "3-4, rpm"]]
    named = [(f"Measured, launch {number}", each) for number, each in enumerate(measured, 1)]
    for name, (seconds, peaks, _) in [*named, ("`cruze.toml`", simulated)]:
        rows.append([name, f"{seconds:.2f}", *(f"{peak:.0f}" for peak in peaks)])
    return rows


def draw_launches(measured, simulated):
    note = (
        "Three measured launches and the model, each timed from 0.3 mph. Data: Argonne National Laboratory."
    )
    with stacked("Cruze: full throttle", note, [2.0, 2.0, 1.2]) as (figure, stack):
        labels = ("Engine speed (rpm)", "Tractive force (N)", "Speed (mph)")
        for axes, label, column in zip(stack, labels, (2, 3, 1), strict=True):
            for *_, traces in measured:
                grey = axes.plot(traces[0], traces[column], color=GREY, linewidth=1, label="measured")
            legend(
                axes, grey + axes.plot(simulated[2][0], simulated[2][column], color=BLUE, label="simulated")
            )
            axes.set(ylabel=label, xlim=(-0.5, 16), ylim=(0, None))
        stack[-1].set_xlabel("Time (s)")
    save(figure, IMAGES / "cruze-launch.png")


def draw_cycle(fit, log, title, start, end, file):
    def part(score):
        rows = (score.time >= start) & (score.time <= end)
        return Score(score.unit, score.time[rows], score.measured[rows], score.simulated[rows], 0, None)

    use = f"{fit.use_of(log)}; data of Argonne National Laboratory"
    save(overlay(title, use, {name: part(score) for name, score in fit.scores[log].items()}), IMAGES / file)


def error_table(fit):
    rows = [["Log", "Use", "Total fuel", "Fuel flow, g/s RMS", "Engine speed, rpm RMS", "Coolant, K RMS"]]
    for log, scores in fit.scores.items():
        if fuel := scores.get("FuelRate"):
            errors = [f"{100 * fuel.total_error:+.1f} %", f"{fuel.rms:.3f}", f"{scores['EngineRpm'].rms:.0f}"]
            errors.append(f"{scores['Coolant'].rms:.1f}" if "Coolant" in scores else "")
            rows.append(
                [
                    f"**{cell}**" if log == CHECKED and cell else cell
                    for cell in (log, fit.use_of(log), *errors)
                ]
            )
    return rows


def put(name, rows, page=PAGE):
    """Prints a table, and puts it between its two marks in the page."""
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    table = "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])
    print(table, end="\n\n")
    pattern, text = rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", page.read_text(encoding="utf-8")
    page.write_text(re.sub(pattern, lambda _: f"\n{table}\n\n", text, count=1, flags=re.S), encoding="utf-8")


def refit_cold(folder):
    """It changes nothing in a hot run."""
    with tempfile.TemporaryDirectory() as output:
        fit = halfshaft.fit(EXAMPLE / "cold.toml", output=output, log_folder=folder, jobs=1)
        shutil.copyfile(Path(output, "fitted.toml"), EXAMPLE / "cruze.toml")
    return fit


def main(folder):
    logging.getLogger("halfshaft").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as output:
        started = time.perf_counter()
        fit = halfshaft.fit(EXAMPLE / "job.toml", output=output, log_folder=folder)
        wall, processor = time.perf_counter() - started, sum(os.times()[:4])
        shutil.copyfile(Path(output, "fitted.toml"), EXAMPLE / "cruze.toml")
    print(fit, end="\n\n")
    fit.scores.update(refit_cold(folder).scores)
    header = ["Free values", "Trials", "Processor time, s", "Of that, running the FMU"]
    put(
        "cost",
        [
            header,
            [
                str(len(fit.parameters)),
                str(fit.trials),
                f"{processor:.0f}",
                f"{fit.run_seconds / processor:.0%}",
            ],
        ],
        PAGE.with_name("performance.md"),
    )
    print(f"{wall:.0f} s on the clock\n")
    put("errors", error_table(fit))
    measured, simulated = measured_launches(folder), simulated_launch()
    put("launches", launch_table(measured, simulated))
    draw_launches(measured, simulated)
    draw_cycle(fit, CHECKED, "Cruze: the first of two US06 cycles", 0, 600, "cruze-us06.png")
    draw_cycle(fit, "udds-cold", "Cruze: the first 505 s of the UDDS, from cold", 0, 505, "cruze-udds.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
