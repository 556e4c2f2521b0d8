"""Words for what a trial is worth."""

from collections.abc import Mapping

from npvplan.advice.trials import TrialOption, TrialValue
from npvplan.report.wording.numbers import count, joined, money, records, roughly, roughly_at_most, sentence
from npvplan.scenario import Scenario
from npvplan.scenario.names import Names

DECIDE_NOW = "decide now"
NO_LONGER_TRIAL = "A longer trial is not worth its price and the wait"


def trial_terms(option: TrialOption, currency: str, period: str) -> str:
    """Says in a sentence what a trial is worth, what it costs, and the most to pay for it."""
    waiting, costs = option.cost - option.price, []
    if option.price:
        costs.append(f"its price of {money(option.price, currency)}")
    if waiting > 1e-6 * option.value:
        costs.append(f"{roughly(waiting, currency)} lost by waiting {count(option.periods, period)}")
    against = f", against {' and '.join(costs)}" if costs else ""
    free = "" if option.price else ", and is taken to be free of charge"
    return f"That is expected to improve the decision by {roughly(option.value, currency)}{against}{free}."


def most_to_pay(option: TrialOption, currency: str) -> str:
    """Says in a sentence at what price a trial stops being worth it."""
    return f"Pay at most {roughly_at_most(option.most_to_pay, currency)} for the trial."


def longer_trial(vendor: str | None, option: TrialOption, currency: str, period: str, names: Names) -> str:
    """Advises a longer trial of a vendor, or waiting for more of our own records, with what that is worth."""
    figures = [trial_terms(option, currency, period), *([most_to_pay(option, currency)] if vendor else [])]
    return " ".join([_worth_it(vendor, option, period, names), *figures])


def _worth_it(vendor: str | None, option: TrialOption, period: str, names: Names) -> str:
    batches = count(option.new_batches, f"more {period}")
    if vendor is None:
        return f"It is worth waiting for {batches} of your own {names.records} before you settle on a model."
    needs = f", which takes {batches} of new ones" if option.new_batches else ""
    send = f"send {records(option.records, names, 'more')}{needs}"
    return f"A longer trial of {names.vendor(vendor)} is worth it before you decide on it: {send}."


def trial_first(option: TrialOption, names: Names, holds_up_advice: bool) -> str:
    """Follows the advice on a tested vendor, where a longer trial of it is worth its cost."""
    worth_it = f"a trial of {records(option.records, names, 'more')} is worth its cost"
    return f"That is on today's evidence, and first {worth_it}." if holds_up_advice else sentence(worth_it)


def paying(trials: Mapping[str | None, TrialValue | None]) -> list[tuple[str | None, TrialOption]]:
    """Returns each trial that is worth its cost, by its vendor, from the highest net value."""
    found = [(vendor, trial.best_option) for vendor, trial in trials.items() if trial and trial.best_option]
    return sorted(found, key=lambda pair: -pair[1].net)


def after_a_close_call(
    trials: Mapping[str | None, TrialValue], is_only_doubt: bool, is_short: bool, scenario: Scenario
) -> tuple[str, str]:
    """Advises the trial with the highest net value, or says that none is worth its cost: in brief, and in full.

    `is_only_doubt` is whether the luck of the sample is all that makes the call close, and `is_short` whether the plan
    lasts only as long as the history that was scored.
    """
    if found := paying(trials):
        names, period = Names.of(scenario), scenario.data.period
        others = joined(names.vendor(vendor) for vendor, _ in found[1:] if vendor)
        also = f" A longer trial of {others} would pay too." if others else ""
        return _worth_it(*found[0], period, names), longer_trial(*found[0], scenario.currency, period, names) + also
    text = f"{NO_LONGER_TRIAL}{' over a plan this short' if is_short else ''}"
    text += f", so {DECIDE_NOW}." if is_only_doubt else "."
    return text, text
