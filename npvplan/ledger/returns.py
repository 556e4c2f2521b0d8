"""IRR and payback of the cash that a strategy saves."""

import math

import numpy as np
from scipy.optimize import brentq

from npvplan.ledger.cash import Cash, Clock

_GROWTHS = np.sinh(np.linspace(-9, 10, 1_200)) / 400  # log returns a period, closest together near 0


def internal_rates(saved: Cash, clock: Clock) -> list[float]:
    """Every annual rate at which the NPV changes sign. numpy-financial's `irr` would pick one without a word."""
    halves = np.concatenate([2 * clock.period, 2 * clock.period + round(2 * clock.offset)])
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
    roots = [brentq(npv, growths[at], growths[at + 1], xtol=1e-14) * clock.per_year for at in crossings]
    return [math.expm1(root) if root < 700 else math.inf for root in roots]


def irr(saved: Cash, clock: Clock) -> tuple[float | None, str | None]:
    """The one IRR, or else why there is none."""
    rates = internal_rates(saved, clock)
    if len(rates) > 1:
        shown = " and ".join(f"{rate:.0%}" if rate < 1e4 else "over a million percent" for rate in rates[:3])
        return None, f"no single IRR: the savings change sign more than once, so the NPV is zero at {shown}"
    if rates and math.isfinite(rates[0]):
        return rates[0], None
    if not saved.total.any():
        return None, "no IRR: its cash is the baseline's"
    return None, f"no IRR: it {'gains' if saved.total.sum() > 0 else 'loses'} at any rate"


def payback(saved: Cash) -> int | None:
    """The period from which the savings, undiscounted, cover the outlay. None if never, or if they do so twice."""
    balance = np.cumsum(saved.total)
    behind = np.flatnonzero(balance < -1e-9 * np.abs(balance).max())
    if not len(behind):
        return 0 if balance[-1] > 0 else None
    once = behind[-1] - behind[0] + 1 == len(behind) and not (balance[: behind[0]] > 0).any()
    return int(behind[-1]) + 1 if once and behind[-1] + 1 < len(balance) else None
