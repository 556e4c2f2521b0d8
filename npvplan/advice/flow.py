"""The flow of records down a waterfall: how many reach each step, and what each step costs and saves."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.decision.strategies import Strategy
from npvplan.ledger.accounts import Account, Phase
from npvplan.ledger.cash import Cash
from npvplan.ledger.ledger import Ledger


@dataclass(frozen=True)
class WaterfallStep:
    """One vendor's part in a waterfall, over the periods in which it is asked only where that pays."""

    vendor: str
    reached: float  # all the records at the first step; later, those that went to an earlier vendor or come directly
    asked: float  # including the explored share
    direct: float  # those of `asked` about which no earlier vendor was asked
    hits: float
    cost: float  # the vendor's bill, with every fee
    saved: float  # on mistakes, beyond what the earlier steps saved
    cost_for_all: float  # what an incumbent is paid besides, in the periods in which it is still bought for all
    first_period: int

    @property
    def net(self) -> float:
        """What it saves, less what it costs."""
        return self.saved - self.cost


@dataclass(frozen=True)
class WaterfallFlow:
    """The steps of one waterfall, over the whole plan. Their savings take `unasked` down to its cost of mistakes."""

    strategy: str
    records: float
    unasked: float  # what its mistakes would cost if no step were taken
    steps: list[WaterfallStep]

    @property
    def cost(self) -> float:
        """What all the steps cost."""
        return sum(step.cost for step in self.steps)

    @property
    def saved(self) -> float:
        """What all the steps save."""
        return sum(step.saved for step in self.steps)

    @property
    def net(self) -> float:
        """What they save, less what they cost."""
        return self.saved - self.cost


def shown_flow(comparison: Comparison) -> WaterfallFlow | None:
    """Describes the choice if it is a waterfall, or else the lowest waterfall that is an option, if there is one."""
    ledger = comparison.ledger

    def is_waterfall(strategy: Strategy) -> bool:
        return len(strategy.policy.targeted_vendors) > 1 and ledger.ready(strategy) < len(ledger.horizon)

    if is_waterfall(comparison.choice):
        return flow_of(ledger, comparison.choice)
    best = comparison.lowest_of(np.array(list(map(is_waterfall, comparison.strategies))) & comparison.options)
    return flow_of(ledger, best) if best else None


def flow_of(ledger: Ledger, strategy: Strategy) -> WaterfallFlow:
    """Follows the records down a waterfall all of whose steps begin within the plan."""
    account, order = ledger.account(strategy), strategy.policy.targeted_vendors
    phases = [phase for phase in account.phases if phase.active.any()]
    counts = sum(_counts(phase, order) for phase in phases)
    mistakes = [_mistakes(ledger, phases, frozenset(order[:taken])) for taken in range(len(order) + 1)]
    steps = []
    for vendor, (before, after), row in zip(order, pairwise(mistakes), np.round(counts, 6).tolist(), strict=True):
        reached, asked, direct, hits = row
        cost, cost_for_all = _costs(ledger, account, vendor)
        first = next(phase.start for phase in phases if vendor in phase.strategy.policy.targeted_vendors)
        steps.append(WaterfallStep(vendor, reached, asked, direct, hits, cost, before - after, cost_for_all, first))
    return WaterfallFlow(strategy.id, float(ledger.horizon.volume.sum()), mistakes[0], steps)


def _counts(phase: Phase, order: tuple[str, ...]) -> np.ndarray:
    """The records of one phase, as step x (reached, asked, direct, hits). A trial's are weighted up to all of ours."""
    counts, run = np.zeros((len(order), 4)), phase.run.replayed
    for branch in run.branches(phase.active):
        records, answered = branch.weight.sum(), branch.asked | phase.strategy.vendors_for_all
        for at, vendor in enumerate(order):
            is_direct = answered.isdisjoint(order[:at])
            if vendor in branch.asked:
                hits = branch.weight @ run.history.lookups[vendor].hit[run.history.timeline.scored_rows]
                counts[at] += records, records, records if is_direct else 0, hits
            elif vendor in phase.strategy.policy.targeted_vendors and (at == 0 or not is_direct):
                counts[at, 0] += records
    return counts


def _mistakes(ledger: Ledger, phases: list[Phase], answering: frozenset[str]) -> float:
    """The present value of the mistakes, if of the targeted vendors only these gave their answers."""
    by_period = sum(phase.active * phase.run.mistakes_with(ledger.projection, answering) for phase in phases)
    return float(by_period @ ledger.horizon.discounts)


def _costs(ledger: Ledger, account: Account, vendor: str) -> tuple[float, float]:
    """The present value of all that a vendor is paid: as a step, and while it is still bought for all."""
    schedule = account.schedule
    bills = filter(None, [account.bills[vendor], account.current.get(vendor)])
    cash = sum((bill.cash for bill in bills), start=schedule.nothing)
    for_all = (phase.active for phase in account.phases if vendor in phase.strategy.vendors_for_all)
    periods = ledger.horizon.padded(sum(for_all, np.zeros(len(ledger.horizon))))
    early = Cash(cash.upfront * periods, cash.running * periods)
    return schedule.present(cash - early), schedule.present(early)
