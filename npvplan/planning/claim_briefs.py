"""Fills in the brief and the counter-offer for a vendor of which we have only a claim."""

import datetime
from dataclasses import dataclass

from npvplan.advice.claims import Claim
from npvplan.advice.concessions import asks
from npvplan.advice.trials import TrialValue
from npvplan.planning.briefs import brief_in, in_words, unit_prices
from npvplan.report.wording import quotes
from npvplan.report.wording.strategies import summary
from npvplan.report.wording.trial_brief import FREE_TRIAL, instead_of_a_trial, trial_asks
from npvplan.report.wording.vendors import concession
from npvplan.result import Brief, CounterOffer, Setting, VendorAdvice, Verdict
from npvplan.scenario import Scenario


@dataclass(frozen=True, eq=False)
class ClaimBriefing:
    """The two papers of a negotiation over a first trial. They share its size and asks, so they cannot disagree."""

    claim: Claim
    trial: TrialValue
    vendor: VendorAdvice
    scenario: Scenario
    setting: Setting
    verdict: Verdict

    @property
    def _trial_asks(self) -> list[str]:
        return trial_asks(self.trial, self.claim.pricing.vendor.trial_price)

    def brief(self) -> Brief:
        """Returns the brief. It makes no fit, since there is no data."""
        pricing, value, scenario = self.claim.pricing, self.claim.value, self.scenario
        ledger, formula = pricing.comparison.ledger, pricing.vendor.price.fee_formula
        return brief_in(self.setting, self.verdict)(
            name=pricing.name,
            vendor=self.vendor,
            best=summary(pricing.base.strategy, ledger, scenario),
            gain=value.gain.likely,
            interval=(value.gain.low, value.gain.high),
            alternative=in_words(pricing.alternative, ledger, scenario, self.setting.periods),
            alternative_cost=pricing.comparison.npv(pricing.alternative),
            break_even_discount=None,
            concessions=[],
            columns=[],
            findings=[],
            is_priced=False,
            instead=None if self.trial.best else instead_of_a_trial(value, self.trial, scenario.currency),
            bill=self.vendor.bill,
            worth=self.vendor.worth,
            tiers=quotes.quoted_tiers(scenario, pricing.name),
            formula=formula.text if formula else None,
            fits_budget=value.fits_budget,
            trial_asks=self._trial_asks,
        )

    def counter_offer(self, date: datetime.date) -> CounterOffer:
        """Returns the counter-offer, which names no price. It proposes the trial, or else asks for a revised quote."""
        name, terms = self.claim.pricing.name, self.claim.pricing.vendor
        keys = [] if self.trial.best else asks(terms.price, self.claim.claims.match, None)
        free = [FREE_TRIAL] if not self.trial.best and terms.trial_price.of(1) else []
        return CounterOffer(
            name=name,
            currency=self.scenario.currency,
            unit=terms.unit,
            quoted=unit_prices(terms.price, terms.price, self.vendor.quoted),
            offered=None,
            asks=[*map(concession, keys), *free],
            date=date,
            terms=[*quotes.side_by_side(self.scenario, name, None, keys), *quotes.trial_prices(self.scenario, name)],
            trial_records=self.trial.best,
            trial_asks=self._trial_asks,
            is_first_trial=True,
            is_open_to_a_trial=self.trial.best is not None,
            record_nouns=(self.setting.names.record, self.setting.names.records),
        )
