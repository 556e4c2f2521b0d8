"""Counts the units that a vendor bills when it is bought for all, or asked about one record."""

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.strategies import Purchase
from npvplan.history.history import History
from npvplan.history.trials import sampled_hit_rate
from npvplan.scenario.price import BillingUnit

RowOrder = tuple[str, float]  # a vendor of rows, and the amount ordered


@memoized
def units_for_all(
    history: History, purchase: Purchase, row_orders: tuple[RowOrder, ...], per: BillingUnit, is_incumbent: bool
) -> tuple[np.ndarray, dict[RowOrder, float]]:
    """Returns the units that one vendor bills in each scored batch, and for each dump.

    Bought rows are looked up like ours. An incumbent is asked before today's decision, so also about declined records.
    True positives depend on the decisions, so `policies.with_success_fees` puts them in place of these look-ups.
    """
    timeline, flow = history.timeline, history.flow
    ours = np.arange(timeline.first_scored, timeline.own), timeline.period, history.scored_weight
    if purchase.amount is not None:
        ours, row_orders = (ours[0][:0], ours[1][:0], ours[2][:0]), ((purchase.vendor, purchase.amount),)
    dumps = [order for order in row_orders if history.spec.vendors[order[0]].delivery == "dump"]
    full_size = 1 + history.left_out.simulated_rows / timeline.own  # rows were ordered for the records not set aside

    def units(orders: list[RowOrder]) -> np.ndarray:
        deliveries = (history.deliveries[order] for order in orders)
        bought = [(d.rows, d.period, history.records.weight[d.rows] * full_size) for d in deliveries]
        return _billed(history, purchase.vendor, per, *map(np.concatenate, zip(ours, *bought, strict=True)))

    regular = [order for order in row_orders if order not in dumps]
    by_batch = units(regular)
    by_dump = {dump: float((units([*regular, dump]) - by_batch).sum()) for dump in dumps}
    if is_incumbent:
        declined = flow.declined[timeline.warm_up : timeline.count]
        by_batch = by_batch * (1 + np.divide(declined, history.volume, out=0.0 * declined, where=history.volume > 0))
    return by_batch, by_dump


@memoized
def units_if_asked(history: History, vendor: str, bills_hits: bool) -> np.ndarray:
    """Returns what a targeted vendor bills for each scored record, if it is asked."""
    hit = history.lookups[vendor].hit[history.timeline.scored_rows]
    return history.scored_weight * hit if bills_hits else history.scored_weight


def _billed(
    history: History, vendor: str, per: BillingUnit, records: np.ndarray, periods: np.ndarray, cases: np.ndarray
) -> np.ndarray:
    batches = len(history.timeline.scored)
    if (lookups := history.lookups.get(vendor)) is None:
        return np.bincount(periods, cases, batches).astype(float)
    asked = lookups.askable[records]
    if per == "key" and lookups.key is not None:
        return distinct_keys(lookups.key[records[asked]], periods[asked], cases[asked], batches)
    if per != "hit":
        return np.bincount(periods, cases * asked, batches)
    hits = asked * sampled_hit_rate(history, vendor) if lookups.is_sampled else None
    return np.bincount(periods, cases * (lookups.hit[records] if hits is None else hits), batches)


def distinct_keys(keys: np.ndarray, periods: np.ndarray, cases: np.ndarray, batches: int) -> np.ndarray:
    """The distinct keys among each period's real cases, by the Good-Turing estimate.

    A key that one record holds stands for as many keys as that record has cases. A key that recurs is a common one,
    which the unseen cases share, so it counts once.
    """
    pairs, first, records = np.unique(keys * batches + periods, return_index=True, return_counts=True)
    return np.bincount(pairs % batches, np.where(records == 1, cases[first], 1.0), batches).astype(float)
