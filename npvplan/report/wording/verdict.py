"""Words for why a call is clear or close."""

from collections.abc import Mapping

from npvplan.advice.contenders import Challenge
from npvplan.advice.readings import OtherAnswer
from npvplan.advice.trials import TrialValue
from npvplan.advice.verdict import (
    BudgetRisk,
    Contender,
    Doubt,
    Judgement,
    LateReversal,
    NothingEligible,
    RangeDoubt,
)
from npvplan.evidence.paired import LEVEL
from npvplan.ledger.ledger import Ledger
from npvplan.report.wording.findings import message
from npvplan.report.wording.numbers import count, joined, money, percent, probability, sentence
from npvplan.report.wording.readings import other_answer
from npvplan.report.wording.trials import after_a_close_call
from npvplan.scenario import Scenario


def reason(judgement: Judgement, trials: Mapping[str | None, TrialValue], ledger: Ledger, scenario: Scenario) -> str:
    """Gives the doubts and whether a longer trial is worth it or, where there are none, what the advice beats."""
    if not judgement.doubts:
        return _clear(judgement, scenario.currency)
    sentences = [_doubt(doubt, judgement, ledger, scenario) for doubt in judgement.doubts]
    if judgement.is_open_to_a_trial or any(trial.best for trial in trials.values()):
        only_luck = all(isinstance(doubt, Contender | LateReversal) for doubt in judgement.doubts)
        terms = scenario.has_own_length, scenario.currency, scenario.data.period
        sentences.append(after_a_close_call(trials, only_luck, *terms))
    return " ".join(sentences)


def _clear(judgement: Judgement, currency: str) -> str:
    leads = joined(f"{rival.id} by {money(lead, currency)}" for rival, lead in judgement.leads.items())
    beats = f"it beats {leads}" if judgement.leads else ""
    if not judgement.has_alternatives:
        return sentence(beats or "it is the cheapest eligible option, and no other pays for anything different")
    rest = (
        f"no option that pays for other things has more than a {percent(LEVEL)} chance of being better by over "
        f"{money(judgement.material, currency)}"
    )
    return sentence(f"{beats}, and {rest}" if beats else rest)


def _doubt(doubt: Doubt, judgement: Judgement, ledger: Ledger, scenario: Scenario) -> str:
    currency, period = scenario.currency, scenario.data.period
    match doubt:
        case OtherAnswer():
            return other_answer(doubt, ledger, judgement.choice, scenario)
        case NothingEligible():
            floors = [f"the {name} floor of {percent(level)} in `require`" for name, level in doubt.floors.items()]
            limits = joined([*floors, "the budget"] if doubt.budget else floors)
            return f"No strategy meets {limits}, so the baseline stays. Relax the limit, or add options."
        case Contender(challenge=challenge):
            return f"The option {challenge.strategy.id} {_standing(challenge, currency)}."
        case RangeDoubt(challenge=challenge):
            return (
                f"Within your own ranges, the chance is {probability(doubt.chance)} that another option, such as "
                f"{challenge.strategy.id}, is better by over {money(judgement.material, currency)}. Narrowing "
                f"`{challenge.range_key}` would do most to settle that."
            )
        case BudgetRisk():
            return f"Within your own ranges, the chance is {probability(doubt.chance)} that it goes over the budget."
        case LateReversal():
            span = count(doubt.more_data.batches, period)
            return f"The latest third of the history ({span}) contradicts it: there, {doubt.strategy.id} was cheaper."
    return f"The audit undermines it. {message(doubt)}"


def _standing(challenge: Challenge, currency: str) -> str:
    lead, most = money(abs(challenge.lead), currency), money(challenge.lead + challenge.margin, currency)
    if challenge.lead <= 0:
        return f"looks {lead} dearer, but it could be up to {most} cheaper"
    unshown = joined(dict.fromkeys(added.vendor or "its model" for added in challenge.unshown))
    why = f"{unshown} is not shown to improve the predictions" if unshown else "that is not proven"
    return f"looks {lead} cheaper, but {why}; it could be up to {most} cheaper"
