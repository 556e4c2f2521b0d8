"""What else to bargain over with one vendor: what to ask for, what to give, and what each is worth."""

import math
from dataclasses import dataclass
from functools import cached_property

from npvplan.advice import search
from npvplan.advice.comparison import Comparison
from npvplan.advice.limits import Deal
from npvplan.advice.negotiation import Negotiator
from npvplan.audit.matching import match_rates
from npvplan.evidence.paired import Course
from npvplan.ledger.accounts import Bill
from npvplan.ledger.cash import Cash
from npvplan.ledger.contracts import Contract
from npvplan.ledger.tariffs import Tariff
from npvplan.scenario import Price
from npvplan.scenario.price import Due

PER_HIT = "per"
_DOUBLINGS, _HALVINGS = 12, 40


@dataclass(frozen=True)
class Trade:
    """A change to one key of the quote, and what it saves us. What we give has a negative saving, or none."""

    key: str
    value: float  # the key's new value; 0 for what we ask
    at_quote: float
    at_target: float | None  # None if there is no target
    in_unit: float | None  # the move in the negotiated figure, from the target, that would just undo the saving


def asks(quote: Price, match_rate: float | None, negotiated: str | None) -> list[str]:
    """Returns the keys of a quote on which to ask for a concession. `negotiated` is the key that we make an offer on.

    The vendor knows all three arguments, so the list tells it nothing about us.
    """
    fees = [*quote.fees(*(due for due in Due if due is not Due.ON_LEAVING))]
    if len(fees) == 1 and not quote.charges_for_units:
        fees = []  # to waive the only charge is to ask for a gift
    keys = [PER_HIT] if quote.bills_misses and match_rate is not None and match_rate < 1 - 1e-9 else []
    keys += [key for key in fees if key != negotiated]
    return keys + [key for key in ("term", "rises") if getattr(quote, key) > 0]


def changed(quote: Price, key: str, value: float = 0) -> Price:
    """Returns a quote with one key changed. Paid per hit, each hit costs what a single look-up did."""
    if key == PER_HIT:
        return quote.scaled_units(1 / quote.units_priced).model_copy(update={key: "hit"})
    return quote.model_copy(update={key: value})


def break_even_discount(deal: Deal) -> float | None:
    """Returns the discount on the whole quote at which buying breaks even: 0 if it does now, None if it never does."""

    def pays(multiple: float) -> bool:
        at = deal.at_quote(deal.quote.scaled_whole(multiple))
        return any(deal.excess(at, buyer) <= 0 and deal.units(at, buyer).any() for buyer in deal.buyers)

    multiple = search.highest(pays, search.down_from(1.0, even=20, halvings=4), steps=30) if deal.worth else None
    return None if multiple is None else 1 - multiple


