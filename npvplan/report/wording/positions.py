"""Says what to do about one vendor, and what is safe to pay or why nothing is."""

from dataclasses import dataclass

from npvplan.advice.limits import SCALE, QuoteItem
from npvplan.advice.negotiation import Negotiator
from npvplan.advice.positions import Ground, Position
from npvplan.evidence.paired import strategies_of
from npvplan.report.wording.numbers import at_most, count, joined
from npvplan.report.wording.prices import price, price_with_basis
from npvplan.report.wording.strategies import when
from npvplan.result import Negotiation
from npvplan.scenario import Scenario, feeds
from npvplan.scenario.names import Names

_NOTHING_TO_PRICE = {
    Ground.BEHIND_DECLINES: (
        "Untested, so keep it as it is. Its value lies in whom today's decision turns away, and those have no outcome. "
        "To test it, approve a random share of them."
    ),
    Ground.SMALL_TEST: "Untested, so keep it as it is. Its data covers too little to show what it is worth.",
    Ground.NOTHING_ELIGIBLE: "No option meets your limits, so it stays as it is, and there is no walk-away price.",
    Ground.RENEWAL_AFTER_PLAN: "Its contract runs to the end of the plan, so there is nothing to decide.",
}
_TO_SETTLE = {
    Ground.BEHIND_DECLINES: (
        "Let `data.weight` make those stand for them all. If no record was turned away, set "
        "`data.blank_outcomes: unknown`."
    ),
    Ground.SMALL_TEST: "If it was asked about every record, set `trial: all`.",
    Ground.RENEWAL_AFTER_PLAN: "Set a longer `horizon` to price the renewal.",
    Ground.DELIVERS_AFTER_PLAN: "Set a longer `horizon` to price it.",
    Ground.NEEDS_BOOSTING: "Add a model with `learner: boosting` to price the two together.",
}


