"""Ranks the strategies of one ledger: which are eligible, which is lowest, and which to choose."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.floors import Confusion
from npvplan.decision.grid import Grid
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import Course, Interval, PairedTest, account_of, strategies_of
from npvplan.evidence.signal import Signals
from npvplan.evidence.support import TIE, SupportTest
from npvplan.ledger.accounts import Account
from npvplan.ledger.backtest import Backtest
from npvplan.ledger.ledger import Ledger
from npvplan.scenario import Price, Scenario

MATERIAL = 0.02  # of the avoidable cost: a smaller saving does not make a call close
_PRICE_STEP, _PRICE_STEPS = 0.87, 20  # the lower prices at which a targeted gain is checked, down to a sixteenth


class Exclusion(StrEnum):
    """A reason why a strategy is not eligible."""

    PRECISION_FLOOR = "precision_floor"
    RECALL_FLOOR = "recall_floor"
    FLOOR_UNTIL_READY = "floor_until_ready"
    OVER_BUDGET = "over_budget"
    DROPS_UNTESTED = "drops_untested"  # it cancels or cuts down an incumbent that the history cannot test


_UNDER_FLOOR = {"precision": Exclusion.PRECISION_FLOOR, "recall": Exclusion.RECALL_FLOOR}


@dataclass(frozen=True, eq=False)
class Comparison:
    """All the strategies side by side, under one ledger and one budget."""

    ledger: Ledger
    budget: np.ndarray | None  # by plan year
    signals: Signals  # shared with every repricing, since no price enters them

    @classmethod
    def of(cls, scenario: Scenario, backtest: Backtest) -> "Comparison":
        """Compares a backtest's strategies at a scenario's quotes, rate and budget."""
        ledger = Ledger.of(scenario, backtest)
        costs = {name: ledger.model_cost(ledger.grid.plainest(name)) for name in ledger.grid.models}
        free = frozenset(name for name, cost in costs.items() if cost * (1 - TIE) <= costs[ledger.grid.baseline.model])
        return cls(ledger, ledger.horizon.budget, Signals(backtest, free, lambda s: not _floors_missed(ledger, s)))

    def repriced(self, prices: Mapping[str, Price]) -> "Comparison":
        """Returns the comparison at other quotes."""
        return replace(self, ledger=self.ledger.repriced(prices))

    def with_budget(self, budget: np.ndarray | None) -> "Comparison":
        """Returns the comparison under another budget."""
        return self if budget is self.budget else replace(self, budget=budget)

    def with_scenario(self, scenario: Scenario) -> "Comparison":
        """Returns the comparison that the same fits give under a scenario with other figures."""
        return Comparison.of(scenario, self.ledger.backtest.with_scenario(scenario))

    @property
    def grid(self) -> Grid:
        """The grid of strategies."""
        return self.ledger.grid

    @property
    def strategies(self) -> tuple[Strategy, ...]:
        """The strategies in the order in which ties are settled. Every mask over strategies follows this order."""
        return self.grid.by_preference

    @property
    def baseline(self) -> Strategy:
        """What is done today."""
        return self.grid.baseline

    def account(self, course: Course) -> Account:
        """Returns all the cash that a strategy, or a sequence of them, costs."""
        return account_of(self.ledger, course)

    def npv(self, course: Course) -> float:
        """Returns the present value of that cash."""
        return self.account(course).npv_cost

    def tolerance(self, npv: float) -> float:
        """Returns the difference from an NPV that still counts as a tie."""
        return float(self.support.tolerance(npv)[0])

    def is_feasible(self, strategy: Strategy) -> bool:
        """Tells whether a strategy costs less than the baseline, which is what the paper calls feasible."""
        baseline = self.npv(self.baseline)
        return baseline - self.npv(strategy) > self.tolerance(baseline)

    def confusion(self, strategy: Strategy) -> Confusion:
        """Returns a strategy's confusion matrix over the whole plan, lead times aside."""
        return self.ledger.account(strategy).final_run.confusion(1)

    def floors_missed(self, strategy: Strategy) -> list[str]:
        """Returns the floors, of precision and recall, that a strategy clearly misses.

        Data with no signal lifts a strategy over a floor only by luck, so it also misses those that it would without.
        The same goes for a vendor that is so dear that it is asked only about the explored share.
        """
        if (missed := _floors_missed(self.ledger, strategy)) or self.ledger.backtest.spec.floors is None:
            return missed
        noise = {addition.vendor for addition in self.signals.unshown(strategy) if addition.vendor}
        idle = {vendor for vendor in strategy.policy.targeted_vendors if self._is_never_chosen(strategy, vendor)}
        return _floors_missed(self.ledger, strategy.keeping(strategy.vendors - noise - idle))

    def _is_never_chosen(self, strategy: Strategy, vendor: str) -> bool:
        tariff, account = self.ledger.tariffs[vendor], self.ledger.account(strategy)
        is_flat = not len(tariff.kinks) and vendor not in self.grid.incumbents
        is_running = account.phases[-1].strategy == strategy
        return is_flat and is_running and account.final_run.highest_price(vendor) <= tariff.each[0]

    def _meets_floors_from(self, strategy: Strategy) -> float:
        """The first period from which everything that runs on the way to the strategy meets the floors."""
        steps = [*self.ledger.rollout(strategy), (math.inf, strategy)]
        return max((stop for (_, step), (stop, _) in pairwise(steps) if self.floors_missed(step)), default=0)

    @cached_property
    def _floors_can_be_met_from(self) -> float:
        return min(map(self._meets_floors_from, filter(self.affords, self.strategies)), default=0)

    def _meets_floors_late(self, strategy: Strategy) -> bool:
        """Whether its lead time keeps it under the floors for longer than another strategy needs to meet them."""
        waits = self.ledger.backtest.spec.floors is not None and self.ledger.ready(strategy) > 0
        return waits and self._meets_floors_from(strategy) > self._floors_can_be_met_from

    def affords(self, strategy: Course) -> bool:
        """Tells whether a strategy's spending stays within the budget in every year."""
        if self.budget is None:
            return True
        return bool(self.ledger.horizon.affords(self.account(strategy).spend_by_year, self.budget))

    def drops_unjudged(self, strategy: Strategy) -> bool:
        """Tells whether a strategy cancels or cuts down an incumbent that the history cannot test."""
        return not self.ledger.backtest.unjudged_incumbents <= strategy.vendors_for_all

    def may_run(self, strategy: Strategy) -> bool:
        """Tells whether a strategy meets the floors and keeps any untested incumbent, whatever it costs."""
        return not (self.floors_missed(strategy) or self.drops_unjudged(strategy))

    def exclusions(self, strategy: Strategy) -> list[Exclusion]:
        """Returns the reasons why a strategy is not eligible, if there are any."""
        reasons = [_UNDER_FLOOR[name] for name in self.floors_missed(strategy)]
        if not reasons and self._meets_floors_late(strategy):
            reasons.append(Exclusion.FLOOR_UNTIL_READY)
        reasons += [Exclusion.DROPS_UNTESTED] * self.drops_unjudged(strategy)
        return reasons if self.affords(strategy) else [*reasons, Exclusion.OVER_BUDGET]

    def is_eligible(self, strategy: Strategy) -> bool:
        """Tells whether a strategy is within the budget, meets the floors, and keeps any untested incumbent."""
        return self.affords(strategy) and not self.exclusions(strategy)

    @cached_property
    def eligible(self) -> np.ndarray:
        """The mask of the eligible strategies."""
        return np.array([self.is_eligible(strategy) for strategy in self.strategies])

    @cached_property
    def paired(self) -> PairedTest:
        """The test of a difference between two strategies."""
        return PairedTest.of(self.ledger)

    @cached_property
    def support(self) -> SupportTest:
        """The test of which strategies may be chosen, over the whole plan.

        A search over prices asks for it very often, so only the options and the baseline are priced in it.
        """
        unpriced = np.zeros((len(self.strategies), 1))
        test = SupportTest(self.grid, unpriced, unpriced, self.eligible[:, None], self.signals, self.paired, np.ones(1))
        return self._with_prices(test, test.options[:, 0])

    @cached_property
    def _all_priced(self) -> SupportTest:
        return self._with_prices(self.support, np.ones(len(self.strategies), dtype=bool))

    def _with_prices(self, test: SupportTest, among: np.ndarray) -> SupportTest:
        """The test with the costs of the strategies under a mask. The others hold the baseline's."""
        priced = (s if is_priced else self.baseline for s, is_priced in zip(self.strategies, among, strict=True))
        npv, model_cost = np.array([(a.npv_cost, a.model_cost) for a in map(self.ledger.account, priced)]).T[:, :, None]
        return replace(test, npv=npv, model_cost=model_cost)

    @property
    def options(self) -> np.ndarray:
        """The mask of the eligible strategies that pass the signal test."""
        return self.support.options[:, 0]

    def lowest_of(self, among: np.ndarray) -> Strategy | None:
        """Returns the strategy with the lowest NPV under a mask, or None if the mask is empty."""
        test = self._all_priced if (among & ~self.options).any() else self.support
        place = test.lowest(among[:, None])[0]
        return self.strategies[place] if place >= 0 else None

    def best_of(self, among: np.ndarray) -> Strategy | None:
        """Returns the lowest option under a mask, or else the lowest eligible strategy, or else the lowest."""
        return self.lowest_of(among & self.options) or self.lowest_of(among & self.eligible) or self.lowest_of(among)

    @cached_property
    def lowest(self) -> Strategy:
        """The eligible strategy with the lowest NPV, which may owe its place to luck."""
        return self.lowest_of(self.eligible) or self.baseline

    @cached_property
    def ranking(self) -> list[Strategy]:
        """Every strategy, from the lowest NPV."""
        left, ranked = np.ones(len(self.strategies), dtype=bool), []
        while strategy := self.lowest_of(left):
            ranked.append(strategy)
            left[self.grid.place[strategy]] = False
        return ranked

    @cached_property
    def eligible_ranking(self) -> list[Strategy]:
        """The eligible strategies, from the lowest NPV."""
        return [strategy for strategy in self.ranking if self.eligible[self.grid.place[strategy]]]

    def choice_among(self, among: np.ndarray) -> Strategy | None:
        """Returns what would be chosen if only the strategies under a mask were on offer, and one is an option."""
        left = among & self.options
        while strategy := self.lowest_of(left):
            if self.support.supported(strategy)[0] and self.loses_when_cheaper(strategy) is None:
                return strategy
            left[self.grid.place[strategy]] = False
        return None

    @memoized
    def loses_when_cheaper(self, strategy: Strategy) -> float | None:
        """Returns a multiple under 1 of a new vendor's unit prices at which neither targeting it nor buying all gains.

        What truly gains at one price gains more at a lower one. So if a targeted strategy gains at the quote and there
        is such a multiple, the few look-ups that it still buys were lucky ones. Otherwise this returns None.
        """
        grid = self.grid
        for vendor in sorted(set(strategy.policy.targeted_vendors) - grid.incumbents):
            quote, top = self.ledger.price(vendor), self.ledger.run(strategy).highest_price(vendor)
            cheapest = min((tier.each for tier in quote.unit_tiers if tier.each), default=0.0) / quote.units_priced
            for_all = grid.with_incumbents(strategy, frozenset([vendor]))
            ways = [for_all] if for_all.model == strategy.model and vendor in for_all.vendors else []
            untargeted = [not set(s.policy.targeted_vendors) - grid.incumbents for s in self.strategies]
            rival = self.choice_among(~grid.using(vendor) & untargeted)
            if rival and len(strategy.policy.targeted_vendors) > 1:
                rival = min(rival, strategy.keeping(strategy.vendors - {vendor}), key=self.npv)
            if rival is None or not cheapest or top <= 0 or self.npv(strategy) >= (without := self.npv(rival)):
                continue
            first = math.floor(math.log(cheapest / top, _PRICE_STEP)) + 1  # the prices tried do not follow the quote
            multiples = [top * _PRICE_STEP**step / cheapest for step in range(first, first + _PRICE_STEPS)]
            for multiple in [1.0, *multiples]:
                at = self.repriced({vendor: quote.scaled_units(multiple)}) if multiple < 1 else self
                if any(at.npv(way) < without for way in ways):
                    break  # buying for all gains from here down
                if at.npv(strategy) >= without:
                    return multiple
        return None

    @cached_property
    def choice(self) -> Strategy:
        """The option with the best expected gain, or else the baseline."""
        return self.choice_among(self.eligible) or self.baseline

    @cached_property
    def free(self) -> np.ndarray:
        """The mask of the strategies that buy from no new vendor, and spend no more on their model than today."""
        return self.grid.within(self.grid.incumbents) & self.signals.with_free_model

    @cached_property
    def best_free(self) -> Strategy:
        """What would be chosen if nothing new could be paid for. It is the baseline if none of those is eligible."""
        return self.choice_among(self.free) or self.baseline

    def rivals(self, strategy: Strategy) -> dict[str | None, Strategy]:
        """Returns the best option without each vendor that a strategy adds or drops, and (under None) its model."""
        test = self.support if self.options[self.grid.place[strategy]] else self._all_priced
        return {what: self.strategies[rival[0]] for what, rival in test.rivals(strategy) if rival[0] >= 0}

    def gain(self, strategy: Course, over: Course) -> tuple[float, Interval]:
        """Returns what a strategy saves against another, with its 90% interval."""
        gain, half_width = self.npv(over) - self.npv(strategy), self.paired.half_width(strategy, over)
        return gain, (gain - half_width, gain + half_width)

    def best_without(self, vendor: str) -> Strategy:
        """Returns what we would really do without a vendor, or else the nearest thing to that."""
        without = ~self.grid.using(vendor)
        found = self.best_of(without) if vendor in self.grid.incumbents else self.choice_among(without)
        return found or self.baseline

    @cached_property
    def perfect(self) -> float:
        """The present value of what would be lost even if every outcome were known beforehand."""
        horizon, decisions = self.ledger.horizon, self.ledger.backtest.decisions[self.grid.first_layer(self.baseline)]
        costs = self.ledger.projection.by_period(decisions, lambda made: horizon.projected(made.spec.perfect_by_batch))
        return float(costs @ horizon.discounts)

    @cached_property
    def material(self) -> float:
        """The least saving that matters, in money: a share of what the baseline costs beyond perfect decisions."""
        return MATERIAL * max(self.npv(self.baseline) - self.perfect, 0.0)

    def pays_for(self, course: Course) -> tuple[frozenset[str], frozenset[str]]:
        """Returns the vendors that a course of action buys from, and the models that it spends on."""
        taken, costs = strategies_of(course), self.grid.model_costs
        paid = (s.model for s in taken if costs[s.model].build or costs[s.model].running or costs[s.model].retrain_cost)
        return frozenset().union(*(s.vendors for s in taken)), frozenset(map(self.grid.build_of, paid))

    def could_pay(self, vendor: str, instead_of: Strategy) -> bool:
        """Tells whether buying from a vendor would be materially cheaper if its data prevented every mistake."""
        accounts = (self.ledger.account(s) for s in self.eligible_ranking if vendor in s.vendors)
        least = min((account.schedule.present(account.spend) for account in accounts), default=math.inf)
        return self.npv(instead_of) - self.perfect - least > self.material

    def are_equivalent(self, one: Strategy, other: Strategy) -> bool:
        """Tells whether two strategies make the same mistakes and pay the same bills."""
        tie, accounts = self.tolerance(self.npv(one)), map(self.ledger.account, (one, other))
        spends = [account.schedule.present(account.spend) for account in accounts]
        close = abs(self.npv(one) - self.npv(other)) <= tie and abs(spends[0] - spends[1]) <= tie
        return close and self.paired.half_width(one, other) <= 10 * tie

    @cached_property
    def distinct(self) -> list[Strategy]:
        """The eligible strategies from the lowest NPV, with equivalent ones counted once."""
        kept: list[Strategy] = []
        for strategy in self.eligible_ranking:
            npv = self.npv(strategy)
            tied = (other for other in kept if npv - self.npv(other) <= self.tolerance(npv))
            if not any(self.are_equivalent(other, strategy) for other in tied):
                kept.append(strategy)
        return kept

    def probability_lowest(self, seed: int) -> dict[Strategy, float]:
        """Returns, for each distinct eligible strategy, the probability that it truly has the lowest NPV."""
        if not self.distinct:
            return {}
        shares = self.paired.probability_lowest(self.distinct, np.array(list(map(self.npv, self.distinct))), seed)
        return dict(zip(self.distinct, shares.tolist(), strict=True))


def _floors_missed(ledger: Ledger, strategy: Strategy) -> list[str]:
    if (floors := ledger.backtest.spec.floors) is None:
        return []
    run = ledger.account(strategy).final_run
    return run.confusion(1).falls_short(floors, run.confusion(2))
