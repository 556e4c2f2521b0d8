"""The ledger's costs, laid out by when each strategy runs and by when each model or contract began.

An epoch is a run of periods at whose start the plan may turn. The last axis of every table here holds the present
value, followed by the spending in each year.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.strategies import Strategy
from npvplan.ledger import contracts
from npvplan.ledger.cash import Cash
from npvplan.ledger.contracts import Contract
from npvplan.ledger.ledger import Ledger
from npvplan.ledger.units import RowOrder


@dataclass(frozen=True)
class ModelBuild:
    """A model's build, which is paid for once."""

    model: str


@dataclass(frozen=True)
class VendorContract:
    """A vendor's contract, whose one-off fees and committed term are paid for once."""

    vendor: str


@dataclass(frozen=True)
class RowDump:
    """What one vendor bills for a dump of rows, which is paid for once.

    The search takes it at the quoted prices, and the ledger then adds any rise when it prices the route found.
    """

    vendor: str
    order: RowOrder


Asset = ModelBuild | VendorContract | RowDump


@dataclass(frozen=True, eq=False)
class EpochCosts:
    """The tables of costs that the mixed-integer program is built from. They come from the ledger's own functions."""

    ledger: Ledger
    starts: np.ndarray  # the first period of each epoch

    @cached_property
    def _values(self) -> Cash:
        """For each period, what one unit of spending adds to each entry of the last axis."""
        schedule = self.ledger.horizon.schedule
        years, factors = schedule.year[:, None] == np.arange(schedule.year[-1] + 1), schedule.factors
        return Cash(np.column_stack([factors.upfront, years]), np.column_stack([factors.running, years]))

    def _in_all(self, cash: Cash) -> np.ndarray:
        return cash.upfront @ self._values.upfront + cash.running @ self._values.running

    def _by_epoch(self, cash: np.ndarray, upfront: bool = False) -> np.ndarray:
        periods, values = len(self.ledger.horizon), self._values.upfront if upfront else self._values.running
        return np.add.reduceat(cash[..., :periods, None] * values[:periods], self.starts, axis=-2)

    def _mistakes(self, by_period: np.ndarray) -> np.ndarray:
        table = self._by_epoch(by_period)
        table[..., 1:] = 0  # mistakes are not spending, so no budget limits them
        return table

    @memoized
    def _contract(self, vendor: str) -> Contract:
        """The vendor's contract, with one row for each epoch in which it could begin."""
        firsts = np.maximum(self.starts, self.ledger.ends_in(vendor))
        return Contract(self.ledger.price(vendor), self.ledger.horizon.schedule, firsts[:, None])

    @cached_property
    def _owed(self) -> np.ndarray:
        """What the current contracts charge in each epoch if none is renewed, whichever strategy runs."""
        ledger = self.ledger
        cash = sum(
            (ledger.current_bill(v, False).cash for v in ledger.projection.current), ledger.horizon.schedule.nothing
        )
        return self._by_epoch(cash.upfront, upfront=True) + self._by_epoch(cash.running)

    @memoized
    def upkeep(self, model: str) -> np.ndarray:
        """Returns what a model costs to run and to refit in each epoch."""
        return self._by_epoch(
            contracts.upkeep(self.ledger.grid.model_costs[model], self.ledger.horizon.schedule).running
        )

    @memoized
    def running(self, strategy: Strategy) -> np.ndarray:
        """Returns a strategy's upkeep, mistakes and current bills by epoch. Targeted mistakes go with `usage`."""
        mistakes = 0 if strategy.policy.targeted_vendors else self._mistakes(self.ledger.run(strategy).mistakes)
        return self.upkeep(strategy.model) + mistakes + self._owed

    def usage_key(self, strategy: Strategy, vendor: str) -> Hashable:
        """Returns a value that is equal for strategies with the same `usage` of a vendor."""
        if strategy.policy.targeted_vendors:
            return strategy
        return self.ledger.run(strategy).chargeable(vendor).tobytes()

    @memoized
    def usage(self, strategy: Strategy, vendor: str) -> np.ndarray:
        """Returns the charge for a strategy's units, by the contract's first epoch and then by epoch.

        If prices never rise, the first epoch makes no difference, and there is only one row.
        """
        horizon, periods, tariff = self.ledger.horizon, len(self.ledger.horizon), self.ledger.tariffs[vendor]
        quoted = horizon.between(self.ledger.ends_in(vendor), periods)
        rise = self._contract(vendor).rise[: len(self.starts) if tariff.price.rises else 1, :periods]
        if not strategy.policy.targeted_vendors:
            units = quoted * self.ledger.run(strategy).chargeable(vendor)
            return self._by_epoch(rise * horizon.usage_charge(tariff, units))
        mistakes, charge = np.zeros((2, *rise.shape))
        for level in np.unique(rise):
            run, at_level = self.ledger.run(strategy, {vendor: np.full(periods, level)}), rise == level
            mistakes += (
                at_level * run.mistakes * (vendor == strategy.policy.targeted_vendors[0])
            )  # so that they count once
            charge += at_level * level * horizon.usage_charge(tariff, quoted * run.chargeable(vendor))
        return self._mistakes(mistakes) + self._by_epoch(charge)

    @memoized
    def staying(self, vendor: str) -> tuple[np.ndarray, np.ndarray]:
        """Returns the yearly and the per-period fees after the term, by the contract's first epoch and by epoch."""
        cash = self._contract(vendor).staying(len(self.ledger.horizon))
        return self._by_epoch(cash.upfront, upfront=True), self._by_epoch(cash.running)

    def leaving(self, vendor: str) -> np.ndarray:
        """Returns the cost of leaving a vendor, by the first epoch without it."""
        return self._in_all(self._contract(vendor).leaving(self.starts[:, None]))

    def resuming(self, model: str) -> np.ndarray:
        """Returns the cost of refitting a model, by its first epoch after a pause."""
        costs, schedule = self.ledger.grid.model_costs[model], self.ledger.horizon.schedule
        return self._in_all(contracts.resuming(costs, schedule, self.starts[:, None]))

    @memoized
    def assets(self, strategy: Strategy) -> dict[Asset, np.ndarray]:
        """Returns what a strategy needs that is paid for once, with its cost by the epoch of its first use."""
        model = self.ledger.grid.build_of(strategy.model)
        found: dict[Asset, np.ndarray] = {ModelBuild(model): self._building(model)}
        found |= {VendorContract(p.vendor): self._committed(p.vendor) for p in strategy.policy.purchases}
        if strategy.policy.row_orders:
            run = self.ledger.run(strategy)
            for (vendor, order), units in run.dumped.items():
                charge = self.ledger.tariffs[vendor].extra_charge(run.units[vendor][self.starts], units)
                found[RowDump(vendor, order)] = charge[:, None] * self._values.running[self.starts]
        return found

    @memoized
    def _building(self, model: str) -> np.ndarray:
        costs, schedule = self.ledger.grid.model_costs[model], self.ledger.horizon.schedule
        return self._in_all(contracts.building(costs, schedule, self.starts[:, None]))

    @memoized
    def _committed(self, vendor: str) -> np.ndarray:
        """What signing commits to, by epoch. Renewing an incumbent in time saves the fee for leaving it."""
        committed, ends = self._in_all(self._contract(vendor).committed()), self.ledger.ends_in(vendor)
        if vendor not in self.ledger.grid.incumbents:
            return committed
        renewed, left = (self.ledger.current_bill(vendor, is_renewed).cash for is_renewed in (True, False))
        in_time = (self.starts <= ends)[:, None]
        return (committed + in_time * self._in_all(renewed - left)) * (ends < len(self.ledger.horizon))

    def _to_the_end(self, table: np.ndarray) -> np.ndarray:
        later = np.triu(np.ones((len(self.starts),) * 2))
        return later @ table if table.ndim == 2 else np.einsum("ae,aed->ad", later, table)

    def tails(self, strategy: Strategy) -> np.ndarray:
        """Returns, by epoch, the whole cost of taking a strategy up then and keeping it to the end."""
        total = self._to_the_end(self.running(strategy)) + sum(self.assets(strategy).values())
        for vendor in sorted(strategy.vendors):
            total += self._vendor_tails(self.alike(vendor)[self.usage_key(strategy, vendor)], vendor)
        return total

    @memoized
    def alike(self, vendor: str) -> dict[Hashable, Strategy]:
        """Returns one strategy for each `usage_key` of a vendor, whose tables then serve all that share the key."""
        buyers = (strategy for strategy in self.ledger.grid.strategies if vendor in strategy.vendors)
        return {self.usage_key(strategy, vendor): strategy for strategy in buyers}

    @memoized
    def _vendor_tails(self, strategy: Strategy, vendor: str) -> np.ndarray:
        return self._to_the_end(self.usage(strategy, vendor) + sum(self.staying(vendor)))

    def model_tails(self, model: str) -> np.ndarray:
        """Returns, by epoch, the present value of building a model then and running it to the end."""
        return (self._to_the_end(self.upkeep(model)) + self._building(self.ledger.grid.build_of(model)))[:, 0]
