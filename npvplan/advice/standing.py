"""The strategies of one ledger, ranked: which are eligible, which is lowest, and which to choose."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from npvplan.advice.chance import Chance
from npvplan.advice.result import Interval
from npvplan.advice.support import Contest, Field
from npvplan.ledger import records
from npvplan.ledger.book import Ledger
from npvplan.scenario import Price, Strategy


@dataclass(frozen=True, eq=False)
class Standing:
    ledger: Ledger
    budget: np.ndarray | None

    @classmethod
    def of(cls, ledger: Ledger) -> "Standing":
        return cls(ledger, ledger.horizon.budget)

    def repriced(self, prices: dict[str, Price]) -> "Standing":
        return Standing(self.ledger.repriced(prices), self.budget)

    @cached_property
    def field(self) -> Field:
        return self.ledger.unpriced.get("field", lambda: Field(self.ledger.grid))

    @property
    def strategies(self) -> tuple[Strategy, ...]:
        return self.field.strategies

    @property
    def baseline(self) -> Strategy:
        return self.ledger.grid.baseline

    def npv(self, strategy: Strategy) -> float:
        return self.ledger.account(strategy).npv_cost

    def tie(self, npv: float) -> float:
        return float(self.contest.tie(npv)[0])

    def short_of(self, strategy: Strategy) -> list[str]:
        """The floors that the strategy clearly misses."""
        if (floors := self.ledger.scenario.require) is None:
            return []
        counts, squares = (records.confusion(self.ledger, strategy, power) for power in (1, 2))
        return counts.falls_short(floors, squares)

    def _meets_floors_from(self, strategy: Strategy) -> float:
        """The first period from which all that runs on the way to the strategy meets the floors."""
        steps = [*self.ledger.rollout(strategy), (math.inf, strategy)]
        return max((stop for (_, step), (stop, _) in pairwise(steps) if self.short_of(step)), default=0)

    @cached_property
    def _floors_due(self) -> float:
        return min(map(self._meets_floors_from, filter(self.affords, self.strategies)), default=0)

    def is_late(self, strategy: Strategy) -> bool:
        """Whether it waits under the floors for longer than it takes another strategy to meet them."""
        return bool(
            self.ledger.scenario.require
            and self.ledger.ready(strategy)
            and self._meets_floors_from(strategy) > self._floors_due
        )

    def affords(self, strategy: Strategy) -> bool:
        if self.budget is None:
            return True
        return bool(self.ledger.horizon.affords(self.ledger.account(strategy).spend_by_year, self.budget))

    def allows(self, strategy: Strategy) -> bool:
        return self.affords(strategy) and not self.short_of(strategy) and not self.is_late(strategy)

    @cached_property
    def eligible(self) -> np.ndarray:
        return np.array([self.allows(strategy) for strategy in self.strategies])

    @cached_property
    def chance(self) -> Chance:
        return self.chance_in(self.ledger, records.surprises)

    def chance_in(self, ledger: Ledger, surprises: Callable[[Ledger, Strategy], np.ndarray]) -> Chance:
        return Chance(
            ledger.board.blocks, partial(surprises, ledger), len(self.field.vendors), records.one_mistake(ledger)
        )

    @cached_property
    def contest(self) -> Contest:
        accounts = [self.ledger.account(strategy) for strategy in self.strategies]
        npv, model_cost = np.array([(account.npv_cost, account.model_cost) for account in accounts]).T[:, :, None]
        return Contest(self.field, npv, model_cost, self.eligible[:, None], self.chance, np.ones(1))

    def lowest_of(self, among: np.ndarray) -> Strategy | None:
        place = self.contest.lowest(among[:, None])[0]
        return self.strategies[place] if place >= 0 else None

    def best_of(self, among: np.ndarray) -> Strategy | None:
        """The lowest eligible one, or else the lowest."""
        return self.lowest_of(among & self.eligible) or self.lowest_of(among)

    @cached_property
    def lowest(self) -> Strategy:
        return self.lowest_of(self.eligible) or self.baseline

    @cached_property
    def ranking(self) -> list[Strategy]:
        left, ranked = np.ones(len(self.strategies), dtype=bool), []
        while strategy := self.lowest_of(left):
            ranked.append(strategy)
            left[self.field.place[strategy]] = False
        return ranked

    @cached_property
    def choice(self) -> Strategy:
        left = self.eligible.copy()
        while strategy := self.lowest_of(left):
            if self.contest.supported(strategy)[0]:
                return strategy
            left[self.field.place[strategy]] = False
        return self.baseline

    def rivals(self, strategy: Strategy) -> dict[str | None, Strategy]:
        """What the strategy has to beat, for each of its vendors and for its model (None)."""
        return {what: self.strategies[rival[0]] for what, rival in self.contest.rivals(strategy) if rival[0] >= 0}

    def gain(self, strategy: Strategy, over: Strategy) -> tuple[float, Interval]:
        """What a strategy saves against another, with its 90% interval."""
        gain, half_width = self.npv(over) - self.npv(strategy), self.chance.half_width(strategy, over)
        return gain, (gain - half_width, gain + half_width)

    def against(self, vendor: str) -> Strategy:
        """The best alternative to a vendor."""
        return self.lowest_of(self.eligible & ~self.field.using(vendor)) or self.baseline

    def same(self, one: Strategy, other: Strategy) -> bool:
        """Whether two strategies make the same mistakes and pay the same bills."""
        tie, ledger = self.tie(self.npv(one)), self.ledger
        spends = [ledger.horizon.clock.present(ledger.account(strategy).spend) for strategy in (one, other)]
        close = abs(self.npv(one) - self.npv(other)) <= tie and abs(spends[0] - spends[1]) <= tie
        return close and self.chance.half_width(one, other) <= 10 * tie

    @cached_property
    def distinct(self) -> list[Strategy]:
        """The eligible strategies from the lowest, with those that are the same counted once."""
        kept: list[Strategy] = []
        for strategy in self.ranking:
            npv = self.npv(strategy)
            equals = (other for other in kept if npv - self.npv(other) <= self.tie(npv))
            if self.eligible[self.field.place[strategy]] and not any(self.same(other, strategy) for other in equals):
                kept.append(strategy)
        return kept
