"""Charts of the roadmap over time, of its spending against the budget, and of what each budget buys."""

from dataclasses import dataclass

from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_bars, draw_dots, draw_line
from npvplan.report.figures.palette import DATA, INK, MODEL, MUTED
from npvplan.report.figures.view import GAIN_OVER_TODAY, View
from npvplan.result import Result, RoadmapEvent
from npvplan.roadmap.events import EventKind

_MOST_SPANS = 16


@dataclass(frozen=True)
class _Span:
    """One bar of the timeline. It runs from the period `start` up to, but not including, the period `end`."""

    label: str
    start: int
    end: int
    colour: str
    decides: bool  # true while a strategy decides, false for a build or a vendor's contract


def timeline(view: View) -> Chart | None:
    """Chart the roadmap's builds, contracts and strategies over time. It is left out if all happen at the start."""
    roadmap, periods = view.result.roadmap, view.result.setting.periods
    if not any(event.period for event in roadmap.events):
        return None
    ends = [*(step.period for step in roadmap.steps[1:]), len(periods)]
    spans = [
        _preparing(view.result, event) for event in roadmap.events if event.kind in (EventKind.BUILD, EventKind.SIGN)
    ]
    spans += [
        _Span(view.name(step.strategy), step.period, end, view.colours[step.strategy], decides=True)
        for step, end in zip(roadmap.steps, ends, strict=True)
    ]
    shown = sorted(spans, key=lambda span: span.start)[:_MOST_SPANS]

    def draw(canvas: Canvas) -> None:
        axes = canvas.rows(scales.named(periods), [(span.label, f"from {periods[span.start]}") for span in shown])
        for place, span in enumerate(shown):
            thickness = 0.34 if span.decides else 0.1
            axes.barh(place + BAR, span.end - span.start, thickness, span.start - 0.5, color=span.colour)
            if not span.decides:
                axes.plot(span.start - 0.5, place + BAR, "D", color=span.colour, clip_on=False)

    title = _timeline_title(view)
    note = "Thick bars show which strategy decides. Thin ones are builds and vendors."
    if len(spans) > len(shown):
        note += f" The first {len(shown)} of {len(spans)}."
    return Chart("timeline", title, note, draw)


def _timeline_title(view: View) -> str:
    (first, *later), periods = view.result.roadmap.steps, view.result.setting.periods
    others = [step for step in later if step.strategy != first.strategy]
    if not others:
        return f"One strategy decides throughout: {view.name(first.strategy)}"
    last = others[-1]
    title = f"Start with {view.name(first.strategy)}; move to {view.name(last.strategy)} by {periods[last.period]}"
    return title if last is later[-1] else f"{title}, and back in {periods[later[-1].period]}"


def _preparing(result: Result, event: RoadmapEvent) -> _Span:
    names = result.setting.names
    if event.kind is EventKind.SIGN:
        left = (
            later.period
            for later in result.roadmap.events
            if (later.kind, later.subject) == (EventKind.LEAVE, event.subject) and later.period > event.period
        )
        end = next(left, len(result.setting.periods))
        return _Span(f"sign for {names.vendor(event.subject)}", event.period, end, DATA, decides=False)
    steps = (step for step in result.roadmap.steps if step.period >= event.period)
    ready = (step.period for step in steps if result.strategy(step.strategy).scenario_model == event.subject)
    end = next(ready, event.period)
    return _Span(f"build {names.model(event.subject)}", event.period, end, MODEL, decides=False)


def spend(view: View) -> Chart | None:
    """Chart each year's spending on data and models. It needs a budget, or two years with spending."""
    years = view.result.roadmap.years
    totals = [year.total for year in years]
    budgets = {year.year: year.budget for year in years if year.budget is not None and year.budget < float("inf")}
    if not any(totals) or (sum(map(bool, totals)) < 2 and not budgets):
        return None

    def draw(canvas: Canvas) -> None:
        limits = [Key("budget", INK, "--", "")] if budgets else []
        canvas.legend([Key("data", DATA), Key("model", MODEL), *limits])
        x = scales.named([str(year.year + 1) for year in years], "Year of the plan")
        axes = canvas.plot(x, scales.cash([0, *totals, *budgets.values()], view.currency, "Spent, undiscounted"), 130)
        draw_bars(axes, [(totals, DATA), ([year.model for year in years], MODEL)], 0.55, dodge=False)
        for year, budget in budgets.items():
            axes.plot([year - 0.42, year + 0.42], [budget, budget], color=INK, ls="--", lw=1.2)

    peak = totals.index(max(totals))
    against = f", against a budget of {view.cash(budgets[peak])}" if peak in budgets else ""
    title = f"Spending peaks at {view.cash(totals[peak])} in year {peak + 1}{against}"
    return Chart("spend", title, "What the roadmap pays for data and models.", draw)


def frontier(view: View) -> Chart | None:
    """Chart the gain of the best plan at each yearly budget. It is left out if the budget makes no difference."""
    found = view.result.frontier
    budgets, gains = [point.budget for point in found.points], [point.gain for point in found.points]
    if len(set(gains)) < 2:
        return None
    beaten = view.result.roadmap.gain > gains[-1] + 1e-6 * abs(gains[-1])

    def draw(canvas: Canvas) -> None:
        x = scales.cash([0, 1.15 * budgets[-1]], view.currency, "Budget a year")
        axes = canvas.plot(x, scales.cash(gains, view.currency, GAIN_OVER_TODAY), 130)
        end = budgets[-1] if beaten else x.high
        draw_line(axes, [*budgets, end], [*gains, gains[-1]], MODEL, drawstyle="steps-post")
        draw_dots(axes, budgets, gains, MODEL, 5.5)
        if not beaten:
            axes.axvline(found.enough, color=MUTED, ls=":", lw=1.2)

    title = f"More money stops helping at {view.cash(found.enough)} a year, where the gain is {view.about(gains[-1])}"
    note = "Each dot is the best plan at that budget. Between dots, the line shows the least that the budget buys."
    if beaten:
        title = f"A flat budget of {view.cash(found.enough)} a year gains {view.about(gains[-1])}"
        note += f" The roadmap, under your own budget, gains more: {view.about(view.result.roadmap.gain)}."
    if any(not point.optimal for point in found.points):
        note += " Not every dot is proven the best."
    return Chart("frontier", title, note, draw)
