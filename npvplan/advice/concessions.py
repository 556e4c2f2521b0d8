"""What else to ask of one vendor: the concessions, and the discount on the whole quote that breaks even."""

from npvplan.advice import search
from npvplan.advice.prices import VendorPricing
from npvplan.scenario import Price
from npvplan.scenario.price import Due


def concessions(pricing: VendorPricing) -> dict[str, Price]:
    """Returns the quote with each concession that it leaves room for, by the key of `price` that changes.

    Which they are depends on the quote alone, so listing them tells the vendor nothing about us.
    """
    quote, sells_lookups = pricing.quote, pricing.vendor in pricing.comparison.ledger.history.lookups
    changes: dict[str, object] = {"per": "hit"} if sells_lookups and quote.per == "lookup" else {}
    changes |= dict.fromkeys(quote.fees(*(due for due in Due if due is not Due.ON_LEAVING)), 0.0)
    changes |= {key: none for key, none in (("term", 0), ("rises", 0.0)) if getattr(quote, key) > 0}
    return {key: quote.model_copy(update={key: value}) for key, value in changes.items()}


def concession_worths(pricing: VendorPricing) -> dict[str, float]:
    """Returns what each concession saves, as a present value, from the largest saving."""
    quoted = _lowest_npv(pricing, pricing.quote)
    worths = {key: quoted - _lowest_npv(pricing, quote) for key, quote in concessions(pricing).items()}
    return dict(sorted(worths.items(), key=lambda item: item[1], reverse=True))


def break_even_discount(pricing: VendorPricing) -> float | None:
    """Returns the discount on the whole quote at which buying breaks even: 0 if it does now, None if it never does."""

    def pays(multiple: float) -> bool:
        quote = pricing.quote.scaled_whole(multiple)
        return any(pricing.fixed.excess(pricing.fixed.at_quote(quote), buyer) <= 0 for buyer in pricing.fixed.buyers)

    multiple = (
        search.highest(pays, search.down_from(1.0, even=20, halvings=4), steps=30) if pricing.fixed.worth else None
    )
    return None if multiple is None else 1 - multiple


def _lowest_npv(pricing: VendorPricing, quote: Price) -> float:
    """The NPV of the best strategy with the vendor, under another quote."""
    return min(map(pricing.fixed.at_quote(quote).npv, pricing.fixed.buyers or [pricing.best]))
