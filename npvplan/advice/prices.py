"""The most to pay one vendor."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from npvplan.advice import search
from npvplan.advice.comparison import Comparison
from npvplan.caching import memoized
from npvplan.decision.strategies import BuyForAll, Purchase, Strategy
from npvplan.ledger.accounts import Bill
from npvplan.scenario import Price

_DEMAND_POINTS = 12


class PriceStatus(Enum):
    """What can be said of a vendor's unit price."""

    BEHIND_DECLINES = auto()  # an incumbent whose value lies in records that were declined, and have no outcome
    SMALL_TEST = auto()  # an incumbent whose data covers too few records to test it
    RENEWAL_AFTER_PLAN = auto()  # an incumbent whose contract outlasts the plan
    NOTHING_ELIGIBLE = auto()  # an incumbent that stays because no strategy meets the limits
    SOLE_OPTION = auto()  # only strategies with this vendor are eligible, so there is nothing to walk away to
    UNITS_INCLUDED = auto()  # it is chosen, and the included units cover the volume
    HAS_SAFE_PRICE = auto()
    FEES_OVER_BUDGET = auto()  # it would be chosen if its fixed fees fitted the budget
    FEES_NOT_PROVEN = auto()  # it gains more than its fixed fees on paper, but not by more than luck explains
    FEES_TOO_HIGH = auto()  # it would be chosen for free, but gains less than its fixed fees
    NO_EVIDENCE = auto()  # it would not be chosen even for free
    NOT_TESTED = auto()  # the same, but its trial could not have shown a value
    TOO_THIN_TO_CANCEL = auto()  # an incumbent that is shown neither to pay at any price, nor to cost too much


class VendorStatus(StrEnum):
    """What to do about a vendor."""

    BUY = "buy"
    RENEW = "renew"  # an incumbent, for all or only where it pays
    CANCEL = "cancel"
    UNTESTED = "untested"  # the data cannot say. An incumbent is kept as it is, and another vendor is not bought


@dataclass(frozen=True)
class Demand:
    """The best way to buy at one flat unit price. Nothing is bought where no way gains."""

    price: float
    units: float
    gain: float


@dataclass(frozen=True)
class AmountCurve:
    """For a vendor of rows, the NPV of costs with each amount, starting from 0, at one unit price."""

    price: float
    model: str
    amounts: list[float]
    npv_costs: list[float]
    best: float
    strategies: list[str] = field(default_factory=list)  # the id of the strategy with each amount


