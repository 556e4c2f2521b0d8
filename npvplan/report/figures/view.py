"""A result with what all its figures share: the currency, and one colour for each strategy."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from npvplan.advice.result import Result, StrategyResult
from npvplan.report.figures.palette import strategy_colours
from npvplan.report.shortlist import landmarks, shortlist
from npvplan.words import at_most, money


@dataclass(frozen=True)
class View:
    result: Result

    @property
    def currency(self) -> str:
        return self.result.setting.currency

    @property
    def choice(self) -> StrategyResult:
        return self.result.strategy(self.result.verdict.choice)

    @property
    def baseline(self) -> StrategyResult:
        return self.result.strategy(self.result.setting.baseline)

    @cached_property
    def colours(self) -> dict[str, str]:
        """Colours go first to the strategies that share a figure in which only a legend names them."""
        result = self.result
        wins = Counter(winner.choice for winner in [*result.by_price.winners, *result.winners])
        names = [result.verdict.choice, result.verdict.lowest, *(step.strategy for step in result.roadmap.steps)]
        names += [*self.models, *(name for name, _ in wins.most_common()), *(line.id for line in result.strategies)]
        return strategy_colours(result.setting.baseline, names)

    @cached_property
    def models(self) -> list[str]:
        """The few models worth following over time."""
        alone = [line for line in self.result.strategies if line.id in self.result.aging]
        return [line.id for line in shortlist(alone, [self.baseline.id, self.choice.model], 5)]

    def leading(self, most: int, *also: str) -> list[StrategyResult]:
        return shortlist(self.result.strategies, [*landmarks(self.result.setting, self.result.verdict), *also], most)

    def cash(self, amount: float) -> str:
        return money(amount, self.currency)

    def limit(self, amount: float) -> str:
        return at_most(amount, self.currency)

    def short(self, amount: float) -> str:
        return money(amount, self.currency, short=True)
