"""The figures of a result. Each has a name, and a title that states its finding."""

from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from npvplan.advice.result import Result
from npvplan.report.figures import amounts, groups, heatmap, models, options, roadmap, sensitivity, targeting, vendors
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.view import View


def catalogue(result: Result) -> dict[str, Callable[[], Figure]]:
    """The figures that apply. Nothing is drawn until one is called."""
    return {name: chart.figure for name, chart in charts(View(result)).items()}


def charts(view: View) -> dict[str, Chart]:
    return {chart.name: chart for chart in _candidates(view) if chart}


def _candidates(view: View) -> Iterator[Chart | None]:
    result = view.result
    yield from (options.gains(view), options.costs(view), heatmap.heatmap(view))
    for name in result.vendors:
        yield from (vendors.demand(view, name), vendors.matches(view, name))
        yield from (amounts.amounts(view, name), amounts.factors(view, name))
    yield from (models.max_budget(view, name) for name in result.models)
    yield models.aging(view)
    for name in result.targeting:
        yield from (targeting.targeting(view, name), targeting.deciles(view, name))
    yield from (roadmap.timeline(view), roadmap.spend(view), roadmap.frontier(view))
    yield from (sensitivity.tornado(view), sensitivity.winners(view), groups.trade_off(view))
    yield from (groups.groups(view, column) for column in dict.fromkeys(group.column for group in result.groups))
