"""Turns quotes into thresholds: the expected gain for each billed unit from which a waterfall asks each vendor.

Under a flat price the threshold is the price. Tiers, minimums and included units move it to wherever the period's
volume is best spent.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from npvplan.decision.strategies import Step, asked_on
from npvplan.evi.waterfall import Cost, Induction, Precedents, Prospect, later_steps
from npvplan.ledger.gain_curve import Candidates, GainCurve
from npvplan.ledger.tariffs import Tariff

Thresholds = Mapping[str, np.ndarray]  # by vendor: one for each part of the records, or one for all of them
_ROUNDS = 2
_MOST_TRIES, _NEAR = 8, 0.01
_TIE = 1e-4  # of a threshold: how far a record's lot moves it, so that a kink can fall among equal gains


@dataclass(frozen=True, eq=False)
class Descent:
    """Some records that go down a waterfall, with all that decides which way, but for the thresholds."""

    order: tuple[str, ...]
    steps: dict[Step, Prospect]
    precedents: Precedents | None
    bills_hits: frozenset[str]  # the vendors that charge only for a hit
    weight: np.ndarray
    part: np.ndarray  # each record's period
    explored: np.ndarray  # the vendors that are asked whatever the gain, as one bit for each
    lot: np.ndarray  # a random number from 0 to 1
    has_kinks: frozenset[str] = frozenset()

    def take(self, rows: np.ndarray) -> "Descent":
        """Returns some of the records."""
        arrays = {name: getattr(self, name)[rows] for name in ("weight", "part", "explored", "lot")}
        return replace(self, steps={step: one.take(rows) for step, one in self.steps.items()}, **arrays)

    def induction(self, thresholds: Thresholds) -> Induction:
        """Values what may follow each step."""
        period = self.precedents.period if self.precedents else self.part[:0]
        return Induction.of(self.order, self.precedents, step_cost(thresholds, self.bills_hits, period))

    def _cost(self, thresholds: Thresholds, rows: np.ndarray | slice) -> Cost:
        plain = step_cost(thresholds, self.bills_hits, self.part[rows] if _vary(thresholds) else self.part[:0])
        return lambda step, prospect: plain(step, prospect) * self._nudge(step.vendor, rows)

    def _nudge(self, vendor: str, rows: np.ndarray | slice) -> np.ndarray | float:
        return 1 + _TIE * self.lot[rows] if vendor in self.has_kinks else 1.0

    def paths(self, thresholds: Thresholds) -> np.ndarray:
        """Returns the vendors that are asked about each record, as one bit for each place in the order."""
        return self._paths(self.induction(thresholds), thresholds)

    def _paths(self, induction: Induction, thresholds: Thresholds) -> np.ndarray:
        return induction.paths(self.steps, lambda rows: self._cost(thresholds, rows)) | self.explored

    def candidates(self, vendor: str, thresholds: Thresholds) -> Candidates:
        """Describes asking one vendor, where each record now stands when that vendor's turn comes.

        Its gain is what it adds to the best of the other steps that are open there.
        """
        at, induction = self.order.index(vendor), self.induction(thresholds)
        before, (gain, billed) = self._paths(induction, thresholds) & ((1 << at) - 1), np.zeros((2, len(self.weight)))
        for path in range(1 << at):
            rows, step = np.flatnonzero(before == path), Step(asked_on(self.order, path), vendor)
            own, cost = self.steps[step].take(rows), self._cost(thresholds, rows)
            others = (one for one in later_steps(self.order, step.asked) if self.order.index(one.vendor) > at)
            nets = [np.zeros(len(rows)), *(induction.net(one, self.steps[one].take(rows), cost) for one in others)]
            gain[rows] = (induction.value(step, own) - np.max(nets, axis=0)) / self._nudge(vendor, rows)
            billed[rows] = own.hit_rate if vendor in self.bills_hits else 1.0
        explored = (self.explored >> at & 1).astype(bool)
        return Candidates(np.maximum(gain, 0), billed, self.weight, explored | (gain > 0), explored, self.lot)

    def thresholds(
        self, tariffs: Mapping[str, Tariff], scale: np.ndarray, rises: Mapping[str, np.ndarray], pooled: bool
    ) -> Thresholds:
        """Returns each vendor's threshold in each period, which holds `scale` times its records.

        Those are all the records if `pooled`, and otherwise its own part. Where several quotes have kinks, each
        threshold is set in turn, with the others held.
        """
        rise = {vendor: rises.get(vendor, np.ones(len(scale))) for vendor in self.order}
        found = {vendor: tariffs[vendor].each[0] * rise[vendor] for vendor in self.order}
        kinked = [vendor for vendor in self.order if vendor in self.has_kinks]
        for vendor in kinked * min(len(kinked), _ROUNDS):
            found[vendor] = self._settled(vendor, found, tariffs[vendor], scale, rise[vendor], pooled)
        return found

    def _settled(
        self, vendor: str, others: Thresholds, tariff: Tariff, scale: np.ndarray, rise: np.ndarray, pooled: bool
    ) -> np.ndarray:
        """One vendor's threshold in each period.

        Which records reach a later vendor depends on its own threshold, since a low one draws them past the earlier
        vendors. So this looks for the threshold that gives itself back, by bisection.
        """
        part = np.zeros(len(scale), dtype=int) if pooled else np.arange(len(scale))

        def typical(each: np.ndarray) -> np.ndarray:
            return np.median(each, keepdims=True) if pooled else each

        held = {name: typical(each) for name, each in others.items()}
        low, high = np.zeros(len(held[vendor])), np.full(len(held[vendor]), np.inf)
        for nth in range(_MOST_TRIES):
            curve = GainCurve.of(self.candidates(vendor, held), self.part * (not pooled), part[-1] + 1)
            found = curve.thresholds(tariff, part, scale, rise)
            tried, given = held[vendor], typical(found)
            if vendor == self.order[0] or np.allclose(given, tried, rtol=_NEAR):
                break
            low, high = np.maximum(low, np.minimum(tried, given)), np.minimum(high, np.maximum(tried, given))
            held[vendor] = given if nth == 0 else (low + high) / 2
        return found

    @cached_property
    def highest_prices(self) -> dict[str, float]:
        """For each vendor, the unit price above which it is never chosen, even if all the others are free."""
        induction, found = self.induction(dict.fromkeys(self.order, np.zeros(1))), dict.fromkeys(self.order, 0.0)
        for step, prospect in self.steps.items():
            billed = prospect.hit_rate if step.vendor in self.bills_hits else np.ones(len(prospect.gain))
            per_unit = induction.value(step, prospect)[billed > 0] / billed[billed > 0]
            found[step.vendor] = float(per_unit.max(initial=found[step.vendor]))
        return found


def step_cost(thresholds: Thresholds, bills_hits: frozenset[str], part: np.ndarray) -> Cost:
    """Returns what a step is expected to cost, for records in these parts."""

    def cost(step: Step, prospect: Prospect) -> np.ndarray | float:
        each = thresholds[step.vendor]
        price = float(each[0]) if (each == each[0]).all() else each[part].astype(np.float32)
        return price * prospect.hit_rate if step.vendor in bills_hits else price

    return cost


def _vary(thresholds: Thresholds) -> bool:
    return any((each != each[0]).any() for each in thresholds.values())
