"""The value of a longer trial in a close call: more of the history's records, or else more batches as they come."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.advice.predictor import best_predictions
from npvplan.advice.trials import TrialOffer, TrialOption, TrialValue, room_in_budget, round_sizes
from npvplan.advice.verdict import Judgement, LateReversal
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import LEVEL, Course, critical_value
from npvplan.evidence.sample_information import Estimate
from npvplan.evidence.sampling import Design, design_of
from npvplan.ledger.ledger import merged
from npvplan.scenario import Scenario
from npvplan.scenario.claims import TrialPrice

_LONGER = (0.1, 0.25, 0.5, 1, 2, 4)  # the further batches to try, as multiples of those that were scored
_LEAST_EXTENSION = 0.2  # of the records that were sent


@dataclass(frozen=True, eq=False)
class LongerTrial:
    """Values more data on one question: whether to make a change, or to do without it."""

    comparison: Comparison
    vendor: str | None  # that the change adds, or drops if it is an incumbent. None if the change is a dearer model
    change: Strategy
    without: Strategy
    price: TrialPrice
    design: Design | None  # given if the vendor's trial left out some records
    drift: float  # by how much the gain was different in the latest third, if that contradicts the choice

    @cached_property
    def _saving(self) -> float:
        """What the change is estimated to save in mistakes."""
        return self._mistakes(self.without) - self._mistakes(self.change)

    def _mistakes(self, course: Course) -> float:
        account = self.comparison.account(course)
        return account.schedule.present(account.mistakes)

    def _spend(self, course: Course) -> float:
        return self.comparison.npv(course) - self._mistakes(course)

    @cached_property
    def _estimate(self) -> Estimate:
        comparison, change, without = self.comparison, self.change, self.without
        gain = comparison.npv(without) - comparison.npv(change)
        hurdle = critical_value(LEVEL / max(len(comparison.grid.vendors), 1), comparison.paired.blocks.count)
        is_option = comparison.options[comparison.grid.place[change]]
        unshown = [] if is_option else [addition.signal.strength for addition in comparison.signals.unshown(change)]
        # Data that is only added can do no harm for long, and no data can do better than perfect decisions.
        only_adds = self.vendor is not None and change.model == without.model and change.vendors > without.vendors
        cost, drops = self._saving - gain, self.vendor in comparison.grid.incumbents
        return Estimate(
            gain,
            max(comparison.paired.likely_error(change, without), self.drift),
            change == comparison.choice,
            (-cost if only_adds else -math.inf, self._mistakes(without) - comparison.perfect - cost),
            hurdle if drops else 0.0,
            (hurdle * min(unshown), hurdle) if unshown else None,
        )

    @cached_property
    def value(self) -> TrialValue:
        """Every size that would leave some of the plan to decide on."""
        found = TrialValue.of(self._options(), self._estimate.belief.perfect_value, self.comparison.material)
        return replace(found, holds_up_advice=self._meanwhile != self.comparison.choice)

    def _options(self) -> Iterator[TrialOption]:
        comparison, design, timeline = self.comparison, self.design, self.comparison.ledger.history.timeline
        now, unsent = (design.variance(design.chance), design.unsent) if design else (1.0, 0)
        sizes = []
        if design:
            in_history = round_sizes(_LEAST_EXTENSION * design.sent.sum(), unsent)
            sizes = [(records, 0, design.variance(design.chances(records))) for records in in_history]
        scored, outcome_delay = len(timeline.filled), int(np.median(timeline.usable_from - timeline.batch)) - 1
        each = (timeline.own - timeline.first_scored) / scored
        for batches in sorted({math.ceil(multiple * scored) for multiple in _LONGER}):
            sizes.append((unsent + round(batches * each), batches, 1 / (1 + batches / scored)))
        for records, batches, variance in sizes:
            wait = self.price.lead_time + (batches + outcome_delay if batches else 0)
            if variance < now and self._ready(self.change, wait) < len(comparison.ledger.horizon):
                yield self._option(records, variance / now, wait, batches)

    def _option(self, records: int, variance_left: float, wait: int, batches: int) -> TrialOption:
        belief, outcome = self._estimate.belief, self._estimate.after(variance_left)
        change, without = self._delayed(self.change, wait), self._delayed(self.without, wait)
        left, cost = self._share_left(self.change, wait), self._saving - self._estimate.mean
        gain = left * (belief.gain + cost) - (self._spend(change) - self._spend(without))
        # What we would do in place of the change may have to wait too, as when the call is between two vendors.
        forgone = (1 - self._share_left(self.without, wait)) * (
            self._mistakes(self._meanwhile) - self._mistakes(self.without)
        )
        forgone = max(forgone + self._spend(without) - self._spend(self.without), 0.0)
        after_waiting = belief.value(outcome, gain, left) - forgone
        offer = TrialOffer(belief, self.price, room_in_budget(self.comparison, self._meanwhile))
        return offer.option(records, outcome, after_waiting, wait, batches)

    @cached_property
    def _meanwhile(self) -> Strategy:
        """What runs while we wait: whatever both answers have in common."""
        grid = self.comparison.grid
        shared = self.without.keeping(self.change.vendors | grid.incumbents)
        return shared if shared in grid.place else self.without

    def _ready(self, strategy: Strategy, wait: int) -> int:
        """The first period in which a strategy can take over from what runs meanwhile."""
        ledger, meanwhile = self.comparison.ledger, self._meanwhile
        leads = [ledger.price(vendor).lead_time for vendor in strategy.vendors - meanwhile.vendors]
        if ledger.grid.build_of(strategy.model) != ledger.grid.build_of(meanwhile.model):
            leads.append(ledger.grid.model_costs[strategy.model].lead_time)
        return max(ledger.ready(strategy), wait + max(leads, default=0))

    def _delayed(self, strategy: Strategy, wait: int) -> Course:
        ledger, ready = self.comparison.ledger, self._ready(strategy, wait)
        if strategy == self._meanwhile or ready == ledger.ready(strategy):
            return strategy
        before = [step for step in ledger.rollout(self._meanwhile) if step[0] < ready]
        return tuple(merged([*before, (ready, strategy)] if ready < len(ledger.horizon) else before))

    def _share_left(self, strategy: Strategy, wait: int) -> float:
        """The share of a strategy's discounted volume that is still to come after the wait."""
        ledger = self.comparison.ledger
        volume = ledger.horizon.volume * ledger.horizon.discounts
        return float(volume[self._ready(strategy, wait) :].sum() / (volume[ledger.ready(strategy) :].sum() or 1))


