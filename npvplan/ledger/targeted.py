"""Runs a policy that targets one vendor, along its gain curve. A new price is then a few binary searches."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.strategies import NOBODY, Asked, Step, Strategy
from npvplan.evi.waterfall import Prospect
from npvplan.history.history import History
from npvplan.ledger.backtest import Decisions
from npvplan.ledger.blocks import blocks_of
from npvplan.ledger.gain_curve import Candidates, GainCurve, running_total
from npvplan.ledger.policies import Branch, DirectRun, Projection, Rises, owed_after
from npvplan.ledger.successes import SuccessFee
from npvplan.ledger.tariffs import Tariff
from npvplan.ledger.units import units_if_asked
from npvplan.scenario.price import BillingUnit


@dataclass(frozen=True, eq=False)
class _Realised:
    """What really followed each look-up along a gain curve, as running totals."""

    saved: np.ndarray
    billed: np.ndarray


@dataclass(frozen=True, eq=False)
class TargetedRun(DirectRun):
    """Targeting one vendor. In each period it buys a stretch of the gain curve, whose length depends on the price."""

    vendor: str
    curve: GainCurve
    realised: _Realised
    start: np.ndarray  # by period: the positions on the curve between which it buys
    stop: np.ndarray
    scale: np.ndarray  # by period: how many records of the plan each replayed record stands for

    @classmethod
    def of(cls, projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> DirectRun:
        """Finds how many look-ups pay in each period, at that period's prices."""
        (vendor,), horizon = strategy.policy.targeted_vendors, projection.horizon
        decisions, tariff, ones = projection.backtest.decisions[strategy], tariffs[vendor], np.ones(len(horizon))
        assert decisions.forecast is not None
        per, history = tariff.price.per, projection.backtest.history
        curve = _gain_curve(decisions.forecast.steps[Step(NOBODY, vendor)], history, vendor, per, horizon.pooled)
        part, scale = (np.zeros(len(ones), int), horizon.scale) if horizon.pooled else (np.arange(len(ones)), ones)
        whole = scale * horizon.to_whole_period
        start, stop = curve.starts[part], curve.stops(tariff, part, whole, rises.get(vendor, ones))

        def bought(running: np.ndarray) -> np.ndarray:
            return scale * (running[stop] - running[start])

        def mistakes(made: Decisions) -> np.ndarray:
            return horizon.projected(made.cost_by_batch) - bought(_realised(made, curve, vendor, per).saved)

        realised = _realised(decisions, curve, vendor, per)
        costs, units = projection.by_period(decisions, mistakes), {vendor: bought(realised.billed)}
        units |= projection.units_beside(strategy, tariffs)
        return cls(decisions, horizon, costs, units, {}, vendor, curve, realised, start, stop, scale)

    def branches(self, period_weights: np.ndarray) -> list[Branch]:
        """Returns the records that it looks up, and then those that it does not."""
        weight = self.record_weights(period_weights)
        bought = np.zeros(len(weight))
        bought[self.curve.order] = self._times_bought(period_weights)
        bought = np.clip(bought * self.history.scored_weight, 0, weight)
        spec = self.decisions.spec
        return [
            Branch(spec, self._asked, self.decisions.actions(self._asked), bought, looked_up=True),
            Branch(spec, NOBODY, self.decisions.actions(), weight - bought, looked_up=False),
        ]

    def record_costs(self) -> np.ndarray:
        """Mixes each record's costs with and without a look-up, by how often it is bought over the plan."""
        bought, passed = (branch.weight for branch in self.plan_branches())
        share = bought / np.maximum(bought + passed, 1e-300)
        return share * self.decisions.costs(self._asked) + (1 - share) * self.decisions.costs()

    def weighted_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Adds what each look-up cost, less what it saved, to the cost of the mistakes without any."""
        costs = super().weighted_costs(period_weights, unit_prices)
        costs[self.curve.order] += self._net_costs(period_weights, unit_prices)
        return costs

    def cell_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Adds the same to each cell."""
        bought = blocks_of(self.history).sums(self._net_costs(period_weights, unit_prices), self.curve.order)
        return super().cell_costs(period_weights, unit_prices) + bought

    def _net_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        net = unit_prices[self.vendor] * np.diff(self.realised.billed) - np.diff(self.realised.saved)
        return net * self._times_bought(period_weights)

    def _successes_of(self, made: Decisions, fee: SuccessFee) -> np.ndarray:
        """The fee is another vendor's, and the look-ups that are bought change which records it is owed for."""
        added = running_total((owed_after(made, fee, self._asked) - owed_after(made, fee))[self.curve.order])
        return np.maximum(super()._successes_of(made, fee) + self.scale * (added[self.stop] - added[self.start]), 0)

    def mistakes_with(self, projection: Projection, answering: Asked) -> np.ndarray:
        """Returns the mistakes with its look-ups, or without any."""
        if self.vendor in answering:
            return self.mistakes
        return projection.by_period(self.decisions, lambda made: self.horizon.projected(made.cost_by_batch))

    def highest_price(self, vendor: str) -> float:
        """Returns the expected gain per billed unit of the most promising record."""
        return self.curve.highest_price

    @cached_property
    def _asked(self) -> Asked:
        return frozenset([self.vendor])

    def _times_bought(self, period_weights: np.ndarray) -> np.ndarray:
        """What each look-up on the curve counts for, in a weighted sum over the periods."""
        weight, size = self.scale * period_weights, len(self.curve.order) + 1
        return np.cumsum(np.bincount(self.start, weight, size) - np.bincount(self.stop, weight, size))[:-1]


@memoized
def _gain_curve(expected: Prospect, history: History, vendor: str, per: BillingUnit, pooled: bool) -> GainCurve:
    rows, lookups = history.timeline.scored_rows, history.lookups[vendor]
    gain = np.maximum(expected.gain, 0).astype(float)
    billed = expected.hit_rate.astype(float) if per == "hit" else np.ones(len(gain))
    candidates = Candidates(
        gain, billed, history.scored_weight, lookups.askable[rows], lookups.explored[rows], history.tie_breaker
    )
    if pooled:
        return GainCurve.of(candidates, np.zeros(len(gain), dtype=int), 1)
    return GainCurve.of(candidates, history.timeline.period, len(history.volume))


@memoized
def _realised(decisions: Decisions, curve: GainCurve, vendor: str, per: BillingUnit) -> _Realised:
    billed = units_if_asked(decisions.spec.history, vendor, per == "hit")
    saved = decisions.saving(frozenset([vendor]))
    return _Realised(running_total(saved[curve.order]), running_total(billed[curve.order]))
