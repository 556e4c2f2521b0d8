"""How sure the choice is: the doubts that make a call close, and the data that would settle them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.advice.readings import OtherAnswer, margin_of_a_guessed_trial
from npvplan.audit.findings import Finding, UnjudgedIncumbent
from npvplan.audit.gains import fragile_gain
from npvplan.audit.records import data_findings
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import LEVEL
from npvplan.history.coverage import TrialBasis
from npvplan.scenario import Scenario

MOST_TIMES_THE_DATA = 20  # a doubt that needs more than this is not worth a longer trial
_MOST_DOUBTS_GIVEN = 3
_LEAST_LATE = 0.15  # of the volume, so that a last batch of a few days cannot pass for the latest third


class Call(StrEnum):
    """How sure the choice is."""

    CLEAR = "clear"
    CLOSE = "close"


@dataclass(frozen=True)
class MoreData:
    """The further trial data that would settle a close call."""

    batches: int
    records: int


@dataclass(frozen=True)
class NothingEligible:
    """A doubt: no strategy meets the limits, so the baseline stays."""

    floors: dict[str, float]  # those that some strategy misses, with their levels
    budget: bool  # whether some strategy is over the budget


@dataclass(frozen=True)
class Contender:
    """A doubt: a strategy that pays for other things may be materially cheaper."""

    strategy: Strategy
    lead: float  # by how much it looks cheaper than the choice
    most_lead: float  # the most that this lead could be: as a rule, the upper end of its 90% interval
    more_data: MoreData | None  # to settle every contender. None if far too much would be needed
    hardest: Strategy  # the contender that needs the most


@dataclass(frozen=True)
class LateReversal:
    """A doubt: another strategy was cheaper in the latest third of the batches."""

    strategy: Strategy
    more_data: MoreData  # as many batches again


Doubt = NothingEligible | OtherAnswer | Finding | Contender | LateReversal


@dataclass(frozen=True)
class Judgement:
    """The grounds for a verdict."""

    choice: Strategy
    doubts: list[Doubt]  # every other answer, and the first few of the rest
    more_data: MoreData | None
    leads: dict[Strategy, float]  # over each rival that the choice had to beat
    has_alternatives: bool  # whether any eligible strategy pays for other things than the choice

    @property
    def call(self) -> Call:
        """Close if there is any doubt, and otherwise clear."""
        return Call.CLOSE if self.doubts else Call.CLEAR

    @property
    def compared_with(self) -> list[Strategy]:
        """The strategies that these grounds set against the choice."""
        if not self.doubts:
            return list(self.leads)
        return [doubt.strategy for doubt in self.doubts if isinstance(doubt, Contender | LateReversal)]


def audit(comparison: Comparison, scenario: Scenario) -> list[Finding]:
    """Returns every finding about the data and the gains: first those that undermine the choice, then other alarms."""
    found = [*data_findings(comparison.ledger.history, scenario, comparison.grid), *_gain_findings(comparison)]
    found += _unjudged_incumbents(comparison, scenario)
    return sorted(found, key=lambda finding: (not finding.undermines(comparison.choice), not finding.alarm))


def _unjudged_incumbents(comparison: Comparison, scenario: Scenario) -> Iterator[Finding]:
    """Where blank outcomes are not declared, their other reading raises the same doubt, and says more."""
    backtest, choice = comparison.ledger.backtest, comparison.choice
    raised = backtest.incumbents_behind_declines if scenario.data.blank_outcomes is None else frozenset()
    for vendor in sorted(backtest.unjudged_incumbents - raised):
        if comparison.npv(choice) - comparison.npv(comparison.best_without(vendor)) > comparison.material:
            yield UnjudgedIncumbent(vendors=(vendor,))


def _gain_findings(comparison: Comparison) -> Iterator[Finding]:
    """Checks each vendor's and each model's gain once, under the choice or else the lowest strategy that has it."""
    vendors_seen, models_seen = set[str](), set[str]()
    for strategy in (comparison.choice, *comparison.ranking):
        if strategy.vendors <= vendors_seen and strategy.model in models_seen:
            continue
        for vendor, rival in comparison.rivals(strategy).items():
            if vendor in comparison.grid.incumbents:
                continue
            is_new = vendor not in vendors_seen if vendor else strategy.model not in models_seen
            is_choice = strategy == comparison.choice
            if is_new and (finding := fragile_gain(comparison.ledger, strategy, rival, vendor, is_choice)):
                yield finding
        vendors_seen |= strategy.vendors
        models_seen.add(strategy.model)


def judge(comparison: Comparison, findings: list[Finding], other_answers: list[OtherAnswer]) -> Judgement:
    """Looks for reasons to doubt the comparison's choice."""
    search = _DoubtSearch(comparison)
    doubts = list(search.doubts(findings))
    needed = [doubt.more_data for doubt in doubts if isinstance(doubt, Contender | LateReversal) and doubt.more_data]
    return Judgement(
        comparison.choice,
        [*other_answers, *doubts[: max(_MOST_DOUBTS_GIVEN - len(other_answers), 1)]],
        max(needed, key=lambda more: more.batches, default=None),
        {rival: -search.lead(rival) for rival in comparison.rivals(comparison.choice).values()},
        has_alternatives=bool(search.alternatives),
    )


