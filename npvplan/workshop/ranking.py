"""The table of strategies, from the best on paper."""

from dataclasses import dataclass
from functools import cached_property

from npvplan.report.wording.advice import choice_label
from npvplan.report.wording.numbers import capital, probability
from npvplan.result import StrategyResult
from npvplan.workshop.cases import Case

_FIRST_SHOWN = 4
_MOST_LISTED = 200


@dataclass(frozen=True)
class GainBar:
    """The bar that shows a strategy's gain and its interval. Positions are percentages of the track's width."""

    zero: float
    gain: float
    low: float
    high: float
    is_cut: bool  # whether the interval runs off the left of the track

    @property
    def left(self) -> float:
        """The position of the bar's left edge, which is left of zero for a loss."""
        return min(self.zero, self.gain)

    @property
    def width(self) -> float:
        """The distance between zero and the gain."""
        return round(abs(self.gain - self.zero), 2)


@dataclass(frozen=True)
class RankingTag:
    """A badge beside a strategy's name, coloured if it marks the choice or gives a warning."""

    text: str
    is_good: bool = False
    is_warning: bool = False


@dataclass(frozen=True)
class RankingRow:
    """One strategy's row in the ranking. The cheapest has rank 1."""

    rank: int
    strategy: StrategyResult
    is_advice: bool
    tags: list[RankingTag]
    bar: GainBar

    @property
    def name(self) -> str:
        """The strategy in the user's words."""
        return capital(self.strategy.shown_as)

    @property
    def chance(self) -> str:
        """The chance that the strategy is the best, or nothing if it is not eligible."""
        return probability(self.strategy.p_best) if self.strategy.eligible else ""


@dataclass(frozen=True)
class RankingTable:
    """The rows of one case's strategies."""

    case: Case

    @cached_property
    def leaders(self) -> list[RankingRow]:
        """The rows that are always shown: the cheapest few, the choice, the baseline and the best without data."""
        case = self.case
        best_without_data = next((strategy.id for strategy in case.strategies if not strategy.bought), None)
        named = {case.verdict.choice, case.verdict.lowest, case.setting.baseline, best_without_data}
        ranked = enumerate(case.strategies, 1)
        return self._rows(
            [(rank, strategy) for rank, strategy in ranked if rank <= _FIRST_SHOWN or strategy.id in named]
        )

    @cached_property
    def others(self) -> list[RankingRow]:
        """The rows of the collapsed table, which holds the other strategies up to a limit."""
        shown = {row.rank for row in self.leaders}
        ranked = enumerate(self.case.strategies[:_MOST_LISTED], 1)
        return self._rows([(rank, strategy) for rank, strategy in ranked if rank not in shown])

    @property
    def others_title(self) -> str:
        """The title of the collapsed table, which says how many strategies it holds."""
        remaining = len(self.case.strategies) - len(self.leaders)
        return (
            f"The other {remaining:,}"
            if remaining == len(self.others)
            else f"The next {len(self.others)} of {remaining:,} others"
        )

    def _rows(self, ranked: list[tuple[int, StrategyResult]]) -> list[RankingRow]:
        """Makes rows whose bars share a scale. A loss beyond the best gain is cut, or it would dwarf the others."""
        ends = [0.0, *(end for _, strategy in ranked for end in strategy.interval)]
        highest = max(ends)
        lowest = max(min(ends), -highest) if any(strategy.gain > 0 for _, strategy in ranked) else min(ends)

        def bar(strategy: StrategyResult) -> GainBar:
            shares = (
                max(amount - lowest, 0) / ((highest - lowest) or 1)
                for amount in (0.0, strategy.gain, *strategy.interval)
            )
            zero, gain, low, high = (round(1 + 98 * share, 2) for share in shares)
            return GainBar(zero, gain, low, high, is_cut=strategy.interval[0] < lowest)

        advice = None if self.case.verdict.roadmap else self.case.verdict.choice
        return [
            RankingRow(rank, strategy, strategy.id == advice, self._tags(strategy), bar(strategy))
            for rank, strategy in ranked
        ]

    def _tags(self, strategy: StrategyResult) -> list[RankingTag]:
        tags = []
        if strategy.id == self.case.verdict.choice:
            tags.append(RankingTag(choice_label(self.case.verdict), is_good=not self.case.verdict.roadmap))
        if strategy.id == self.case.setting.baseline:
            tags.append(RankingTag("baseline"))
        if strategy.excluded:
            tags.append(RankingTag(strategy.excluded, is_warning=True))
        return tags
