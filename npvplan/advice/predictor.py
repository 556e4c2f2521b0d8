"""Finds our best predictions, on top of which a claim is simulated and by which a trial's records are picked."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.caching import memoized
from npvplan.decision.strategies import NOBODY, Strategy
from npvplan.evi.answers import Predicted
from npvplan.evidence.improvement import Side
from npvplan.ledger.backtest import Decisions
from npvplan.ledger.policies import DirectRun
from npvplan.replay.forecasts import Forecast


@dataclass(frozen=True, eq=False)
class BestPredictions:
    """The best strategy whose model predicts the outcome of every scored record."""

    strategy: Strategy  # the choice, unless that is a rule or takes one action for all
    run: DirectRun  # of its first layer, on the whole history

    @property
    def decisions(self) -> Decisions:
        """Its model's decisions. Before any targeted look-up, they are the same at every price."""
        return self.run.decisions

    @property
    def after_lookups(self) -> Decisions:
        """The decisions by the prediction that each record ends with, once its targeted look-ups are in."""
        return _after_lookups(self.run)


@memoized
def _after_lookups(run: DirectRun) -> Decisions:
    decisions, branches = run.decisions, run.plan_branches()
    if not any(branch.asked for branch in branches):
        return decisions
    assert decisions.forecast is not None
    values = decisions.forecast.predictions[NOBODY].values.copy()
    scored, taken = values[run.history.timeline.scored_rows], np.argmax([b.weight for b in branches], axis=0)
    for place, branch in enumerate(branches):
        np.copyto(scored, cast(np.ndarray, decisions.prediction(branch.asked)), where=(taken == place)[:, None])
    return replace(decisions, forecast=Forecast({NOBODY: Predicted(values)}))


@memoized
def best_predictions(comparison: Comparison, wanted: Strategy, without: str | None = None) -> BestPredictions | None:
    """Returns a strategy's predictions or, if it makes none, the best that do `without` a vendor, if there are any."""
    grid, decisions = comparison.grid, comparison.ledger.backtest.decisions

    def predicts(strategy: Strategy) -> bool:
        is_model = strategy.model not in grid.constants and without not in strategy.vendors
        return is_model and Side(decisions[grid.first_layer(strategy)]).is_scorable

    best = wanted if predicts(wanted) else comparison.best_of(np.array(list(map(predicts, grid.by_preference))))
    return None if best is None else BestPredictions(best, comparison.ledger.run(best).on_all_records)
