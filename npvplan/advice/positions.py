"""Our position on one vendor: what the plan does about it, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property

from npvplan.advice.comparison import Comparison
from npvplan.advice.limits import EACH, Deal, QuoteItem
from npvplan.advice.prices import VendorPricing
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import Course, strategies_of
from npvplan.ledger.accounts import Bill


class VendorStatus(StrEnum):
    """What to do about a vendor."""

    BUY = "buy"
    LATER = "later"  # the roadmap signs at a later date, or the vendor delivers only after the plan
    TOO_DEAR = "too_dear"
    OVER_BUDGET = "over_budget"
    REDUNDANT = "redundant"  # it has a signal, but other data does its job
    NEEDS_MODEL = "needs_model"  # the built-in boosting finds a signal that the scenario's learners miss
    UNTESTED = "untested"  # the data cannot say. An incumbent is kept as it is, and another vendor is not bought
    NO_SIGNAL = "no_signal"
    RENEW = "renew"  # an incumbent, for all or only where it pays
    CANCEL = "cancel"
    TRY = "try"  # there is only a claim, and a trial of it is worth its cost


class Ground(Enum):
    """The reason for a vendor's status. Each has its own sentence."""

    BEHIND_DECLINES = auto()  # an incumbent whose value lies in records that were declined, and have no outcome
    SMALL_TEST = auto()  # an incumbent whose data covers too few records to test it
    RENEWAL_AFTER_PLAN = auto()  # an incumbent whose contract outlasts the plan
    NOTHING_ELIGIBLE = auto()  # an incumbent that stays because no strategy meets the limits
    RENEWED = auto()
    CANCELLED = auto()
    BOUGHT = auto()
    SIGNED_LATER = auto()
    DELIVERS_AFTER_PLAN = auto()
    DOUBTED_TRIAL = auto()  # the audit, or another reading of the trial, doubts that it shows the vendor's worth
    SMALL_TRIAL = auto()  # it shows no signal, but could still gain materially
    NEEDS_BOOSTING = auto()
    NO_SIGNAL = auto()
    OVER_BUDGET = auto()
    UNDER_FLOORS = auto()  # no strategy with it meets the floors
    OTHERS_DO_BETTER = auto()  # it would be bought, but for the vendors that the plan uses
    SAVES_NOTHING = auto()  # it improves the predictions, but would not gain even for free
    TOO_DEAR = auto()


_STATUSES = {
    VendorStatus.UNTESTED: (
        *(Ground.BEHIND_DECLINES, Ground.SMALL_TEST, Ground.RENEWAL_AFTER_PLAN),
        *(Ground.DOUBTED_TRIAL, Ground.SMALL_TRIAL),
    ),
    VendorStatus.RENEW: (Ground.RENEWED, Ground.NOTHING_ELIGIBLE),
    VendorStatus.CANCEL: (Ground.CANCELLED,),
    VendorStatus.BUY: (Ground.BOUGHT,),
    VendorStatus.LATER: (Ground.SIGNED_LATER, Ground.DELIVERS_AFTER_PLAN),
    VendorStatus.NEEDS_MODEL: (Ground.NEEDS_BOOSTING,),
    VendorStatus.NO_SIGNAL: (Ground.NO_SIGNAL,),
    VendorStatus.OVER_BUDGET: (Ground.OVER_BUDGET,),
    VendorStatus.REDUNDANT: (Ground.OTHERS_DO_BETTER, Ground.UNDER_FLOORS),
    VendorStatus.TOO_DEAR: (Ground.SAVES_NOTHING, Ground.TOO_DEAR),
}


@dataclass(frozen=True, eq=False)
class PlanOutline:
    """What the positions on all the vendors need to know of the rest of the plan."""

    advice: Course  # the choice, or the roadmap's route where that is materially better
    route: Course
    route_without: Callable[[str], Course]  # the cheapest one that never signs with a vendor
    untested: frozenset[str]  # the vendors that show no signal, but could still gain materially
    doubted: frozenset[str]  # those whose trials may not show what they are worth
    boosting_finds_signal: Callable[[str], bool]


