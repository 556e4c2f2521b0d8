"""Charts of how many rows to buy from a vendor: the paper's Figure 6 and, across cost factors, its Figure 8."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from npvplan.advice.prices import AmountCurve
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_dots, draw_line
from npvplan.report.figures.palette import INK, MUTED, price_colours
from npvplan.report.figures.view import View
from npvplan.report.wording.numbers import figure, joined, percent

_MARKERS = "osD^vPX"
_AMOUNT = "Rows bought for each of your own"


def amounts(view: View, name: str) -> Chart | None:
    """Chart the cost against the amount of rows bought, with a line for each price. The vendor must sell rows."""
    vendor = view.result.vendors[name]
    if not vendor.amounts:
        return None
    quoted = min(vendor.amounts, key=lambda curve: abs(curve.price - vendor.quoted))
    curves = scales.evenly_spaced(vendor.amounts, len(_MARKERS), keep=quoted)
    costs = [cost for curve in curves for cost in curve.npv_costs]
    top = quoted.npv_costs[0] + _headroom(curves, vendor.quoted)
    y = _scale(view, min(costs), top, f"{view.amounts.npv_label}, with {_model(view, quoted)} and no other vendor")
    label = view.names.vendor(name)

    def draw(canvas: Canvas) -> None:
        _legend(canvas, view, name, curves)
        _lines(view, canvas.plot(scales.linear(quoted.amounts, figure, _AMOUNT), y), curves)

    best = f"the best amount of {label} is {figure(quoted.best)} for each of your own"
    price = f"{'a mean of ' if view.terms(name).is_scale else ''}{view.cash(quoted.price)} a {vendor.unit}"
    title = f"At {price}, {best if quoted.best else f'it is best to buy none from {label}'}"
    if quoted.best and not vendor.chosen:
        title += ", on paper only"
    note = "One line for each price."
    if not y.low <= view.amounts.signed(max(costs)) <= y.high:
        note += " The dearest run off the scale."
    return Chart(f"amounts:{name}", title, note + _caution(view, name), draw)


def factors(view: View, name: str) -> Chart | None:
    """Chart the same lines as `amounts`, in a panel for each of up to three cost factors that were swept."""
    vendor, sweep = view.result.vendors[name], view.result.sweep
    swept = sorted({row.cost_factor for row in sweep if row.cost_factor is not None})
    if not vendor.amounts or len(swept) < 2:
        return None
    discount = min({row.discount for row in sweep}, key=lambda rate: (abs(rate - view.result.setting.discount), rate))
    panels = {factor: _curves(view, name, factor, discount) for factor in scales.evenly_spaced(swept, 3)}
    costs = [cost for curves in panels.values() for curve in curves for cost in curve.npv_costs]
    first = vendor.amounts[0]
    top = max(_headroom(curves, vendor.quoted) for curves in panels.values())
    y = _scale(view, min(costs), top, f"{view.amounts.npv_label} against buying none, with {_model(view, first)}")
    label = view.names.vendor(name)

    def draw(canvas: Canvas) -> None:
        _legend(canvas, view, name, panels[swept[0]])
        x, titles = scales.linear(first.amounts, figure, _AMOUNT, 3), [f"Factor {figure(f)}" for f in panels]
        for axes, curves in zip(canvas.panels(x, y, titles, 190), panels.values(), strict=True):
            _lines(view, axes, curves)

    limits = joined(
        f"{_pays(view, vendor.unit, curves)} at factor {figure(factor)}" for factor, curves in panels.items()
    )
    title = f"On paper, {label} pays {limits}"
    if not any(curve.best for curves in panels.values() for curve in curves):
        title = f"Rows from {label} pay at none of these prices and cost factors"
    note = f"Of the prices tried, discounted at {percent(discount)}."
    note += f" {'Above' if view.amounts.in_profit else 'Below'} zero, the rows pay."
    note += " A cost factor is a miss over a false alarm."
    if not y.low <= view.amounts.signed(max(costs)) <= y.high:
        note += " The dearest prices run off the scale."
    return Chart(f"factors:{name}", title, note + _caution(view, name), draw)


def _scale(view: View, lowest_cost: float, highest_cost: float, title: str) -> scales.Scale:
    return scales.cash(map(view.amounts.signed, (lowest_cost, highest_cost)), view.currency, title)


def _model(view: View, curve: AmountCurve) -> str:
    """Name the model that a curve is for, which may be a free rival of one of the scenario's."""
    plain = (line.shown_as for line in view.result.strategies if line.model == curve.model and not line.bought)
    return next(plain, view.names.model(curve.model))


def _curves(view: View, name: str, factor: float, discount: float) -> list[AmountCurve]:
    """Return a curve for each price, measured from buying none, so that distant cost factors can share an axis."""
    vendor = view.result.vendors[name]
    model, sizes = vendor.amounts[0].model, vendor.amounts[0].amounts
    rows = [row for row in view.result.sweep if (row.cost_factor, row.discount) == (factor, discount)]
    found = {(row.strategy, row.price): row.npv_cost for row in rows}
    ids = vendor.amounts[0].strategies
    curves = []
    for multiple in scales.shown_prices({row.price for row in rows}):
        costs = [found[strategy, multiple] - found[ids[0], multiple] for strategy in ids]
        curves.append(AmountCurve(multiple * vendor.quoted, model, sizes, costs, sizes[costs.index(min(costs))]))
    return curves


def _headroom(curves: Sequence[AmountCurve], quote: float) -> float:
    """Return how far the axis reaches above buying none, so that dear prices do not flatten the dips."""
    none, quoted = curves[0].npv_costs[0], min(curves, key=lambda curve: abs(curve.price - quote))
    rises = [cost - none for curve in curves for cost in curve.npv_costs]
    wanted = max(max(curves[0].npv_costs) - none, min(quoted.npv_costs[1:]) - none, -min(rises))
    return min(max(rises), 2 * wanted or max(rises))


def _pays(view: View, unit: str, curves: Sequence[AmountCurve]) -> str:
    highest = max((curve.price for curve in curves if curve.best), default=None)
    return "nothing" if highest is None else f"up to {view.limit(highest)} a {unit}" if highest else "only if free"


def _caution(view: View, name: str) -> str:
    is_safe = view.terms(name).figures.safe is not None
    return "" if is_safe else " No gain is proven at your own costs, so a dip may be luck."


def _legend(canvas: Canvas, view: View, name: str, curves: Sequence[AmountCurve]) -> None:
    terms = view.terms(name)
    quoted, mark = terms.vendor.quoted, " (mean quote)" if terms.is_scale else " (quote)"
    keys = [
        Key(view.cash(curve.price) + (mark if quoted and curve.price == quoted else ""), colour, "-", marker)
        for curve, colour, marker in zip(curves, price_colours(len(curves)), _MARKERS, strict=False)
    ]
    canvas.legend([*keys, Key("best amount", INK, marker="*"), Key("buying none", MUTED, "--", "")])


def _lines(view: View, axes: Axes, curves: Sequence[AmountCurve]) -> None:
    signed = view.amounts.signed
    axes.axhline(signed(curves[0].npv_costs[0]), color=MUTED, ls="--", lw=0.9)
    for curve, colour, marker in zip(curves, price_colours(len(curves)), _MARKERS, strict=False):
        draw_line(axes, curve.amounts, list(map(signed, curve.npv_costs)), colour, marker=marker, ms=4.5, lw=1.2)
    best = [signed(curve.npv_costs[curve.amounts.index(curve.best)]) for curve in curves]
    draw_dots(axes, [curve.best for curve in curves], best, INK, 9, marker="*")
