"""Words for what to find out next: the vendors to try, a claim's main figures, and the ranking of the unknowns."""

from collections.abc import Mapping
from typing import NamedTuple

from npvplan.advice.claims import ClaimValue
from npvplan.advice.positions import VendorStatus
from npvplan.advice.to_find_out import Unknown, UnknownKind
from npvplan.advice.trials import TrialValue
from npvplan.report.wording import claims
from npvplan.report.wording.keys import key_name
from npvplan.report.wording.numbers import joined, percent, records, roughly, roughly_at_most
from npvplan.report.wording.trials import most_to_pay
from npvplan.result import Result, Setting, VendorAdvice
from npvplan.scenario.names import Names

HEADING = "What is worth finding out"
OF_KNOWING = "Each is what the decision would gain if you knew it exactly, and so the most to spend on finding out."
OF_A_TRIAL = (
    "The value is by how much the decision is expected to get better. The cost is the price and what is lost by "
    "waiting."
)


def to_try(vendors: Mapping[str, VendorAdvice]) -> dict[str, VendorAdvice]:
    """Returns the vendors for which there is only a claim, and whose trial is worth its cost."""
    return {name: vendor for name, vendor in vendors.items() if vendor.status is VendorStatus.TRY}


def in_the_headline(vendors: Mapping[str, VendorAdvice], names: Names) -> str | None:
    """Names the vendors to try, in a sentence that follows the decision."""
    labels = list(map(names.vendor, to_try(vendors)))
    return f"Next, run {'trials' if labels[1:] else 'a trial'} of {joined(labels)}." if labels else None


def first_trial(name: str, vendor: VendorAdvice, setting: Setting) -> str:
    """Says in brief how to try a vendor, and why."""
    assert vendor.claim and vendor.trial and vendor.trial.best_option
    option, names, currency = vendor.trial.best_option, setting.names, setting.currency
    trial = f"Try {names.vendor(name)} on {records(option.records, names)} before you buy."
    worth = claims.worth(vendor.claim, currency), claims.by_shape(vendor.claim, currency, names)
    return " ".join(filter(None, [trial, most_to_pay(option, currency), *worth, claims.ON_ITS_WORD]))


class ClaimFigure(NamedTuple):
    """One of the main figures of a claim, already spelt."""

    label: str
    value: str
    note: str


def claim_figures(claim: ClaimValue, trial: TrialValue, currency: str, names: Names) -> list[ClaimFigure]:
    """Returns the claim, its worth, its break-even and the trial to run."""
    likely, least, option = claim.claimed.likely, claim.break_even, trial.best_option
    return [
        ClaimFigure(
            "Claim",
            claims.amount(likely, claim.measure),
            f"{claims.MEASURES[claim.measure]}, matching {percent(claim.match)}",
        ),
        ClaimFigure("Worth, on its word", roughly(claim.worth.likely, currency), "in all, if the claim is true"),
        ClaimFigure("Break-even", "None", "not even perfect data would pay")
        if least is None
        else ClaimFigure("Break-even", claims.amount(least, claim.measure), "the least claim that pays"),
        ClaimFigure(
            "Trial",
            records(option.records, names),
            f"pay at most {roughly_at_most(option.most_to_pay, currency)}",
        )
        if option
        else ClaimFigure("Trial", "None", "not worth it on these terms"),
    ]


def ranked_unknowns(result: Result) -> list[tuple[str, float]]:
    """Returns a plain name and the value of each unknown. It is empty if there is nothing to rank."""
    unknowns = result.to_find_out
    if len(unknowns) < 2 or not any(unknown.value for unknown in unknowns):
        return []
    return [(_name_of(unknown, result), unknown.value) for unknown in unknowns]


def ranking_note(result: Result) -> str:
    """Says how to read the ranking of the unknowns, and which of its figures rest on a claim."""
    claimed = [u.vendor for u in result.to_find_out if u.vendor and result.vendors[u.vendor].is_claimed]
    if not claimed:
        return OF_KNOWING
    labels = joined(map(result.setting.names.vendor, claimed))
    return f"{OF_KNOWING} For {labels} there is only a claim, which the other rows leave out. {claims.ON_ITS_WORD}"


def _name_of(unknown: Unknown, result: Result) -> str:
    if unknown.kind is UnknownKind.HISTORY:
        return "which model is better, by waiting"
    if unknown.vendor:
        trial = "trial" if result.vendors[unknown.vendor].is_claimed else "longer trial"
        return f"{result.setting.names.vendor(unknown.vendor)}'s gain, by a {trial}"
    return key_name(unknown.key, result.setting.names)
