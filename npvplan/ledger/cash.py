"""Cash by period, and what it is worth today."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import numpy_financial as npf

OFFSETS = {"start": 0.0, "middle": 0.5, "end": 1.0}


@dataclass(frozen=True, eq=False)
class Cash:
    """Periods lie along the last axis."""

    upfront: np.ndarray  # falls at its period's start
    running: np.ndarray  # falls by `timing`

    def __add__(self, other: "Cash") -> "Cash":
        return Cash(self.upfront + other.upfront, self.running + other.running)

    def __sub__(self, other: "Cash") -> "Cash":
        return Cash(self.upfront - other.upfront, self.running - other.running)

    @property
    def total(self) -> np.ndarray:
        return self.upfront + self.running


@dataclass(frozen=True)
class Clock:
    """The periods in which cash can fall: the plan's, and those that a contract can outlast it by."""

    length: int
    per_year: int
    annual_rate: float
    offset: float  # where in its period a running cost falls

    @cached_property
    def period(self) -> np.ndarray:
        return np.arange(self.length)

    @cached_property
    def year(self) -> np.ndarray:
        return self.period // self.per_year

    @cached_property
    def factors(self) -> Cash:
        """What one unit of cash is worth today."""
        with np.errstate(all="ignore"):
            years = np.stack([self.period, self.period + self.offset]) / self.per_year
            return Cash(*npf.pv(self.annual_rate, years, 0, -1))

    @cached_property
    def nothing(self) -> Cash:
        return Cash(np.zeros(self.length), np.zeros(self.length))

    def present(self, cash: Cash) -> float:
        return float(cash.upfront @ self.factors.upfront + cash.running @ self.factors.running)

    def by_year(self, cash: Cash) -> np.ndarray:
        return np.bincount(self.year, cash.total)
