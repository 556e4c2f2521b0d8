"""The Waterfall sheet: how many records reach each step, and what each step costs and saves."""

from npvplan.advice.flow import WaterfallFlow
from npvplan.report.wording.waterfall import HEADERS, HEADING, WaterfallWords, step_label
from npvplan.report.workbook.assumptions import currency_note, write_rate_notice
from npvplan.report.workbook.sheets import CellContent, CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.report.workbook.signs import Signs
from npvplan.result import Result

_COLUMNS = [
    SheetColumn(HEADERS[0], CellStyle.WRAPPED),
    *(SheetColumn(heading, CellStyle.UNITS) for heading in HEADERS[1:5]),
    *(SheetColumn(f"{heading}, PV", fixed=True) for heading in HEADERS[5:]),
]


def write(sheet: SheetWriter, result: Result, flow: WaterfallFlow) -> None:
    """Writes the steps, and below them the sum that leads to the strategy's cost of mistakes on Comparison."""
    strategy, signs = result.strategy(flow.strategy), Signs.of(result)
    words = WaterfallWords(flow, result.setting, result.verdict, strategy.shown_as)
    sheet.title(HEADING)
    sheet.paragraph(f"{currency_note(result.setting)}{words.lead}")
    write_rate_notice(sheet, result.setting, "Grey figures")
    sheet.headings(_COLUMNS)
    first = sheet.row
    for place, step in enumerate(flow.steps):
        counts = [step.reached, step.asked, step.direct if place else None, step.hits]
        net = FormulaCell(f"=G{sheet.row}-F{sheet.row}", step.net)
        sheet.write_row(_COLUMNS, [step_label(place, step, result.setting.names), *counts, step.cost, step.saved, net])
    totals = zip("FGH", (flow.cost, flow.saved, flow.net), strict=True)
    sums = [FormulaCell(f"=SUM({column}{first}:{column}{sheet.row - 1})", total) for column, total in totals]
    blanks: list[CellContent] = [None] * 4
    sheet.write_row(_COLUMNS, ["All steps", *blanks, *sums], bold=True)
    saved = sheet.cell_ref("G")
    sheet.paragraph(words.note)
    sheet.section(f"PV of {signs.decisions}")
    columns = [_COLUMNS[0], _COLUMNS[-1]]
    sheet.write_row(columns, ["If no step were taken", signs.shown(flow.unasked)])
    left = signs.after_gain(sheet.cell_ref("B"), saved, strategy.cost.misprediction)
    sheet.write_row(columns, ["After all the steps", left])
