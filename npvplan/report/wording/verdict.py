"""Words for why a call is clear or close."""

from npvplan.advice.comparison import MATERIAL
from npvplan.advice.readings import OtherAnswer
from npvplan.advice.verdict import (
    MOST_TIMES_THE_DATA,
    Contender,
    Doubt,
    Judgement,
    LateReversal,
    NothingEligible,
)
from npvplan.ledger.ledger import Ledger
from npvplan.report.wording.findings import message
from npvplan.report.wording.numbers import count, joined, money, percent, sentence
from npvplan.report.wording.readings import other_answer
from npvplan.scenario import Scenario


def reason(judgement: Judgement, ledger: Ledger, scenario: Scenario) -> str:
    """Gives the doubts and what would settle them or, where there are none, what the choice beats."""
    currency, period = scenario.currency, scenario.data.period
    if not judgement.doubts:
        return _clear(judgement, currency)
    sentences = [_doubt(doubt, judgement, ledger, scenario) for doubt in judgement.doubts]
    if more := judgement.more_data:
        batches, records = count(more.batches, f"more {period}"), count(more.records, "record")
        sentences.append(f"About {batches} of trial data ({records}) would settle it.")
    return " ".join(sentences)


def _clear(judgement: Judgement, currency: str) -> str:
    leads = joined(f"{rival.id} by {money(lead, currency)}" for rival, lead in judgement.leads.items())
    proof = f"it beats {leads}, which is more than chance explains" if judgement.leads else ""
    if not judgement.has_alternatives:
        return sentence(proof or "it is the cheapest eligible option, and no other pays for anything different")
    rest = f"no option that pays for other things is likely to save over {percent(MATERIAL)} of today's cost"
    return sentence(f"{proof}, and {rest}" if proof else rest)


def _doubt(doubt: Doubt, judgement: Judgement, ledger: Ledger, scenario: Scenario) -> str:
    currency, period = scenario.currency, scenario.data.period
    match doubt:
        case OtherAnswer():
            return other_answer(doubt, ledger, judgement.choice, scenario)
        case NothingEligible():
            floors = [f"the {name} floor of {percent(level)} in `require`" for name, level in doubt.floors.items()]
            limits = joined([*floors, "the budget"] if doubt.budget else floors)
            return f"No strategy meets {limits}, so the baseline stays. Relax the limit, or add options."
        case Contender():
            cheaper = f"looks {money(doubt.lead, currency)} cheaper, but that is not proven"
            looks = cheaper if doubt.lead > 0 else "looks dearer, but only just"
            text = (
                f"The option {doubt.strategy.id} {looks}; it could be up to {money(doubt.most_lead, currency)} cheaper."
            )
            if doubt.more_data:
                return text
            what = "that" if doubt.hardest == doubt.strategy else f"the like doubt about {doubt.hardest.id}"
            return f"{text} Over {MOST_TIMES_THE_DATA} times the trial data would be needed to settle {what}."
        case LateReversal():
            span = count(doubt.more_data.batches, period)
            return f"The latest third of the history ({span}) contradicts it: there, {doubt.strategy.id} was cheaper."
    return f"The audit undermines it. {message(doubt)}"
