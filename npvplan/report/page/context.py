"""What the report's first page and chapters share: the result, its charts and tables, and a few facts drawn from it."""

from functools import cached_property

from npvplan.advice.positions import VendorStatus
from npvplan.report.figures import charts
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.view import View
from npvplan.report.page.comparison import StrategyTables
from npvplan.report.page.elements import PageElement, in_two_columns
from npvplan.report.wording.finding_out import to_try
from npvplan.report.wording.story import Story, span
from npvplan.result import VendorAdvice


class ReportContext(View):
    """A result with its charts and strategy tables, which is passed to each function that writes a chapter."""

    @cached_property
    def charts(self) -> dict[str, Chart]:
        """The charts that apply to this result, by name."""
        return charts(self)

    def side_by_side(self, *names: str) -> list[PageElement]:
        """Lays out those of the named charts that apply, two to a row."""
        return in_two_columns(*map(self.charts.get, names))

    @cached_property
    def story(self) -> Story:
        """The sentences of the verdict."""
        return Story.of_result(self.result)

    @cached_property
    def tables(self) -> StrategyTables:
        """The builder of strategy tables, which gives each strategy the colour that it has in the charts."""
        return StrategyTables(self.result.setting, self.result.verdict, self.colours, self.result.accuracy)

    @cached_property
    def vendors(self) -> dict[str, VendorAdvice]:
        """The vendors in the report's order: those in the plan, those with a safe price, those to try, the others."""
        vendors, verdict = self.result.vendors, self.result.verdict
        trying = to_try(vendors)
        places = {
            name: (not vendor.is_in_plan(verdict), self.terms(name).figures.safe is None, name not in trying)
            for name, vendor in vendors.items()
        }
        return {name: vendors[name] for name in sorted(vendors, key=places.__getitem__)}

    def shows_signal(self, name: str) -> bool:
        """Tells whether a vendor's data is shown to help. The curves of one whose data is not would plot only luck."""
        return self.result.vendors[name].status not in (VendorStatus.NO_SIGNAL, VendorStatus.UNTESTED)

    @property
    def duration(self) -> str:
        """The length of the plan in words, such as "9 months"."""
        return span(self.result.setting)
