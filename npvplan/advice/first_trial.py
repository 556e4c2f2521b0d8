"""The value of a first trial, of a vendor for which we have only a claim.

Without a trial we do not buy. After one, we buy as the verdict would: if the trial shows a signal, and a gain.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.advice.claims import Claim
from npvplan.advice.trials import TrialOffer, TrialOption, TrialValue, room_in_budget, round_sizes
from npvplan.decision import builtin
from npvplan.decision.trial_size import FEWEST_EVENTS
from npvplan.evidence.paired import FEWEST_BATCHES, LEVEL, critical_value
from npvplan.evidence.sample_information import Belief, TrialOutcome
from npvplan.evidence.sampling import Design, design_of

_STATES = 40  # on each side of the likely claim
# A model that learns from the trial itself finds only a part of the signal: t^2 / (t^2 + k), where t is the statistic
# of the whole signal, and k is about a third of the parameters that it has to learn.
_VENDOR_COLUMNS = 2  # that a vendor is taken to sell
_FURTHER_PARAMETERS = 15  # of a learner that is not linear


@dataclass(frozen=True, eq=False)
class FirstTrial:
    """Values each size of a trial whose records are picked as `npvplan trial` picks them."""

    claim: Claim

    @cached_property
    def _claims(self) -> np.ndarray:
        """The states. As with any range, half lie below the likely value and half above, evenly on each side."""
        ends, steps = self.claim.claims.gain, (np.arange(_STATES) + 0.5) / _STATES
        return np.concatenate([ends.likely + steps * (end - ends.likely) for end in (ends.low, ends.high)])

    @cached_property
    def _belief(self) -> Belief:
        return Belief(self.claim.gain(self._claims), np.full(len(self._claims), 1 / len(self._claims)), False)

    @cached_property
    def _design(self) -> Design:
        pricing = self.claim.pricing
        return design_of(pricing.base.decisions, pricing.name, tuple(pricing.vendor.match))

    @cached_property
    def value(self) -> TrialValue:
        """Every size up to the whole history."""
        pricing, unsent = self.claim.pricing, self._design.unsent
        if not self.claim.likely_purchase.is_affordable:
            return TrialValue.of([], 0.0, pricing.comparison.material)
        in_time = pricing.period_weights(pricing.vendor.trial_price.lead_time).any()
        sizes = [size for size in round_sizes(0, unsent) if in_time and (size == unsent or self._can_be_learnt(size))]
        return TrialValue.of(map(self._option, sizes), self._belief.perfect_value, pricing.comparison.material)

    def _can_be_learnt(self, records: int) -> bool:
        """Whether the matches of such a trial hold enough records outside the commonest class, or band of quantity."""
        by_stratum = np.bincount(self.claim.pricing.history.stratum, self._design.chances(records))
        return self.claim.claims.match * (by_stratum.sum() - by_stratum.max()) >= FEWEST_EVENTS

    def _option(self, records: int) -> TrialOption:
        pricing, outcome = self.claim.pricing, self._outcome(records)
        price, horizon = pricing.vendor.trial_price, pricing.comparison.ledger.horizon
        left, whole = (horizon.volume @ pricing.period_weights(wait) for wait in (price.lead_time, 0))
        delayed = self._belief.value(outcome, self.claim.gain(self._claims, price.lead_time), left / (whole or 1))
        offer = TrialOffer(self._belief, price, room_in_budget(pricing.comparison, pricing.alternative))
        return offer.option(records, outcome, delayed, price.lead_time, 0)

    def _outcome(self, records: int) -> TrialOutcome:
        """The sampling distribution of the Horvitz-Thompson estimates of the saving and of the score's improvement."""
        pricing, claim = self.claim.pricing, self.claim
        history, horizon = pricing.history, pricing.comparison.ledger.horizon
        chance = self._design.chances(records)[history.timeline.scored_rows]
        cases = history.scored_weight * pricing.askable
        found, squares = pricing.match * cases, pricing.match * cases**2 / np.where(chance > 0, chance, np.inf)
        money = horizon.batch_weights(pricing.period_weights(0))[history.timeline.period]

        def total(weights: np.ndarray, figure: str) -> np.ndarray:
            return claim.at(self._claims, lambda s: weights @ getattr(pricing.effect(s), figure))

        statistic = total(found, "score_gain") / np.sqrt(np.maximum(total(squares, "score_gain_squared"), 1e-300))
        learnt = statistic**2 / (statistic**2 + self._learning)
        error = np.sqrt(total(squares * money**2, "saving_squared"))
        return TrialOutcome((learnt - 1) * total(found * money, "saving"), error, learnt * statistic - self._hurdle)

    @cached_property
    def _learning(self) -> float:
        training = self.claim.pricing.base.decisions.model.training
        assert training is not None
        further = 0 if builtin.is_linear(training.learner) else _FURTHER_PARAMETERS
        return (len(training.features) + _VENDOR_COLUMNS + further) / 3

    @cached_property
    def _hurdle(self) -> float:
        """The critical value of the signal test, once this vendor shares its level with the others."""
        comparison = self.claim.pricing.comparison
        blocks, level = comparison.paired.blocks, LEVEL / (len(comparison.grid.vendors) + 1)
        batches = len(blocks.filled_batches)
        by_batches = critical_value(LEVEL, batches) if batches >= FEWEST_BATCHES else -math.inf
        return max(critical_value(level, blocks.count), by_batches)
