"""Runs a strategy's buying policy over the plan's periods: each record's action, and the units bought from each vendor.

`PolicyRun` is the one interface. The ledger, the statistics and the advice read it, and never ask what kind it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.floors import Confusion
from npvplan.decision.loss import FLAG, Loss
from npvplan.decision.strategies import NOBODY, Asked, Purchase, Strategy
from npvplan.history.history import History
from npvplan.ledger.backtest import Backtest, Decisions, DecisionSpec
from npvplan.ledger.blocks import blocks_of
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.successes import SuccessFee
from npvplan.ledger.tariffs import Tariff
from npvplan.ledger.units import RowOrder, units_for_all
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

    def units_beside(self, strategy: Strategy, tariffs: Mapping[str, Tariff]) -> dict[str, np.ndarray]:
        """Returns the units of each vendor that a strategy buys for all, beside those that it targets."""
        purchases = strategy.policy.for_all.purchases
        return {kept.vendor: self.billed(kept, (), tariffs[kept.vendor].price.per)[0] for kept in purchases}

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

    @property
    def without_overlay(self) -> "DirectRun | None":
        """If it has a second layer: the twin of that layer without the vendors."""
        return None

    def mistakes_with(self, projection: Projection, answering: Asked) -> np.ndarray:
        """Returns `mistakes` as they would be if it asked the same, but only these targeted vendors answered."""
        return self.mistakes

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


def owed(decisions: Decisions, fee: SuccessFee, actions: np.ndarray, part: np.ndarray | None) -> np.ndarray:
    """Returns the fee on success for each scored record, for all its cases that are flagged."""
    flagged = np.where(actions == FLAG, 1.0, 0.0 if part is None else part)
    return flagged * decisions.spec.history.scored_weight * decisions.spec.fee_if_flagged(fee)


def owed_after(decisions: Decisions, fee: SuccessFee, asked: Asked = NOBODY) -> np.ndarray:
    """Returns the same for the actions that follow from asking these vendors about every record."""
    return owed(decisions, fee, decisions.actions(asked), decisions.part_flagged(asked))


@memoized
def _owed_by_batch(decisions: Decisions, fee: SuccessFee) -> np.ndarray:
    history = decisions.spec.history
    return np.bincount(history.timeline.period, owed_after(decisions, fee), len(history.volume))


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
