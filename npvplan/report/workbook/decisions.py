"""The Decisions sheet: the rates and the accuracy before and after, and the swap set."""

from npvplan.report.wording.impact import HEADING, ImpactWords
from npvplan.report.workbook.assumptions import currency_note
from npvplan.report.workbook.sheets import CellContent, CellStyle, SheetColumn, SheetWriter
from npvplan.result import Result

NAME = "Decisions"


def applies(result: Result) -> bool:
    """Tells whether the advice changes the decisions in a way that has figures."""
    words = ImpactWords(result)
    return words.changes_anything and bool(words.rows or words.swap_set)


def write(sheet: SheetWriter, result: Result) -> None:
    """Sets the strategy at which the advice ends against today's."""
    words = ImpactWords(result)
    before, after = (result.strategy(one).shown_as for one in (result.setting.baseline, words.strategy))
    sheet.title(HEADING)
    sheet.paragraph(
        f"{currency_note(result.setting)}Before is {before}. After is {after}, at which the advice ends. Nothing here "
        "depends on the discount cell."
    )
    if words.rows:
        sheet.headings(_rate_columns(CellStyle.SHARE))
    for row in words.rows:
        values = ("none" if value is None else value for value in (row.before, row.after))
        sheet.write_row(_rate_columns(CellStyle.SHARE if row.is_share else CellStyle.ACCURACY), [row.name, *values])
    if result.impact is None or not words.swap_set:
        return
    sheet.section("The swap set")
    sheet.paragraph(words.swap_set)
    change, counted, *outcomes, gain = words.swap_headers
    columns = [
        SheetColumn(change, CellStyle.WRAPPED),
        SheetColumn(counted, CellStyle.UNITS),
        *(SheetColumn(heading, CellStyle.SHARE) for heading in outcomes),
        SheetColumn(gain),
    ]
    sheet.headings(columns)
    for swap in result.impact.swaps:
        shares: list[CellContent] = [] if swap.positives is None else [swap.positives / swap.records]
        sheet.write_row(columns, [words.swap_name(swap), swap.records, *shares, swap.saving])


def _rate_columns(style: CellStyle) -> list[SheetColumn]:
    return [SheetColumn("Figure", CellStyle.WRAPPED), SheetColumn("Before", style), SheetColumn("After", style)]
