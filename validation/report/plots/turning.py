"""A run that corners: its motions and wheels over time, its path from above, and its understeer."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis import handling
from halfshaft.validation.analysis.drawn import PEDALS
from halfshaft.validation.report.plots.overview import lines, merged, road_speed, thinned
from halfshaft.validation.report.plots.style import (
    BLUE,
    INK,
    PALE_BLUE,
    RED,
    Drawing,
    Line,
    Panel,
    Phase,
    legend,
    over_time,
    pen,
    stacked,
)
from halfshaft.validation.running.runs.results import Column, Results

_DEGREES = 180 / np.pi
_FROM_STEERING = (
    "From above, and from where it is first steered or is let go from a circle. A dot marks the end"
)


def drawings(title: str, note: str, results: Results, manifest: Manifest) -> dict[str, Drawing]:
    """By name; none if the run goes straight."""
    if not handling.turns(results):
        return {}
    results = thinned(results)
    line, circle = handling.path(results), handling.circle_left(results)
    places = {"": line} if circle is None else {"the car": line, "its circle": circle}
    return {
        "cornering": partial(over_time, title, note, results.time, *_motions(results, manifest)),
        "path": partial(paths, f"{title}, the path", places),
    }


def _motions(results: Results, manifest: Manifest) -> tuple[list[Panel], list[Phase]]:
    def used(variables: Mapping[str, str], scale: float = 1.0) -> list[Line]:
        return merged([line for line in lines(results, variables, scale) if np.abs(line.values).max() > 1e-3])

    wheels, differentials = (
        manifest.wheels,
        {name: manifest.frictions[name] for name in manifest.differentials},
    )
    stuck = {name: handling.sticks(results, manifest, name) for name in differentials}
    turning = results["YawRate"] != 0  # on a straight, there is nothing to slip for
    spells = {
        name: found for name, rows in stuck.items() if (found := handling.spells(results, rows & turning))
    }
    # Several shades would hide each other.
    shaded = spells if len(spells) == 1 else {}
    states = [Line(name, 1.0 * stuck[name]) for name in spells if name not in shaded]
    return [
        road_speed(results),
        Panel("Angle (deg)", lines(results, {"steer": "Steer", "side slip": "SideSlip"}, _DEGREES), 1.15),
        Panel("Yaw rate (rad/s)", lines(results, {"yaw rate": "YawRate"}), 1.15),
        Panel("Lateral (g)", lines(results, {"lateral": "LateralAcceleration"}, 1 / GRAVITY), 1.0),
        Panel("Wheel torque (N·m)", used({name: wheel.torque for name, wheel in wheels.items()}), 1.6),
        Panel("Differential slip (rad/s)", used({name: each.slip for name, each in differentials.items()})),
        Panel("Sticks", merged(states), 0.75, whole=True, extent=(-0.15, 1.15)),
        Panel(
            "Grip used (%)",
            used({name: wheel.used_grip for name, wheel in wheels.items()}, 100),
            extent=(-4, 104),
        ),
        Panel(
            "Pedal (%)", used({label: name for name, label in PEDALS.items()}, 100), 0.75, extent=(-8, 108)
        ),
    ], [Phase(f"{name} sticks", PALE_BLUE, found) for name, found in shaded.items()]


def paths(title: str, places: Mapping[str, Column]) -> Figure:
    """Each is X + iY, by its label."""
    with stacked(title, _FROM_STEERING, [5.2]) as (figure, [axes]):
        handles = [
            axes.plot(each.real, each.imag, label=label, marker="o", markevery=[-1], **pen(index))[0]
            for index, (label, each) in enumerate(places.items())
        ]
        if any(places):
            legend(axes, handles)
        axes.margins(0.05)
        axes.set_aspect("equal", adjustable="datalim")
        axes.set(xlabel="Ahead (m)", ylabel="To the left (m)")
    return figure


def understeer(title: str, results: Results) -> Drawing:
    results = thinned(results)
    points = np.array([results["LateralAcceleration"] / GRAVITY, results["Steer"] * _DEGREES])
    rising = (points[0] >= np.maximum.accumulate(points[0])) & (points[0] > handling.LINEAR_RANGE[0] / 2)
    steady = points[:, handling.steady_rows(results)]
    return partial(_understeer, title, points[:, rising], steady, handling.understeer_gradient(results))


def _understeer(title: str, rising: Column, steady: Column, gradient: float | None) -> Figure:
    """Each array has a row of lateral accelerations, and one of steering angles."""
    note = "The steering that holds the circle. Where it rises, the car understeers"
    with stacked(f"{title}, understeer", note, [3.2]) as (figure, [axes]):
        handles = axes.plot(*rising, color=BLUE, label="speeding up")
        if gradient is not None:
            line = np.mean(steady[1] - gradient * steady[0]) + gradient * rising[0]
            handles += axes.plot(*steady, "o", color=RED, markersize=4, label="steady")
            handles += axes.plot(rising[0], line, ":", color=INK, linewidth=1, label=f"{gradient:z.2f} deg/g")
        legend(axes, handles)
        axes.set(xlabel="Lateral acceleration (g)", ylabel="Steer (deg)")
    return figure
