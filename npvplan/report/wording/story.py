"""Tells the verdict in a few plain sentences, which are the same in the terminal, the page and the workshop."""

from dataclasses import dataclass
from itertools import groupby

from npvplan.advice.readings import Question
from npvplan.report.wording.numbers import count, money, sentence
from npvplan.report.wording.readings import LONGER
from npvplan.result import Roadmap, Setting, StrategyResult, VendorAdvice, Verdict


@dataclass(frozen=True)
class Story:
    """The sentences of a verdict."""

    decision: str
    gain: str
    scope: str  # the volume, the horizon and the records that the figures are for
    prices: list[str]  # one for each vendor that the choice buys from
    confidence: str
    lowest: str | None  # where the cheapest on paper is not the choice

    @classmethod
    def of(
        cls, setting: Setting, verdict: Verdict, strategies: list[StrategyResult], vendors: dict[str, VendorAdvice]
    ) -> "Story":
        """Words a verdict."""
        lines = {line.id: line for line in strategies}
        choice, lowest = lines[verdict.choice], lines[verdict.lowest]
        unproven = (
            f"On paper {lowest.id} costs {money(choice.npv_cost - lowest.npv_cost, setting.currency)} less, "
            "but the evidence for what it pays for is too thin to sign on."
        )
        return cls(
            decision=_decision(setting, verdict, choice),
            gain=" ".join(
                [*([f"The rule becomes `{verdict.rule}`."] if verdict.rule else []), _gain(setting, verdict, choice)]
            ),
            scope=" ".join([scope(setting), *_unused(setting, verdict)]),
            prices=[f"{name}: {vendor.advice}" for name, vendor in vendors.items() if vendor.chosen],
            confidence=f"This is a {verdict.call} call. {verdict.reason}",
            lowest=unproven if lowest is not choice and lowest.id not in verdict.compared_with else None,
        )

    @property
    def sentences(self) -> list[str]:
        """All the sentences, in the order in which they are told."""
        return [self.decision, self.gain, self.scope, *self.prices, self.confidence, *filter(None, [self.lowest])]


def span(setting: Setting) -> str:
    """Says how long the plan is, such as '9 months'."""
    return count(len(setting.periods), setting.period)


def scope(setting: Setting) -> str:
    """Says which volume, which horizon and which records the figures are for."""
    volume = "" if setting.volume is None else f", at {count(round(setting.volume, 1), 'record')} a {setting.period}"
    length = span(setting) if setting.projected else f"the {span(setting)} that were replayed"
    declined = " It leaves out the records that today's rule declined." if setting.leaves_out_declined else ""
    scored = f"{count(setting.records, 'scored record')}, {first_to_last(setting.batches)}"
    return f"The plan covers {length}{volume}, and rests on {scored}.{declined}"


def first_to_last(names: list[str]) -> str:
    """Names a run of periods or batches by its ends."""
    return f"from {names[0]} to {names[-1]}" if len(names) > 1 else f"in {names[0]}"


def _unused(setting: Setting, verdict: Verdict) -> list[str]:
    return [
        f"The cost includes {count(periods, setting.period)} of the contract with {vendor} that fall after the plan."
        for vendor, periods in verdict.unused_periods.items()
    ]


def _decision(setting: Setting, verdict: Verdict, choice: StrategyResult) -> str:
    """The choice. If it only holds because the history is short, the answer for a longer plan comes first."""
    for reading in verdict.readings:
        if reading.question is Question.LONGER_PLAN:
            return f"Over {LONGER}, {reading.summary}. Over only {span(setting)}, {choice.summary}."
    return sentence(choice.summary)


def _gain(setting: Setting, verdict: Verdict, choice: StrategyResult) -> str:
    currency = setting.currency
    if choice.id == setting.baseline:
        return f"Carrying on costs {money(choice.npv_cost, currency)} over {span(setting)}, in today's money."
    low, high = (money(end, currency) for end in verdict.interval)
    change = (
        f"saves {money(verdict.gain, currency)}"
        if verdict.gain >= 0
        else f"costs {money(-verdict.gain, currency)} more"
    )
    interval = f"90% interval{'' if verdict.gain >= 0 else ' of the gain'}: {low} to {high}"
    return f"Against {setting.baseline}, that {change} over {span(setting)}, in today's money ({interval})."


def dated_steps(roadmap: Roadmap) -> list[str]:
    """Returns one sentence for each period of the roadmap in which something happens."""
    by_period = (list(events) for _, events in groupby(roadmap.events, lambda event: event.period))
    return [sentence(f"{events[0].when}: " + "; ".join(event.text for event in events)) for events in by_period]
