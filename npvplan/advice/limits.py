"""Searches along one figure of a quote for the prices at which buying breaks even, and up to which it is proven."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
from scipy.optimize import brentq

from npvplan.advice import search
from npvplan.advice.comparison import Comparison
from npvplan.caching import memoized
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import Course, strategies_of
from npvplan.scenario import Price, limits

EACH, SCALE = "each", "scale"
ROUNDING = 1e-7  # of the quote. A limit no higher than this, as under a budget of 0, is none
_SCAN = 12  # steps from 0 to the walk-away price
_HALVINGS = 14
_NARROWEST = 0.02  # of the walk-away price: a way that is the best over less is not worth naming


@dataclass(frozen=True)
class QuoteItem:
    """One figure of a quote that is varied while the others stay as quoted.

    Its `key` is `EACH` for a flat unit price, `SCALE` for a multiple of all the unit prices, or the key of a fee.
    """

    quote: Price
    key: str

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def is_fee(self) -> bool:
        """Whether it is a fixed fee, and so has no bearing on which look-ups pay."""
        return self.key not in (EACH, SCALE)

    @property
    def quoted(self) -> float:
        """The figure as quoted."""
        if self.key == SCALE:
            return float(any(tier.each for tier in self.quote.unit_tiers))
        return getattr(self.quote, self.key)

    def at(self, value: float) -> Price:
        """Returns the quote with this figure at another value."""
        if self.is_fee:
            return self.quote.model_copy(update={self.key: value})
        return self.quote.at_flat_price(value) if self.key == EACH else self.quote.scaled_units(value)

    def value_at(self, unit_price: float) -> float:
        """Returns the value of a unit price's item at which even its cheapest paid unit costs so much."""
        paid = [tier.each for tier in self.quote.unit_tiers if tier.each and self.key == SCALE]
        return unit_price * self.quote.units_priced / min(paid, default=1.0)


@dataclass(frozen=True)
class Way:
    """The best way to buy, from the price at which the one before it ends."""

    up_to: float
    course: Course


