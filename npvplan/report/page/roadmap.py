"""The report's chapter on what to do when, what waiting costs, and what each level of budget buys."""

from collections.abc import Iterator
from itertools import groupby

from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import (
    Card,
    CardRow,
    HtmlTable,
    LabelledList,
    PageElement,
    Paragraph,
    TableRow,
    Tag,
    in_two_columns,
)
from npvplan.report.wording.advice import roadmap_beats_choice
from npvplan.report.wording.numbers import count, joined, sentence
from npvplan.roadmap.frontier import FrontierPoint


def roadmap_chapter(context: ReportContext) -> list[PageElement]:
    """Lists the roadmap's steps with its gain and charts. It is empty if the only advice is to keep the baseline."""
    roadmap, charts = context.result.roadmap, context.charts
    keeps_baseline = [step.strategy for step in roadmap.steps] == [context.baseline.id]
    if keeps_baseline and not roadmap.note and "frontier" not in charts:
        return []
    period_names = context.result.setting.periods
    steps = [
        (Tag(period_names[period] if period else "Now"), sentence("; ".join(event.text for event in events)))
        for period, events in groupby(roadmap.events, lambda event: event.period)
    ]
    if roadmap.optimal and not roadmap.note:
        basis = "" if context.result.setting.projected else ", on average over the history's batches"
        proof = f"It is the cheapest sequence of the options from which the verdict chooses{basis}."
    else:
        proof = "The search did not show that it is the cheapest."
    if context.result.verdict.roadmap:
        proof += " It is materially better than any fixed strategy, and so it is the advice."
    elif roadmap_beats_choice(context.result) and context.result.verdict.advice:
        proof += f" It is not shown to be materially better than {context.choice.id}, which stays the advice."
    return [
        LabelledList(steps),
        Paragraph(roadmap.note, "strong") if roadmap.note else None,
        CardRow(list(_cards(context))),
        Paragraph(proof, "note"),
        *in_two_columns(charts.get("timeline"), charts.get("spend"), *_budget_frontier(context)),
    ]


def _cards(context: ReportContext) -> Iterator[Card]:
    result = context.result
    yield Card("The roadmap gains", context.cash(result.roadmap.gain), f"over keeping {context.baseline.id}")
    if roadmap_beats_choice(result):
        further = context.cash(result.roadmap.gain_over_choice)
        yield Card("Of which, from its steps", further, f"over taking {context.choice.id} from the start")
    if (waiting := result.waiting).cost is not None:
        note = "before any step" if waiting.optimal else "before any step; not proven the least"
        yield Card(f"Waiting {count(waiting.periods, result.setting.period)} costs", context.cash(waiting.cost), note)
    has_bill = context.choice.cost.paid or any(year.total for year in result.roadmap.years)
    if result.frontier.enough == 0 and not has_bill:
        yield Card("Budget needed", "None", "more money buys no further gain")


def _budget_frontier(context: ReportContext) -> list[PageElement]:
    """Charts the gain against the yearly budget, and tabulates each budget at which the gain changes."""
    if not (chart := context.charts.get("frontier")):
        return []
    improvements = [next(points) for _, points in groupby(context.result.frontier.points, lambda point: point.gain)]
    rows = [
        TableRow(context.cash(point.budget), [context.cash(point.gain), _describe_steps(context, point)])
        for point in improvements
    ]
    return [chart, HtmlTable("What each budget buys", ["A year", "Gain", "Best plan"], rows, text_columns=[2])]


def _describe_steps(context: ReportContext, point: FrontierPoint) -> str:
    periods = context.result.setting.periods
    steps = [
        f"{step.strategy} from {periods[step.period]}" if step.period > 0 else step.strategy for step in point.steps
    ]
    used = list(dict.fromkeys(step.strategy for step in point.steps))
    if len(steps) > len(used) + 1:
        steps = [f"switching {len(steps) - 1} times between {joined(used)}"]
    text = ", then ".join(steps)
    return text if point.optimal else f"{text} (not proven the best)"
