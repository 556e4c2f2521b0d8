"""The first screen: the gain, the price, how sure we are, and what else a director should know."""

from collections.abc import Iterator

from npvplan.advice.result import VendorAdvice
from npvplan.report.figures.sensitivity import by_swing, flip_point
from npvplan.report.page.blocks import Block, Card, Cards, Items, Tag, Text, Tone
from npvplan.report.page.material import Material
from npvplan.report.page.roadmap import turns
from npvplan.report.page.vendors import safe_basis
from npvplan.report.story import Story
from npvplan.words import count, joined

_MOST_NAMED = 4


def opening(view: Material, story: Story) -> list[Block]:
    prices = [_price(view, name, vendor) for name, vendor in view.result.vendors.items() if vendor.chosen]
    return [
        Cards([_gain(view), _spend(view), *prices, _sureness(view)]),
        Text(story.gain, "lead"),
        Items(list(_points(view, story))),
    ]


def _gain(view: Material) -> Card:
    choice = view.choice
    if choice is view.baseline:
        return Card(f"Cost over {view.span}", view.cash(choice.npv_cost), "of carrying on, in today's money")
    low, high = map(view.short, choice.interval)
    tone: Tone = "good" if choice.interval[0] > 0 else ""
    return Card(f"Gain over {view.span}", view.cash(choice.gain), f"90% interval: {low} to {high}", tone)


def _spend(view: Material) -> Card:
    cost = view.choice.cost
    parts = [(size, what) for size, what in ((cost.data, "data"), (cost.model, "the model")) if size]
    if not parts:
        return Card("To pay", "Nothing", "for data or models")
    named = joined(f"{view.short(size)} for {what}" for size, what in parts) if parts[1:] else f"for {parts[0][1]}"
    counted = "the cost" if view.choice is view.baseline else "the gain"
    return Card("To pay", view.cash(cost.paid), f"{named}, already counted in {counted}")


def _price(view: Material, name: str, vendor: VendorAdvice) -> Card:
    quote = f"the quote is {view.cash(vendor.quoted)}"
    if vendor.safe_price is None:
        return Card(f"Price for {name}", "As quoted", f"{quote} a {vendor.unit}")
    return Card(f"Safe price for {name}", view.limit(vendor.safe_price), f"{safe_basis(vendor)}; {quote}")


def _sureness(view: Material) -> Card:
    if view.result.verdict.call == "clear":
        return Card("How sure", "Clear call", "no rival is likely to save much more", "good")
    note = "the evidence does not settle it" if view.choice.eligible else "no option is eligible"
    return Card("How sure", "Close call", note, "warn")


def _points(view: Material, story: Story) -> Iterator[tuple[Tag, str]]:
    result = view.result
    yield from ((Tag("Price"), text) for text in story.prices)
    yield Tag("How sure"), " ".join(filter(None, [story.sureness, story.lowest]))
    if flips := [f"{b.key} is {point}" for b in by_swing(result) if (point := flip_point(b, view.currency))]:
        yield Tag("Depends on", "warn"), f"Within your own ranges, the choice changes if {_some(flips, 'or')}."
    passed = [f"{name}: {vendor.advice}" for name, vendor in view.vendors.items() if not vendor.chosen]
    more = [f"See below for {count(len(passed) - _MOST_NAMED, 'more vendor')}."] * (len(passed) > _MOST_NAMED)
    yield from (
        (Tag("" if place else "Not buying now"), text) for place, text in enumerate(passed[:_MOST_NAMED] + more)
    )
    if turns(result):
        last = result.roadmap.steps[-1]
        yield (
            Tag("Later"),
            f"The roadmap reaches {last.strategy} by {result.setting.periods[last.period]}, "
            f"and saves a further {view.cash(result.roadmap.gain_over_choice)}.",
        )
    if alarms := [finding for finding in result.audit if finding.alarm]:
        subjects = list(dict.fromkeys(finding.subject for finding in alarms))
        yield Tag("Check first", "warn"), f"The audit has {count(len(alarms), 'warning')}, about {_some(subjects)}."


def _some(parts: list[str], word: str = "and") -> str:
    return joined(parts[:_MOST_NAMED] + ["others"] * (len(parts) > _MOST_NAMED), word)
