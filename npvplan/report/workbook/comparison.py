"""The Comparison sheet: every strategy's NPV and gain, summed from the cash flows."""

from dataclasses import dataclass

from npvplan.report.wording.advice import choice_label
from npvplan.report.wording.impact import accuracy_name
from npvplan.report.wording.strategies import periods_to_pay_back, shown_irr
from npvplan.report.workbook.assumptions import currency_note, rate_text, write_rate_notice
from npvplan.report.workbook.cash import CashFlowRefs
from npvplan.report.workbook.sheets import CellContent, CellStyle, FixedCell, FormulaCell, SheetColumn, SheetWriter
from npvplan.report.workbook.signs import Signs
from npvplan.result import Result, StrategyResult


@dataclass(frozen=True)
class ComparisonRefs:
    """References to the Comparison sheet for other sheets to use. `npv` and `gain` are by strategy id."""

    npv: dict[str, FormulaCell]
    gain: dict[str, FormulaCell]
    differences: str  # the column of each formula's NPV less the NPV that npvplan computed


def write(sheet: SheetWriter, result: Result, cash_flows: CashFlowRefs) -> ComparisonRefs:
    """Writes the Comparison sheet. A strategy whose cash flows are not listed gets fixed values, not formulas."""
    setting, signs, columns = result.setting, Signs.of(result), _columns(result)
    sheet.title("The strategies compared")
    advice = " The advice is the roadmap, which has its own sheet." if result.verdict.roadmap else ""
    sheet.paragraph(
        f"{currency_note(setting)}PV is present value. Gains are against carrying on as you are; "
        f"the {choice_label(result.verdict)} is in bold.{advice}"
    )
    write_rate_notice(sheet, setting, "Grey figures and the order of the rows")
    sheet.headings(columns)
    sheet.freeze_headings(2)
    first, npv, gain = sheet.row, {}, {}
    baseline_row = first + cash_flows.numbers[setting.baseline] - 1
    for number, strategy in enumerate(result.strategies, 1):
        values = (
            _formula_cells(sheet.row, strategy, cash_flows, baseline_row, signs)
            if strategy.id in cash_flows.numbers
            else _fixed_cells(strategy, signs)
        )
        check = FormulaCell(f"=ROUND(F{sheet.row}-I{sheet.row},2)", 0) if strategy.id in cash_flows.numbers else None
        returns = [shown_irr(strategy, setting.discount), periods_to_pay_back(strategy)]
        cells = [number, strategy.shown_as, *values, result.accuracy.get(strategy.id), signs.shown(strategy.npv_cost)]
        cells += [*strategy.interval, strategy.p_best, *returns, check]
        sheet.write_row(
            columns,
            [*cells, _note(strategy, result, cash_flows), strategy.id],
            bold=strategy.id == result.verdict.choice,
        )
        npv[strategy.id], gain[strategy.id] = (
            FormulaCell(f"={sheet.cell_ref('F')}", signs.shown(strategy.npv_cost)),
            FormulaCell(f"={sheet.cell_ref('G')}", strategy.gain),
        )
    return ComparisonRefs(npv, gain, sheet.range_ref("O", first))


def _columns(result: Result) -> list[SheetColumn]:
    setting, signs = result.setting, Signs.of(result)
    return [
        SheetColumn("No.", CellStyle.GENERAL),
        SheetColumn("Strategy", CellStyle.WRAPPED),
        *map(SheetColumn, (f"PV of {signs.decisions}", "PV of data", "PV of model", signs.npv_label, "Gain")),
        SheetColumn(accuracy_name(setting), CellStyle.ACCURACY),
        SheetColumn(f"npvplan's NPV at {rate_text(setting)}", fixed=True),
        SheetColumn("Gain, 90% interval: low", fixed=True),
        SheetColumn("Gain, 90% interval: high", fixed=True),
        SheetColumn(f"Chance of being {'highest' if setting.in_profit else 'lowest'}", CellStyle.CHANCE, fixed=True),
        SheetColumn("IRR, a year", CellStyle.SHARE),
        SheetColumn(f"Payback within, {setting.period}s", CellStyle.GENERAL),
        SheetColumn("NPV less npvplan's"),
        SheetColumn("Note", CellStyle.WRAPPED),
        SheetColumn("Id", CellStyle.TEXT),
    ]


def _cost_parts(strategy: StrategyResult, signs: Signs) -> tuple[float, float, float]:
    return signs.shown(strategy.cost.misprediction), strategy.cost.data, strategy.cost.model


def _formula_cells(
    row: int, strategy: StrategyResult, cash_flows: CashFlowRefs, baseline_row: int, signs: Signs
) -> list[CellContent]:
    sums = [f"=SUMIF({cash_flows.number_range},$A{row},{cells})" for cells in cash_flows.pv_ranges]
    return [
        *map(FormulaCell, sums, _cost_parts(strategy, signs)),
        signs.total(f"C{row}", f"D{row}:E{row}", strategy.npv_cost),
        signs.gain(f"$F${baseline_row}", f"F{row}", strategy.gain),
    ]


def _fixed_cells(strategy: StrategyResult, signs: Signs) -> list[CellContent]:
    return [
        FixedCell(value) for value in (*_cost_parts(strategy, signs), signs.shown(strategy.npv_cost), strategy.gain)
    ]


def _note(strategy: StrategyResult, result: Result, cash_flows: CashFlowRefs) -> str:
    notes = []
    if strategy.id == result.verdict.choice:
        notes.append(f"the {choice_label(result.verdict)}")
    if strategy.id == result.setting.baseline:
        notes.append("carrying on as you are")
    if not strategy.eligible:
        notes.append(f"not eligible: {strategy.excluded}")
    if strategy.id not in cash_flows.numbers:
        notes.append("cash flows not listed")
    if strategy.irr_note is not None and strategy.id != result.setting.baseline:
        notes.append(strategy.irr_note)
    return "; ".join(notes)
