"""The outline of the report: the summary on its first screen, and the list of chapters that follow it."""

from collections.abc import Iterator

from npvplan.advice.bridge import Spending
from npvplan.advice.verdict import Call
from npvplan.ledger.returns import IrrStatus
from npvplan.report.page import assumptions, finding_out, gain, groups, options, roadmap, sensitivity, vendors
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import Card, CardRow, Chapter, LabelledList, PageElement, Paragraph, Tag, Tone
from npvplan.report.wording import waterfall
from npvplan.report.wording.advice import advised, paid_back, roadmap_beats_choice, spend_by_year
from npvplan.report.wording.finding_out import HEADING as FINDING_OUT
from npvplan.report.wording.finding_out import to_try
from npvplan.report.wording.numbers import count, joined, probability, sentence
from npvplan.report.wording.ranges import by_swing, flips_of
from npvplan.report.wording.story import Story
from npvplan.report.wording.strategies import irr_text
from npvplan.result import Provenance

_MOST_NAMED = 4
_MOST_CARDS = 4  # in one row; with more, a long amount would break across lines


def chapters(context: ReportContext, provenance: Provenance) -> list[Chapter]:
    """Returns the report's chapters in reading order, leaving out any that is empty for this result."""
    candidates = [
        Chapter("gain", "Where the gain comes from", gain.gain_chapter(context)),
        Chapter("options", "The options compared", options.options_chapter(context)),
        Chapter("waterfall", waterfall.HEADING, options.waterfall_chapter(context)),
        Chapter("vendors", "What to pay each vendor", vendors.vendors_chapter(context)),
        Chapter("models", "The models", options.models_chapter(context)),
        Chapter("targeting", "Buying only where it pays", vendors.targeting_chapter(context)),
        Chapter("roadmap", "Roadmap and budget", roadmap.roadmap_chapter(context)),
        Chapter("sensitivity", "What would change the answer", sensitivity.sensitivity_chapter(context)),
        Chapter("find-out", FINDING_OUT, finding_out.finding_out_chapter(context)),
        Chapter("trade-off", "Misses and false alarms", groups.trade_off_chapter(context)),
        Chapter("groups", "Who bears the cost", groups.groups_chapter(context)),
        Chapter("audit", "Audit", assumptions.audit_chapter(context)),
        Chapter("assumptions", "Assumptions", assumptions.assumptions_chapter(context, provenance)),
    ]
    return [chapter for chapter in candidates if any(chapter.children)]


def summary(context: ReportContext, story: Story) -> list[PageElement]:
    """Returns the first screen: cards for the gain, the spend, the prices and how sure we are, then the key points."""
    verdict = context.result.verdict
    spending = _spending_cards(context, verdict.spending) if verdict.spending else [_bill_card(context)]
    prices = [_price_card(context, name) for name, vendor in context.vendors.items() if vendor.is_in_plan(verdict)]
    first, last = _gain_card(context), _confidence_card(context)
    is_one_row = len(spending) + len(prices) + 2 <= _MOST_CARDS
    rows = [[first, *spending, *prices, last]] if is_one_row else [[first, *spending, last], prices]
    return [
        *map(CardRow, rows),
        Paragraph(story.gain, "lead"),
        Paragraph(story.scope, "note"),
        LabelledList(list(_key_points(context, story))),
    ]


def _gain_card(context: ReportContext) -> Card:
    choice, verdict = context.choice, context.result.verdict
    if choice is context.baseline and not verdict.roadmap:
        return Card(f"Cost over {context.duration}", context.cash(choice.npv_cost), "of carrying on, in today's money")
    advice = advised(verdict)
    low, high = map(context.short, advice.interval)
    note = f"90% interval: {low} to {high}"
    if verdict.spending and 0 < verdict.spending.free_gain <= advice.gain:
        note += f"; {context.short(verdict.spending.free_gain)} of the gain is free"
    tone: Tone = "good" if advice.interval[0] > 0 else ""
    return Card(f"Gain over {context.duration}", context.cash(advice.gain), note, tone)


def _spending_cards(context: ReportContext, spending: Spending) -> list[Card]:
    """Gives what the advice pays beyond the best free option, and what that brings."""
    setting, already = context.result.setting, context.result.strategy(spending.against).cost.paid
    amount, note = context.cash(abs(spending.cost)), "in today's money, and counted in the gain"
    if spending.cost < 0:
        amount, note = f"{amount} less", f"than the {context.short(already)} for {spending.against}, {note}"
    elif already:
        note = f"on top of {context.short(already)} paid anyway, {note}"
    if spending.gain < 0:
        loses = Card("The spending loses", context.cash(-spending.gain), "but it is needed to meet your limits", "warn")
        return [Card("To pay", amount, note), loses]
    irr = irr_text(spending, setting.discount)
    returns = [paid_back(spending, setting), f"it {irr}" if spending.irr_status is IrrStatus.ALWAYS_GAINS else None]
    if spending.irr is not None:
        returns.append(f"IRR a year: {irr}")
    if spending.against == setting.baseline:  # nothing is free, so the first card holds what the spending gains
        return [Card("To pay", amount, "; ".join(filter(None, [note, *returns])))]
    net = "; ".join(filter(None, ["net of its cost", *returns]))
    return [Card("To pay", amount, note), Card("The spending gains", context.cash(spending.gain), net)]


