"""Runs a strategy's buying policy over the plan's periods: each record's action, and the units bought from each vendor.

`PolicyRun` is the one interface. The ledger, the statistics and the advice read it, and never ask what kind it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.floors import Confusion
from npvplan.decision.loss import FLAG, Loss
from npvplan.decision.strategies import BuyForAll, BuyingPolicy, Purchase, Strategy, Targeted
from npvplan.history.history import History
from npvplan.ledger.backtest import Backtest, Decisions, DecisionSpec
from npvplan.ledger.blocks import blocks_of
from npvplan.ledger.gain_curve import Candidates, GainCurve, running_total
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.successes import SuccessFee
from npvplan.ledger.tariffs import Tariff
from npvplan.ledger.units import RowOrder, units_for_all
from npvplan.replay.forecasts import NOBODY, Asked, ExpectedLookup
from npvplan.scenario.price import BillingUnit
from npvplan.scenario.vendors import CurrentContract

Rises = Mapping[str, np.ndarray]  # by vendor: each period's prices, as a multiple of the quoted ones


@dataclass(frozen=True, eq=False)
class Projection:
    """A backtest laid over the plan's periods. It is all of a ledger that no quote affects."""

    backtest: Backtest
    horizon: Horizon
    current: Mapping[str, CurrentContract]  # by incumbent

    def billed(
        self, purchase: Purchase, row_orders: tuple[RowOrder, ...], per: BillingUnit
    ) -> tuple[np.ndarray, dict[RowOrder, float]]:
        """Returns the units billed in each period, and for each dump, when a purchase is made for all."""
        is_incumbent = purchase.vendor in self.current
        by_batch, by_dump = units_for_all(self.backtest.history, purchase, row_orders, per, is_incumbent)
        return self.horizon.projected(by_batch), by_dump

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

    spec: DecisionSpec  # whose scored records these are: all of ours, or a trial's
    asked: Asked  # the targeted vendors that were asked on the way
    actions: np.ndarray
    weight: np.ndarray
    looked_up: np.ndarray | bool  # whether a vendor was asked about the record; if any is targeted, one of those

    def costs(self, loss: Loss | None = None) -> np.ndarray:
        """Returns each record's weighted cost, by our own loss or by another party's on the same records."""
        return self.weight * (loss or self.spec.loss).realised(self.actions, self.spec.history.scored_outcome)


