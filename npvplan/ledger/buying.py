"""Which records `targeted` looks up: the top ones, as many as maximise their expected gain less the invoice."""

from dataclasses import dataclass

import numpy as np

from npvplan.ledger.invoices import Tariff


def running_total(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[0.0], np.cumsum(values, dtype=float)])


@dataclass(frozen=True, eq=False)
class Ladder:
    """Records in the order of buying, part by part: first those explored, then by expected gain per billed unit.

    A place on the ladder lies between two records. It is built from what is known before buying, and nothing else.
    """

    order: np.ndarray
    starts: np.ndarray  # the first place of each part, and the last of all
    promised: np.ndarray  # running totals
    billed: np.ndarray
    _worth: np.ndarray  # every record's gain per billed unit, negated and sorted
    _rung: np.ndarray  # rises along the ladder; within a part, it is 0 if explored, else the rank in `_worth`, from 1

    @classmethod
    def of(cls, offers: "Offers", part: np.ndarray, parts: int) -> "Ladder":
        rows = np.flatnonzero(offers.open)
        worth = np.divide(offers.gain, offers.billed, out=np.zeros(len(part)), where=offers.billed > 0)
        shuffled = rows[np.argsort(offers.luck[rows])]
        ranked = shuffled[np.argsort(-worth[shuffled], kind="stable")]
        rung = part[ranked] * (len(rows) + 1) + np.where(offers.explored[ranked], 0, np.arange(1, len(rows) + 1))
        by_part = np.argsort(rung, kind="stable")
        order, rung = ranked[by_part], rung[by_part]
        starts = np.searchsorted(rung, np.arange(parts + 1) * (len(rows) + 1))
        promised, billed = (
            running_total(offers.weight[order] * per_case[order]) for per_case in (offers.gain, offers.billed)
        )
        return cls(order, starts, promised, billed, -worth[ranked], rung)

    @property
    def top(self) -> float:
        """The highest unit price at which any record is worth buying."""
        return float(-self._worth[0]) if len(self._worth) else 0.0

    def stops(self, tariff: Tariff, part: np.ndarray, scale: np.ndarray, rise: np.ndarray) -> np.ndarray:
        """For each period, the place up to which to buy. It holds `scale` times its part, at `rise` times the price.

        Gain is concave and the invoice is straight between its kinks, so the best place is at a kink or where the
        gain of one more record falls to a unit price. The invoice need not rise with the units.
        """
        part, scale, rise = (column[:, None] for column in (part, scale, rise))
        start, end, origin = self.starts[part], self.starts[part + 1], part * (len(self.order) + 1)
        prices = np.append(tariff.each, [0, np.inf]) * rise
        places = np.searchsorted(self._rung, origin + np.searchsorted(self._worth, -prices), side="right")
        if len(tariff.kinks):
            units = self.billed[start] + tariff.kinks * (1 + 1e-11) / np.maximum(scale, 1e-200)
            past = np.searchsorted(self.billed, units, side="right")
            places = np.hstack([places, np.clip(np.hstack([past - 1, past]), places[:, -1:], end)])
        places.sort(axis=1)
        gain = scale * (self.promised[places] - self.promised[start])
        net = gain - rise * tariff.charge(scale * (self.billed[places] - self.billed[start]))
        return places[np.arange(len(places)), net.argmax(axis=1)]


@dataclass(frozen=True)
class Offers:
    """Each record's look-up, per real case."""

    gain: np.ndarray  # expected
    billed: np.ndarray  # the units that we expect to pay for
    weight: np.ndarray
    open: np.ndarray  # whether it can be looked up
    explored: np.ndarray
    luck: np.ndarray
