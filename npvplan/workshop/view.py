"""Formats a case for the template `plan.html`, which then does no arithmetic of its own."""

from dataclasses import dataclass
from functools import cached_property

from npvplan.report.wording.advice import advised, choice_label, spend_by_year
from npvplan.report.wording.claims import ON_ITS_WORD
from npvplan.report.wording.finding_out import ClaimFigure, claim_figures
from npvplan.report.wording.numbers import money, probability
from npvplan.report.wording.story import Story, dated_steps, span
from npvplan.report.wording.terms import MEANINGS, VendorTerms
from npvplan.report.wording.waterfall import WaterfallWords
from npvplan.result import StrategyResult, VendorAdvice
from npvplan.workshop import pinning
from npvplan.workshop.cases import Case
from npvplan.workshop.controls import ControlPanel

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


@dataclass(frozen=True)
class CaseView:
    """The view model for the page's results: the current case and, if there is one, the pinned case."""

    panel: ControlPanel
    case: Case
    pinned: Case | None

    def money(self, amount: float) -> str:
        """Formats an amount in the scenario's currency."""
        return money(amount, self.case.setting.currency)

    def terms(self, vendor: VendorAdvice) -> VendorTerms:
        """Returns a vendor's status and negotiating figures, ready to be spelt."""
        return VendorTerms(vendor, self.case.setting.currency)

    @property
    def meanings(self) -> str:
        """What the figures in the table of vendors mean."""
        return MEANINGS

    @property
    def claims(self) -> dict[str, list[ClaimFigure]]:
        """The main figures of each vendor for which there is only a claim."""
        return {
            name: claim_figures(vendor.claim, vendor.trial, self.case.setting.currency)
            for name, vendor in self.case.vendors.items()
            if vendor.is_claimed and vendor.claim and vendor.trial
        }

    @property
    def on_its_word(self) -> str:
        """What the figures of a claim rest on."""
        return ON_ITS_WORD

    def chance(self, strategy: StrategyResult) -> str:
        """Formats the chance that a strategy is the best, or returns nothing if it is not eligible."""
        return probability(strategy.p_best) if strategy.eligible else ""

    @cached_property
    def story(self) -> Story:
        """The verdict in sentences."""
        return self.case.story

    @property
    def headline(self) -> str:
        """The verdict in one line, for the page's footer."""
        verdict = self.case.verdict
        return f"{self.story.decision} Gain {self.money(advised(verdict).gain)}, a {verdict.call} call."

    @property
    def changed_values(self) -> list[str]:
        """A line for each value that differs from the scenario's."""
        return [
            f"{row.name}: {row.before} → {row.after}"
            for row in pinning.changed_assumptions(self.panel, {}, self.case.values)
        ]

    @property
    def comparison(self) -> list[pinning.Difference]:
        """The rows that compare the pinned case with the current one, if a case is pinned."""
        return pinning.compare_cases(self.panel, self.pinned, self.case) if self.pinned else []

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

    @property
    def waterfall(self) -> WaterfallWords | None:
        """The steps of the choice, or else of the best waterfall that is an option."""
        case = self.case
        return WaterfallWords(case.waterfall, case.setting, case.verdict) if case.waterfall else None

    @property
    def steps(self) -> list[str]:
        """The roadmap, with a sentence for each period in which something happens."""
        return dated_steps(self.case.roadmap.events, self.case.setting)

    @property
    def roadmap_gain(self) -> str:
        """Says what the roadmap saves against the baseline and, if it is the advice, what it spends."""
        roadmap, setting = self.case.roadmap, self.case.setting
        change = f"Saves {self.money(roadmap.gain)}" if roadmap.gain >= 0 else f"Costs {self.money(-roadmap.gain)} more"
        advice = self.case.verdict.roadmap
        if advice is None:
            return f"{change} over {span(setting)}."
        return f"{change} over {span(setting)}, and is the advice. {spend_by_year(advice, setting.currency)}"
