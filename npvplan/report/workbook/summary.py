"""The Summary sheet: the verdict, its steps, spending and bridge, and whether the formulas agree with npvplan."""

from npvplan.report.wording.advice import advised, choice_label
from npvplan.report.wording.story import Story, dated_steps
from npvplan.report.wording.strategies import irr_text, periods_to_pay_back, shown_irr
from npvplan.report.workbook import bridge, years
from npvplan.report.workbook.assumptions import RATE_IS_UNCHANGED, currency_note, rate_text, write_rate_notice
from npvplan.report.workbook.comparison import ComparisonRefs
from npvplan.report.workbook.roadmap import RoadmapRefs
from npvplan.report.workbook.sheets import CellContent, CellStyle, FixedCell, FormulaCell, SheetColumn, SheetWriter
from npvplan.report.workbook.signs import Signs
from npvplan.result import Result

_AGREES = "Every live NPV equals npvplan's."
_LABEL = SheetColumn("", CellStyle.WRAPPED)


def write(sheet: SheetWriter, result: Result, comparison: ComparisonRefs, roadmap: RoadmapRefs) -> None:
    """Writes the Summary sheet. It comes first in the workbook, but is written last as it refers to the others."""
    setting, story = result.setting, Story.of_result(result)
    sheet.title(setting.title)
    write_rate_notice(sheet, setting, "The verdict and grey figures")
    sheet.section(f"The verdict, at {rate_text(setting)}")
    for index, text in enumerate(story.sentences):
        sheet.paragraph(text, CellStyle.WRAPPED, bold=index == 0)
    _write_list(sheet, "What to do, and when", dated_steps(result.verdict.steps, setting))
    _write_list(sheet, "The other vendors" if story.prices or story.trials else "The vendors", story.refusals)
    if any(year.total for year in result.verdict.years):
        sheet.section("What the advice spends, undiscounted")
        years.write(sheet, result.verdict.years, lambda year: [year.data, year.model])
    bridge.write(sheet, result, comparison, roadmap)
    sheet.section("At the rate in the discount cell, on the Assumptions sheet")
    _write_headline_figures(sheet, result, comparison, roadmap)
    sheet.paragraph(currency_note(setting) + "The IRR, the payback and undiscounted cash do not depend on the rate.")
    sheet.paragraph(_agreement_check(result, comparison))
    _write_spending(sheet, result)
    if result.audit:
        sheet.section("Audit")
    for finding in result.audit:
        sheet.paragraph(finding.message, CellStyle.WRAPPED if finding.alarm else CellStyle.NOTE)
    if setting.notes:
        sheet.section("Notes")
        sheet.paragraph(setting.notes)


def _write_list(sheet: SheetWriter, heading: str, texts: list[str]) -> None:
    if texts:
        sheet.section(heading)
    for text in texts:
        sheet.paragraph(text, CellStyle.WRAPPED)


def _write_headline_figures(
    sheet: SheetWriter, result: Result, comparison: ComparisonRefs, roadmap: RoadmapRefs
) -> None:
    verdict, choice, baseline = result.verdict, result.verdict.choice, result.setting.baseline
    sheet.write_row(
        [_LABEL, SheetColumn("", CellStyle.RATE)],
        ["Discount rate", FormulaCell("=discount_rate", result.setting.discount)],
    )
    columns, npv = [_LABEL, SheetColumn("")], Signs.of(result).npv_label
    sheet.write_row(columns, [f"{npv}, the baseline: {result.strategy(baseline).shown_as}", comparison.npv[baseline]])
    name = choice_label(verdict)
    sheet.write_row(columns, [f"{npv}, the {name}: {result.strategy(choice).shown_as}", comparison.npv[choice]])
    sheet.write_row(columns, [f"Gain of the {name}", comparison.gain[choice]], bold=not verdict.roadmap)
    sheet.write_row(columns, [f"{npv}, the roadmap", roadmap.npv])
    sheet.write_row(columns, ["Gain of the roadmap", roadmap.gain], bold=bool(verdict.roadmap))
    for end, amount in zip(("low", "high"), advised(verdict).interval, strict=True):
        sheet.write_row(columns, [f"90% interval of the gain in bold: {end}", FixedCell(amount)])


def _write_spending(sheet: SheetWriter, result: Result) -> None:
    """Writes what the advice pays for beyond the best free option, and what that brings."""
    setting, verdict = result.setting, result.verdict
    if (spending := verdict.spending) is None:
        return
    sheet.section("What the new spending buys")
    sheet.paragraph(f"It is set against the best free option: {result.strategy(spending.against).shown_as}.")
    rows: list[tuple[str, CellStyle, CellContent]] = [
        ("Gain of the free changes", CellStyle.MONEY, FixedCell(spending.free_gain)),
        ("Spending, PV", CellStyle.MONEY, FixedCell(spending.cost)),
        ("Gain of the spending, net", CellStyle.MONEY, FixedCell(spending.gain)),
        ("Chance that it pays", CellStyle.CHANCE, FixedCell(verdict.p_gain)),
        (
            "Its IRR, a year",
            CellStyle.SHARE,
            shown_irr(spending, setting.discount) or irr_text(spending, setting.discount),
        ),
        (f"Its payback within, {setting.period}s", CellStyle.GENERAL, periods_to_pay_back(spending) or "none"),
        ("The least difference that matters", CellStyle.MONEY, FixedCell(verdict.material)),
    ]
    for label, style, value in rows:
        sheet.write_row([_LABEL, SheetColumn("", style)], [label, value])


def _agreement_check(result: Result, comparison: ComparisonRefs) -> FormulaCell:
    """Returns a formula that says whether the workbook's NPVs still equal those that npvplan computed."""
    tolerance = max(0.01, 1e-9 * max(abs(strategy.npv_cost) for strategy in result.strategies))
    largest = f"MAX(MAX({comparison.differences}),-MIN({comparison.differences}))"
    checked = f'IF({largest}<={tolerance:.2f},"{_AGREES}","The NPVs differ from npvplan\'s: a cell has been edited.")'
    return FormulaCell(
        f'=IF({RATE_IS_UNCHANGED},{checked},"For the verdict at this rate, run npvplan with it.")', _AGREES
    )
