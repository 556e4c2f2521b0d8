"""Two classes: precision against recall, and what each floor on them costs."""

from typing import cast

import numpy as np

from npvplan.advice.result import FloorCost, TradeOff
from npvplan.advice.standing import Standing
from npvplan.decision import floors
from npvplan.decision.loss import FLAG, TwoClassLoss
from npvplan.ledger import records
from npvplan.ledger.book import Ledger

_POINTS = 100


def trade_off(standing: Standing) -> TradeOff | None:
    """The choice's curve, or else that of the lowest strategy with a model."""
    ledger, board = standing.ledger, standing.ledger.board
    history, rows = board.history, board.history.timeline.scored_rows
    strategy = next((s for s in (standing.choice, *standing.ranking) if s in board.forecasts), None)
    if strategy is None or ledger.scenario.costs.form != "two_classes" or not history.scored_outcome.any():
        return None
    forecast, scores, weights = board.forecasts[strategy], [], []
    for part in records.own_exposures(ledger, strategy):
        prediction = cast(np.ndarray, forecast.looked_up if part.looked_up else forecast.prediction)[rows]
        on_costs = board.grid.models[strategy.model].cost_sensitive == "threshold"
        scores.append(floors.lean(cast(TwoClassLoss, board.loss), prediction) if on_costs else prediction[:, FLAG])
        weights.append(part.weight)
    weight, outcome = np.concatenate(weights), np.tile(history.scored_outcome, len(weights))
    if not (kept := weight > 1e-9).any():
        return None
    curve = floors.TradeOff.of(np.concatenate(scores)[kept], outcome[kept], weight[kept])
    shown = np.unique(np.searchsorted(curve.recall, np.linspace(0.01, 1, _POINTS) * curve.recall[-1]))
    return TradeOff(strategy.id, curve.precision[shown].tolist(), curve.recall[shown].tolist())


def floor_costs(standing: Standing) -> list[FloorCost]:
    board, asked = standing.ledger.board, standing.ledger.scenario.require
    found = []
    for name, level in asked or ():
        if asked and level:
            scenario = board.scenario.model_copy(update={"require": asked.model_copy(update={name: 0.0})})
            relaxed = Standing.of(Ledger.of(board.following(scenario, board.grid)))
            cost = standing.npv(standing.choice) - relaxed.npv(relaxed.choice) if standing.eligible.any() else None
            found.append(FloorCost(name, level, cost, relaxed.choice.id))
    return found
