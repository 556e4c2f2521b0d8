"""The Roadmap sheet: the roadmap's steps, its cash by period, its NPV and its spend by year."""

from dataclasses import dataclass

from npvplan.report.wording.story import dated_steps
from npvplan.report.workbook import cash, years
from npvplan.report.workbook.assumptions import currency_note, write_rate_notice
from npvplan.report.workbook.sheets import CellContent, CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import Result, Roadmap, YearSpend

_IS_ADVICE = "This roadmap is the advice."
_IS_NOT_ADVICE = (
    "This is the best sequence of steps that was found. It is not materially better than the choice, so where the two "
    "differ, follow the steps on the Summary sheet."
)


@dataclass(frozen=True)
class RoadmapRefs:
    """The roadmap's NPV and gain, as cells for the Summary sheet to show."""

    npv: FormulaCell
    gain: FormulaCell


def write(sheet: SheetWriter, result: Result, factors: cash.DiscountTable, baseline_npv: FormulaCell) -> RoadmapRefs:
    """Writes the Roadmap sheet. `baseline_npv` refers to the baseline's NPV on the Comparison sheet."""
    roadmap, setting, signs = result.roadmap, result.setting, factors.signs
    named = SheetColumn("Plan year", CellStyle.GENERAL), SheetColumn("Strategy", CellStyle.WRAPPED)
    columns = [*named, *cash.cash_columns(result)]
    sheet.title("Roadmap")
    sheet.paragraph(_IS_ADVICE if result.verdict.roadmap else _IS_NOT_ADVICE, CellStyle.WRAPPED, bold=True)
    sheet.paragraph(
        f"{currency_note(setting)}The roadmap is priced in the same way as the strategies of the comparison. "
        f"{cash.TIMING_NOTE}"
    )
    write_rate_notice(sheet, setting, "The steps")
    sheet.section("Steps")
    for text in [*dated_steps(roadmap.events, result.setting), *filter(None, [roadmap.note])]:
        sheet.paragraph(text, CellStyle.WRAPPED)
    sheet.section("Cash by period")
    sheet.headings(columns)
    first = sheet.row
    for period, cost in enumerate(roadmap.periods):
        labels = [period // setting.per_year + 1, _strategy_in_use(result, period)]
        sheet.write_row(columns, [*labels, *factors.cells(sheet.row, period, cost)])
    last = sheet.row - 1
    blanks: list[CellContent] = [None] * (len(columns) - 3)
    total = FormulaCell(f"=SUM(O{first}:O{last})", signs.shown(roadmap.npv_cost))
    sheet.write_row(columns, [None, signs.npv_label, *blanks, total], bold=True)
    npv = FormulaCell(f"={sheet.cell_ref('O')}", total.value)
    _write_yearly_spend(sheet, roadmap, first, last)
    return RoadmapRefs(npv, signs.gain(baseline_npv.ref, npv.ref, roadmap.gain))


def _strategy_in_use(result: Result, period: int) -> str | None:
    """Names the strategy that runs in a period, or None after the plan's end."""
    begun = [result.setting.baseline, *(step.strategy for step in result.roadmap.steps if step.period <= period)]
    return result.strategy(begun[-1]).shown_as if period < len(result.setting.periods) else None


def _write_yearly_spend(sheet: SheetWriter, roadmap: Roadmap, first: int, last: int) -> None:
    def summed(*columns: str) -> str:
        return "=" + "+".join(f"SUMIF($A${first}:$A${last},$A{sheet.row},{c}${first}:{c}${last})" for c in columns)

    def parts(year: YearSpend) -> list[CellContent]:
        return [FormulaCell(summed("G", "H"), year.data), FormulaCell(summed("I", "J"), year.model)]

    sheet.section("Spend by plan year, undiscounted")
    years.write(sheet, roadmap.years, parts)
