"""Cash by period, and what it is worth today."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import numpy_financial as npf

OFFSETS = {"start": 0.0, "middle": 0.5, "end": 1.0}


@dataclass(frozen=True, eq=False)
class Cash:
    """An amount for each period, which lie along the last axis, in two parts that are discounted differently."""

    upfront: np.ndarray  # falls at its period's start
    running: np.ndarray  # falls by `timing`

    def __add__(self, other: "Cash") -> "Cash":
        return Cash(self.upfront + other.upfront, self.running + other.running)

    def __sub__(self, other: "Cash") -> "Cash":
        return Cash(self.upfront - other.upfront, self.running - other.running)

    @property
    def total(self) -> np.ndarray:
        """Both parts together, undiscounted."""
        return self.upfront + self.running


@dataclass(frozen=True, eq=False)
class DiscountSchedule:
    """The periods in which cash can fall, with their discount factors. A contract can outlast the plan."""

    length: int
    per_year: int
    annual_rate: float
    offset: float  # where in its period a running cost falls
    covered: np.ndarray | None = None  # the share of each period that is charged for, if not all of every one

    @cached_property
    def share_of_period(self) -> np.ndarray:
        """For each period, the share that is charged of a fee for that period."""
        return np.ones(self.length) if self.covered is None else self.covered

    @cached_property
    def share_of_year(self) -> np.ndarray:
        """For each period, the share that is charged of a fee for the year that begins with it."""
        if self.covered is None:
            return np.ones(self.length)
        running = np.concatenate([[0], np.cumsum(self.covered)])
        return (running[np.minimum(self.period + self.per_year, self.length)] - running[:-1]) / self.per_year

    @cached_property
    def period(self) -> np.ndarray:
        """The index of each period."""
        return np.arange(self.length)

    @cached_property
    def year(self) -> np.ndarray:
        """The plan year of each period, from 0."""
        return self.period // self.per_year

    @cached_property
    def factors(self) -> Cash:
        """What one unit of cash in each period is worth today."""
        with np.errstate(all="ignore"):
            years = np.stack([self.period, self.period + self.offset]) / self.per_year
            return Cash(*npf.pv(self.annual_rate, years, 0, -1))

    @cached_property
    def nothing(self) -> Cash:
        """No cash in any period."""
        return Cash(np.zeros(self.length), np.zeros(self.length))

    def present(self, cash: Cash) -> float:
        """Returns the present value of some cash."""
        return float(cash.upfront @ self.factors.upfront + cash.running @ self.factors.running)

    def by_year(self, cash: Cash) -> np.ndarray:
        """Returns the undiscounted total of each plan year."""
        return np.bincount(self.year, cash.total)
