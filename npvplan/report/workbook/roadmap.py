"""The Roadmap sheet: the roadmap's steps, its cash by period, its NPV and its spend by year."""

from dataclasses import dataclass

from npvplan.report.wording.story import dated_steps
from npvplan.report.workbook import cash
from npvplan.report.workbook.assumptions import currency_note, write_rate_notice
from npvplan.report.workbook.sheets import CellContent, CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import Result, Roadmap, Setting

_COLUMNS = [SheetColumn("Plan year", CellStyle.GENERAL), SheetColumn("Strategy", CellStyle.TEXT), *cash.COLUMNS]
_YEAR_COLUMNS = [SheetColumn("Plan year", CellStyle.GENERAL), *map(SheetColumn, ("Data", "Model", "Spend", "Budget"))]


@dataclass(frozen=True)
class RoadmapRefs:
    """The roadmap's NPV and gain, as cells for the Summary sheet to show."""

    npv: FormulaCell
    gain: FormulaCell


def write(sheet: SheetWriter, result: Result, factors: cash.DiscountTable, baseline_npv: FormulaCell) -> RoadmapRefs:
    """Writes the Roadmap sheet. `baseline_npv` refers to the baseline's NPV on the Comparison sheet."""
    roadmap, setting = result.roadmap, result.setting
    sheet.title("Roadmap")
    sheet.paragraph(
        f"{currency_note(setting)}The roadmap is priced in the same way as the strategies of the comparison. "
        f"{cash.TIMING_NOTE}"
    )
    write_rate_notice(sheet, setting, "The steps")
    sheet.section("Steps")
    for text in [*dated_steps(roadmap.events, result.setting), *filter(None, [roadmap.note])]:
        sheet.paragraph(text, CellStyle.WRAPPED)
    sheet.section("Cash by period")
    sheet.headings(_COLUMNS)
    first = sheet.row
    for period, cost in enumerate(roadmap.periods):
        labels = [period // setting.per_year + 1, _strategy_in_use(roadmap, setting, period)]
        sheet.write_row(_COLUMNS, [*labels, *factors.cells(sheet.row, period, cost)])
    last = sheet.row - 1
    blanks: list[CellContent] = [None] * (len(_COLUMNS) - 3)
    sheet.write_row(
        _COLUMNS, [None, "NPV of costs", *blanks, FormulaCell(f"=SUM(O{first}:O{last})", roadmap.npv_cost)], bold=True
    )
    npv = FormulaCell(f"={sheet.cell_ref('O')}", roadmap.npv_cost)
    _write_yearly_spend(sheet, roadmap, first, last)
    gain = FormulaCell(f"{baseline_npv.formula}-{npv.formula.removeprefix('=')}", roadmap.gain)
    return RoadmapRefs(npv, gain)


def _strategy_in_use(roadmap: Roadmap, setting: Setting, period: int) -> str | None:
    """Returns the id of the strategy that runs in a period, or None after the plan's end."""
    begun = [step.strategy for step in roadmap.steps if step.period <= period]
    return (begun[-1] if begun else setting.baseline) if period < len(setting.periods) else None


def _write_yearly_spend(sheet: SheetWriter, roadmap: Roadmap, first: int, last: int) -> None:
    def summed(*columns: str) -> str:
        return "=" + "+".join(f"SUMIF($A${first}:$A${last},$A{sheet.row},{c}${first}:{c}${last})" for c in columns)

    sheet.section("Spend by plan year, undiscounted")
    sheet.headings(_YEAR_COLUMNS)
    for year in roadmap.years:
        spend = FormulaCell(f"=B{sheet.row}+C{sheet.row}", year.total)
        parts = FormulaCell(summed("G", "H"), year.data), FormulaCell(summed("I", "J"), year.model)
        sheet.write_row(_YEAR_COLUMNS, [year.year + 1, *parts, spend, "none" if year.budget is None else year.budget])
