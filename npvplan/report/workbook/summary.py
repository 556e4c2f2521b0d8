"""The first sheet: the verdict, the headline figures, and whether the workbook agrees with npvplan."""

from npvplan.advice.result import Result
from npvplan.report.story import Story
from npvplan.report.workbook.assumptions import UNCHANGED, rate, rate_notice, unit
from npvplan.report.workbook.comparison import Places
from npvplan.report.workbook.roadmap import Route
from npvplan.report.workbook.sheets import Cell, Column, Fixed, Live, Sheet

_AGREES = "Every live NPV equals npvplan's."


def write(sheet: Sheet, result: Result, places: Places, route: Route) -> None:
    setting, story = result.setting, Story.of(result.setting, result.verdict, result.strategies, result.vendors)
    sheet.title(setting.title)
    rate_notice(sheet, setting, "The verdict and grey figures")
    sheet.section(f"The verdict, at {rate(setting)}")
    for place, text in enumerate(story.sentences):
        sheet.paragraph(text, "prose", bold=place == 0)
    sheet.section("At the rate in the discount cell, on the Assumptions sheet")
    _figures(sheet, result, places, route)
    sheet.paragraph(unit(setting) + "The IRR, the payback and undiscounted cash do not depend on the rate.")
    sheet.paragraph(_check(result, places))
    if result.audit:
        sheet.section("Audit")
    for finding in result.audit:
        sheet.paragraph(finding.message, "prose" if finding.alarm else "note")
    if setting.notes:
        sheet.section("Notes")
        sheet.paragraph(setting.notes)


def _figures(sheet: Sheet, result: Result, places: Places, route: Route) -> None:
    choice, baseline, label = result.verdict.choice, result.setting.baseline, Column("", "prose")
    sheet.line([label, Column("", "rate")], ["Discount rate", Live("=discount_rate", result.setting.discount)])
    figures: dict[str, Cell] = {
        f"NPV of costs, the baseline: {baseline}": places.npv[baseline],
        f"NPV of costs, the choice: {choice}": places.npv[choice],
        "Gain of the choice": places.gain[choice],
        "90% interval of that gain: low": Fixed(result.verdict.interval[0]),
        "90% interval of that gain: high": Fixed(result.verdict.interval[1]),
        "NPV of costs, the roadmap": route.npv,
        "Gain of the roadmap": route.gain,
    }
    for text, cell in figures.items():
        sheet.line([label, Column("")], [text, cell], bold=text == "Gain of the choice")


def _check(result: Result, places: Places) -> Live:
    tolerance = max(0.01, 1e-9 * max(abs(line.npv_cost) for line in result.strategies))
    largest = f"MAX(MAX({places.differences}),-MIN({places.differences}))"
    checked = f'IF({largest}<={tolerance:.2f},"{_AGREES}","The NPVs differ from npvplan\'s: a cell has been edited.")'
    return Live(f'=IF({UNCHANGED},{checked},"For the verdict at this rate, run npvplan with it.")', _AGREES)
