"""The report's chapters on misses against false alarms, and on the groups and other parties who bear their cost."""

from collections.abc import Iterator

from npvplan.advice.floors import FloorCost
from npvplan.advice.groups import Group
from npvplan.report.figures.groups import before_and_after
from npvplan.report.page.comparison import percent_or
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import HtmlTable, LabelledList, PageElement, Subsection, TableRow, Tag, in_two_columns
from npvplan.report.wording.numbers import count, figure, percent
from npvplan.scenario import CostForm

_MOST_GROUPS = 12


def trade_off_chapter(context: ReportContext) -> list[PageElement]:
    """Gives the cost factor, any floors and capacity, and the chart of precision against recall."""
    items = list(_trade_off_items(context))
    return [LabelledList(items) if items else None, *in_two_columns(context.charts.get("trade_off"))]


def _trade_off_items(context: ReportContext) -> Iterator[tuple[Tag, str]]:
    result, setting = context.result, context.result.setting
    if (factor := result.cost_factor) and factor.macro is not None:
        micro = "undefined" if factor.micro is None else figure(factor.micro)
        differs = f"That is in total (macro); the mean of each record's own ratio (micro) is {micro}."
        text = "That holds in total (macro) and on average (micro)." if micro == figure(factor.macro) else differs
        yield Tag("Cost factor"), f"A miss costs {figure(factor.macro)} times a false alarm. {text}"
    for floor in result.floors:
        yield (
            Tag(f"{floor.floor.capitalize()} floor"),
            f"At least {percent(floor.level)}. {_floor_cost(context, floor)}",
        )
    if setting.capacity is not None:
        yield Tag("Capacity"), f"At most {count(setting.capacity, 'flag')} a {setting.period}, the most valuable first."


def _floor_cost(context: ReportContext, floor: FloorCost) -> str:
    """Says in a sentence what a floor on precision or recall adds to the cost of the choice."""
    if floor.cost is None:
        return "No strategy is eligible, so it has no price."
    if abs(floor.cost) <= 1e-9 * abs(context.choice.npv_cost):
        return "It costs nothing."
    change = f"{context.cash(abs(floor.cost))} {'less' if floor.cost > 0 else 'more'}"
    return f"Without it the choice would be {floor.choice_without}, and cost {change}."


def groups_chapter(context: ReportContext) -> list[PageElement]:
    """Breaks the cost of mistakes down by each `report_by` column, and by each perspective."""
    columns = dict.fromkeys(group.column for group in context.result.groups)
    subsections = [
        Subsection(
            f"By {column}", [*in_two_columns(context.charts[f"groups:{column}"]), _groups_table(context, column)]
        )
        for column in columns
    ]
    return [
        *subsections,
        Subsection("Other parties", [_perspectives_table(context)]) if context.result.perspectives else None,
    ]


def _groups_table(context: ReportContext, column: str) -> HtmlTable:
    pairs = before_and_after(context.result, column)
    shows_change = context.choice is not context.baseline
    cells = [_group_cells(context, before, after, shows_change) for before, after in pairs[:_MOST_GROUPS]]
    rows = [TableRow(pair[0].value, list(row.values())) for pair, row in zip(pairs, cells, strict=False)]
    note = f"Each pair reads from {context.baseline.id} to {context.choice.id}. " if shows_change else ""
    note += "Counts are over the whole plan, lead times aside."
    if len(pairs) > len(rows):
        note += f" The {len(rows)} dearest of {len(pairs):,} groups; plan.json has all."
    return HtmlTable("", [column, *cells[0]], rows, note)


def _group_cells(context: ReportContext, before: Group, after: Group, shows_change: bool) -> dict[str, str]:
    """Returns a group's cells by header. With `shows_change`, each reads from the baseline to the choice."""
    shown = [before, after] if shows_change else [after]
    cells = {"Records": [f"{after.records:,.0f}"], "Cost of mistakes": [context.cash(g.misprediction) for g in shown]}
    if after.mistakes is not None:
        cells["Mistakes"] = [f"{group.mistakes:,.0f}" for group in shown]
    if context.result.setting.form is CostForm.TWO_CLASSES:
        cells["Precision"] = [percent_or(group.precision, "no flags") for group in shown]
        cells["Recall"] = [percent_or(group.recall, "no positives") for group in shown]
    if any(context.result.vendors[name].sells != "rows" for name in context.choice.bought):
        cells["Looked up"] = [percent(after.share_bought)]
    return {header: " → ".join(parts) for header, parts in cells.items()}


def _perspectives_table(context: ReportContext) -> HtmlTable:
    result, names = context.result, list(dict.fromkeys([context.baseline.id, context.choice.id]))
    rows = []
    for party, costs in result.perspectives.items():
        preferred = result.perspective_choices[party]
        rows.append(
            TableRow(party, [*(context.cash(costs[name]) for name in names), preferred, context.cash(costs[preferred])])
        )
    headers = ["Party", *(f"Under {name}" for name in names), "Would choose", "And bear"]
    return HtmlTable(
        "",
        headers,
        rows,
        "What the same mistakes cost someone else, in today's money. You pay the bills.",
        text_columns=[len(headers) - 2],
    )
