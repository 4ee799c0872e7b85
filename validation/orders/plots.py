"""The Campbell diagram, the amplitudes by order, and the waterfall."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from halfshaft.model.inspection.torsion.steady import Array
from halfshaft.validation.orders.spectrum import NOTABLE, Orders, RunUp, notable_speeds
from halfshaft.validation.report.plots.style import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    PALE_RED,
    RED,
    legend,
    pen,
    stacked,
)

_MOST_ORDERS = 12  # lines in a diagram
_RANGE = 1e-3  # of a waterfall's colours
_SPEED = "Speed (rpm)"


def main_orders(found: Orders, outputs: list[str], most: int) -> list[float]:
    """Those that are notable in some output, rising."""
    peaks = [found.amplitudes(name).max(axis=0) for name in outputs]
    shares = np.max([peak / (peak.max() or 1) for peak in peaks], axis=0)
    return sorted(float(found.orders[i]) for i in np.argsort(-shares)[:most] if shares[i] > NOTABLE)


def campbell(found: Orders, title: str) -> Figure:
    criticals = notable_speeds(found)
    orders = sorted({*main_orders(found, found.outputs, _MOST_ORDERS), *(each.order for each in criticals)})
    note = "Campbell diagram. A critical speed lies where an order meets a natural frequency"
    with stacked(title, note, [4.2]) as (figure, (axes,)):
        handles = _lines(axes, found, orders or [float(found.orders[0])])
        if criticals:
            places = np.transpose([(each.rpm, each.frequency) for each in criticals])
            handles += axes.plot(*places, "o", color=RED, label="Critical speed")
        legend(axes, handles)
    return figure


def amplitudes(found: Orders, output: str) -> Figure:
    orders, run_up = main_orders(found, [output], len(COLOURS)), found.run_up
    note = "Half of peak to peak" + ". Lines are the linear answer, and dots the FMU's run-up" * bool(run_up)
    with stacked(output, note, [3.0]) as (figure, (axes,)):
        rising = np.argsort(found.rpm)

        def draw(values: Array, measured: Array | None, label: str, **style: Any) -> Any:
            if run_up and measured is not None:
                axes.plot(run_up.rpm[::3], measured[::3], ".", color=style["color"], markersize=3.5)
            marker = "o" if len(rising) == 1 else ""
            return axes.plot(found.rpm[rising], values[rising], label=label, marker=marker, **style)[0]

        handles = [
            draw(found.summed(output), None, "Amplitudes added", color=GREY, linestyle="--", linewidth=1),
            draw(found.overall(output), run_up.overall(output) if run_up else None, "All orders", color=INK),
        ]
        for index, order in enumerate(orders):
            measured = run_up.amplitude(output, order) if run_up else None
            handles.append(draw(found.amplitude(output, order), measured, f"Order {order:g}", **pen(index)))
        if (rattles := np.any([np.zeros(len(rising)), *found.rattles.values()], axis=0)).any():
            style: dict[str, Any] = {"color": PALE_RED, "linewidth": 0, "zorder": 0, "label": "Play rattles"}
            across = axes.get_xaxis_transform()
            handles.append(
                axes.fill_between(found.rpm[rising], 0, 1, rattles[rising], transform=across, **style)
            )
        axes.set(xlabel=_SPEED, ylabel=_amplitude(found, output), ylim=(0, None))
        _span(axes, found.rpm)
        legend(axes, handles)
    return figure


def waterfall(found: Orders, run_up: RunUp, output: str) -> Figure:
    note = "Waterfall of the FMU's run-up, under the linear model's orders and natural frequencies"
    with stacked(output, note, [3.8]) as (figure, (axes,)):
        rising = np.argsort(run_up.rpm)
        sizes = run_up.waterfalls[output][rising]
        scale = LogNorm(_RANGE * (sizes.max() or 1), sizes.max() or 1, clip=True)
        mesh = axes.pcolormesh(run_up.rpm[rising], run_up.hertz, sizes.T, norm=scale, cmap="Oranges")
        orders = main_orders(found, [output], _MOST_ORDERS) or [float(found.orders[0])]
        legend(axes, _lines(axes, found, orders))
        figure.colorbar(
            mesh, cax=axes.inset_axes((1.04, 0, 0.025, 0.75)), format="%g", label=_amplitude(found, output)
        )
    return figure


def _lines(axes: Axes, found: Orders, orders: list[float]) -> list[Any]:
    """The orders, each named at its end, and the natural frequencies among them."""
    rising = np.argsort(found.rpm)
    rpm, handles = found.rpm[rising], list[Any]()
    top = 1.08 * orders[-1] * rpm[-1] / 60
    for order in orders:
        handles[:1] = axes.plot(rpm, order * rpm / 60, color=INK, linewidth=0.5, label="Order")
        end = (rpm[-1], order * rpm[-1] / 60)
        axes.annotate(f"{order:g}", end, (-3, 2), textcoords="offset points", ha="right", size=8, color=INK)
    for mode in (each for each in found.frequencies[rising].T if np.nanmin(each) < top):
        handles[1:] = axes.plot(rpm, mode, color=BLUE, linewidth=1.2, label="Natural frequency")
    axes.set(xlabel=_SPEED, ylabel="Frequency (Hz)", ylim=(0, top))
    _span(axes, rpm)
    return handles


def _span(axes: Axes, rpm: Array) -> None:
    if np.ptp(rpm):
        axes.set_xlim(rpm.min(), rpm.max())


def _amplitude(found: Orders, output: str) -> str:
    unit = found.units[output].replace(".", "·")
    return f"Amplitude ({unit})" if unit else "Amplitude"
