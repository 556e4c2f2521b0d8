"""The cost of each strategy at each price, and where it stops beating the baseline: the paper's Figure 3."""

from collections.abc import Callable, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle

from npvplan.advice.result import SweepRow
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.grids import grid, shown_prices
from npvplan.report.figures.palette import HEAT, INK, MUTED
from npvplan.report.figures.scales import Scale
from npvplan.report.figures.sheet import WIDTH, Key, Sheet
from npvplan.report.figures.view import View
from npvplan.words import figure, money

_MOST = 14


def heatmap(view: View) -> Chart | None:
    result = view.result
    prices = shown_prices({row.price for row in result.by_price.rows})
    if not result.vendors or len(prices) < 2:
        return None
    choices = {winner.price: winner.choice for winner in result.by_price.winners}
    lines = view.leading(_MOST, *choices.values(), *(vendor.best for vendor in result.vendors.values()))
    found = {(row.strategy, row.price): row for row in result.by_price.rows}
    table = [[found[line.id, price] for price in prices] for line in lines]
    table.sort(key=lambda rows: -sum(row.feasible for row in rows))
    names, costs = [rows[0].strategy for rows in table], [row.npv_cost for rows in table for row in rows]
    shade, sign = shading(costs), view.currency if " " not in view.short(1) else ""
    edges = list(_boundary(table))

    def draw(sheet: Sheet) -> None:
        if edges:
            sheet.legend([Key(f"feasibility line: the cheaper side beats {view.baseline.id}", INK, "--", "")])
        cells = [[(money(row.npv_cost, sign, short=True), shade(row.npv_cost)) for row in rows] for rows in table]
        axes = grid(sheet, names, prices, cells)
        _mark(axes, edges, [(column, names.index(choices[price])) for column, price in enumerate(prices)])
        _colour_bar(sheet, view, min(costs), max(costs))

    total = len(result.strategies)
    note = (
        "NPV of costs, with every vendor's unit prices scaled together and fixed fees as quoted. "
        "A box marks the choice at each price; a cheaper cell is unproven or not eligible."
    )
    note += f" {len(lines)} of {total:,} strategies." * (total > len(lines))
    return Chart("heatmap", _title(view, choices), note, draw)


def shading(costs: list[float]) -> Callable[[float], str]:
    """Logarithmic. Where costs reach zero or go below it, so is each side of zero, with a linear stretch between."""
    knee = max(map(abs, costs)) / 100 or 1.0

    def height(cost: float) -> float:
        return float(np.log(cost) if lowest > 0 else np.arcsinh(cost / knee))

    lowest = min(costs)
    low, span = height(lowest), height(max(costs)) - height(lowest)
    return lambda cost: to_hex(HEAT((height(cost) - low) / span if span > 1e-9 else 0.0))


def _boundary(table: list[list[SweepRow]]) -> Iterator[list[tuple[int, int]]]:
    """The edges between cells that beat the baseline and cells that do not."""
    for y, rows in enumerate(table):
        for x, row in enumerate(rows):
            if x and row.feasible != rows[x - 1].feasible:
                yield [(x, y), (x, y + 1)]
            if y and row.feasible != table[y - 1][x].feasible:
                yield [(x, y), (x + 1, y)]


def _mark(axes: Axes, edges: list[list[tuple[int, int]]], boxes: list[tuple[int, int]]) -> None:
    for x, y in boxes:
        axes.add_patch(Rectangle((x + 0.03, y + 0.08), 0.94, 0.84, fill=False, ec=INK, lw=1.1))
    axes.add_collection(LineCollection(edges, colors="white", lw=3, capstyle="projecting"))
    axes.add_collection(LineCollection(edges, colors=INK, lw=1.4, linestyles=[(0, (2.5, 1.5))]))


def _colour_bar(sheet: Sheet, view: View, low: float, high: float) -> None:
    axes = sheet.box(WIDTH * 0.3, WIDTH * 0.4, 7, Scale(0, 24), Scale(0, 1))
    axes.set_axis_off()
    axes.pcolormesh([np.arange(24)], cmap=HEAT, edgecolors="face", lw=0.3)
    sheet.write(WIDTH * 0.3 - 5, sheet.top + 3.5, view.short(low), ha="right")
    sheet.write(WIDTH * 0.7 + 5, sheet.top + 3.5, view.short(high))
    sheet.write(WIDTH / 2, sheet.top + 15, "log scale; lighter is cheaper", ha="center", color=MUTED)
    sheet.top += 22


def _title(view: View, choices: dict[float, str]) -> str:
    choice = view.choice.id
    others = [price for price, name in choices.items() if name != choice]
    if not others:
        return (
            f"{choice} stays the choice at these prices, with all vendors moving together"
            if len(view.result.vendors) > 1
            else f"{choice} is the choice at every price tried"
        )
    nearest = min(others, key=lambda price: abs(price - 1))
    when = f"At {figure(nearest)} times the quoted unit prices" if nearest else "With no charge for units"
    return f"{when}, the choice is {choices[nearest]}, not {choice}"
