"""A strategy's mistakes and billed units in each period of the plan, were it to decide in that period."""

from dataclasses import dataclass

import numpy as np

from npvplan.ledger.buying import Ladder
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.invoices import Tariff
from npvplan.ledger.scoreboard import Rewards, Scoreboard
from npvplan.scenario import Purchase, Scenario, Strategy


@dataclass(frozen=True, eq=False)
class Picks:
    """For each period, the stretch of the ladder that `targeted` buys."""

    ladder: Ladder
    rewards: Rewards
    start: np.ndarray
    stop: np.ndarray
    scale: np.ndarray

    def total(self, running: np.ndarray) -> np.ndarray:
        return self.scale * (running[self.stop] - running[self.start])

    def counts(self, period_weights: np.ndarray) -> np.ndarray:
        """What each look-up on the ladder counts for, in a weighted sum over the periods."""
        weight, size = self.scale * period_weights, len(self.ladder.order) + 1
        return np.cumsum(np.bincount(self.start, weight, size) - np.bincount(self.stop, weight, size))[:-1]


@dataclass(frozen=True, eq=False)
class Flow:
    mistakes: np.ndarray
    units: dict[str, np.ndarray]
    dumped: dict[tuple[str, Purchase], float]  # units billed once, as delivered, by biller and dump
    picks: Picks | None = None


def steady_flow(board: Scoreboard, scenario: Scenario, horizon: Horizon, strategy: Strategy) -> Flow:
    usages = {purchase.vendor: board.usage(strategy, purchase, scenario) for purchase in strategy.purchases}
    return Flow(
        horizon.projected(board.by_batch(strategy)),
        {vendor: horizon.projected(usage.by_batch) for vendor, usage in usages.items()},
        {(vendor, dump): units for vendor, usage in usages.items() for dump, units in usage.dumped.items()},
    )


def targeted_flow(board: Scoreboard, horizon: Horizon, strategy: Strategy, tariff: Tariff, rise: np.ndarray) -> Flow:
    ladder, rewards = board.ladder(strategy, tariff.price.per, horizon.pooled)
    periods = len(horizon)
    part, scale = (np.zeros(periods, int), horizon.scale) if horizon.pooled else (np.arange(periods), np.ones(periods))
    picks = Picks(ladder, rewards, ladder.starts[part], ladder.stops(tariff, part, scale, rise), scale)
    mistakes = horizon.projected(board.by_batch(strategy)) - picks.total(rewards.saved)
    return Flow(mistakes, {strategy.purchases[0].vendor: picks.total(rewards.billed)}, {}, picks)
