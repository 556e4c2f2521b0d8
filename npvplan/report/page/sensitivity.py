"""The report's chapter on the assumptions, cost factors and prices at which the choice would change."""

from npvplan.advice.ranges import Bound
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import HtmlTable, PageElement, TableRow, in_two_columns
from npvplan.report.wording.keys import key_value
from npvplan.report.wording.numbers import count
from npvplan.report.wording.ranges import by_swing, flips_of


def sensitivity_chapter(context: ReportContext) -> list[PageElement]:
    """Shows how far each range in the scenario moves the cost, and where another strategy becomes the choice."""
    charts = context.charts
    factor_charts = [charts.get(f"factors:{name}") for name in context.result.vendors]
    figures = in_two_columns(charts.get("tornado"), charts.get("winners"), *factor_charts)
    return [_ranges_table(context), _flips_table(context), *figures]


def _ranges_table(context: ReportContext) -> HtmlTable | None:
    if not (ranges := by_swing(context.result.bounds)):
        return None
    label = context.choice_label
    headers = ["Assumption", "Likely", "Range", "Cost at its low end", "Cost at its high end", f"The {label}"]
    choice = context.choice
    note = f"Costs are the NPV of {choice.id}, which is {context.cash(choice.npv_cost)} at the likely values."
    for bound in context.result.bounds:
        if not bound.values and len(ranges) > 1:
            cheapest, dearest = context.cash(bound.low), context.cash(bound.high)
            note += f" With all at their cheaper ends it is {cheapest}, and at their dearer {dearest}."
            if bound.choice_at_low:
                note += (
                    f" The {label} is {bound.choice_at_low} in the first case and {bound.choice_at_high} in the second."
                )
    return HtmlTable("", headers, [_range_row(context, bound) for bound in ranges], note, text_columns=[5])


def _range_row(context: ReportContext, bound: Bound) -> TableRow:
    low, likely, high = (
        key_value(bound.key, value, context.result.setting.names, context.currency) for value in bound.values or ()
    )
    flips = len(flips_of(bound, context.result.setting))
    cells = [likely, f"{low} to {high}", context.cash(bound.low), context.cash(bound.high)]
    return TableRow(bound.key, [*cells, count(flips, "flip") if flips else "holds"])


def _flips_table(context: ReportContext) -> HtmlTable | None:
    """Gives every flip of each range that has one, and the choice at both its ends."""
    rows = [
        TableRow(
            bound.key,
            [
                bound.choice_at_low or "not known",
                "; ".join(f"to {flip.choice} {flip.point}" for flip in flips),
                bound.choice_at_high or "not known",
            ],
        )
        for bound in by_swing(context.result.bounds)
        if (flips := flips_of(bound, context.result.setting))
    ]
    headers = ["Assumption", "At its low end", "Flips", "At its high end"]
    note = f"One range moves at a time, outwards from {context.choice.id} at its likely value."
    return HtmlTable(f"Where the {context.choice_label} changes", headers, rows, note, [1, 2, 3]) if rows else None
