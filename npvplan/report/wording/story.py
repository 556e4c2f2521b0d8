"""Tells the verdict in a few plain sentences, which are the same in the terminal, the page and the workshop.

They are for a reader who has not seen the scenario, so they hold none of its keys and no strategy's id.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from npvplan.advice.ranges import Bound
from npvplan.advice.readings import Question
from npvplan.evidence.paired import Interval
from npvplan.report.wording.advice import advised, advised_spend, paid_back
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.finding_out import first_trial, in_the_headline, to_try
from npvplan.report.wording.keys import key_name, key_value
from npvplan.report.wording.next_step import next_step
from npvplan.report.wording.numbers import capital, count, joined, percent, probability, records, sentence
from npvplan.report.wording.ranges import by_swing, flips_of
from npvplan.report.wording.readings import LONGER
from npvplan.result import Result, RoadmapEvent, Setting, StrategyResult, VendorAdvice, Verdict
from npvplan.roadmap.events import EventKind
from npvplan.scenario.names import Names

_MOST_YEARS = 5  # whose spending is listed in a sentence
_MOST_COMMITMENTS = 3  # in the headline
_COMMITMENTS = {
    EventKind.BUILD: "start building",
    EventKind.SIGN: "sign for",
    EventKind.RENEW: "renew",
    EventKind.LEAVE: "leave",
}


@dataclass(frozen=True)
class Story:
    """The sentences of a verdict."""

    decision: str
    steps: list[tuple[str, str]]  # when, and what to do then
    to_pay: str  # all that the advice spends, by year
    gain: str  # over carrying on as today
    spending: str | None  # what the spending buys beyond the free changes, and the chance that it pays
    scope: str  # the volume, the horizon and the records that the figures are for
    prices: list[str]  # one for each vendor that the advice buys from
    trials: list[str]  # one for each vendor to try, of which there is only a claim
    refusals: list[str]  # one for each other vendor
    confidence: str
    lowest: str | None  # where the cheapest on paper is not the choice
    would_change: list[str]  # the budget, and each range that changes the choice
    next_step: str

    @classmethod
    def of(
        cls,
        setting: Setting,
        verdict: Verdict,
        strategies: list[StrategyResult],
        vendors: dict[str, VendorAdvice],
        bounds: Sequence[Bound] = (),
    ) -> "Story":
        """Words a verdict. Without the `bounds`, which are slow to find, it does not say where the ranges flip it."""
        lines, amounts, names = {line.id: line for line in strategies}, Amounts.of(setting, verdict), setting.names
        choice, lowest, trying = lines[verdict.choice], lines[verdict.lowest], to_try(vendors)
        lead = lowest.gain - advised(verdict).gain
        is_passed_over = lowest is not choice and lead > 0
        unproven = (
            f"On paper, {lowest.shown_as} does {amounts.about(lead)} better, "
            "but what it changes is not shown to help by more than luck explains."
        )
        rule = [f"The rule becomes: {verdict.rule}."] if verdict.rule else []
        advice = {name: f"{capital(names.vendor(name))}: {v.in_brief or v.advice}" for name, v in vendors.items()}
        in_plan = [name for name, vendor in vendors.items() if vendor.is_in_plan(verdict)]
        turning_points = _at_the_ends(setting, bounds) if verdict.roadmap else _flips(setting, lines, bounds)
        return cls(
            decision=" ".join(filter(None, [_decision(setting, verdict, choice), in_the_headline(vendors, names)])),
            steps=dated(verdict.steps, setting),
            to_pay=_to_pay(verdict, choice, amounts),
            gain=" ".join([*rule, _gain(setting, verdict, choice, amounts)]),
            spending=_spending(setting, verdict, amounts),
            scope=" ".join([scope(setting), *_unused(setting, verdict)]),
            prices=[advice[name] for name in in_plan],
            trials=[first_trial(name, vendor, setting) for name, vendor in trying.items()],
            refusals=[text for name, text in advice.items() if name not in in_plan and name not in trying],
            confidence=" ".join([f"This is a {verdict.call} call.", *(verdict.grounds or [verdict.reason])]),
            lowest=unproven if is_passed_over and lowest.id not in verdict.compared_with else None,
            would_change=[*_held_back(setting, verdict, lines, amounts), *turning_points],
            next_step=next_step(setting, verdict, lines, vendors),
        )

    @classmethod
    def of_result(cls, result: Result) -> "Story":
        """Words the verdict of a whole result."""
        return cls.of(result.setting, result.verdict, result.strategies, result.vendors, result.bounds)

    @property
    def sentences(self) -> list[str]:
        """The story as paragraphs, in the order in which it is told. It leaves out the steps and the refusals."""
        parts = [self.decision, self.to_pay, self.gain, self.spending, *self.prices, self.confidence, self.lowest]
        parts += [*self.would_change, *self.trials, f"Next step: {self.next_step}", self.scope]
        return list(filter(None, parts))


def span(setting: Setting) -> str:
    """Says how long the plan is, such as '9 months'."""
    return count(len(setting.periods), setting.period)


def scope(setting: Setting) -> str:
    """Says which volume, which horizon and which records the figures are for."""
    volume = (
        "" if setting.volume is None else f", at {records(round(setting.volume, 1), setting.names)} a {setting.period}"
    )
    length = span(setting) if setting.projected else f"the {span(setting)} that were replayed"
    declined = (
        f" It leaves out the {setting.names.records} that today's rule declined." if setting.leaves_out_declined else ""
    )
    scored = f"{records(setting.records, setting.names, 'past')}, {first_to_last(setting.batches)}"
    return f"The plan covers {length}{volume}, and rests on {scored}.{declined}"


def first_to_last(names: list[str]) -> str:
    """Names a run of periods or batches by its ends."""
    return f"from {names[0]} to {names[-1]}" if len(names) > 1 else f"in {names[0]}"


def _unused(setting: Setting, verdict: Verdict) -> list[str]:
    return [
        f"The cost includes fees for {setting.names.vendor(vendor)} that cover {count(periods, setting.period)} after "
        "the plan."
        for vendor, periods in verdict.unused_periods.items()
    ]


def _decision(setting: Setting, verdict: Verdict, choice: StrategyResult) -> str:
    """The advice. If it only holds because the history is short, the answer for a longer plan comes first."""
    for reading in verdict.readings:
        if reading.question is Question.LONGER_PLAN:
            return f"Over {LONGER}, {reading.summary}. Over only {span(setting)}, {choice.summary}."
    return sentence(verdict.roadmap.summary if verdict.roadmap else choice.summary)


def _to_pay(verdict: Verdict, choice: StrategyResult, amounts: Amounts) -> str:
    by_year = advised_spend(verdict, choice)
    if not any(by_year):
        return "There is nothing to pay for data or models."
    total = f"You pay {amounts.exact(sum(by_year))} for data and models"
    years = [f"{amounts.exact(amount)} in year {year}" for year, amount in enumerate(by_year, 1) if amount]
    if len(years) > _MOST_YEARS:
        return f"{total}: {years[0]}, and up to {amounts.exact(max(by_year[1:]))} in each later year."
    if years[1:]:
        return f"{total}: {joined(years)}."
    return f"{total}, all in year {1 + by_year.index(max(by_year))}." if by_year[1:] else f"{total}."


def _gain(setting: Setting, verdict: Verdict, choice: StrategyResult, amounts: Amounts) -> str:
    over = f"over {span(setting)}, in today's money"
    if choice.id == setting.baseline and not verdict.roadmap:
        return f"Carrying on {'earns' if amounts.in_profit else 'costs'} {amounts.npv(choice.npv_cost)} {over}."
    advice, after = advised(verdict), ", after what you pay" if any(year.total for year in verdict.years) else ""
    text = f"Against carrying on as you are, the plan {amounts.change(advice.gain)} {over}{after}"
    text += f" ({_interval(advice.gain, advice.interval, amounts)})."
    if verdict.roadmap:
        further = amounts.about(amounts.rounded(verdict.roadmap.gain) - amounts.rounded(verdict.gain))
        text += f" That is {further} better than the best plan with no later steps, which is to {choice.summary}."
    return text


def _interval(gain: float, interval: Interval, amounts: Amounts) -> str:
    return f"90% interval{'' if gain >= 0 else ' of the gain'}: {amounts.interval(interval)}"


def _spending(setting: Setting, verdict: Verdict, amounts: Amounts) -> str | None:
    """Sets what the spending buys apart from what is free."""
    if (spending := verdict.spending) is None or verdict.p_gain is None:
        return None
    subject = "The new spending" if spending.cost > 0 else "Changing what you pay for"
    if spending.gain < 0:
        floors = joined(f"{name} floor of {percent(setting.require[name])}" for name in verdict.floors_needing_it)
        return f"{subject} does not pay for itself: it is needed to meet your {floors or 'limits'}."
    what = "the new spending" if spending.cost > 0 else "this change"
    chance = f"The chance that {what} pays is {probability(verdict.p_gain)}"
    chance += f", and it is {payback}." if (payback := paid_back(spending, setting)) else "."
    if spending.against == setting.baseline:
        return chance
    free, bought = amounts.parts([spending.free_gain, spending.gain])
    if free < 0:  # today's way is outside the limits, and the best free way within them loses
        return (
            f"Keeping within your limits with no new spending would lose {amounts.about(-free)}. Against that, "
            f"{subject.lower()} brings {amounts.about(bought)}, net of its cost "
            f"({_interval(spending.gain, spending.interval, amounts)}). {chance}"
        )
    return (
        f"Free changes bring {amounts.about(free)} of the gain. {subject} brings the other {amounts.about(bought)}, "
        f"net of its cost ({_interval(spending.gain, spending.interval, amounts)}). {chance}"
    )


def _held_back(setting: Setting, verdict: Verdict, lines: dict[str, StrategyResult], amounts: Amounts) -> list[str]:
    if (held := verdict.held_back) is None:
        return []
    better = f"do {amounts.about(amounts.parts([advised(verdict).gain, held.gain])[1])} better"
    if held.delays:
        vendors = joined(map(setting.names.vendor, held.delays))
        return [f"The budget is why {vendors} has to wait. With no limit you would sign sooner, and {better}."]
    return [f"The budget holds this plan back. With no limit you would {lines[held.strategy].summary}, and {better}."]


def _flips(setting: Setting, lines: dict[str, StrategyResult], bounds: Sequence[Bound]) -> list[str]:
    """Says of each range that changes the choice where it first does so, on either side of its likely value."""
    found, verbs = [], {"below": "falls", "above": "rises"}
    for bound in by_swing(bounds):
        flips, name = flips_of(bound, setting), key_name(bound.key, setting.names)
        nearest = [*[flip for flip in flips if flip.side == "below"][-1:], *[f for f in flips if f.side == "above"][:1]]
        for choice, alike in groupby(nearest, lambda flip: flip.choice):
            points = joined((f"{verbs[flip.side]} {flip.point}" for flip in alike), "or")
            found.append(f"If {name} {points}, the best option changes to {lines[choice].shown_as}.")
    return found


def _at_the_ends(setting: Setting, bounds: Sequence[Bound]) -> list[str]:
    """The flips are those of a fixed strategy, so for a roadmap this says at which ends of the ranges it still pays."""
    names, ranges = setting.names, by_swing(bounds)
    found = [
        f"If {key_name(bound.key, names)} is {joined(ends, 'or')}, the free changes alone do better."
        for bound in ranges
        if (ends := [key_value(bound.key, end, names, setting.currency) for end in bound.loses_at])
    ]
    return found or (["The plan beats the free changes at either end of each of your ranges."] if ranges else [])


def roadmap_in_brief(events: list[RoadmapEvent], names: Names) -> tuple[str, str]:
    """Returns the roadmap as one instruction that names its commitments, and the first of those with its date."""
    commitments = [event for event in events if event.kind is not EventKind.SWITCH]
    if not commitments:
        steps = [f"{dated[0].when}, {joined(event.text for event in dated)}" for dated in _by_period(events)]
        return f"follow the roadmap: {'; '.join(steps[:2])}{_further(len(steps) - 2)}", steps[-1]

    def in_brief(event: RoadmapEvent) -> str:
        subject = names.model(event.subject) if event.kind is EventKind.BUILD else names.vendor(event.subject)
        return f"{_COMMITMENTS[event.kind]} {subject} {event.when}"

    first = joined(event.text for event in events if event.period == commitments[0].period)
    shown = joined(map(in_brief, commitments[:_MOST_COMMITMENTS]))
    more = _further(len(commitments) - _MOST_COMMITMENTS)
    return f"follow the roadmap: {shown}{more}", f"{commitments[0].when}, {first}"


def _further(steps: int) -> str:
    return f"; {count(steps, 'further step')} to follow" if steps > 0 else ""


def _by_period(events: list[RoadmapEvent]) -> list[list[RoadmapEvent]]:
    return [list(dated) for _, dated in groupby(events, lambda event: event.period)]


def dated(events: list[RoadmapEvent], setting: Setting) -> list[tuple[str, str]]:
    """Returns each period in which something happens, as its name and a sentence."""
    return [
        (
            capital(setting.periods[some[0].period]) if some[0].period else "Now",
            sentence("; ".join(e.text for e in some)),
        )
        for some in _by_period(events)
    ]


def dated_steps(events: list[RoadmapEvent], setting: Setting) -> list[str]:
    """Returns the same, each as one line."""
    return [f"{when}: {text}" for when, text in dated(events, setting)]
