"""The report of `orders`: one HTML page that holds its own figures, and the amplitudes as CSV."""

import base64
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from halfshaft.validation.orders import plots
from halfshaft.validation.orders.spectrum import Orders, Spectrum, notable_speeds, remarks
from halfshaft.validation.report.plots.style import save
from halfshaft.validation.report.templating import write_page
from halfshaft.validation.running.runs.results import write_table

_MOST_DRAWN = 24  # outputs; the CSV file has all


def write_report(found: Orders, name: str, setting: str, folder: Path) -> list[Path]:
    """`setting` is a sentence on the shaft, the gear and the throttle. The page comes last."""

    def picture(figure: Figure) -> str:
        save(figure, folder / "figure.png")
        return base64.b64encode((folder / "figure.png").read_bytes()).decode()

    run_up, drawn = found.run_up, found.outputs[:_MOST_DRAWN]
    pictures = {
        output: [
            picture(plots.amplitudes(found, output)),
            *([picture(plots.waterfall(found, run_up, output))] if run_up else []),
        ]
        for output in drawn
    }
    tables = {"orders.csv": found} | ({"run-up.csv": run_up} if run_up else {})
    for file, spectrum in tables.items():
        _write_csv(folder / file, spectrum)
    write_page(
        folder / "index.html",
        "orders/orders.html.j2",
        name=name,
        setting=setting,
        tables=tables,
        remarks=remarks(found),
        peaks=list(_peaks(found)),
        criticals=list(_criticals(found)),
        campbell=picture(plots.campbell(found, name)),
        pictures=pictures,
        has_run_up=bool(run_up),
    )
    return [folder / file for file in (*tables, "index.html")]


def _peaks(found: Orders) -> Iterator[tuple[str, ...]]:
    yield "Output", "Unit", "Largest amplitude", "At rpm", "Main order there"
    for output in found.outputs:
        row = int((overall := found.overall(output)).argmax())
        order = found.orders[found.amplitudes(output)[row].argmax()]
        yield output, found.units[output], f"{overall[row]:.4g}", f"{found.rpm[row]:.0f}", f"{order:.4g}"


def _criticals(found: Orders) -> Iterator[tuple[str, ...]]:
    yield "Shows most in", "Unit", "Speed (rpm)", "Order", "Frequency (Hz)", "Amplitude of that order"
    largest = {output: found.amplitudes(output).max() or 1 for output in found.outputs}
    for each in notable_speeds(found):
        _, output = max((size / largest[output], output) for output, size in each.amplitudes.items())
        numbers = (
            f"{each.rpm:.0f}",
            f"{each.order:.4g}",
            f"{each.frequency:.4g}",
            f"{each.amplitudes[output]:.4g}",
        )
        yield output, found.units[output], *numbers


def _write_csv(path: Path, spectrum: Spectrum) -> None:
    kinds = ["all orders", "amplitudes added", *(f"order {order:g}" for order in spectrum.orders)]
    columns = [
        each(output)
        for output in spectrum.outputs
        for each in (spectrum.overall, spectrum.summed, spectrum.amplitudes)
    ]
    header = ["rpm", *(f"{output} {kind}" for output in spectrum.outputs for kind in kinds)]
    write_table(path, header, np.column_stack([spectrum.rpm, *columns]).tolist())
