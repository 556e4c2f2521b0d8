"""Fills in the brief for one negotiation, and the counter-offer that follows from it."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from npvplan.advice.columns import Replayer, column_values
from npvplan.advice.concessions import Trade, Trades, break_even_discount
from npvplan.advice.negotiation import Negotiator
from npvplan.advice.positions import Ground, Position, VendorStatus
from npvplan.advice.readings import OtherAnswer
from npvplan.advice.trials import TrialValue
from npvplan.advice.verdict import Call
from npvplan.audit.findings import FadingGain, Finding
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import Course, strategies_of
from npvplan.ledger.ledger import Ledger
from npvplan.report.wording import quotes
from npvplan.report.wording.brief import instead_of_an_offer
from npvplan.report.wording.findings import audit_entry
from npvplan.report.wording.numbers import count
from npvplan.report.wording.offer import start_of_contract
from npvplan.report.wording.readings import other_answer
from npvplan.report.wording.strategies import route_summary, summary
from npvplan.report.wording.trial_brief import trial_asks
from npvplan.report.wording.vendors import commitment, concession, current_contract
from npvplan.result import Brief, BuyingWay, Concession, CounterOffer, Setting, VendorAdvice, Verdict
from npvplan.roadmap.events import events_of
from npvplan.roadmap.routes import Route
from npvplan.scenario import Price, Scenario

_UNPRICED = (VendorStatus.NO_SIGNAL, VendorStatus.UNTESTED, VendorStatus.NEEDS_MODEL)


@dataclass(frozen=True, eq=False)
class Briefing:
    """The two papers of one negotiation. They share the opening and the asks, so that they cannot disagree."""

    negotiator: Negotiator
    trial: TrialValue | None  # what a longer trial is worth, if the vendor is in question in a close call
    scenario: Scenario
    setting: Setting
    verdict: Verdict

    @property
    def _position(self) -> Position:
        return self.negotiator.position

    @property
    def _is_priced(self) -> bool:
        """Whether the data shows what the vendor is worth. Otherwise any price would come from luck."""
        position = self._position
        return position.signs or not (position.status in _UNPRICED or position.ground is Ground.DELIVERS_AFTER_PLAN)

    @property
    def _trial_asks(self) -> list[str]:
        return trial_asks(self.trial, self.scenario.vendors[self._position.vendor].trial_price)

    @cached_property
    def _trades(self) -> Trades:
        return Trades(self.negotiator, makes_offer=self.negotiator.opening is not None)

    def brief(
        self, vendor: VendorAdvice, findings: Sequence[Finding], other_answers: Sequence[OtherAnswer], replay: Replayer
    ) -> Brief:
        """Returns the brief. `replay` makes the further fits that value the vendor's columns."""
        position, scenario, trades = self._position, self.scenario, self._trades
        name, deal, pricing, comparison = position.vendor, position.deal, position.pricing, position.comparison
        choice, quote, is_priced = comparison.choice, pricing.quote, self._is_priced
        gain, interval = comparison.gain(position.buyer, deal.alternative)
        findings = [finding for finding in findings if finding.vendors == (name,)]
        fades = any(isinstance(finding, FadingGain) for finding in findings)  # its advice is not to commit
        readings = (o for o in other_answers if name in (o.ambiguity.vendor, *o.strategy.vendors ^ choice.vendors))
        ways, makes_no_offer = self.negotiator.ways if is_priced else [], self.negotiator.opening is None
        return brief_in(self.setting, self.verdict)(
            name=name,
            vendor=vendor,
            best=self._in_words(position.buyer),
            gain=gain,
            interval=interval,
            alternative=self._in_words(deal.alternative),
            alternative_cost=comparison.npv(deal.alternative),
            break_even_discount=break_even_discount(deal),
            concessions=[_concession(concession(trade.key), trade) for trade in trades.wanted],
            columns=column_values(pricing, scenario, replay) if is_priced else [],
            findings=[audit_entry(finding, self.setting.names, comparison.grid) for finding in findings],
            current=current_contract(pricing, scenario),
            readings=[other_answer(other, comparison.ledger, choice, scenario) for other in readings],
            is_priced=is_priced,
            instead=instead_of_an_offer(position, self.trial, self.setting.names) if makes_no_offer else None,
            has_alternative=pricing.has_alternative,
            bill=comparison.ledger.horizon.schedule.present(position.bill.cash),
            worth=deal.worth,
            ways=[BuyingWay(way.up_to, self._in_words(way.course)) for way in ways],
            tiers=quotes.quoted_tiers(scenario, name),
            formula=quote.fee_formula.text if quote.fee_formula else None,
            fits_budget=comparison.affords(position.buyer),
            budget_sets_walk_away=is_priced and self.negotiator.break_even_past_budget is not None,
            keeps_included_units=self.negotiator.keeps_included_units,
            leaves_budget_aside=deal.is_sequence and comparison.budget is not None,
            doubt=" ".join(self.verdict.grounds) if self.verdict.call is Call.CLOSE else None,
            leaves_roadmap_aside=position.plan.advice != choice and not deal.is_sequence,
            to_give=[
                _concession(commitment(trade.key, trade.value, scenario), trade)
                for trade in ([] if fades else trades.to_give())
            ],
            target_saves=trades.target_saves,
            chips=list(map(concession, trades.chips)),
            trial_asks=self._trial_asks,
        )

    def counter_offer(self, date: datetime.date) -> CounterOffer:
        """Returns the counter-offer: the brief's opening, or the quote itself if the plan signs and has no opening."""
        position, item, opening, asks = self._position, self.negotiator.item, self.negotiator.opening, self._trades.keys
        name, pricing, quote = position.vendor, position.pricing, position.pricing.quote
        offer = item.at(opening) if opening is not None else quote if position.signs else None
        offered = None if offer is None else [float(f"{p:.12g}") for p in unit_prices(offer, quote, pricing.quoted)]
        longer = self.trial.best_option if self.trial else None
        return CounterOffer(
            name=name,
            currency=self.scenario.currency,
            unit=self.scenario.vendors[name].unit,
            quoted=unit_prices(quote, quote, pricing.quoted),
            offered=offered,
            asks=list(map(concession, asks)),
            is_renewal=pricing.is_incumbent,
            date=date,
            key=None if opening is None else item.key,
            opening=opening,
            terms=quotes.side_by_side(self.scenario, name, offer, asks),
            start=start_of_contract(position, self.scenario, self.setting.periods),
            trial_records=self.trial.best if self.trial else None,
            trial_asks=self._trial_asks,
            trial_lasts=count(longer.new_batches, self.scenario.data.period) if longer and longer.new_batches else None,
            is_open_to_a_trial=self.trial is None or self.trial.best is not None,
            record_nouns=(self.setting.names.record, self.setting.names.records),
        )

    def _in_words(self, course: Course) -> str:
        return in_words(course, self._position.comparison.ledger, self.scenario, self.setting.periods)


