"""Spells a vendor's quote term by term, with every digit that was typed."""

from collections.abc import Collection, Iterator

from npvplan.advice.concessions import PER_HIT
from npvplan.report.wording.numbers import as_typed, count, figure
from npvplan.report.wording.vendors import FEE_WORDS, plural
from npvplan.result import OfferTerm, QuotedTier
from npvplan.scenario import Price, Scenario
from npvplan.scenario.price import Due

_ALL_DIGITS = 12
_ASKED = {PER_HIT: "hits only", "term": "shorter", "rises": "none"}
_TIER_KINDS = {
    "graduated": "each unit at its own tier's price",
    "volume": "every unit at the price of the tier reached",
}


def quoted_tiers(scenario: Scenario, vendor: str) -> list[QuotedTier]:
    """Returns the tiers of a quote, each with its volumes in words. A flat price has none."""
    quote = scenario.vendors[vendor].price
    if quote.tiers is None:
        return []
    units = f"{_records(scenario, vendor)} a {scenario.data.period}"
    if quote.included:
        units += ", past those included"
    tiers, above = [], ""
    for step in quote.tiers.steps:
        edge = "" if step.up_to is None else figure(step.up_to, _ALL_DIGITS)
        volume = " and ".join(filter(None, [above and f"over {above}", edge and f"up to {edge}"])) or "any number of"
        tiers.append(QuotedTier(f"{volume} {units}", step.each))
        above = edge
    return tiers


def share_of_formula(share: str, formula: str) -> str:
    """Spells a fee formula at a percentage of the quote."""
    return formula if share == "100%" else f"{share} of ({formula})"


def side_by_side(scenario: Scenario, vendor: str, offer: Price | None, asks: Collection[str]) -> list[OfferTerm]:
    """Returns each term of a quote with our offer beside it, if we make one. `asks` holds keys of the quote."""
    quote = scenario.vendors[vendor].price
    theirs, ours = (list(_terms(scenario, vendor, price, asks)) for price in (quote, offer or quote))
    return [
        OfferTerm(label, quoted, None if offer is None else _ASKED.get(key, "waived") if key in asks else offered)
        for (key, label, quoted), (_, _, offered) in zip(theirs, ours, strict=True)
    ]


def trial_prices(scenario: Scenario, vendor: str) -> list[OfferTerm]:
    """Returns what the vendor asks for a trial. A free one has no terms."""
    price = scenario.vendors[vendor].trial_price
    amounts = {"Trial, setup": price.setup, f"Trial, each {scenario.words.record}": price.each}
    return [OfferTerm(label, as_typed(value, scenario.currency), None) for label, value in amounts.items() if value]


def _records(scenario: Scenario, vendor: str) -> str:
    """What the volumes of a quote count, which is single records even where the price is for a thousand."""
    terms = scenario.vendors[vendor]
    return plural(terms.unit if terms.price.units_priced == 1 else "row" if terms.sells == "rows" else "look-up")


def _terms(scenario: Scenario, vendor: str, price: Price, asks: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """The key, the label and the value under `price` of each term that the vendor's quote has."""
    quote, unit = scenario.vendors[vendor].price, scenario.vendors[vendor].unit
    currency, period, records = scenario.currency, scenario.data.period, _records(scenario, vendor)
    if quote.tiers:
        yield "tiers", f"Tiers, with {_TIER_KINDS[quote.tiers.kind]}", quote.tiers.kind
        for tier, step in zip(quoted_tiers(scenario, vendor), price.unit_tiers, strict=True):
            yield "each", f"A {unit}, for {tier.volume}", as_typed(step.each, currency)
    elif quote.fee_formula:
        yield "each", f"A {unit}", share_of_formula(f"{figure(100 * price.each, _ALL_DIGITS)}%", quote.fee_formula.text)
    elif quote.each or not quote.fees(*Due):
        yield "each", f"A {unit}", as_typed(price.each, currency)
    if PER_HIT in asks:
        yield PER_HIT, f"{records.capitalize()} billed", "all"
    if quote.included:
        yield "included", f"{records.capitalize()} included, a {period}", figure(price.included, _ALL_DIGITS)
    for due, how_often in ({due: "" for due in Due} | {Due.EACH_PERIOD: period, Due.EACH_YEAR: "year"}).items():
        for key in quote.fees(due):
            label = FEE_WORDS[key].label + (how_often and f", a {how_often}")
            yield key, label, as_typed(getattr(price, key), currency)
    if quote.rises:
        yield "rises", "Yearly rise", f"{figure(100 * price.rises, _ALL_DIGITS)}%"
    if quote.term:
        yield "term", "Term", count(price.term, period)
    if quote.lead_time:
        yield "lead_time", "From signing to the first delivery", count(price.lead_time, period)
