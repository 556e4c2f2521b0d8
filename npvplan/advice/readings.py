"""Two readings: inputs that can be read in another way, and whether the choice would then be another.

The figures use one reading. The others are stated as values of the scenario key that would settle the question, so
each is priced exactly as it would be if the user wrote it. To add an ambiguity, yield it from `ambiguities`.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from npvplan.advice.comparison import Comparison
from npvplan.audit.trials import matches_can_be_a_sample
from npvplan.decision.strategies import Strategy
from npvplan.decision.trial_size import trial_size
from npvplan.scenario import Scenario
from npvplan.scenario.price import Due

Reread = Callable[[Mapping[str, Any]], Comparison]  # compares the strategies again, with some keys changed
YEARS_COMPARED = (1, 3)
_HINT_OF_A_SIGNAL = 0.5  # of the strength that shows one. It only keeps a doubt alive, so it can be lenient


class Question(StrEnum):
    """What another reading supposes."""

    ONLY_MATCHES_SENT = "only_matches_sent"  # a low match rate comes from a sampled trial
    ALL_SENT = "all_sent"  # the records that count as not sent were misses
    BLANKS_UNKNOWN = "blanks_unknown"  # records with no outcome are like the others, and were not declined
    SAME_DAY = "same_day"  # a vendor's rows dated by day were, or were not, known to that day's decisions
    LONGER_PLAN = "longer_plan"  # the choice is for longer than the scored history lasts


@dataclass(frozen=True)
class Ambiguity:
    """An input that can be read in another way than the figures read it."""

    question: Question
    key: str  # the scenario key that settles it
    values: tuple[Any, ...]  # its value under the other reading. If there are several, they must agree on a choice
    vendor: str | None = None  # whose data it concerns, if any
    also: Mapping[str, Any] = field(default_factory=dict)  # other keys that must change with it


@dataclass(frozen=True)
class OtherAnswer:
    """A doubt: under another reading, another strategy is materially better than the choice, or may well be."""

    ambiguity: Ambiguity
    comparison: Comparison  # under the ambiguity's first value
    strategy: Strategy
    lead: float | None  # over our choice, there. None if our choice is not eligible there
    is_proven: bool  # whether it is the choice there


def ambiguities(comparison: Comparison, scenario: Scenario) -> Iterator[Ambiguity]:
    """Yields each other reading of the scenario's inputs."""
    history = comparison.ledger.history
    yield from _short_plan(comparison, scenario)
    for vendor in (name for name in history.lookups if name in comparison.grid.vendors):
        key = f"vendors.{vendor}.trial"
        for share in history.lookups[vendor].coverage.other_readings:
            if share == 1:
                yield Ambiguity(Question.ALL_SENT, key, ("all",), vendor)
            elif matches_can_be_a_sample(history, vendor):
                yield Ambiguity(Question.ONLY_MATCHES_SENT, key, ({"share": share},), vendor)
        if (same_day := history.lookups[vendor].other_same_day) is not None:
            yield Ambiguity(Question.SAME_DAY, f"vendors.{vendor}.same_day", (same_day,), vendor)
    may_have_declined = history.flow.declined.any() or comparison.ledger.backtest.incumbents_behind_declines
    if scenario.data.blank_outcomes is None and may_have_declined:
        yield Ambiguity(Question.BLANKS_UNKNOWN, "data.blank_outcomes", ("unknown",))


def _short_plan(comparison: Comparison, scenario: Scenario) -> Iterator[Ambiguity]:
    """A plan of under a year, which the user did not ask for, and in which anything is paid once or takes time."""
    ledger, grid = comparison.ledger, comparison.grid
    if scenario.has_own_length or len(ledger.horizon) >= scenario.per_year or scenario.costs.vary_by_period:
        return
    prices = [ledger.price(vendor) for vendor in grid.vendors]
    once = any(price.fees(Due.ON_SIGNING, Due.ON_FIRST_DELIVERY) or price.term > scenario.per_year for price in prices)
    once |= any(costs.build for costs in grid.model_costs.values()) or bool(grid.incumbents)
    once |= any(vendor.delivery == "dump" for vendor in scenario.vendors.values())
    if once or scenario.budget is not None or any(map(ledger.ready, grid.strategies)):
        listed = scenario.budget if isinstance(scenario.budget, list) else None
        also = {"budget": listed + listed[-1:] * max(YEARS_COMPARED)} if listed else {}
        periods = tuple(years * scenario.per_year for years in YEARS_COMPARED)
        yield Ambiguity(Question.LONGER_PLAN, "horizon", periods, also=also)


def other_answers(comparison: Comparison, scenario: Scenario, reread: Reread) -> list[OtherAnswer]:
    """Prices every other reading, and returns those that would change the answer."""
    found = []
    for ambiguity in ambiguities(comparison, scenario):
        answers: list[OtherAnswer] = []
        for value in ambiguity.values:
            there = reread({**ambiguity.also, ambiguity.key: value})
            if (answer := _answer(ambiguity, comparison.choice, there)) is None:
                break
            answers.append(answer)
        else:
            if len({answer.comparison.pays_for(answer.strategy) for answer in answers}) == 1:
                found.append(answers[0])
    return found


def _answer(ambiguity: Ambiguity, ours: Strategy, there: Comparison) -> OtherAnswer | None:
    """What the other reading would advise in place of our choice, if that matters."""
    if ours not in there.grid.place or not there.is_eligible(ours):
        return OtherAnswer(ambiguity, there, there.choice, None, True) if there.choice != ours else None
    if (lead := there.npv(ours) - there.npv(there.choice)) > there.material:
        return OtherAnswer(ambiguity, there, there.choice, lead, True)
    vendor = ambiguity.vendor
    if ambiguity.question is not Question.ONLY_MATCHES_SENT or vendor is None or vendor in ours.vendors:
        return None
    # Read as a sample, the trial is small. It must not refuse a vendor only because it then proves nothing.
    is_tried = [vendor in there.grid.overlaid(strategy) for strategy in there.strategies]
    if (buyer := there.lowest_of(there.eligible & is_tried)) is None:
        return None
    lead = there.npv(ours) - there.npv(buyer)
    is_too_small = buyer.model in trial_size(there.grid, there.ledger.history, vendor).too_small_for
    may_pay = lead + there.paired.half_width(buyer, ours) * widening_for_a_guessed_trial(there, buyer) > there.material
    may_pay |= is_too_small and there.could_pay(vendor, ours)
    return OtherAnswer(ambiguity, there, buyer, lead, False) if may_pay else None


def widening_for_a_guessed_trial(comparison: Comparison, buyer: Strategy) -> int:
    """Returns the multiple of the usual margin of error for a strategy whose vendor's trial was not declared.

    That is 2 if the vendor's data seems to improve the predictions, and otherwise 1.
    """
    tried = comparison.grid.overlaid(buyer) - comparison.grid.incumbents
    return 2 if any(comparison.signals.of_vendor(buyer, name).strength > _HINT_OF_A_SIGNAL for name in tried) else 1
