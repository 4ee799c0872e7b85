"""Draws a panel's grid, ticks and labels.

Matplotlib's own ticks are five artists each, and making them is nearly half of a figure's cost. These take
their places and their text from the same locators and formatters, so they follow a zoom too.
"""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

_TICK, _PAD, _LINE = 3.5, 3.5, 0.8  # points
_X_LABEL, _Y_LABEL = 21, 52  # points from the panel


class Scales(Artist):
    zorder = 0.5

    def __init__(self, axes: Axes, colour: str, ink: str, *, numbered: bool) -> None:
        """`numbered` is whether the x axis has numbers, as only the lowest panel's does."""
        super().__init__()
        self._panel, self._numbered = axes, numbered
        self._grid = Line2D([], [], color="black", alpha=0.09, linewidth=_LINE)
        self._ticks = Line2D([], [], color=colour, linewidth=_LINE)
        self._text = Text(color=ink)
        for artist in (self._grid, self._ticks, self._text):
            artist.set(figure=axes.figure, transform=IdentityTransform(), snap=True)
        axes.xaxis.set_visible(False)
        axes.yaxis.set_visible(False)
        axes.add_artist(self)

    def draw(self, renderer: RendererBase) -> None:
        axes, point, gap = self._panel, self._panel.figure.dpi / 72, float("nan")
        left, bottom, right, top = axes.bbox.extents
        xs, ys = self._marks(0), self._marks(1)
        for line, (x_from, x_to), (y_from, y_to) in (
            (self._grid, (left, right), (bottom, top)),
            (self._ticks, (left - _TICK * point, left), (bottom - _TICK * point, bottom)),
        ):
            points = [each for x, _ in xs for each in ((x, y_from), (x, y_to), (gap, gap))]
            points += [each for y, _ in ys for each in ((x_from, y), (x_to, y), (gap, gap))]
            line.set_data([x for x, _ in points], [y for _, y in points])
            line.draw(renderer)
        away = (_TICK + _PAD) * point
        for y, text in ys:
            self._write(renderer, left - away, y, text, "right", "center_baseline")
        for x, text in xs if self._numbered else ():
            self._write(renderer, x, bottom - away, text, "center", "top")
        self._write(
            renderer, left, top + point, axes.yaxis.get_major_formatter().get_offset(), "left", "bottom"
        )
        self._write(
            renderer, (left + right) / 2, bottom - _X_LABEL * point, axes.get_xlabel(), "center", "top"
        )
        self._write(
            renderer, left - _Y_LABEL * point, (bottom + top) / 2, axes.get_ylabel(), "right", "center", 90
        )

    def _marks(self, dimension: int) -> list[tuple[float, str]]:
        """Each tick's place in pixels, and its text."""
        axis = (self._panel.xaxis, self._panel.yaxis)[dimension]
        values = list(axis.get_major_locator()())
        places = self._panel.transData.transform([(value, value) for value in values])[:, dimension]
        low, high = self._panel.bbox.get_points()[:, dimension]
        marks = zip(places, axis.get_major_formatter().format_ticks(values), strict=True)
        return [(place, text) for place, text in marks if low - 0.01 <= place <= high + 0.01]

    def _write(
        self, renderer: RendererBase, x: float, y: float, text: str, ha: Any, va: Any, turn: float = 0
    ) -> None:
        if text:
            self._text.set_position((x, y))
            self._text.set_text(text)
            self._text.set_horizontalalignment(ha)
            self._text.set_verticalalignment(va)
            self._text.set_rotation(turn)
            self._text.draw(renderer)
