"""The Discounting and Cash flows sheets: the discount factors, and each period's cash with its present value."""

from dataclasses import dataclass

from npvplan.ledger.cash import OFFSETS, DiscountSchedule
from npvplan.report.wording.numbers import capital
from npvplan.report.workbook.assumptions import currency_note
from npvplan.report.workbook.sheets import CellContent, CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.report.workbook.signs import Signs
from npvplan.result import PeriodCost, Result, Setting, StrategyResult

MOST_ROWS = 25_000
_PERIOD_COLUMNS = [SheetColumn("Period", CellStyle.GENERAL), SheetColumn("When", CellStyle.TEXT)]
_PV_COLUMNS = ("L", "M", "N")  # the present values of mistakes, data and model
TIMING_NOTE = "Fees, licences and builds fall at the start of their period. PV is present value, at the discount cell."


def cash_columns(result: Result) -> list[SheetColumn]:
    """Returns columns C to O of every cash-flow table. Columns A and B say which strategy the row belongs to."""
    decisions = Signs.of(result).decisions
    spending = ("Data, running", "Data, at the start", "Model, running", "Model, at the start")
    present_values = (f"PV of {decisions}", "PV of data", "PV of model", "PV in all")
    total = "Profit after spending" if result.setting.in_profit else "Total cash"
    return [
        *_PERIOD_COLUMNS,
        SheetColumn(capital(result.setting.names.records), CellStyle.UNITS),
        *map(SheetColumn, (capital(decisions), *spending, total, *present_values)),
    ]


@dataclass(frozen=True)
class DiscountTable:
    """Each period's name and discount factors at the scenario's rate, as the Discounting sheet lists them."""

    names: list[str]  # of the periods
    upfront: list[float]  # for cash at the start of each period
    running: list[float]  # for running costs, which fall where the scenario's `timing` says
    signs: Signs

    def cells(self, row: int, period: int, cost: PeriodCost) -> list[CellContent]:
        """Returns columns C to O for a period's cash in `row`. They read no other row, so rows can be sorted."""
        start_factor_ref, running_factor_ref = f"INDEX(start_factors,C{row}+1)", f"INDEX(running_factors,C{row}+1)"
        start_factor, running_factor = self.upfront[period], self.running[period]
        model_upfront, decisions = cost.upfront - cost.data_upfront, self.signs.shown(cost.misprediction)
        data_running, model_running = cost.data - cost.data_upfront, cost.model - model_upfront
        present_values = [
            FormulaCell(f"=F{row}*{running_factor_ref}", decisions * running_factor),
            FormulaCell(
                f"=G{row}*{running_factor_ref}+H{row}*{start_factor_ref}",
                data_running * running_factor + cost.data_upfront * start_factor,
            ),
            FormulaCell(
                f"=I{row}*{running_factor_ref}+J{row}*{start_factor_ref}",
                model_running * running_factor + model_upfront * start_factor,
            ),
        ]
        spent = sum(float(part.value) for part in present_values[1:])
        return [
            *(period, self.names[period], cost.records),
            *(decisions, data_running, cost.data_upfront, model_running, model_upfront),
            self.signs.total(f"F{row}", f"G{row}:J{row}", cost.misprediction + cost.data + cost.model),
            *present_values,
            self.signs.total(f"L{row}", f"M{row}:N{row}", cost.misprediction * running_factor + spent),
        ]


@dataclass(frozen=True)
class CashFlowRefs:
    """References to the Cash flows sheet, for the formulas that sum it by strategy."""

    numbers: dict[str, int]  # each listed strategy's number in the comparison, by id
    number_range: str  # the column of those numbers
    pv_ranges: list[str]  # the columns of the present values of mistakes, data and model


