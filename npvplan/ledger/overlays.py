"""Runs a strategy whose vendors are priced on a trial's records, by a second layer with them and one without.

Its costs are those of its first layer on the whole history, less what the vendors saved the second layer. Both second
layers have the same learner, records and weights, so whatever a small or slanted sample does to them cancels out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.strategies import Asked, Strategy
from npvplan.history.history import FEWEST_CLUSTERS
from npvplan.history.trials import TrialHistory
from npvplan.ledger.backtest import Backtest
from npvplan.ledger.blocks import blocks_of
from npvplan.ledger.policies import (
    Branch,
    DirectRun,
    ForAllRun,
    PolicyRun,
    Projection,
    Rises,
    asked_for_all,
    with_success_fees,
)
from npvplan.ledger.successes import SuccessFee
from npvplan.ledger.targeted import TargetedRun
from npvplan.ledger.tariffs import Tariff
from npvplan.ledger.waterfalls import WaterfallRun
from npvplan.scenario.price import BillingUnit


@dataclass(frozen=True, eq=False)
class OverlaidRun(PolicyRun):
    """A first layer's run, corrected by the difference between two runs on a trial."""

    first: DirectRun
    control: DirectRun
    overlay: DirectRun
    trial: Projection  # of those two
    share: float  # of the difference that counts. It is under 1 only where that would beat perfect decisions
    vendors: frozenset[str]  # those that are overlaid
    lookups: list[str]  # the vendors that are looked up for all, unless another is targeted

    def branches(self, period_weights: np.ndarray) -> list[Branch]:
        """Returns the first layer's branches and the overlay's, and the control's with negative weights."""
        for_all = asked_for_all(self.history, self.lookups)
        found = [replace(branch, looked_up=for_all) for branch in self.first.branches(period_weights)]
        for run, sign in (self.overlay, self.share), (self.control, -self.share):
            found += [replace(b, weight=sign * b.weight, looked_up=bool(b.asked)) for b in run.branches(period_weights)]
        return found

    def residuals(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Adds the luck in the difference to that of the first layer."""
        with_it, without = (run.weighted_costs(period_weights, unit_prices) for run in (self.overlay, self.control))
        luck = self._trial_residuals(self.share * (with_it - without), period_weights)
        return self.first.residuals(period_weights, unit_prices) + luck

    def successes(self, projection: Projection, fee: SuccessFee) -> np.ndarray:
        """Takes an overlaid vendor's from the overlay. Another's are the first layer's, corrected as its costs are."""
        with_it = self.overlay.successes(self.trial, fee)
        if fee.vendor in self.vendors:
            return with_it
        change = self.share * (with_it - self.control.successes(self.trial, fee))
        return np.maximum(self.first.successes(projection, fee) + change, 0)

    def success_residuals(self, period_weights: np.ndarray, fee: SuccessFee) -> np.ndarray:
        """Follows the two cases of `successes`."""
        with_it = self.overlay.weighted_successes(period_weights, fee)
        if fee.vendor in self.vendors:
            return self._trial_residuals(with_it, period_weights)
        change = self.share * (with_it - self.control.weighted_successes(period_weights, fee))
        return self.first.success_residuals(period_weights, fee) + self._trial_residuals(change, period_weights)

    def _trial_residuals(self, change: np.ndarray, period_weights: np.ndarray) -> np.ndarray:
        """The two sources of luck in a sum over the trial's records, as in any estimate weighted up within strata.

        One is which records the trial drew from each stratum. The other is how many of each the whole history holds.
        """
        trial, blocks = cast(TrialHistory, self.overlay.history), blocks_of(self.history)
        cases = self.overlay.record_weights(period_weights)
        stratum, counts = trial.stratum[trial.timeline.scored_rows], self.horizon.batch_weights(period_weights)
        population = counts[blocks.batch, None] * _cases_by_stratum(trial)
        sums, sizes = (np.bincount(stratum, values, population.shape[1]) for values in (change, cases))
        overall = change.sum() / (cases.sum() or 1)
        means = np.divide(sums, sizes, out=np.full(len(sums), overall), where=sizes > 0)
        drawn = np.bincount(_host_cells(trial), change - cases * means[stratum], len(blocks.block))
        held = population @ (means - population.sum(axis=0) @ means / (population.sum() or 1))
        return drawn + held

    @property
    def replayed(self) -> DirectRun:
        """The second layer with the vendors."""
        return self.overlay

    @property
    def on_all_records(self) -> DirectRun:
        """The first layer."""
        return self.first

    @property
    def without_overlay(self) -> DirectRun:
        """The control."""
        return self.control

    def paired_with(self, rival: PolicyRun, vendor: str | None) -> tuple[DirectRun, DirectRun]:
        """Returns the two second layers for an overlaid vendor, and otherwise the two first layers."""
        return (self.control, self.overlay) if vendor in self.vendors else self.first.paired_with(rival, vendor)

    def mistakes_with(self, projection: Projection, answering: Asked) -> np.ndarray:
        """Adds back what the other vendors saved the second layer."""
        return self.mistakes + self.share * (self.overlay.mistakes_with(self.trial, answering) - self.overlay.mistakes)

    def highest_price(self, vendor: str) -> float:
        """Asks the second layer, which does the targeting."""
        return self.overlay.highest_price(vendor)


def run_strategy(projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> PolicyRun:
    """Runs any strategy of the backtest."""
    run = _run_layers(projection, strategy, tariffs, rises)
    prices = {purchase.vendor: tariffs[purchase.vendor].price for purchase in strategy.policy.purchases}
    fees = tuple(SuccessFee(vendor, price.fee_formula) for vendor, price in prices.items() if price.is_on_success)
    return with_success_fees(run, projection, fees) if fees else run


def run_policy(projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> DirectRun:
    """Runs one layer. A gain curve serves only where one vendor is targeted, and records do not compete for flags."""
    if not (order := strategy.policy.targeted_vendors):
        return ForAllRun.of(projection, strategy, tariffs, rises)
    kind = WaterfallRun if len(order) > 1 or projection.backtest.spec.capacity else TargetedRun
    return kind.of(projection, strategy, tariffs, rises)


def _run_layers(projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> PolicyRun:
    if strategy not in projection.backtest.controls:
        return run_policy(projection, strategy, tariffs, rises)
    first = run_policy(projection, projection.backtest.grid.first_layer(strategy), tariffs, rises)
    trial, layers = _on_the_trial(projection, strategy)
    control, overlay = (run_policy(trial, layer, tariffs, rises) for layer in layers)
    billed_per = tuple(tariffs[purchase.vendor].price.per for purchase in strategy.policy.for_all.purchases)
    return _combined(overlay, control, first, projection, strategy, billed_per)


@memoized
def _on_the_trial(projection: Projection, strategy: Strategy) -> tuple[Projection, tuple[Strategy, Strategy]]:
    """A projection of the two second layers alone, and its strategies for the control and the overlay."""
    backtest, decisions = projection.backtest, projection.backtest.decisions[strategy]
    layers = Strategy(strategy.model), strategy.keeping(backtest.grid.overlaid(strategy))
    pair = dict(zip(layers, (backtest.controls[strategy], decisions), strict=True))
    horizon = replace(projection.horizon, replayed=decisions.spec.history.volume, pooled=True)
    return Projection(Backtest(decisions.spec, backtest.grid, pair, {}), horizon, {}), layers


@memoized
def _combined(
    overlay: DirectRun,
    control: DirectRun,
    first: DirectRun,
    projection: Projection,
    strategy: Strategy,
    billed_per: tuple[BillingUnit, ...],
) -> OverlaidRun:
    horizon, policy, vendors = projection.horizon, strategy.policy, projection.backtest.grid.overlaid(strategy)
    saved = control.mistakes - overlay.mistakes
    perfect = projection.by_period(first.decisions, lambda made: horizon.projected(made.spec.perfect_by_batch))
    avoidable = max(float((first.mistakes - perfect).sum()), 0.0)
    share = avoidable / saved.sum() if saved.sum() > avoidable else 1.0
    units = first.units | {vendor: overlay.units[vendor] for vendor in policy.targeted_vendors}
    for purchase, per in zip(policy.for_all.purchases, billed_per, strict=True):
        if purchase.vendor in vendors:
            units[purchase.vendor] = projection.billed(purchase, (), per)[0]
    trial = _on_the_trial(projection, strategy)[0]
    parts = first, control, overlay, trial, share, vendors, [] if policy.targeted_vendors else policy.lookups
    return OverlaidRun(first.decisions, horizon, first.mistakes - share * saved, units, first.dumped, *parts)


@memoized
def _cases_by_stratum(trial: TrialHistory) -> np.ndarray:
    """The whole history's scored cases, as cell of its blocks x stratum that the trial is weighted up in."""
    whole, blocks, size = trial.whole, blocks_of(trial.whole), trial.whole_stratum.max() + 1
    pairs = blocks.cell * size + trial.whole_stratum[whole.timeline.scored_rows]
    return np.bincount(pairs, whole.scored_weight, len(blocks.block) * size).reshape(-1, size)


@memoized
def _host_cells(trial: TrialHistory) -> np.ndarray:
    """The cell of the whole history's blocks in which each of the trial's scored records counts its residual.

    That is the record's own cell, unless the trial is cross-fitted or lies in a few blocks. Its clusters are then dealt
    out over the blocks, which leaves their variance as it is. None goes to the latest third, which is tested apart.
    """
    whole, blocks, scored = trial.whole, blocks_of(trial.whole), trial.timeline.scored_rows
    rows, was_sent = trial.rows[scored], trial.was_sent[scored]
    if not trial.timeline.is_cross_fitted:
        own = blocks.cell[rows - whole.timeline.first_scored]
        if len(np.unique(blocks.block[own[was_sent]])) >= min(FEWEST_CLUSTERS, blocks.count):
            return own
    cluster = whole.clusters(slice(whole.timeline.own), FEWEST_CLUSTERS)[1][rows]
    cluster = cluster if len(np.unique(cluster[was_sent])) >= FEWEST_CLUSTERS else rows
    batches = blocks.filled_batches
    earlier = np.flatnonzero(blocks.batch <= batches[len(batches) - len(batches) // 3 - 1])
    hosts = earlier[np.unique(blocks.block[earlier], return_index=True)[1]]
    return hosts[cluster % len(hosts)]
