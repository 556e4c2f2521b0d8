"""How well a targeted policy picks: its gain against the share bought, and what it promised against what came."""

from dataclasses import dataclass

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.decision.strategies import NOBODY, Step, Strategy
from npvplan.ledger.gain_curve import running_total

_SHARES = np.concatenate([[0, 0.01, 0.025], np.arange(1, 21) / 20])


@dataclass(frozen=True)
class SharePoint:
    """What looking up a share of the records saves on mistakes over the replay, undiscounted and before the bill."""

    share: float
    targeted: float
    at_random: float


@dataclass(frozen=True)
class Decile:
    """The saving per record in one tenth of the records. Decile 1 has the highest expected gain."""

    decile: int
    promised: float
    realised: float


@dataclass(frozen=True)
class Targeting:
    """How well one strategy picks the records to ask one vendor about."""

    strategy: str
    share_bought: float  # of the records that have something to buy
    saved: float  # undiscounted, over the replay, at that share
    curve: list[SharePoint]
    deciles: list[Decile]
    for_all: str | None = None  # the strategy that differs only in buying from the vendor for all, if that is on offer


def targeting(comparison: Comparison, vendor: str) -> Targeting | None:
    """Describes the choice if it targets the vendor, or else the lowest strategy that does, if there is one.

    A waterfall is described without its other steps. Under a capacity there is no such curve, since what one look-up
    saves then depends on all the others.
    """
    ledger = comparison.ledger
    among = np.array([strategy.policy.targeted_vendors == (vendor,) for strategy in comparison.strategies])
    choice = comparison.choice.keeping(comparison.choice.vendors_for_all | {vendor})
    strategy = choice if vendor in choice.policy.targeted_vendors else comparison.best_of(among)
    if strategy is None or ledger.backtest.spec.capacity:
        return None
    run = ledger.account(strategy).phases[-1].run.replayed
    history, rows = run.history, run.history.timeline.scored_rows
    if not len(needed := np.flatnonzero(history.lookups[vendor].needed[rows])):
        return None
    gain = np.maximum(ledger.backtest.forecasts[strategy].steps[Step(NOBODY, vendor)].gain, 0)
    order = needed[np.lexsort((history.tie_breaker[needed], -gain[needed]))]
    weight, saving = history.scored_weight[order], ledger.backtest.decisions[strategy].saving(frozenset([vendor]))
    cases, promised, saved = map(running_total, (weight, weight * gain[order], saving[order]))

    def at(shares: np.ndarray, total: np.ndarray) -> np.ndarray:
        return np.interp(shares * cases[-1], cases, total)

    tenths = [np.diff(at(np.arange(11) / 10, total)) * 10 / cases[-1] for total in (promised, saved)]
    branches = run.plan_branches() if run is ledger.account(strategy).final_run.replayed else []
    bought = sum((branch.weight for branch in branches if vendor in branch.asked), np.zeros(len(saving)))
    bought *= history.volume.sum() / (ledger.horizon.volume.sum() or 1)  # from the plan's volume to the replay's
    points = np.column_stack([_SHARES, at(_SHARES, saved), _SHARES * saved[-1]])
    return Targeting(
        strategy.id,
        share_bought=float(bought.sum() / cases[-1]),
        saved=float(bought / history.scored_weight @ saving),
        curve=[SharePoint(*point) for point in points.tolist()],
        deciles=[Decile(place + 1, *pair) for place, pair in enumerate(np.column_stack(tenths).tolist())],
        for_all=_buying_for_all(comparison, strategy, vendor),
    )


def _buying_for_all(comparison: Comparison, targeted: Strategy, vendor: str) -> str | None:
    others = targeted.vendors - {vendor}
    rivals = (one for one in comparison.strategies if one.vendors_for_all == targeted.vendors == one.vendors)
    return next((one.id for one in rivals if one.keeping(others) == targeted.keeping(others)), None)
