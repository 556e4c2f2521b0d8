"""What the chapters are written from: a result, its figures and its tables of strategies."""

from functools import cached_property

from npvplan.advice.result import VendorAdvice
from npvplan.report.figures import charts
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.view import View
from npvplan.report.page.comparison import Comparison
from npvplan.report.story import span


class Material(View):
    @cached_property
    def charts(self) -> dict[str, Chart]:
        return charts(self)

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.result.setting, self.result.verdict, self.colours)

    @cached_property
    def vendors(self) -> dict[str, VendorAdvice]:
        """Those chosen, then those with a safe price, then the rest."""
        offers = self.result.vendors.items()
        return dict(sorted(offers, key=lambda offer: (not offer[1].chosen, offer[1].safe_price is None)))

    @property
    def span(self) -> str:
        return span(self.result.setting)