@dataclass(frozen=True, eq=False)
class PolicyRun(ABC):
    """What a strategy would do and buy in each period of the plan, if it were deciding in that period."""

    decisions: Decisions
    horizon: Horizon
    mistakes: np.ndarray  # their cost in each period
    units: dict[str, np.ndarray]  # by vendor: the units billed in each period
    dumped: dict[tuple[str, RowOrder], float]  # by vendor and dump of rows: the units billed once, on its arrival
    success_fees: Mapping[SuccessFee, np.ndarray] = field(default_factory=dict, kw_only=True)  # their sums by period

    def chargeable(self, vendor: str) -> np.ndarray:
        """Returns what a vendor's tariff applies to in each period: its units, or its fee formula summed over them."""
        return next((sums for fee, sums in self.success_fees.items() if fee.vendor == vendor), self.units[vendor])

    @abstractmethod
    def branches(self, period_weights: np.ndarray) -> list[Branch]:
        """Returns every record's action, weighted so that a sum over the records is a weighted sum over the periods."""

    @abstractmethod
    def residuals(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Returns each cell's part of the weighted costs, less what its records would cost at the mean.

        The costs are those that vary from record to record: the mistakes, and any look-ups that are chosen record by
        record, which cost `unit_prices`. The cells are those of the whole history's blocks.
        """

    @abstractmethod
    def successes(self, projection: Projection, fee: SuccessFee) -> np.ndarray:
        """Returns a fee on success, summed over the true positives of each period."""

    @abstractmethod
    def success_residuals(self, period_weights: np.ndarray, fee: SuccessFee) -> np.ndarray:
        """Returns for a weighted sum of `successes` what `residuals` does for the costs."""

    @property
    @abstractmethod
    def replayed(self) -> "DirectRun":
        """The run in which all its vendors' data was really used: itself, or its second layer on a trial's records."""

    @property
    @abstractmethod
    def on_all_records(self) -> "DirectRun":
        """The run on the whole history: itself, or its first layer."""

    @abstractmethod
    def paired_with(self, rival: "PolicyRun", vendor: str | None) -> tuple["DirectRun", "DirectRun"]:
        """Returns two runs on the same records, without and with what it adds to a rival: a vendor, or its model."""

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
        outcome = np.concatenate([branch.spec.history.scored_outcome for branch in branches])
        return Confusion.of(np.concatenate(actions), outcome, np.concatenate(weight))


@dataclass(frozen=True, eq=False)
class DirectRun(PolicyRun):
    """A run in which one model decides every record of a history. There is one kind for each kind of buying policy."""

    @classmethod
    @abstractmethod
    def of(cls, projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> "DirectRun":
        """Runs a strategy. A vendor that is not in `rises` charges its quoted prices throughout."""

    @abstractmethod
    def record_costs(self) -> np.ndarray:
        """Returns what each scored record's actions cost in the replay."""

    def weighted_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Returns each scored record's part of the costs that `residuals` describes."""
        return self.horizon.batch_weights(period_weights)[self.history.timeline.period] * self.decisions.costs()

    def cell_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Returns the same, summed over each cell of the blocks."""
        counts = self.horizon.batch_weights(period_weights)[blocks_of(self.history).batch]
        return counts * self.decisions.cost_by_cell

    def residuals(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Takes the mean cost of a case off each cell."""
        return self._centred(self.cell_costs(period_weights, unit_prices), period_weights)

    def successes(self, projection: Projection, fee: SuccessFee) -> np.ndarray:
        """Sums the fee over the records that are flagged, under each period's own costs."""
        return projection.by_period(self.decisions, lambda made: self._successes_of(made, fee))

    def _successes_of(self, made: Decisions, fee: SuccessFee) -> np.ndarray:
        return self.horizon.projected(_owed_by_batch(made, fee))

    def weighted_successes(self, period_weights: np.ndarray, fee: SuccessFee) -> np.ndarray:
        """Returns each scored record's part of a weighted sum of `successes`."""
        flagged = sum(branch.weight * (branch.actions == FLAG) for branch in self.branches(period_weights))
        return flagged * self.decisions.spec.fee_if_flagged(fee)

    def success_residuals(self, period_weights: np.ndarray, fee: SuccessFee) -> np.ndarray:
        """Takes the mean fee of a case off each cell."""
        return self._centred(blocks_of(self.history).sums(self.weighted_successes(period_weights, fee)), period_weights)

    def _centred(self, cost: np.ndarray, period_weights: np.ndarray) -> np.ndarray:
        blocks = blocks_of(self.history)
        volume = self.horizon.batch_weights(period_weights)[blocks.batch] * blocks.weight
        return cost - volume * (cost.sum() / volume.sum()) if volume.any() else cost

    @property
    def replayed(self) -> "DirectRun":
        """Itself."""
        return self

    def paired_with(self, rival: PolicyRun, vendor: str | None) -> tuple["DirectRun", "DirectRun"]:
        """Returns the rival's run on all our records, and itself."""
        return rival.on_all_records, self

    @property
    def on_all_records(self) -> "DirectRun":
        """Itself."""
        return self

    def record_weights(self, period_weights: np.ndarray) -> np.ndarray:
        """Returns how many cases each scored record stands for, in a weighted sum over the periods."""
        return self.history.scored_weight * self.horizon.batch_weights(period_weights)[self.history.timeline.period]


def _owed(decisions: Decisions, fee: SuccessFee, asked: Asked = NOBODY) -> np.ndarray:
    """The fee on success for each scored record, for all its cases that are flagged."""
    part, spec = decisions.part_flagged(asked), decisions.spec
    flagged = np.where(decisions.actions(asked) == FLAG, 1.0, 0.0 if part is None else part)
    return flagged * spec.history.scored_weight * spec.fee_if_flagged(fee)


@memoized
def _owed_by_batch(decisions: Decisions, fee: SuccessFee) -> np.ndarray:
    history = decisions.spec.history
    return np.bincount(history.timeline.period, _owed(decisions, fee), len(history.volume))


@memoized
def with_success_fees(run: PolicyRun, projection: Projection, fees: tuple[SuccessFee, ...]) -> PolicyRun:
    """Returns the run with true positives as the units of these fees' vendors, and with each fee's sums."""
    counts = {fee.vendor: run.successes(projection, SuccessFee(fee.vendor)) for fee in fees}
    sums = {fee: run.successes(projection, fee) if fee.formula else counts[fee.vendor] for fee in fees}
    return replace(run, units=run.units | counts, success_fees=sums)


@dataclass(frozen=True, eq=False)
class ForAllRun(DirectRun):
    """Buying for all. Its actions and units are the same at any price, so one run serves every quote."""

    lookups: list[str]

    @classmethod
    def of(cls, projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> DirectRun:
        """Reads nothing from the tariffs but the unit that each vendor bills."""
        billed_per = tuple(tariffs[purchase.vendor].price.per for purchase in strategy.policy.purchases)
        return _run_for_all(projection, strategy, billed_per)

    def branches(self, period_weights: np.ndarray) -> list[Branch]:
        """Returns the branch that every record takes and, under a capacity, the part of a record that is flagged."""
        decisions, looked_up = self.decisions, asked_for_all(self.history, self.lookups)
        whole = Branch(decisions.spec, NOBODY, decisions.actions(), self.record_weights(period_weights), looked_up)
        if (part := decisions.part_flagged()) is None:
            return [whole]
        flagged = replace(whole, actions=np.full_like(whole.actions, FLAG), weight=whole.weight * part)
        return [replace(whole, weight=whole.weight - flagged.weight), flagged]

    def record_costs(self) -> np.ndarray:
        """Returns the cost of each record's one action."""
        return self.decisions.costs()


def asked_for_all(history: History, vendors: Iterable[str]) -> np.ndarray:
    """Tells for each scored record whether buying for all from these vendors looks it up."""
    looked_up = np.zeros(len(history.scored_weight), dtype=bool)
    for vendor in vendors:
        looked_up |= history.lookups[vendor].askable[history.timeline.scored_rows]
    return looked_up


@memoized
def _run_for_all(projection: Projection, strategy: Strategy, billed_per: tuple[BillingUnit, ...]) -> ForAllRun:
    horizon, policy, decisions = projection.horizon, strategy.policy, projection.backtest.decisions[strategy]
    units: dict[str, np.ndarray] = {}
    dumped: dict[tuple[str, RowOrder], float] = {}
    for purchase, per in zip(policy.purchases, billed_per, strict=True):
        units[purchase.vendor], by_dump = projection.billed(purchase, policy.row_orders, per)
        dumped |= {(purchase.vendor, dump): count for dump, count in by_dump.items()}
    mistakes = projection.by_period(decisions, lambda made: horizon.projected(made.cost_by_batch))
    return ForAllRun(decisions, horizon, mistakes, units, dumped, policy.lookups)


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
        curve = _gain_curve(decisions.forecast.lookups[vendor], history, vendor, per, horizon.pooled)
        part, scale = (np.zeros(len(ones), int), horizon.scale) if horizon.pooled else (np.arange(len(ones)), ones)
        whole = scale * horizon.to_whole_period
        start, stop = curve.starts[part], curve.stops(tariff, part, whole, rises.get(vendor, ones))

        def bought(running: np.ndarray) -> np.ndarray:
            return scale * (running[stop] - running[start])

        def mistakes(made: Decisions) -> np.ndarray:
            return horizon.projected(made.cost_by_batch) - bought(_realised(made, curve, vendor, per).saved)

        realised = _realised(decisions, curve, vendor, per)
        costs, units = projection.by_period(decisions, mistakes), {vendor: bought(realised.billed)}
        for kept in strategy.policy.for_all.purchases:
            units[kept.vendor] = projection.billed(kept, (), tariffs[kept.vendor].price.per)[0]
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
        added = running_total((_owed(made, fee, self._asked) - _owed(made, fee))[self.curve.order])
        return np.maximum(super()._successes_of(made, fee) + self.scale * (added[self.stop] - added[self.start]), 0)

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


_RUNS: Mapping[type[BuyingPolicy], type[DirectRun]] = {BuyForAll: ForAllRun, Targeted: TargetedRun}


def run_policy(projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> DirectRun:
    """Runs a strategy by the kind of its buying policy."""
    return _RUNS[type(strategy.policy)].of(projection, strategy, tariffs, rises)
