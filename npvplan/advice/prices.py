"""The most to pay one vendor."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from npvplan.advice import search
from npvplan.advice.result import AmountCurve, Demand
from npvplan.advice.standing import Standing
from npvplan.memo import Memo
from npvplan.scenario import Price, Purchase, Strategy

_DEMAND_POINTS = 12


@dataclass(frozen=True, eq=False)
class Haggle:
    standing: Standing
    vendor: str
    memo: Memo = field(default_factory=Memo)

    @property
    def quote(self) -> Price:
        return self.standing.ledger.price(self.vendor)

    def at(self, each: float) -> Standing:
        """Everything as it would stand at a flat unit price, with the other terms as quoted."""
        return self.memo.get(each, lambda: self.standing.repriced({self.vendor: self.quote.flat(each)}))

    @cached_property
    def against(self) -> Strategy:
        return self.standing.against(self.vendor)

    @cached_property
    def is_sole(self) -> bool:
        """Whether only strategies that buy from the vendor are eligible, so that there is nothing to walk away to."""
        return self.vendor in self.standing.choice.vendors and not self.standing.allows(self.against)

    @cached_property
    def limit(self) -> float:
        """The most that a strategy can cost and still tie with the best alternative."""
        npv = self.standing.npv(self.against)
        return npv + self.standing.tie(npv) / 100

    @cached_property
    def buyers(self) -> list[Strategy]:
        return [strategy for strategy in self.standing.strategies if self.vendor in strategy.vendors]

    @cached_property
    def best(self) -> Strategy:
        return self.standing.best_of(self.standing.field.using(self.vendor)) or self.buyers[0]

    def bill(self, strategy: Strategy) -> float:
        ledger = self.standing.ledger
        return ledger.horizon.clock.present(ledger.account(strategy).bills[self.vendor].cash)

    @cached_property
    def free(self) -> Standing:
        """Everything as it would stand if the vendor charged nothing at all."""
        return self.standing.repriced({self.vendor: self.quote.discounted(0)})

    @cached_property
    def worth(self) -> float:
        gains = [self.standing.npv(self.against) - self.free.npv(s) for s in self.buyers if self.free.allows(s)]
        return max([0.0, *gains])

    @cached_property
    def hopefuls(self) -> list[Strategy]:
        """The buyers that would gain if units were free, from the cheapest."""
        if self.is_sole:
            return []
        bare = self.at(0.0)
        return sorted((s for s in self.buyers if bare.npv(s) <= self.limit and self.free.allows(s)), key=bare.npv)

    @cached_property
    def quoted(self) -> float:
        tariff = self.standing.ledger.tariff(self.vendor)
        units = self.standing.ledger.account(self.best).bills[self.vendor].units
        if not self.quote.tiers or not tariff.billable(units).any():
            return float(tariff.each[0])
        return float(tariff.listed(units).sum() / tariff.billable(units).sum())

    def _ceiling(self, strategy: Strategy, each: float) -> float | None:
        """A unit price at which the units bought at `each` would eat the whole gain. None if none is billable."""
        ledger = self.at(each).ledger
        account, horizon = ledger.account(strategy), ledger.horizon
        bill = account.bills[self.vendor]
        rise = ledger.contract(self.vendor, bill.first).rise[: len(horizon)]
        billable = ledger.tariff(self.vendor).billable(bill.units) @ (horizon.discounts * np.minimum(rise, 1))
        room = abs(self.limit - self.at(0.0).npv(strategy)) + horizon.clock.present(bill.cash)
        return float(2 * room / billable) if billable > 1e-9 else None

    @cached_property
    def is_unlimited(self) -> bool:
        """Whether the included units cover a strategy that gains, so that no unit price is too high."""
        steady = (strategy for strategy in self.hopefuls if not strategy.targeted)
        return any(self._units(0.0, s).any() and not self._pays_for_units(0.0, s) for s in steady)

    def _units(self, each: float, strategy: Strategy) -> np.ndarray:
        return self.at(each).ledger.account(strategy).bills[self.vendor].units

    def _pays_for_units(self, each: float, strategy: Strategy) -> bool:
        return bool(self._units(each, strategy).max() > self.quote.included + 1e-6)

    @cached_property
    def walk_away(self) -> float | None:
        """With the units fixed, the bill only rises with a flat price, so each strategy has one break-even."""
        found = None
        for strategy in self.hopefuls:
            ceiling = None if strategy.targeted else self._ceiling(strategy, 0.0)
            if ceiling is not None and (found is None or self._excess(found, strategy) < 0):
                gains = self._excess(ceiling, strategy) > 0
                found = brentq(self._excess, found or 0.0, ceiling, (strategy,), 1e-13 * ceiling) if gains else ceiling
        return None if self.is_unlimited else found

    def _excess(self, each: float, strategy: Strategy) -> float:
        return self.at(each).npv(strategy) - self.limit

    @cached_property
    def targeted_walk_away(self) -> float | None:
        found, ledger = None, self.standing.ledger
        for strategy in (strategy for strategy in self.hopefuls if strategy.targeted):
            top = ledger.board.ladder(strategy, self.quote.per, ledger.horizon.pooled)[0].top * 1.001
            top = max(top, self._ceiling(strategy, top) or 0.0)

            def gains(each: float, strategy: Strategy = strategy) -> bool:
                buys = self._excess(each, strategy) <= 0 and self._pays_for_units(each, strategy)
                return buys and not self.at(each).short_of(strategy)

            prices = [top * 0.75**step for step in range(32)] + [0.0]
            candidates = [price for price in prices if found is None or price > found] + [found or 0.0]
            price = search.highest(gains, candidates, steps=22)
            found = found if price is None else price
        return found

    @cached_property
    def top(self) -> float | None:
        return max((price for price in (self.walk_away, self.targeted_walk_away) if price is not None), default=None)

    @cached_property
    def safe_price(self) -> float | None:
        def buys(each: float) -> bool:
            return self.vendor in self.at(each).choice.vendors

        if self.top is None:
            return None
        quote = [self.quoted] if self.quoted <= self.top and not self.quote.tiers else []
        return search.highest(buys, [*search.down_from(self.top, even=14, halvings=2), *quote], steps=11)

    def demand(self) -> list[Demand]:
        reach = 1.2 * max(self.top or 0.0, self.quoted)
        return [self._demand(each) for each in sorted(set(search.down_from(reach, _DEMAND_POINTS, 0)))]

    def _demand(self, each: float) -> Demand:
        at, against = self.at(each), self.standing.npv(self.against)
        best = min((s for s in self.hopefuls if not at.short_of(s)), key=at.npv, default=None)
        if best is None or at.npv(best) >= against:
            return Demand(each, 0.0, 0.0)
        return Demand(each, float(at.ledger.account(best).bills[self.vendor].units.sum()), against - at.npv(best))

    def amounts(self) -> list[AmountCurve]:
        """At each price of the sweep, for the model that does best with the vendor."""
        scenario, model = self.standing.ledger.scenario, self.best.model
        if scenario.vendors[self.vendor].sells != "rows":
            return []
        amounts = [0.0, *sorted(scenario.vendors[self.vendor].amounts)]
        strategies = [Strategy(model, (Purchase(self.vendor, amount),) if amount else ()) for amount in amounts]
        curves = []
        for multiple in sorted(scenario.sweep.price or [1.0]):
            at = self.standing.repriced({self.vendor: self.quote.scaled(multiple)})
            costs = [at.npv(strategy) for strategy in strategies]
            curves.append(AmountCurve(multiple * self.quoted, model, amounts, costs, amounts[int(np.argmin(costs))]))
        return curves
