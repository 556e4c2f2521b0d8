"""Where to open, what to aim for and when to stop, in the unit of the quote."""

import math
from dataclasses import dataclass
from functools import cached_property

from npvplan.advice.limits import EACH, ROUNDING, SCALE, QuoteItem, Way
from npvplan.advice.positions import Position, VendorStatus
from npvplan.scenario.price import FEES, Due

_MOST_OPENING = 0.8  # of the quote
_ROOM = 0.75  # an opening is at most this share of the safe price
_LEAST_OPENING = 0.01  # of the quote. A lower offer is none at all


@dataclass(frozen=True, eq=False)
class Negotiator:
    """Finds the figures for one negotiation. `opening <= target <= safe <= walk_away` wherever they exist."""

    position: Position

    @cached_property
    def item(self) -> QuoteItem:
        """The figure to negotiate over: the unit prices or the licence, whichever carries more of the bill.

        Another fee takes its place if the quote has neither, or if only that fee's reduction could make the deal pay.
        """
        quote = self.position.pricing.quote
        units = QuoteItem(quote, SCALE if quote.tiers or quote.fee_formula else EACH)
        fees = [QuoteItem(quote, key) for key in quote.fees(*set(Due) - {Due.ON_LEAVING})]
        yearly = [fee for fee in fees if FEES[fee.key] is Due.EACH_YEAR]
        shares = {fee: self._bill_at(fee, fee.quoted) - self._bill_at(fee, 0.0) for fee in fees}
        apart = sum(share for fee, share in shares.items() if FEES[fee.key] is not Due.EACH_PERIOD)
        shares[units] = self.position.comparison.ledger.horizon.schedule.present(self.position.bill.cash) - apart
        fees.sort(key=lambda fee: -shares[fee])
        usual = [item for item in (units, *yearly) if item.quoted]
        first = max(usual, key=shares.__getitem__) if usual else next(iter(fees), units)
        if self.position.signs or not self._is_open or self._walk_away(first) is not None:
            return first
        return next((fee for fee in fees if self._walk_away(fee) is not None), first)

    def _bill_at(self, item: QuoteItem, value: float) -> float:
        account = self.position.deal.at(item, value).account(self.position.buyer)
        return account.schedule.present(account.bills[self.position.vendor].cash)

    @property
    def _is_open(self) -> bool:
        """Whether some price could make the plan buy, and some price could stop it."""
        return self.position.signs_by_roadmap or (self.position.pricing.is_option and self.position.pricing.has_limits)

    def _walk_away(self, item: QuoteItem) -> float | None:
        deal = self.position.deal
        buyers = deal.viable(item) if deal.is_sequence else self.position.pricing.paying(item)
        found = deal.walk_away(item, buyers, within_budget=True)
        return found if found and found > ROUNDING * item.quoted else None

    @cached_property
    def walk_away(self) -> float | None:
        """The highest figure at which the best way of buying still breaks even, and fits the budget."""
        return self._walk_away(self.item) if self._is_open else None

    @cached_property
    def safe(self) -> float | None:
        """The highest figure up to which the gain is proven at every price."""
        return None if self.walk_away is None else self.position.deal.safe(self.item, self.walk_away)

    @cached_property
    def _most_to_aim_for(self) -> float | None:
        """The safe figure or, where none is safe, one that is a good way short of the walk-away."""
        if self.walk_away is None:
            return math.inf if self.position.signs else None
        return _ROOM * self.walk_away if self.safe is None else self.safe

    @cached_property
    def opening_share(self) -> float | None:
        """The share of the quoted figure to open with, or None if we should make no offer.

        It has one significant digit, so that the vendor cannot work out a limit of ours from it.
        """
        if not self._most_to_aim_for or not self.item.quoted or self.position.status is VendorStatus.UNTESTED:
            return None
        share = min(_MOST_OPENING, _ROOM * self._most_to_aim_for / self.item.quoted)
        digits = -math.floor(math.log10(share) + 1e-9)
        share = math.floor(share * 10**digits + 1e-9) / 10**digits
        return share if share >= _LEAST_OPENING or self.position.signs else None

    @property
    def opening(self) -> float | None:
        """The figure to open with."""
        return None if self.opening_share is None else float(f"{self.opening_share * self.item.quoted:.12g}")

    @property
    def target(self) -> float | None:
        """The figure to aim for: halfway from the opening to the safe figure, or to the quote if that is lower."""
        if self.opening is None or self._most_to_aim_for is None:
            return None
        return (self.opening + min(self._most_to_aim_for, self.item.quoted)) / 2

    @cached_property
    def ways(self) -> list[Way]:
        """The best way to buy over each stretch of the figure, up to the walk-away."""
        return [] if self.walk_away is None else self.position.deal.ways(self.item, self.walk_away)

    @cached_property
    def break_even_past_budget(self) -> float | None:
        """If it is the budget that sets the walk-away, the figure at which buying would break even without one."""
        deal = self.position.deal
        if self.walk_away is None or deal.is_sequence or deal.comparison.budget is None:
            return None
        unlimited = deal.walk_away(self.item, self.position.pricing.paying(self.item))
        return unlimited if unlimited and unlimited > self.walk_away * 1.001 else None

    @cached_property
    def keeps_included_units(self) -> bool:
        """Whether, past the walk-away, the plan would still sign, but use only the included units."""
        deal = self.position.deal
        if self.walk_away is None or self.item.is_fee or not deal.quote.included:
            return False
        at = deal.at(self.item, 1000 * self.walk_away)
        return (best := deal.best_at(at)) is not None and not deal.pays_for_units(at, best)
