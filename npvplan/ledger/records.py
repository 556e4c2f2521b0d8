"""An account traced back to the scored records: who bears its mistakes, and how much luck is in it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from npvplan.decision.floors import Confusion
from npvplan.ledger.accounts import Account, Phase
from npvplan.ledger.book import Ledger
from npvplan.scenario import Strategy


@dataclass(frozen=True, eq=False)
class Exposure:
    """Actions, and what each record's action counts for."""

    actions: np.ndarray
    weight: np.ndarray
    looked_up: bool


def exposures(ledger: Ledger, phase: Phase, period_weights: np.ndarray) -> Iterator[Exposure]:
    board, history = ledger.board, ledger.board.history
    weight = history.scored_weight * ledger.horizon.batch_weights(period_weights)[history.timeline.period]
    if picks := phase.flow.picks:
        bought = np.zeros(len(weight))
        bought[picks.ladder.order] = picks.counts(period_weights)
        bought = np.clip(bought * history.scored_weight, 0, weight)
        weight = weight - bought
        yield Exposure(board.actions(phase.strategy, looked_up=True), bought, looked_up=True)
    yield Exposure(board.actions(phase.strategy), weight, looked_up=False)


def present_exposures(ledger: Ledger, account: Account) -> Iterator[Exposure]:
    """Weighted so that costs sum to a present value."""
    for phase in account.phases:
        yield from exposures(ledger, phase, phase.runs * ledger.horizon.discounts)


def own_exposures(ledger: Ledger, strategy: Strategy) -> Iterator[Exposure]:
    """The decisions of the last strategy to run, as if over the whole plan. Weighted so that records sum to cases."""
    last = next(phase for phase in reversed(ledger.account(strategy).phases) if phase.runs.any())
    return exposures(ledger, last, np.ones(len(ledger.horizon)))


def confusion(ledger: Ledger, strategy: Strategy, power: int = 1) -> Confusion:
    """`power` 2 sums the squares of the weights."""

    def count() -> Confusion:
        parts = list(own_exposures(ledger, strategy))
        outcome = np.tile(ledger.board.history.scored_outcome, len(parts))
        return Confusion.of(
            np.concatenate([p.actions for p in parts]), outcome, np.concatenate([p.weight**power for p in parts])
        )

    return (ledger.home_of(strategy).memo if strategy.targeted else ledger.unpriced).get(
        ("confusion", strategy, power), count
    )


def one_mistake(ledger: Ledger) -> float:
    """What one more dear mistake, on a typical record, would add to an NPV."""
    horizon = ledger.horizon
    return ledger.board.dear_mistake * float(
        np.average(horizon.batch_weights(horizon.discounts), weights=horizon.replayed)
    )


def surprises(ledger: Ledger, strategy: Strategy) -> np.ndarray:
    """For each cell, its part of the strategy's NPV less what its volume would cost at the mean. They sum to 0."""
    account = ledger.account(strategy)
    by_price = any(phase.flow.picks for phase in account.phases)

    def total() -> np.ndarray:
        return np.sum([_surprises(ledger, account, phase) for phase in account.phases], axis=0)

    return (ledger.home_of(strategy).memo if by_price else ledger.unpriced).get(("surprises", strategy), total)


def steady_surprises(ledger: Ledger, strategy: Strategy) -> np.ndarray:
    """As if it decided in every period, lead times aside."""
    if not ledger.ready(strategy):
        return surprises(ledger, strategy)
    account = ledger.account_of([(0, strategy)])
    return _surprises(ledger, account, account.phases[0])


def _surprises(ledger: Ledger, account: Account, phase: Phase) -> np.ndarray:
    blocks, period_weights = ledger.board.blocks, phase.runs * ledger.horizon.discounts
    counts = ledger.horizon.batch_weights(period_weights)[blocks.batch]
    cost, volume = counts * ledger.board.cells(phase.strategy), counts * blocks.weight
    if picks := phase.flow.picks:  # its look-ups vary from block to block too, at their mean price above the minimum
        bill = account.bills[phase.strategy.purchases[0].vendor]
        each = bill.usage.sum() / bill.units.sum() if bill.units.any() else 0.0
        net = each * np.diff(picks.rewards.billed) - np.diff(picks.rewards.saved)
        cost = cost + blocks.sums(net * picks.counts(period_weights), picks.ladder.order)
    return cost - volume * (cost.sum() / volume.sum()) if volume.any() else cost
