"""What to ask of one vendor: the concessions, the discount that breaks even, and a counter-offer."""

from npvplan.advice import search
from npvplan.advice.prices import VendorPricing
from npvplan.scenario import Price
from npvplan.scenario.price import Due

_OPENING = 0.75  # a counter-offer is at most this share of the safe price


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
        return _lowest_npv(pricing, quote) <= pricing.break_even_npv(pricing.at_quote(quote))

    multiple = search.highest(pays, search.down_from(1.0, even=20, halvings=4), steps=30) if pricing.worth else None
    return None if multiple is None else 1 - multiple


def offered_share(pricing: VendorPricing) -> float | None:
    """Returns the share of the quoted unit prices to offer, or None if no offer is safe.

    It is a whole number of tenths, so that the vendor cannot work out a limit of ours from it.
    """
    is_kept_anyway = pricing.is_bridged or (pricing.is_incumbent and pricing.is_chosen and pricing.safe_price is None)
    limit = pricing.quoted if pricing.units_are_included or is_kept_anyway else pricing.safe_price
    tenths = (n for n in range(9, 0, -1) if limit and pricing.quoted * n / 10 <= _OPENING * limit)
    return next((n / 10 for n in tenths), None)


def _lowest_npv(pricing: VendorPricing, quote: Price) -> float:
    """The NPV of the best strategy with the vendor, under another quote."""
    eligible = [buyer for buyer in pricing.buyers if pricing.if_free.is_eligible(buyer)]
    return min(map(pricing.at_quote(quote).npv, eligible or pricing.buyers))
