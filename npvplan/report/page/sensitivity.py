"""The report's chapter on the assumptions, cost factors and prices at which the choice would change."""

from npvplan.advice.ranges import Bound
from npvplan.report.figures.sensitivity import assumed, by_swing, flip_point
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import HtmlTable, PageElement, TableRow, in_two_columns


def sensitivity_chapter(context: ReportContext) -> list[PageElement]:
    """Shows how far each range in the scenario moves the cost, and where another strategy becomes the choice."""
    charts = context.charts
    factor_charts = [charts.get(f"factors:{name}") for name in context.result.vendors]
    return [_ranges_table(context), *in_two_columns(charts.get("tornado"), charts.get("winners"), *factor_charts)]


def _ranges_table(context: ReportContext) -> HtmlTable | None:
    if not (ranges := by_swing(context.result)):
        return None
    headers = ["Assumption", "Likely", "Range", "Cost at its low end", "Cost at its high end", "The choice"]
    choice = context.choice
    note = f"Costs are the NPV of {choice.id}, which is {context.cash(choice.npv_cost)} at the likely values."
    for bound in context.result.bounds:
        if not bound.values and len(ranges) > 1:
            cheapest, dearest = context.cash(bound.low), context.cash(bound.high)
            note += f" With all at their cheaper ends it is {cheapest}, and at their dearer {dearest}."
    note += " Flips are found one range at a time, and the choice may change again further out."
    return HtmlTable("", headers, [_range_row(context, bound) for bound in ranges], note, text_columns=[5])


def _range_row(context: ReportContext, bound: Bound) -> TableRow:
    low, likely, high = (assumed(bound.key, value, context.currency) for value in bound.values or ())
    point = flip_point(bound, context.currency)
    flip = f"turns to {bound.flips_to} {point}" if point else "holds"
    return TableRow(bound.key, [likely, f"{low} to {high}", context.cash(bound.low), context.cash(bound.high), flip])
