"""For two classes: precision against recall, and what each floor on them costs."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.decision.floors import PrecisionRecall
from npvplan.decision.loss import TwoClassLoss
from npvplan.scenario import Scenario

_POINTS = 100


@dataclass(frozen=True)
class FloorCost:
    """What one floor costs."""

    floor: str
    level: float
    cost: float | None  # what the choice would save without this floor; None if no strategy meets the floors
    choice_without: str


@dataclass(frozen=True)
class TradeOff:
    """The precision and the recall that one strategy would have at other cut-offs."""

    strategy: str
    precision: list[float]
    recall: list[float]


def trade_off(comparison: Comparison, scenario: Scenario) -> TradeOff | None:
    """Returns the choice's curve or, if the choice makes no predictions, that of the lowest strategy that does."""
    ledger, forecasts = comparison.ledger, comparison.ledger.backtest.forecasts
    strategy = next((s for s in (comparison.choice, *comparison.ranking) if s in forecasts), None)
    if strategy is None or not scenario.costs.has_two_classes:
        return None
    run = ledger.account(strategy).phases[-1].run.replayed
    decisions, branches = run.decisions, run.plan_branches()
    loss = cast(TwoClassLoss, decisions.spec.loss)
    score = np.concatenate([decisions.model.flag_score(loss, decisions.prediction(b.asked)) for b in branches])
    weight = np.concatenate([branch.weight for branch in branches])
    outcome, kept = np.tile(run.history.scored_outcome, len(branches)), weight > 1e-9
    if not outcome[kept].any():
        return None
    curve = PrecisionRecall.of(score[kept], outcome[kept], weight[kept])
    shown = np.unique(np.searchsorted(curve.recall, np.linspace(0.01, 1, _POINTS) * curve.recall[-1]))
    return TradeOff(strategy.id, curve.precision[shown].tolist(), curve.recall[shown].tolist())


def floor_costs(comparison: Comparison, scenario: Scenario) -> list[FloorCost]:
    """Chooses again without each floor in turn."""
    floors, found = scenario.require, []
    for name, level in floors or ():
        if floors and level:
            lifted = scenario.model_copy(update={"require": floors.model_copy(update={name: 0.0})})
            without = comparison.with_scenario(lifted)
            cost = comparison.npv(comparison.choice) - without.npv(without.choice)
            found.append(FloorCost(name, level, cost if comparison.eligible.any() else None, without.choice.id))
    return found
