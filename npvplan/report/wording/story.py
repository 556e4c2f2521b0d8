"""Tells the verdict in a few plain sentences, which are the same in the terminal, the page and the workshop."""

from dataclasses import dataclass
from itertools import groupby

from npvplan.advice.readings import Question
from npvplan.evidence.paired import Interval
from npvplan.report.wording.advice import advised, paid_back
from npvplan.report.wording.finding_out import in_the_headline, next_step, to_try
from npvplan.report.wording.numbers import count, joined, money, probability, sentence
from npvplan.report.wording.readings import LONGER
from npvplan.result import Roadmap, RoadmapEvent, Setting, StrategyResult, VendorAdvice, Verdict
from npvplan.roadmap.events import EventKind


@dataclass(frozen=True)
class Story:
    """The sentences of a verdict."""

    decision: str
    gain: str
    scope: str  # the volume, the horizon and the records that the figures are for
    prices: list[str]  # one for each vendor that the advice buys from
    trials: list[str]  # one for each vendor to try, of which there is only a claim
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
            "but what it changes is not shown to help by more than luck explains."
        )
        rule = [f"The rule becomes `{verdict.rule}`."] if verdict.rule else []
        return cls(
            decision=" ".join(filter(None, [_decision(setting, verdict, choice), in_the_headline(vendors)])),
            gain=" ".join([*rule, _gain(setting, verdict, choice), *_spending(setting, verdict)]),
            scope=" ".join([scope(setting), *_unused(setting, verdict)]),
            prices=[f"{name}: {vendor.advice}" for name, vendor in vendors.items() if vendor.is_in_plan(verdict)],
            trials=[next_step(name, v, setting.currency) for name, v in to_try(vendors).items()],
            confidence=f"This is a {verdict.call} call. {verdict.reason}",
            lowest=unproven if lowest is not choice and lowest.id not in verdict.compared_with else None,
        )

    @property
    def sentences(self) -> list[str]:
        """All the sentences, in the order in which they are told."""
        lowest = filter(None, [self.lowest])
        return [self.decision, self.gain, self.scope, *self.prices, self.confidence, *lowest, *self.trials]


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
    """The advice. If it only holds because the history is short, the answer for a longer plan comes first."""
    for reading in verdict.readings:
        if reading.question is Question.LONGER_PLAN:
            return f"Over {LONGER}, {reading.summary}. Over only {span(setting)}, {choice.summary}."
    return sentence(verdict.roadmap.summary if verdict.roadmap else choice.summary)


def _gain(setting: Setting, verdict: Verdict, choice: StrategyResult) -> str:
    currency = setting.currency
    if choice.id == setting.baseline and not verdict.roadmap:
        return f"Carrying on costs {money(choice.npv_cost, currency)} over {span(setting)}, in today's money."
    advice = advised(verdict)
    text = f"Against {setting.baseline}, that {_change(advice.gain, currency)} over {span(setting)}, in today's money"
    text += f" ({_interval(advice.gain, advice.interval, currency)})."
    if verdict.roadmap:
        further = money(verdict.roadmap.gain - verdict.gain, currency)
        text += f" That is {further} better than the best fixed strategy, which is to {choice.summary}."
    return text


def _change(gain: float, currency: str) -> str:
    return f"saves {money(gain, currency)}" if gain >= 0 else f"costs {money(-gain, currency)} more"


def _interval(gain: float, interval: Interval, currency: str) -> str:
    low, high = (money(end, currency) for end in interval)
    return f"90% interval{'' if gain >= 0 else ' of the gain'}: {low} to {high}"


def _spending(setting: Setting, verdict: Verdict) -> list[str]:
    """Sets what the spending buys apart from what is free."""
    if (spending := verdict.spending) is None or verdict.p_gain is None:
        return []
    currency, gain = setting.currency, spending.gain
    cost = money(abs(spending.cost), currency)
    subject = f"Spending {cost}" if spending.cost > 0 else f"Changing what you pay for, which spends {cost} less,"
    if gain < 0:
        return [f"{subject} does not pay for itself: it is needed to meet your limits."]
    chance = f"The chance that it pays is {probability(verdict.p_gain)}"
    if payback := paid_back(spending, setting):
        chance += f", and it is {payback}"
    if spending.against == setting.baseline:
        return [f"That is after spending {cost} {'more' if spending.cost > 0 else 'less'}.", f"{chance}."]
    return [
        f"Free changes bring {money(spending.free_gain, currency)} of {'the whole gain' if verdict.roadmap else 'it'}.",
        f"{subject} brings the other {money(gain, currency)}, net of that cost "
        f"({_interval(gain, spending.interval, currency)}).",
        f"{chance}.",
    ]


def roadmap_in_brief(events: list[RoadmapEvent]) -> tuple[str, str]:
    """Returns the roadmap's first steps as one instruction, and the first step that builds, signs or leaves."""
    by_period = _by_period(events)
    steps = [f"{dated[0].when}, {joined(event.text for event in dated)}" for dated in by_period]
    commits = (any(event.kind is not EventKind.SWITCH for event in dated) for dated in by_period)
    first = next((place for place, does in enumerate(commits) if does), len(steps) - 1)
    shown = [steps[place] for place in sorted({0, first, min(1, len(steps) - 1)})]
    more = f"; {count(len(steps) - len(shown), 'further step')} to follow" if len(steps) > len(shown) else ""
    return f"follow the roadmap: {'; '.join(shown)}{more}", steps[first]


def _by_period(events: list[RoadmapEvent]) -> list[list[RoadmapEvent]]:
    return [list(dated) for _, dated in groupby(events, lambda event: event.period)]


def dated_steps(roadmap: Roadmap) -> list[str]:
    """Returns one sentence for each period of the roadmap in which something happens."""
    by_period = _by_period(roadmap.events)
    return [sentence(f"{events[0].when}: " + "; ".join(event.text for event in events)) for events in by_period]
