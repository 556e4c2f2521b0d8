"""Which strategies the evidence supports: each thing that one pays for must be shown to earn its keep."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from npvplan.advice.chance import Chance
from npvplan.memo import Memo
from npvplan.scenario import Grid, Strategy

TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Field:
    """The strategies, in the order in which ties are settled."""

    grid: Grid
    memo: Memo = field(default_factory=Memo)

    @cached_property
    def strategies(self) -> tuple[Strategy, ...]:
        return self.grid.by_preference

    @cached_property
    def place(self) -> dict[Strategy, int]:
        return {strategy: place for place, strategy in enumerate(self.strategies)}

    @cached_property
    def vendors(self) -> list[str]:
        return list(dict.fromkeys(purchase.vendor for s in self.strategies for purchase in s.purchases))

    def within(self, vendors: frozenset[str]) -> np.ndarray:
        """The strategies that use only these vendors, or none."""
        return self.memo.get(vendors, lambda: np.array([s.vendors <= vendors for s in self.strategies]))

    def using(self, vendor: str) -> np.ndarray:
        return ~self.within(frozenset(self.vendors) - {vendor})


@dataclass(frozen=True, eq=False)
class Contest:
    """The tables have a row for each strategy, and a column for each stretch of the plan that is judged."""

    field: Field
    npv: np.ndarray
    model_cost: np.ndarray
    eligible: np.ndarray
    chance: Chance
    scale: np.ndarray  # each stretch's luck, as a multiple of that in `chance`

    @cached_property
    def _noise(self) -> np.ndarray:
        return 1e-13 * np.abs(self.npv).max(axis=0)

    def tie(self, npv: np.ndarray | float) -> np.ndarray:
        return TIE * np.abs(npv) + self._noise

    def lowest(self, among: np.ndarray) -> np.ndarray:
        """For each stretch, the place of the lowest strategy, or -1 if there is none."""
        npv = np.where(among, self.npv, np.inf)
        least = npv.min(axis=0)
        return np.where(np.isfinite(least), (npv <= least + self.tie(least)).argmax(axis=0), -1)

    def rivals(self, strategy: Strategy) -> Iterator[tuple[str | None, np.ndarray]]:
        """For each of its vendors, and for its model (None), the strategy that it has to beat."""
        for purchase in strategy.purchases:
            others = self.field.within(strategy.vendors - {purchase.vendor})
            yield purchase.vendor, self.lowest(self.eligible & others[:, None])
        cost = self.model_cost[self.field.place[strategy]] * (1 - TIE)
        dearer = cost > self.model_cost[self.field.place[self.field.grid.baseline]]
        if dearer.any():
            cheaper = (self.model_cost < cost) & self.field.within(strategy.vendors)[:, None]
            yield None, self.lowest(self.eligible & cheaper & dearer)

    def beats(self, strategy: Strategy, rivals: np.ndarray) -> np.ndarray:
        own = self.npv[self.field.place[strategy]]
        lead = self.npv[rivals, np.arange(len(rivals))] - own - self.tie(own)
        needed = np.zeros(len(rivals))
        for rival in set(rivals[(lead > 0) & (rivals >= 0)].tolist()):
            needed[rivals == rival] = self.chance.to_beat(strategy, self.field.strategies[rival])
        return (rivals < 0) | (lead > needed * self.scale)

    def supported(self, strategy: Strategy) -> np.ndarray:
        held = np.ones(len(self.scale), dtype=bool)
        for _, rivals in self.rivals(strategy):
            if not (held := held & self.beats(strategy, rivals)).any():
                break
        return held
