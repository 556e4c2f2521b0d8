"""Runs a strategy's buying policy over the plan's periods: each record's action, and the units bought from each vendor.

`PolicyRun` is the one interface. The ledger, the statistics and the advice read it, and never ask what kind it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.floors import Confusion
from npvplan.decision.strategies import BuyForAll, BuyingPolicy, Purchase, Strategy, Targeted
from npvplan.history.history import History
from npvplan.ledger.backtest import Backtest, Decisions
from npvplan.ledger.blocks import blocks_of
from npvplan.ledger.gain_curve import Candidates, GainCurve, running_total
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.tariffs import Tariff
from npvplan.replay.forecasts import NOBODY, Asked, ExpectedLookup
from npvplan.scenario.price import BillingUnit

RowOrder = tuple[str, float]  # a vendor of rows, and the amount ordered
Rises = Mapping[str, np.ndarray]  # by vendor: each period's prices, as a multiple of the quoted ones


@dataclass(frozen=True, eq=False)
class Projection:
    """A backtest laid over the plan's periods. It is all of a ledger that no quote affects."""

    backtest: Backtest
    horizon: Horizon

    def by_period(self, decisions: Decisions, cost: Callable[[Decisions], np.ndarray]) -> np.ndarray:
        """Returns `cost(decisions)`, which has one entry for each period.

        If each period takes the whole replay's mean and the costs change by period, each gets its own costs.
        """
        if self.horizon.pooled and self.backtest.spec.costs.costs.vary_by_period:
            return np.array([cost(decisions.in_period(period))[period] for period in range(len(self.horizon))])
        return cost(decisions)


@dataclass(frozen=True, eq=False)
class Branch:
    """One way through a policy, such as "looked up" or "not looked up", with the actions at its end.

    Each array has one entry for each scored record. In a projected plan a record can take one branch in some periods
    and another in the rest, so the branches share out its weight.
    """

    asked: Asked  # the targeted vendors that were asked on the way
    actions: np.ndarray
    weight: np.ndarray
    looked_up: np.ndarray | bool  # whether any vendor was asked about the record


