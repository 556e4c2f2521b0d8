"""The most to spend on building each model, and how each fares over time."""

from dataclasses import dataclass

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.decision.strategies import Strategy
from npvplan.ledger.backtest import Backtest


@dataclass(frozen=True)
class ModelAdvice:
    """What one model may cost to build."""

    max_budget: float | None  # the build cost at which it breaks even; None if it does not pay even for free
    build: float
    best: str  # the lowest strategy with the model
    against: str | None  # the lowest without it


def model_advice(comparison: Comparison, name: str) -> ModelAdvice:
    """Sets the lowest strategy with a model against the lowest that never builds it."""
    grid, strategies = comparison.grid, comparison.strategies
    build = grid.model_costs[name].build

    def builds(strategy: Strategy) -> bool:
        return any(grid.build_of(step.model) == name for _, step in comparison.ledger.rollout(strategy))

    own = np.array([grid.build_of(strategy.model) == name for strategy in strategies])
    best = comparison.lowest_of(own & [_eligible_if_built_free(comparison, s, build) for s in strategies])
    against = comparison.lowest_of(comparison.eligible & [not builds(strategy) for strategy in strategies])
    most = None
    if best and against:
        most = build + comparison.npv(against) - comparison.npv(best)
        most = max(most, 0.0) if most >= -comparison.tolerance(comparison.npv(best)) else None
    shown = best or comparison.lowest_of(own) or comparison.baseline
    return ModelAdvice(most, build, shown.id, against.id if against else None)


def _eligible_if_built_free(comparison: Comparison, strategy: Strategy, build: float) -> bool:
    spend = comparison.ledger.account(strategy).spend_by_year.copy()
    spend[0] -= build
    return bool(comparison.ledger.horizon.affords(spend, comparison.budget)) and comparison.may_run(strategy)


def aging(backtest: Backtest) -> dict[str, list[float | None]]:
    """Returns each model's cost of mistakes per record in each scored batch, with no data that it can do without."""
    volume, found = backtest.history.volume.tolist(), {}
    for name in backtest.grid.models:
        if name not in backtest.grid.constants:
            costs = backtest.decisions[backtest.grid.plainest(name)].cost_by_batch.tolist()
            found[name] = [cost / cases if cases else None for cost, cases in zip(costs, volume, strict=True)]
    return found
