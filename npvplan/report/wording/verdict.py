"""Words for why a call is clear or close."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from npvplan.advice.contenders import Challenge
from npvplan.advice.readings import OtherAnswer
from npvplan.advice.trials import TrialValue
from npvplan.advice.verdict import BudgetRisk, Contender, Doubt, Judgement, LateReversal, NothingEligible, RangeDoubt
from npvplan.audit.findings import Finding
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import LEVEL
from npvplan.ledger.ledger import Ledger
from npvplan.report.wording import readings, strategies
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.findings import message
from npvplan.report.wording.keys import key_name
from npvplan.report.wording.numbers import count, joined, percent, probability, sentence
from npvplan.report.wording.trials import after_a_close_call
from npvplan.scenario import Scenario
from npvplan.scenario.names import Names


@dataclass(frozen=True)
class Reason:
    """One ground for the call."""

    plain: str  # for a reader who has not seen the scenario
    to_settle: str | None = None  # for its author: what to write in it
    in_full: str | None = None  # stands for both in `Verdict.reason`, where the plain words leave details out

    @property
    def text(self) -> str:
        """All that there is to say of it."""
        return self.in_full or " ".join(filter(None, [self.plain, self.to_settle]))


@dataclass(frozen=True, eq=False)
class CallWords:
    """Gives the doubts and whether a longer trial is worth it or, where there are none, what the advice beats."""

    judgement: Judgement
    trials: Mapping[str | None, TrialValue]
    ledger: Ledger
    scenario: Scenario
    amounts: Amounts

    @property
    def _names(self) -> Names:
        return Names.of(self.scenario)

    def reasons(self) -> Iterator[Reason]:
        """Yields the grounds, the gravest first."""
        judgement, scenario = self.judgement, self.scenario
        if not judgement.doubts:
            yield Reason(self._clear())
        yield from map(self._doubt, judgement.doubts)
        if (pays := any(trial.best for trial in self.trials.values())) or judgement.is_open_to_a_trial:
            only_luck = all(isinstance(doubt, Contender | LateReversal) for doubt in judgement.doubts)
            is_short = not pays and not scenario.has_own_length
            plain, in_full = after_a_close_call(self.trials, only_luck, is_short, scenario)
            yield Reason(plain, "Set `horizon` if the purchase would last longer." if is_short else None, in_full)

    def _name(self, strategy: Strategy) -> str:
        return strategies.name(strategy, self.ledger.grid, self._names)

    def _summary(self, strategy: Strategy) -> str:
        return strategies.summary(strategy, self.ledger, self.scenario)

    def _clear(self) -> str:
        judgement, about = self.judgement, self.amounts.about
        leads = joined(f"{self._name(rival)} by {about(lead)}" for rival, lead in judgement.leads.items())
        beats = f"it beats {leads}" if judgement.leads else ""
        if not judgement.has_alternatives:
            return sentence(beats or "it is the best option, and your data holds no other purchase to test")
        aside = ", leaving aside what does not improve the predictions," if judgement.passes_over_lowest else ""
        rest = (
            f"no other purchase{aside} has more than a {percent(LEVEL)} chance of being better by over "
            f"{about(judgement.material)}"
        )
        return sentence(f"{beats}, and {rest}" if beats else rest)

    def _doubt(self, doubt: Doubt) -> Reason:
        scenario, about = self.scenario, self.amounts.about
        match doubt:
            case OtherAnswer():
                return Reason(*readings.both_answers(doubt, self.ledger, self.judgement.choice, scenario))
            case NothingEligible():
                floors = [f"the {name} floor of {percent(level)}" for name, level in doubt.floors.items()]
                limits = joined([*floors, "the budget"] if doubt.budget else floors)
                keys = joined([*(["`require`"] if floors else []), *(["`budget`"] if doubt.budget else [])], "or")
                return Reason(
                    f"No option meets {limits}, so nothing changes.", f"Relax {keys or 'a limit'}, or add options."
                )
            case Contender(challenge=challenge):
                return Reason(
                    f"Another option is to {self._summary(challenge.strategy)}. It {self._standing(challenge)}."
                )
            case RangeDoubt(challenge=challenge):
                key = str(challenge.range_key)
                plain = (
                    f"Within your own ranges, the chance is {probability(doubt.chance)} that another option, such as "
                    f"{self._name(challenge.strategy)}, is better by over {about(self.judgement.material)}. That turns "
                    f"most on {key_name(key, self._names)}."
                )
                return Reason(plain, f"Narrow the range of `{key}` if you can.")
            case BudgetRisk():
                chance = probability(doubt.chance)
                return Reason(f"Within your own ranges, the chance is {chance} that it goes over the budget.")
            case LateReversal():
                span = count(doubt.more_data.batches, scenario.data.period)
                better = f"there, {self._name(doubt.strategy)} did better"
                return Reason(f"The latest third of the history ({span}) contradicts it: {better}.")
        in_full = f"The audit undermines it. {message(doubt, self._names, self.ledger.grid)}"
        return Reason(self._audited(doubt), in_full=in_full)

    def _audited(self, finding: Finding) -> str:
        names, model = self._names, finding.model
        about = joined(map(names.vendor, finding.vendors)) or (names.model(model) if model else "the history")
        return f"A check has raised a doubt about the figures for {about}. Settle it first: the audit says how."

    def _standing(self, challenge: Challenge) -> str:
        lead, most = self.amounts.about(abs(challenge.lead)), self.amounts.about(challenge.lead + challenge.margin)
        if challenge.lead <= 0:
            return f"looks {lead} worse, but it could be up to {most} better"
        added = (self._names.vendor(one.vendor) if one.vendor else "its model" for one in challenge.unshown)
        unshown = joined(dict.fromkeys(added))
        why = f"{unshown} is not shown to improve the predictions" if unshown else "that is not proven"
        return f"looks {lead} better, but {why}; it could be up to {most} better"
