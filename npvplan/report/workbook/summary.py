"""The Summary sheet: the verdict, the headline figures, and whether the workbook agrees with npvplan."""

from npvplan.report.wording.story import Story
from npvplan.report.workbook.assumptions import RATE_IS_UNCHANGED, currency_note, rate_text, write_rate_notice
from npvplan.report.workbook.comparison import ComparisonRefs
from npvplan.report.workbook.roadmap import RoadmapRefs
from npvplan.report.workbook.sheets import CellStyle, FixedCell, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import Result

_AGREES = "Every live NPV equals npvplan's."


def write(sheet: SheetWriter, result: Result, comparison: ComparisonRefs, roadmap: RoadmapRefs) -> None:
    """Writes the Summary sheet. It comes first in the workbook, but is written last as it refers to the others."""
    setting, story = result.setting, Story.of(result.setting, result.verdict, result.strategies, result.vendors)
    sheet.title(setting.title)
    write_rate_notice(sheet, setting, "The verdict and grey figures")
    sheet.section(f"The verdict, at {rate_text(setting)}")
    for index, text in enumerate(story.sentences):
        sheet.paragraph(text, CellStyle.WRAPPED, bold=index == 0)
    sheet.section("At the rate in the discount cell, on the Assumptions sheet")
    _write_headline_figures(sheet, result, comparison, roadmap)
    sheet.paragraph(currency_note(setting) + "The IRR, the payback and undiscounted cash do not depend on the rate.")
    sheet.paragraph(_agreement_check(result, comparison))
    if result.audit:
        sheet.section("Audit")
    for finding in result.audit:
        sheet.paragraph(finding.message, CellStyle.WRAPPED if finding.alarm else CellStyle.NOTE)
    if setting.notes:
        sheet.section("Notes")
        sheet.paragraph(setting.notes)


def _write_headline_figures(
    sheet: SheetWriter, result: Result, comparison: ComparisonRefs, roadmap: RoadmapRefs
) -> None:
    choice, baseline, label = result.verdict.choice, result.setting.baseline, SheetColumn("", CellStyle.WRAPPED)
    sheet.write_row(
        [label, SheetColumn("", CellStyle.RATE)],
        ["Discount rate", FormulaCell("=discount_rate", result.setting.discount)],
    )
    columns = [label, SheetColumn("")]
    sheet.write_row(columns, [f"NPV of costs, the baseline: {baseline}", comparison.npv[baseline]])
    sheet.write_row(columns, [f"NPV of costs, the choice: {choice}", comparison.npv[choice]])
    sheet.write_row(columns, ["Gain of the choice", comparison.gain[choice]], bold=True)
    sheet.write_row(columns, ["90% interval of that gain: low", FixedCell(result.verdict.interval[0])])
    sheet.write_row(columns, ["90% interval of that gain: high", FixedCell(result.verdict.interval[1])])
    sheet.write_row(columns, ["NPV of costs, the roadmap", roadmap.npv])
    sheet.write_row(columns, ["Gain of the roadmap", roadmap.gain])


def _agreement_check(result: Result, comparison: ComparisonRefs) -> FormulaCell:
    """Returns a formula that says whether the workbook's NPVs still equal those that npvplan computed."""
    tolerance = max(0.01, 1e-9 * max(abs(strategy.npv_cost) for strategy in result.strategies))
    largest = f"MAX(MAX({comparison.differences}),-MIN({comparison.differences}))"
    checked = f'IF({largest}<={tolerance:.2f},"{_AGREES}","The NPVs differ from npvplan\'s: a cell has been edited.")'
    return FormulaCell(
        f'=IF({RATE_IS_UNCHANGED},{checked},"For the verdict at this rate, run npvplan with it.")', _AGREES
    )
