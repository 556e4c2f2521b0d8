"""Words for a vendor's claim. Every text that gives a figure says that it rests on the vendor's word."""

from npvplan.advice.claims import ClaimValue, Measured
from npvplan.advice.trials import TrialValue
from npvplan.report.wording.numbers import at_most, count, figure, money, percent
from npvplan.report.wording.trials import most_to_pay, trial_terms
from npvplan.scenario.claims import ClaimMeasure

ON_ITS_WORD = "This rests on the vendor's word, and not on its data."
MEASURES: dict[ClaimMeasure, str] = {"auc_gain": "gain in AUC", "error_cut": "cut in the errors"}


def amount(value: float, measure: ClaimMeasure) -> str:
    """Spells the size of a claim, such as 0.015 or 10%."""
    return figure(value, 2) if measure == "auc_gain" else percent(value)


def claimed(value: float, measure: ClaimMeasure) -> str:
    """Spells a claim in full, such as "a gain in AUC of 0.015"."""
    return f"a {MEASURES[measure]} of {amount(value, measure)}"


def worth(claim: ClaimValue, currency: str) -> str:
    """Says in a sentence what the claim would be worth, if it were true."""
    ends, sums = claim.claimed, claim.worth
    matches = f" on the {percent(claim.match)} of records that it matches" if claim.match < 1 else ""
    text = f"If it brings {claimed(ends.likely, claim.measure)}{matches}, it is worth {money(sums.likely, currency)}"
    if ends.low == ends.high:
        return f"{text} in all."
    low, high = (
        f"{money(s, currency)} at {amount(e, claim.measure)}" for s, e in [(sums.low, ends.low), (sums.high, ends.high)]
    )
    return f"{text} in all (from {low} to {high})."


def break_even(claim: ClaimValue) -> str:
    """Says in a sentence which is the least claim that pays for the quote."""
    least, for_all = claim.break_even, claim.break_even_for_all
    if least is None:
        return "Not even perfect data would pay for the quote."
    if not least:
        return "The quote costs nothing, so any gain pays for it."
    text = f"To pay for the quote it needs {claimed(least, claim.measure)}"
    if for_all is None:
        return f"{text}, with look-ups only where they pay. Looking up every record never would."
    if amount(for_all, claim.measure) == amount(least, claim.measure):
        return f"{text}."
    return f"{text} with look-ups only where they pay, or {amount(for_all, claim.measure)} to look up every record."


def advice(claim: ClaimValue, trial: TrialValue, currency: str, period: str) -> str:
    """Says what to do about a vendor for which there is only a claim, and why."""
    figures = f"{worth(claim, currency)} {break_even(claim)} {ON_ITS_WORD}"
    if option := trial.best_option:
        terms = f"{trial_terms(option, currency, period)} {most_to_pay(option, currency)}"
        return f"Try it on {count(option.records, 'record')} before you buy. {terms} {figures}"
    return f"{_why_not(claim, trial, currency)} {figures}"


def _why_not(claim: ClaimValue, trial: TrialValue, currency: str) -> str:
    if not claim.fits_budget:
        return "It is too dear for the budget, so a trial could not lead to a purchase."
    if claim.gain.high <= 0:
        return "It is too dear at this quote, even if its claim is true, so a trial is not worth it."
    if not trial.sizes:
        return "It is not worth a trial, since the plan would end before it could deliver. Set a longer `horizon`."
    if trial.most_to_pay and all(size.net < 0 for size in trial.sizes if size.most_to_pay == trial.most_to_pay):
        return (
            f"It could pay, but its trial is too dear: none is worth more than {at_most(trial.most_to_pay, currency)}."
        )
    return "It is too dear for what it could gain: a trial on your history is unlikely to show a gain that matters."


def against_the_data(claim: ClaimValue, currency: str) -> str:
    """Sets the claim beside what the vendor's own data showed."""
    said = f"It claimed {claimed(claim.claimed.likely, claim.measure)} and a match rate of {percent(claim.match)}"
    said += f", which on its word would be worth {money(claim.worth.likely, currency)}."
    if (found := claim.measured) is None:
        return f"{said} Its data could not be measured in those terms, since no model predicts with and without it."
    low, high = (amount(end, claim.measure) for end in found.interval)
    match = "" if found.match is None else f" and {percent(found.match)}"
    shown = f"Its data shows {amount(found.gain, claim.measure)} (90% interval: {low} to {high}){match}"
    return f"{said} {shown}, so {_how_it_held(claim.claimed.likely, found)}."


def _how_it_held(likely: float, found: Measured) -> str:
    low, high = found.interval
    if likely > high:
        return "the gain falls short of the claim"
    return "the gain beats the claim" if likely < low else "the gain is within luck of the claim"
