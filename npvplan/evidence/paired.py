"""Paired t tests between two strategies' NPVs, over blocks of records and over batches."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import chdtri, stdtrit

from npvplan.caching import memoized
from npvplan.decision.strategies import Strategy
from npvplan.ledger.accounts import Account, Step
from npvplan.ledger.blocks import Blocks
from npvplan.ledger.ledger import Ledger
from npvplan.ledger.policies import PolicyRun
from npvplan.ledger.successes import SuccessFee

LEVEL = 0.05  # one-sided, so that intervals are 90%
FEWEST_BATCHES = 4  # with fewer, there is no test over batches
_DRAWS = 4_000
Interval = tuple[float, float]
Course = Strategy | tuple[Step, ...]  # one strategy that is kept throughout, or a sequence of them


@memoized
def account_of(ledger: Ledger, course: Course) -> Account:
    """Returns the account of a course of action."""
    return ledger.account(course) if isinstance(course, Strategy) else ledger.account_of(course)


def strategies_of(course: Course) -> tuple[Strategy, ...]:
    """Returns the strategies that a course of action takes up, in order."""
    return (course,) if isinstance(course, Strategy) else tuple(strategy for _, strategy in course)


@dataclass(frozen=True, eq=False)
class PairedTest:
    """Compares strategies on the same records, so that the luck which they share cancels out.

    The test over blocks allows for records that err together. The test over batches allows for whole months that do.
    """

    blocks: Blocks
    account: Callable[[Course], Account]
    vendors: int  # each is one more chance to be fooled, so they share the level (a Bonferroni correction)
    typical: float  # what a cost on a typical scored record counts for in an NPV

    @classmethod
    def of(cls, ledger: Ledger, ignoring_lead_times: bool = False) -> "PairedTest":
        """Tests a ledger's accounts, or those that its strategies would have if each could decide from the start."""

        def account(course: Course) -> Account:
            is_early = ignoring_lead_times and isinstance(course, Strategy) and ledger.ready(course)
            return account_of(ledger, ((0, strategies_of(course)[0]),) if is_early else course)

        horizon, backtest = ledger.horizon, ledger.backtest
        typical = float(np.average(horizon.batch_weights(horizon.discounts), weights=horizon.replayed))
        return cls(backtest.blocks, account, len(ledger.grid.vendors), typical)

    @memoized
    def _by_cell(self, strategy: Course) -> np.ndarray:
        return residuals(self.account(strategy))

    @memoized
    def by_block(self, strategy: Course) -> np.ndarray:
        """Returns the strategy's residuals, summed over each block."""
        return self.blocks.by_block(self._by_cell(strategy))

    @memoized
    def by_batch(self, strategy: Course) -> np.ndarray:
        """Returns the strategy's residuals, summed over each scored batch that holds records."""
        return self.blocks.by_batch(self._by_cell(strategy))[self.blocks.filled_batches]

    def block_margin(self, one: Course, other: Course, level: float = LEVEL) -> float:
        """Returns the one-sided margin of error of the difference in NPV, from the blocks."""
        return critical_value(level, self.blocks.count) * standard_error(self.by_block(one) - self.by_block(other))

    def _batch_margin(self, one: Course, other: Course) -> float:
        if (batches := len(self.blocks.filled_batches)) < FEWEST_BATCHES:
            return 0.0
        return critical_value(LEVEL, batches) * standard_error(self.by_batch(one) - self.by_batch(other))

    def half_width(self, one: Course, other: Course) -> float:
        """Returns half the width of the difference's 90% interval, by whichever test gives the wider one."""
        return max(self.block_margin(one, other), self._batch_margin(one, other))

    def likely_error(self, one: Course, other: Course) -> float:
        """Returns the best guess at the difference's standard error, where `half_width` is a cautious one.

        It is that of the blocks, unless the batches vary more than those would in nine histories out of ten.
        """
        error, batches = standard_error(self.by_block(one) - self.by_block(other)), len(self.blocks.filled_batches)
        if batches < FEWEST_BATCHES:
            return error
        by_batches = standard_error(self.by_batch(one) - self.by_batch(other))
        return by_batches if by_batches**2 * (batches - 1) > error**2 * chdtri(batches - 1, 0.1) else error

    def observations(self, one: Course, other: Course) -> int:
        """Returns the number of blocks or of batches, whichever `half_width` rests on."""
        by_blocks = self.block_margin(one, other) >= self._batch_margin(one, other)
        return self.blocks.count if by_blocks else len(self.blocks.filled_batches)

    @memoized
    def lead_needed(self, one: Course, other: Course) -> float:
        """Returns by how much one strategy's NPV must be below the other's to pass both tests.

        Where two strategies differ on few records, the rare and costly mistake may not have come up yet, and the
        spread looks smaller than it is. So the block test counts one more such mistake, unless they never differ.
        """
        error = standard_error(self.by_block(one) - self.by_block(other))
        runs = (phase.run.replayed for strategy in (one, other) for phase in self.account(strategy).phases)
        unseen = self.typical * max(run.decisions.spec.worst_mistake for run in runs)
        unseen = unseen if error > 1e-6 * unseen else 0.0
        by_blocks = critical_value(LEVEL / max(self.vendors, 1), self.blocks.count) * math.hypot(error, unseen)
        return max(by_blocks, self._batch_margin(one, other))

    def probability_lowest(self, strategies: list[Strategy], npv: np.ndarray, seed: int) -> np.ndarray:
        """Returns each strategy's probability of truly having the lowest NPV. The first must be the lowest on paper.

        The NPVs are drawn again from their joint error, by blocks or by batches, whichever leaves the first less sure.
        """
        sums = [self.by_block, *([self.by_batch] if len(self.blocks.filled_batches) >= FEWEST_BATCHES else [])]
        shares = [_shares_lowest(np.array([summed(s) for s in strategies]), npv, seed) for summed in sums]
        return min(shares, key=lambda share: share[0])