@dataclass(frozen=True, eq=False)
class Trades:
    """The concessions that either side could make in one negotiation.

    Each is valued alone, by what it does to the bill for the same look-ups. Targeting afresh under each concession
    would add the luck of which records it then picks, which can be larger than the concession.
    """

    negotiator: Negotiator
    makes_offer: bool

    @property
    def _deal(self) -> Deal:
        return self.negotiator.position.deal

    @property
    def _target(self) -> float | None:
        return self.negotiator.target if self.makes_offer else None

    @property
    def _match_rate(self) -> float | None:
        history, vendor = self._deal.comparison.ledger.history, self._deal.vendor
        return match_rates(history, vendor).overall if vendor in history.lookups else None

    @cached_property
    def keys(self) -> list[str]:
        """The keys on which the counter-offer asks for a concession."""
        return asks(self._deal.quote, self._match_rate, self.negotiator.item.key if self.makes_offer else None)

    @cached_property
    def wanted(self) -> list[Trade]:
        """The asks that save something at the target, or at the quote if there is none, from the largest saving."""
        trades = sorted((self._trade(key, 0) for key in self.keys), key=_saving, reverse=True)
        return [trade for trade in trades if _saving(trade) > 0]

    @property
    def chips(self) -> list[str]:
        """The keys of the other asks, which we can drop at no cost."""
        return [key for key in self.keys if all(trade.key != key for trade in self.wanted)]

    @property
    def target_saves(self) -> float | None:
        """What the target saves against the quote, bought in the same way. Under a minimum, that may be nothing."""
        if self._target is None:
            return None
        bill, quote = self._bill(self._deal.comparison), self._deal.quote
        return self._less(self._charge(bill, quote), self._charge(bill, self.negotiator.item.at(self._target)))

    def to_give(self) -> list[Trade]:
        """Returns what we could offer: a minimum that our volume covers, and a longer term. Both need a proven gain."""
        item, target = self.negotiator.item, self._target
        if target is None or self.negotiator.position.pricing.is_bridged:
            return []
        at = self._deal.at(item, target)
        if self.negotiator.safe is None and not self.negotiator.position.pricing.is_sole_option:
            return []
        offers = {"minimum": self._covered_minimum(at), "term": self._longer_term(at)}
        needed = {item.key, *(trade.key for trade in self.wanted)}
        return [
            self._trade(key, value)
            for key, value in offers.items()
            if key not in needed and value > getattr(self._deal.quote, key)
        ]

    def _covered_minimum(self, at: Comparison) -> float:
        """The usage charge of the quietest period, rounded down to two digits."""
        bill = self._bill(at)
        used = bill.chargeable[bill.first : bill.until]
        least = float(at.ledger.tariffs[self._deal.vendor].listed(used).min()) if len(used) else 0.0
        if least < 1:
            return 0.0
        step = 10 ** max(math.floor(math.log10(least) + 1e-9) - 1, 0)
        return float(math.floor(least / step + 1e-9) * step)

    def _longer_term(self, at: Comparison) -> int:
        """The next whole year past the quoted term, but no longer than the plan or the roadmap keeps the vendor."""
        position, per_year = self.negotiator.position, at.ledger.horizon.schedule.per_year
        if position.pricing.is_incumbent and not self._deal.is_proven(position.comparison):
            return 0  # the advice is then to renew briefly, or not at all
        bills = (at.account(course).bills.get(position.vendor) for course in (self._best(at), position.plan.route))
        kept = min(min(bill.until, len(at.ledger.horizon)) - bill.first for bill in bills if bill)
        term = int(min((self._deal.quote.term // per_year + 1) * per_year, kept))
        return term if term > 1 else 0  # every contract runs for one period

    def _best(self, at: Comparison) -> Course:
        """The way that would be taken under some quote or, if none would, the cheapest one."""
        deal = self._deal
        return deal.best_at(at) or min(deal.buyers or [self.negotiator.position.buyer], key=at.npv)

    def _bill(self, at: Comparison) -> Bill:
        return at.account(self._best(at)).bills[self._deal.vendor]

    def _charge(self, bill: Bill, quote: Price) -> float:
        """The present value of a bill for the same look-ups, between the same dates, under another quote."""
        horizon = self._deal.comparison.ledger.horizon
        billed = 1.0 if quote.per == self._deal.quote.per else self._match_rate or 0.0
        contract = Contract(quote, horizon.schedule, bill.first)
        usage = contract.rise * horizon.padded(horizon.usage_charge(Tariff(quote), billed * bill.chargeable))
        fees = contract.all_fees(bill.until, leaves=bill.until < len(horizon))
        return horizon.schedule.present(Cash(fees.upfront, fees.running + usage))

    def _less(self, before: float, after: float) -> float:
        return before - after if abs(before - after) > self._deal.comparison.tolerance(before) else 0.0

    def _saved(self, at: Comparison, key: str, value: float) -> float:
        bill, quote = self._bill(at), at.ledger.price(self._deal.vendor)
        return self._less(self._charge(bill, quote), self._charge(bill, changed(quote, key, value)))

    def _trade(self, key: str, value: float) -> Trade:
        at_quote = self._saved(self._deal.comparison, key, value)
        if (target := self._target) is None:
            return Trade(key, value, at_quote, None, None)
        at_target = self._saved(self._deal.at(self.negotiator.item, target), key, value)
        return Trade(key, value, at_quote, at_target, self._in_unit(key, value, target) if at_target else 0.0)

    def _in_unit(self, key: str, value: float, target: float) -> float | None:
        """How far the negotiated figure can move from the target, with a key changed, until the bill is as it was."""
        item = self.negotiator.item
        bill = self._bill(self._deal.at(item, target))
        before = self._charge(bill, item.at(target))

        def is_no_worse(figure: float) -> bool:
            return self._charge(bill, changed(item.at(figure), key, value)) <= before

        figures = [0.0, *(target * 2.0**times for times in range(_DOUBLINGS))]
        most = None if is_no_worse(figures[-1]) else search.highest(is_no_worse, figures, _HALVINGS)
        return None if most is None else most - target


def _saving(trade: Trade) -> float:
    return trade.at_quote if trade.at_target is None else trade.at_target