def brief_in(setting: Setting, verdict: Verdict) -> partial[Brief]:
    """Returns the maker of a plan's briefs, which gives each the plan's title, words and rounding."""
    return partial(
        Brief,
        title=setting.title,
        names=setting.names,
        currency=setting.currency,
        period=setting.period,
        in_profit=setting.in_profit,
        rounded_to=verdict.rounded_to,
    )


def in_words(course: Course, ledger: Ledger, scenario: Scenario, period_names: list[str]) -> str:
    """Says what following a strategy, or a sequence of them, means."""
    if len(taken := strategies_of(course)) == 1 or isinstance(course, Strategy):
        return summary(taken[0], ledger, scenario)
    account = ledger.account_of(course)
    events = events_of(ledger, Route(list(course), account, account, proven=False), scenario.is_projected)
    return route_summary(events, ledger.grid, scenario, period_names)


def unit_prices(price: Price, quote: Price, listed: float) -> list[float]:
    """Returns the unit price of each tier. Under a formula it is the mean fee, which is `listed` at the quote."""
    mean_fee = listed / quote.each if quote.fee_formula and quote.each else 1.0
    return [tier.each * mean_fee for tier in price.unit_tiers]


def _concession(name: str, trade: Trade) -> Concession:
    return Concession(name, trade.at_quote, trade.at_target, trade.in_unit)
