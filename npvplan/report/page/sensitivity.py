"""The report's chapters on the assumptions, cost factors and prices at which the choice would change."""

from npvplan.advice.ranges import Bound
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import HtmlTable, PageElement, TableRow, folded
from npvplan.report.wording.keys import key_name, key_value
from npvplan.report.wording.numbers import capital
from npvplan.report.wording.ranges import by_swing, flips_of


def ranges_chapter(context: ReportContext) -> list[PageElement]:
    """Shows how far each range in the scenario moves the NPV, and where another strategy becomes the choice."""
    charts = context.side_by_side("tornado", "gain_distribution")
    if table := _ranges_table(context):
        return [table, folded("The ranges and the chance of a gain, in figures", *charts)]
    return []


def sweep_chapter(context: ReportContext) -> list[PageElement]:
    """Shows the strategies at other prices, cost factors and discount rates."""
    with_signal = [name for name in context.tested_vendors if context.shows_signal(name)]
    heatmap = ["heatmap"] if with_signal else []
    return context.side_by_side(*heatmap, "winners", *(f"factors:{name}" for name in with_signal))


def _ranges_table(context: ReportContext) -> HtmlTable | None:
    if not (ranges := by_swing(context.result.bounds)):
        return None
    label, npv, npv_label = context.choice_label, context.amounts.npv, context.amounts.npv_label
    headers = ["Assumption", "Likely", "Range", f"{npv_label} at its ends", f"The {label}"]
    note = f"One range moves at a time. The {label} has an NPV of {npv(context.choice.npv_cost)} at the likely values."
    for bound in context.result.bounds:
        if not bound.values and len(ranges) > 1:
            note += f" With all at their better ends it is {npv(bound.low)}, and at their worse {npv(bound.high)}."
            if bound.choice_at_low and bound.choice_at_high:
                first, second = context.name(bound.choice_at_low), context.name(bound.choice_at_high)
                if {first, second} != {context.choice.shown_as}:
                    note += f" In the first case, the {label} is {first}. In the second, it is {second}."
    return HtmlTable("", headers, [_range_row(context, bound) for bound in ranges], note, text_columns=[4])


def _range_row(context: ReportContext, bound: Bound) -> TableRow:
    names, npv = context.names, context.amounts.npv
    low, likely, high = (key_value(bound.key, value, names, context.currency) for value in bound.values or ())
    flips = [f"{flip.point}: {context.name(flip.choice)}" for flip in flips_of(bound, context.result.setting)]
    ends = "no change" if bound.low == bound.high else f"{npv(bound.low)} to {npv(bound.high)}"
    cells = [likely, f"{low} to {high}", ends, "; ".join(flips) or "holds"]
    return TableRow(capital(key_name(bound.key, names)), cells)
