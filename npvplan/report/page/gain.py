"""The report's chapter on where the gain comes from, and on how sure the gain of the spending is."""

from npvplan.evidence.paired import Interval
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import HtmlTable, PageElement, TableRow, in_two_columns
from npvplan.report.wording.advice import step_name
from npvplan.report.wording.numbers import sentence


def gain_chapter(context: ReportContext) -> list[PageElement]:
    """Charts the bridge and the gain's distribution, and tabulates the bridge if it has more than one step."""
    charts = in_two_columns(context.charts.get("bridge"), context.charts.get("gain_distribution"))
    return [*charts, _bridge_table(context) if len(context.result.verdict.bridge) > 1 else None]


def _bridge_table(context: ReportContext) -> HtmlTable:
    verdict = context.result.verdict

    def row(name: str, gain: float, interval: Interval, reached: str, is_advice: bool = False) -> TableRow:
        cells = [context.cash(gain), " to ".join(map(context.short, interval)), reached]
        return TableRow(sentence(name).removesuffix("."), cells, highlighted=is_advice)

    rows = [row(step_name(step), step.gain, step.interval, step.strategy) for step in verdict.bridge]
    total = f"in all, the {context.choice_label}"
    rows.append(row(total, verdict.gain, verdict.interval, verdict.choice, is_advice=not verdict.roadmap))
    note = "Each gain is net of the step's own cost, given the steps above it. The gains add up; the intervals do not."
    if verdict.roadmap:
        rows.append(row("the roadmap, which is the advice", verdict.roadmap.gain, verdict.roadmap.interval, "", True))
    headers = ["Step", "Gain", "90% interval", "Strategy reached"]
    return HtmlTable(f"From {context.baseline.id} to {verdict.choice}", headers, rows, note, text_columns=[3])
