"""How much of a difference between two strategies could be luck: paired t tests over blocks and over batches."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from scipy.special import stdtrit

from npvplan.ledger.blocks import Blocks
from npvplan.memo import Memo
from npvplan.scenario import Strategy

LEVEL = 0.05
FEWEST_BATCHES = 4
_DRAWS = 4_000


@cache
def _critical(level: float, count: int) -> float:
    return float(stdtrit(count - 1, 1 - level))


def _error(surprises: np.ndarray) -> float:
    """The standard error of a sum, from how its terms stray."""
    return math.sqrt(surprises @ surprises * len(surprises) / (len(surprises) - 1))


@dataclass(frozen=True, eq=False)
class Chance:
    blocks: Blocks
    surprises: Callable[[Strategy], np.ndarray]  # by cell
    vendors: int
    one_mistake: float
    memo: Memo = field(default_factory=Memo)

    @cached_property
    def batches(self) -> np.ndarray:
        """The scored batches that hold records."""
        return np.flatnonzero(self.blocks.by_batch(self.blocks.weight))

    def by_block(self, strategy: Strategy) -> np.ndarray:
        return self.memo.get(("block", strategy), lambda: self.blocks.by_block(self.surprises(strategy)))

    def by_batch(self, strategy: Strategy) -> np.ndarray:
        return self.memo.get(("batch", strategy), lambda: self.blocks.by_batch(self.surprises(strategy))[self.batches])

    def block_margin(self, one: Strategy, other: Strategy, level: float = LEVEL) -> float:
        return _critical(level, self.blocks.count) * _error(self.by_block(one) - self.by_block(other))

    def _batch_margin(self, one: Strategy, other: Strategy) -> float:
        if len(self.batches) < FEWEST_BATCHES:
            return 0.0
        return _critical(LEVEL, len(self.batches)) * _error(self.by_batch(one) - self.by_batch(other))

    def half_width(self, one: Strategy, other: Strategy) -> float:
        """Of the 90% interval of the difference."""
        return max(self.block_margin(one, other), self._batch_margin(one, other))

    def to_beat(self, one: Strategy, other: Strategy) -> float:
        """The lead that passes both tests."""
        return self.memo.get(
            (one, other), lambda: max(self._guarded_margin(one, other), self._batch_margin(one, other))
        )

    def _guarded_margin(self, one: Strategy, other: Strategy) -> float:
        """Each vendor is one more chance to be fooled, so they share the level.

        Where two strategies differ on few records, the rare, dear mistake may not have come up yet, and the spread
        looks smaller than it is. So the spread is taken with one such mistake more, unless there is none at all.
        """
        error = _error(self.by_block(one) - self.by_block(other))
        unseen = self.one_mistake if error > 1e-6 * self.one_mistake else 0.0
        return _critical(LEVEL / max(self.vendors, 1), self.blocks.count) * math.hypot(error, unseen)

    def of_being_lowest(self, strategies: list[Strategy], npv: np.ndarray, seed: int) -> np.ndarray:
        """Redraws the NPVs from their joint error, by blocks or by batches, whichever leaves the first less sure."""
        views = [self.by_block, *([self.by_batch] if len(self.batches) >= FEWEST_BATCHES else [])]
        shares = [_lowest_shares(np.array([view(s) for s in strategies]), npv, seed) for view in views]
        return min(shares, key=lambda share: share[0])


def _lowest_shares(surprises: np.ndarray, npv: np.ndarray, seed: int) -> np.ndarray:
    """The first strategy is the lowest. Those too far behind it to win are left out of the draws."""
    apart, count = surprises - surprises[0], surprises.shape[1]
    errors = np.sqrt((apart**2).sum(axis=1) * count / (count - 1))
    near = np.flatnonzero(npv - npv[0] <= _critical(1e-5, count) * errors)
    values, vectors = np.linalg.eigh(apart[near] @ apart[near].T * count / (count - 1))
    root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
    chance = np.random.default_rng(seed)
    widening = np.sqrt((count - 1) / chance.chisquare(count - 1, (_DRAWS, 1)))
    drawn = npv[near] + widening * (chance.standard_normal((_DRAWS, len(near))) @ root)
    return np.bincount(near[drawn.argmin(axis=1)], minlength=len(npv)) / _DRAWS
