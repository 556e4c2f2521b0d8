"""The figures of a result, for the HTML report and for `Plan.figure`.

Each figure is a `Chart`, which has a name, a title that states its finding, and a note on how to read it. `charts`
returns the charts that apply to a result, and `catalogue` returns a function for each that draws it with matplotlib.
A chart is made from a `View`, which holds the result and what its figures share.

The modules `gain`, `options`, `heatmap`, `waterfall`, `vendors`, `amounts`, `models`, `targeting`, `roadmap`,
`sensitivity`, `finding_out` and `groups` make the charts. They draw with `canvas` (layout), `scales` (axes), `marks`
(seaborn), `palette` and `text`.
"""

from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from npvplan.report.figures import (
    amounts,
    finding_out,
    gain,
    groups,
    heatmap,
    models,
    options,
    roadmap,
    sensitivity,
    targeting,
    vendors,
    waterfall,
)
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.view import View
from npvplan.result import Result

__all__ = ["Chart", "View", "catalogue", "charts"]


def catalogue(result: Result) -> dict[str, Callable[[], Figure]]:
    """Return, by name, a function that draws each figure that applies. Nothing is drawn until one is called."""
    return {name: chart.figure for name, chart in charts(View(result)).items()}


def charts(view: View) -> dict[str, Chart]:
    """Return the charts that apply to the result, by name."""
    return {chart.name: chart for chart in _candidates(view) if chart}


def _candidates(view: View) -> Iterator[Chart | None]:
    result = view.result
    yield from (gain.bridge(view), gain.gain_distribution(view))
    yield from (options.gains(view), options.costs(view), heatmap.heatmap(view))
    yield from (waterfall.flow(view), waterfall.flow_money(view))
    for name in result.vendors:
        yield from (vendors.demand(view, name), vendors.matches(view, name))
        yield from (amounts.amounts(view, name), amounts.factors(view, name))
        yield from (finding_out.claim(view, name), finding_out.trial(view, name))
    yield from (finding_out.to_find_out(view), finding_out.longer_history(view))
    yield from (models.max_budget(view, name) for name in result.models)
    yield models.aging(view)
    for name in result.targeting:
        yield from (targeting.targeting(view, name), targeting.deciles(view, name))
    yield from (roadmap.timeline(view), roadmap.spend(view), roadmap.frontier(view))
    yield from (sensitivity.tornado(view), sensitivity.winners(view), groups.trade_off(view))
    yield from (groups.groups(view, column) for column in dict.fromkeys(group.column for group in result.groups))
