"""A table of coloured cells, with one column for each price."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from npvplan.report.figures.lettering import width, wrapped
from npvplan.report.figures.palette import MUTED, SMALL, ink_on
from npvplan.report.figures.scales import Scale, spread
from npvplan.report.figures.sheet import WIDTH, Sheet
from npvplan.words import figure

_NARROWEST = 33.0
_MOST_PRICES = 7
_ROW = 21.0

Cell = tuple[str, str]  # its text and its colour


def shown_prices(multiples: set[float]) -> list[float]:
    return spread(sorted(multiples), _MOST_PRICES, keep=1.0)


def price_name(multiple: float) -> str:
    return "quote" if multiple == 1 else f"{figure(multiple)}\N{MULTIPLICATION SIGN}"


def grid(sheet: Sheet, names: Sequence[str], prices: Sequence[float], cells: Sequence[Sequence[Cell]]) -> Axes:
    """Cell (row, column) spans one unit from (column, row). With no prices, there is one unnamed column."""
    columns = len(cells[0])
    left = min(max(width(name, SMALL) for name in names) + 8, WIDTH - max(_NARROWEST * columns, 120))
    each = (WIDTH - left) / columns
    if prices:
        sheet.write(left + (WIDTH - left) / 2, sheet.top + 5, "Unit prices against the quote", ha="center", color=MUTED)
        for column, price in enumerate(prices):
            weight = "bold" if price == 1 else "normal"
            sheet.write(left + (column + 0.5) * each, sheet.top + 18, price_name(price), ha="center", weight=weight)
        sheet.top += 26
    axes = sheet.box(left, WIDTH - left, _ROW * len(names), Scale(0, columns), Scale(len(names), 0))
    axes.set_axis_off()
    axes.pcolormesh([[to_rgba(colour) for _, colour in row] for row in cells], edgecolors="white", lw=0.6)
    for name, row in zip(names, cells, strict=True):
        middle, lines = sheet.top + _ROW / 2, wrapped(name, left - 5, SMALL, 2)
        for place, line in enumerate(lines):
            sheet.write(0, middle + 9 * (place - (len(lines) - 1) / 2), line)
        for column, (text, colour) in enumerate(row):
            size = min(SMALL, SMALL * (each - 4) / width(text or " ", SMALL))
            sheet.write(left + (column + 0.5) * each, middle, text, size, ha="center", color=ink_on(colour))
        sheet.top += _ROW
    sheet.top += 8
    return axes