@dataclass(frozen=True)
class PositionWords:
    """The sentences about one vendor."""

    negotiator: Negotiator
    terms: Negotiation
    scenario: Scenario
    period_names: list[str]

    @property
    def position(self) -> Position:
        """What the plan does about the vendor."""
        return self.negotiator.position

    @property
    def to_settle(self) -> str | None:
        """What the scenario's author could write in it, to get a better answer on this vendor."""
        scenario, ground = self.scenario, self.position.ground
        today = scenario.models[scenario.baseline_name]
        if ground is Ground.NO_SIGNAL and feeds.fixed_inputs(scenario, today) and not self._is_told_by_key:
            return (
                f"If today's {'score' if today.score else 'rule'} is already built on its data, say so with `current`."
            )
        return _TO_SETTLE.get(ground)

    @property
    def advice(self) -> str:
        """The status and its reason, followed by the limits if there are any. It names no key of the scenario."""
        if (fixed := _NOTHING_TO_PRICE.get(self.position.ground)) is not None:
            return fixed
        tried = (
            "The roadmap buys it for a while, for a gain too small to matter."
            if self.position.is_tried_by_roadmap
            else ""
        )
        return " ".join(filter(None, [self._status(), self._limits(), self._past_the_budget(), tried]))

    def _past_the_budget(self) -> str:
        if (unlimited := self.negotiator.break_even_past_budget) is None:
            return ""
        limit = price(unlimited, self.terms, self.scenario.currency, is_limit=True)
        return (
            f"The budget sets that limit. With more to spend it would break even at {limit}, and a dearer quote may "
            "still pay for a part of the plan."
        )

    def _status(self) -> str:
        position, pricing, scenario = self.position, self.position.pricing, self.scenario
        match position.ground:
            case Ground.RENEWED | Ground.CANCELLED:
                return self._renewal()
            case Ground.BOUGHT if self._is_past_the_limit:
                return "It gains at this quote only by the luck of a few look-ups, so get the price down first."
            case Ground.BOUGHT:
                return "Buy it, for the periods that the roadmap gives." if position.signs_by_roadmap else "Buy it."
            case Ground.SIGNED_LATER:
                date = when(position.signing_period, self.period_names)
                if position.plan.advice != position.comparison.choice:
                    return f"Buy it later, when the roadmap signs {date}."
                return f"It is not needed from the start. The roadmap signs {date}, for a gain too small to matter."
            case Ground.DELIVERS_AFTER_PLAN:
                wait = count(pricing.quote.lead_time, scenario.data.period)
                return f"It improves the predictions, but it delivers only after {wait}, when the plan has ended."
            case Ground.DOUBTED_TRIAL:
                return "Untested: this trial may not show what it is worth, as the verdict's reason says."
            case Ground.SMALL_TRIAL:
                return "Untested: it shows no clear signal, but the trial is too small to rule out a gain that matters."
            case Ground.NEEDS_BOOSTING:
                return "It needs a better model: yours find no signal in it, but gradient boosting does."
            case Ground.NO_SIGNAL:
                return self._no_signal()
            case Ground.OVER_BUDGET:
                return "It would pay at this quote, but it does not fit the budget."
            case Ground.UNDER_FLOORS:
                return "It improves the predictions, but no strategy with it meets your floors."
            case Ground.OTHERS_DO_BETTER:
                return self._redundant()
            case Ground.SAVES_NOTHING:
                return "It improves the predictions, but no way of using it gains, even if the data is free."
        return self._too_dear()

    @property
    def _is_past_the_limit(self) -> bool:
        """Whether the quote is above the walk-away price. Near it, a targeted gain comes and goes with the price."""
        stop, position = self.terms.walk_away, self.position
        is_targeted = position.deal.is_targeted_by(position.buyer) and not self.negotiator.keeps_included_units
        return stop is not None and self.terms.quote > stop * (1 + 1e-6) and is_targeted

    @property
    def _is_told_by_key(self) -> bool:
        """Whether the vendor had to beat our own past outcomes for its key."""
        grid = self.position.comparison.grid
        return self.position.vendor in grid.recurring and bool(grid.key_names)

    def _no_signal(self) -> str:
        text = "No evidence of value: it does not improve the predictions by more than luck explains"
        keys = joined(self.position.comparison.grid.key_names)
        return (
            f"{text}, once the model has your own past outcomes for each {keys}."
            if self._is_told_by_key
            else f"{text}."
        )

    def _redundant(self) -> str:
        position = self.position
        others = position.comparison.pays_for(position.plan.advice)[0] - {position.vendor}
        used = sorted(map(Names.of(self.scenario).vendor, others))
        if not used:
            return "It would pay, but the roadmap does better without it."
        if self.terms.walk_away is not None and self.terms.quote <= self.terms.walk_away:
            return f"It has value, but it is not shown to be better than keeping {joined(used)}."
        return f"It has value alone, but beside {joined(used)} it does not add enough to pay."

    def _too_dear(self) -> str:
        if self.terms.walk_away is not None:
            return "It has value, but it is too dear at this quote."
        worth = at_most(self.position.deal.worth, self.scenario.currency)
        return f"It has value, but less than its fees, and no one cut would be enough. It is worth {worth} in all."

    def _renewal(self) -> str:
        position, pricing = self.position, self.position.pricing
        ends = " when the contract ends" if position.comparison.ledger.ends_in(position.vendor) else ""
        if position.plan.advice != position.comparison.choice:
            if position.ground is Ground.CANCELLED:
                return f"Cancel{ends}, as the roadmap says."
            if position.vendor not in strategies_of(position.plan.advice)[-1].vendors:
                return f"Renew{ends}, but only until the date on which the roadmap leaves it."
        if pricing.is_bridged:
            then = "buy only the look-ups that pay" if pricing.is_chosen else "cancel"
            return f"Renew for as short a term as you can, until the new model is ready, and then {then}."
        if position.ground is Ground.CANCELLED:
            return f"Cancel{ends}."
        if pricing.fixed.is_targeted_by(position.comparison.choice):
            return f"Renew{ends}, but only for the look-ups that pay."
        if pricing.is_sole_option or position.deal.is_proven(position.comparison):
            return f"Renew{ends}."
        return f"Renew{ends}, for as short a term as you can: the evidence is too thin to cancel on."

    def _limits(self) -> str:
        position, terms, currency = self.position, self.terms, self.scenario.currency
        if position.pricing.is_sole_option:
            return f"Only options with this vendor meet your limits, so there is no walk-away price{self._quote(True)}."
        included = self._included_units()
        if terms.walk_away is None:
            return included or ""
        if terms.safe is None:
            stop = price_with_basis(terms.walk_away, terms, currency, is_limit=True)
            limits = f"it is expected to pay at up to {stop}, though that is not proven"
        else:
            safe = price_with_basis(terms.safe, terms, currency, is_limit=True)
            stop = price(terms.walk_away, terms, currency, is_limit=True)
            then = "use only the included units" if self.negotiator.keeps_included_units else "walk away"
            limits = f"it is safe to pay up to {safe}{self._how(terms.safe)}, and you should {then} above {stop}"
        lead = "For any further unit, " if included else self._assuming
        limits = f"{lead}{limits}" if lead else limits[0].upper() + limits[1:]
        return " ".join(filter(None, [included, f"{limits}{self._quote(False)}."]))

    def _included_units(self) -> str | None:
        """Says so if the plan buys from the vendor, and pays for no unit or hardly any."""
        position, pricing = self.position, self.position.pricing
        if not position.signs or not pricing.quote.included or QuoteItem(pricing.quote, self.terms.key).is_fee:
            return None
        if not position.deal.pays_for_units(position.comparison, position.buyer):
            return "The included units cover all that the plan buys, so the unit price does not matter."
        return "The included units cover nearly all of the volume." if pricing.units_are_included else None

    def _how(self, value: float) -> str:
        deal = self.position.deal
        best = deal.best_at(deal.at(QuoteItem(deal.quote, self.terms.key), value))
        return " (at that price, only where it pays)" if best and deal.is_targeted_by(best) else ""

    def _quote(self, with_basis: bool) -> str:
        spell = price_with_basis if with_basis else price
        return (
            ""
            if self.terms.key == SCALE
            else f"; the quote is {spell(self.terms.quote, self.terms, self.scenario.currency)}"
        )

    @property
    def _assuming(self) -> str:
        """Says what the limits assume, where that is not plain."""
        if self.position.ground is Ground.DOUBTED_TRIAL:
            return "Going by this trial alone, "
        if not self.position.signs_by_roadmap:
            return "For a purchase from the start, " if self.position.ground is Ground.SIGNED_LATER else ""
        return "On those dates, " if self.position.comparison.budget is None else "On those dates and budget aside, "
