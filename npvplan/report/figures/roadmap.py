"""The roadmap over time, its spending against the budget, and what each level of budget buys."""

from dataclasses import dataclass

from npvplan.advice.result import Event, Result
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import bars, dots, trace
from npvplan.report.figures.palette import DATA, INK, MODEL, MUTED
from npvplan.report.figures.view import View

_MOST_SPANS = 16


@dataclass(frozen=True)
class _Span:
    label: str
    start: int
    end: int
    colour: str
    thickness: float


def timeline(view: View) -> Chart | None:
    """Left out where everything happens at once."""
    roadmap, periods = view.result.roadmap, view.result.setting.periods
    if not any(event.period for event in roadmap.events):
        return None
    ends = [*(step.period for step in roadmap.steps[1:]), len(periods)]
    spans = [_preparing(view.result, event) for event in roadmap.events if event.kind in ("build", "sign")]
    spans += [
        _Span(step.strategy, step.period, end, view.colours[step.strategy], 0.34)
        for step, end in zip(roadmap.steps, ends, strict=True)
    ]
    shown = sorted(spans, key=lambda span: span.start)[:_MOST_SPANS]

    def draw(canvas: Canvas) -> None:
        axes = canvas.rows(scales.named(periods), [(span.label, f"from {periods[span.start]}") for span in shown])
        for place, span in enumerate(shown):
            axes.barh(place + BAR, span.end - span.start, span.thickness, span.start - 0.5, color=span.colour)
            if span.thickness < 0.2:
                axes.plot(span.start - 0.5, place + BAR, "D", color=span.colour, clip_on=False)

    first, last = roadmap.steps[0], roadmap.steps[-1]
    title = f"Start with {first.strategy}, and move to {last.strategy} by {periods[last.period]}"
    note = "Thick bars show which strategy decides. Thin ones are builds and vendors."
    note += f" The first {len(shown)} of {len(spans)}." * (len(spans) > len(shown))
    return Chart("timeline", title, note, draw)


def _preparing(result: Result, event: Event) -> _Span:
    if event.kind == "sign":
        left = (
            later.period for later in result.roadmap.events if (later.kind, later.subject) == ("leave", event.subject)
        )
        return _Span(f"sign for {event.subject}", event.period, next(left, len(result.setting.periods)), DATA, 0.1)
    ready = (step.period for step in result.roadmap.steps if result.strategy(step.strategy).model == event.subject)
    return _Span(f"build {event.subject}", event.period, next(ready, event.period), MODEL, 0.1)


def spend(view: View) -> Chart | None:
    years = view.result.roadmap.years
    totals = [year.total for year in years]
    budgets = {year.year: year.budget for year in years if year.budget is not None and year.budget < float("inf")}
    if not any(totals) or (sum(map(bool, totals)) < 2 and not budgets):
        return None

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key("data", DATA), Key("model", MODEL), *[Key("budget", INK, "--", "")] * bool(budgets)])
        x = scales.named([str(year.year + 1) for year in years], "Year of the plan")
        axes = canvas.plot(x, scales.cash([0, *totals, *budgets.values()], view.currency, "Spent, undiscounted"), 130)
        bars(axes, [(totals, DATA), ([year.model for year in years], MODEL)], 0.55, dodge=False)
        for year, budget in budgets.items():
            axes.plot([year - 0.42, year + 0.42], [budget, budget], color=INK, ls="--", lw=1.2)

    peak = totals.index(max(totals))
    against = f", against a budget of {view.short(budgets[peak])}" if peak in budgets else ""
    title = f"Spending peaks at {view.short(totals[peak])} in year {peak + 1}{against}"
    return Chart("spend", title, "What the roadmap pays for data and models.", draw)


def frontier(view: View) -> Chart | None:
    found = view.result.frontier
    budgets, gains = [point.budget for point in found.points], [point.gain for point in found.points]
    if len(set(gains)) < 2:
        return None
    beaten = view.result.roadmap.gain > gains[-1] + 1e-6 * abs(gains[-1])

    def draw(canvas: Canvas) -> None:
        x = scales.cash([0, 1.15 * budgets[-1]], view.currency, "Budget a year")
        axes = canvas.plot(x, scales.cash(gains, view.currency, f"Gain over {view.baseline.id}"), 130)
        trace(axes, [*budgets, budgets[-1] if beaten else x.high], [*gains, gains[-1]], MODEL, drawstyle="steps-post")
        dots(axes, budgets, gains, MODEL, 5.5)
        if not beaten:
            axes.axvline(found.enough, color=MUTED, ls=":", lw=1.2)

    title = f"More money stops helping at {view.cash(found.enough)} a year, where the gain is {view.short(gains[-1])}"
    note = "Each dot is the best plan at that budget. Between dots, the line shows the least that the budget buys."
    if beaten:
        title = f"A flat budget of {view.short(found.enough)} a year gains {view.short(gains[-1])}"
        note += f" The roadmap, under your own budget, gains more: {view.short(view.result.roadmap.gain)}."
    note += " Not every dot is proven the best." * any(not point.optimal for point in found.points)
    return Chart("frontier", title, note, draw)
