"""The most to pay one vendor."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from npvplan.advice import search
from npvplan.advice.comparison import Comparison
from npvplan.advice.limits import EACH, ROUNDING, Deal, QuoteItem
from npvplan.decision.strategies import BuyForAll, Purchase, Strategy
from npvplan.evidence.paired import Course, strategies_of
from npvplan.ledger.accounts import Bill
from npvplan.ledger.tariffs import Tariff
from npvplan.scenario import Price

_DEMAND_POINTS = 12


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


def listed_price(tariff: Tariff, bill: Bill) -> float:
    """Returns the listed price of a unit. Under tiers or a formula, it is the mean over the units of a bill."""
    quote, units = tariff.price, bill.units
    if quote.fee_formula:
        return quote.each * float(bill.chargeable.sum() / (units.sum() or 1))
    if not quote.tiers or not tariff.billable(units).any():
        return quote.unit_tiers[0].each
    return float(tariff.listed(units).sum() / tariff.billable(units).sum()) * quote.units_priced


@dataclass(frozen=True, eq=False)
class VendorPricing:
    """One vendor's worth to the fixed strategies, and its limits as flat unit prices with the other terms as quoted."""

    comparison: Comparison
    vendor: str

    @property
    def is_incumbent(self) -> bool:
        """Whether we buy from the vendor today, so that its quote is for a renewal."""
        return self.vendor in self.comparison.grid.incumbents

    @property
    def is_bridged(self) -> bool:
        """Whether the choice drops or cuts down an incumbent, but must first renew it until its model is ready."""
        return self.comparison.ledger.bridges(self.comparison.choice, self.vendor)

    @property
    def is_chosen(self) -> bool:
        """Whether the choice buys from the vendor."""
        return self.vendor in self.comparison.choice.vendors

    @property
    def is_undecidable(self) -> bool:
        """Whether it is an incumbent that the history cannot test, or whose contract outlasts the plan."""
        ledger = self.comparison.ledger
        return ledger.ends_in(self.vendor) >= len(ledger.horizon) or self.vendor in ledger.backtest.unjudged_incumbents

    @cached_property
    def has_alternative(self) -> bool:
        """Whether some strategy without the vendor is eligible, so that there is something to walk away to."""
        return self.vendor not in self.alternative.vendors and self.comparison.is_eligible(self.alternative)

    @property
    def is_sole_option(self) -> bool:
        """Whether the choice buys from the vendor, and has no alternative."""
        return self.is_chosen and not self.has_alternative

    @property
    def has_limits(self) -> bool:
        """Whether the vendor delivers within the plan, and its price can be set against an alternative."""
        delivers = self.quote.lead_time < len(self.comparison.ledger.horizon)
        return delivers and self.has_alternative and not self.is_undecidable

    @property
    def quote(self) -> Price:
        """The vendor's quote."""
        return self.comparison.ledger.price(self.vendor)

    @cached_property
    def alternative(self) -> Strategy:
        """What we would do without the vendor."""
        return self.comparison.best_without(self.vendor)

    @cached_property
    def _if_free(self) -> Comparison:
        return self.comparison.repriced({self.vendor: self.quote.scaled_whole(0)})

    @cached_property
    def has_signal(self) -> bool:
        """Whether the vendor improves the predictions of some strategy. An incumbent is not asked to show that."""
        signals = self.comparison.signals
        buyers = (strategy for strategy in self.comparison.strategies if self.vendor in strategy.vendors)
        return self.is_incumbent or self.is_option or any(signals.of_vendor(s, self.vendor).is_shown for s in buyers)

    @cached_property
    def is_option(self) -> bool:
        """Whether some strategy with the vendor is eligible and passes the signal test, if the vendor is free."""
        return bool((self._if_free.options & self.comparison.grid.using(self.vendor)).any())

    @cached_property
    def _buyers(self) -> np.ndarray:
        """The mask of the options with the vendor or, if there is none, of those that lack only its own signal."""
        free, using = self._if_free, self.comparison.grid.using(self.vendor)
        # What is saved by dropping an incumbent is not this vendor's doing, unless it makes that safe to do.
        kept = self.alternative.vendors_for_all & free.grid.incumbents - {self.vendor}
        keeps = np.array([kept <= strategy.vendors_for_all for strategy in free.strategies])
        if self.is_option:
            options = free.options & using
            safe = options & [
                ok and (k or free.support.supported(s)[0])
                for s, ok, k in zip(free.strategies, options, keeps, strict=True)
            ]
            return safe if safe.any() else options
        unshown = map(free.signals.unshown, free.strategies)
        return free.eligible & using & keeps & [all(added.vendor == self.vendor for added in each) for each in unshown]

    @cached_property
    def fixed(self) -> Deal:
        """Buying by one fixed strategy, against the alternative."""
        buyers = tuple(self.comparison.strategies[place] for place in np.flatnonzero(self._buyers))
        return Deal(self.comparison, self.vendor, buyers, self.alternative)

    @property
    def worth(self) -> float:
        """The most to pay the vendor in all, as a present value."""
        return self.fixed.worth

    @cached_property
    def best(self) -> Strategy:
        """The best strategy with the vendor, at its quote."""
        comparison = self.comparison
        if self.is_chosen:
            return comparison.choice
        among = self._buyers if self._buyers.any() else comparison.grid.using(self.vendor)
        return comparison.best_of(among) or comparison.baseline

    @property
    def bill(self) -> Bill:
        """What the best strategy pays the vendor."""
        return self.comparison.ledger.account(self.best).bills[self.vendor]

    @cached_property
    def quoted(self) -> float:
        """The listed price of a unit, for the best strategy."""
        return listed_price(self.comparison.ledger.tariffs[self.vendor], self.bill)

    @cached_property
    def _flat(self) -> QuoteItem:
        return QuoteItem(self.quote, EACH)

    @cached_property
    def _viable(self) -> list[Course]:
        return self.fixed.viable(self._flat) if self.has_limits else []

    @cached_property
    def units_are_included(self) -> bool:
        """Whether the included units cover all, or nearly all, that a strategy which gains buys for every record.

        The few units past them would then break even only at more than any look-up can be worth.
        """
        for_all = [buyer for buyer in self._viable if not self.fixed.is_targeted_by(buyer)]
        if not self.quote.included or not for_all:
            return False
        at = self.fixed.at(self._flat, 0.0)
        if any(self.fixed.units(at, buyer).any() and not self.fixed.pays_for_units(at, buyer) for buyer in for_all):
            return True
        spec = self.comparison.ledger.backtest.spec
        is_one_record = self.vendor in spec.history.lookups and self.quote.can_be_targeted
        most = self._flat.value_at(spec.worst_case_mistake) if is_one_record else 0.0
        return 0 < most < (self.fixed.walk_away(self._flat, for_all) or 0.0)

    def paying(self, item: QuoteItem) -> list[Course]:
        """Returns the strategies that would gain if one figure of the quote were 0, and whose bill it really moves."""
        viable = self.fixed.viable(item) if self.has_limits else []
        is_moot = self.units_are_included and not item.is_fee
        return [buyer for buyer in viable if not is_moot or self.fixed.is_targeted_by(buyer)]

    @cached_property
    def walk_away(self) -> float | None:
        """The highest unit price at which buying a fixed number of units breaks even with the alternative."""
        return self.fixed.walk_away(
            self._flat, (b for b in self.paying(self._flat) if not self.fixed.is_targeted_by(b))
        )

    @cached_property
    def targeted_walk_away(self) -> float | None:
        """The highest unit price at which targeting still pays for some look-ups, and breaks even."""
        return self.fixed.walk_away(self._flat, filter(self.fixed.is_targeted_by, self._viable))

    @cached_property
    def safe_price(self) -> float | None:
        """The highest unit price up to which, at every price, the choice buys and its gain is proven."""
        top = self.fixed.walk_away(self._flat, self.paying(self._flat), within_budget=True) if self.is_option else None
        return self.fixed.safe(self._flat, top) if top and top > ROUNDING * self.quoted else None

    def demand(self) -> list[Demand]:
        """Returns the best way to buy at each of a range of prices, out to beyond the quote and the walk-away."""
        top = 1.2 * max(self.walk_away or 0.0, self.targeted_walk_away or 0.0, self.quoted)
        return [self._demand(each) for each in sorted(set(search.down_from(top, _DEMAND_POINTS, 0)))]

    def _demand(self, each: float) -> Demand:
        at = self.fixed.at(self._flat, each)
        meeting_floors = (buyer for buyer in self._viable if not any(map(at.floors_missed, strategies_of(buyer))))
        best, without = min(meeting_floors, key=at.npv, default=None), at.npv(self.alternative)
        if best is None or at.npv(best) >= without:
            return Demand(each, 0.0, 0.0)
        return Demand(each, float(self.fixed.units(at, best).sum()), without - at.npv(best))

    def amount_curves(self, amounts: list[float], multiples: list[float]) -> list[AmountCurve]:
        """Returns, for a vendor of rows, a curve at each multiple of its prices, with the model that uses it best."""
        model, amounts, curves = self.best.model, [0.0, *sorted(amounts)], []
        grid, without = self.comparison.grid, self.best.keeping(self.comparison.grid.incumbents)
        buying = (Strategy(model, BuyForAll((Purchase(self.vendor, amount),))) for amount in amounts[1:])
        strategies = [without, *(grid.with_incumbents(strategy, without.vendors) for strategy in buying)]
        for multiple in sorted(multiples):
            at = self.fixed.at_quote(self.quote.scaled_units(multiple))
            costs = list(map(at.npv, strategies))
            best, ids = amounts[int(np.argmin(costs))], [strategy.id for strategy in strategies]
            curves.append(AmountCurve(multiple * self.quoted, model, amounts, costs, best, ids))
        return curves
