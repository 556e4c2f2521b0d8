"""Words the negotiation brief, which is for our eyes only."""

from collections.abc import Iterator
from dataclasses import dataclass

from npvplan.advice.limits import SCALE
from npvplan.advice.positions import Ground, Position
from npvplan.advice.trials import TrialValue
from npvplan.report.wording import trial_brief
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.numbers import as_typed, at_most, capital, figure, joined, money, percent, sentence
from npvplan.report.wording.prices import basis, price
from npvplan.report.wording.quotes import share_of_formula
from npvplan.report.wording.sections import Section
from npvplan.report.wording.trials import NO_LONGER_TRIAL
from npvplan.result import Brief, Concession, Negotiation
from npvplan.scenario.names import Names

_PRIVATE = "This brief holds your limits: keep it from the vendor. `--for-vendor` writes a page to send."
_EXTEND = "Ask to extend the contract briefly on its current terms, and use the time to test it on a random sample."
_INSTEAD = {  # in these, {records} stands for the user's word
    Ground.BEHIND_DECLINES: _EXTEND,
    Ground.SMALL_TEST: _EXTEND,
    Ground.RENEWAL_AFTER_PLAN: "Make no offer until you have priced the renewal.",
    Ground.NOTHING_ELIGIBLE: "Make no offer until some option meets your limits.",
    Ground.DOUBTED_TRIAL: (
        "Name no price yet. Settle the doubt about the trial, and if you cannot, ask for a new free one on a random "
        "sample of your {records}, with the values as they stood on each date."
    ),
    Ground.SMALL_TRIAL: "Name no price yet. Ask for a larger free trial, on a random sample of your {records}.",
    Ground.NEEDS_BOOSTING: (
        "Name no price yet. Ask the vendor to hold the quote, and to let you keep the trial data while you try a "
        "better model on it."
    ),
    Ground.NO_SIGNAL: (
        "Name no price: no discount makes this data worth buying. If the vendor has other data, or can match more of "
        "your {records}, ask for a larger free trial with that."
    ),
    Ground.DELIVERS_AFTER_PLAN: "Ask for an earlier delivery before you discuss the price.",
    Ground.OVER_BUDGET: "Make no offer until the budget allows it, or ask for a new quote that fits the budget.",
    Ground.UNDER_FLOORS: "Make no offer, since a lower price would not help it to meet your floors.",
}
_WITHOUT_A_TRIAL = {
    Ground.SMALL_TRIAL: f"Name no price. {NO_LONGER_TRIAL}, and the evidence so far does not support buying.",
    Ground.NO_SIGNAL: f"Name no price: no discount makes this data worth buying. {NO_LONGER_TRIAL}.",
    Ground.DOUBTED_TRIAL: f"Name no price until you have settled the doubt about the trial. {NO_LONGER_TRIAL}.",
}
_AFTER_THE_TRIAL = "Name no price until you have the result of the longer trial."
_WITH_A_TRIAL = {
    Ground.SMALL_TRIAL: _AFTER_THE_TRIAL,
    Ground.NO_SIGNAL: _AFTER_THE_TRIAL,
    Ground.DOUBTED_TRIAL: f"{_AFTER_THE_TRIAL} Settle the doubt about the first one before you send more {{records}}.",
}


def instead_of_an_offer(position: Position, trial: TrialValue | None, names: Names) -> str:
    """Says what to do where there is no figure to open with. Where a longer trial was valued, that has the say."""
    if position.signs:
        return "There is no price to bargain down, so the counter-offer repeats the quote."
    by_ground = _INSTEAD if trial is None else _INSTEAD | (_WITH_A_TRIAL if trial.best else _WITHOUT_A_TRIAL)
    if position.ground in by_ground:
        return by_ground[position.ground].format(records=names.records)
    if not position.deal.worth:
        return "Make no offer: as things stand, you would not gain even if the data were free."
    return "Make no offer on this quote, since no credible cut in one figure would be enough. Ask for a new one."


def brief_sections(brief: Brief) -> list[Section]:
    """Words the brief."""
    assert brief.vendor.negotiation is not None
    return list(_BriefWords(brief, brief.vendor.negotiation).sections())


@dataclass(frozen=True)
class _Mark:
    """One of the figures of a negotiation."""

    name: str
    meaning: str
    value: float
    is_limit: bool = False