@dataclass(frozen=True, eq=False)
class VendorPricing:
    """Finds one vendor's limits by repricing the comparison at flat unit prices, with the other terms as quoted."""

    comparison: Comparison
    vendor: str
    is_untested: bool = False  # whether the verdict doubts that its trial could show what it is worth

    @property
    def is_incumbent(self) -> bool:
        """Whether we buy from the vendor today, so that its quote is for a renewal."""
        return self.vendor in self.comparison.grid.incumbents

    @property
    def is_bridged(self) -> bool:
        """Whether the choice drops or cuts down an incumbent, but must first renew it until its model is ready."""
        return self.comparison.ledger.bridges(self.comparison.choice, self.vendor)

    @property
    def vendor_status(self) -> VendorStatus | None:
        """What to do about the vendor. None for a new one that was tested and is not chosen."""
        if self._why_untested or (self.is_untested and not self.is_chosen and not self.is_incumbent):
            return VendorStatus.UNTESTED
        if self.is_incumbent:
            return VendorStatus.RENEW if self.is_chosen else VendorStatus.CANCEL
        return VendorStatus.BUY if self.is_chosen else None

    @cached_property
    def _why_untested(self) -> PriceStatus | None:
        """Why the plan can say nothing about an incumbent's renewal, if it cannot."""
        ledger = self.comparison.ledger
        if ledger.ends_in(self.vendor) >= len(ledger.horizon):
            return PriceStatus.RENEWAL_AFTER_PLAN
        if self.vendor in ledger.backtest.incumbents_behind_declines:
            return PriceStatus.BEHIND_DECLINES
        return PriceStatus.SMALL_TEST if self.vendor in ledger.backtest.unjudged_incumbents else None

    @property
    def quote(self) -> Price:
        """The vendor's quote."""
        return self.comparison.ledger.price(self.vendor)

    def at_quote(self, quote: Price) -> Comparison:
        """Returns the comparison as it would be if the vendor quoted otherwise."""
        return self.comparison.repriced({self.vendor: quote})

    @memoized
    def at(self, each: float) -> Comparison:
        """Returns the comparison at a flat unit price."""
        return self.at_quote(self.quote.at_flat_price(each))

    @cached_property
    def if_free(self) -> Comparison:
        """The comparison as it would be if the vendor charged nothing at all."""
        return self.at_quote(self.quote.scaled_whole(0))

    @property
    def is_chosen(self) -> bool:
        """Whether the choice buys from the vendor."""
        return self.vendor in self.comparison.choice.vendors

    @cached_property
    def alternative(self) -> Strategy:
        """The best strategy without the vendor."""
        return self.comparison.best_without(self.vendor)

    def break_even_npv(self, at: Comparison) -> float:
        """Returns the most that a strategy can cost, under some quote, and still tie with the alternative.

        The quote matters only if the alternative has to renew an incumbent until its own model is ready.
        """
        npv = at.npv(self.alternative)
        return npv + self.comparison.tolerance(npv) / 100

    @cached_property
    def buyers(self) -> list[Strategy]:
        """The strategies that buy from the vendor."""
        return [strategy for strategy in self.comparison.strategies if self.vendor in strategy.vendors]

    @cached_property
    def best(self) -> Strategy:
        """The best strategy with the vendor, at its quote."""
        return self.comparison.best_of(self.comparison.grid.using(self.vendor)) or self.buyers[0]

    @property
    def bill(self) -> Bill:
        """What the best strategy pays the vendor."""
        return self.comparison.ledger.account(self.best).bills[self.vendor]

    @cached_property
    def worth(self) -> float:
        """The most to pay the vendor in all, as a present value."""
        without, free = self.comparison.npv(self.alternative), self.if_free
        return max([0.0, *(without - free.npv(strategy) for strategy in self.buyers if free.is_eligible(strategy))])

    @cached_property
    def quoted(self) -> float:
        """The listed price of a unit. Under tiers, it is the mean over the units that the best strategy buys."""
        tariff, units = self.comparison.ledger.tariffs[self.vendor], self.bill.units
        if not self.quote.tiers or not tariff.billable(units).any():
            return float(tariff.each[0])
        return float(tariff.listed(units).sum() / tariff.billable(units).sum())

    @cached_property
    def status(self) -> PriceStatus:
        """Whether there is a safe price, and if not, why not."""
        if self._why_untested:
            return self._why_untested
        if self._is_sole_option:
            return PriceStatus.SOLE_OPTION if self.comparison.eligible.any() else PriceStatus.NOTHING_ELIGIBLE
        if self.units_are_included and self.is_chosen:
            return PriceStatus.UNITS_INCLUDED
        if self.safe_price is not None:
            return PriceStatus.HAS_SAFE_PRICE
        if self.is_incumbent and self.is_chosen:
            return PriceStatus.TOO_THIN_TO_CANCEL
        if not self._is_safe(self.if_free):
            return PriceStatus.NOT_TESTED if self.is_untested else PriceStatus.NO_EVIDENCE
        if self._is_safe(Comparison(self.at(0.0).ledger, budget=None)):
            return PriceStatus.FEES_OVER_BUDGET
        return PriceStatus.FEES_NOT_PROVEN if self._viable_strategies else PriceStatus.FEES_TOO_HIGH

    @cached_property
    def units_are_included(self) -> bool:
        """Whether the included units cover a strategy that gains, so that no unit price is too high."""
        fixed = (strategy for strategy in self._viable_strategies if not self.is_targeted_by(strategy))
        return any(self._units(0.0, s).any() and not self._pays_for_units(0.0, s) for s in fixed)

    def is_targeted_by(self, strategy: Strategy) -> bool:
        """Tells whether a strategy buys less from the vendor as its price rises."""
        return self.vendor in strategy.policy.targeted_vendors

    @cached_property
    def walk_away(self) -> float | None:
        """The highest unit price at which buying a fixed number of units breaks even with the alternative.

        With the units fixed, the bill rises with the price without limit, so each strategy has one break-even price.
        """
        found = None
        for strategy in self._viable_strategies:
            ceiling = None if self.is_targeted_by(strategy) else self._ceiling(strategy, 0.0)
            if ceiling is not None and (found is None or self._excess(found, strategy) < 0):
                found = brentq(self._excess, found or 0.0, ceiling, (strategy,), 1e-13 * ceiling) if ceiling else 0.0
        return None if self.units_are_included else found

    @cached_property
    def targeted_walk_away(self) -> float | None:
        """The highest unit price at which targeting still pays for some look-ups, and breaks even."""
        found = None
        for strategy in filter(self.is_targeted_by, self._viable_strategies):
            top = self.comparison.ledger.run(strategy).highest_price(self.vendor) * 1.001
            top = max(top, self._ceiling(strategy, top) or 0.0)

            def gains(each: float, strategy: Strategy = strategy) -> bool:
                buys = self._excess(each, strategy) <= 0 and self._pays_for_units(each, strategy)
                return buys and not self.at(each).floors_missed(strategy)

            prices = [top * 0.75**step for step in range(32)] + [0.0]
            candidates = [price for price in prices if found is None or price > found] + [found or 0.0]
            price = search.highest(gains, candidates, steps=22)
            found = found if price is None else price
        return found

    @cached_property
    def safe_price(self) -> float | None:
        """The highest unit price at which the choice still buys from the vendor."""
        if (top := self._highest_walk_away) is None:
            return None
        quote = [self.quoted] if self.quoted <= top and not self.quote.tiers else []
        candidates = [*search.down_from(top, even=14, halvings=2), *quote]
        return search.highest(lambda each: self._is_safe(self.at(each)), candidates, steps=11)

    def _is_safe(self, at: Comparison) -> bool:
        """Whether the choice buys from the vendor on evidence. An incumbent is also kept for lack of any."""
        if self.vendor not in at.choice.vendors or not self.is_incumbent:
            return self.vendor in at.choice.vendors
        return bool(at.support.beats(at.choice, np.array([at.grid.place[at.best_without(self.vendor)]]))[0])

    def demand(self) -> list[Demand]:
        """Returns the best way to buy at each of a range of prices, out to beyond the quote and the walk-away."""
        top = 1.2 * max(self._highest_walk_away or 0.0, self.quoted)
        return [self._demand(each) for each in sorted(set(search.down_from(top, _DEMAND_POINTS, 0)))]

    def amount_curves(self, amounts: list[float], multiples: list[float]) -> list[AmountCurve]:
        """Returns, for a vendor of rows, a curve at each multiple of its prices, with the model that uses it best."""
        model, amounts, curves = self.best.model, [0.0, *sorted(amounts)], []
        grid, without = self.comparison.grid, self.best.keeping(self.comparison.grid.incumbents)
        buying = (Strategy(model, BuyForAll((Purchase(self.vendor, amount),))) for amount in amounts[1:])
        strategies = [without, *(grid.with_incumbents(strategy, without.vendors) for strategy in buying)]
        for multiple in sorted(multiples):
            at = self.at_quote(self.quote.scaled_units(multiple))
            costs = list(map(at.npv, strategies))
            best, ids = amounts[int(np.argmin(costs))], [strategy.id for strategy in strategies]
            curves.append(AmountCurve(multiple * self.quoted, model, amounts, costs, best, ids))
        return curves

    @cached_property
    def _is_sole_option(self) -> bool:
        has_none = self.vendor in self.alternative.vendors or not self.comparison.is_eligible(self.alternative)
        return self.is_chosen and has_none

    @cached_property
    def _viable_strategies(self) -> list[Strategy]:
        """The buyers that would break even if units were free and only the fixed fees were paid, from the cheapest."""
        if self._is_sole_option or self._why_untested:
            return []
        fees_only = self.at(0.0)
        viable = (s for s in self.buyers if self._excess(0.0, s) <= 0 and self.if_free.is_eligible(s))
        return sorted(viable, key=fees_only.npv)

    @cached_property
    def _highest_walk_away(self) -> float | None:
        return max((price for price in (self.walk_away, self.targeted_walk_away) if price is not None), default=None)

    def _ceiling(self, strategy: Strategy, each: float) -> float | None:
        """A unit price at which the units bought at `each` would cost more than the gain, if any are billed."""
        ledger = self.at(each).ledger
        bill, horizon = ledger.account(strategy).bills[self.vendor], ledger.horizon
        rise = ledger.contract(self.vendor, bill.first).rise[: len(horizon)]
        tariff, bridge = ledger.tariffs[self.vendor], ledger.account(self.alternative).bills.get(self.vendor)
        units = tariff.billable(bill.units) - (tariff.billable(bridge.units) if bridge else 0)
        billable = units @ (horizon.discounts * np.minimum(rise, 1))
        room = abs(self._excess(0.0, strategy)) + horizon.schedule.present(bill.cash)
        return float(2 * room / billable) if billable > 1e-9 else None

    def _units(self, each: float, strategy: Strategy) -> np.ndarray:
        return self.at(each).ledger.account(strategy).bills[self.vendor].units

    def _pays_for_units(self, each: float, strategy: Strategy) -> bool:
        return bool(self._units(each, strategy).max() > self.quote.included + 1e-6)

    def _excess(self, each: float, strategy: Strategy) -> float:
        """How much more than the alternative a strategy costs at a unit price."""
        return self.at(each).npv(strategy) - self.break_even_npv(self.at(each))

    def _demand(self, each: float) -> Demand:
        at, without = self.at(each), self.at(each).npv(self.alternative)
        best = min((s for s in self._viable_strategies if not at.floors_missed(s)), key=at.npv, default=None)
        if best is None or at.npv(best) >= without:
            return Demand(each, 0.0, 0.0)
        return Demand(each, float(self._units(each, best).sum()), without - at.npv(best))
