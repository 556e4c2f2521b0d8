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
    best: str  # the best option with the model
    against: str | None  # what would be chosen without it
    has_signal: bool = True  # False if it predicts no better than a free model, so that no build is worth paying for


def model_advice(comparison: Comparison, name: str) -> ModelAdvice:
    """Sets the best option with a model against what would be chosen if it were never built."""
    grid, strategies = comparison.grid, comparison.strategies
    build = grid.model_costs[name].build

    def builds(strategy: Strategy) -> bool:
        return any(grid.build_of(step.model) == name for _, step in comparison.ledger.rollout(strategy))

    own = np.array([grid.build_of(strategy.model) == name for strategy in strategies])
    possible = own & [
        _eligible_if_built_free(comparison, s, build) and _data_has_signal(comparison, s) for s in strategies
    ]
    proven = possible & [is_own and _model_has_signal(comparison, s) for s, is_own in zip(strategies, own, strict=True)]
    best = comparison.lowest_of(proven) or comparison.lowest_of(possible)
    against = comparison.choice_among(np.array([not builds(strategy) for strategy in strategies]))
    has_signal = bool(proven.any() or not possible.any())
    most = None
    if best and against:
        most = build + comparison.npv(against) - comparison.npv(best)
        most = (max(most, 0.0) if has_signal else 0.0) if most >= -comparison.tolerance(comparison.npv(best)) else None
    shown = best or comparison.lowest_of(own) or comparison.baseline
    return ModelAdvice(most, build, shown.id, against.id if against else None, has_signal)


def _data_has_signal(comparison: Comparison, strategy: Strategy) -> bool:
    unshown = comparison.signals.unshown(strategy)
    return comparison.options[comparison.grid.place[strategy]] or not any(a.vendor or a.is_key for a in unshown)


def _model_has_signal(comparison: Comparison, strategy: Strategy) -> bool:
    """A model that is free now would need a signal once its build cost anything, unless it is today's."""
    if comparison.grid.build_of(strategy.model) == comparison.baseline.model:
        return True
    return (signal := comparison.signals.of_model(strategy)) is None or signal.is_shown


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
