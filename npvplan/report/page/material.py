"""What the chapters are written from: a result, its figures and its tables of strategies."""

from functools import cached_property

from npvplan.report.figures import charts
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.view import View
from npvplan.report.page.comparison import Comparison
from npvplan.words import count


class Material(View):
    @cached_property
    def charts(self) -> dict[str, Chart]:
        return charts(self)

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.result.setting, self.result.verdict, self.colours)

    @property
    def span(self) -> str:
        return count(len(self.result.setting.periods), self.result.setting.period)