@dataclass(frozen=True, eq=False)
class Position:
    """What the plan does about one vendor, and the deal that its limits are for."""

    pricing: VendorPricing
    plan: PlanOutline

    @property
    def vendor(self) -> str:
        """The vendor's name."""
        return self.pricing.vendor

    @property
    def comparison(self) -> Comparison:
        """The strategies at the quotes."""
        return self.pricing.comparison

    @property
    def status(self) -> VendorStatus:
        """What to do about the vendor."""
        return next(status for status, grounds in _STATUSES.items() if self.ground in grounds)

    def _bill_in(self, course: Course) -> Bill | None:
        """What a course of action pays under the quote, if it takes delivery within the plan."""
        bill = self.comparison.account(course).bills.get(self.vendor)
        return bill if bill and bill.first < len(self.comparison.ledger.horizon) else None

    @cached_property
    def signs_by_roadmap(self) -> bool:
        """Whether the roadmap is the advice, and signs with a new vendor later than the choice would, or alone."""
        is_new, advice = not self.pricing.is_incumbent, self.plan.advice
        if not is_new or advice == self.comparison.choice or self._bill_in(advice) is None:
            return False
        return not self.pricing.is_chosen or self.signing_period > 0

    @property
    def is_tried_by_roadmap(self) -> bool:
        """Whether the roadmap buys for a while from the start, although that gains too little to be the advice."""
        return not self.signs and not self.pricing.is_incumbent and self._bill_in(self.plan.route) is not None

    @property
    def signs(self) -> bool:
        """Whether the plan signs or renews at this quote, now or later."""
        return self.ground in (Ground.BOUGHT, Ground.SIGNED_LATER, Ground.RENEWED) or self.pricing.is_bridged

    @cached_property
    def deal(self) -> Deal:
        """What is negotiated over: the fixed strategies' purchase or, where the advice differs, the roadmap's."""
        if not self.signs_by_roadmap:
            return self.pricing.fixed
        return Deal(self.comparison, self.vendor, (self.plan.route,), self.plan.route_without(self.vendor))

    @property
    def safe_price(self) -> float | None:
        """The flat unit price up to which that deal's gain is proven, held to the fixed strategies' walk-away price."""
        pricing, deal = self.pricing, self.deal
        if not self.signs_by_roadmap:
            return pricing.safe_price
        flat = QuoteItem(pricing.quote, EACH)
        top = deal.walk_away(flat, deal.viable(flat))
        safe = deal.safe(flat, top) if top else None
        limits = [limit for limit in (pricing.walk_away, pricing.targeted_walk_away) if limit]
        return min(safe, max(limits)) if safe and limits else safe

    @property
    def buyer(self) -> Course:
        """The best way to buy under that deal, at the quote."""
        return self.plan.route if self.signs_by_roadmap else self.pricing.best

    @property
    def bill(self) -> Bill:
        """What that way pays the vendor."""
        return self.comparison.account(self.buyer).bills[self.vendor]

    @property
    def first_delivery(self) -> tuple[Strategy, Bill]:
        """The strategy that first takes delivery, and the bill that this begins. A later purchase is the roadmap's."""
        course = self.plan.route if self.ground is Ground.SIGNED_LATER else self.buyer
        first = next(strategy for strategy in strategies_of(course) if self.vendor in strategy.vendors)
        return first, self.comparison.account(course).bills[self.vendor]

    @property
    def signing_period(self) -> int:
        """The period in which the advice, or else the roadmap, signs with the vendor."""
        bill = self._bill_in(self.plan.advice) or self._bill_in(self.plan.route)
        return max(bill.first - self.pricing.quote.lead_time, 0) if bill else 0

    @cached_property
    def ground(self) -> Ground:
        """Why the vendor has its status."""
        return self._as_incumbent() if self.pricing.is_incumbent else self._as_newcomer()

    def _as_incumbent(self) -> Ground:
        ledger, pricing = self.comparison.ledger, self.pricing
        if ledger.ends_in(self.vendor) >= len(ledger.horizon):
            return Ground.RENEWAL_AFTER_PLAN
        if pricing.is_undecidable:
            return (
                Ground.BEHIND_DECLINES
                if self.vendor in ledger.backtest.incumbents_behind_declines
                else Ground.SMALL_TEST
            )
        if not self.comparison.eligible.any():
            return Ground.NOTHING_ELIGIBLE
        if self.plan.advice == self.comparison.choice:
            return Ground.RENEWED if pricing.is_chosen else Ground.CANCELLED
        bill = self._bill_in(self.plan.advice)
        return Ground.RENEWED if bill and bill.first == ledger.ends_in(self.vendor) else Ground.CANCELLED

    def _as_newcomer(self) -> Ground:
        pricing, plan, comparison = self.pricing, self.plan, self.comparison
        if self._bill_in(plan.advice):
            return Ground.SIGNED_LATER if self.signing_period and plan.advice != comparison.choice else Ground.BOUGHT
        if self.signing_period:
            return Ground.SIGNED_LATER
        if self.vendor in plan.doubted:
            return Ground.DOUBTED_TRIAL
        if not pricing.has_signal and plan.boosting_finds_signal(self.vendor):
            return Ground.NEEDS_BOOSTING
        if self.vendor in plan.untested and not pricing.is_option:
            return Ground.SMALL_TRIAL
        if not pricing.has_signal:
            return Ground.NO_SIGNAL
        if pricing.quote.lead_time >= len(comparison.ledger.horizon):
            return Ground.DELIVERS_AFTER_PLAN
        if not pricing.is_chosen and self.vendor in comparison.with_budget(None).choice.vendors:
            return Ground.OVER_BUDGET
        if not any(comparison.may_run(s) for s in comparison.strategies if self.vendor in s.vendors):
            return Ground.UNDER_FLOORS
        if pricing.is_chosen or self._loses_only_to_others():
            return Ground.OTHERS_DO_BETTER
        return Ground.TOO_DEAR if pricing.worth else Ground.SAVES_NOTHING

    def _loses_only_to_others(self) -> bool:
        """Whether it would be bought if the chosen vendors were not there: at its quote or, if it is worth 0, free."""
        at = self.comparison if self.pricing.worth else self.pricing.fixed.if_free
        others = self.comparison.choice.vendors
        best = at.lowest_of(at.options & at.grid.within(at.grid.vendors - others)) if others else None
        return best is not None and self.vendor in best.vendors
