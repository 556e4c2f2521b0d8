"""Discount factors, and each period's cash with its present value."""

from dataclasses import dataclass

from npvplan.advice.result import PeriodCost, Result, Setting, StrategyResult
from npvplan.ledger.cash import OFFSETS, Clock
from npvplan.report.workbook.assumptions import unit
from npvplan.report.workbook.sheets import Cell, Column, Live, Sheet

MOST_ROWS = 25_000
# Columns C to O of any table of cash. A and B say whose cash it is.
COLUMNS = [
    Column("Period", "number"),
    Column("When", "text"),
    Column("Records", "units"),
    Column("Mistakes"),
    Column("Data, running"),
    Column("Data, at the start"),
    Column("Model, running"),
    Column("Model, at the start"),
    Column("Total cash"),
    Column("PV of mistakes"),
    Column("PV of data"),
    Column("PV of model"),
    Column("PV in all"),
]
PARTS = ("L", "M", "N")  # the present values of mistakes, data and model
TIMING_NOTE = "Fees, licences and builds fall at the start of their period. PV is present value, at the discount cell."


@dataclass(frozen=True)
class Factors:
    names: list[str]  # of the periods
    upfront: list[float]
    running: list[float]

    def cells(self, row: int, period: int, cost: PeriodCost) -> list[Cell]:
        """One period's cash, as it is to stand in this row. It reads no other row, so rows can be sorted."""
        at_start, timed = f"INDEX(start_factors,C{row}+1)", f"INDEX(running_factors,C{row}+1)"
        early, late = self.upfront[period], self.running[period]
        model_upfront = cost.upfront - cost.data_upfront
        data_running, model_running = cost.data - cost.data_upfront, cost.model - model_upfront
        present = [
            Live(f"=F{row}*{timed}", cost.misprediction * late),
            Live(f"=G{row}*{timed}+H{row}*{at_start}", data_running * late + cost.data_upfront * early),
            Live(f"=I{row}*{timed}+J{row}*{at_start}", model_running * late + model_upfront * early),
        ]
        return [
            *(period, self.names[period], cost.records),
            *(cost.misprediction, data_running, cost.data_upfront, model_running, model_upfront),
            Live(f"=SUM(F{row}:J{row})", cost.misprediction + cost.data + cost.model),
            *present,
            Live(f"=SUM(L{row}:N{row})", sum(float(part.value) for part in present)),
        ]


@dataclass(frozen=True)
class Flows:
    numbers: dict[str, int]  # of the strategies whose cash is listed
    keys: str  # the cells that hold those numbers
    parts: list[str]  # the cells that hold the present values of mistakes, data and model


def write_factors(sheet: Sheet, result: Result) -> Factors:
    factors, setting = _factors(result), result.setting
    sheet.title("Discount factors")
    sheet.paragraph("What one unit of cash is worth today: 1 / (1 + discount rate) ^ years. Period 0 begins today.")
    columns = [
        *COLUMNS[:2],
        *(Column(text, "factor") for text in ("Years to its start", "Factor at the start", "Factor for running costs")),
    ]
    sheet.headings(columns)
    sheet.pin_headings(0)
    first = sheet.row
    for period, name in enumerate(factors.names):
        years = Live(f"=A{sheet.row}/periods_per_year", period / setting.per_year)
        early = Live(f"=1/(1+discount_rate)^C{sheet.row}", factors.upfront[period])
        late = Live(f"=1/(1+discount_rate)^(C{sheet.row}+timing_offset/periods_per_year)", factors.running[period])
        sheet.line(columns, [period, name, years, early, late])
    sheet.book.define_name("start_factors", f"={sheet.span('D', first)}")
    sheet.book.define_name("running_factors", f"={sheet.span('E', first)}")
    return factors


def write_flows(sheet: Sheet, result: Result, factors: Factors) -> Flows:
    listed, columns = _listed(result), [Column("No.", "number"), Column("Strategy", "text"), *COLUMNS]
    sheet.title("Cash flows by strategy and period")
    sheet.paragraph(unit(result.setting) + TIMING_NOTE)
    if len(listed) < len(result.strategies):
        sheet.paragraph(
            f"Only {len(listed):,} of the {len(result.strategies):,} strategies fit here: the choice, the baseline and "
            "the cheapest. plan.json has the cash flows of all.",
            bold=True,
        )
    sheet.headings(columns)
    sheet.pin_headings(2)
    first = sheet.row
    for number, line in listed.items():
        for period, cost in enumerate(line.periods):
            sheet.line(columns, [number, line.id, *factors.cells(sheet.row, period, cost)])
    sheet.page.autofilter(first - 2, 0, sheet.row - 2, len(columns) - 1)
    numbers = {line.id: number for number, line in listed.items()}
    return Flows(numbers, sheet.span("A", first), [sheet.span(column, first) for column in PARTS])


def _factors(result: Result) -> Factors:
    setting = result.setting
    length = max(len(result.roadmap.periods), *(len(line.periods) for line in result.strategies))
    factors = Clock(length, setting.per_year, setting.discount, OFFSETS[setting.timing]).factors
    return Factors(_names(setting, length), factors.upfront.tolist(), factors.running.tolist())


def _names(setting: Setting, length: int) -> list[str]:
    return setting.periods + ["after the plan"] * (length - len(setting.periods))


def _listed(result: Result) -> dict[int, StrategyResult]:
    """By their number in the comparison: those that the verdict names, then the cheapest that fit."""
    named = {result.verdict.choice, result.verdict.lowest, result.setting.baseline}
    room = MOST_ROWS - sum(len(result.strategy(name).periods) for name in named)
    listed = {}
    for number, line in enumerate(result.strategies, 1):
        room -= 0 if line.id in named else len(line.periods)
        if line.id in named or room >= 0:
            listed[number] = line
    return listed
