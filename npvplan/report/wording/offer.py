"""Words the counter-offer, which is for the vendor. No sentence here may tell why we offer what we do."""

from npvplan.advice.positions import Position
from npvplan.report.wording.numbers import count, joined
from npvplan.report.wording.sections import Section
from npvplan.report.wording.strategies import when
from npvplan.result import CounterOffer
from npvplan.scenario import Scenario


def start_of_contract(position: Position, scenario: Scenario, period_names: list[str]) -> str | None:
    """Says when the plan signs with a new vendor, if that is not now. A replay's dates are past, so it gives a wait."""
    if not position.signs or position.pricing.is_incumbent or not (period := position.signing_period):
        return None
    has_dates = scenario.is_projected and position.comparison.ledger.history.timeline.calendar.origin is not None
    return when(period, period_names) if has_dates else f"in {count(period, scenario.data.period)}"


def offer_sections(offer: CounterOffer) -> list[Section]:
    """Words the counter-offer."""
    text = [f"{offer.date.day} {offer.date:%B %Y}"] if offer.date else []
    thanks = f"Thank you for your {'renewal quote' if offer.is_renewal else 'quote'}."
    if offer.offered is None:
        trial = ", with a larger free trial" if offer.is_open_to_a_trial and not offer.is_renewal else ""
        again = "" if offer.trial_records else f" We would look again at a revised one{trial}."
        text += [f"{thanks} We make no offer on it yet.{again}", *_trial(offer, "discuss the price")]
        text += [f"In a revised quote, we ask for these terms: {joined(offer.asks)}."] if offer.asks else []
        headers, rows = ["Term", "your quote"], [[term.name, term.quoted] for term in offer.terms]
    else:
        text.append(f"{thanks} We propose the terms below{f', and would sign {offer.start}' if offer.start else ''}.")
        text += _trial(offer, "sign")
        text += [f"We also ask for these terms: {joined(offer.asks)}."] if offer.asks else []
        headers = ["Term", "your quote", "our offer"]
        rows = [[term.name, term.quoted, term.offered or term.quoted] for term in offer.terms]
    return [Section(f"Counter-offer to {offer.name}", text, headers, rows)]


def _trial(offer: CounterOffer, before: str) -> list[str]:
    if offer.trial_records is None:
        return []
    records = count(
        offer.trial_records, *(noun if offer.is_first_trial else f"more {noun}" for noun in offer.record_nouns)
    )
    lasts = f", which would run for about {offer.trial_lasts}" if offer.trial_lasts else ""
    return [f"Before we {before}, we propose a trial on {records}{lasts}. We ask for: {'; '.join(offer.trial_asks)}."]
