"""How sure the choice is: the doubts that make a call close, and the data that would settle them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.advice.contenders import Challenge, Contest
from npvplan.advice.ranges import Ranges
from npvplan.advice.readings import OtherAnswer
from npvplan.audit.findings import Finding, NearFloor, UnjudgedIncumbent
from npvplan.audit.gains import fragile_gain
from npvplan.audit.records import data_findings
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import LEVEL, Course, strategies_of
from npvplan.scenario import Scenario

_MOST_TIMES_THE_DATA = 20  # a doubt that needs more than this is not counted in `MoreData`
_MOST_DOUBTS_GIVEN = 3
_LEAST_LATE = 0.15  # of the volume, so that a last batch of a few days cannot pass for the latest third


class Call(StrEnum):
    """How sure the choice is."""

    CLEAR = "clear"
    CLOSE = "close"


@dataclass(frozen=True)
class MoreData:
    """The further trial data that would settle a close call, whether or not that is worth its cost."""

    batches: int
    records: int


@dataclass(frozen=True)
class NothingEligible:
    """A doubt: no strategy meets the limits, so the baseline stays."""

    floors: dict[str, float]  # those that some strategy misses, with their levels
    budget: bool  # whether some strategy is over the budget


@dataclass(frozen=True)
class Contender:
    """A doubt: within the luck of the sample, a strategy that pays for other things may be materially cheaper."""

    challenge: Challenge  # the likeliest such strategy
    more_data: MoreData | None  # to settle every contender that a longer trial can. None if there is no such one


@dataclass(frozen=True)
class RangeDoubt:
    """A doubt: within the user's own ranges, such a strategy may be materially cheaper. No trial settles that."""

    challenge: Challenge  # the likeliest such strategy
    chance: float  # that any alternative is


@dataclass(frozen=True)
class BudgetRisk:
    """A doubt: within the user's own ranges, the advice may not fit the budget."""

    chance: float


@dataclass(frozen=True)
class LateReversal:
    """A doubt: another strategy was cheaper in the latest third of the batches."""

    strategy: Strategy
    more_data: MoreData  # as many batches again
    shift: float  # how much more that strategy gains there than it does over the whole history


Doubt = NothingEligible | OtherAnswer | Finding | Contender | RangeDoubt | BudgetRisk | LateReversal


@dataclass(frozen=True)
class Judgement:
    """The grounds for a verdict."""

    choice: Strategy
    doubts: list[Doubt]  # every other answer, and the first few of the rest
    more_data: MoreData | None
    leads: dict[Strategy, float]  # of the advice, over the best option without each thing that it changes
    material: float
    untested: frozenset[str]  # the vendors that show no signal, but could still gain materially
    has_alternatives: bool  # whether any eligible strategy pays for other things than the advice
    passes_over_lowest: bool  # whether the strategy with the lowest NPV is ruled out, for want of a signal
    alternatives: list[Strategy]  # those of them that are not ruled out, from the lowest NPV

    @property
    def call(self) -> Call:
        """Close if there is any doubt, and otherwise clear."""
        return Call.CLOSE if self.doubts else Call.CLEAR

    @property
    def doubts_the_inputs(self) -> bool:
        """Whether one of the doubts is about the data or the scenario, so that only the user can settle it."""
        return any(isinstance(doubt, NothingEligible | OtherAnswer | Finding) for doubt in self.doubts)

    @property
    def is_open_to_a_trial(self) -> bool:
        """Whether more data could settle one of the doubts."""
        return any(isinstance(doubt, Contender | LateReversal) for doubt in self.doubts)

    @property
    def compared_with(self) -> list[Strategy]:
        """The strategies that these grounds set against the choice."""
        if not self.doubts:
            return list(self.leads)
        named = [doubt.challenge.strategy for doubt in self.doubts if isinstance(doubt, Contender | RangeDoubt)]
        return list(dict.fromkeys(named + [d.strategy for d in self.doubts if isinstance(d, LateReversal)]))


def audit(comparison: Comparison, scenario: Scenario) -> list[Finding]:
    """Returns every finding about the data and the gains: first those that undermine the choice, then other alarms."""
    found = [*data_findings(comparison.ledger.history, scenario, comparison.grid), *_gain_findings(comparison)]
    found += [*_unjudged_incumbents(comparison, scenario), *_near_a_floor(comparison)]
    return sorted(found, key=lambda finding: (not finding.undermines(comparison.choice), not finding.alarm))


def _unjudged_incumbents(comparison: Comparison, scenario: Scenario) -> Iterator[Finding]:
    """Where blank outcomes are not declared, their other reading raises the same doubt, and says more."""
    backtest, choice = comparison.ledger.backtest, comparison.choice
    raised = backtest.incumbents_behind_declines if scenario.data.blank_outcomes is None else frozenset()
    for vendor in sorted(backtest.unjudged_incumbents - raised):
        if comparison.npv(choice) - comparison.npv(comparison.best_without(vendor)) > comparison.material:
            yield UnjudgedIncumbent(vendors=(vendor,))