@dataclass(frozen=True, eq=False)
class Deal:
    """The ways to buy from one vendor, against what we would do without it. No search starts from the quoted figure."""

    comparison: Comparison
    vendor: str
    buyers: tuple[Course, ...]
    alternative: Course

    @property
    def quote(self) -> Price:
        """The vendor's quote."""
        return self.comparison.ledger.price(self.vendor)

    @cached_property
    def is_sequence(self) -> bool:
        """Whether it is the roadmap that buys. Its dates are then held, and a dearer quote may have to move them."""
        return not isinstance(self.alternative, Strategy)

    def at_quote(self, quote: Price) -> Comparison:
        """Returns the comparison as it would be if the vendor quoted otherwise."""
        return self.comparison.repriced({self.vendor: quote})

    def at(self, item: QuoteItem, value: float) -> Comparison:
        """Returns the comparison with one figure of the quote at another value."""
        return self._at(item.key, value)

    @memoized
    def _at(self, key: str, value: float) -> Comparison:
        return self.at_quote(QuoteItem(self.quote, key).at(value))

    @cached_property
    def if_free(self) -> Comparison:
        """The comparison as it would be if the vendor charged nothing at all."""
        return self.at_quote(self.quote.scaled_whole(0))

    @cached_property
    def worth(self) -> float:
        """The most to pay the vendor in all, as a present value."""
        without = self.comparison.npv(self.alternative)
        return max([0.0, *(without - self.if_free.npv(buyer) for buyer in self.buyers)])

    def excess(self, at: Comparison, buyer: Course) -> float:
        """Returns how much more than the alternative a buyer costs under some quote. A tie is just under 0.

        The quote moves the alternative too, if that has to renew an incumbent until its own model is ready.
        """
        without = at.npv(self.alternative)
        return at.npv(buyer) - without - self.comparison.tolerance(without) / 100

    def is_targeted_by(self, buyer: Course) -> bool:
        """Tells whether a buyer asks for less from the vendor as its price rises."""
        return any(self.vendor in strategy.policy.targeted_vendors for strategy in strategies_of(buyer))

    def units(self, at: Comparison, buyer: Course) -> np.ndarray:
        """Returns the units that a buyer is billed in each period."""
        return at.account(buyer).bills[self.vendor].units

    def pays_for_units(self, at: Comparison, buyer: Course) -> bool:
        """Tells whether a buyer ever goes past the included units."""
        return bool(self.units(at, buyer).max() > self.quote.included + 1e-6)

    def viable(self, item: QuoteItem) -> list[Course]:
        """Returns the buyers that would break even if this figure were 0, from the cheapest."""
        at = self.at(item, 0.0)
        return sorted((buyer for buyer in self.buyers if self.excess(at, buyer) <= 0), key=at.npv)

    def best_at(self, at: Comparison) -> Course | None:
        """Returns the way to buy that would be taken under some quote, if any would."""
        if self.is_sequence:
            return self.buyers[0] if self.excess(at, self.buyers[0]) <= 0 else None
        return at.choice if self.vendor in at.choice.vendors else None

    def walk_away(self, item: QuoteItem, buyers: Iterable[Course], within_budget: bool = False) -> float | None:
        """Returns the highest value of a figure at which one of these buyers breaks even, if there is one."""
        found = (self._break_even(item, buyer, within_budget and not self.is_sequence) for buyer in buyers)
        return max((value for value in found if value is not None), default=None)

    @memoized
    def _break_even(self, item: QuoteItem, buyer: Course, within_budget: bool) -> float | None:
        if within_budget:
            value = self._break_even(item, buyer, False)
            if self.comparison.budget is None or value is None or self.at(item, value).affords(buyer):
                return value
        if self.is_targeted_by(buyer) and not item.is_fee:
            return self._targeted_break_even(item, buyer, within_budget)
        if within_budget:
            assert value is not None
            return search.highest(lambda lower: self.at(item, lower).affords(buyer), [0.0, value], steps=32)
        # With the units fixed, the bill only rises with the figure, so there is one break-even value.
        below, above = 0.0, 1.0
        while self.excess(self.at(item, above), buyer) <= 0:
            if (below := above) > limits.AMOUNT:
                return None
            above *= 64
        return brentq(lambda value: self.excess(self.at(item, value), buyer), below, above, xtol=1e-15, rtol=1e-12)

    def _targeted_break_even(self, item: QuoteItem, buyer: Course, within_budget: bool) -> float | None:
        """A dearer look-up is bought more narrowly, so the gain need not fall steadily. This scans downwards."""

        def gains(value: float) -> bool:
            at = self.at(item, value)
            if self.excess(at, buyer) > 0 or not self.pays_for_units(at, buyer):
                return False
            return (not within_budget or at.affords(buyer)) and not any(map(at.floors_missed, strategies_of(buyer)))

        runs = (self.comparison.ledger.run(s) for s in strategies_of(buyer) if self.is_targeted_by(s))
        top = item.value_at(max(run.highest_price(self.vendor) for run in runs) * 1.001) or 1e-9
        if self.quote.included and gains(top):
            return top  # above this it chooses no unit that must be paid for
        while top < limits.AMOUNT and gains(top):
            top *= 2
        while (found := search.highest(gains, [top * 0.75**step for step in range(32)] + [0.0], steps=22)) is not None:
            lower = self.at(item, found).loses_when_cheaper(buyer) if isinstance(buyer, Strategy) else None
            if lower is None:
                break
            top = lower * found  # that stretch of gains was luck, so the search goes on below it
        return found

    @memoized
    def safe(self, item: QuoteItem, top: float) -> float | None:
        """Returns the highest value, at most `top`, up to which we buy at every value and the gain is proven."""
        values = np.linspace(0, top, _SCAN + 1).tolist()
        failure = next((step for step, value in enumerate(values) if not self.is_proven(self.at(item, value))), None)
        if not failure:
            return top if failure is None else None
        last_held, first_failed = values[failure - 1 : failure + 1]
        return search.bisect(lambda value: self.is_proven(self.at(item, value)), last_held, first_failed, _HALVINGS)[0]

    def is_proven(self, at: Comparison) -> bool:
        """Tells whether we would buy under some quote, with a gain over the alternative that is 95% sure."""
        if (best := self.best_at(at)) is None:
            return False
        # Targeting may buy so few look-ups that their spread says little, so one dear mistake must not undo its gain.
        unseen = at.paired.typical * at.ledger.backtest.spec.worst_mistake if self.is_targeted_by(best) else 0.0
        return -self.excess(at, best) >= max(at.paired.half_width(best, self.alternative), unseen)

    def ways(self, item: QuoteItem, top: float) -> list[Way]:
        """Returns the best way to buy over each stretch of a figure, from 0 to `top`."""
        viable = self.viable(item)

        def best(value: float) -> Course:
            at = self.at(item, value)
            return self.best_at(at) or min(viable, key=at.npv)

        found = []
        for near, far in pairwise(np.linspace(0, top * (1 - 1e-6), _SCAN + 1).tolist()):
            if (way := best(near)) != best(far):
                found.append(Way(search.bisect(lambda value: best(value) == way, near, far, _HALVINGS)[0], way))
        found.append(Way(top, best(top * (1 - 1e-6))))
        starts = [0.0, *(way.up_to for way in found)]
        wide = [way for start, way in zip(starts, found, strict=False) if way.up_to - start > _NARROWEST * top]
        kept = [list(alike)[-1] for _, alike in groupby(wide, lambda way: way.course)]
        return [*kept[:-1], Way(top, kept[-1].course)]
