"""What the report's summary and chapters share: the result, its charts and tables, and a few facts drawn from it."""

from functools import cached_property

from npvplan.report.figures import charts
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.view import View
from npvplan.report.page.comparison import StrategyTables
from npvplan.report.wording.story import span
from npvplan.result import Result, VendorAdvice


class ReportContext(View):
    """A result with its charts and strategy tables, which is passed to each function that writes a chapter."""

    @cached_property
    def charts(self) -> dict[str, Chart]:
        """The charts that apply to this result, by name."""
        return charts(self)

    @cached_property
    def tables(self) -> StrategyTables:
        """The builder of strategy tables, which gives each strategy the colour that it has in the charts."""
        return StrategyTables(self.result.setting, self.result.verdict, self.colours)

    @cached_property
    def vendors(self) -> dict[str, VendorAdvice]:
        """The vendors in the report's order: those chosen, then those with a safe price, then the others."""
        vendors = self.result.vendors.items()
        return dict(sorted(vendors, key=lambda item: (not item[1].chosen, item[1].safe_price is None)))

    @property
    def duration(self) -> str:
        """The length of the plan in words, such as "9 months"."""
        return span(self.result.setting)


def roadmap_beats_choice(result: Result) -> bool:
    """Whether the roadmap does better than taking the chosen strategy from the start."""
    roadmap = result.roadmap
    return len(roadmap.steps) > 1 and roadmap.gain_over_choice > 1e-6 * abs(roadmap.npv_cost)


def safe_price_basis(vendor: VendorAdvice) -> str:
    """Says what the safe price is for, such as "a look-up".

    A safe price above the walk-away price of buying for every record holds only for targeted buying, and says so.
    """
    is_targeted = vendor.targeted_walk_away is not None and (vendor.safe_price or 0) > (vendor.walk_away or 0)
    return f"a {vendor.unit}, buying only where it pays" if is_targeted else f"a {vendor.unit}"
