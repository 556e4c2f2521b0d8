"""The report's chapter on the groups and the other parties who bear the cost of mistakes."""

from npvplan.advice.groups import Group
from npvplan.report.figures.groups import before_and_after
from npvplan.report.page.comparison import percent_or
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import HtmlTable, PageElement, Subsection, TableRow
from npvplan.report.wording.numbers import capital, percent, records
from npvplan.scenario import CostForm

_MOST_GROUPS = 12


def groups_chapter(context: ReportContext) -> list[PageElement]:
    """Breaks the cost of mistakes down by each `report_by` column, and by each perspective."""
    columns = dict.fromkeys(group.column for group in context.result.groups)
    subsections = [
        Subsection(f"By {column}", [*context.side_by_side(f"groups:{column}"), _groups_table(context, column)])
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
    note = f"Each pair reads from today to the {context.choice_label}. " if shows_change else ""
    whole = records(round(sum(after.records for _, after in pairs)), context.names)
    note += f"Counts are of the plan's {whole}, lead times aside."
    if len(pairs) > len(rows):
        note += f" The {len(rows)} largest of {len(pairs):,} groups; plan.json has all."
    return HtmlTable("", [column, *cells[0]], rows, note)


def _group_cells(context: ReportContext, before: Group, after: Group, shows_change: bool) -> dict[str, str]:
    """Returns a group's cells by header. With `shows_change`, each reads from the baseline to the choice."""
    shown = [before, after] if shows_change else [after]
    cells = {
        capital(context.names.records): [f"{after.records:,.0f}"],
        context.decisions_label: [context.amounts.npv(group.misprediction) for group in shown],
    }
    if after.mistakes is not None:
        cells["Mistakes"] = [f"{group.mistakes:,.0f}" for group in shown]
    if context.result.setting.form is CostForm.TWO_CLASSES:
        cells["Precision"] = [percent_or(group.precision) for group in shown]
        cells["Recall"] = [percent_or(group.recall) for group in shown]
    if any(context.result.vendors[name].sells != "rows" for name in context.choice.bought):
        cells["Looked up"] = [percent(after.share_bought)]
    return {header: " → ".join(parts) for header, parts in cells.items()}


def _perspectives_table(context: ReportContext) -> HtmlTable:
    result, names = context.result, list(dict.fromkeys([context.baseline.id, context.choice.id]))
    rows = []
    for party, costs in result.perspectives.items():
        preferred = result.perspective_choices[party]
        borne = [context.cash(costs[name]) for name in names]
        rows.append(TableRow(party, [*borne, context.name(preferred), context.cash(costs[preferred])]))
    under = ["Today", f"Under the {context.choice_label}"][: len(names)]
    headers = ["Party", *under, "Would choose", "And bear"]
    return HtmlTable(
        "",
        headers,
        rows,
        "What the same mistakes cost someone else, in today's money. You pay the bills.",
        text_columns=[len(headers) - 2],
    )
