"""The courses of action that may yet prove materially better than the advice, by luck or within the user's ranges."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.advice.comparison import Comparison, Exclusion
from npvplan.advice.ranges import Ranges
from npvplan.advice.readings import widening_for_a_guessed_trial
from npvplan.decision.strategies import Strategy
from npvplan.decision.trial_size import trial_size
from npvplan.evidence.paired import LEVEL, Course
from npvplan.evidence.signal import Addition
from npvplan.history.coverage import TrialBasis


@dataclass(frozen=True, eq=False)
class Challenge:
    """How one strategy stands against the advice, on the joint draws of luck and ranges."""

    strategy: Strategy
    lead: float  # by how much it looks cheaper than the advice
    margin: float  # by how much more it could lead by luck: as a rule, half of the 90% interval
    wins: np.ndarray  # whether it is materially better, in each draw
    is_open_by_luck: bool  # whether the luck of the sample alone leaves that chance too high
    range_key: str | None  # the range that does most to leave it too high, if luck is not the only cause
    unshown: tuple[Addition, ...]  # what keeps it from being an option, if anything does
    times_the_data: float  # at which, if today's means hold, the luck no longer matters

    @property
    def chance(self) -> float:
        """The chance that it is materially better."""
        return float(self.wins.mean())


@dataclass(frozen=True, eq=False)
class Contest:
    """Sets every strategy that pays for other things against the advice."""

    ranges: Ranges
    advice: Course

    @property
    def comparison(self) -> Comparison:
        """The strategies at the likely values."""
        return self.ranges.comparison

    @cached_property
    def alternatives(self) -> list[Strategy]:
        """The strategies that pay for other things than the advice, and could be taken, from the lowest NPV."""
        comparison, paid = self.comparison, self.comparison.pays_for(self.advice)
        others = (strategy for strategy in comparison.ranking if comparison.pays_for(strategy) != paid)
        return [
            s for s in others if self._is_possible(s) and not any(self._is_ruled_out(s, a) for a in self._unshown(s))
        ]

    def _is_possible(self, strategy: Strategy) -> bool:
        """Whether it is eligible, or would be at other values of the ranges."""
        exclusions = self.comparison.exclusions(strategy)
        return not exclusions or (exclusions == [Exclusion.OVER_BUDGET] and bool(self.ranges.affords(strategy).any()))

    def _unshown(self, strategy: Strategy) -> tuple[Addition, ...]:
        is_option = self.comparison.options[self.comparison.grid.place[strategy]]
        return () if is_option else self.comparison.signals.unshown(strategy)

    def _is_guess(self, vendor: str) -> bool:
        lookups = self.comparison.ledger.history.lookups.get(vendor)
        return lookups is not None and lookups.is_sampled and lookups.coverage.basis is not TrialBasis.DECLARED

    def _is_ruled_out(self, strategy: Strategy, addition: Addition) -> bool:
        """Whether the costs, or else the score, show that an addition with no signal cannot gain materially."""
        comparison, vendor = self.comparison, addition.vendor
        if addition.is_key:
            return True  # the same strategy without the key pays for the same things, and stands for it
        if vendor is None or self._is_guess(vendor):
            return False
        without = strategy.keeping(strategy.vendors - {vendor})
        if np.mean(self.ranges.gains(strategy, without) > comparison.material) <= LEVEL:
            return True
        if math.isinf(share := addition.signal.most_saved):
            return False
        if strategy.model in trial_size(comparison.grid, comparison.ledger.history, vendor).too_small_for:
            return False
        account = comparison.account(strategy)
        avoidable = account.schedule.present(account.mistakes) - comparison.perfect
        return share * avoidable - account.schedule.present(account.bills[vendor].cash) <= comparison.material

    @cached_property
    def _possible(self) -> list[Challenge]:
        return sorted(self._challenges(), key=lambda challenge: -challenge.chance)

    @cached_property
    def chance_of_any(self) -> float:
        """The chance that some alternative is materially better. They share one draw of luck, so only ranges add up."""
        return float(np.mean(np.any([challenge.wins for challenge in self._possible], axis=0)))

    @cached_property
    def challenges(self) -> list[Challenge]:
        """The alternatives with over a 5% chance of being materially better, from the likeliest.

        If none has that alone, but they have it together in different parts of the ranges, it is the likeliest one.
        """
        likely = [challenge for challenge in self._possible if challenge.chance > LEVEL]
        return likely or (self._possible[:1] if self.chance_of_any > LEVEL else [])

    def _challenges(self) -> Iterator[Challenge]:
        comparison, ranges = self.comparison, self.ranges
        refused = comparison.grid.sampled - comparison.pays_for(self.advice)[0]
        for other in self.alternatives:
            is_guess = any(map(self._is_guess, comparison.grid.overlaid(other) & refused))
            widening = widening_for_a_guessed_trial(comparison, other) if is_guess else 1
            lead = comparison.npv(self.advice) - comparison.npv(other)
            needed = comparison.material + comparison.tolerance(comparison.npv(other)) - lead
            luck, shifts = widening * ranges.luck(other, self.advice), ranges.gain_shifts(other, self.advice)
            affords, shift = ranges.affords(other), shifts.sum(axis=0)
            if (wins := affords & (luck + shift > needed)).mean() <= (0 if ranges.by_key else LEVEL):
                continue
            by_luck = comparison.affords(other) and bool(np.mean(luck > needed) > LEVEL)
            by_ranges = not by_luck or (needed > 0 and np.mean(affords & (shift > needed)) > LEVEL)
            margin, unshown = widening * comparison.paired.half_width(other, self.advice), self._unshown(other)
            key = self._weightiest_range(other, shifts) if by_ranges else None
            times = self._times_the_data(other, lead, margin)
            yield Challenge(other, lead, margin, wins, by_luck, key, unshown, times)

    def _weightiest_range(self, other: Strategy, shifts: np.ndarray) -> str:
        """The range that lets a strategy fit the budget, or else the one that can help it most."""
        if not self.comparison.affords(other):
            for key, ends in self.ranges.ends.items():
                if any(end.affords(other) for end in ends):
                    return key
        return list(self.ranges.by_key)[int(np.argmax(np.maximum(shifts, 0).mean(axis=1)))]

    def _times_the_data(self, other: Strategy, lead: float, margin: float) -> float:
        """The multiple of the data at which the other strategy is either ruled out, or becomes the choice."""
        comparison, to_rule_out, to_choose = self.comparison, math.inf, math.inf
        if lead < comparison.material:
            to_rule_out = margin / (comparison.material - lead)
        if lead > 0:
            strengths = [addition.signal.strength for addition in self._unshown(other)]
            for vendor, rival in comparison.rivals(other).items():
                if vendor in comparison.grid.incumbents:
                    gap = comparison.npv(rival) - comparison.npv(other)
                    strengths.append(gap / max(comparison.paired.lead_needed(other, rival), 1e-300))
            to_choose = 1 / weakest if (weakest := min(strengths, default=0)) > 0 else math.inf
        return min(to_rule_out, to_choose, 1e9) ** 2  # a margin of error shrinks with the square root of the data
