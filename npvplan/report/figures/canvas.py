"""A figure laid out from the top down, in points. It is as narrow as a phone, so one drawing serves every screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Affine2D, ScaledTranslation

from npvplan.report.figures.lettering import clipped, printable, width, wrapped
from npvplan.report.figures.palette import INK, MUTED, OTHERS, RULE, SIZE, SMALL
from npvplan.report.figures.scales import Scale

WIDTH = 340.0
BAR = 0.7  # where in its row a bar lies
_ROW = 30.0
_SWATCH = 20.0


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    label: str
    colour: str
    line: str = "none"
    marker: str = "s"


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows it even where pyplot was never loaded."""
        self.savefig(image := BytesIO(), format="png", dpi=130)
        return image.getvalue()


class Canvas:
    def __init__(self, margin: float) -> None:
        self.figure, self.margin, self.top = _Figure(dpi=150), margin, 0.0
        self._boxes: list[tuple[Axes, float, float, float, float]] = []
        corner = ScaledTranslation(0, 1, self.figure.transFigure)  # type: ignore[arg-type]
        self._points = (
            Affine2D().translate(margin, margin).scale(1 / 72, -1 / 72) + self.figure.dpi_scale_trans + corner
        )

    def write(self, x: float, y: float, text: str, size: float = SMALL, **style: Any) -> None:
        """`y` is the middle of the line."""
        self.figure.text(x, y + 0.35 * size, printable(text), size=size, transform=self._points, **style)

    def paragraph(self, text: str, size: float = SMALL, colour: str = MUTED, bold: bool = False) -> None:
        for line in wrapped(text, WIDTH, size, 8, bold) if text else ():
            self.write(0, self.top + 0.65 * size, line, size, color=colour, weight="bold" if bold else "normal")
            self.top += 1.35 * size
        self.top += 5 * bool(text)

    def legend(self, keys: Sequence[Key]) -> None:
        x = 0.0
        for key in keys:
            label, *rest = wrapped(key.label, WIDTH - _SWATCH, SMALL, 2)
            if x and x + _SWATCH + width(key.label, SMALL) > WIDTH:
                x, self.top = 0.0, self.top + 15
            style: dict[str, Any] = {"color": key.colour, "ls": key.line, "marker": key.marker, "ms": 6}
            style |= {"markevery": [1], "transform": self._points, "lw": 1.3}
            self.figure.add_artist(Line2D([x + 1, x + 8, x + 15], [self.top + 6] * 3, **style))
            self.write(x + _SWATCH, self.top + 6, label)
            x += _SWATCH + width(label, SMALL) + 6
            for line in rest:
                x, self.top = WIDTH, self.top + 12
                self.write(_SWATCH, self.top + 6, line)
        self.top += 20

    def plot(self, x: Scale, y: Scale, height: float = 150, left: float = 0) -> Axes:
        return self.panels(x, y, [""], height, left)[0]

    def panels(self, x: Scale, y: Scale, titles: Sequence[str], height: float, left: float = 0) -> list[Axes]:
        """Side by side, on the same scales."""
        self.paragraph(y.title)
        left, gap = max(left, y.widest + 6), 18
        each = (WIDTH - left - max(x.widest / 2, 4) - gap * (len(titles) - 1)) / len(titles)
        self.top += 16 * any(titles)
        panels = []
        for place, title in enumerate(titles):
            start = left + place * (each + gap)
            panels.append(axes := self.box(start, each, height, x, y))
            axes.grid(axis="y")
            axes.tick_params(labelleft=not place)
            if title:
                self.write(
                    start + each / 2, self.top - 8, clipped(title, each, SMALL, True), ha="center", weight="bold"
                )
        self._close(height, x, (left + WIDTH) / 2)
        return panels

    def rows(self, x: Scale, labels: Sequence[tuple[str, str]], bold: int | None = None, row: float = _ROW) -> Axes:
        """Each row has its name and its value above its bar, which leaves the whole width for both."""
        inset = max(x.widest / 2, 4)
        axes = self.box(inset, WIDTH - 2 * inset, row * len(labels), x, Scale(len(labels), 0))
        for place, (name, value) in enumerate(labels):
            weight, y = "bold" if place == bold else "normal", self.top + place * row + 8.5
            room = WIDTH - width(value, SMALL, place == bold) - 8
            self.write(0, y, clipped(name, room, SIZE, place == bold), SIZE, weight=weight)
            self.write(WIDTH, y, value, ha="right", color=INK if place == bold else MUTED, weight=weight)
        axes.hlines([place + BAR for place in range(len(labels))], x.low, x.high, color=RULE, lw=0.6, zorder=0)
        axes.tick_params(axis="x", bottom=True, length=3, color=OTHERS, pad=2)
        self._close(row * len(labels), x, WIDTH / 2)
        return axes

    def box(self, left: float, wide: float, height: float, x: Scale, y: Scale) -> Axes:
        """Axes at the current top, which stays where it is."""
        axes = self.figure.add_axes((0, 0, 1, 1), facecolor="none")
        for axis, scale in ((axes.xaxis, x), (axes.yaxis, y)):
            axis.set_minor_locator(NullLocator())
            axis.set_ticks(list(scale.ticks), [printable(label) for label in scale.labels])
            axis.set_tick_params(length=0)
            axis.set_label_coords(0, 0)
        axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
        self._boxes.append((axes, left, self.top, wide, height))
        return axes

    def _close(self, height: float, x: Scale, middle: float) -> None:
        self.top += height + (21 if x.labels else 8)
        if x.title:
            self.write(middle, self.top + 5, clipped(x.title, 2 * (WIDTH - middle), SMALL), ha="center", color=MUTED)
            self.top += 16

    def finished(self) -> Figure:
        wide, tall = WIDTH + 2 * self.margin, self.top + 2 * self.margin
        self.figure.set_size_inches(wide / 72, tall / 72)
        for axes, left, top, across, down in self._boxes:
            bottom = 1 - (self.margin + top + down) / tall
            axes.set_position(((self.margin + left) / wide, bottom, across / wide, down / tall))
        return self.figure
