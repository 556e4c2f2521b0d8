"""The bridge on the Summary sheet: from carrying on as today to the advice, one change at a time."""

from dataclasses import dataclass

from npvplan.evidence.paired import Interval
from npvplan.report.wording.advice import advised, later_steps, step_name
from npvplan.report.wording.impact import accuracy_name
from npvplan.report.wording.numbers import capital
from npvplan.report.workbook.comparison import ComparisonRefs
from npvplan.report.workbook.roadmap import RoadmapRefs
from npvplan.report.workbook.sheets import CellStyle, FixedCell, FormulaCell, SheetColumn, SheetWriter
from npvplan.report.workbook.signs import Signs
from npvplan.result import Result


@dataclass(frozen=True)
class _Stop:
    """One row of the bridge."""

    name: str
    strategy: str  # that has been reached
    npv: FormulaCell | None  # None if the plan does not compare that strategy
    gain: float | None = None  # over the row before
    interval: Interval | tuple[None, None] = (None, None)


def write(sheet: SheetWriter, result: Result, comparison: ComparisonRefs, roadmap: RoadmapRefs) -> None:
    """Writes each step's gain as the difference of two NPVs, so that the steps add up at any discount rate."""
    setting, verdict, signs = result.setting, result.verdict, Signs.of(result)
    if not verdict.bridge or (verdict.choice == setting.baseline and not verdict.roadmap):
        return
    stops = _stops(result, comparison, roadmap)
    is_live = all(stop.npv for stop in stops)  # otherwise none is, so that no gain mixes two rates
    columns = [
        SheetColumn("Step", CellStyle.WRAPPED),
        SheetColumn("Gain, net", fixed=not is_live),
        *(SheetColumn(f"90% interval: {end}", fixed=True) for end in ("low", "high")),
        SheetColumn(f"{signs.npv_label} after it", fixed=not is_live),
        *([SheetColumn(accuracy_name(setting), CellStyle.ACCURACY)] if result.accuracy else []),
    ]
    sheet.section("The bridge: where the gain comes from")
    sheet.headings(columns)
    first, cost = sheet.row, result.strategy(setting.baseline).npv_cost
    for stop in stops:
        cost -= stop.gain or 0.0
        gain = None if stop.gain is None else signs.gain(f"E{sheet.row - 1}", f"E{sheet.row}", stop.gain)
        npv = stop.npv if is_live else FixedCell(signs.shown(cost))
        sheet.write_row(columns, [stop.name, gain, *stop.interval, npv, result.accuracy.get(stop.strategy)])
    total = FormulaCell(f"=SUM(B{first}:B{sheet.row - 1})", advised(verdict).gain)
    sheet.write_row(columns, ["The advice, in all", total, *advised(verdict).interval], bold=True)


def _stops(result: Result, comparison: ComparisonRefs, roadmap: RoadmapRefs) -> list[_Stop]:
    setting, verdict = result.setting, result.verdict
    stops = [_Stop("Carrying on as you are", setting.baseline, comparison.npv[setting.baseline])]
    for step in verdict.bridge:
        name = capital(step_name(step, setting.names))
        stops.append(_Stop(name, step.strategy, comparison.npv.get(step.strategy), step.gain, step.interval))
    if verdict.roadmap:
        last, further = result.roadmap.steps[-1].strategy, verdict.roadmap.gain - verdict.gain
        stops.append(
            _Stop(
                later_steps(verdict.roadmap),
                last,
                roadmap.npv,
                further,
                verdict.roadmap.further_interval or (None, None),
            )
        )
    return stops
