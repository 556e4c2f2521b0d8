"""A table of coloured cells, with one column for each price."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize

from npvplan.report.figures.canvas import WIDTH, Canvas
from npvplan.report.figures.lettering import width, wrapped
from npvplan.report.figures.palette import MUTED, SMALL, ink_on
from npvplan.report.figures.scales import Scale, spread
from npvplan.words import figure

_NARROWEST = 34.0
_MOST_PRICES = 7
_ROW, _LINE = 22.0, 10.5


@dataclass(frozen=True)
class Cells:
    """By row, then column. A value goes through the norm to its colour."""

    texts: Sequence[Sequence[str]]
    values: Sequence[Sequence[float]]
    colours: Colormap
    norm: Normalize


def shown_prices(multiples: set[float]) -> list[float]:
    return spread(sorted(multiples), _MOST_PRICES, keep=1.0)


def price_name(multiple: float) -> str:
    return "quote" if multiple == 1 else f"{figure(multiple)}\N{MULTIPLICATION SIGN}"


def grid(canvas: Canvas, names: Sequence[str], prices: Sequence[float], cells: Cells) -> Axes:
    """Cell (row, column) spans one unit from (column, row). With no prices, there is one unnamed column."""
    columns = len(cells.values[0])
    left = min(max(width(name, SMALL) for name in names) + 8, WIDTH - max(_NARROWEST * columns, 120))
    each, labels = (WIDTH - left) / columns, [wrapped(name, left - 3, SMALL, 3) for name in names]
    row = max(_ROW, _LINE * max(map(len, labels)) + 5)
    if prices:
        canvas.write(WIDTH, canvas.top + 5, "Unit prices against the quote", ha="right", color=MUTED)
        for column, price in enumerate(prices):
            weight = "bold" if price == 1 else "normal"
            canvas.write(left + (column + 0.5) * each, canvas.top + 19, price_name(price), ha="center", weight=weight)
        canvas.top += 28
    axes = canvas.box(left, WIDTH - left, row * len(names), Scale(0, columns), Scale(len(names), 0))
    _paint(axes, cells, each - 3)
    for lines in labels:
        for place, line in enumerate(lines):
            canvas.write(0, canvas.top + row / 2 + _LINE * (place - (len(lines) - 1) / 2), line)
        canvas.top += row
    canvas.top += 8
    return axes


def _paint(axes: Axes, cells: Cells, room: float) -> None:
    """Seaborn's own choice of ink leaves white figures on mid tones, too faint to read."""
    bare = {"cbar": False, "xticklabels": False, "yticklabels": False}
    sns.heatmap(
        cells.values, ax=axes, cmap=cells.colours, norm=cells.norm, annot=cells.texts, fmt="", linewidths=0.6, **bare
    )
    axes.set_axis_off()
    size = min(SMALL, room / max(width(text, 1) for row in cells.texts for text in row))
    for text, value in zip(axes.texts, chain(*cells.values), strict=True):
        text.set(size=size, color=ink_on(cells.colours(cells.norm(value))))
