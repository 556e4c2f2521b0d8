"""A view is a result together with what its figures share, such as the currency and each strategy's colour."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from npvplan.report.figures.palette import strategy_colours
from npvplan.report.shortlist import landmarks, shortlist
from npvplan.report.wording.advice import choice_label
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.numbers import at_most, money
from npvplan.report.wording.terms import VendorTerms, signing
from npvplan.result import Result, StrategyResult, VendorAdvice
from npvplan.scenario.names import Names

GAIN_OVER_TODAY = "Gain over carrying on as you are"  # the title of an axis


@dataclass(frozen=True)
class View:
    """A result, with the shortcuts that the figures and the report's page use to present it."""

    result: Result

    @property
    def currency(self) -> str:
        """The currency of the scenario."""
        return self.result.setting.currency

    @property
    def names(self) -> Names:
        """The user's own words."""
        return self.result.setting.names

    @cached_property
    def amounts(self) -> Amounts:
        """The plan's way to spell estimates, and to show costs as profit."""
        return Amounts.of(self.result.setting, self.result.verdict)

    @property
    def decisions_label(self) -> str:
        """What to call the cost of mistakes, once `amounts.signed` has made it earnings where the plan is in profit."""
        return "Earnings" if self.amounts.in_profit else "Cost of mistakes"

    def name(self, strategy: str) -> str:
        """Return what to call the strategy with this id."""
        return self.result.strategy(strategy).shown_as

    @property
    def choice(self) -> StrategyResult:
        """The best fixed strategy, which is the advice unless the roadmap is."""
        return self.result.strategy(self.result.verdict.choice)

    @property
    def choice_label(self) -> str:
        """What to call that strategy: "choice", or "best fixed strategy" where the roadmap is the advice."""
        return choice_label(self.result.verdict)

    @property
    def advised_strategies(self) -> set[str]:
        """The ids of the strategies that the advice runs, at any time."""
        if self.result.verdict.roadmap is None:
            return {self.choice.id}
        return {step.strategy for step in self.result.roadmap.steps}

    @property
    def advised_models(self) -> set[str]:
        """The scenario's models that the advice runs on, at any time."""
        return {self.result.strategy(name).scenario_model for name in self.advised_strategies}

    @property
    def tested_vendors(self) -> dict[str, VendorAdvice]:
        """The vendors that some strategy buys from, which leaves out those with only a claim."""
        return {name: vendor for name, vendor in self.result.vendors.items() if not vendor.is_claimed}

    def terms(self, vendor: str) -> VendorTerms:
        """Return a vendor's status and negotiating figures."""
        return VendorTerms(self.result.vendors[vendor], self.currency)

    def only_roadmap_signs(self, vendor: str) -> bool:
        """Tell whether the roadmap signs with a vendor that the choice does without. Its limits are then for that."""
        return not self.result.vendors[vendor].chosen and signing(self.result, vendor) is not None

    @property
    def baseline(self) -> StrategyResult:
        """The strategy in use today, against which gains are measured."""
        return self.result.strategy(self.result.setting.baseline)

    @cached_property
    def colours(self) -> dict[str, str]:
        """The colour of each strategy, by id. Those that only a legend names are the first to get their own."""
        result = self.result
        wins = Counter(winner.choice for winner in [*result.by_price.winners, *result.winners])
        names = [result.verdict.choice, result.verdict.lowest, *(step.strategy for step in result.roadmap.steps)]
        names += [
            *self.models.values(),
            *(name for name, _ in wins.most_common()),
            *(line.id for line in result.strategies),
        ]
        return strategy_colours(result.setting.baseline, names)

    @cached_property
    def models(self) -> dict[str, str]:
        """Up to five models to follow over time, with today's and the choice's, each with its plainest strategy."""
        from_plainest = sorted(self.result.strategies, key=lambda line: (line.id != line.model, len(line.bought)))
        plainest = {line.model: line.id for line in reversed(from_plainest) if line.model in self.result.aging}
        lines = [line for line in self.result.strategies if line.id in plainest.values()]
        wanted = filter(None, map(plainest.get, (self.baseline.model, self.choice.model)))
        return {line.model: line.id for line in shortlist(lines, wanted, 5)}

    def leading(self, most: int, *also: str) -> list[StrategyResult]:
        """Return about `most` strategies to show, always with the verdict's own and those whose ids are in `also`."""
        return shortlist(self.result.strategies, [*landmarks(self.result.setting, self.result.verdict), *also], most)

    def cash(self, amount: float) -> str:
        """Write an amount in full, such as a bill of "$145,499"."""
        return money(amount, self.currency)

    def limit(self, amount: float) -> str:
        """Write the most to pay, rounded down so that paying the amount shown stays within it."""
        return at_most(amount, self.currency)

    def about(self, amount: float) -> str:
        """Write an estimate to the digits that its interval supports, such as a gain of "$322,000"."""
        return self.amounts.about(amount)

    def gains(self, amount: float) -> str:
        """Write a gain with its verb, as in "gains $5,000" or "loses $200"."""
        return f"{'gains' if amount >= 0 else 'loses'} {self.about(abs(amount))}"
