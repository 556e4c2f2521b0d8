"""Works out each section of a plan's result, when it is first asked for."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from npvplan.advice import floors, groups, models, readings, sensitivity, verdict
from npvplan.advice.claims import Claim
from npvplan.advice.columns import Replayer
from npvplan.advice.comparison import Comparison
from npvplan.advice.first_trial import FirstTrial
from npvplan.advice.flow import WaterfallFlow, shown_flow
from npvplan.advice.impact import accuracies, impact
from npvplan.advice.longer_trial import longer_trials
from npvplan.advice.missed_signal import boosting_finds_signal
from npvplan.advice.negotiation import Negotiator
from npvplan.advice.positions import PlanOutline, Position
from npvplan.advice.prices import VendorPricing
from npvplan.advice.ranges import Ranges, unpriced_ranges
from npvplan.advice.targeting import targeting
from npvplan.advice.to_find_out import to_find_out
from npvplan.advice.trials import TrialValue
from npvplan.audit.findings import Finding
from npvplan.decision.strategies import Strategy
from npvplan.errors import UserError, suggest
from npvplan.evidence.paired import Course, strategies_of
from npvplan.ledger.backtest import Backtest
from npvplan.planning import entries, vendor_entries, verdict_entry
from npvplan.planning.briefs import Briefing
from npvplan.planning.claim_briefs import ClaimBriefing
from npvplan.planning.study import Study
from npvplan.report.wording.findings import audit_entry
from npvplan.result import (
    FORMAT,
    Brief,
    CostFactor,
    CounterOffer,
    Result,
    Roadmap,
    Setting,
    StrategyResult,
    VendorAdvice,
    Verdict,
)
from npvplan.roadmap import frontier
from npvplan.roadmap.routes import Route, Router
from npvplan.scenario import Scenario, Source

_MOST_MEASURED = 10  # strategies whose accuracy is worked out, besides those that the verdict names


@dataclass(frozen=True, eq=False)
class Advisor:
    """The sections of one plan's result. A caller that needs only some, such as the workshop, waits for no more."""

    source: Source
    scenario: Scenario
    backtest: Backtest
    by_cost_factor: Callable[[], Mapping[float | None, Backtest]]  # for the sweep; these may need fits of their own
    study: Study  # for the other readings of the inputs, the ends of the ranges, and any further fits

    @cached_property
    def comparison(self) -> Comparison:
        """The strategies at the scenario's own figures."""
        return Comparison.of(self.scenario, self.backtest)

    @cached_property
    def findings(self) -> list[Finding]:
        """What the audit found in the data and the gains."""
        return verdict.audit(self.comparison, self.scenario)

    @cached_property
    def other_answers(self) -> list[readings.OtherAnswer]:
        """The other readings of the inputs that would change the choice."""

        def reread(changes: Mapping[str, Any]) -> Comparison:
            scenario = self.source.changed(changes).scenario()
            return Comparison.of(scenario, self.study.read_as(scenario))

        return readings.other_answers(self.comparison, self.scenario, reread)

    @cached_property
    def setting(self) -> Setting:
        """What a reader needs to know of the scenario."""
        return entries.setting(self.comparison.ledger, self.scenario)

    @cached_property
    def ranges(self) -> Ranges:
        """The strategies at other values of the user's ranges."""
        return Ranges(self.comparison, self.source, partial(self.study.revalued, self.backtest))

    @cached_property
    def advice(self) -> Course:
        """The choice, or the roadmap's route where that is materially better."""
        return verdict.advised(self.comparison, tuple(self._route.steps))

    @cached_property
    def _judgement(self) -> verdict.Judgement:
        return verdict.judge(self.ranges, self.advice, self.findings, self.other_answers)

    @cached_property
    def verdict(self) -> Verdict:
        """The choice and the advice, and how sure they are."""
        _ = self.claims  # so that a claim which cannot be true is refused at once
        judgement, trials = self._judgement, self._longer_trials
        return verdict_entry.verdict(self.ranges, self.advice, judgement, trials, self.setting, self.router)

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """The claim of each vendor that has made one and is switched on."""
        claiming = ((name, terms) for name, terms in self.scenario.vendors.items() if terms.claims and terms.enabled)
        return {name: Claim.of(self.comparison, self.advice, name, terms) for name, terms in claiming}

    @cached_property
    def _longer_trials(self) -> dict[str | None, TrialValue]:
        is_close = self._judgement.call is verdict.Call.CLOSE
        return longer_trials(self.comparison, self._judgement, self.scenario) if is_close else {}

    @cached_property
    def trials(self) -> dict[str | None, TrialValue]:
        """What it is worth to try each claim, and in a close call to try each vendor for longer or (None) to wait."""
        return self._longer_trials | {
            name: FirstTrial(self.claims[name]).value for name in self.scenario.claimed_vendors
        }

    def best_trial_size(self, vendor: str) -> int | None:
        """Returns how many records it is best to send to a vendor, or None if no trial is worth its cost."""
        return self.trials[vendor].best if vendor in self.trials else None

    @cached_property
    def strategies(self) -> list[StrategyResult]:
        """Each strategy's figures, from the lowest NPV."""
        return entries.strategies(self.comparison, self.scenario)

    @cached_property
    def waterfall(self) -> WaterfallFlow | None:
        """The flow through the choice if it is a waterfall, or else through the best one that is an option."""
        return shown_flow(self.comparison)

    @cached_property
    def pricings(self) -> dict[str, VendorPricing]:
        """The worth of each vendor that some strategy buys from."""
        offered = (name for name in self.scenario.vendors if name in self.backtest.grid.vendors)
        return {name: VendorPricing(self.comparison, name) for name in offered}

    @cached_property
    def negotiators(self) -> dict[str, Negotiator]:
        """Our position on each of those vendors, with the figures to negotiate by."""
        doubted = [found.vendors for found in self.findings if verdict.doubts_refusal(self.comparison, found)]
        untested = {vendors[0] for vendors in doubted if len(vendors) == 1}
        untested |= {name for other in self.other_answers if (name := other.ambiguity.vendor) in other.strategy.vendors}
        outline = PlanOutline(
            self.advice,
            tuple(self._route.steps),
            lambda vendor: tuple(self.router.cheapest_without(vendor).steps),
            self._judgement.untested,
            frozenset(untested),
            lambda vendor: boosting_finds_signal(vendor, self.scenario, self.backtest.history, self.study.probe),
        )
        return {name: Negotiator(Position(pricing, outline)) for name, pricing in self.pricings.items()}

    @cached_property
    def _offered(self) -> list[str]:
        """The vendors that some strategy buys from, and those for which there is only a claim."""
        return [
            name for name in self.scenario.vendors if name in self.pricings or name in self.scenario.claimed_vendors
        ]

    @cached_property
    def vendors(self) -> dict[str, VendorAdvice]:
        """What to pay each vendor."""
        return {name: self.vendor(name) for name in self._offered}

    @cached_property
    def vendors_without_curves(self) -> dict[str, VendorAdvice]:
        """The same, but quicker, with `demand` and `amounts` left empty."""
        return {name: self.vendor(name, curves=False) for name in self._offered}

    def vendor(self, name: str, curves: bool = True) -> VendorAdvice:
        """Returns what to pay one vendor."""
        claim, trial = self.claims.get(name), self.trials.get(name)
        if claim and trial and claim.pricing.vendor.is_claimed:
            return vendor_entries.claimed_vendor(claim, trial, self.scenario)
        advice = vendor_entries.vendor(self._negotiator(name), self.scenario, self.setting.periods, curves)
        return vendor_entries.with_trial(advice, claim.value if claim else None, trial, self.scenario)

    @cached_property
    def router(self) -> Router:
        """The search for the roadmap."""
        return Router(self.comparison, self.scenario)

    @cached_property
    def _route(self) -> Route:
        return self.router.cheapest(self.comparison.budget)

    @cached_property
    def roadmap(self) -> Roadmap:
        """The cheapest sequence of strategies."""
        return entries.roadmap(self.router, self._route, self.setting.periods)

    @cached_property
    def result(self) -> Result:
        """Every section."""
        comparison, scenario, history = self.comparison, self.scenario, self.backtest.history
        factors = self.backtest.spec.loss.cost_factors(history.scored_weight)
        cost_factor = CostFactor(*factors) if factors else None
        own_factor, by_factor = cost_factor.macro if cost_factor else None, self.by_cost_factor()
        sweep = sensitivity.sweep(scenario, by_factor or {own_factor: self.backtest})
        sweeps_only_prices = not by_factor and not scenario.sweep.discount and 1 in scenario.sweep.price
        perspectives = groups.perspectives(comparison, scenario)
        enabled = [name for name, model in scenario.models.items() if model.enabled]
        return Result(
            format=FORMAT,
            setting=self.setting,
            verdict=self.verdict,
            cost_factor=cost_factor,
            strategies=self.strategies,
            vendors=self.vendors,
            models={name: models.model_advice(comparison, name) for name in enabled},
            targeting={name: found for name in self.negotiators if (found := targeting(comparison, name))},
            sweep=sweep.rows,
            winners=sweep.winners,
            by_price=sweep if sweeps_only_prices else sensitivity.price_sweep(comparison, scenario, own_factor),
            roadmap=self.roadmap,
            waiting=frontier.waiting(self.router, self._route),
            frontier=frontier.frontier(self.router, self._route),
            bounds=self.ranges.bounds(self.advice),
            aging=models.aging(self.backtest),
            floors=floors.floor_costs(comparison, scenario),
            trade_off=floors.trade_off(comparison, scenario),
            groups=groups.by_group(comparison, scenario),
            perspectives=perspectives,
            perspective_choices={
                party: groups.preferred_by(comparison, costs) for party, costs in perspectives.items()
            },
            audit=[
                audit_entry(finding, self.setting.names, comparison.grid)
                for finding in [*self.findings, *unpriced_ranges(history, self.source)]
            ],
            waterfall=self.waterfall,
            to_find_out=to_find_out(self.ranges, self.advice, self.trials),
            impact=impact(comparison, strategies_of(self.advice)[-1]),
            accuracy=accuracies(comparison, self._leading),
        )

    @property
    def _leading(self) -> list[Strategy]:
        """The strategies that a reader will look for: the lowest few, and those that the verdict names."""
        comparison, reached = self.comparison, {step.strategy for step in self.verdict.bridge}
        named = [comparison.baseline, comparison.choice, comparison.best_free, *strategies_of(self.advice)]
        on_the_bridge = (strategy for strategy in comparison.strategies if strategy.id in reached)
        return list(dict.fromkeys([*named, *on_the_bridge, *comparison.ranking[:_MOST_MEASURED]]))

    def brief(self, vendor: str, replay: Replayer) -> Brief:
        """Returns the brief for one negotiation. `replay` makes the further fits that value the vendor's columns."""
        if isinstance(briefing := self._briefing(vendor), ClaimBriefing):
            return briefing.brief()
        return briefing.brief(self.vendor(vendor), self.findings, self.other_answers, replay)

    def counter_offer(self, vendor: str, date: datetime.date) -> CounterOffer:
        """Returns what to offer one vendor on a date."""
        return self._briefing(vendor).counter_offer(date)

    def _briefing(self, vendor: str) -> Briefing | ClaimBriefing:
        plan = self.scenario, self.setting, self.verdict
        if vendor in self.scenario.claimed_vendors:
            return ClaimBriefing(self.claims[vendor], self.trials[vendor], self.vendor(vendor), *plan)
        return Briefing(self._negotiator(vendor), self.trials.get(vendor), *plan)

    def _negotiator(self, vendor: str) -> Negotiator:
        if vendor not in self.negotiators:
            raise UserError(f"no strategy buys from a vendor named {vendor!r}. {suggest(vendor, self._offered)}")
        return self.negotiators[vendor]
