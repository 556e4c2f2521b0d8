"""The report's chapter on what to do when, what waiting costs, and what each level of budget buys."""

from itertools import groupby

from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import (
    HtmlTable,
    LabelledList,
    PageElement,
    Paragraph,
    TableRow,
    Tag,
    folded,
    in_two_columns,
)
from npvplan.report.wording.advice import roadmap_beats_choice
from npvplan.report.wording.numbers import count, joined
from npvplan.report.wording.story import dated
from npvplan.roadmap.frontier import FrontierPoint


def roadmap_chapter(context: ReportContext) -> list[PageElement]:
    """Shows the roadmap where it beats the choice, what waiting costs, and what each budget buys."""
    result = context.result
    keeps_baseline = [step.strategy for step in result.roadmap.steps] == [context.baseline.id]
    if keeps_baseline and not result.roadmap.note and "frontier" not in context.charts:
        return []
    budgets = in_two_columns(*_budget_frontier(context))
    is_advised = result.verdict.roadmap is not None
    elements: list[PageElement] = []
    if is_advised:  # the first page has its steps and its spending
        text = f"The roadmap is materially better than any fixed strategy, and so it is the advice. {_proof(context)}"
        elements = [Paragraph(text), *context.side_by_side("timeline")]
    elif roadmap_beats_choice(result.roadmap):
        elements = _passed_over(context)
    return [
        Paragraph(result.roadmap.note, "strong") if result.roadmap.note else None,
        *elements,
        _waiting(context),
        *([folded("What each budget buys", *budgets)] if is_advised and not result.verdict.held_back else budgets),
    ]


def _passed_over(context: ReportContext) -> list[PageElement]:
    """Lists the steps of a roadmap that is better on paper, but is not the advice."""
    roadmap = context.result.roadmap
    text = (
        f"On paper, these steps do {context.about(roadmap.gain_over_choice)} better than the advice. That is not shown "
        f"to be enough to matter, so they are not advised. {_proof(context)}"
    )
    steps = [(Tag(when), step) for when, step in dated(roadmap.events, context.result.setting)]
    return [Paragraph(text), LabelledList(steps), *context.side_by_side("timeline", "spend")]


def _proof(context: ReportContext) -> str:
    if not context.result.roadmap.optimal or context.result.roadmap.note:
        return "The search did not show that no other sequence is better."
    basis = "" if context.result.setting.projected else ", on average over the history's batches"
    return f"No other sequence of the options is better{basis}."


def _waiting(context: ReportContext) -> Paragraph | None:
    if (waiting := context.result.waiting).cost is None:
        return None
    cost = context.about(waiting.cost) if waiting.cost else "nothing"
    proof = "" if waiting.optimal else ", which is not proven the least"
    delay = count(waiting.periods, context.result.setting.period)
    return Paragraph(f"Waiting {delay} before any step costs {cost}{proof}.")


def _budget_frontier(context: ReportContext) -> list[PageElement]:
    """Charts the gain against the yearly budget, and tabulates each budget at which the gain changes."""
    if not (chart := context.charts.get("frontier")):
        return []
    improvements = [next(points) for _, points in groupby(context.result.frontier.points, lambda point: point.gain)]
    rows = [
        TableRow(context.cash(point.budget), [context.about(point.gain), _describe_steps(context, point)])
        for point in improvements
    ]
    return [chart, HtmlTable("", ["Budget a year", "Gain", "Best plan"], rows, text_columns=[2])]


def _describe_steps(context: ReportContext, point: FrontierPoint) -> str:
    periods = context.result.setting.periods
    steps = [
        context.name(step.strategy) + (f" from {periods[step.period]}" if step.period else "") for step in point.steps
    ]
    used = list(dict.fromkeys(context.name(step.strategy) for step in point.steps))
    if len(steps) > len(used) + 1:
        steps = [f"switching {len(steps) - 1} times between {joined(used)}"]
    text = "; then ".join(steps)
    return text if point.optimal else f"{text} (not proven the best)"
