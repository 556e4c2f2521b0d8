"""How well `targeted` picks: its gain against the share bought, and what it promised against what came."""

import numpy as np

from npvplan.advice.result import Decile, SharePoint, Targeting
from npvplan.advice.standing import Standing
from npvplan.ledger import records
from npvplan.ledger.buying import running_total

_SHARES = np.concatenate([[0, 0.01, 0.025], np.arange(1, 21) / 20])


def targeting(standing: Standing, vendor: str) -> Targeting | None:
    """For the choice if it targets the vendor, else for the lowest strategy that does."""
    among = standing.field.using(vendor) & [strategy.targeted for strategy in standing.strategies]
    strategy = standing.choice if among[standing.field.place[standing.choice]] else standing.best_of(among)
    board = standing.ledger.board
    history, rows = board.history, board.history.timeline.scored_rows
    asks = np.flatnonzero(history.lookups[vendor].asks[rows]) if strategy else np.arange(0)
    if strategy is None or not len(asks) or (gain := board.forecasts[strategy].gain) is None:
        return None
    order = asks[np.lexsort((history.luck[asks], -gain[rows][asks]))]
    weight = history.scored_weight[order]
    saving = board.mistakes(strategy) - board.mistakes(strategy, looked_up=True)
    cases, promised, saved = map(running_total, (weight, weight * gain[rows][order], saving[order]))

    def at(shares: np.ndarray, total: np.ndarray) -> np.ndarray:
        return np.interp(shares * cases[-1], cases, total)

    tenths = [np.diff(at(np.arange(11) / 10, total)) * 10 / cases[-1] for total in (promised, saved)]
    bought = next(records.own_exposures(standing.ledger, strategy)).weight
    bought = bought * history.volume.sum() / (standing.ledger.horizon.volume.sum() or 1)
    return Targeting(
        strategy.id,
        share_bought=float(bought.sum() / cases[-1]),
        saved=float(bought / history.scored_weight @ saving),
        curve=[
            SharePoint(*point) for point in np.column_stack([_SHARES, at(_SHARES, saved), _SHARES * saved[-1]]).tolist()
        ],
        deciles=[Decile(place + 1, *pair) for place, pair in enumerate(np.column_stack(tenths).tolist())],
    )
