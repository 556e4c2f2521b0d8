"""Words the parts of a brief that are about a claim or a trial. They are for our eyes only."""

import shlex
from collections.abc import Iterator

from npvplan.advice.claims import ClaimValue, Obstacle
from npvplan.advice.trials import TrialOption, TrialValue
from npvplan.report.wording import claims
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.finding_out import OF_A_TRIAL
from npvplan.report.wording.numbers import (
    capital,
    count,
    figure,
    money,
    percent,
    records,
    roughly,
    roughly_at_most,
)
from npvplan.report.wording.sections import Section
from npvplan.report.wording.trials import longer_trial, most_to_pay
from npvplan.result import Brief
from npvplan.scenario.claims import TrialPrice

FREE_TRIAL = "a free trial"


def amounts_of(brief: Brief) -> Amounts:
    """Returns the spelling of money in the plan that a brief is from, so that the brief's figures are the report's."""
    return Amounts(brief.currency, brief.rounded_to, brief.in_profit)


def alternative(brief: Brief) -> str:
    """Says what the plan would do without the vendor, and what that costs or earns."""
    amounts = amounts_of(brief)
    npv = f"Its {amounts.npv_label} is {amounts.npv(brief.alternative_cost)}."
    return f"Without {brief.shown_as}: {brief.alternative}. {npv}"


def trial_asks(trial: TrialValue | None, price: TrialPrice) -> list[str]:
    """Returns what to ask of a trial, if one is advised. It goes by the vendor's own price, and none of our figures."""
    if trial is None or trial.best is None:
        return []
    fee = [f"{FREE_TRIAL}, or else its fee credited against the contract"] if price.setup or price.each else []
    return [*fee, "the answers as they stood at each decision time", "the quote held until we have the result"]


def instead_of_a_trial(claim: ClaimValue, trial: TrialValue, currency: str) -> str:
    """Says what to do about a claim that is not worth a trial."""
    if claim.obstacle is Obstacle.FLOORS_UNMET:
        return f"Ask for {FREE_TRIAL}, to see whether the data would let you meet your floors, and name no price yet."
    if claim.obstacle is Obstacle.DELIVERS_AFTER_PLAN:
        return "Ask for an earlier delivery before you discuss a trial."
    if not claim.fits_budget:
        return "Run no trial until the budget allows a purchase, or ask for a new quote that fits the budget."
    if claim.gain.high > 0 and not trial.sizes:
        return "Run no trial that would end after the plan. Ask for an earlier result and an earlier delivery."
    if claim.gain.high > 0 and any(size.price > size.most_to_pay > 0 for size in trial.sizes):
        most = roughly_at_most(trial.most_to_pay, currency)
        return (
            f"Run no trial on these terms. Ask for {FREE_TRIAL} or a lower quote, and plan again. At this quote, no "
            f"trial is worth more than {most}. {claims.ON_ITS_WORD}"
        )
    return "Run no trial on this quote. Ask for a lower one, and plan again."


def first_trial_sections(brief: Brief) -> Iterator[Section]:
    """Yields the sections for a vendor of which we have only a claim, where the thing to negotiate is the trial."""
    claim, trial, currency = brief.vendor.claim, brief.vendor.trial, brief.currency
    assert claim and trial
    if option := trial.best_option:
        send = f"Send {records(option.records, brief.names)}, and name no price for the data until you have the result."
        text = [f"{send} {most_to_pay(option, currency)}", f"{OF_A_TRIAL} {claims.ON_ITS_WORD}"]
        yield Section("The trial to negotiate", text, *_sizes(trial, brief))
        luck = "The gain must also be more than luck explains, so a result near the break-even will be a close call."
        match = f"That is at a match rate of {percent(claim.match)}."
        least = claims.break_even(claim, brief.names)
        yield Section("What the trial must show", [f"{least} {match} {claims.ON_ITS_WORD}", luck])
        yield Section("What to ask for", _how_to_run(brief, option))
    change = f"{'gain' if brief.gain >= 0 else 'lose'} {amounts_of(brief).about(abs(brief.gain))}"
    gain = f"If the claim is true, the best way of buying would {change} against that"
    bill = f"after a bill of {money(brief.bill or 0.0, currency)} at the quote. {claims.ON_ITS_WORD}"
    yield Section("Your alternative", [alternative(brief), f"{gain}, {bill}"])


def longer_trial_sections(brief: Brief) -> Iterator[Section]:
    """Yields the section that puts a longer trial before any commitment, if one is worth its cost."""
    trial = brief.vendor.trial
    if trial and (option := trial.best_option):
        text = [
            longer_trial(brief.name, option, brief.currency, brief.period, brief.names),
            *_how_to_run(brief, option),
        ]
        yield Section("A longer trial comes first", text)


def claim_sections(brief: Brief) -> Iterator[Section]:
    """Yields the section that sets a tested vendor's claim beside what was measured, if there are both."""
    claim = brief.vendor.claim
    if claim is None or (found := claim.measured) is None:
        return
    said, shown, low, high = (
        claims.amount(size, claim.measure) for size in (claim.claimed.likely, found.gain, *found.interval)
    )
    rows = [[f"The {claims.MEASURES[claim.measure]}", said, shown, f"{low} to {high}"]]
    if found.match is not None:
        rows.append(["The match rate", percent(claim.match), percent(found.match), ""])
    worth = claims.worth(claim, brief.currency), claims.by_shape(claim, brief.currency, brief.names)
    limits = "The claim is the vendor's word. Your limits rest only on what was measured."
    text = [" ".join(filter(None, [*worth, limits])), *filter(None, [claims.not_like_for_like(found)])]
    yield Section("Claimed against measured", text, ["Figure", "claimed", "measured", "90% interval"], rows)


def _sizes(trial: TrialValue, brief: Brief) -> tuple[list[str], list[list[str]]]:
    currency = brief.currency
    rows = [
        [
            figure(size.records) + (" (best)" if size.records == trial.best else ""),
            *(roughly(amount, currency) for amount in (size.value, size.cost)),
            money(size.price, currency),
            roughly_at_most(size.most_to_pay, currency),
        ]
        for size in trial.sizes
    ]
    return [capital(brief.names.records), "value", "cost", "quoted price", "pay at most"], rows


def _how_to_run(brief: Brief, option: TrialOption) -> list[str]:
    """What to ask of the trial, and the command that picks its records."""
    when = f", once you have {count(option.new_batches, f'more {brief.period}')} of them" if option.new_batches else ""
    return [
        f"The counter-offer asks for: {'; '.join(brief.trial_asks)}.",
        f"This command picks the {brief.names.records} to send{when}:",
        f"npvplan trial SCENARIO {shlex.quote(brief.name)} --records {option.records} --out FOLDER",
    ]
