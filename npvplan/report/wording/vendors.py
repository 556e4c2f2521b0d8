"""Words for a vendor's price, its fees and the concessions to ask of it."""

from dataclasses import dataclass

from npvplan.advice.prices import PriceStatus, VendorPricing
from npvplan.report.wording.numbers import at_most, money
from npvplan.result import VendorAdvice


@dataclass(frozen=True)
class FeeWords:
    """What one fixed fee is called."""

    label: str  # on a control of the workshop
    invoice: str  # on the first invoice
    waived: str  # as a concession


FEE_WORDS = {
    "minimum": FeeWords("Minimum", "Top-up to the minimum", "no minimum"),
    "setup": FeeWords("Setup", "Setup, on signing", "no setup fee"),
    "history": FeeWords("Back file", "Back file", "no fee for the back file"),
    "licence": FeeWords("Licence", "Licence, first year", "no licence"),
    "exit": FeeWords("Exit fee", "Exit fee", "no exit fee"),
}
_OTHER_CONCESSIONS = {"per": "pay per hit", "term": "a shorter term", "rises": "no yearly rise"}
_WHY_NOT_SAFE = {
    PriceStatus.FEES_OVER_BUDGET: "its fixed fees do not fit the budget from the start",
    PriceStatus.FEES_NOT_PROVEN: "not provably by more than its fixed fees",
    PriceStatus.FEES_TOO_HIGH: "not enough for the fixed fees",
}


def concession(key: str) -> str:
    """Names the concession on one key of a quote."""
    return _OTHER_CONCESSIONS.get(key) or FEE_WORDS[key].waived


def units_line(unit: str, included: bool) -> str:
    """Names the line of an invoice that holds the billed units, or the included ones."""
    return f"Included {unit}s" if included else f"{unit.capitalize()}s"


def price_advice(pricing: VendorPricing, unit: str, currency: str) -> str:
    """Says in a sentence or two what is safe to pay, or why nothing is."""
    quote = f"the quote is {money(pricing.quoted, currency)}"
    match pricing.status, pricing.safe_price:
        case PriceStatus.SOLE_OPTION, _:
            return f"Only options with this vendor meet your limits, so there is no walk-away price; {quote} a {unit}."
        case PriceStatus.UNITS_INCLUDED, _:
            return "Buy on these terms: the included units cover the volume, so the unit price does not matter."
        case PriceStatus.HAS_SAFE_PRICE, float() as safe:
            how = " (at that price, only where it pays)" if pricing.is_targeted_by(pricing.at(safe).choice) else ""
            text = f"Safe to buy at up to {at_most(safe, currency)} a {unit}{how}; {quote}."
            if pricing.quoted <= safe and not pricing.is_chosen:
                return f"{text} At the quote itself the evidence falls just short, so take this limit as rough."
            return text
        case PriceStatus.NO_EVIDENCE, _:
            return f"No evidence of value, even for free; {quote} a {unit}."
    cause, worth = _WHY_NOT_SAFE[pricing.status], at_most(pricing.worth, currency)
    return f"No unit price is safe: the data helps, but {cause}. It is worth {worth} in all."


def no_limit(vendor: VendorAdvice) -> str:
    """Stands in a table for a limit that does not exist. For a chosen vendor, "none" would read as "pay nothing"."""
    return "n/a" if vendor.chosen else "none"
