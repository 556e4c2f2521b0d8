"""The ranges, cost factors and prices at which the answer would be another."""

from npvplan.advice.result import Bound
from npvplan.report.figures.sensitivity import assumed, by_swing, flip_point
from npvplan.report.page.blocks import Block, Row, Table, pairs
from npvplan.report.page.material import Material


def sensitivity(view: Material) -> list[Block]:
    charts = view.charts
    factors = [charts.get(f"factors:{name}") for name in view.result.vendors]
    return [_ranges(view), *pairs(charts.get("tornado"), charts.get("winners"), *factors)]


def _ranges(view: Material) -> Table | None:
    if not (ranges := by_swing(view.result)):
        return None
    headers = ["Assumption", "Likely", "Range", "Cost at its low end", "Cost at its high end", "The choice"]
    note = f"Costs are the NPV of {view.choice.id}, which is {view.cash(view.choice.npv_cost)} at the likely values."
    for bound in view.result.bounds:
        if not bound.values and len(ranges) > 1:
            cheapest, dearest = view.cash(bound.low), view.cash(bound.high)
            note += f" With all at their cheaper ends it is {cheapest}, and at their dearer {dearest}."
    note += " Flips are found one range at a time, and the choice may change again further out."
    return Table("", headers, [_range(view, bound) for bound in ranges], note, words=["The choice"])


def _range(view: Material, bound: Bound) -> Row:
    low, likely, high = (assumed(bound.key, value, view.currency) for value in bound.values or ())
    point = flip_point(bound, view.currency)
    flip = f"turns to {bound.flips_to} {point}" if point else "holds"
    return Row(bound.key, [likely, f"{low} to {high}", view.cash(bound.low), view.cash(bound.high), flip])
