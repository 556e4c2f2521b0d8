"""What a trial is worth at each size, net of its price and of waiting, and which size is best."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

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

    @property
    def net(self) -> float:
        """The expected net benefit of sampling."""
        return self.value - self.cost

    @property
    def most_to_pay(self) -> float:
        """The price at which it would only break even."""
        return max(self.net + self.price, 0.0)


@dataclass(frozen=True)
class TrialValue:
    """What it is worth to find out more about one vendor."""

    sizes: list[TrialOption]
    best: int | None  # the records of the size with the highest net value. None means "decide now"
    most_to_pay: float  # for the best size or, if none pays, for the size that could bear the highest price
    perfect: float  # the value of knowing the gain exactly, which no trial can exceed

    @classmethod
    def of(cls, sizes: Iterable[TrialOption], perfect: float, material: float) -> "TrialValue":
        """Picks the best of some sizes, and the smallest of equals."""
        sizes = list(sizes)
        best = max(sizes, key=lambda size: round(size.net / (material or 1), 9), default=None)
        if best and best.net > _LEAST_WORTH_THE_BOTHER * material:
            return cls(sizes, best.records, best.most_to_pay, max(perfect, 0.0))
        return cls(sizes, None, max((size.most_to_pay for size in sizes), default=0.0), max(perfect, 0.0))

    @property
    def best_option(self) -> TrialOption | None:
        """The size that `best` names."""
        return next((size for size in self.sizes if size.records == self.best), None)


def trial_option(
    belief: Belief, outcome: TrialOutcome, after_waiting: float, records: int, price: TrialPrice, wait: tuple[int, int]
) -> TrialOption:
    """Values one size. `after_waiting` is its value once the delay is counted, and `wait` its periods and batches."""
    value = max(belief.value(outcome), 0.0)
    chance = float(belief.probability @ outcome.chance_of_change(belief.gain))
    cost = price.of(records) + max(value - after_waiting, 0.0)
    return TrialOption(records, value, cost, price.of(records), *wait, 1 - chance if belief.is_made_now else chance)


def round_sizes(least: float, most: int) -> Iterator[int]:
    """Yields the sizes 100, 200, 500, 1,000 and so on that are at least `least` and well under `most`, then `most`."""
    sizes = (step * 10**power for power in range(2, len(str(most))) for step in _STEPS)
    yield from (size for size in sizes if least <= size < 0.9 * most)
    if most:
        yield most
