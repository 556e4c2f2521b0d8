"""The ledger's costs, laid out by when each strategy runs and by when each model or contract began.

A plan may turn at the start of an epoch. The last axis of every table is (present value, spend in each year).
"""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from npvplan.ledger import terms
from npvplan.ledger.book import Ledger, dump_charge
from npvplan.ledger.cash import Cash
from npvplan.ledger.terms import Contract
from npvplan.memo import Memo
from npvplan.scenario import Purchase, Strategy

Asset = tuple[str, str, Purchase | None]  # something paid for once: its kind, its owner, and for a dump, which


@dataclass(frozen=True, eq=False)
class Tables:
    ledger: Ledger
    starts: np.ndarray  # of the epochs
    memo: Memo = field(default_factory=Memo)

    @cached_property
    def _worths(self) -> Cash:
        """For each period, what a unit of spending adds to the last axis."""
        clock = self.ledger.horizon.clock
        years = clock.year[:, None] == np.arange(clock.year[-1] + 1)
        return Cash(*(np.column_stack([factors, years]) for factors in (clock.factors.upfront, clock.factors.running)))

    def _whole(self, cash: Cash) -> np.ndarray:
        return cash.upfront @ self._worths.upfront + cash.running @ self._worths.running

    def _by_epoch(self, cash: np.ndarray, upfront: bool = False) -> np.ndarray:
        periods, worths = len(self.ledger.horizon), self._worths.upfront if upfront else self._worths.running
        return np.add.reduceat(cash[..., :periods, None] * worths[:periods], self.starts, axis=-2)

    def _mistakes(self, by_period: np.ndarray) -> np.ndarray:
        table = self._by_epoch(by_period)
        table[..., 1:] = 0  # they are no spending
        return table

    def _contract(self, vendor: str) -> Contract:
        price, clock = self.ledger.price(vendor), self.ledger.horizon.clock
        return self.memo.get(("contract", vendor), lambda: Contract(price, clock, self.starts[:, None]))

    def upkeep(self, model: str) -> np.ndarray:
        """By epoch."""
        cash = terms.upkeep(self.ledger.grid.models[model], self.ledger.horizon.clock)
        return self.memo.get(("upkeep", model), lambda: self._by_epoch(cash.running))

    def running(self, strategy: Strategy) -> np.ndarray:
        """By epoch: the model's upkeep, and the mistakes that no contract has a say in."""

        def table() -> np.ndarray:
            mistakes = 0 if strategy.targeted else self._mistakes(self.ledger.flow(strategy).mistakes)
            return self.upkeep(strategy.model) + mistakes

        return self.memo.get(("running", strategy), table)

    def manner(self, strategy: Strategy, vendor: str) -> object:
        """Equal for strategies that run up the same usage at a vendor."""
        if strategy.targeted:
            return strategy
        return vendor, self.ledger.flow(strategy).units[vendor].tobytes()

    def usage(self, strategy: Strategy, vendor: str) -> np.ndarray:
        """By the contract's first epoch (one row where that has no say), and by epoch."""
        return self.memo.get(("usage", self.manner(strategy, vendor)), lambda: self._usage(strategy, vendor))

    def _usage(self, strategy: Strategy, vendor: str) -> np.ndarray:
        periods, tariff = len(self.ledger.horizon), self.ledger.tariff(vendor)
        rise = self._contract(vendor).rise[: len(self.starts) if tariff.price.rises else 1, :periods]
        if not strategy.targeted:
            return self._by_epoch(rise * tariff.above_minimum(self.ledger.flow(strategy).units[vendor]))
        mistakes, charge = np.zeros((2, *rise.shape))
        for level in np.unique(rise):
            flow, at_level = self.ledger.flow(strategy, np.full(periods, level)), rise == level
            mistakes += at_level * flow.mistakes
            charge += at_level * level * tariff.above_minimum(flow.units[vendor])
        return self._mistakes(mistakes) + self._by_epoch(charge)

    def staying(self, vendor: str) -> tuple[np.ndarray, np.ndarray]:
        """By the contract's first epoch, and by epoch: the licence and the minimum of keeping it after the term."""

        def tables() -> tuple[np.ndarray, np.ndarray]:
            cash = self._contract(vendor).staying(len(self.ledger.horizon))
            return self._by_epoch(cash.upfront, upfront=True), self._by_epoch(cash.running)

        return self.memo.get(("staying", vendor), tables)

    def leaving(self, vendor: str) -> np.ndarray:
        """By the first epoch without it."""
        return self._whole(self._contract(vendor).leaving(self.starts[:, None]))

    def resuming(self, model: str) -> np.ndarray:
        """By the first epoch after a pause."""
        return self._whole(
            terms.resuming(self.ledger.grid.models[model], self.ledger.horizon.clock, self.starts[:, None])
        )

    def assets(self, strategy: Strategy) -> dict[Asset, np.ndarray]:
        """What the strategy needs paid once, by the epoch of its first use."""
        model = self.ledger.grid.build_of(strategy.model)
        assets: list[Asset] = [("model", model, None), *(("vendor", p.vendor, None) for p in strategy.purchases)]
        if not strategy.targeted:
            assets += [("dump", vendor, dump) for vendor, dump in self.ledger.flow(strategy).dumped]
        return {asset: self.memo.get(asset, partial(self._once, strategy, *asset)) for asset in assets}

    def _once(self, strategy: Strategy, kind: str, owner: str, dump: Purchase | None) -> np.ndarray:
        ledger = self.ledger
        if kind == "model":
            return self._whole(terms.opening(ledger.grid.models[owner], ledger.horizon.clock, self.starts[:, None]))
        if dump is None:
            return self._whole(self._contract(owner).committed())
        flow = ledger.flow(strategy)
        charge = dump_charge(ledger.tariff(owner), flow.units[owner][self.starts], flow.dumped[owner, dump])
        return charge[:, None] * self._worths.running[self.starts]

    def _to_the_end(self, table: np.ndarray) -> np.ndarray:
        later = np.triu(np.ones((len(self.starts),) * 2))
        return later @ table if table.ndim == 2 else np.einsum("ae,aed->ad", later, table)

    def tails(self, strategy: Strategy) -> np.ndarray:
        """By epoch: taking the strategy up then, with all its one-off costs, and keeping it to the end."""
        total = self._to_the_end(self.running(strategy)) + sum(self.assets(strategy).values())
        for vendor in sorted(strategy.vendors):
            total += self.memo.get(
                ("tails", self.manner(strategy, vendor)), partial(self._vendor_tails, strategy, vendor)
            )
        return total

    def _vendor_tails(self, strategy: Strategy, vendor: str) -> np.ndarray:
        return self._to_the_end(self.usage(strategy, vendor) + sum(self.staying(vendor)))

    def model_tails(self, model: str) -> np.ndarray:
        """The present value of the model's own part in `tails`."""
        return (self._to_the_end(self.upkeep(model)) + sum(self.assets(Strategy(model)).values()))[:, 0]
