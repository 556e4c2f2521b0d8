"""Which of a vendor's rows arrive before each batch."""

from dataclasses import dataclass

import numpy as np

from npvplan.history import draws
from npvplan.history.timeline import Timeline


@dataclass(frozen=True)
class Delivery:
    """The rows that a vendor delivers when one amount is ordered."""

    rows: np.ndarray  # row numbers in the history
    period: np.ndarray  # the period before which each row arrives
    ordered: float  # this and the next count weighted records
    delivered: float

    def received_by(self, period: int) -> np.ndarray:
        """Returns the rows that have arrived when a period begins."""
        return np.sort(self.rows[self.period <= period])


def deliver(
    stock: np.ndarray, amount: float, dump: bool, timeline: Timeline, weight: np.ndarray, seed: int
) -> Delivery:
    """Fills each period's order with rows drawn at random from those of `stock` whose outcome is known by then.

    A `dump` is one order for the whole plan, at its start. A shortfall is not made up later.
    """
    volume = np.bincount(timeline.period, weight[timeline.scored_rows], minlength=len(timeline.scored))
    orders = np.round(amount * (volume.sum(keepdims=True) if dump else volume))
    left = stock[np.argsort(draws.uniform(seed, "rows", len(stock)))]
    parts = []
    for period, order in enumerate(orders):
        ready = np.flatnonzero(timeline.usable_from[left] <= timeline.warm_up + period)
        weights = weight[left[ready]]
        taken = ready[np.cumsum(weights) - weights / 2 <= order]
        parts.append(left[taken])
        if len(taken) < len(ready):
            orders[period] = weights[: len(taken)].sum()  # met, as nearly as whole rows can
        left = np.delete(left, taken)
    rows = np.concatenate(parts)
    periods = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return Delivery(rows, periods, float(orders.sum()), float(weight[rows].sum()))