@dataclass(frozen=True)
class _BriefWords:
    """The sections of one brief."""

    brief: Brief
    terms: Negotiation

    def sections(self) -> Iterator[Section]:
        """Yields the sections that this vendor's status calls for."""
        brief = self.brief
        lead = [brief.vendor.advice, *filter(None, [brief.current]), *brief.readings, _PRIVATE]
        link = "with" if brief.shown_as == brief.name else "over"  # a label may name the data, and not its seller
        yield Section(f"Negotiating {link} {brief.shown_as}", lead)
        if not brief.vendor.is_claimed:
            yield from trial_brief.longer_trial_sections(brief)
        if brief.instead:
            yield Section("What to do instead of an offer", [brief.instead])
        if brief.vendor.is_claimed:
            yield from trial_brief.first_trial_sections(brief)
        yield from trial_brief.claim_sections(brief)
        if brief.is_priced:
            yield from self._figures()
            yield from self._ways()
            yield self._alternative()
            if brief.doubt:
                yield Section("Why the call is close", [brief.doubt])
        if brief.is_priced or brief.vendor.is_kept_untested:
            yield from self._trades()
        yield from self._columns()
        if brief.findings:
            yield Section("Raise these", [finding.message for finding in brief.findings])

    @property
    def _amounts(self) -> Amounts:
        return trial_brief.amounts_of(self.brief)

    def _cash(self, amount: float) -> str:
        return self._amounts.exact(amount)

    def _price(self, value: float, is_limit: bool = False) -> str:
        return price(value, self.terms, self.brief.currency, is_limit)

    def _marks(self) -> list[_Mark]:
        terms = self.terms
        past = "no way of buying that pays fits the budget" if self.brief.budget_sets_walk_away else "buying loses"
        past = "use only the included units" if self.brief.keeps_included_units else past
        marks = (
            ("Open", "the counter-offer, which leaves room to come up", terms.opening, False),
            ("Aim", "a good result, halfway to the most that you should accept", terms.target, False),
            ("Safe", "up to here, the gain is 95% sure", terms.safe, True),
            ("Walk away", f"above this, {past}", terms.walk_away, True),
            ("Quote", "what the vendor asks", terms.quote, False),
        )
        return [_Mark(name, meaning, value, is_limit) for name, meaning, value, is_limit in marks if value is not None]

    def _figures(self) -> Iterator[Section]:
        brief, terms, marks = self.brief, self.terms, self._marks()
        if terms.opening is None and not terms.walk_away:
            return
        text = [
            "Each figure assumes that the other terms stay as quoted, and takes your ranges at their likely values."
        ]
        if terms.walk_away is None:
            text.append("There is no walk-away price, so the quote is the most that you will pay.")
        elif terms.safe is None:
            text.append("The gain is not proven at any price, so stay well under the walk-away price.")
        elif terms.quote <= terms.safe:
            accept = "." if brief.doubt else ", so you can accept it if the vendor will not move."
            text.append(f"On those figures, the quote is already safe{accept}")
        elif terms.quote <= terms.walk_away:
            text.append("The quote is between your limits: it pays on average, but that is not proven.")
        if brief.target_saves == 0 and brief.concessions:
            text.append(
                "At the planned volume, the price to aim for saves nothing by itself, since other terms set the bill. "
                f"Press first for this: {brief.concessions[0].name}."
            )
        if brief.budget_sets_walk_away:
            text.append("It is the budget that sets the walk-away price. With more to spend, you could go higher.")
        if brief.leaves_budget_aside:
            text.append("The limits leave the budget aside. Above the quote, it may allow only a shorter contract.")
        if brief.doubt:
            text.append("The verdict is a close call, for the reasons below.")
        rows = [[f"{mark.name}: {mark.meaning}", self._price(mark.value, mark.is_limit)] for mark in marks]
        yield Section("Where to open, aim and stop", text, ["Figure", basis(terms)], rows)
        if terms.key != SCALE:
            return
        if brief.formula:
            rows = [[m.name, share_of_formula(self._price(m.value, m.is_limit), brief.formula)] for m in marks]
            yield Section("The fee at each figure", [], ["Figure", f"a {brief.vendor.unit}"], rows)
        else:
            rows = [[capital(tier.volume), *(self._tier(tier.each, m) for m in marks)] for tier in brief.tiers]
            headers = [f"A {brief.vendor.unit}", *(mark.name.lower() for mark in marks)]
            yield Section("The tiers at each figure", [], headers, rows)

    def _tier(self, each: float, mark: _Mark) -> str:
        is_exact = mark.value in (self.terms.quote, self.terms.opening)
        spell = at_most if mark.is_limit else as_typed if is_exact else money
        return spell(each * mark.value, self.brief.currency)

    def _ways(self) -> Iterator[Section]:
        ways = self.brief.ways if self.terms.walk_away else []
        if len(ways) > 1:
            text = ["The best way to buy changes with the price, and each limit assumes the best way at that price."]
            text += [f"Up to {self._price(way.up_to, True)} {basis(self.terms)}: {way.summary}." for way in ways]
            yield Section("How to buy at each price", text)
        elif ways:
            text = [f"The limits assume the best way to buy, which is the same at any price: {ways[0].summary}."]
            yield Section("How to buy", text)

    def _alternative(self) -> Section:
        brief = self.brief
        is_said = self.terms.walk_away and [way.summary for way in brief.ways] == [brief.best]
        use = "At the quote, the" if is_said else f"Its best use at the quote: {brief.best}. The"
        bill = f"{use} bill is {self._cash(brief.bill or 0.0)} in today's money"
        bill += "." if brief.fits_budget else ", and that way of buying does not fit the budget."
        if not brief.has_alternative:
            none = f"There is none: no option without {brief.shown_as} meets your limits, so no gain can be measured."
            return Section("Your alternative", [none, bill])
        gain, interval = self._amounts.about(brief.gain), self._amounts.interval(brief.interval)
        text = [
            trial_brief.alternative(brief),
            f"{bill} The gain over the alternative is {gain} (90% interval: {interval}).",
            *self._worth(),
        ]
        if brief.leaves_roadmap_aside:
            text.append("These figures compare strategies that are kept throughout. The verdict advises the roadmap.")
        return Section("Your alternative", text)

    def _worth(self) -> Iterator[str]:
        brief = self.brief
        if not brief.worth:
            return
        yield f"The most to pay in all, fees included, is {at_most(brief.worth, brief.currency)} in today's money."
        if brief.break_even_discount:
            yield f"Taking {percent(brief.break_even_discount)} off every price and fee would also break even."

    def _trades(self) -> Iterator[Section]:
        brief = self.brief
        if not (brief.concessions or brief.chips or brief.to_give):
            return
        at = "the quote" if brief.instead else "the price to aim for"
        valued = f"Each is valued alone, at {at} and the same volume, in today's money."
        text = [valued] if brief.concessions or brief.to_give else []
        text += map(self._ask, brief.concessions)
        if brief.chips:
            text.append(
                f"Bargaining chips: {joined(brief.chips)}. The counter-offer asks, but on these figures you would "
                "save nothing, so give way in return for something else."
            )
        text += map(self._give, brief.to_give)
        if brief.to_give:
            text.append("A commitment costs more than this if your volume falls, or if the data stops working.")
        yield Section("What to trade for what", text)

    def _in_unit(self, move: float) -> str:
        if self.terms.key == SCALE:
            return f"{figure(100 * move)}% {basis(self.terms)}"
        return f"{self._cash(move)} {basis(self.terms)}"

    def _ask(self, ask: Concession) -> str:
        amount = self._cash(ask.worth if ask.at_target is None else ask.at_target)
        worth = f"if they agree to {ask.name}, that is worth {amount}"
        if not ask.in_unit:
            return sentence(worth)
        return sentence(f"{worth}, or {self._in_unit(ask.in_unit)}: pay up to that much more for it")

    def _give(self, gift: Concession) -> str:
        if (cost := -(gift.at_target or 0.0)) <= 0:
            return f"You could give {gift.name}, which costs nothing if the plan holds."
        back = f": ask for at least {self._in_unit(-gift.in_unit)} off in return" if gift.in_unit else ""
        return f"You could give {gift.name}, which costs {self._cash(cost)}{back}."

    def _columns(self) -> Iterator[Section]:
        amounts, columns = self._amounts, self.brief.columns
        if not columns:
            return
        rows = [
            [c.column, amounts.about(c.alone), amounts.interval(c.interval), amounts.about(c.needed)] for c in columns
        ]
        proven = [column.column for column in columns if column.interval[0] > 0]
        verb, what = ("raise", "the profit") if amounts.in_profit else ("cut", "the cost of mistakes")
        text = (
            f"Alone, {joined(proven)} clearly {verb}{'' if proven[1:] else 's'} {what}."
            if proven
            else f"No column clearly {verb}s {what} alone."
        )
        headers = ["Column", f"{'earns' if amounts.in_profit else 'saves'} alone", "90% interval", "lost without it"]
        yield Section("Which columns carry the value", [text], headers, rows)