def _near_a_floor(comparison: Comparison) -> Iterator[Finding]:
    """Looks for a much cheaper strategy that misses a floor by about as much as the choice, which is let through.

    A strategy is excluded only if it clearly misses a floor, so two that are alike can fall on either side of that.
    """
    choice, floors = comparison.choice, comparison.ledger.backtest.spec.floors
    if floors is None or not comparison.is_eligible(choice):
        return
    reached = comparison.confusion(choice)
    lowered = floors.model_copy(update={name: min(level, getattr(reached, name) or 0.0) for name, level in floors})
    for other in comparison.ranking if lowered != floors else ():
        if comparison.npv(choice) - comparison.npv(other) <= comparison.material:
            return
        if comparison.pays_for(other) == comparison.pays_for(choice) or not comparison.floors_missed(other):
            continue
        if not comparison.affords(other) or comparison.drops_unjudged(other) or comparison.signals.unshown(other):
            continue
        run = comparison.account(other).final_run
        if not run.confusion(1).falls_short(lowered, run.confusion(2)):
            yield NearFloor(subject=other.id)
            return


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


def advised(comparison: Comparison, route: Course) -> Course:
    """Returns the roadmap's route if it is materially better than the choice, and otherwise the choice."""
    npv = comparison.npv(comparison.choice)
    return route if npv - comparison.npv(route) > comparison.material + comparison.tolerance(npv) else comparison.choice


def judge(ranges: Ranges, advice: Course, findings: list[Finding], other_answers: list[OtherAnswer]) -> Judgement:
    """Looks for reasons to doubt the advice, which is the choice or else the roadmap."""
    comparison, contest = ranges.comparison, Contest(ranges, advice)
    doubts, choice = list(_DoubtSearch(contest).doubts(findings)), comparison.choice
    needed = [doubt.more_data for doubt in doubts if isinstance(doubt, Contender | LateReversal) and doubt.more_data]
    rivals = comparison.rivals(choice).values() if advice == choice else [choice]
    return Judgement(
        choice,
        [*other_answers, *doubts[: max(_MOST_DOUBTS_GIVEN - len(other_answers), 1)]],
        max(needed, key=lambda more: more.batches, default=None),
        {rival: comparison.npv(rival) - comparison.npv(advice) for rival in rivals},
        comparison.material,
        frozenset(added.vendor for one in contest.challenges for added in one.unshown if added.vendor),
        has_alternatives=any(
            comparison.pays_for(s) != comparison.pays_for(advice) for s in comparison.eligible_ranking
        ),
        passes_over_lowest=not comparison.options[comparison.grid.place[comparison.lowest]],
        alternatives=contest.alternatives,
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
    """Sets each alternative against the advice, over the whole history and over its latest third."""

    contest: Contest

    @property
    def comparison(self) -> Comparison:
        """The strategies at the likely values."""
        return self.contest.comparison

    @cached_property
    def batches(self) -> np.ndarray:
        """The scored batches that hold records."""
        return self.comparison.paired.blocks.filled_batches

    def doubts(self, findings: list[Finding]) -> Iterator[Doubt]:
        """Yields every doubt, the gravest first."""
        comparison = self.comparison
        if not comparison.eligible.any():
            floors = comparison.ledger.backtest.spec.floors
            missed = sorted({name for strategy in comparison.strategies for name in comparison.floors_missed(strategy)})
            over_budget = not all(map(comparison.affords, comparison.strategies))
            yield NothingEligible({name: getattr(floors, name) for name in missed}, over_budget)
            return
        advice, challenges = self.contest.advice, self.contest.challenges
        yield from (finding for finding in findings if any(map(finding.undermines, strategies_of(advice))))
        yield from (finding for finding in findings if doubts_refusal(comparison, finding))
        if by_luck := [challenge for challenge in challenges if challenge.is_open_by_luck]:
            yield self._contender(by_luck)
        yield from [
            RangeDoubt(challenge, self.contest.chance_of_any) for challenge in challenges if challenge.range_key
        ][:1]
        if comparison.affords(advice) and (chance := 1 - self.contest.ranges.affords(advice).mean()) > LEVEL:
            yield BudgetRisk(chance)
        if advice == comparison.choice and (reversal := self._late_reversal()):
            yield reversal

    def _contender(self, challenges: list[Challenge]) -> Contender:
        """The likeliest challenge, with the data to settle all those that a longer trial can."""
        within_reach = [challenge for challenge in challenges if challenge.times_the_data <= _MOST_TIMES_THE_DATA]
        if not within_reach:
            return Contender(challenges[0], None)
        hardest = max(within_reach, key=lambda challenge: challenge.times_the_data)
        batches = max(math.ceil((hardest.times_the_data - 1) * len(self.batches)), 1)
        return Contender(challenges[0], self._more_data(batches, hardest.strategy))

    def _more_data(self, batches: int, other: Strategy) -> MoreData:
        """So many batches, with their records. Where a trial was a sample, only those like it count."""
        decisions = self.comparison.ledger.backtest.decisions
        records = min(len(decisions[s].spec.history.scored_weight) for s in (self.comparison.choice, other))
        return MoreData(batches, round(batches * (records / len(self.batches))))

    def _late_reversal(self) -> LateReversal | None:
        """Prices the plan again as if every record had gone as those of the latest third did.

        One of the choice's rivals need only be materially cheaper there. Any other strategy must be so clearly.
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
        alternatives = list(filter(comparison.is_eligible, self.contest.alternatives))
        for other in alternatives:
            lead = comparison.npv(choice) - comparison.npv(other)
            lead += (shift := stretch * np.sum((paired.by_batch(choice) - paired.by_batch(other))[-late:]))
            margin = paired.block_margin(choice, other, LEVEL / len(alternatives)) * math.sqrt(stretch)
            needed = comparison.material + (0 if other in rivals else margin)
            if lead > needed + comparison.tolerance(comparison.npv(other)):
                return LateReversal(other, self._more_data(late, other), float(shift))
        return None
