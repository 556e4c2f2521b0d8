"""Spells the figures of a negotiation in the unit of the quote."""

import math

from npvplan.advice.limits import EACH, SCALE, QuoteItem
from npvplan.report.wording.numbers import as_typed, at_most, figure, money
from npvplan.result import Negotiation
from npvplan.scenario.price import FEES, Due

_LICENCE = "licence"
_FEE_UNITS = {_LICENCE: "licence year", "setup": "setup fee", "history": "fee for the back file"}


def unit_of(item: QuoteItem, billed_unit: str, period: str) -> str:
    """Names the unit of a negotiation. `billed_unit` is what the quote's `each` is the price of."""
    if item.key == SCALE:
        return "scale on all tiers" if item.quote.tiers else "scale on the fee"
    if FEES.get(item.key) is Due.EACH_PERIOD:
        return f"{item.key} per {period}"
    return billed_unit if item.key == EACH else _FEE_UNITS.get(item.key, item.key)


def price(value: float, terms: Negotiation, currency: str, is_limit: bool = False) -> str:
    """Spells a figure without its unit: money, or a percentage for a scale. A limit is rounded down."""
    if terms.key != SCALE:
        if is_limit:
            return at_most(value, currency)
        return as_typed(value, currency) if value in (terms.quote, terms.opening) else money(value, currency)
    step = 10.0 ** (math.floor(math.log10(value)) - 2) if value > 0 else 1.0
    return f"{figure(100 * (math.floor(value / step + 1e-6) * step if is_limit else value))}%"


def basis(terms: Negotiation) -> str:
    """Says what a figure is for, in the words that follow it, such as "a look-up" or "of the quoted prices"."""
    if terms.key == SCALE:
        return "of the quoted unit prices"
    return f"a {terms.unit}" if terms.key in (EACH, _LICENCE) else f"as the {terms.unit}"


def price_with_basis(value: float, terms: Negotiation, currency: str, is_limit: bool = False) -> str:
    """Spells a figure with what it is for."""
    return f"{price(value, terms, currency, is_limit)} {basis(terms)}"
