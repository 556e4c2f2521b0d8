"""The internal rate of return and the payback period of the cash that a strategy saves."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.optimize import brentq

from npvplan.ledger.cash import Cash, DiscountSchedule

_GROWTHS = np.sinh(np.linspace(-9, 10, 1_200)) / 400  # log returns a period, closest together near 0


class IrrStatus(StrEnum):
    """Whether some savings have one internal rate of return, and if not, why not."""

    SINGLE = "single"
    SEVERAL = "several"
    SAME_CASH = "same_cash"
    ALWAYS_GAINS = "always_gains"
    ALWAYS_LOSES = "always_loses"


@dataclass(frozen=True)
class InternalRate:
    """The internal rate of return (IRR) of some savings."""

    status: IrrStatus
    roots: list[float]  # every annual rate at which their NPV changes sign

    @property
    def rate(self) -> float | None:
        """The annual rate, if there is exactly one."""
        return self.roots[0] if self.status is IrrStatus.SINGLE else None


def _roots(saved: Cash, schedule: DiscountSchedule) -> list[float]:
    """Every annual rate at which the NPV changes sign. numpy-financial's `irr` would pick one without a word."""
    halves = np.concatenate([2 * schedule.period, 2 * schedule.period + round(2 * schedule.offset)])
    flows = np.bincount(halves, np.concatenate([saved.upfront, saved.running]))
    when = np.flatnonzero(np.abs(flows) > 1e-12 * np.abs(flows).max())
    flows, periods = flows[when], when / 2
    changes = np.count_nonzero(np.diff(np.sign(flows)))
    if not changes:
        return []

    def npv(growth: np.ndarray | float) -> np.ndarray:
        exponents = -np.multiply.outer(growth, periods)
        return np.exp(exponents - exponents.max(axis=-1, keepdims=True)) @ flows

    growths = _GROWTHS[[0, -1]] if changes == 1 else _GROWTHS
    crossings = np.flatnonzero(np.diff(npv(growths) > 0))
    roots = [brentq(npv, growths[at], growths[at + 1], xtol=1e-14) * schedule.per_year for at in crossings]
    return [math.expm1(root) if root < 700 else math.inf for root in roots]


def internal_rate(saved: Cash, schedule: DiscountSchedule) -> InternalRate:
    """Returns the IRR of the cash saved, or the reason why there is no single one."""
    roots = _roots(saved, schedule)
    if len(roots) > 1:
        return InternalRate(IrrStatus.SEVERAL, roots)
    if roots and math.isfinite(roots[0]):
        return InternalRate(IrrStatus.SINGLE, roots)
    if not saved.total.any():
        return InternalRate(IrrStatus.SAME_CASH, roots)
    return InternalRate(IrrStatus.ALWAYS_GAINS if saved.total.sum() > 0 else IrrStatus.ALWAYS_LOSES, roots)


def payback(saved: Cash) -> int | None:
    """Returns the period from which the undiscounted savings cover the outlay, if they do so once and for good."""
    balance = np.cumsum(saved.total)
    behind = np.flatnonzero(balance < -1e-9 * np.abs(balance).max())
    if not len(behind):
        return 0 if balance[-1] > 0 else None
    once = behind[-1] - behind[0] + 1 == len(behind) and not (balance[: behind[0]] > 0).any()
    return int(behind[-1]) + 1 if once and behind[-1] + 1 < len(balance) else None
