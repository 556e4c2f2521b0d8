"""Fills in each vendor's section of the result, from its pricing or from its claim."""

from dataclasses import replace

from npvplan import result
from npvplan.advice.claims import Claim, ClaimValue
from npvplan.advice.limits import EACH, SCALE, QuoteItem
from npvplan.advice.negotiation import Negotiator
from npvplan.advice.positions import VendorStatus
from npvplan.advice.prices import listed_price
from npvplan.advice.trials import TrialValue
from npvplan.audit.matching import match_rates
from npvplan.audit.trials import trial_coverage
from npvplan.ledger.accounts import Bill
from npvplan.planning.invoices import first_invoice
from npvplan.report.wording import claims as claim_words
from npvplan.report.wording.positions import PositionWords
from npvplan.report.wording.prices import unit_of
from npvplan.report.wording.trials import trial_first
from npvplan.scenario import Price, Scenario
from npvplan.scenario.names import Names


def vendor(negotiator: Negotiator, scenario: Scenario, period_names: list[str], curves: bool) -> result.VendorAdvice:
    """Describes what to pay one vendor. Without `curves`, `demand` and `amounts` are left empty, which is quicker."""
    position, pricing = negotiator.position, negotiator.position.pricing
    terms, ledger, bill = scenario.vendors[pricing.vendor], pricing.comparison.ledger, pricing.bill
    rates, has_amounts = match_rates(ledger.history, pricing.vendor), curves and terms.sells == "rows"
    item, present = negotiator.item, ledger.horizon.schedule.present
    figures = item.quoted, negotiator.opening, negotiator.target, negotiator.safe, negotiator.walk_away
    negotiation = result.Negotiation(unit_of(item, terms.unit, scenario.data.period), *figures, item.key)
    words = PositionWords(negotiator, negotiation, scenario, period_names)
    return result.VendorAdvice(
        sells=terms.sells,
        unit=terms.unit,
        advice=" ".join(filter(None, [words.advice, words.to_settle])),
        in_brief=words.advice,
        to_settle=words.to_settle,
        on_roadmap=result.RoadmapDeal(position.deal.worth, present(position.bill.cash))
        if position.signs_by_roadmap
        else None,
        is_bridged=pricing.is_bridged,
        chosen=pricing.is_chosen,
        match_rate=rates.overall,
        match_by_batch=rates.by_batch.rates,
        match_by_outcome=rates.by_outcome.rates,
        quoted=pricing.quoted,
        all_in=_all_in(bill, terms.price),
        best=pricing.best.id,
        bill=present(bill.cash),
        against=pricing.alternative.id,
        worth=pricing.worth,
        walk_away=pricing.walk_away,
        targeted_walk_away=pricing.targeted_walk_away,
        safe_price=position.safe_price,
        demand=pricing.demand() if curves else [],
        amounts=pricing.amount_curves(terms.amounts, scenario.sweep.price or [1.0]) if has_amounts else [],
        invoice=first_invoice(*position.first_delivery, ledger.tariffs[pricing.vendor], terms.unit),
        status=position.status,
        negotiation=negotiation,
        coverage=trial_coverage(ledger.history, pricing.vendor),
    )


def with_trial(
    advice: result.VendorAdvice, claim: ClaimValue | None, trial: TrialValue | None, scenario: Scenario
) -> result.VendorAdvice:
    """Adds to a tested vendor what a longer trial is worth, and how its claim held up."""
    more = (
        [trial_first(trial.best_option, Names.of(scenario), trial.holds_up_advice)]
        if trial and trial.best_option
        else []
    )
    more += [claim_words.against_the_data(claim)] if claim else []
    texts = (" ".join([str(text), *more]) for text in (advice.advice, advice.in_brief))
    return replace(advice, advice=next(texts), in_brief=next(texts), claim=claim, trial=trial)


def claimed_vendor(claim: Claim, trial: TrialValue, scenario: Scenario) -> result.VendorAdvice:
    """Describes a vendor for which there is only a claim. No limit on its price rests on evidence, so it has none."""
    pricing, purchase = claim.pricing, claim.likely_purchase
    terms, bill, tariff = pricing.vendor, purchase.bill, pricing.comparison.ledger.tariffs[pricing.name]
    item = QuoteItem(terms.price, SCALE if terms.price.tiers or terms.price.fee_formula else EACH)
    unit = unit_of(item, terms.unit, scenario.data.period)
    text = claim_words.advice(claim.value, trial, scenario.currency, scenario.data.period, Names.of(scenario))
    return result.VendorAdvice(
        sells=terms.sells,
        unit=terms.unit,
        advice=text,
        in_brief=text,
        chosen=False,
        match_rate=None,
        match_by_batch={},
        match_by_outcome={},
        quoted=listed_price(tariff, bill),
        all_in=_all_in(bill, terms.price),
        best=pricing.base.strategy.id,
        bill=claim.likely_bill,
        against=pricing.comparison.choice.id,
        worth=claim.value.worth.likely,
        walk_away=None,
        targeted_walk_away=None,
        safe_price=None,
        demand=[],
        amounts=[],
        invoice=first_invoice(pricing.base.strategy, bill, tariff, terms.unit),
        status=VendorStatus.TRY if trial.best else VendorStatus.TOO_DEAR,
        negotiation=result.Negotiation(unit, item.quoted, None, None, None, None, item.key),
        claim=claim.value,
        trial=trial,
        is_claimed=True,
    )


def _all_in(bill: Bill, quote: Price) -> float | None:
    return float(bill.cash.total.sum() / bill.units.sum()) * quote.units_priced if bill.units.any() else None
