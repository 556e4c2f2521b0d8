"""The cheapest route through the strategies that the evidence supports."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.advice.chance import Chance
from npvplan.advice.roadmap.sequencing import Sequencing, merged
from npvplan.advice.roadmap.tables import Tables
from npvplan.advice.standing import Standing
from npvplan.advice.support import Contest
from npvplan.ledger import records
from npvplan.ledger.accounts import Account, Step
from npvplan.ledger.book import Ledger
from npvplan.scenario import Strategy

Allowed = dict[Strategy, np.ndarray]  # the epochs in which each strategy may decide
MOST_EPOCHS = 72
_SMALL = 1_500  # variables: such a program is given the time to finish, so that its answer is repeatable
_TIME_TO_FINISH = 10.0
_COARSE_EPOCHS = 5


@dataclass(frozen=True)
class Route:
    steps: list[Step]
    account: Account
    proven: bool


@dataclass(frozen=True, eq=False)
class Router:
    standing: Standing

    @cached_property
    def ledger(self) -> Ledger:
        """Each strategy at its mean per record."""
        ledger = self.standing.ledger
        return ledger if ledger.horizon.pooled else Ledger.of(ledger.board, pooled=True)

    @property
    def quarter(self) -> int:
        return max(self.ledger.scenario.per_year // 4, 1)

    @property
    def stride(self) -> int:
        return math.ceil(len(self.ledger.horizon) / MOST_EPOCHS)

    @cached_property
    def tables(self) -> Tables:
        periods = len(self.ledger.horizon)
        waits = set(map(self.ledger.ready, self.standing.strategies))
        starts = {*range(0, periods, self.stride), *waits, *(wait + self.quarter for wait in waits)}
        return Tables(self.ledger, np.array(sorted(start for start in starts if start < periods)))

    @cached_property
    def _tails(self) -> np.ndarray:
        return np.array([self.tables.tails(strategy) for strategy in self.standing.strategies])

    @cached_property
    def _ready(self) -> np.ndarray:
        return np.array([self.ledger.ready(strategy) for strategy in self.standing.strategies])[:, None]

    @cached_property
    def _meets_floors(self) -> np.ndarray:
        return np.array([not self.standing.short_of(strategy) for strategy in self.standing.strategies])[:, None]

    @cached_property
    def _chance(self) -> Chance:
        return self.standing.chance_in(self.ledger, records.steady_surprises)

    def _supported(self, budget: np.ndarray | None) -> np.ndarray:
        """Whether each strategy is supported over some tail of the plan, against the rivals that the budget allows."""
        standing, horizon, starts = self.standing, self.ledger.horizon, self.tables.starts
        possible = self._meets_floors & (starts >= self._ready)
        models = {name: self.tables.model_tails(name) for name in self.ledger.grid.models}
        weight = np.cumsum((horizon.volume * horizon.discounts)[::-1])[::-1]
        contest = Contest(
            standing.field,
            npv=self._tails[..., 0],
            model_cost=np.array([models[strategy.model] for strategy in standing.strategies]),
            eligible=possible & horizon.affords(self._tails[..., 1:], budget),
            chance=self._chance,
            scale=weight[starts] / (weight[0] or 1),
        )
        return np.array(
            [(contest.supported(s) & may).any() for s, may in zip(standing.strategies, possible, strict=True)]
        )

    def keeping_choice(self, budget: np.ndarray | None, wait: int = 0) -> list[Step]:
        choice = (self.standing if budget is self.standing.budget else Standing(self.standing.ledger, budget)).choice
        steps = [(0, self.standing.baseline)] * (wait > 0) + [(at + wait, s) for at, s in self.ledger.rollout(choice)]
        return merged([step for step in steps if step[0] < len(self.ledger.horizon)])

    def _allowed(self, budget: np.ndarray | None, wait: int, kept: list[Step]) -> Allowed:
        starts, place = self.tables.starts, self.standing.field.place
        allowed = self._supported(budget)[:, None] & (starts >= self._ready + wait)
        latest = np.searchsorted([start for start, _ in kept], starts, side="right") - 1
        allowed[[place[kept[step][1]] for step in latest], np.arange(len(starts))] = True
        return {strategy: allowed[at] for strategy, at in place.items() if allowed[at].any()}

    def cheapest(self, budget: np.ndarray | None, wait: int = 0) -> Route:
        """With `wait`, nothing is changed, built or signed before that period."""
        kept = self.keeping_choice(budget, wait)
        allowed, best = self._allowed(budget, wait, kept), self._route(kept, proven=True)
        if len(allowed) == 1:
            return best
        found, proven = self._search(allowed, budget, wait)
        for route in found:
            better = route.account.npv_cost < best.account.npv_cost - self.standing.tie(best.account.npv_cost)
            best = self._tidied(route, allowed, budget) if better or not self._affords(best.account, budget) else best
        return self._route(best.steps if self._affords(best.account, budget) else [(0, self.standing.baseline)], proven)

    def _route(self, steps: list[Step], proven: bool = False) -> Route:
        return Route(steps, self.ledger.account_of(steps), proven)

    def _search(self, allowed: Allowed, budget: np.ndarray | None, wait: int) -> tuple[list[Route], bool]:
        """Routes within the budget, and whether the cheapest of all is among them.

        A binding budget over many useful vendors can take minutes to prove. If time runs out, a plan that turns only
        a few times shows which strategies matter, and the plan over those alone is then found period by period.
        """
        seconds, starts = self.ledger.scenario.roadmap_seconds, self.tables.starts
        exact = Sequencing(self.tables, allowed)
        found, proven = self._solved(exact, budget, max(0.4 * seconds, _TIME_TO_FINISH * (exact.size < _SMALL)))
        if proven:
            return found, True
        coarse = (np.arange(len(starts)) % math.ceil(len(starts) / _COARSE_EPOCHS) == 0) | (starts == wait)
        coarse[np.searchsorted(starts, self._ready.max() + wait) % len(starts)] = True
        throughout = {s: np.logical_and.reduceat(may, np.flatnonzero(coarse)) for s, may in allowed.items()}
        rough = Sequencing(Tables(self.ledger, starts[coarse]), {s: may for s, may in throughout.items() if may.any()})
        found += self._solved(rough, budget, 0.3 * seconds)[0]
        best = (
            min(found, key=lambda route: route.account.npv_cost).steps if found else self.keeping_choice(budget, wait)
        )
        models, vendors = {s.model for _, s in best}, frozenset().union(*(s.vendors for _, s in best))
        near = {s: may for s, may in allowed.items() if s.model in models and s.vendors <= vendors}
        return found + self._solved(Sequencing(self.tables, near), budget, 0.2 * seconds)[0], False

    def _solved(self, sequencing: Sequencing, budget: np.ndarray | None, seconds: float) -> tuple[list[Route], bool]:
        for limit in (budget, None if budget is None else budget * (1 - 1e-4)):  # the solver has a tolerance
            steps, proven = sequencing.solve(limit, seconds)
            if steps is None:
                return [], proven
            if self._affords((route := self._route(steps)).account, budget):
                return [route], proven
        return [], False

    def _affords(self, account: Account, budget: np.ndarray | None) -> bool:
        return bool(self.ledger.horizon.affords(account.spend_by_year, budget))

    def _tidied(self, route: Route, allowed: Allowed, budget: np.ndarray | None) -> Route:
        """The solver picks among equals at will. This keeps the strategies that the rule for ties prefers."""
        starts, tables = self.tables.starts, self.tables
        most = route.account.npv_cost + self.standing.tie(route.account.npv_cost)

        def may_replace(other: Strategy, strategy: Strategy, steps: list[Step]) -> bool:
            runs = np.array([s == strategy for _, s in steps])[
                np.searchsorted([at for at, _ in steps], starts, "right") - 1
            ]
            near = np.allclose(tables.running(other)[runs, 0], tables.running(strategy)[runs, 0], rtol=1e-9)
            return (
                bool(allowed[other][runs].all()) and other.vendors <= strategy.vendors and (near or strategy.targeted)
            )

        for strategy in reversed([s for s in allowed if s in dict(route.steps).values()]):
            for other in list(allowed)[: list(allowed).index(strategy)]:
                if may_replace(other, strategy, route.steps):
                    steps = merged([(at, other if s == strategy else s) for at, s in route.steps])
                    account = self.ledger.account_of(steps)
                    if account.npv_cost <= most and self._affords(account, budget):
                        route = Route(steps, account, route.proven)
                        break
        return route
