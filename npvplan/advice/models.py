"""What each model may cost to build, and how it ages."""

import numpy as np

from npvplan.advice.result import ModelAdvice
from npvplan.advice.standing import Standing
from npvplan.scenario import Strategy


def advised(standing: Standing, name: str) -> ModelAdvice:
    ledger, grid = standing.ledger, standing.ledger.grid
    build = grid.models[name].build

    def builds(strategy: Strategy) -> bool:
        return any(grid.build_of(step.model) == name for _, step in ledger.rollout(strategy))

    own = np.array([grid.build_of(strategy.model) == name for strategy in standing.strategies])
    best = standing.lowest_of(own & [_fits_but_for(standing, strategy, build) for strategy in standing.strategies])
    against = standing.lowest_of(standing.eligible & [not builds(strategy) for strategy in standing.strategies])
    most = None
    if best and against:
        most = build + standing.npv(against) - standing.npv(best)
        most = max(most, 0.0) if most >= -standing.tie(standing.npv(best)) else None
    shown = best or standing.lowest_of(own) or standing.baseline
    return ModelAdvice(most, build, shown.id, against.id if against else None)


def _fits_but_for(standing: Standing, strategy: Strategy, build: float) -> bool:
    """Whether it would be eligible if the build were free."""
    if standing.budget is None:
        return not standing.short_of(strategy)
    spend = standing.ledger.account(strategy).spend_by_year.copy()
    spend[0] -= build
    return bool(standing.ledger.horizon.affords(spend, standing.budget)) and not standing.short_of(strategy)


def aging(standing: Standing) -> dict[str, list[float | None]]:
    board = standing.ledger.board
    volume = board.history.volume.tolist()
    return {
        name: [
            cost / cases if cases else None
            for cost, cases in zip(board.by_batch(Strategy(name)).tolist(), volume, strict=True)
        ]
        for name in board.grid.models
        if name not in board.grid.always
    }
