"""The bridge from today to the choice, and what the spending buys beyond the changes that are free."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.advice.ranges import Ranges
from npvplan.evidence.paired import Course, Interval, strategies_of
from npvplan.ledger import returns

QUANTILES = (np.arange(100) + 0.5) / 100


class BridgeKind(StrEnum):
    """What one step of the bridge adds."""

    FREE = "free"
    MODEL = "model"
    VENDOR = "vendor"


@dataclass(frozen=True)
class BridgeStep:
    """What one more change saves, net of what it costs, after the steps before it."""

    step: str  # "free", or the name of the model or the vendor
    gain: float
    interval: Interval  # of the gain, at 90%
    kind: BridgeKind
    strategy: str  # that has been reached after this step


@dataclass(frozen=True)
class Spending:
    """What the advice pays for, measured against the best free option."""

    against: str  # the best free option
    free_gain: float  # of that option over the baseline
    cost: float  # how much more is spent on data and models
    gain: float  # net of that cost
    interval: Interval  # of the gain, at 90%, from the luck of the sample alone
    irr: float | None
    irr_status: returns.IrrStatus
    payback: int | None
    quantiles: list[float]  # of the gain, given luck and the ranges together: the middle of each hundredth


def bridge(comparison: Comparison) -> list[BridgeStep]:
    """Splits the choice's gain into what is free, then its model, then each new vendor."""
    grid, choice, free = comparison.grid, comparison.choice, comparison.best_free
    added = [purchase.vendor for purchase in choice.policy.purchases if purchase.vendor not in grid.incumbents]
    has_free_model = choice.model in comparison.signals.free_models
    stops = [(BridgeKind.FREE, "", grid.baseline), (BridgeKind.FREE, BridgeKind.FREE.value, free)]
    for count in range(has_free_model, len(added) + 1):
        # An incumbent that a new vendor replaces stays until the last step, so that no step is charged for its loss.
        reached = grid.with_incumbents(choice.keeping(grid.incumbents | set(added[:count])), free.vendors_for_all)
        named = (BridgeKind.VENDOR, added[count - 1]) if count else (BridgeKind.MODEL, grid.build_of(choice.model))
        stops.append((*named, reached))
    stops[-1] = (*stops[-1][:2], choice)
    return [
        BridgeStep(name, *comparison.gain(after, before), kind, after.id)
        for (_, _, before), (kind, name, after) in pairwise(stops)
    ]


def spending(ranges: Ranges, advice: Course) -> tuple[Spending, float] | tuple[None, None]:
    """Returns what the advice's spending buys, and the chance that it gains, unless it pays for nothing new."""
    comparison, free = ranges.comparison, ranges.comparison.best_free
    if all(comparison.free[comparison.grid.place[strategy]] for strategy in strategies_of(advice)):
        return None, None
    ours, theirs, gains = comparison.account(advice), comparison.account(free), ranges.gains(advice, free)
    saved, (gain, interval) = theirs.cash - ours.cash, comparison.gain(advice, free)
    irr = returns.internal_rate(saved, ours.schedule)
    found = Spending(
        against=free.id,
        free_gain=comparison.npv(comparison.baseline) - theirs.npv_cost,
        cost=ours.schedule.present(ours.spend - theirs.spend),
        gain=gain,
        interval=interval,
        irr=irr.rate,
        irr_status=irr.status,
        payback=returns.payback(saved),
        quantiles=np.quantile(gains, QUANTILES).tolist(),
    )
    return found, float(np.mean(gains > 0))
