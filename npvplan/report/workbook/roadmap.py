"""The roadmap's steps, its cash, and its NPV."""

from dataclasses import dataclass

from npvplan.advice.result import Result, Roadmap, Setting
from npvplan.report.story import dated_steps
from npvplan.report.workbook import cash
from npvplan.report.workbook.assumptions import rate_notice, unit
from npvplan.report.workbook.sheets import Cell, Column, Fixed, Live, Sheet

_COLUMNS = [Column("Plan year", "number"), Column("Strategy", "text"), *cash.COLUMNS]
_YEARS = [Column("Plan year", "number"), *map(Column, ("Data", "Model", "Spend", "Budget"))]


@dataclass(frozen=True)
class Route:
    npv: Live
    gain: Live | Fixed


def write(sheet: Sheet, result: Result, factors: cash.Factors, baseline: Live) -> Route:
    roadmap, setting = result.roadmap, result.setting
    sheet.title("Roadmap")
    sheet.paragraph(
        f"{unit(setting)}The roadmap uses each strategy's mean cost per record, so it can differ from the comparison "
        f"where that follows single batches. {cash.TIMING_NOTE}"
    )
    rate_notice(sheet, setting, "The steps")
    sheet.section("Steps")
    for text in [*dated_steps(roadmap), *filter(None, [roadmap.note])]:
        sheet.paragraph(text, "prose")
    sheet.section("Cash by period")
    sheet.headings(_COLUMNS)
    first = sheet.row
    for period, cost in enumerate(roadmap.periods):
        whose = [period // setting.per_year + 1, _deciding(roadmap, setting, period)]
        sheet.line(_COLUMNS, [*whose, *factors.cells(sheet.row, period, cost)])
    last = sheet.row - 1
    blanks: list[Cell] = [None] * (len(_COLUMNS) - 3)
    sheet.line(_COLUMNS, [None, "NPV of costs", *blanks, Live(f"=SUM(O{first}:O{last})", roadmap.npv_cost)], bold=True)
    npv = Live(f"={sheet.cell('O')}", roadmap.npv_cost)
    _years(sheet, roadmap, first, last)
    # Without a projection, the roadmap's gain is over the baseline at its mean, which no sheet lists.
    gain = Live(f"{baseline.formula}-{npv.formula[1:]}", roadmap.gain) if setting.projected else Fixed(roadmap.gain)
    return Route(npv, gain)


def _deciding(roadmap: Roadmap, setting: Setting, period: int) -> str | None:
    begun = [step.strategy for step in roadmap.steps if step.period <= period]
    return (begun[-1] if begun else setting.baseline) if period < len(setting.periods) else None


def _years(sheet: Sheet, roadmap: Roadmap, first: int, last: int) -> None:
    def summed(*columns: str) -> str:
        return "=" + "+".join(f"SUMIF($A${first}:$A${last},$A{sheet.row},{c}${first}:{c}${last})" for c in columns)

    sheet.section("Spend by plan year, undiscounted")
    sheet.headings(_YEARS)
    for year in roadmap.years:
        spend = Live(f"=B{sheet.row}+C{sheet.row}", year.total)
        parts = Live(summed("G", "H"), year.data), Live(summed("I", "J"), year.model)
        sheet.line(_YEARS, [year.year + 1, *parts, spend, "none" if year.budget is None else year.budget])
