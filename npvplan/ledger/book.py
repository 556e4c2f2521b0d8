"""The ledger itself: prices any sequence of strategies under one scenario."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from npvplan.ledger import terms
from npvplan.ledger.accounts import Account, Bill, Phase, Step
from npvplan.ledger.cash import Cash
from npvplan.ledger.flows import Flow, steady_flow, targeted_flow
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.invoices import Tariff
from npvplan.ledger.scoreboard import Scoreboard
from npvplan.ledger.terms import Contract
from npvplan.memo import Memo
from npvplan.scenario import Grid, Price, Scenario, Strategy


@dataclass(frozen=True, eq=False)
class Ledger:
    board: Scoreboard
    scenario: Scenario
    horizon: Horizon
    parent: "Ledger | None" = None  # the same but for the quotes of `changed`
    changed: frozenset[str] = frozenset()
    memo: Memo = field(default_factory=Memo)
    unpriced: Memo = field(default_factory=Memo)  # what no quote has a say in

    @classmethod
    def of(cls, board: Scoreboard, pooled: bool = False) -> "Ledger":
        return cls(board, board.scenario, Horizon.of(board.scenario, board.history, pooled))

    @property
    def grid(self) -> Grid:
        return self.board.grid

    def price(self, vendor: str) -> Price:
        return self.scenario.vendors[vendor].price

    def repriced(self, prices: dict[str, Price]) -> "Ledger":
        """With other quotes, whose terms and lead times are no longer than these."""
        vendors = dict(self.scenario.vendors)
        vendors |= {name: vendors[name].model_copy(update={"price": price}) for name, price in prices.items()}
        scenario = self.scenario.model_copy(update={"vendors": vendors})
        return replace(self, scenario=scenario, parent=self, changed=frozenset(prices), memo=Memo())

    def home_of(self, strategy: Strategy) -> "Ledger":
        """The earliest ledger that prices the strategy as this one does, and so may already have done the work."""
        return self.parent.home_of(strategy) if self.parent and not strategy.vendors & self.changed else self

    def tariff(self, vendor: str) -> Tariff:
        return self.memo.get(("tariff", vendor), lambda: Tariff(self.price(vendor)))

    def account(self, strategy: Strategy) -> Account:
        """Of the strategy, taken up at once and kept."""
        home = self.home_of(strategy)
        return home.memo.get(strategy, lambda: home.account_of(home.rollout(strategy)))

    @cached_property
    def baseline(self) -> Account:
        return self.account(self.grid.baseline)

    def ready(self, strategy: Strategy) -> int:
        """The first period in which the strategy can decide."""
        return max([self.grid.models[strategy.model].lead_time, *(self.price(v).lead_time for v in strategy.vendors)])

    def rollout(self, strategy: Strategy) -> list[Step]:
        """The baseline until the model is ready, and then the model with the vendors that have begun to deliver."""
        built = self.grid.models[strategy.model].lead_time
        waits = {vendor: self.price(vendor).lead_time for vendor in strategy.vendors}
        if not built and not any(waits.values()):
            return [(0, strategy)]
        starts = sorted({built, *(wait for wait in waits.values() if wait > built)})
        steps = [(at, strategy.keeping(frozenset(v for v, wait in waits.items() if wait <= at))) for at in starts]
        return [(0, self.grid.baseline), *steps] if built else steps

    def flow(self, strategy: Strategy, rise: np.ndarray | None = None) -> Flow:
        """`rise` is each period's multiple of the quoted prices, on which only `targeted` acts."""
        if strategy.targeted:
            tariff, rise = (
                self.tariff(strategy.purchases[0].vendor),
                np.ones(len(self.horizon)) if rise is None else rise,
            )
            return self._in_time(
                partial(targeted_flow, horizon=self.horizon, strategy=strategy, tariff=tariff, rise=rise)
            )
        key = ("flow", strategy, *(self.price(purchase.vendor).per for purchase in strategy.purchases))
        flow_on = partial(steady_flow, scenario=self.scenario, horizon=self.horizon, strategy=strategy)
        return self.unpriced.get(key, lambda: self._in_time(flow_on))

    def _in_time(self, flow_on: Callable[[Scoreboard], Flow]) -> Flow:
        """Where pooled means meet costs that change by period, each period prices the whole replay at its own costs."""
        flow = flow_on(self.board)
        if not self.horizon.pooled or "period" not in self.scenario.costs.names:
            return flow
        periods = range(len(self.horizon))
        return replace(flow, mistakes=np.array([flow_on(self.board.in_period(at)).mistakes[at] for at in periods]))

    def account_of(self, steps: Sequence[Step]) -> Account:
        """One-off costs are paid once. A vendor is kept from its first use to its last, and then left."""
        periods, clock = len(self.horizon), self.horizon.clock
        stops = [start for start, _ in steps[1:]] + [periods]
        firsts = {vendor: start for start, strategy in reversed(steps) for vendor in strategy.vendors}
        contracts = {
            vendor: self.contract(vendor, firsts[vendor]) for vendor in self.scenario.vendors if vendor in firsts
        }
        phases = []
        for (start, strategy), stop in zip(steps, stops, strict=True):
            runs = np.zeros(periods)
            runs[start:stop] = 1
            rise = contracts[strategy.purchases[0].vendor].rise[:periods] if strategy.targeted else None
            phases.append(Phase(strategy, runs, self.flow(strategy, rise)))
        mistakes = self.horizon.padded(sum((phase.runs * phase.flow.mistakes for phase in phases), np.zeros(periods)))
        bills = {vendor: self._bill(vendor, contract, phases) for vendor, contract in contracts.items()}
        models = tuple((start, strategy.model) for start, strategy in steps)
        model = self.unpriced.get(("models", models), lambda: self._model_cash(steps, phases))
        return Account(clock, tuple(phases), Cash(clock.nothing.upfront, mistakes), bills, model)

    def contract(self, vendor: str, first: int) -> Contract:
        return self.memo.get(
            ("contract", vendor, first), lambda: Contract(self.price(vendor), self.horizon.clock, first)
        )

    def _bill(self, vendor: str, contract: Contract, phases: list[Phase]) -> Bill:
        tariff, periods = self.tariff(vendor), len(self.horizon)
        using = [phase for phase in phases if vendor in phase.flow.units and phase.runs.any()]
        until = int(np.flatnonzero(using[-1].runs)[-1]) + 1 if using else periods
        units = sum((phase.runs * phase.flow.units[vendor] for phase in using), np.zeros(periods))
        usage = contract.rise * self.horizon.padded(tariff.above_minimum(units))
        dumps = {key: phase for phase in reversed(using) for key in phase.flow.dumped if key[0] == vendor}
        for key, phase in dumps.items():
            start = int(phase.runs.argmax())
            usage[start] += dump_charge(tariff, units[start], phase.flow.dumped[key])
            units[start] += phase.flow.dumped[key]
        fixed = self.memo.get(("fixed", contract, until), lambda: _fixed(contract, until, periods))
        return Bill(int(contract.first), until, units, usage, Cash(fixed.upfront, fixed.running + usage))

    def _model_cash(self, steps: Sequence[Step], phases: list[Phase]) -> Cash:
        clock, grid = self.horizon.clock, self.grid
        firsts = {grid.build_of(strategy.model): start for start, strategy in reversed(steps)}
        cash = clock.nothing
        for name, first in firsts.items():
            opening = terms.opening(grid.models[name], clock, first)
            cash += Cash(opening.upfront, opening.running * (first < len(self.horizon)))
        for (_, before), (start, strategy) in pairwise(steps):
            if (name := grid.build_of(strategy.model)) != grid.build_of(before.model) and start > firsts[name]:
                cash += terms.resuming(grid.models[name], clock, start)
        for phase in phases:
            upkeep = terms.upkeep(grid.models[phase.strategy.model], clock)
            cash += Cash(upkeep.upfront, upkeep.running * self.horizon.padded(phase.runs))
        return cash


def dump_charge(tariff: Tariff, units: np.ndarray, dumped: float) -> np.ndarray:
    """What a dump adds to a period's invoice, at the quoted prices."""
    return tariff.charge(units + dumped) - tariff.charge(units)


def _fixed(contract: Contract, until: int, periods: int) -> Cash:
    cash = contract.committed() + contract.staying(until)
    return cash + contract.leaving(until) if until < periods else cash
