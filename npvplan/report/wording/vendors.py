"""Words for a vendor's fees, its current contract and the concessions to ask of it."""

from dataclasses import dataclass

from npvplan.advice.prices import VendorPricing
from npvplan.report.wording.numbers import count, money
from npvplan.result import VendorAdvice
from npvplan.scenario import Scenario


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


def concession(key: str) -> str:
    """Names the concession on one key of a quote."""
    return _OTHER_CONCESSIONS.get(key) or FEE_WORDS[key].waived


def commitment(key: str, value: float, scenario: Scenario) -> str:
    """Names what we could give on one key of a quote, which is its `term` or its `minimum`."""
    if key == "term":
        return f"a term of {count(value, scenario.data.period)}"
    return f"a minimum of {money(value, scenario.currency)} a {scenario.data.period}"


def units_line(unit: str, included: bool) -> str:
    """Names the line of an invoice that holds the billed units, or the included ones."""
    return f"Included {plural(unit)}" if included else plural(unit).capitalize()


def plural(unit: str) -> str:
    """Returns a billing unit in the plural, which "thousand rows" already is."""
    return f"{unit.removesuffix('s')}s"


def current_contract(pricing: VendorPricing, scenario: Scenario) -> str | None:
    """Says what an incumbent is paid now, and for how long."""
    if (current := scenario.vendors[pricing.vendor].current) is None:
        return None
    period, bill = scenario.data.period, pricing.comparison.ledger.baseline.current[pricing.vendor]
    if not current.ends_in:
        return "The current contract ends now, and the figures here are for its renewal."
    each = bill.cash.total.sum() / (bill.units.sum() or 1)
    record = scenario.words.record
    paid = f", at {money(each, scenario.currency)} a billed {record} in all" if bill.units.any() else ""
    left = count(current.ends_in, f"more {period}")
    return f"The current contract runs for {left}{paid}. The figures here are for its renewal."


def no_limit(vendor: VendorAdvice) -> str:
    """Stands in a table for a limit that does not exist. For a chosen vendor, "none" would read as "pay nothing"."""
    return "n/a" if vendor.chosen else "none"