def doubts_refusal(comparison: Comparison, finding: Finding) -> bool:
    """Tells whether a finding means that the choice refuses a vendor which was not properly tested, and could pay.

    A finding about two vendors does so only if one is bought and the other may be worth buying alone.
    """
    choice = comparison.choice
    refused = [vendor for vendor in finding.vendors if vendor not in choice.vendors]
    if not finding.doubts_refusal or len(refused) != 1 or finding.excuses(choice):
        return False
    if len(finding.vendors) == 1:
        return comparison.could_pay(refused[0], choice)
    best = comparison.lowest_of(comparison.eligible & comparison.grid.using(refused[0]))
    rival = comparison.rivals(best).get(refused[0]) if best else None
    return bool(best and rival and comparison.gain(best, rival)[1][1] > comparison.material)


@dataclass(frozen=True)
class _DoubtSearch:
    """Sets each alternative against the choice, over the whole history and over its latest third."""

    comparison: Comparison

    @cached_property
    def batches(self) -> np.ndarray:
        """The scored batches that hold records."""
        return self.comparison.paired.blocks.filled_batches

    def lead(self, other: Strategy) -> float:
        """Returns by how much another strategy looks cheaper than the choice."""
        return self.comparison.npv(self.comparison.choice) - self.comparison.npv(other)

    @cached_property
    def alternatives(self) -> list[Strategy]:
        """The eligible strategies that pay for other things than the choice, from the lowest NPV."""
        comparison = self.comparison
        chosen = comparison.pays_for(comparison.choice)
        return [strategy for strategy in comparison.eligible_ranking if comparison.pays_for(strategy) != chosen]

    def doubts(self, findings: list[Finding]) -> Iterator[Doubt]:
        """Yields every doubt, the gravest first."""
        comparison = self.comparison
        if not comparison.eligible.any():
            floors = comparison.ledger.backtest.spec.floors
            missed = sorted({name for strategy in comparison.strategies for name in comparison.floors_missed(strategy)})
            over_budget = not all(map(comparison.affords, comparison.strategies))
            yield NothingEligible({name: getattr(floors, name) for name in missed}, over_budget)
            return
        yield from (finding for finding in findings if finding.undermines(comparison.choice))
        yield from (finding for finding in findings if doubts_refusal(comparison, finding))
        yield from filter(None, [self._contender(), self._late_reversal()])

    def _contender(self) -> Contender | None:
        """The cheapest alternative whose interval reaches a material saving, with the data to settle all such."""
        comparison = self.comparison
        most = {s: self.lead(s) + self._margin(s) for s in self.alternatives}
        contenders = [s for s in most if most[s] > comparison.material + comparison.tolerance(comparison.npv(s))]
        if not contenders:
            return None
        first, hardest = contenders[0], max(contenders, key=self._times_the_data)
        if (times := self._times_the_data(hardest)) > MOST_TIMES_THE_DATA:
            return Contender(first, self.lead(first), most[first], None, hardest)
        more = self._more_data(max(math.ceil((times - 1) * len(self.batches)), 1), hardest)
        return Contender(first, self.lead(first), most[first], more, hardest)

    def _margin(self, other: Strategy) -> float:
        """By how much more than it seems to another strategy could lead the choice."""
        comparison, backtest = self.comparison, self.comparison.ledger.backtest
        refused = (comparison.grid.overlaid(other) & comparison.grid.sampled) - comparison.choice.vendors
        is_guess = any(backtest.history.lookups[vendor].coverage.basis is not TrialBasis.DECLARED for vendor in refused)
        if is_guess:
            return margin_of_a_guessed_trial(comparison, other, comparison.choice)
        return comparison.paired.half_width(comparison.choice, other)

    def _times_the_data(self, other: Strategy) -> float:
        """The multiple of the data at which, if today's means hold, the other strategy is ruled out or proven."""
        comparison, paired, lead = self.comparison, self.comparison.paired, self.lead(other)
        to_rule_out, to_prove = math.inf, math.inf
        if lead < comparison.material:
            to_rule_out = self._margin(other) / (comparison.material - lead)
        gaps = {rival: comparison.npv(rival) - comparison.npv(other) for rival in comparison.rivals(other).values()}
        if lead > 0 and gaps and min(gaps.values()) > 0:
            to_prove = max(paired.lead_needed(other, rival) / gap for rival, gap in gaps.items())
        return min(to_rule_out, to_prove) ** 2  # a margin of error shrinks with the square root of the data

    def _more_data(self, batches: int, other: Strategy) -> MoreData:
        """So many batches, with their records. Where a trial was a sample, only those like it count."""
        decisions = self.comparison.ledger.backtest.decisions
        records = min(len(decisions[s].spec.history.scored_weight) for s in (self.comparison.choice, other))
        return MoreData(batches, round(batches * (records / len(self.batches))))

    def _late_reversal(self) -> LateReversal | None:
        """Prices the plan again as if every record had gone as those of the latest third did.

        A rival that the choice had to beat need only be cheaper there. Any other must be so materially and clearly.
        """
        comparison, paired, horizon = self.comparison, self.comparison.paired, self.comparison.ledger.horizon
        late = len(self.batches) // 3
        volume = (horizon.replayed * horizon.batch_weights(horizon.discounts))[self.batches]
        if not late or not volume.any():
            return None
        while late < len(volume) - 1 and volume[-late:].sum() < _LEAST_LATE * volume.sum():
            late += 1
        stretch, choice = volume.sum() / volume[-late:].sum(), comparison.choice
        rivals = comparison.rivals(choice).values()
        for other in self.alternatives:
            lead = self.lead(other) + stretch * np.sum((paired.by_batch(choice) - paired.by_batch(other))[-late:])
            margin = paired.block_margin(choice, other, LEVEL / len(self.alternatives)) * math.sqrt(stretch)
            if lead > comparison.tolerance(comparison.npv(other)) + (
                0 if other in rivals else comparison.material + margin
            ):
                return LateReversal(other, self._more_data(late, other))
        return None
