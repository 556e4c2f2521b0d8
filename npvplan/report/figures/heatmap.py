"""The chart of each strategy's cost at each price, and of where it beats the baseline: the paper's Figure 3."""

import math
from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import AsinhNorm, LogNorm, Normalize
from matplotlib.patches import Rectangle

from npvplan.advice.sensitivity import SweepRow
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import Cells, draw_grid
from npvplan.report.figures.palette import HEAT, INK
from npvplan.report.figures.view import View
from npvplan.report.wording.advice import PASSED_OVER
from npvplan.report.wording.numbers import figure, money

_MOST = 14


def heatmap(view: View) -> Chart | None:
    """Chart the cost of the leading strategies at multiples of the quoted prices. It needs a vendor."""
    result = view.result
    prices = scales.shown_prices({row.price for row in result.by_price.rows})
    if not view.tested_vendors or len(prices) < 2:
        return None
    choices = {winner.price: winner.choice for winner in result.by_price.winners}
    lines = view.leading(_MOST, *choices.values(), *(vendor.best for vendor in view.tested_vendors.values()))
    found = {(row.strategy, row.price): row for row in result.by_price.rows}
    table = [[found[line.id, price] for price in prices] for line in lines]
    table.sort(key=lambda rows: -sum(row.feasible for row in rows))
    names, costs = [rows[0].strategy for rows in table], [row.npv_cost for rows in table for row in rows]
    values = [[row.npv_cost for row in rows] for rows in table]
    low, own = min(costs), view.baseline.npv_cost
    # One hopeless row must not flatten the shades of the rest.
    high = min(max(costs), own + 2 * (own - low)) if low < own else max(costs)
    amounts = view.amounts

    def short(cost: float, currency: str = "") -> str:
        return money(amounts.rounded(amounts.signed(cost)), currency, short=True)

    cells = Cells([list(map(short, row)) for row in values], values, HEAT, shading(low, high))
    edges = list(_boundary(table))

    def draw(canvas: Canvas) -> None:
        if edges:
            canvas.legend([Key("feasibility line: the lighter side beats carrying on", INK, "--", "")])
        axes = draw_grid(canvas, list(map(view.name, names)), prices, cells)
        _mark(axes, edges, [(column, names.index(choices[price])) for column, price in enumerate(prices)])
        worst = short(high, view.currency) + (" or worse" if high < max(costs) else "")
        canvas.colour_bar(axes, HEAT, (short(low, view.currency), worst), "log scale; lighter is better")

    total = len(result.strategies)
    unit = f" in {view.currency}" if view.currency else ""
    note = (
        f"{amounts.npv_label}{unit}, with every vendor's unit prices scaled together and fixed fees as quoted. "
        f"A box marks the {view.choice_label} at each price. A better cell is not eligible, {PASSED_OVER}."
    )
    if total > len(lines):
        note += f" {len(lines)} of {total:,} strategies."
    return Chart("heatmap", _title(view, choices), note, draw)


def shading(low: float, high: float) -> Normalize:
    """Return a logarithmic colour scale for costs. If they reach zero or less, it is linear close to zero."""
    if math.isclose(low, high):
        return Normalize(low, low + abs(low) + 1)
    return LogNorm(low, high) if low > 0 else AsinhNorm(max(-low, high) / 100, low, high)


def _boundary(table: list[list[SweepRow]]) -> Iterator[list[tuple[int, int]]]:
    """Yield the edges between cells that beat the baseline and cells that do not."""
    for y, rows in enumerate(table):
        for x, row in enumerate(rows):
            if x and row.feasible != rows[x - 1].feasible:
                yield [(x, y), (x, y + 1)]
            if y and row.feasible != table[y - 1][x].feasible:
                yield [(x, y), (x + 1, y)]


def _mark(axes: Axes, edges: list[list[tuple[int, int]]], boxes: list[tuple[int, int]]) -> None:
    for x, y in boxes:
        for colour, thickness in (("white", 2.8), (INK, 1.3)):
            axes.add_patch(Rectangle((x, y), 1, 1, fill=False, ec=colour, lw=thickness, clip_on=False, in_layout=False))
    axes.add_collection(LineCollection(edges, colors="white", lw=3, capstyle="projecting"))
    axes.add_collection(LineCollection(edges, colors=INK, lw=1.4, linestyles=[(0, (2.5, 1.5))]))


def _title(view: View, choices: dict[float, str]) -> str:
    choice, label = view.choice.id, view.choice_label
    others = [price for price, name in choices.items() if name != choice]
    if not others:
        return (
            f"The {label} holds at these prices, with all vendors moving together"
            if len(view.tested_vendors) > 1
            else f"The {label} holds at every price tried"
        )
    if others == [0]:
        return f"The {label} holds at every price tried above zero"
    nearest = min(filter(None, others), key=lambda price: abs(price - 1))
    return f"At {figure(nearest)} times the quoted unit prices, the {label} becomes {view.name(choices[nearest])}"