def write_factors(sheet: SheetWriter, result: Result) -> DiscountTable:
    """Writes the Discounting sheet, and names its two columns of factors for other sheets' formulas."""
    factors, setting = _discount_table(result), result.setting
    sheet.title("Discount factors")
    sheet.paragraph("What one unit of cash is worth today: 1 / (1 + discount rate) ^ years. Period 0 begins today.")
    columns = [
        *_PERIOD_COLUMNS,
        *(
            SheetColumn(text, CellStyle.FACTOR)
            for text in ("Years to its start", "Factor at the start", "Factor for running costs")
        ),
    ]
    sheet.headings(columns)
    sheet.freeze_headings(0)
    first = sheet.row
    for period, name in enumerate(factors.names):
        years = FormulaCell(f"=A{sheet.row}/periods_per_year", period / setting.per_year)
        start_factor = FormulaCell(f"=1/(1+discount_rate)^C{sheet.row}", factors.upfront[period])
        running_factor = FormulaCell(
            f"=1/(1+discount_rate)^(C{sheet.row}+timing_offset/periods_per_year)", factors.running[period]
        )
        sheet.write_row(columns, [period, name, years, start_factor, running_factor])
    sheet.book.define_name("start_factors", f"={sheet.range_ref('D', first)}")
    sheet.book.define_name("running_factors", f"={sheet.range_ref('E', first)}")
    return factors


def write_flows(sheet: SheetWriter, result: Result, factors: DiscountTable) -> CashFlowRefs:
    """Writes the Cash flows sheet, with a row for each strategy and period, up to about `MOST_ROWS` rows."""
    listed = _listed_strategies(result)
    named = SheetColumn("No.", CellStyle.GENERAL), SheetColumn("Strategy", CellStyle.WRAPPED)
    columns = [*named, *cash_columns(result), SheetColumn("Id", CellStyle.TEXT)]
    sheet.title("Cash flows by strategy and period")
    sheet.paragraph(currency_note(result.setting) + TIMING_NOTE)
    if len(listed) < len(result.strategies):
        sheet.paragraph(
            f"Only {len(listed):,} of the {len(result.strategies):,} strategies fit here: those that the Summary uses, "
            "and the cheapest. plan.json has the cash flows of all.",
            bold=True,
        )
    sheet.headings(columns)
    sheet.freeze_headings(2)
    first = sheet.row
    for number, strategy in listed.items():
        for period, cost in enumerate(strategy.periods):
            sheet.write_row(columns, [number, strategy.shown_as, *factors.cells(sheet.row, period, cost), strategy.id])
    sheet.worksheet.autofilter(first - 2, 0, sheet.row - 2, len(columns) - 1)
    numbers = {strategy.id: number for number, strategy in listed.items()}
    return CashFlowRefs(
        numbers, sheet.range_ref("A", first), [sheet.range_ref(column, first) for column in _PV_COLUMNS]
    )


def _discount_table(result: Result) -> DiscountTable:
    setting = result.setting
    length = max(len(result.roadmap.periods), *(len(strategy.periods) for strategy in result.strategies))
    factors = DiscountSchedule(length, setting.per_year, setting.discount, OFFSETS[setting.timing]).factors
    names = _period_names(setting, length)
    return DiscountTable(names, factors.upfront.tolist(), factors.running.tolist(), Signs.of(result))


def _period_names(setting: Setting, length: int) -> list[str]:
    return setting.periods + ["after the plan"] * (length - len(setting.periods))


def _listed_strategies(result: Result) -> dict[int, StrategyResult]:
    """Returns the strategies that the verdict names and the cheapest that fit, by their number in the comparison."""
    verdict = result.verdict
    named = {verdict.choice, verdict.lowest, result.setting.baseline, *(step.strategy for step in verdict.bridge)}
    rows_left = MOST_ROWS - sum(len(strategy.periods) for strategy in result.strategies if strategy.id in named)
    listed = {}
    for number, strategy in enumerate(result.strategies, 1):
        rows_left -= 0 if strategy.id in named else len(strategy.periods)
        if strategy.id in named or rows_left >= 0:
            listed[number] = strategy
    return listed