def longer_trials(comparison: Comparison, judgement: Judgement, scenario: Scenario) -> dict[str | None, TrialValue]:
    """Values a longer trial of each vendor that is in question and, under None, more history for a model that is."""
    grid, choice, found = comparison.grid, comparison.choice, {}
    alternatives = list(filter(comparison.is_eligible, judgement.alternatives))
    reversals = [doubt for doubt in judgement.doubts if isinstance(doubt, LateReversal)]
    for vendor in (*(name for name in scenario.vendors if name in grid.vendors), None):
        unlike, is_made = _other_answers(comparison, vendor, alternatives)
        if is_made:  # without the change, we would take only what the evidence supports
            unlike = [other for other in unlike if comparison.options[grid.place[other]]]
        if unlike:
            change, without = (choice, unlike[0]) if is_made else (unlike[0], choice)
            price = scenario.vendors[vendor].trial_price if vendor else TrialPrice(lead_time=0)
            design = _design(comparison, vendor, scenario) if vendor and vendor in grid.sampled else None
            drift = max((doubt.shift for doubt in reversals if doubt.strategy in unlike), default=0.0)
            found[vendor] = LongerTrial(comparison, vendor, change, without, price, design, drift).value
    return found


def _other_answers(comparison: Comparison, vendor: str | None, among: list[Strategy]) -> tuple[list[Strategy], bool]:
    """The strategies that answer one question otherwise than the choice, and whether it is the choice that changes."""
    choice, model_cost = comparison.choice, comparison.ledger.model_cost
    if vendor is None:
        unlike = [s for s in among if s.vendors == choice.vendors and model_cost(s) != model_cost(choice)]
        return unlike, bool(unlike) and model_cost(choice) > model_cost(unlike[0])

    def changes(strategy: Strategy) -> bool:
        return (
            vendor not in strategy.vendors_for_all
            if vendor in comparison.grid.incumbents
            else vendor in strategy.vendors
        )

    return [strategy for strategy in among if changes(strategy) != changes(choice)], changes(choice)


def _design(comparison: Comparison, vendor: str, scenario: Scenario) -> Design | None:
    best = best_predictions(comparison, comparison.choice)
    return design_of(best.decisions, vendor, tuple(scenario.vendors[vendor].match)) if best else None
