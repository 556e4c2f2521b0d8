"""Finds our best predictions, on top of which a claim is simulated and by which a trial's records are picked."""

from dataclasses import dataclass, replace

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.caching import memoized
from npvplan.decision.strategies import NOBODY, Strategy
from npvplan.evidence.improvement import Side
from npvplan.ledger.backtest import Decisions
from npvplan.replay.forecasts import Forecast


@dataclass(frozen=True, eq=False)
class BestPredictions:
    """The best strategy whose model predicts the outcome of every scored record."""

    strategy: Strategy  # the choice, unless that is a rule or takes one action for all
    decisions: Decisions  # of its first layer, on the whole history

    @property
    def after_lookups(self) -> Decisions:
        """The decisions if the vendors that it targets were asked about every record, which no price changes."""
        return _fully_informed(self.decisions)


@memoized
def _fully_informed(decisions: Decisions) -> Decisions:
    assert decisions.forecast is not None
    predictions = decisions.forecast.predictions
    asked = max(predictions, key=len)
    return replace(decisions, forecast=Forecast({NOBODY: predictions[asked]})) if asked else decisions


@memoized
def best_predictions(comparison: Comparison, wanted: Strategy, without: str | None = None) -> BestPredictions | None:
    """Returns a strategy's predictions or, if it makes none, the best that do `without` a vendor, if there are any."""
    grid, decisions = comparison.grid, comparison.ledger.backtest.decisions

    def predicts(strategy: Strategy) -> bool:
        is_model = strategy.model not in grid.constants and without not in strategy.vendors
        return is_model and Side(decisions[grid.first_layer(strategy)]).is_scorable

    best = wanted if predicts(wanted) else comparison.best_of(np.array(list(map(predicts, grid.by_preference))))
    return None if best is None else BestPredictions(best, decisions[grid.first_layer(best)])
