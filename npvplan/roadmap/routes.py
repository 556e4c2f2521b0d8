"""Finds the cheapest route: a sequence of the same options that the verdict chooses among."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import PairedTest, account_of
from npvplan.evidence.support import SupportTest
from npvplan.ledger.accounts import Account, Step
from npvplan.ledger.ledger import Ledger, merged
from npvplan.roadmap.epoch_costs import EpochCosts
from npvplan.roadmap.sequencing import Sequencing
from npvplan.scenario import Scenario

Allowed = dict[Strategy, np.ndarray]  # the epochs in which each strategy may decide
MOST_EPOCHS = 72
_SMALL = 1_500  # variables: such a program is given the time to finish, so that its answer is repeatable
_TIME_TO_FINISH = 10.0
_COARSE_EPOCHS = 5


@dataclass(frozen=True)
class Route:
    """A sequence of strategies, with its account."""

    steps: list[Step]
    account: Account  # in the verdict's own ledger, so that the same plan has the same figure
    pooled: Account  # at each strategy's mean per record, on which the search runs
    proven: bool  # that no allowed route is cheaper


class RouteStatus(Enum):
    """Whether a route is the cheapest, and if that is not certain, why not."""

    OPTIMAL = auto()
    OVER_BUDGET = auto()  # no sequence fits the budget, so the baseline stays
    NOT_PROVEN = auto()  # the solver ran out of time
    COARSE = auto()  # the plan is so long that it may turn only every few periods


@dataclass(frozen=True, eq=False)
class Router:
    """Searches for routes through one comparison's strategies."""

    comparison: Comparison
    scenario: Scenario

    @cached_property
    def ledger(self) -> Ledger:
        """A pooled ledger, so that a route cannot pick the batches in which a strategy happened to be lucky."""
        ledger = self.comparison.ledger
        return ledger if ledger.horizon.pooled else Ledger.of(self.scenario, ledger.backtest, pooled=True)

    @property
    def quarter(self) -> int:
        """The number of periods in a quarter of a year, and at least 1."""
        return max(self.scenario.per_year // 4, 1)

    @property
    def stride(self) -> int:
        """The number of periods between the points at which the plan may turn."""
        return math.ceil(len(self.ledger.horizon) / MOST_EPOCHS)

    @cached_property
    def epochs(self) -> EpochCosts:
        """The costs by epoch. An epoch also starts whenever a strategy becomes ready."""
        periods = len(self.ledger.horizon)
        waits = set(map(self.ledger.ready, self.comparison.strategies))
        later = (self.ledger.ready(strategy, self.quarter) for strategy in self.comparison.strategies)
        starts = {
            *range(0, periods, self.stride),
            *waits,
            *later,
            *map(self.ledger.ends_in, self.ledger.grid.incumbents),
        }
        return EpochCosts(self.ledger, np.array(sorted(start for start in starts if start < periods)))

    @cached_property
    def _tails(self) -> np.ndarray:
        return np.array([self.epochs.tails(strategy) for strategy in self.comparison.strategies])

    @cached_property
    def _ready(self) -> np.ndarray:
        return np.array([self.ledger.ready(strategy) for strategy in self.comparison.strategies])[:, None]

    @cached_property
    def _may_run(self) -> np.ndarray:
        comparison = self.comparison
        return np.array(
            [[comparison.may_run(s) and not comparison.loses_when_cheaper(s)] for s in comparison.strategies]
        )

    @cached_property
    def _paired(self) -> PairedTest:
        return PairedTest.of(self.ledger, ignoring_lead_times=True)

    def _supported(self, budget: np.ndarray | None) -> np.ndarray:
        """Whether each strategy is supported from some epoch to the end, against the rivals that the budget allows."""
        comparison, horizon, starts = self.comparison, self.ledger.horizon, self.epochs.starts
        possible = self._may_run & (starts >= self._ready)
        models = {name: self.epochs.model_tails(name) for name in self.ledger.grid.models}
        weight = np.cumsum((horizon.volume * horizon.discounts)[::-1])[::-1]
        support = SupportTest(
            comparison.grid,
            npv=self._tails[..., 0],
            model_cost=np.array([models[strategy.model] for strategy in comparison.strategies]),
            eligible=possible & horizon.affords(self._tails[..., 1:], budget),
            signals=comparison.signals,
            paired=self._paired,
            scale=weight[starts] / (weight[0] or 1),
        )
        return np.array(
            [(support.supported(s) & may).any() for s, may in zip(comparison.strategies, possible, strict=True)]
        )

    def keeping_choice(self, budget: np.ndarray | None, wait: int = 0) -> list[Step]:
        """Returns the steps that take up the best fixed strategy under a budget, after `wait` periods, and keep it."""
        return self._keeping(self.comparison.with_budget(budget).choice, wait)

    def _keeping(self, strategy: Strategy, wait: int = 0) -> list[Step]:
        steps = self.ledger.rollout(strategy, wait)
        return merged([step for step in steps if step[0] < len(self.ledger.horizon)])

    def _allowed(self, budget: np.ndarray | None, wait: int, kept: list[Step]) -> Allowed:
        """The supported strategies once they are ready, and whatever the steps in `kept` run."""
        starts, place = self.epochs.starts, self.comparison.grid.place
        ready = np.array([[self.ledger.ready(strategy, wait)] for strategy in self.comparison.strategies])
        allowed = self._supported(budget)[:, None] & (starts >= ready)
        latest = np.searchsorted([start for start, _ in kept], starts, side="right") - 1
        allowed[[place[kept[step][1]] for step in latest], np.arange(len(starts))] = True
        return {strategy: allowed[at] for strategy, at in place.items() if allowed[at].any()}

    def cheapest(self, budget: np.ndarray | None, wait: int = 0) -> Route:
        """Returns the cheapest route under a budget. Nothing is changed, built or signed before the period `wait`."""
        kept = self.keeping_choice(budget, wait)
        return self._cheapest(self._allowed(budget, wait, kept), kept, budget, wait)

    @cached_property
    def unlimited(self) -> Route:
        """The cheapest route if there were no budget."""
        return self.cheapest(None)

    def fixed(self, budget: np.ndarray | None) -> Route:
        """Returns the route that keeps to the best fixed strategy under a budget."""
        return self._route(self.keeping_choice(budget), proven=True)

    def cheapest_without(self, vendor: str) -> Route:
        """Returns the cheapest route that never signs with a new vendor."""
        budget, kept = self.comparison.budget, self._keeping(self.comparison.best_without(vendor))
        allowed = {s: may for s, may in self._allowed(budget, 0, kept).items() if vendor not in s.vendors}
        return self._cheapest(allowed, kept, budget, 0)

    def _cheapest(self, allowed: Allowed, kept: list[Step], budget: np.ndarray | None, wait: int) -> Route:
        best = fixed = self._route(kept, proven=True)
        if len(allowed) == 1:
            return best
        found, proven = self._search(allowed, budget, wait)
        for route in found:
            if self._is_cheaper(route.pooled, best.pooled) or not self._affords(best.pooled, budget):
                best = self._simplified(route, allowed, budget)
        if self._affords(fixed.account, budget) and not self._improves_on(best, fixed, budget, wait):
            best = fixed
        return self._route(
            best.steps if self._affords(best.account, budget) else [(0, self.comparison.baseline)], proven
        )

    def _improves_on(self, route: Route, fixed: Route, budget: np.ndarray | None, wait: int) -> bool:
        """Whether a route is better than the choice in the verdict's ledger too, and is not just another strategy.

        Between fixed strategies the verdict has decided, so the roadmap must not decide again from other figures. After
        a wait it has not: another strategy may then fit the budget, or the choice may no longer pay.
        """
        if not wait and route.steps == self._keeping(route.steps[-1][1]):
            return False
        return self._is_cheaper(route.account, fixed.account) and self._affords(route.account, budget)

    def _is_cheaper(self, one: Account, other: Account) -> bool:
        return one.npv_cost < other.npv_cost - self.comparison.tolerance(other.npv_cost)

    def status(self, route: Route) -> RouteStatus:
        """Tells whether a route is the cheapest under the scenario's own budget."""
        if not self._affords(route.account, self.comparison.budget):
            return RouteStatus.OVER_BUDGET
        if not route.proven:
            return RouteStatus.NOT_PROVEN
        return RouteStatus.COARSE if self.stride > 1 else RouteStatus.OPTIMAL

    def _route(self, steps: list[Step], proven: bool = False) -> Route:
        return Route(steps, self.comparison.account(tuple(steps)), account_of(self.ledger, tuple(steps)), proven)

    def _search(self, allowed: Allowed, budget: np.ndarray | None, wait: int) -> tuple[list[Route], bool]:
        """Routes within the budget, and whether the cheapest of all is among them.

        A binding budget over many useful vendors can take minutes to prove. If time runs out, a plan that turns only
        a few times shows which strategies matter, and the plan over those alone is then found period by period.
        """
        seconds, starts = self.scenario.roadmap_seconds, self.epochs.starts
        exact = Sequencing(self.epochs, allowed)
        found, proven = self._solved(exact, budget, max(0.4 * seconds, _TIME_TO_FINISH if exact.size < _SMALL else 0))
        if proven:
            return found, True
        coarse = (np.arange(len(starts)) % math.ceil(len(starts) / _COARSE_EPOCHS) == 0) | (starts == wait)
        coarse |= np.isin(starts, list(map(self.ledger.ends_in, self.ledger.grid.incumbents)))
        coarse[np.searchsorted(starts, self._ready.max() + wait) % len(starts)] = True
        throughout = {s: np.logical_and.reduceat(may, np.flatnonzero(coarse)) for s, may in allowed.items()}
        rough = Sequencing(
            EpochCosts(self.ledger, starts[coarse]), {s: may for s, may in throughout.items() if may.any()}
        )
        found += self._solved(rough, budget, 0.3 * seconds)[0]
        best = min(found, key=lambda route: route.pooled.npv_cost).steps if found else self.keeping_choice(budget, wait)
        models, vendors = {s.model for _, s in best}, frozenset().union(*(s.vendors for _, s in best))
        near = {s: may for s, may in allowed.items() if s.model in models and s.vendors <= vendors}
        return found + self._solved(Sequencing(self.epochs, near), budget, 0.2 * seconds)[0], False

    def _solved(self, sequencing: Sequencing, budget: np.ndarray | None, seconds: float) -> tuple[list[Route], bool]:
        for limit in (budget, None if budget is None else budget * (1 - 1e-4)):  # the solver has a tolerance
            steps, proven = sequencing.solve(limit, seconds)
            if steps is None:
                return [], proven
            if self._affords((route := self._route(steps)).pooled, budget):
                return [route], proven
        return [], False

    def _affords(self, account: Account, budget: np.ndarray | None) -> bool:
        return bool(self.ledger.horizon.affords(account.spend_by_year, budget))

    def _simplified(self, route: Route, allowed: Allowed, budget: np.ndarray | None) -> Route:
        """Replaces strategies by simpler ones that cost no more, since the solver picks any one of several equals."""
        starts, epochs = self.epochs.starts, self.epochs
        most = route.pooled.npv_cost + self.comparison.tolerance(route.pooled.npv_cost)

        def may_replace(other: Strategy, strategy: Strategy, steps: list[Step]) -> bool:
            runs = np.array([s == strategy for _, s in steps])[
                np.searchsorted([at for at, _ in steps], starts, "right") - 1
            ]
            near = np.allclose(epochs.running(other)[runs, 0], epochs.running(strategy)[runs, 0], rtol=1e-9)
            return (
                bool(allowed[other][runs].all())
                and other.vendors <= strategy.vendors
                and (near or bool(strategy.policy.targeted_vendors))
            )

        for strategy in reversed([s for s in allowed if s in dict(route.steps).values()]):
            for other in list(allowed)[: list(allowed).index(strategy)]:
                if may_replace(other, strategy, route.steps):
                    steps = merged([(at, other if s == strategy else s) for at, s in route.steps])
                    simpler = self._route(steps, route.proven)
                    if simpler.pooled.npv_cost <= most and self._affords(simpler.pooled, budget):
                        route = simpler
                        break
        return route
