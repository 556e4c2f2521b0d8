"""Finds our best predictions, on top of which a claim is simulated and by which a trial's records are picked."""

from dataclasses import dataclass

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.caching import memoized
from npvplan.decision.strategies import Strategy
from npvplan.evidence.improvement import Side
from npvplan.ledger.backtest import Decisions


@dataclass(frozen=True, eq=False)
class BestPredictions:
    """The best strategy whose model predicts the outcome of every scored record."""

    strategy: Strategy  # the choice, unless that is a rule or takes one action for all
    decisions: Decisions  # of its first layer, on the whole history


@memoized
def best_predictions(comparison: Comparison, without: str | None = None) -> BestPredictions | None:
    """Returns our best predictions, or those that do `without` a vendor. It is None if no model makes any."""
    grid, decisions = comparison.grid, comparison.ledger.backtest.decisions

    def predicts(strategy: Strategy) -> bool:
        is_model = strategy.model not in grid.constants and without not in strategy.vendors
        return is_model and Side(decisions[grid.first_layer(strategy)]).is_scorable

    choice = comparison.choice if without is None else comparison.best_without(without)
    best = choice if predicts(choice) else comparison.best_of(np.array(list(map(predicts, grid.by_preference))))
    return None if best is None else BestPredictions(best, decisions[grid.first_layer(best)])
