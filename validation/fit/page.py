"""The report of a fit: one HTML page that holds its own figures, and its two tables as CSV."""

import base64
from pathlib import Path

from halfshaft.validation.fit.result import Fit
from halfshaft.validation.report.plots.style import save
from halfshaft.validation.report.templating import write_page
from halfshaft.validation.running.runs.results import write_table

FITTED, PAGE, PARAMETERS, SCORES = FILES = ("fitted.toml", "index.html", "parameters.csv", "scores.csv")


def write_report(fit: Fit, seed: int, folder: Path) -> list[Path]:
    pictures = {}
    for log in fit.scores:
        save(fit.figure(log), folder / "figure.png")
        pictures[log] = base64.b64encode((folder / "figure.png").read_bytes()).decode()
    write_page(folder / PAGE, "fit/templates/fit.html.j2", fit=fit, pictures=pictures, seed=seed)
    write_table(
        folder / PARAMETERS,
        ("parameter", "unit", "start", "fitted", "uncertainty", "low", "high", "onBound"),
        (
            (name, e.unit, e.start, e.value, e.uncertainty, *e.bounds, e.on_bound)
            for name, e in fit.parameters.items()
        ),
    )
    write_table(
        folder / SCORES,
        ("log", "use", "compared", "unit", "rmsAtStart", "rms", "mean", "totalError"),
        (
            (
                log,
                fit.use_of(log),
                name,
                score.unit,
                score.rms_before,
                score.rms,
                score.bias,
                score.total_error,
            )
            for log, scores in fit.scores.items()
            for name, score in scores.items()
        ),
    )
    return [folder / name for name in (PARAMETERS, SCORES, PAGE)]
