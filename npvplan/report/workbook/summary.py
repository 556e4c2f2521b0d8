"""The Summary sheet: the verdict, the headline figures, and whether the workbook agrees with npvplan."""

from npvplan.report.wording.advice import advised, choice_label, step_name
from npvplan.report.wording.story import Story
from npvplan.report.wording.strategies import irr_text, periods_to_pay_back, shown_irr
from npvplan.report.workbook.assumptions import RATE_IS_UNCHANGED, currency_note, rate_text, write_rate_notice
from npvplan.report.workbook.comparison import ComparisonRefs
from npvplan.report.workbook.roadmap import RoadmapRefs
from npvplan.report.workbook.sheets import CellContent, CellStyle, FixedCell, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import Result, Verdict

_AGREES = "Every live NPV equals npvplan's."
_LABEL = SheetColumn("", CellStyle.WRAPPED)
_BRIDGE_COLUMNS = [
    SheetColumn("Step", CellStyle.WRAPPED),
    *(SheetColumn(heading, fixed=True) for heading in ("Gain, net", "90% interval: low", "90% interval: high")),
]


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
    _write_spending(sheet, result)
    _write_bridge(sheet, result.verdict)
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
    verdict, choice, baseline = result.verdict, result.verdict.choice, result.setting.baseline
    sheet.write_row(
        [_LABEL, SheetColumn("", CellStyle.RATE)],
        ["Discount rate", FormulaCell("=discount_rate", result.setting.discount)],
    )
    columns = [_LABEL, SheetColumn("")]
    sheet.write_row(columns, [f"NPV of costs, the baseline: {baseline}", comparison.npv[baseline]])
    name = choice_label(verdict)
    sheet.write_row(columns, [f"NPV of costs, the {name}: {choice}", comparison.npv[choice]])
    sheet.write_row(columns, [f"Gain of the {name}", comparison.gain[choice]], bold=not verdict.roadmap)
    sheet.write_row(columns, ["NPV of costs, the roadmap", roadmap.npv])
    sheet.write_row(columns, ["Gain of the roadmap", roadmap.gain], bold=bool(verdict.roadmap))
    for end, amount in zip(("low", "high"), advised(verdict).interval, strict=True):
        sheet.write_row(columns, [f"90% interval of the gain in bold: {end}", FixedCell(amount)])


def _write_spending(sheet: SheetWriter, result: Result) -> None:
    """Writes what the advice pays for beyond the best free option, and what that brings."""
    setting, verdict = result.setting, result.verdict
    if (spending := verdict.spending) is None:
        return
    sheet.section(f"The spending, against {spending.against}, the best free option")
    rows: list[tuple[str, CellStyle, CellContent]] = [
        ("Gain of the free changes", CellStyle.MONEY, FixedCell(spending.free_gain)),
        ("Spending, PV", CellStyle.MONEY, FixedCell(spending.cost)),
        ("Gain of the spending, net", CellStyle.MONEY, FixedCell(spending.gain)),
        ("Chance that it pays", CellStyle.SHARE, FixedCell(verdict.p_gain)),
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


def _write_bridge(sheet: SheetWriter, verdict: Verdict) -> None:
    if len(verdict.bridge) < 2:
        return
    sheet.section(f"From the baseline to the {choice_label(verdict)}")
    sheet.headings(_BRIDGE_COLUMNS)
    for step in verdict.bridge:
        sheet.write_row(_BRIDGE_COLUMNS, [step_name(step), step.gain, *step.interval])
    sheet.write_row(_BRIDGE_COLUMNS, ["in all", verdict.gain, *verdict.interval], bold=True)


def _agreement_check(result: Result, comparison: ComparisonRefs) -> FormulaCell:
    """Returns a formula that says whether the workbook's NPVs still equal those that npvplan computed."""
    tolerance = max(0.01, 1e-9 * max(abs(strategy.npv_cost) for strategy in result.strategies))
    largest = f"MAX(MAX({comparison.differences}),-MIN({comparison.differences}))"
    checked = f'IF({largest}<={tolerance:.2f},"{_AGREES}","The NPVs differ from npvplan\'s: a cell has been edited.")'
    return FormulaCell(
        f'=IF({RATE_IS_UNCHANGED},{checked},"For the verdict at this rate, run npvplan with it.")', _AGREES
    )
