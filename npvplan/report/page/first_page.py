"""The report's first page, which a finance director can print on one sheet and sign.

Its sentences are those of the `Story`. It holds none of the scenario's keys and no strategy's id.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from npvplan.advice.verdict import Call
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import (
    Card,
    CardRow,
    HtmlTable,
    LabelledList,
    PageElement,
    Paragraph,
    SideBySide,
    Stack,
    Subsection,
    TableRow,
    Tag,
    Tone,
)
from npvplan.report.wording.advice import advised, advised_spend
from npvplan.report.wording.finding_out import to_try
from npvplan.report.wording.numbers import count, joined, probability, sentence
from npvplan.result import YearSpend

CONTINUED = "Continued from the first page"

# These limits keep the page to one sheet. What they leave out is under the heading above.
_MOST_STEPS = 5
_MOST_YEARS = 5
_MOST_POINTS = 3  # under one label
_MOST_LETTERS = 450  # in one list, whose first item is shown however long it is

Entry = tuple[Tag, str]


@dataclass(frozen=True)
class FirstPage:
    """The elements of the first page, and those for which it has no room."""

    context: ReportContext

    @property
    def elements(self) -> list[PageElement]:
        """What follows the headline."""
        context, story = self.context, self.context.story
        steps = LabelledList(_capped(self._steps, _MOST_STEPS))
        plan = [Subsection("What to do, and when", [steps]) if self._steps else None, self._costs()]
        return [
            CardRow(list(self._cards())),
            LabelledList([(Tag("Next step"), story.next_step)], "next"),
            SideBySide([Stack(plan), context.charts.get("bridge")]),
            LabelledList([entry for topic in self._topics for entry in _under_one_label(_capped(topic))]),
            Paragraph(story.scope, "note"),
        ]

    @property
    def continued(self) -> list[PageElement]:
        """The steps, the years and the points that were left off."""
        entries = self._steps[_room_for(self._steps, _MOST_STEPS) :]
        entries += [entry for topic in self._topics for entry in _under_one_label(topic[_room_for(topic) :])]
        years = self._budgeted_years[_MOST_YEARS:]
        return [LabelledList(entries) if entries else None, self._years_table(years) if years else None]

    def _cards(self) -> Iterator[Card]:
        context, verdict = self.context, self.context.result.verdict
        yield self._gain_card()
        by_year = advised_spend(verdict, context.choice)
        yield Card(
            "To pay", context.cash(sum(by_year)) if any(by_year) else "Nothing", "for data and models, as billed"
        )
        spending = verdict.spending
        if spending and spending.against != context.baseline.id:
            _, bought = context.amounts.parts([spending.free_gain, spending.gain])
            label = f"The spending {'gains' if bought >= 0 else 'loses'}"
            yield Card(label, context.cash(abs(bought)), "beyond the free changes", "" if bought >= 0 else "warn")
        is_clear = verdict.call is Call.CLEAR
        if verdict.p_gain is None:
            yield Card("How sure", f"{verdict.call.capitalize()} call", "", "good" if is_clear else "warn")
        else:
            is_good = is_clear and spending is not None and spending.gain >= 0
            note = (
                "it is needed for your limits"
                if spending and spending.gain < 0
                else f"the advice is a {verdict.call} call"
            )
            yield Card("Chance the spending pays", probability(verdict.p_gain), note, "good" if is_good else "warn")

    def _gain_card(self) -> Card:
        context, verdict = self.context, self.context.result.verdict
        if self._carries_on:
            label = f"{'Profit' if context.amounts.in_profit else 'Cost'} over {context.duration}"
            return Card(label, context.amounts.npv(context.choice.npv_cost), "in today's money")
        advice = advised(verdict)
        tone: Tone = "warn" if advice.gain < 0 else "good" if advice.interval[0] > 0 else ""
        label = f"{'Gain' if advice.gain >= 0 else 'Loss'} over {context.duration}"
        return Card(label, context.about(abs(advice.gain)), "net, in today's money", tone)

    @property
    def _carries_on(self) -> bool:
        return self.context.choice is self.context.baseline and not self.context.result.verdict.roadmap

    @property
    def _steps(self) -> list[Entry]:
        """The dated steps. Carrying on with nothing to renew takes none."""
        steps = self.context.story.steps
        return [] if self._carries_on and len(steps) < 2 else [(Tag(when), text) for when, text in steps]

    @property
    def _budgeted_years(self) -> list[YearSpend]:
        """The years of the plan, if there is both a bill and a budget to set it against."""
        years = self.context.result.verdict.years
        return years if self.context.result.setting.budget and any(year.total for year in years) else []

    def _costs(self) -> Subsection:
        if not (years := self._budgeted_years):
            return Subsection("What it costs", [Paragraph(self.context.story.to_pay)])
        note = _more(len(years) - _MOST_YEARS) if years[_MOST_YEARS:] else ""
        return Subsection("What it costs", [self._years_table(years[:_MOST_YEARS], note)])

    def _years_table(self, years: list[YearSpend], note: str = "") -> HtmlTable:
        cash, rows = self.context.cash, []
        for year in years:
            is_over = year.budget is not None and year.total > year.budget and cash(year.total) != cash(year.budget)
            budget = "no limit" if year.budget in (None, float("inf")) else cash(year.budget or 0)
            tags = [Tag("over budget", "warn")] if is_over else []
            rows.append(TableRow(f"Year {year.year + 1}", [cash(year.total), budget], tags))
        return HtmlTable("", ["", "To pay", "Budget"], rows, note)

    @property
    def _topics(self) -> list[list[Entry]]:
        """The points below the figure, in lists that share a label."""
        story = self.context.story
        warnings = sum(finding.alarm for finding in self.context.result.audit)
        audit = f"The audit of the data has {count(warnings, 'warning')}, which you will find below."
        texts: dict[Tag, list[str | None]] = {
            Tag("In all"): [story.gain],
            Tag("The spending"): [story.spending],
            Tag("Prices"): [*story.prices],
            Tag("To try"): [*story.trials],
            Tag("Not buying"): [self._not_buying()],
            Tag("How sure"): [" ".join(filter(None, [story.confidence, story.lowest]))],
            Tag("What would change it"): [*story.would_change],
            Tag("Check first", "warn"): [audit if warnings else None],
        }
        return [[(tag, text) for text in some if text] for tag, some in texts.items()]

    def _not_buying(self) -> str | None:
        context = self.context
        others = [
            f"{context.names.vendor(name)} ({context.terms(name).status})"
            for name, vendor in context.vendors.items()
            if not vendor.is_in_plan(context.result.verdict) and name not in to_try(context.vendors)
        ]
        if len(others) > _MOST_POINTS + 1:
            others[_MOST_POINTS:] = [count(len(others) - _MOST_POINTS, "other")]
        return sentence(joined(others)) if others else None


def _room_for(entries: list[Entry], most: int = _MOST_POINTS) -> int:
    """Counts the entries of a list that the first page has room for."""
    totals = accumulate(len(text) for _, text in entries[:most])
    return max(sum(total <= _MOST_LETTERS for total in totals), 1)


def _capped(entries: list[Entry], most: int = _MOST_POINTS) -> list[Entry]:
    """Returns those entries, of which the last says where to find the rest."""
    room = _room_for(entries, most)
    if len(entries) <= room:
        return entries
    tag, text = entries[room - 1]
    return [*entries[: room - 1], (tag, f"{text} {_more(len(entries) - room)}")]


def _more(number: int) -> str:
    return f"(See below for {number} more.)"


def _under_one_label(entries: list[Entry]) -> list[Entry]:
    return [(Tag("") if place else tag, text) for place, (tag, text) in enumerate(entries)]
