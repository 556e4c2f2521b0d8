"""Words for what a trial is worth."""

from collections.abc import Mapping

from npvplan.advice.trials import TrialOption, TrialValue
from npvplan.report.wording.numbers import at_most, count, joined, money

DECIDE_NOW = "decide now"


def trial_terms(option: TrialOption, currency: str, period: str) -> str:
    """Says in a sentence what a trial is worth, what it costs, and the most to pay for it."""
    waiting, costs = option.cost - option.price, []
    if option.price:
        costs.append(f"its price of {money(option.price, currency)}")
    if waiting > 1e-6 * option.value:
        costs.append(f"{money(waiting, currency)} lost by waiting {count(option.periods, period)}")
    against = f", against {' and '.join(costs)}" if costs else ""
    return f"That is expected to improve the decision by {money(option.value, currency)}{against}."


def most_to_pay(option: TrialOption, currency: str) -> str:
    """Says in a sentence at what price a trial stops being worth it."""
    return f"Pay at most {at_most(option.most_to_pay, currency)} for the trial."


def longer_trial(vendor: str | None, option: TrialOption, currency: str, period: str) -> str:
    """Advises a longer trial of a vendor, or waiting for more of our own records."""
    records, terms = count(option.records, "more record"), trial_terms(option, currency, period)
    batches = count(option.new_batches, f"more {period}")
    if vendor is None:
        return f"It is worth waiting for {batches} of your own records before you decide. {terms}"
    needs = f", which takes {batches} of new ones" if option.new_batches else ""
    advice = f"A longer trial of {vendor} is worth it before you commit: send {records}{needs}."
    return f"{advice} {terms} {most_to_pay(option, currency)}"


def trial_first(option: TrialOption) -> str:
    """Follows the advice on a tested vendor, where a longer trial of it is worth its cost."""
    return f"Before you settle that, a trial of {count(option.records, 'more record')} is worth its cost."


def after_a_close_call(
    trials: Mapping[str | None, TrialValue], is_only_doubt: bool, has_own_length: bool, currency: str, period: str
) -> str:
    """Advises the trial with the highest net value, or says that none is worth its cost.

    `is_only_doubt` is whether the luck of the sample is all that makes the call close.
    """
    paying = [(vendor, option) for vendor, trial in trials.items() if (option := trial.best_option)]
    if paying:
        best, *others = sorted(paying, key=lambda pair: -pair[1].net)
        also = joined(vendor for vendor, _ in others if vendor)
        return longer_trial(*best, currency, period) + (f" A longer trial of {also} would pay too." if also else "")
    within = "" if has_own_length else " over a plan this short (`horizon` sets a longer one)"
    text = f"A longer trial is not worth its price and the wait{within}"
    return f"{text}, so {DECIDE_NOW}." if is_only_doubt else f"{text}."
