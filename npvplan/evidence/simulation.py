"""Joint draws of what is uncertain: the luck of the sample, and the numbers that the user gave as ranges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import stdtrit

from npvplan.scenario.values import Range

DRAWS = 2_000
_QUANTILES = (np.arange(DRAWS) + 0.5) / DRAWS


@dataclass(frozen=True, eq=False)
class RangeDraws:
    """Each range drawn from its triangular distribution, independently of the others and of the luck.

    Every quantile is drawn once (a Latin hypercube), so the chances hardly depend on the seed.
    """

    towards: np.ndarray  # range x (low end, high end) x draw: the share of the way from the likely value to that end

    @classmethod
    def of(cls, ranges: Sequence[Range], seed: int) -> "RangeDraws":
        """Draws the ranges."""
        rng, towards = np.random.default_rng(seed), np.zeros((len(ranges), 2, DRAWS))
        for place, ends in enumerate(ranges):
            below, quantile = (ends.likely - ends.low) / (ends.high - ends.low or 1), rng.permutation(_QUANTILES)
            for side, (tail, mass) in enumerate([(quantile, below), (1 - quantile, 1 - below)]):
                towards[place, side] = np.maximum(1 - np.sqrt(tail / mass), 0) if mass else 0
        return cls(towards)

    def shifts(self, at_ends: np.ndarray) -> np.ndarray:
        """Returns range x draw: how far each range moves a figure, given how far its two ends do (range x 2)."""
        return np.einsum("re,red->rd", at_ends.reshape(-1, 2), self.towards)


@cache
def luck(observations: int) -> np.ndarray:
    """Returns draws of Student's t for an estimate from so many blocks or batches, scaled so that 90% lie within 1."""
    return stdtrit(observations - 1, _QUANTILES) / stdtrit(observations - 1, 0.95)
