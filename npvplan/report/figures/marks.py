"""Lines, dots, bars and grids of coloured cells, drawn with seaborn."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize

from npvplan.report.figures.canvas import WIDTH, Canvas
from npvplan.report.figures.palette import INK, SMALL, ink_on
from npvplan.report.figures.text import told_apart, width, wrapped
from npvplan.report.wording.numbers import figure

_NARROWEST_CELL = 34.0  # points


@dataclass(frozen=True)
class Cells:
    """The texts and values of a grid, by row and then column. `norm` and `colours` turn a value into a colour."""

    texts: Sequence[Sequence[str]]
    values: Sequence[Sequence[float]]
    colours: Colormap
    norm: Normalize


def draw_line(axes: Axes, x: Sequence[float], y: Sequence[float], colour: str, **style: Any) -> None:
    """Draw a line through the points in the order given, with nothing averaged."""
    sns.lineplot(x=x, y=y, ax=axes, color=colour, estimator=None, sort=False, mew=0, in_layout=False, **style)


def draw_dots(axes: Axes, x: Sequence[float], y: Sequence[float], colour: str, size: float, **style: Any) -> None:
    """Draw dots that are `size` points across. They lie above the lines, and the edge of the axes does not cut them."""
    style |= {"linewidth": 0, "zorder": 3, "clip_on": False, "in_layout": False}
    sns.scatterplot(x=x, y=y, ax=axes, color=colour, s=size**2, **style)


def draw_bars(axes: Axes, series: Sequence[tuple[Sequence[float], str]], thickness: float, **style: Any) -> None:
    """Draw series of bars side by side. Each series has a value for each whole number from 0, and a colour."""
    points = [(place, size, hue) for hue, (values, _) in enumerate(series) for place, size in enumerate(values)]
    places, sizes, hues = map(list, zip(*points, strict=True))
    style |= {"palette": [colour for _, colour in series], "saturation": 1, "errorbar": None, "legend": False}
    sns.barplot(x=places, y=sizes, hue=hues, ax=axes, width=thickness, native_scale=True, **style)


def draw_grid(canvas: Canvas, names: Sequence[str], prices: Sequence[float], cells: Cells) -> Axes:
    """Draw a grid with a row for each name and a column for each multiple of the quoted price.

    With no prices there is one column, with no heading. A cell spans one unit from `(x, y) = (column, row)`.
    """
    columns = len(cells.values[0])
    left = min(max(width(name, SMALL) for name in names) + 8, WIDTH - max(_NARROWEST_CELL * columns, 120))
    labels = told_apart(names, lambda name: wrapped(name, left - 3, SMALL, 5))
    row_height = max(22, 12 * max(label.count("\n") + 1 for label in labels) + 3)
    [axes] = canvas.axes([row_height * len(names) + (34 if prices else 4)])
    bare = {"cbar": False, "xticklabels": False, "yticklabels": False, "linewidths": 0.6}
    sns.heatmap(cells.values, ax=axes, cmap=cells.colours, norm=cells.norm, annot=cells.texts, fmt="", **bare)
    room = (WIDTH - 4 - left) / columns - 3
    size = min(SMALL, room / max(width(text, 1) for text in chain(*cells.texts)))
    for text, value in zip(axes.texts, chain(*cells.values), strict=True):
        # Seaborn's own choice of ink leaves white numbers on mid tones, which are too faint to read.
        text.set(size=size, color=ink_on(cells.colours(cells.norm(value))), in_layout=False)
    axes.spines[:].set_visible(False)
    axes.tick_params(labelcolor=INK, labeltop=True, labelbottom=False)
    axes.tick_params(axis="x", pad=4)
    axes.tick_params(axis="y", pad=left)
    axes.set_yticks([row + 0.5 for row in range(len(names))], labels, ha="left")
    if prices:
        headings = ["quote" if price == 1 else f"{figure(price)}\N{MULTIPLICATION SIGN}" for price in prices]
        axes.set_xticks([column + 0.5 for column in range(columns)], headings)
        for heading, price in zip(axes.get_xticklabels(), prices, strict=True):
            heading.set_fontweight("bold" if price == 1 else "normal")
        axes.xaxis.set_label_position("top")
        axes.set_xlabel("Unit prices against the quote", loc="right")
    return axes
