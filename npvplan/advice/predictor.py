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
def best_predictions(comparison: Comparison) -> BestPredictions | None:
    """Returns our best predictions, or None if no model predicts the outcome."""
    grid, decisions = comparison.grid, comparison.ledger.backtest.decisions
    predicts = np.array(
        [s.model not in grid.constants and Side(decisions[grid.first_layer(s)]).is_scorable for s in grid.by_preference]
    )
    best = comparison.choice if predicts[grid.place[comparison.choice]] else comparison.best_of(predicts)
    return best and BestPredictions(best, decisions[grid.first_layer(best)])
