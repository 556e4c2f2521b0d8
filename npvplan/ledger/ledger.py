"""The ledger itself, which prices any sequence of strategies under one set of quotes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.grid import Grid
from npvplan.decision.strategies import Purchase, Strategy
from npvplan.history.history import History
from npvplan.ledger import contracts
from npvplan.ledger.accounts import Account, Bill, Phase, Step
from npvplan.ledger.backtest import Backtest
from npvplan.ledger.cash import Cash
from npvplan.ledger.contracts import Contract
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.overlays import run_strategy
from npvplan.ledger.policies import PolicyRun, Projection, Rises
from npvplan.ledger.tariffs import Tariff
from npvplan.scenario import Price, Scenario
from npvplan.scenario.price import Due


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
        return cls(Projection(backtest, Horizon.of(scenario, backtest.history, pooled), scenario.incumbents), tariffs)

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

    def ends_in(self, vendor: str) -> int:
        """Returns the first period to which a vendor's quote applies: 0, unless it has a current contract."""
        return contract.ends_in if (contract := self.projection.current.get(vendor)) else 0

    def _waits(self, strategy: Strategy, wait: int) -> list[int]:
        """When its vendors first deliver, and when the contracts that it does not carry on with end."""
        changed = self.grid.incumbents - strategy.vendors_for_all
        return [*(wait + self.price(vendor).lead_time for vendor in strategy.vendors), *map(self.ends_in, changed)]

    def ready(self, strategy: Strategy, wait: int = 0) -> int:
        """Returns the first period in which a strategy can decide, if work on it starts in the period `wait`."""
        return max([wait + self.grid.model_costs[strategy.model].lead_time, *self._waits(strategy, wait)])

    def rollout(self, strategy: Strategy, wait: int = 0) -> list[Step]:
        """Returns the steps to a strategy: the baseline until its model is built, then each vendor as it delivers.

        Work starts in the period `wait`. Every step goes on buying from an incumbent until its contract ends.
        """
        if not self.ready(strategy, wait):
            return [(0, strategy)]
        built = wait + self.grid.model_costs[strategy.model].lead_time
        steps = [(0, self.grid.baseline)] if built else []
        for at in sorted({built, *(later for later in self._waits(strategy, wait) if later > built)}):
            delivering = frozenset(vendor for vendor in strategy.vendors if wait + self.price(vendor).lead_time <= at)
            running = frozenset(vendor for vendor in self.grid.incumbents if self.ends_in(vendor) > at)
            steps.append((at, self.grid.with_incumbents(strategy.keeping(delivering), running)))
        return merged(steps)

    def bridges(self, strategy: Strategy, vendor: str) -> bool:
        """Tells whether a strategy drops or cuts down an incumbent whose contract ends before its model is ready."""
        built = min(self.grid.model_costs[strategy.model].lead_time, len(self.horizon))
        return vendor in self.grid.incumbents - strategy.vendors_for_all and built > self.ends_in(vendor)

    def run(self, strategy: Strategy, rises: Rises | None = None) -> PolicyRun:
        """Returns what a strategy would do and buy in each period, at the quoted prices or at `rises` times those."""
        return run_strategy(self.projection, strategy, self.tariffs, rises or {})

    def account_of(self, steps: Sequence[Step]) -> Account:
        """Prices a sequence of strategies.

        One-off costs are paid once. A vendor's contract runs from its first use to its last, and is then left.
        """
        horizon, periods = self.horizon, len(self.horizon)
        spans = self._spans(steps)
        firsts: dict[str, int] = {}
        for strategy, start, stop in spans:
            for vendor in strategy.vendors:
                first = max(start, self.ends_in(vendor))
                if vendor not in self.grid.incumbents or first < min(stop, periods):
                    firsts.setdefault(vendor, first)
        signed = {vendor: self.contract(vendor, firsts[vendor]) for vendor in self.tariffs if vendor in firsts}
        rises = {vendor: contract.rise[:periods] for vendor, contract in signed.items()}
        phases = tuple(Phase(strategy, start, stop, self.run(strategy, rises)) for strategy, start, stop in spans)
        mistakes = horizon.padded(sum((phase.active * phase.run.mistakes for phase in phases), np.zeros(periods)))
        bills = {vendor: self._bill(vendor, contract, phases) for vendor, contract in signed.items()}
        current = {v: self.current_bill(v, firsts.get(v) == self.ends_in(v)) for v in self.projection.current}
        unused = Bill(periods, periods, np.zeros(periods), horizon.schedule.nothing.running, horizon.schedule.nothing)
        bills |= {vendor: unused for vendor in current if vendor not in bills}
        model = _model_cash(self.projection, tuple((p.strategy.model, p.start, p.stop) for p in phases))
        return Account(
            horizon.schedule, phases, Cash(horizon.schedule.nothing.upfront, mistakes), bills, current, model
        )

    def _spans(self, steps: Sequence[Step]) -> list[tuple[Strategy, int, int]]:
        """Each step's strategy, with the periods between which it decides."""
        stops = [start for start, _ in steps[1:]] + [len(self.horizon)]
        return [(strategy, start, stop) for (start, strategy), stop in zip(steps, stops, strict=True)]

    def model_cost(self, strategy: Strategy) -> float:
        """Returns the present value of what a strategy spends on models. Unlike its account, this decides no record."""
        phases = tuple((step.model, start, stop) for step, start, stop in self._spans(self.rollout(strategy)))
        return self.horizon.schedule.present(_model_cash(self.projection, phases))

    def contract(self, vendor: str, first: int) -> Contract:
        """Returns the contract with a vendor whose first delivery is in the given period."""
        return contracts.contract_of(self.tariffs[vendor], self.horizon.schedule, first)

    def unused_periods(self, account: Account) -> dict[str, int]:
        """Returns, by vendor, how many periods of a licence or a term are paid for but fall after the plan's end."""
        schedule, found = self.horizon.schedule, {}
        for vendor, bill in account.bills.items():
            price = self.price(vendor)
            paid = max(bill.until - bill.first, price.term if price.fees(Due.EACH_PERIOD, Due.EACH_YEAR) else 0)
            paid += -paid % schedule.per_year if price.fees(Due.EACH_YEAR) else 0
            found[vendor] = max(bill.first + paid - len(self.horizon), 0) if bill.first < bill.until else 0
        return {vendor: periods for vendor, periods in found.items() if periods and schedule.covered is None}

    def current_bill(self, vendor: str, is_renewed: bool) -> Bill:
        """Returns what an incumbent's current contract still charges. Unless it is renewed, that includes its exit."""
        return _current_bill(self.projection, vendor, is_renewed)

    def bill_for(self, vendor: str, first: int, units: np.ndarray, formula_sums: np.ndarray | None = None) -> Bill:
        """Returns what a vendor would charge for these units in each period, from the period `first` to the end."""
        horizon, contract = self.horizon, self.contract(vendor, first)
        running = horizon.between(first, len(horizon))
        units, sums = running * units, None if formula_sums is None else running * formula_sums
        usage = _usage(horizon, contract, self.tariffs[vendor], units if sums is None else sums)
        fees = contract.all_fees(len(horizon), leaves=False)
        return Bill(first, len(horizon), units, usage, Cash(fees.upfront, fees.running + usage), sums)

    def _bill(self, vendor: str, contract: Contract, phases: Sequence[Phase]) -> Bill:
        tariff, periods = self.tariffs[vendor], len(self.horizon)
        quoted = self.horizon.between(self.ends_in(vendor), periods)
        using = [phase for phase in phases if vendor in phase.run.units and phase.active @ quoted]
        until = min(using[-1].stop, periods) if using else periods
        units = quoted * sum((phase.active * phase.run.units[vendor] for phase in using), np.zeros(periods))
        sums = slope = None
        if tariff.price.fee_formula:
            sums = quoted * sum((phase.active * phase.run.chargeable(vendor) for phase in using), np.zeros(periods))
        chargeable = units if sums is None else sums
        if tariff.price.is_on_success:
            slope = quoted * contract.rise[:periods] * tariff.slope(chargeable * self.horizon.to_whole_period)
        usage = _usage(self.horizon, contract, tariff, chargeable)
        dumps = {key: phase for phase in reversed(using) for key in phase.run.dumped if key[0] == vendor}
        for key, phase in dumps.items():
            at, dumped = phase.start, phase.run.dumped[key]
            usage[at] += contract.rise[at] * tariff.extra_charge(units[at], dumped)
            units[at] += dumped
        fees = contract.all_fees(until, leaves=until < periods)
        return Bill(int(contract.first), until, units, usage, Cash(fees.upfront, fees.running + usage), sums, slope)


