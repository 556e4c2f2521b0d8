"""Joint draws of what is uncertain: the luck of the sample, and the numbers that the user gave as ranges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import stdtrit
from scipy.stats import qmc

DRAWS = 2_048
_QUANTILES = (np.arange(DRAWS) + 0.5) / DRAWS


@dataclass(frozen=True, eq=False)
class RangeDraws:
    """Each range drawn independently of the others and of the luck: half below its likely value, and half above.

    The draws are spread evenly on each side. A triangle would give the ends no weight, though the user named them as
    values that could well be true. They come from a Sobol sequence, which is steadier than random draws.
    """

    towards: np.ndarray  # range x (low end, high end) x draw: the share of the way from the likely value to that end

    @classmethod
    @cache
    def of(cls, ranges: int) -> "RangeDraws":
        """Draws so many ranges. The sequence's first dimension is the luck, whose draws are in rising order."""
        points = qmc.Sobol(1 + ranges, scramble=False).random(DRAWS) + 0.5 / DRAWS
        signed = 2 * points[np.argsort(points[:, 0]), 1:].T - 1
        return cls(np.maximum(np.stack([-signed, signed], axis=1), 0))

    def shift(self, place: int, sides: Sequence[Sequence[float]]) -> np.ndarray:
        """Returns how far one range moves a figure in each draw, by interpolation.

        `sides` holds how far it moves it at even steps from the likely value to the low end, and to the high end.
        """
        moved = (
            np.interp(towards, np.linspace(0, 1, len(steps) + 1), [0.0, *steps])
            for towards, steps in zip(self.towards[place], sides, strict=True)
        )
        return sum(moved, np.zeros(DRAWS))


@cache
def luck(observations: int) -> np.ndarray:
    """Returns draws of Student's t for an estimate from so many blocks or batches, scaled so that 90% lie within 1."""
    return stdtrit(observations - 1, _QUANTILES) / stdtrit(observations - 1, 0.95)
