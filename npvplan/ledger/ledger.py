"""The ledger itself, which prices any sequence of strategies under one set of quotes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.strategies import Grid, Strategy
from npvplan.history.history import History
from npvplan.ledger import contracts
from npvplan.ledger.accounts import Account, Bill, Phase, Step
from npvplan.ledger.backtest import Backtest
from npvplan.ledger.cash import Cash
from npvplan.ledger.contracts import Contract
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.policies import PolicyRun, Projection, Rises, run_policy
from npvplan.ledger.tariffs import Tariff
from npvplan.scenario import Price, Scenario


@dataclass(frozen=True, eq=False)
class Ledger:
    """Gives each strategy its account. `repriced` gives a ledger with other quotes, and shares all other work."""

    projection: Projection
    tariffs: dict[str, Tariff]
    parent: "Ledger | None" = None  # the ledger that this one was repriced from

    @classmethod
    def of(cls, scenario: Scenario, backtest: Backtest, pooled: bool = False) -> "Ledger":
        """Opens a ledger at the scenario's quotes. If `pooled`, each period takes the replay's mean per record."""
        tariffs = {name: Tariff(vendor.price) for name, vendor in scenario.vendors.items()}
        return cls(Projection(backtest, Horizon.of(scenario, backtest.history, pooled)), tariffs)

    def repriced(self, prices: Mapping[str, Price]) -> "Ledger":
        """Returns the ledger with other quotes, whose terms and lead times must be no longer than these."""
        return Ledger(self.projection, self.tariffs | {name: Tariff(price) for name, price in prices.items()}, self)

    @property
    def backtest(self) -> Backtest:
        """What each strategy did with each scored record."""
        return self.projection.backtest

    @property
    def history(self) -> History:
        """The records that were replayed."""
        return self.projection.backtest.history

    @property
    def grid(self) -> Grid:
        """The strategies that it can price."""
        return self.projection.backtest.grid

    @property
    def horizon(self) -> Horizon:
        """The plan's periods, volumes and discount factors."""
        return self.projection.horizon

    def price(self, vendor: str) -> Price:
        """Returns a vendor's quote."""
        return self.tariffs[vendor].price

    @memoized
    def account(self, strategy: Strategy) -> Account:
        """Returns the account of a strategy that is taken up at once and kept to the end of the plan."""
        return self._quoting_only(strategy.vendors | self.grid.baseline.vendors)._rolled_out(strategy)

    @property
    def baseline(self) -> Account:
        """The account of carrying on as today."""
        return self.account(self.grid.baseline)

    @memoized
    def _quoting_only(self, vendors: frozenset[str]) -> "Ledger":
        """A ledger that holds only these vendors' quotes.

        If repricing left them all as they were, this is the parent's such ledger, whose accounts are already made.
        """
        if self.parent and all(self.tariffs[vendor] is self.parent.tariffs[vendor] for vendor in vendors):
            return self.parent._quoting_only(vendors)
        return Ledger(self.projection, {name: tariff for name, tariff in self.tariffs.items() if name in vendors})

    @memoized
    def _rolled_out(self, strategy: Strategy) -> Account:
        return self.account_of(self.rollout(strategy))

    def ready(self, strategy: Strategy) -> int:
        """Returns the first period in which a strategy can decide, given its model's and its vendors' lead times."""
        waits = (self.price(vendor).lead_time for vendor in strategy.vendors)
        return max([self.grid.model_costs[strategy.model].lead_time, *waits])

    def rollout(self, strategy: Strategy) -> list[Step]:
        """Returns the steps to a strategy: the baseline until its model is built, then each vendor as it delivers."""
        built = self.grid.model_costs[strategy.model].lead_time
        waits = {vendor: self.price(vendor).lead_time for vendor in strategy.vendors}
        if not built and not any(waits.values()):
            return [(0, strategy)]
        starts = sorted({built, *(wait for wait in waits.values() if wait > built)})
        steps = [(at, strategy.keeping(frozenset(v for v, wait in waits.items() if wait <= at))) for at in starts]
        return [(0, self.grid.baseline), *steps] if built else steps

    def run(self, strategy: Strategy, rises: Rises | None = None) -> PolicyRun:
        """Returns what a strategy would do and buy in each period, at the quoted prices or at `rises` times those."""
        return run_policy(self.projection, strategy, self.tariffs, rises or {})

    def account_of(self, steps: Sequence[Step]) -> Account:
        """Prices a sequence of strategies.

        One-off costs are paid once. A vendor's contract runs from its first use to its last, and is then left.
        """
        horizon, periods = self.horizon, len(self.horizon)
        stops = [start for start, _ in steps[1:]] + [periods]
        firsts = {vendor: start for start, strategy in reversed(steps) for vendor in strategy.vendors}
        signed = {vendor: self.contract(vendor, firsts[vendor]) for vendor in self.tariffs if vendor in firsts}
        rises = {vendor: contract.rise[:periods] for vendor, contract in signed.items()}
        phases = tuple(
            Phase(strategy, start, stop, self.run(strategy, rises))
            for (start, strategy), stop in zip(steps, stops, strict=True)
        )
        mistakes = horizon.padded(sum((phase.active * phase.run.mistakes for phase in phases), np.zeros(periods)))
        bills = {vendor: self._bill(vendor, contract, phases) for vendor, contract in signed.items()}
        model = _model_cash(self.projection, tuple((p.strategy.model, p.start, p.stop) for p in phases))
        return Account(horizon.schedule, phases, Cash(horizon.schedule.nothing.upfront, mistakes), bills, model)

    def contract(self, vendor: str, first: int) -> Contract:
        """Returns the contract with a vendor whose first delivery is in the given period."""
        return contracts.contract_of(self.tariffs[vendor], self.horizon.schedule, first)

    def _bill(self, vendor: str, contract: Contract, phases: Sequence[Phase]) -> Bill:
        tariff, periods = self.tariffs[vendor], len(self.horizon)
        using = [phase for phase in phases if vendor in phase.run.units and phase.active.any()]
        until = min(using[-1].stop, periods) if using else periods
        units = sum((phase.active * phase.run.units[vendor] for phase in using), np.zeros(periods))
        usage = contract.rise * self.horizon.padded(tariff.above_minimum(units))
        dumps = {key: phase for phase in reversed(using) for key in phase.run.dumped if key[0] == vendor}
        for key, phase in dumps.items():
            at, dumped = phase.start, phase.run.dumped[key]
            usage[at] += contract.rise[at] * tariff.extra_charge(units[at], dumped)
            units[at] += dumped
        fees = contract.all_fees(until, leaves=until < periods)
        return Bill(int(contract.first), until, units, usage, Cash(fees.upfront, fees.running + usage))


@memoized
def _model_cash(projection: Projection, phases: tuple[tuple[str, int, int], ...]) -> Cash:
    """The builds, refits and running costs of a sequence of models, each with the periods between which it runs."""
    horizon, grid = projection.horizon, projection.backtest.grid
    schedule, costs = horizon.schedule, grid.model_costs
    firsts = {grid.build_of(model): start for model, start, _ in reversed(phases)}
    cash = schedule.nothing
    for name, first in firsts.items():
        build = contracts.building(costs[name], schedule, first)
        cash += Cash(build.upfront, build.running * (first < len(horizon)))
    for (before, _, _), (model, start, _) in pairwise(phases):
        if (name := grid.build_of(model)) != grid.build_of(before) and start > firsts[name]:
            cash += contracts.resuming(costs[name], schedule, start)
    for model, start, stop in phases:
        upkeep = contracts.upkeep(costs[model], schedule)
        cash += Cash(upkeep.upfront, upkeep.running * horizon.padded(horizon.between(start, stop)))
    return cash
