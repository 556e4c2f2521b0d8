"""Words for a vendor's price, its fees and the concessions to ask of it."""

import math
from dataclasses import dataclass

from npvplan.advice.prices import PriceStatus, VendorPricing
from npvplan.report.wording.numbers import at_most, count, money
from npvplan.result import VendorAdvice
from npvplan.scenario import Scenario, feeds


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
_WHY_UNTESTED = {
    PriceStatus.BEHIND_DECLINES: (
        "Untested, so keep it as it is. Its value lies in whom today's decision turns away, and those records have no "
        "outcome. To test it, approve a random share of them, and let `data.weight` make those stand for them all. "
        "If no record was turned away, set `data.blank_outcomes: unknown`."
    ),
    PriceStatus.SMALL_TEST: (
        "Untested, so keep it as it is. Its data covers too few records to show what it is worth. If it was asked "
        "about every record, set `trial: all`."
    ),
    PriceStatus.NOTHING_ELIGIBLE: "No option meets your limits, so it stays as it is, and there is no walk-away price.",
    PriceStatus.RENEWAL_AFTER_PLAN: (
        "Its contract runs to the end of the plan, so there is nothing to decide. Set a longer `horizon` to price the "
        "renewal."
    ),
}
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


def price_advice(pricing: VendorPricing, scenario: Scenario) -> str:
    """Says in a few sentences what to do about a vendor, and what is safe to pay or why nothing is."""
    if untested := _WHY_UNTESTED.get(pricing.status):
        return untested
    price = _price(pricing, scenario.vendors[pricing.vendor].unit, scenario.currency)
    if pricing.is_incumbent:
        return f"{_renewal(pricing)} {price}"
    if pricing.is_untested and not pricing.is_chosen and pricing.status is not PriceStatus.NOT_TESTED:
        return f"{price} This trial may understate it: see the verdict's reason."
    today = scenario.models[scenario.baseline_name]
    if pricing.status is PriceStatus.NO_EVIDENCE and feeds.fixed_inputs(scenario, today):
        kind = "score" if today.score else "rule"
        return f"{price} If today's {kind} is already built on this vendor's data, say so with `current`."
    return price


def current_contract(pricing: VendorPricing, scenario: Scenario) -> str | None:
    """Says what an incumbent is paid now, and for how long."""
    if (current := scenario.vendors[pricing.vendor].current) is None:
        return None
    period, bill = scenario.data.period, pricing.comparison.ledger.baseline.current[pricing.vendor]
    if not current.ends_in:
        return "The current contract ends now, and the figures here are for its renewal."
    paid = (
        f", at {money(bill.cash.total.sum() / bill.units.sum(), scenario.currency)} a unit" if bill.units.any() else ""
    )
    left = count(current.ends_in, f"more {period}")
    return f"The current contract runs for {left}{paid}. The figures here are for its renewal."


def _renewal(pricing: VendorPricing) -> str:
    when = " when the contract ends" if pricing.comparison.ledger.ends_in(pricing.vendor) else ""
    if pricing.is_bridged:
        then = "buy only the look-ups that pay" if pricing.is_chosen else "cancel"
        return f"Renew for as short a term as you can, until the new model is ready, and then {then}."
    if not pricing.is_chosen:
        return f"Cancel{when}."
    if pricing.is_targeted_by(pricing.comparison.choice):
        return f"Renew{when}, but only for the look-ups that pay."
    is_unproven = pricing.status is PriceStatus.TOO_THIN_TO_CANCEL or (pricing.safe_price or math.inf) < pricing.quoted
    return (
        f"Renew{when}, for as short a term as you can: the evidence is too thin to cancel on."
        if is_unproven
        else f"Renew{when}."
    )


def _price(pricing: VendorPricing, unit: str, currency: str) -> str:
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
        case PriceStatus.TOO_THIN_TO_CANCEL, _:
            return f"No price is shown to be safe; {quote} a {unit}."
        case PriceStatus.NOT_TESTED, _:
            return f"Untested: this trial cannot show what it is worth, as the verdict's reason says; {quote} a {unit}."
        case PriceStatus.NO_EVIDENCE, _:
            return f"No evidence of value, even for free; {quote} a {unit}."
    cause, worth = _WHY_NOT_SAFE[pricing.status], at_most(pricing.worth, currency)
    return f"No unit price is safe: the data helps, but {cause}. It is worth {worth} in all."


def no_limit(vendor: VendorAdvice) -> str:
    """Stands in a table for a limit that does not exist. For a chosen vendor, "none" would read as "pay nothing"."""
    return "n/a" if vendor.chosen else "none"
