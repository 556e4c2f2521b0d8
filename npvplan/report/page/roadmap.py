"""What to do when, what waiting costs, and what each level of budget buys."""

from collections.abc import Iterator
from itertools import groupby

from npvplan.advice.result import FrontierPoint, Result
from npvplan.report.page.blocks import Block, Card, Cards, Items, Row, Table, Tag, Text, pairs
from npvplan.report.page.material import Material
from npvplan.words import count, joined, sentence


def turns(result: Result) -> bool:
    """Whether the roadmap does better than taking the choice from the start."""
    roadmap = result.roadmap
    return len(roadmap.steps) > 1 and roadmap.gain_over_choice > 1e-6 * abs(roadmap.npv_cost)


def roadmap(view: Material) -> list[Block]:
    found, charts = view.result.roadmap, view.charts
    stays = [step.strategy for step in found.steps] == [view.baseline.id]
    if stays and not found.note and "frontier" not in charts:
        return []
    steps = [
        (Tag(when.removeprefix("in ") if period else "Now"), sentence("; ".join(event.text for event in events)))
        for (period, when), events in groupby(found.events, lambda event: (event.period, event.when))
    ]
    proof = "It is the cheapest sequence of the strategies that the evidence supports at some stage."
    means = "It uses each strategy's mean cost for a record, so its figures can differ from the verdict's."
    return [
        Items(steps),
        Text(found.note, "strong") if found.note else None,
        Cards(list(_cards(view))),
        Text(f"{proof if found.optimal and not found.note else 'It is not proven the cheapest.'} {means}", "note"),
        *pairs(charts.get("timeline"), charts.get("spend"), *_frontier(view)),
    ]


def _cards(view: Material) -> Iterator[Card]:
    result = view.result
    yield Card("The roadmap gains", view.cash(result.roadmap.gain), f"over keeping {view.baseline.id}")
    if turns(result):
        further = view.cash(result.roadmap.gain_over_choice)
        yield Card("Of which, from its steps", further, f"over taking {view.choice.id} from the start")
    if (waiting := result.waiting).cost is not None:
        note = "before any step" if waiting.optimal else "before any step; not proven the least"
        yield Card(f"Waiting {count(waiting.periods, result.setting.period)} costs", view.cash(waiting.cost), note)
    if result.frontier.enough == 0 and not turns(result):
        yield Card("Budget needed", "None", "more money buys nothing proven")


def _frontier(view: Material) -> list[Block]:
    if not (chart := view.charts.get("frontier")):
        return []
    rises = [next(points) for _, points in groupby(view.result.frontier.points, lambda point: point.gain)]
    rows = [Row(view.cash(point.budget), [view.cash(point.gain), _plan(view, point)]) for point in rises]
    return [chart, Table("What each budget buys", ["A year", "Gain", "Best plan"], rows, words=["Best plan"])]


def _plan(view: Material, point: FrontierPoint) -> str:
    periods = view.result.setting.periods
    steps = [step.strategy + f" from {periods[step.period]}" * (step.period > 0) for step in point.steps]
    used = list(dict.fromkeys(step.strategy for step in point.steps))
    if len(steps) > len(used) + 1:
        steps = [f"switching {len(steps) - 1} times between {joined(used)}"]
    return ", then ".join(steps) + " (not proven the best)" * (not point.optimal)
