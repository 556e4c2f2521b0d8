"""What a trial is worth at each size, net of its price and of waiting, and which size is best."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from npvplan.advice.comparison import Comparison
from npvplan.evidence.paired import Course
from npvplan.evidence.sample_information import Belief, TrialOutcome
from npvplan.scenario.claims import TrialPrice

_LEAST_WORTH_THE_BOTHER = 0.05  # of a material saving. Even a free trial takes someone's time
_STEPS = (1, 2, 5)


@dataclass(frozen=True)
class TrialOption:
    """One size of trial. Money is a present value."""

    records: int  # to send, besides any that were sent before
    value: float  # by how much the decision is expected to get better: the EVSI
    cost: float  # its price, and the gain that is lost by waiting for it
    price: float
    periods: int  # until we could decide
    new_batches: int  # that have to pass first, where the history has too few records left to send
    p_change: float  # the chance that we would then do otherwise than we would now
    most_to_pay: float  # the price at which it would only break even, or else all that the budget has left

    @property
    def net(self) -> float:
        """The expected net benefit of sampling."""
        return self.value - self.cost


@dataclass(frozen=True)
class TrialValue:
    """What it is worth to find out more about one vendor."""

    sizes: list[TrialOption]
    best: int | None  # the records of the size with the highest net value. None means "decide now"
    most_to_pay: float  # for the best size or, if none pays, for the size that could bear the highest price
    perfect: float  # the value of knowing the gain exactly, which no trial can exceed
    is_over_budget: bool = False  # whether a size that would pay is ruled out by its price, and none other pays
    holds_up_advice: bool = False  # whether a part of the advice would have to wait for it

    @classmethod
    def of(cls, sizes: Iterable[TrialOption], perfect: float, material: float) -> "TrialValue":
        """Picks the best of the sizes that fit the budget, and the smallest of equals."""
        sizes = list(sizes)
        paying = [size for size in sizes if size.net > _LEAST_WORTH_THE_BOTHER * material]
        affordable = (size for size in paying if size.price <= size.most_to_pay)
        if best := max(affordable, key=lambda size: round(size.net / (material or 1), 9), default=None):
            return cls(sizes, best.records, best.most_to_pay, max(perfect, 0.0))
        most = max((size.most_to_pay for size in sizes), default=0.0)
        return cls(sizes, None, most, max(perfect, 0.0), bool(paying))

    @property
    def best_option(self) -> TrialOption | None:
        """The size that `best` names."""
        return next((size for size in self.sizes if size.records == self.best), None)


@dataclass(frozen=True, eq=False)
class TrialOffer:
    """The terms on which we could find out more about one change."""

    belief: Belief
    price: TrialPrice
    room: float  # what the first year's budget has left for a trial

    def option(self, records: int, outcome: TrialOutcome, delayed: float, periods: int, batches: int) -> TrialOption:
        """Values one size, which takes so many periods and new batches. `delayed` is its value after that wait."""
        belief, price = self.belief, self.price.of(records)
        value, chance = (
            max(belief.value(outcome), 0.0),
            float(belief.probability @ outcome.chance_of_change(belief.gain)),
        )
        waiting, p_change = max(value - delayed, 0.0), 1 - chance if belief.is_made_now else chance
        most = max(min(value - waiting, self.room), 0.0)
        return TrialOption(records, value, price + waiting, price, periods, batches, p_change, most)


def room_in_budget(comparison: Comparison, course: Course) -> float:
    """Returns what the first year's budget has left, after a course of action."""
    budget = comparison.budget
    return math.inf if budget is None else float(budget[0] - comparison.account(course).spend_by_year[0])


def round_sizes(least: float, most: int) -> Iterator[int]:
    """Yields the sizes 100, 200, 500, 1,000 and so on that are at least `least` and well under `most`, then `most`."""
    sizes = (step * 10**power for power in range(2, len(str(most))) for step in _STEPS)
    yield from (size for size in sizes if least <= size < 0.9 * most)
    if most:
        yield most
