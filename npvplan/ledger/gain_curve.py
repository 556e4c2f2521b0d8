"""Which records a targeted policy looks up: the most promising, as many as maximise expected gain less the bill."""

from dataclasses import dataclass

import numpy as np

from npvplan.ledger.tariffs import Tariff


def running_total(values: np.ndarray) -> np.ndarray:
    """Returns the cumulative sums, starting with 0, so that a difference of two is the sum of a stretch."""
    return np.concatenate([[0.0], np.cumsum(values, dtype=float)])


@dataclass(frozen=True)
class Candidates:
    """The look-ups that could be bought, one for each record. Gains and units are for one real case."""

    gain: np.ndarray  # expected
    billed: np.ndarray  # the units that we expect to pay for
    weight: np.ndarray
    askable: np.ndarray
    explored: np.ndarray  # bought whatever its gain
    tie_breaker: np.ndarray


@dataclass(frozen=True, eq=False)
class GainCurve:
    """The cumulative expected gain of look-ups, in the order of buying. With it, a new price is a few binary searches.

    The records are cut into parts, usually batches. Within a part, the explored records come first, and the rest
    follow by expected gain per billed unit. A position on the curve lies between two records. The curve is built
    only from what is known before buying.
    """

    order: np.ndarray  # the records, in the order of buying
    starts: np.ndarray  # the first position of each part, and the last position of all
    promised: np.ndarray  # running totals of the expected gain
    billed: np.ndarray  # running totals of the expected units
    _falling: np.ndarray  # every record's gain per billed unit, negated so that it is sorted
    _sort_key: np.ndarray  # rises along the curve. Within a part: 0 if explored, else the rank in `_falling`, from 1

    @classmethod
    def of(cls, candidates: Candidates, part: np.ndarray, parts: int) -> "GainCurve":
        """Sorts the look-ups. `part` gives each record's part, from 0 to `parts` - 1."""
        rows, weight = np.flatnonzero(candidates.askable), candidates.weight
        per_unit = np.divide(candidates.gain, candidates.billed, out=np.zeros(len(part)), where=candidates.billed > 0)
        shuffled = rows[np.argsort(candidates.tie_breaker[rows])]
        ranked = shuffled[np.argsort(-per_unit[shuffled], kind="stable")]
        key = part[ranked] * (len(rows) + 1) + np.where(candidates.explored[ranked], 0, np.arange(1, len(rows) + 1))
        by_part = np.argsort(key, kind="stable")
        order, key = ranked[by_part], key[by_part]
        starts = np.searchsorted(key, np.arange(parts + 1) * (len(rows) + 1))
        promised, billed = (running_total(weight[order] * each[order]) for each in (candidates.gain, candidates.billed))
        return cls(order, starts, promised, billed, -per_unit[ranked], key)

    @property
    def highest_price(self) -> float:
        """The highest unit price at which any record is worth buying."""
        return float(-self._falling[0]) if len(self._falling) else 0.0

    def stops(self, tariff: Tariff, part: np.ndarray, scale: np.ndarray, rise: np.ndarray) -> np.ndarray:
        """Returns, for each period, the position up to which to buy.

        Each period holds `scale` times the records of its `part`, and pays `rise` times the quoted prices. The gain
        is concave and the bill is straight between its kinks, so the best position is at a kink, or where the gain
        of one more record falls to a unit price. The bill need not rise with the units.
        """
        part, scale, rise = (column[:, None] for column in (part, scale, rise))
        start, end, origin = self.starts[part], self.starts[part + 1], part * (len(self.order) + 1)
        prices = np.append(tariff.each, [0, np.inf]) * rise
        # `positions` is period x candidate position.
        positions = np.searchsorted(self._sort_key, origin + np.searchsorted(self._falling, -prices), side="right")
        if len(tariff.kinks):
            units = self.billed[start] + tariff.kinks * (1 + 1e-11) / np.maximum(scale, 1e-200)
            past = np.searchsorted(self.billed, units, side="right")
            positions = np.hstack([positions, np.clip(np.hstack([past - 1, past]), positions[:, -1:], end)])
        positions.sort(axis=1)
        gain = scale * (self.promised[positions] - self.promised[start])
        net = gain - rise * tariff.charge(scale * (self.billed[positions] - self.billed[start]))
        return positions[np.arange(len(positions)), net.argmax(axis=1)]

    def thresholds(self, tariff: Tariff, part: np.ndarray, scale: np.ndarray, rise: np.ndarray) -> np.ndarray:
        """Returns, for each period, a gain per billed unit above which to buy so as to reach its stop.

        It is the price of one more unit there, unless the stop is at a kink.
        """
        stop, start, end = self.stops(tariff, part, scale, rise), self.starts[part], self.starts[part + 1]
        rank = self._sort_key % (len(self.order) + 1)
        along = np.concatenate([[np.inf], np.append(np.inf, -self._falling)[rank], [0.0]])
        last_bought, first_left = np.where(stop > start, along[stop], np.inf), np.where(stop < end, along[stop + 1], 0)
        price = rise * tariff.slope(scale * (self.billed[stop] - self.billed[start]))
        return np.maximum(np.minimum(price, last_bought * (1 - 1e-9)), first_left * (1 + 1e-9))
