"""The units for which each vendor bills a strategy that buys for all."""

from dataclasses import dataclass

import numpy as np

from npvplan.history.history import History
from npvplan.scenario import Purchase, Scenario


@dataclass(frozen=True)
class Usage:
    by_batch: np.ndarray
    dumped: dict[Purchase, float]  # billed once, when each dump of rows arrives


def usage_of(history: History, scenario: Scenario, purchase: Purchase, rows: tuple[Purchase, ...]) -> Usage:
    """`rows` are the strategy's purchases of rows, which are looked up like our own."""
    timeline = history.timeline
    records, periods = np.arange(timeline.first_scored, timeline.own), timeline.period
    if purchase.amount is not None:
        records, periods, rows = records[:0], periods[:0], (purchase,)
    dumps = [bought for bought in rows if scenario.vendors[bought.vendor].delivery == "dump"]

    def units(purchases: list[Purchase]) -> np.ndarray:
        deliveries = [history.deliveries[bought] for bought in purchases]
        every = np.concatenate([records, *(delivery.rows for delivery in deliveries)])
        when = np.concatenate([periods, *(delivery.period for delivery in deliveries)])
        return _units(history, purchase.vendor, scenario.vendors[purchase.vendor].price.per, every, when)

    regular = [bought for bought in rows if bought not in dumps]
    by_batch = units(regular)
    return Usage(by_batch, {dump: float((units([*regular, dump]) - by_batch).sum()) for dump in dumps})


def _units(history: History, vendor: str, per: str, records: np.ndarray, periods: np.ndarray) -> np.ndarray:
    batches, weight = len(history.timeline.scored), history.records.weight[records]
    if (lookups := history.lookups.get(vendor)) is None:
        return np.bincount(periods, weight, minlength=batches).astype(float)
    if per == "key" and lookups.key is not None:
        asked = np.unique((lookups.key[records] * batches + periods)[lookups.keyed[records]])
        return np.bincount(asked % batches, minlength=batches).astype(float)
    return np.bincount(periods, weight * (lookups.hit if per == "hit" else lookups.asks)[records], minlength=batches)