def _bill_card(context: ReportContext) -> Card:
    """Gives what is paid where the advice pays for nothing new, or where the file is too old to tell."""
    if advice := context.result.verdict.roadmap:
        total = sum(advice.spend_by_year)
        note = f"{context.short(total)} in all for what you have, undiscounted" if total else "for data or models"
        return Card("To pay", "Nothing new", note)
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


def _price_card(context: ReportContext, name: str) -> Card:
    terms = context.terms(name)
    figures, quote = terms.figures, terms.price(terms.figures.quote)
    notes = [terms.basis] if terms.is_scale else [terms.basis, f"the quote is {quote}"]
    if figures.opening is not None:
        notes.append(f"open at {terms.price(figures.opening)}")
    if figures.safe is not None:
        return Card(f"Safe price for {name}", terms.limit(figures.safe), "; ".join(notes))
    if figures.walk_away is not None:
        return Card(f"Walk-away for {name}", terms.limit(figures.walk_away), "; ".join([*notes, "no price is safe"]))
    return Card(f"Quote for {name}", "As quoted" if terms.is_scale else quote, "" if terms.is_scale else terms.basis)


def _confidence_card(context: ReportContext) -> Card:
    verdict = context.result.verdict
    by = "much" if verdict.material is None else f"over {context.short(verdict.material)}"
    notes = [] if verdict.p_gain is None else [f"{probability(verdict.p_gain)} chance that the spending pays"]
    if verdict.call is Call.CLEAR:
        return Card("How sure", "Clear call", "; ".join([*notes, f"no rival is likely to be better by {by}"]), "good")
    if not context.choice.eligible and not verdict.roadmap:
        return Card("How sure", "Close call", "no option is eligible", "warn")
    if verdict.material is not None:
        notes.append(f"a difference matters from {context.short(verdict.material)}")
    return Card("How sure", "Close call", "; ".join(notes) or "the evidence does not settle it", "warn")


def _key_points(context: ReportContext, story: Story) -> Iterator[tuple[Tag, str]]:
    result, verdict = context.result, context.result.verdict
    if verdict.roadmap:
        yield Tag("Next step"), sentence(verdict.roadmap.next_step)
        yield Tag("By year"), spend_by_year(verdict.roadmap, context.currency)
    yield from _under(Tag("To try"), story.trials, "more vendor")
    yield from ((Tag("Price"), text) for text in story.prices)
    yield Tag("How sure"), " ".join(filter(None, [story.confidence, story.lowest]))
    yield from _under(Tag("Depends on", "warn"), list(_flips(context)), "more range")
    trying = to_try(context.vendors)
    unbought = {name: v for name, v in context.vendors.items() if not v.is_in_plan(verdict) and name not in trying}
    others = {name: f"{name}: {vendor.advice}" for name, vendor in unbought.items()}
    later = [others.pop(name) for name in list(others) if context.only_roadmap_signs(name)]
    if roadmap_beats_choice(result) and not verdict.roadmap:
        last, further = result.roadmap.steps[-1], context.cash(result.roadmap.gain_over_choice)
        reaches = f"The roadmap reaches {last.strategy} by {result.setting.periods[last.period]}"
        later.insert(0, f"{reaches}, and saves a further {further}.")
    yield from _under(Tag("Later"), later, "more vendor")
    yield from _under(Tag("Not buying"), list(others.values()), "more vendor")
    if alarms := [finding for finding in result.audit if finding.alarm]:
        subjects = list(dict.fromkeys(finding.subject for finding in alarms))
        yield (
            Tag("Check first", "warn"),
            f"The audit has {count(len(alarms), 'warning')}, about {_first_few(subjects)}.",
        )


def _flips(context: ReportContext) -> Iterator[str]:
    """Gives a sentence for each range that changes the choice, with every flip and what it leads to."""
    for bound in by_swing(context.result.bounds):
        if flips := [
            f"{flip.point} ({'back to' if flip.choice == context.choice.id else 'to'} {flip.choice})"
            for flip in flips_of(bound, context.result.setting)
        ]:
            yield f"The {context.choice_label} changes if {bound.key} is {joined(flips, 'or')}."


def _under(tag: Tag, texts: list[str], noun: str) -> Iterator[tuple[Tag, str]]:
    """Lists the first few texts under one label, and counts the rest."""
    if len(texts) > _MOST_NAMED:
        texts = [*texts[:_MOST_NAMED], f"See below for {count(len(texts) - _MOST_NAMED, noun)}."]
    return ((Tag("") if index else tag, text) for index, text in enumerate(texts))


def _first_few(parts: list[str]) -> str:
    """Joins the first few parts into a phrase, which ends in "others" if some are left out."""
    if len(parts) > _MOST_NAMED:
        parts = [*parts[:_MOST_NAMED], "others"]
    return joined(parts)
