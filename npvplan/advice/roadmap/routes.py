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

MOST_EPOCHS = 72
SECONDS = 20.0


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

    def _allowed(self, budget: np.ndarray | None, wait: int, kept: list[Step]) -> dict[Strategy, np.ndarray]:
        starts, place = self.tables.starts, self.standing.field.place
        allowed = self._supported(budget)[:, None] & (starts >= self._ready + wait)
        latest = np.searchsorted([start for start, _ in kept], starts, side="right") - 1
        allowed[[place[kept[step][1]] for step in latest], np.arange(len(starts))] = True
        return {strategy: allowed[at] for strategy, at in place.items() if allowed[at].any()}

    def cheapest(self, budget: np.ndarray | None, wait: int = 0, seconds: float = SECONDS) -> Route:
        """With `wait`, nothing is changed, built or signed before that period."""
        kept = self.keeping_choice(budget, wait)
        fallback, allowed = self.ledger.account_of(kept), self._allowed(budget, wait, kept)
        if len(allowed) == 1:
            return Route(kept, fallback, proven=True)
        sequencing = Sequencing(self.tables, allowed)
        steps, proven = sequencing.solve(budget, seconds)
        if steps and budget is not None and not self._affords(self.ledger.account_of(steps), budget):
            steps, proven = sequencing.solve(budget * (1 - 1e-4), seconds)  # it was over by the solver's tolerance
        if steps and self._affords(account := self.ledger.account_of(steps), budget):
            better = account.npv_cost < fallback.npv_cost - self.standing.tie(fallback.npv_cost)
            if better or not self._affords(fallback, budget):
                return self._tidied(Route(steps, account, proven), allowed, budget)
            return Route(kept, fallback, proven)
        if not self._affords(fallback, budget):
            kept = [(0, self.standing.baseline)]
        return Route(kept, self.ledger.account_of(kept), proven and not steps)

    def _affords(self, account: Account, budget: np.ndarray | None) -> bool:
        return bool(self.ledger.horizon.affords(account.spend_by_year, budget))

    def _tidied(self, route: Route, allowed: dict[Strategy, np.ndarray], budget: np.ndarray | None) -> Route:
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