def residuals(account: Account) -> np.ndarray:
    """Returns each cell's part of an account's NPV, less what its records would cost at the mean. They sum to 0."""
    parts = []
    for phase in account.phases:
        prices = tuple((vendor, account.bills[vendor].unit_price) for vendor in phase.strategy.policy.targeted_vendors)
        parts.append(_phase_residuals(phase.run, phase.start, phase.stop, prices))
        for fee in phase.run.success_fees:
            slope = account.bills[fee.vendor].slope
            if slope is not None and (top := slope.max()):  # scaled to 1, so that one result serves at every price
                parts.append(top * _fee_residuals(phase.run, fee, tuple((phase.active * slope / top).round(12))))
    return np.sum(parts, axis=0)


@memoized
def _phase_residuals(run: PolicyRun, start: int, stop: int, unit_prices: tuple[tuple[str, float], ...]) -> np.ndarray:
    return run.residuals(run.horizon.between(start, stop) * run.horizon.discounts, dict(unit_prices))


@memoized
def _fee_residuals(run: PolicyRun, fee: SuccessFee, prices: tuple[float, ...]) -> np.ndarray:
    return run.success_residuals(np.array(prices) * run.horizon.discounts, fee)


@cache
def critical_value(level: float, count: int) -> float:
    """Returns the one-sided critical value of Student's t, for so many observations."""
    return float(stdtrit(count - 1, 1 - level))


def standard_error(centred: np.ndarray) -> float:
    """Returns the standard error of a sum, from its terms' residuals."""
    return math.sqrt(centred @ centred * len(centred) / (len(centred) - 1))


def _shares_lowest(summed: np.ndarray, npv: np.ndarray, seed: int) -> np.ndarray:
    """Draws NPVs from a multivariate t. `summed` is strategy x block. Those too far behind to win are not drawn."""
    apart, count = summed - summed[0], summed.shape[1]
    errors = np.sqrt((apart**2).sum(axis=1) * count / (count - 1))
    near = np.flatnonzero(npv - npv[0] <= critical_value(1e-5, count) * errors)
    values, vectors = np.linalg.eigh(apart[near] @ apart[near].T * count / (count - 1))
    root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T  # of the covariance
    rng = np.random.default_rng(seed)
    widening = np.sqrt((count - 1) / rng.chisquare(count - 1, (_DRAWS, 1)))
    drawn = npv[near] + widening * (rng.standard_normal((_DRAWS, len(near))) @ root)
    return np.bincount(near[drawn.argmin(axis=1)], minlength=len(npv)) / _DRAWS