@dataclass(frozen=True, eq=False)
class PolicyRun(ABC):
    """What a strategy would do and buy in each period of the plan, if it were deciding in that period."""

    decisions: Decisions
    horizon: Horizon
    mistakes: np.ndarray  # their cost in each period
    units: dict[str, np.ndarray]  # by vendor: the units billed in each period
    dumped: dict[tuple[str, RowOrder], float]  # by vendor and dump of rows: the units billed once, on its arrival

    @classmethod
    @abstractmethod
    def of(cls, projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> "PolicyRun":
        """Runs a strategy. A vendor that is not in `rises` charges its quoted prices throughout."""

    @abstractmethod
    def branches(self, period_weights: np.ndarray) -> list[Branch]:
        """Returns every record's action, weighted so that a sum over the records is a weighted sum over the periods."""

    @abstractmethod
    def record_costs(self) -> np.ndarray:
        """Returns what each scored record's actions cost in the replay."""

    def cell_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Returns the costs that vary from record to record, summed over each cell of the blocks.

        Those are the mistakes, and any look-ups that are chosen record by record, which cost `unit_prices`.
        """
        counts = self.horizon.batch_weights(period_weights)[blocks_of(self.history).batch]
        return counts * self.decisions.cost_by_cell

    def highest_price(self, vendor: str) -> float:
        """Returns the unit price above which it stops choosing to ask a vendor that it targets."""
        raise KeyError(vendor)

    @property
    def history(self) -> History:
        """The records that were replayed."""
        return self.decisions.spec.history

    def plan_branches(self) -> list[Branch]:
        """Returns the branches over the whole plan, undiscounted, so that their weights add up to its volume."""
        return self.branches(np.ones(len(self.horizon)))

    @memoized
    def confusion(self, power: int) -> Confusion:
        """Counts the two classes' outcomes over the whole plan. With a `power` of 2 it sums the squared weights."""
        branches = self.plan_branches()
        actions, weight = zip(*((branch.actions, branch.weight**power) for branch in branches), strict=True)
        outcome = np.tile(self.history.scored_outcome, len(branches))
        return Confusion.of(np.concatenate(actions), outcome, np.concatenate(weight))

    def _record_weights(self, period_weights: np.ndarray) -> np.ndarray:
        return self.history.scored_weight * self.horizon.batch_weights(period_weights)[self.history.timeline.period]


@dataclass(frozen=True, eq=False)
class ForAllRun(PolicyRun):
    """Buying for all. Its actions and units are the same at any price, so one run serves every quote."""

    lookups: list[str]

    @classmethod
    def of(cls, projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> PolicyRun:
        """Reads nothing from the tariffs but the unit that each vendor bills."""
        billed_per = tuple(tariffs[purchase.vendor].price.per for purchase in strategy.policy.purchases)
        return _run_for_all(projection, strategy, billed_per)

    def branches(self, period_weights: np.ndarray) -> list[Branch]:
        """Returns the one branch that every record takes."""
        history, looked_up = self.history, np.zeros(len(self.history.scored_weight), dtype=bool)
        for vendor in self.lookups:
            looked_up |= history.lookups[vendor].needed[history.timeline.scored_rows]
        return [Branch(NOBODY, self.decisions.actions(), self._record_weights(period_weights), looked_up)]

    def record_costs(self) -> np.ndarray:
        """Returns the cost of each record's one action."""
        return self.decisions.costs()


@memoized
def _run_for_all(projection: Projection, strategy: Strategy, billed_per: tuple[BillingUnit, ...]) -> ForAllRun:
    horizon, policy, decisions = projection.horizon, strategy.policy, projection.backtest.decisions[strategy]
    units: dict[str, np.ndarray] = {}
    dumped: dict[tuple[str, RowOrder], float] = {}
    for purchase, per in zip(policy.purchases, billed_per, strict=True):
        by_batch, by_dump = _units_for_all(projection.backtest.history, purchase, policy.row_orders, per)
        units[purchase.vendor] = horizon.projected(by_batch)
        dumped |= {(purchase.vendor, dump): count for dump, count in by_dump.items()}
    mistakes = projection.by_period(decisions, lambda made: horizon.projected(made.cost_by_batch))
    return ForAllRun(decisions, horizon, mistakes, units, dumped, policy.lookups)


@memoized
def _units_for_all(
    history: History, purchase: Purchase, row_orders: tuple[RowOrder, ...], per: BillingUnit
) -> tuple[np.ndarray, dict[RowOrder, float]]:
    """The units that one vendor bills in each scored batch, and for each dump. Bought rows are looked up like ours."""
    timeline = history.timeline
    records, periods = np.arange(timeline.first_scored, timeline.own), timeline.period
    if purchase.amount is not None:
        records, periods, row_orders = records[:0], periods[:0], ((purchase.vendor, purchase.amount),)
    dumps = [order for order in row_orders if history.spec.vendors[order[0]].delivery == "dump"]

    def units(orders: list[RowOrder]) -> np.ndarray:
        deliveries = [history.deliveries[order] for order in orders]
        every = np.concatenate([records, *(delivery.rows for delivery in deliveries)])
        when = np.concatenate([periods, *(delivery.period for delivery in deliveries)])
        return _billed_units(history, purchase.vendor, per, every, when)

    regular = [order for order in row_orders if order not in dumps]
    by_batch = units(regular)
    return by_batch, {dump: float((units([*regular, dump]) - by_batch).sum()) for dump in dumps}


def _billed_units(
    history: History, vendor: str, per: BillingUnit, records: np.ndarray, periods: np.ndarray
) -> np.ndarray:
    batches, weight = len(history.timeline.scored), history.records.weight[records]
    if (lookups := history.lookups.get(vendor)) is None:
        return np.bincount(periods, weight, minlength=batches).astype(float)
    if per == "key" and lookups.key is not None:
        asked = np.unique((lookups.key[records] * batches + periods)[lookups.askable[records]])
        return np.bincount(asked % batches, minlength=batches).astype(float)
    return np.bincount(periods, weight * (lookups.hit if per == "hit" else lookups.needed)[records], minlength=batches)


@dataclass(frozen=True, eq=False)
class _Realised:
    """What really followed each look-up along a gain curve, as running totals."""

    saved: np.ndarray
    billed: np.ndarray


@dataclass(frozen=True, eq=False)
class TargetedRun(PolicyRun):
    """Targeting one vendor. In each period it buys a stretch of the gain curve, whose length depends on the price."""

    vendor: str
    curve: GainCurve
    realised: _Realised
    start: np.ndarray  # by period: the positions on the curve between which it buys
    stop: np.ndarray
    scale: np.ndarray  # by period: how many records of the plan each replayed record stands for

    @classmethod
    def of(cls, projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> PolicyRun:
        """Finds how many look-ups pay in each period, at that period's prices."""
        (vendor,), horizon = strategy.policy.targeted_vendors, projection.horizon
        decisions, tariff, ones = projection.backtest.decisions[strategy], tariffs[vendor], np.ones(len(horizon))
        assert decisions.forecast is not None
        per, history = tariff.price.per, projection.backtest.history
        curve = _gain_curve(decisions.forecast.lookups[vendor], history, vendor, per, horizon.pooled)
        part, scale = (np.zeros(len(ones), int), horizon.scale) if horizon.pooled else (np.arange(len(ones)), ones)
        start, stop = curve.starts[part], curve.stops(tariff, part, scale, rises.get(vendor, ones))

        def bought(running: np.ndarray) -> np.ndarray:
            return scale * (running[stop] - running[start])

        def mistakes(made: Decisions) -> np.ndarray:
            return horizon.projected(made.cost_by_batch) - bought(_realised(made, curve, vendor, per).saved)

        realised = _realised(decisions, curve, vendor, per)
        costs, units = projection.by_period(decisions, mistakes), {vendor: bought(realised.billed)}
        return cls(decisions, horizon, costs, units, {}, vendor, curve, realised, start, stop, scale)

    def branches(self, period_weights: np.ndarray) -> list[Branch]:
        """Returns the records that it looks up, and then those that it does not."""
        weight = self._record_weights(period_weights)
        bought = np.zeros(len(weight))
        bought[self.curve.order] = self._times_bought(period_weights)
        bought = np.clip(bought * self.history.scored_weight, 0, weight)
        return [
            Branch(self._asked, self.decisions.actions(self._asked), bought, looked_up=True),
            Branch(NOBODY, self.decisions.actions(), weight - bought, looked_up=False),
        ]

    def record_costs(self) -> np.ndarray:
        """Mixes each record's costs with and without a look-up, by how often it is bought over the plan."""
        bought, passed = (branch.weight for branch in self.plan_branches())
        share = bought / np.maximum(bought + passed, 1e-300)
        return share * self.decisions.costs(self._asked) + (1 - share) * self.decisions.costs()

    def cell_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Adds what each look-up cost, less what it saved, to the cost of the mistakes without any."""
        net = unit_prices[self.vendor] * np.diff(self.realised.billed) - np.diff(self.realised.saved)
        bought = blocks_of(self.history).sums(net * self._times_bought(period_weights), self.curve.order)
        return super().cell_costs(period_weights, unit_prices) + bought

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
def _gain_curve(expected: ExpectedLookup, history: History, vendor: str, per: BillingUnit, pooled: bool) -> GainCurve:
    rows, lookups = history.timeline.scored_rows, history.lookups[vendor]
    gain = expected.gain[rows].astype(float)
    billed = expected.hit_rate[rows].astype(float) if per == "hit" else np.ones(len(gain))
    candidates = Candidates(
        gain, billed, history.scored_weight, lookups.askable[rows], lookups.explored[rows], history.tie_breaker
    )
    if pooled:
        return GainCurve.of(candidates, np.zeros(len(gain), dtype=int), 1)
    return GainCurve.of(candidates, history.timeline.period, len(history.volume))


@memoized
def _realised(decisions: Decisions, curve: GainCurve, vendor: str, per: BillingUnit) -> _Realised:
    history = decisions.spec.history
    hit = history.lookups[vendor].hit[history.timeline.scored_rows]
    billed = history.scored_weight * hit if per == "hit" else history.scored_weight
    saved = decisions.saving(frozenset([vendor]))
    return _Realised(running_total(saved[curve.order]), running_total(billed[curve.order]))


_RUNS: Mapping[type[BuyingPolicy], type[PolicyRun]] = {BuyForAll: ForAllRun, Targeted: TargetedRun}


def run_policy(projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> PolicyRun:
    """Runs a strategy by the kind of its buying policy."""
    return _RUNS[type(strategy.policy)].of(projection, strategy, tariffs, rises)
