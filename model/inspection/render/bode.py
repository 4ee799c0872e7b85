"""The damped modes and the Bode plot, as blocks of a document."""

from collections.abc import Sequence

import numpy as np

from halfshaft.model.inspection.analysis.damped import Response, UnderWay
from halfshaft.model.inspection.analysis.formulas import gear_name
from halfshaft.model.inspection.render.document import Block, Cell, Heading, Picture, Table, as_text
from halfshaft.model.inspection.render.figures import as_svg
from halfshaft.model.inspection.render.summary import gear_cell, listed

_LISTED = (0.1, 1, 2, 3, 5, 7, 10, 15, 20, 50, 100)  # Hz, in text


def damped_blocks(car: UnderWay, geared: bool) -> list[Block]:
    start = 0 if geared else 1
    header = ["Gear", "Hz", "Natural, Hz", "Damping ratio", "States"]
    rows: list[list[Cell]] = [
        [gear_cell(m.gear), m.frequency, m.natural_frequency, m.damping_ratio, listed(m.states)]
        for m in car.modes
    ]
    blocks: list[Block] = [
        Heading(f"Damped modes at {car.speed:g} m/s and a pedal of {car.pedal:g}"),
        "From the linear model of the whole car once its transients have faded, with tire slip and any converter. "
        "What is stuck there stays stuck. Percentages are the states' participation factors.",
        Table(header[start:], [row[start:] for row in rows]) if rows else "Nothing oscillates.",
    ]
    if not car.responses:
        return blocks
    return [
        *blocks,
        Heading("Frequency response"),
        f"From the torque of {car.power_unit} to the body's acceleration, in m/s2 per N.m and in degrees.",
        Picture(as_text([_listing(car.responses, geared)]), lambda: bode_svg(car, geared)),
    ]


def bode_svg(car: UnderWay, geared: bool) -> str:
    """One self-contained <svg> element."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import FormatStrFormatter, MultipleLocator

    figure = Figure(figsize=(8, 5.5), layout="constrained")
    gain, phase = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    for response in car.responses:
        gain.loglog(response.frequencies, np.abs(response.values), label=gear_name(response.gear))
        phase.semilogx(response.frequencies, _degrees(response))
    title = f"From the torque of {car.power_unit} to acceleration, at {car.speed:g} m/s and a pedal of {car.pedal:g}"
    gain.set_title(title, parse_math=False)
    gain.set_ylabel("Gain, m/s² per N·m")
    phase.set(xlabel="Frequency, Hz", ylabel="Phase, °")
    phase.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    phase.yaxis.set_major_locator(MultipleLocator(90))
    for axes in (gain, phase):
        axes.grid(which="both", color="0.9")
        axes.margins(x=0)
    if geared:
        gain.legend(loc="lower left")
    return as_svg(figure, "bode")


def response_data(response: Response) -> dict[str, object]:
    curves = {"frequency": response.frequencies, "gain": np.abs(response.values), "phase": _degrees(response)}
    return {"gear": response.gear, **{key: curve.tolist() for key, curve in curves.items()}}


def _degrees(response: Response) -> np.typing.NDArray[np.float64]:
    return np.degrees(np.unwrap(np.angle(response.values)))


def _listing(responses: Sequence[Response], geared: bool) -> Table:
    header: list[Cell] = ["Hz"]
    columns = [np.array(_LISTED)]
    for response in responses:
        header += [f"Gain in {gear_cell(response.gear)}" if geared else "Gain", "Phase"]
        curves = (np.abs(response.values), _degrees(response))
        gain, degrees = (np.interp(_LISTED, response.frequencies, curve) for curve in curves)
        columns += [gain, np.round(degrees)]
    return Table(header, np.transpose(columns).tolist())
