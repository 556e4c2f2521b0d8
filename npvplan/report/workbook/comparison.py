"""Every strategy's NPV and gain, summed from the cash flows."""

from dataclasses import dataclass

from npvplan.advice.result import Result, StrategyResult
from npvplan.report.cells import irr
from npvplan.report.workbook.assumptions import rate, rate_notice, unit
from npvplan.report.workbook.cash import Flows
from npvplan.report.workbook.sheets import Cell, Column, Fixed, Live, Sheet


@dataclass(frozen=True)
class Places:
    """Where other sheets find the comparison's live figures."""

    npv: dict[str, Live]
    gain: dict[str, Live]
    differences: str  # each live NPV, less the one that npvplan worked out


def write(sheet: Sheet, result: Result, flows: Flows) -> Places:
    setting, columns = result.setting, _columns(rate(result.setting))
    sheet.title("The strategies compared")
    sheet.paragraph(f"{unit(setting)}PV is present value. Gains are against {setting.baseline}; the choice is in bold.")
    rate_notice(sheet, setting, "Grey figures and the order of the rows")
    sheet.headings(columns)
    sheet.pin_headings(2)
    first, npv, gain = sheet.row, {}, {}
    baseline = first + flows.numbers[setting.baseline] - 1
    for number, line in enumerate(result.strategies, 1):
        values = _live(sheet.row, line, flows, baseline) if line.id in flows.numbers else _fixed(line)
        check = Live(f"=ROUND(F{sheet.row}-H{sheet.row},2)", 0) if line.id in flows.numbers else None
        returns = [irr(line, setting.discount), line.payback]
        cells = [number, line.id, *values, line.npv_cost, *line.interval, line.p_best, *returns, check]
        sheet.line(columns, [*cells, _remark(line, result, flows)], bold=line.id == result.verdict.choice)
        npv[line.id], gain[line.id] = Live(f"={sheet.cell('F')}", line.npv_cost), Live(f"={sheet.cell('G')}", line.gain)
    return Places(npv, gain, sheet.span("N", first))


def _columns(at: str) -> list[Column]:
    return [
        Column("No.", "number"),
        Column("Strategy", "prose"),
        *map(Column, ("PV of mistakes", "PV of data", "PV of model", "NPV of costs", "Gain")),
        Column(f"npvplan's NPV at {at}", fixed=True),
        Column("Gain, 90% interval: low", fixed=True),
        Column("Gain, 90% interval: high", fixed=True),
        Column("Chance of being lowest", "share", fixed=True),
        Column("IRR, a year", "share"),
        Column("Pays back in period", "number"),
        Column("NPV less npvplan's"),
        Column("Note", "text"),
    ]


def _parts(line: StrategyResult) -> tuple[float, float, float]:
    return line.cost.misprediction, line.cost.data, line.cost.model


def _live(row: int, line: StrategyResult, flows: Flows, baseline: int) -> list[Cell]:
    sums = [f"=SUMIF({flows.keys},$A{row},{cells})" for cells in flows.parts]
    return [
        *map(Live, sums, _parts(line)),
        Live(f"=SUM(C{row}:E{row})", line.npv_cost),
        Live(f"=$F${baseline}-F{row}", line.gain),
    ]


def _fixed(line: StrategyResult) -> list[Cell]:
    return [Fixed(value) for value in (*_parts(line), line.npv_cost, line.gain)]


def _remark(line: StrategyResult, result: Result, flows: Flows) -> str:
    remarks = {
        "the choice": line.id == result.verdict.choice,
        "the baseline": line.id == result.setting.baseline,
        f"not eligible: {line.excluded}": not line.eligible,
        "cash flows not listed": line.id not in flows.numbers,
    }
    remarks[line.irr_note or ""] = line.irr_note is not None and line.id != result.setting.baseline
    return "; ".join(text for text, holds in remarks.items() if holds)
