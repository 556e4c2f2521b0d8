"""The report's chapter on what the advice does to the decisions, and on the floors and the capacity that bind them."""

from collections.abc import Iterator

from npvplan.advice.floors import FloorCost
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import HtmlTable, LabelledList, PageElement, TableRow, Tag, folded, in_two_columns
from npvplan.report.wording.impact import ImpactWords
from npvplan.report.wording.numbers import figure, percent, records


def decisions_chapter(context: ReportContext) -> list[PageElement]:
    """Gives the rates before and after, the swap set and any limits, with the trade-off between mistakes in a fold."""
    words, limits = ImpactWords(context.result), list(_limits(context))
    return [
        *in_two_columns(_rates_table(context, words), _swaps_table(context, words)),
        LabelledList(limits) if limits else None,
        folded("Misses against false alarms", _cost_factor(context), *context.side_by_side("trade_off")),
    ]


def _rates_table(context: ReportContext, words: ImpactWords) -> HtmlTable | None:
    if not words.rows:
        return None
    if not words.changes_anything:
        rows = [TableRow(row.name, [row.spelt(row.before)]) for row in words.rows]
        return HtmlTable("The decisions stay as they are", ["", "Today"], rows)
    rows = [TableRow(row.name, [row.spelt(row.before), row.spelt(row.after)]) for row in words.rows]
    return HtmlTable("Before and after", ["", "Today", "After"], rows, f"After is {context.name(words.strategy)}.")


def _swaps_table(context: ReportContext, words: ImpactWords) -> HtmlTable | None:
    if not (rows := [TableRow(name, cells) for name, *cells in words.swap_rows]):
        return None
    caption = f"The {context.names.records} whose decision changes"
    return HtmlTable(caption, words.swap_headers, rows, words.swap_set or "", is_crowded=True)


def _limits(context: ReportContext) -> Iterator[tuple[Tag, str]]:
    setting, names = context.result.setting, context.names
    for floor in context.result.floors:
        text = f"At least {percent(floor.level)}. {_floor_cost(context, floor)}"
        yield Tag(f"{floor.floor.capitalize()} floor"), text
    if setting.capacity is not None:
        most = f"at most {records(setting.capacity, names)} a {setting.period}"
        yield Tag("Capacity"), f"You {names.flag} {most}, the most valuable first."


def _floor_cost(context: ReportContext, floor: FloorCost) -> str:
    """Says in a sentence what a floor on precision or recall adds to the cost of the choice."""
    if floor.cost is None or floor.choice_without is None:
        return "No strategy is eligible, so it has no price."
    if abs(floor.cost) <= 1e-9 * abs(context.choice.npv_cost):
        return "It costs nothing."
    without = f"Without it the {context.choice_label} would be {context.name(floor.choice_without)}"
    return f"{without}, which then {context.amounts.change(floor.cost)}."


def _cost_factor(context: ReportContext) -> LabelledList | None:
    """Gives the cost of a miss over that of a false alarm. Where profits are entered as costs, that means nothing."""
    factor = context.result.cost_factor
    if factor is None or not factor.macro or context.amounts.in_profit:
        return None
    text = f"In total, a miss costs {figure(factor.macro)} times a false alarm."
    if factor.micro is not None and figure(factor.micro) != figure(factor.macro):
        text += f" The mean of each {context.names.record}'s own ratio is {figure(factor.micro)}."
    return LabelledList([(Tag("Cost factor"), text)])