def merged(steps: list[Step]) -> list[Step]:
    """Joins neighbouring steps that have the same strategy."""
    return [next(run) for _, run in groupby(steps, key=lambda step: step[1])]


def _usage(horizon: Horizon, contract: Contract, tariff: Tariff, chargeable: np.ndarray) -> np.ndarray:
    """The charge above the minimum in each period of the discount schedule, at that period's prices."""
    return contract.rise * horizon.padded(horizon.usage_charge(tariff, chargeable))


@memoized
def _current_bill(projection: Projection, vendor: str, is_renewed: bool) -> Bill:
    """What an incumbent charges until its contract ends. Its contract years are counted back from that end."""
    horizon, schedule, current = projection.horizon, projection.horizon.schedule, projection.current[vendor]
    assert current.price is not None
    until = min(current.ends_in, len(horizon))
    contract = Contract(current.price, schedule, -(-current.ends_in % schedule.per_year))
    units = horizon.between(0, until) * projection.billed(Purchase(vendor), (), current.price.per)[0]
    usage = _usage(horizon, contract, Tariff(current.price), units)
    fees = contract.running_until(until)
    if not is_renewed and until < len(horizon):
        fees += contract.leaving(until)
    return Bill(0, until, units, usage, Cash(fees.upfront, fees.running + usage))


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
