"""The layout of a figure: paragraphs and legends at the top, and axes below them.

A figure is as narrow as a phone, so that one drawing serves every screen, and as tall as its content needs.
Matplotlib's constrained layout places the axes. Lengths are in points.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform, blended_transform_factory, offset_copy

from npvplan.report.figures.palette import INK, MUTED, OTHERS, RULE, SIZE, SMALL
from npvplan.report.figures.scales import Scale
from npvplan.report.figures.text import missing_letters, shortened, told_apart, width, wrapped

WIDTH = 340.0
BAR = 0.7  # how far down its row a bar lies, as a share of the row
_BASELINE = 0.42  # likewise, the last line of its name
_LINE = 19.0  # the height allowed for a title or a line of tick labels; the axes take up any difference
_SECOND_LINE = 16.0  # what a row grows by, if any name needs two lines
_SWATCH = 26.0  # the width of a legend's entry, apart from its label


@dataclass(frozen=True)
class Key:
    """One entry of a legend. `line` and `marker` are matplotlib's line style and marker."""

    label: str
    colour: str
    line: str = "none"
    marker: str = "s"


class _NotebookFigure(Figure):
    """A figure that a notebook can show even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := BytesIO(), format="png", dpi=130)
        return image.getvalue()


class Canvas:
    """A figure that is being drawn. Add any paragraphs and legends, then one set of axes, and call `finish`."""

    def __init__(self, margin: float) -> None:
        self.figure, self._margin = _NotebookFigure(dpi=150), margin
        self._header_height = self._body_height = 0.0
        self._renderer = RendererAgg(1, 1, self.figure.dpi)
        corner = ScaledTranslation(0, 1, self.figure.transFigure)  # type: ignore[arg-type]
        inches = Affine2D().translate(margin, margin).scale(1 / 72, -1 / 72)
        self._from_top_left = inches + self.figure.dpi_scale_trans + corner

    def paragraph(self, text: str, size: float = SMALL, colour: str = MUTED, bold: bool = False) -> None:
        """Add a paragraph below what is already at the top."""
        style: dict[str, Any] = {"size": size, "color": colour, "weight": "bold" if bold else "normal", "va": "top"}
        lines = wrapped(text, 0.95 * WIDTH, size, 8, bold)  # at 72 dpi, hinting makes small letters wider
        self._stack(self.figure.text(0, self._header_height, lines, transform=self._from_top_left, **style))

    def legend(self, keys: Sequence[Key]) -> None:
        """Add a legend below what is already at the top, in as many columns as fit."""
        labels = told_apart([key.label for key in keys], lambda label: wrapped(label, WIDTH - _SWATCH, SMALL, 2))
        handles = [Line2D([], [], color=key.colour, ls=key.line, marker=key.marker, ms=6, lw=1.3) for key in keys]
        place = {"bbox_to_anchor": (0, self._header_height), "bbox_transform": self._from_top_left}
        # The labels go in afterwards, because matplotlib 3.9 drops any that starts with an underscore.
        legend = self.figure.legend(handles, [""] * len(keys), ncols=_columns(labels), loc="upper left", **place)
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        self._stack(legend)

    def plot(self, x: Scale, y: Scale, height: float = 150) -> Axes:
        """Add one plot."""
        return self.plots(x, [y], [height])[0]

    def plots(self, x: Scale, ys: Sequence[Scale], heights: Sequence[float]) -> list[Axes]:
        """Add plots one above another. Each has the title of its y scale on top, where it reads level."""
        plots = self.axes(heights)
        for axes, y in zip(plots, ys, strict=True):
            self._set_scales(axes, x, y)
            title = wrapped(y.title, WIDTH, SMALL, 3)
            above = offset_copy(self._across(axes.transAxes), self.figure, y=8, units="points")
            axes.set_title(title, loc="left", size=SMALL, color=MUTED, transform=above)
            self._body_height += _LINE * (title.count("\n") + 2)
        self._x_title(x)
        return plots

    def panels(self, x: Scale, y: Scale, titles: Sequence[str], height: float) -> list[Axes]:
        """Add plots side by side on the same scales, one for each title."""
        self.paragraph(y.title)
        panels = self.axes([height], len(titles))
        for axes, title in zip(panels, titles, strict=True):
            self._set_scales(axes, x, y)
            axes.tick_params(labelleft=axes is panels[0])
            axes.set_title(shortened(title, 0.75 * WIDTH / len(titles), SMALL, True), size=SMALL, weight="bold")
        self._body_height += 2 * _LINE
        self._x_title(x)
        return panels

    def rows(self, x: Scale, labels: Sequence[tuple[str, str]], bold: int | None = None, height: float = 30) -> Axes:
        """Add a row for each pair of a name and a value. Draw the bar of row `n` at `y = n + BAR`.

        The words stand above the bar and not beside it, which leaves the whole width for both.
        """
        room = WIDTH - 8 - max(width(value, SMALL, row == bold) for row, (_, value) in enumerate(labels))
        names = told_apart([name for name, _ in labels], lambda name: wrapped(name, room, SIZE, 2, bold is not None))
        if any("\n" in name for name in names):
            height += _SECOND_LINE
        [axes] = self.axes([height * len(labels)])
        self._set_scales(axes, x, Scale(len(labels), 0))
        style: dict[str, Any] = {"transform": self._across(axes.transData)}
        for row, (name, (_, value)) in enumerate(zip(names, labels, strict=True)):
            style["weight"], y = "bold" if row == bold else "normal", row + _BASELINE
            self.figure.text(0, y, name, **style)
            self.figure.text(1, y, value, size=SMALL, ha="right", color=INK if row == bold else MUTED, **style)
        axes.hlines([row + BAR for row in range(len(labels))], x.low, x.high, color=RULE, lw=0.6, zorder=0)
        axes.tick_params(axis="x", bottom=True, length=3, color=OTHERS, pad=2)
        self._body_height += _LINE
        self._x_title(x)
        return axes

    def axes(self, heights: Sequence[float], columns: int = 1) -> list[Axes]:
        """Add bare axes in rows of about these heights, and return them row by row."""
        self._body_height += sum(heights)
        edges = {"left": 0, "right": 1}
        grid = self.figure.subplots(len(heights), columns, height_ratios=heights, squeeze=False, gridspec_kw=edges)
        return list(grid.flat)

    def colour_bar(self, axes: Axes, colours: Colormap, ends: tuple[str, str], label: str) -> None:
        """Add a colour bar under the axes, with a text at each end."""
        bottom = ScaledTranslation(0, 0, axes.transAxes)  # type: ignore[arg-type]
        points = Affine2D().scale(1 / 72) + self.figure.dpi_scale_trans + bottom
        inset = axes.inset_axes((0.25, -15, 0.5, 7), transform=self._across(points))
        # With 50 shades or more, matplotlib would put a bitmap in the SVG.
        bar = self.figure.colorbar(ScalarMappable(cmap=colours.resampled(24)), inset, orientation="horizontal")
        bar.set_ticks([0, 1], labels=ends, color=INK)
        bar.set_label(label)
        inset.spines[:].set_visible(False)
        inset.collections[-1].set(edgecolor="face", linewidth=0.3)  # hides the seams between the shades
        self._body_height += 2.5 * _LINE

    def finish(self) -> Figure:
        """Size the figure and lay it out. This is done once, so saving the figure does not pay for it again."""
        wide, tall = WIDTH + 2 * self._margin, self._header_height + self._body_height + 2 * self._margin
        self.figure.set_size_inches(wide / 72, tall / 72)
        FigureCanvasAgg(self.figure)  # lets the layout keep one renderer, and with it the sizes of the texts
        body = (self._margin / wide, self._margin / tall, WIDTH / wide, self._body_height / tall)
        ConstrainedLayoutEngine(w_pad=2 / 72, h_pad=2 / 72, wspace=0.1, hspace=0.04, rect=body).execute(self.figure)
        for axes in self.figure.axes:
            # The solver's last digits vary from run to run, and would change the bytes of the SVG.
            axes.set_position(tuple(np.round(axes.get_position().bounds, 5)))
            _thin_labels(axes)
        return self.figure

    def _stack(self, artist: Text | Legend) -> None:
        self._header_height += artist.get_window_extent(self._renderer).height * 72 / self.figure.dpi + 6

    def _across(self, vertical: Transform) -> Transform:
        """Return a transform in which x runs from 0 at the figure's left margin to 1 at its right margin."""
        return blended_transform_factory(Affine2D().scale(WIDTH, 1) + self._from_top_left, vertical)

    def _set_scales(self, axes: Axes, x: Scale, y: Scale) -> None:
        x.apply(axes.xaxis)
        y.apply(axes.yaxis)
        axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
        axes.grid(axis="y")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_label_coords(0, 0)  # it has no label, so matplotlib need not measure the ticks to place one

    def _x_title(self, x: Scale) -> None:
        """Centre the title under the whole figure. Under narrow axes, a long one would run off the edge."""
        if x.title:
            inside = offset_copy(self.figure.transFigure, self.figure, y=self._margin, units="points")
            self.figure.supxlabel(shortened(x.title, WIDTH, SMALL), size=SMALL, color=MUTED, transform=inside)
            self._body_height += _LINE


def _columns(labels: Sequence[str]) -> int:
    """Return the most columns in which a legend fits. Matplotlib has no way to limit a legend's width."""
    if any(map(missing_letters, labels)):
        return 1  # matplotlib 3.9 takes CJK letters to be narrower than they are, so columns would overlap
    widths = [_SWATCH + max(width(line, SMALL) for line in label.split("\n")) for label in labels]
    counts = range(1, len(labels) + 1)
    return max((n for n in counts if sum(map(max, np.array_split(widths, n))) <= WIDTH), default=1)


def _thin_labels(axes: Axes) -> None:
    """Keep every second or third label of the x axis if they would overlap. No locator looks at their widths."""
    labels = axes.get_xticklabels()
    if len(labels) > 1:
        first, second = (axes.transData.transform(label.get_position())[0] for label in labels[:2])
        spacing = (second - first) * 72 / axes.figure.dpi
        step = math.ceil((max(width(label.get_text(), SMALL) for label in labels) + 2) / spacing)
        low, high = axes.get_xlim()
        for place, label in enumerate(label for label in labels if low <= label.get_position()[0] <= high):
            label.set_visible(place % step == 0)
