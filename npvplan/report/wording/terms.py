"""One vendor's status and negotiating figures, as the page, the workbook and the workshop show them."""

from dataclasses import dataclass
from functools import cached_property

from npvplan.advice.limits import EACH, SCALE
from npvplan.report.wording import prices
from npvplan.report.wording.vendors import no_limit
from npvplan.result import Negotiation, Result, RoadmapEvent, VendorAdvice
from npvplan.roadmap.events import EventKind

MEANINGS = (
    "Open at the opening figure, and aim for the target. Up to the safe price, buying is proven to gain. Above the "
    "walk-away price, it loses on average or does not fit the budget. Each is in the unit that carries most of the "
    "bill, with the other terms as quoted. A vendor that shows no signal, or has not been tried, has none of them."
)


def signing(result: Result, vendor: str) -> RoadmapEvent | None:
    """Returns the step at which the roadmap first signs with a vendor, if it ever does."""
    return next((e for e in result.roadmap.events if (e.kind, e.subject) == (EventKind.SIGN, vendor)), None)


def invoice_basis(result: Result, name: str) -> str:
    """Says which strategy a vendor's first invoice is for, and whether its date is the roadmap's."""
    vendor, signs = result.vendors[name], signing(result, name)
    under = f"It is for {result.strategy(vendor.invoice.strategy).shown_as}"
    if signs is None or not signs.period or (vendor.chosen and not result.verdict.roadmap):
        return f"{under}."
    return f"{under}, after the roadmap signs {signs.when}."


@dataclass(frozen=True)
class VendorTerms:
    """Spells a vendor's figures in the unit of its quote."""

    vendor: VendorAdvice
    currency: str

    @cached_property
    def figures(self) -> Negotiation:
        """The negotiation. For a file too old to hold one, it is made of the flat unit prices."""
        vendor = self.vendor
        if vendor.negotiation:
            return vendor.negotiation
        quote, has_value = float(f"{vendor.quoted:.4g}"), vendor.chosen or vendor.safe_price is not None
        walk_away = self.flat_walk_away if has_value else None
        return Negotiation(vendor.unit, quote, None, None, vendor.safe_price, walk_away, EACH)

    @property
    def flat_walk_away(self) -> float | None:
        """The highest flat unit price at which some fixed strategy breaks even, whether or not by luck."""
        limits = (self.vendor.walk_away, self.vendor.targeted_walk_away)
        return max((limit for limit in limits if limit is not None), default=None)

    @property
    def status(self) -> str:
        """The status in words, such as "too dear"."""
        if self.vendor.status is None:
            return "buy" if self.vendor.chosen else "not now"
        return self.vendor.status.replace("_", " ")

    @property
    def is_scale(self) -> bool:
        """Whether the figures are shares of the quoted unit prices, and not money."""
        return self.figures.key == SCALE

    @property
    def basis(self) -> str:
        """What the figures are for, such as "a look-up"."""
        return prices.basis(self.figures)

    def price(self, value: float | None) -> str:
        """Spells the quote, the opening or the target, or says that there is none."""
        return no_limit(self.vendor) if value is None else prices.price(value, self.figures, self.currency)

    def limit(self, value: float | None) -> str:
        """Spells the safe or the walk-away price, rounded down, or says that there is none."""
        if value is None:
            return no_limit(self.vendor)
        return prices.price(value, self.figures, self.currency, is_limit=True)
