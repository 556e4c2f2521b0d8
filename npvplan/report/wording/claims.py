"""Words for a vendor's claim. Every text that gives a figure says that it rests on the vendor's word."""

from npvplan.advice.claims import ClaimValue, Measured, Obstacle
from npvplan.advice.trials import TrialValue
from npvplan.report.wording.numbers import figure, percent, records, roughly, roughly_at_most
from npvplan.report.wording.trials import most_to_pay, trial_terms
from npvplan.scenario.claims import ClaimMeasure
from npvplan.scenario.names import Names

ON_ITS_WORD = "This rests on the vendor's word, and not on its data."
MEASURES: dict[ClaimMeasure, str] = {"auc_gain": "gain in AUC", "error_cut": "cut in the errors"}
_OBSTACLES = {
    Obstacle.DELIVERS_AFTER_PLAN: "It would deliver only after the plan has ended, so it can gain nothing within it.",
    Obstacle.FLOORS_UNMET: (
        "No option meets your floors today, and these figures do not say whether its data would. Only a trial can."
    ),
    Obstacle.OVER_BUDGET: "It is too dear for the budget, so a trial could not lead to a purchase.",
    Obstacle.HELD_BY_BUDGET: "The budget allows only some of the look-ups that would pay.",
    Obstacle.NEEDS_MODEL: "It needs a model that does worse than your plan, and must first make up for that.",
}
_DECISIVE = (Obstacle.DELIVERS_AFTER_PLAN, Obstacle.FLOORS_UNMET, Obstacle.OVER_BUDGET)
_FAR = 1.5  # times the worth


def amount(value: float, measure: ClaimMeasure) -> str:
    """Spells the size of a claim, such as 0.015 or 10%."""
    return figure(value, 2) if measure == "auc_gain" else percent(value)


def claimed(value: float, measure: ClaimMeasure) -> str:
    """Spells a claim in full, such as "a gain in AUC of 0.015"."""
    return f"a {MEASURES[measure]} of {amount(value, measure)}"


def worth(claim: ClaimValue, currency: str) -> str:
    """Says in a sentence what the claim would be worth, if it were true."""
    ends, sums = claim.claimed, claim.worth
    matches = f" on the {percent(claim.match)} that it matches" if claim.match < 1 else ""
    text = f"If it brings {claimed(ends.likely, claim.measure)}{matches}, it is worth {roughly(sums.likely, currency)}"
    if ends.low == ends.high:
        return f"{text} in all."
    low, high = (
        f"{roughly(s, currency)} at {amount(e, claim.measure)}"
        for s, e in [(sums.low, ends.low), (sums.high, ends.high)]
    )
    return f"{text} in all (from {low} to {high})."


def break_even(claim: ClaimValue, names: Names | None = None) -> str:
    """Says in a sentence which is the least claim that pays for the quote."""
    least, for_all = claim.break_even, claim.break_even_for_all
    if least is None and claim.obstacle in (Obstacle.DELIVERS_AFTER_PLAN, Obstacle.OVER_BUDGET):
        return "As things stand, no claim would pay."
    if least is None:
        return "Not even perfect data would pay for the quote."
    if not least:
        return "The quote costs nothing, so any gain pays for it."
    text = f"To pay for the quote it needs {claimed(least, claim.measure)}"
    if for_all is None:
        return (
            f"{text}, with look-ups only where they pay. Looking up every one would never pay, or not fit the budget."
        )
    if amount(for_all, claim.measure) == amount(least, claim.measure):
        return f"{text}."
    record = (names or Names()).record
    return f"{text} with look-ups only where they pay, or {amount(for_all, claim.measure)} to look up every {record}."


def advice(claim: ClaimValue, trial: TrialValue, currency: str, period: str, names: Names) -> str:
    """Says what to do about a vendor for which there is only a claim, and why."""
    if option := trial.best_option:
        terms = f"{trial_terms(option, currency, period)} {most_to_pay(option, currency)}"
        lead = [f"Try it on {records(option.records, names)} before you buy. {terms}"]
    else:
        lead = [] if claim.obstacle in _DECISIVE else [_why_not(claim, trial, currency)]
    figures = worth(claim, currency), by_shape(claim, currency, names), break_even(claim, names), ON_ITS_WORD
    return " ".join(filter(None, [*lead, obstacle(claim), *figures]))


def obstacle(claim: ClaimValue) -> str | None:
    """Says what, other than its price, limits a vendor that has not been tried, if anything does."""
    return _OBSTACLES[claim.obstacle] if claim.obstacle else None


def not_like_for_like(found: Measured) -> str | None:
    """Warns where the measured gain cannot be held against the claim."""
    if found.is_like_for_like:
        return None
    return (
        "The two are not like for like: the claim is valued beside the other data that you would buy, and the gain "
        "was not measured beside that."
    )


def by_shape(claim: ClaimValue, currency: str, names: Names) -> str | None:
    """Warns in a sentence where the same gain in AUC could be worth far less, or far more, than the figure given."""
    if claim.worth_by_shape is None:
        return None
    (least, most), likely = claim.worth_by_shape, claim.worth.likely
    if most <= _FAR * likely and likely <= _FAR * least:
        return None
    return (
        f"AUC does not say whether the data picks out the {names.positives} or clears the rest, and that alone moves "
        f"its worth between {roughly(least, currency)} and {roughly(most, currency)}."
    )


def _why_not(claim: ClaimValue, trial: TrialValue, currency: str) -> str:
    if claim.gain.high <= 0:
        return "It is too dear at this quote, even if its claim is true, so a trial is not worth it."
    if not trial.sizes:
        return "It is not worth a trial, since the plan would end before it could deliver."
    if trial.is_over_budget:
        return f"A trial would pay, but the budget has only {roughly_at_most(trial.most_to_pay, currency)} for one."
    if trial.most_to_pay and all(size.net < 0 for size in trial.sizes if size.most_to_pay == trial.most_to_pay):
        most = roughly_at_most(trial.most_to_pay, currency)
        return f"It could pay, but its trial is too dear: none is worth more than {most}."
    return "It is too dear for what it could gain: a trial on your history is unlikely to show a gain that matters."


def against_the_data(claim: ClaimValue) -> str:
    """Sets the claim beside what the vendor's own data showed."""
    said = f"It claimed {claimed(claim.claimed.likely, claim.measure)} and a match rate of {percent(claim.match)}."
    if (found := claim.measured) is None:
        return f"{said} Its data could not be measured in those terms, since no model predicts with and without it."
    low, high = (amount(end, claim.measure) for end in found.interval)
    shown = f"Its data shows {amount(found.gain, claim.measure)} (90% interval: {low} to {high})"
    match = "" if found.match is None else f" Its real match rate is {percent(found.match)}."
    return f"{said} {shown}, {_how_it_held(claim.claimed.likely, found)}.{match}"


def _how_it_held(likely: float, found: Measured) -> str:
    low, high = found.interval
    if not found.is_like_for_like:
        return "though not beside the other data that you would buy, which may leave it less to add"
    if likely > high:
        return "which falls short of the claim"
    return "which beats the claim" if likely < low else "which is within luck of the claim"
