"""The outline of the report: the summary on its first screen, and the list of chapters that follow it."""

from collections.abc import Iterator

from npvplan.advice.verdict import Call
from npvplan.report.figures.sensitivity import by_swing, flip_point
from npvplan.report.page import assumptions, groups, options, roadmap, sensitivity, vendors
from npvplan.report.page.context import ReportContext, roadmap_beats_choice, safe_price_basis
from npvplan.report.page.elements import Card, CardRow, Chapter, LabelledList, PageElement, Paragraph, Tag, Tone
from npvplan.report.wording.numbers import count, joined
from npvplan.report.wording.story import Story
from npvplan.result import Provenance, VendorAdvice

_MOST_NAMED = 4


def chapters(context: ReportContext, provenance: Provenance) -> list[Chapter]:
    """Returns the report's chapters in reading order, leaving out any that is empty for this result."""
    candidates = [
        Chapter("options", "The options compared", options.options_chapter(context)),
        Chapter("vendors", "What to pay each vendor", vendors.vendors_chapter(context)),
        Chapter("models", "The models", options.models_chapter(context)),
        Chapter("targeting", "Buying only where it pays", vendors.targeting_chapter(context)),
        Chapter("roadmap", "Roadmap and budget", roadmap.roadmap_chapter(context)),
        Chapter("sensitivity", "What would change the answer", sensitivity.sensitivity_chapter(context)),
        Chapter("trade-off", "Misses and false alarms", groups.trade_off_chapter(context)),
        Chapter("groups", "Who bears the cost", groups.groups_chapter(context)),
        Chapter("audit", "Audit", assumptions.audit_chapter(context)),
        Chapter("assumptions", "Assumptions", assumptions.assumptions_chapter(context, provenance)),
    ]
    return [chapter for chapter in candidates if any(chapter.children)]


def summary(context: ReportContext, story: Story) -> list[PageElement]:
    """Returns the first screen: cards for the gain, the spend, the prices and how sure we are, then the key points."""
    prices = [_price_card(context, name, vendor) for name, vendor in context.result.vendors.items() if vendor.chosen]
    return [
        CardRow([_gain_card(context), _spend_card(context), *prices, _confidence_card(context)]),
        Paragraph(story.gain, "lead"),
        Paragraph(story.scope, "note"),
        LabelledList(list(_key_points(context, story))),
    ]


def _gain_card(context: ReportContext) -> Card:
    choice = context.choice
    if choice is context.baseline:
        return Card(f"Cost over {context.duration}", context.cash(choice.npv_cost), "of carrying on, in today's money")
    low, high = map(context.short, choice.interval)
    tone: Tone = "good" if choice.interval[0] > 0 else ""
    return Card(f"Gain over {context.duration}", context.cash(choice.gain), f"90% interval: {low} to {high}", tone)


def _spend_card(context: ReportContext) -> Card:
    cost = context.choice.cost
    parts = [(amount, what) for amount, what in ((cost.data, "data"), (cost.model, "the model")) if amount]
    if not parts:
        return Card("To pay", "Nothing", "for data or models")
    breakdown = (
        joined(f"{context.short(amount)} for {what}" for amount, what in parts) if parts[1:] else f"for {parts[0][1]}"
    )
    counted = "the cost" if context.choice is context.baseline else "the gain"
    today = context.baseline.cost.paid if context.baseline.bought and context.choice is not context.baseline else 0
    against = f"; carrying on would take {context.short(today)}" if today else ""
    return Card("To pay", context.cash(cost.paid), f"{breakdown}, already counted in {counted}{against}")


def _price_card(context: ReportContext, name: str, vendor: VendorAdvice) -> Card:
    quote = f"the quote is {context.cash(vendor.quoted)}"
    if vendor.safe_price is None:
        return Card(f"Price for {name}", vendors.price_without_a_limit(vendor), f"{quote} a {vendor.unit}")
    return Card(f"Safe price for {name}", context.limit(vendor.safe_price), f"{safe_price_basis(vendor)}; {quote}")


def _confidence_card(context: ReportContext) -> Card:
    if context.result.verdict.call is Call.CLEAR:
        return Card("How sure", "Clear call", "no rival is likely to save much more", "good")
    note = "the evidence does not settle it" if context.choice.eligible else "no option is eligible"
    return Card("How sure", "Close call", note, "warn")


def _key_points(context: ReportContext, story: Story) -> Iterator[tuple[Tag, str]]:
    result = context.result
    yield from ((Tag("Price"), text) for text in story.prices)
    yield Tag("How sure"), " ".join(filter(None, [story.confidence, story.lowest]))
    if flips := [
        f"{bound.key} is {point}" for bound in by_swing(result) if (point := flip_point(bound, context.currency))
    ]:
        yield Tag("Depends on", "warn"), f"Within your own ranges, the choice changes if {_first_few(flips, 'or')}."
    declined = [f"{name}: {vendor.advice}" for name, vendor in context.vendors.items() if not vendor.chosen]
    if len(declined) > _MOST_NAMED:
        declined = [*declined[:_MOST_NAMED], f"See below for {count(len(declined) - _MOST_NAMED, 'more vendor')}."]
    for index, text in enumerate(declined):
        yield Tag("Not buying now" if index == 0 else ""), text
    if roadmap_beats_choice(result):
        last = result.roadmap.steps[-1]
        yield (
            Tag("Later"),
            f"The roadmap reaches {last.strategy} by {result.setting.periods[last.period]}, "
            f"and saves a further {context.cash(result.roadmap.gain_over_choice)}.",
        )
    if alarms := [finding for finding in result.audit if finding.alarm]:
        subjects = list(dict.fromkeys(finding.subject for finding in alarms))
        yield (
            Tag("Check first", "warn"),
            f"The audit has {count(len(alarms), 'warning')}, about {_first_few(subjects)}.",
        )


def _first_few(parts: list[str], conjunction: str = "and") -> str:
    """Joins the first few parts into a phrase, which ends in "others" if some are left out."""
    if len(parts) > _MOST_NAMED:
        parts = [*parts[:_MOST_NAMED], "others"]
    return joined(parts, conjunction)
