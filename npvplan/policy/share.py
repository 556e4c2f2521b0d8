"""Measures how much of a policy's gain a rule keeps, from what the look-ups of each really saved and cost."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pandas as pd

from npvplan.decision.strategies import NOBODY, Step
from npvplan.evi.waterfall import Cost
from npvplan.evidence.paired import FEWEST_BATCHES, LEVEL, Interval, critical_value
from npvplan.ledger.backtest import Decisions
from npvplan.ledger.blocks import blocks_of
from npvplan.ledger.tariffs import Tariff
from npvplan.ledger.thresholds import Descent, Thresholds, step_cost
from npvplan.ledger.waterfalls import realised

ENOUGH = 0.85  # of the policy's gain
_WIDEST = 0.5  # a share with a wider interval says nothing, unless all of the interval is under `ENOUGH`


class Keeps(Enum):
    """What the later records say of a rule."""

    ENOUGH = auto()
    PROBABLY_ENOUGH = auto()  # but the interval reaches below the mark
    TOO_LITTLE = auto()
    TOO_NOISY = auto()
    NO_GAIN_SHOWN = auto()  # by the policy itself, so there is nothing to take a share of


@dataclass(frozen=True)
class KeptShare:
    """A rule beside its policy, on records that the rule was not fitted on. Money is for one period's volume."""

    records: int
    are_later: bool  # False if the trial was cross-fitted, so that they are only other records
    policy_gain: float  # over no targeted look-up, and net of the bills
    rule_gain: float
    policy_asks: float  # the share of the records that get a first look-up
    rule_asks: float
    interval: Interval | None  # 90%, of the share. None if the policy's gain could be luck

    @property
    def status(self) -> Keeps:
        """Whether the rule keeps enough, as far as these records can tell."""
        if self.interval is None:
            return Keeps.NO_GAIN_SHOWN
        low, high = self.interval
        if high - low > _WIDEST and high >= ENOUGH:
            return Keeps.TOO_NOISY
        if low >= ENOUGH:
            return Keeps.ENOUGH
        return Keeps.PROBABLY_ENOUGH if self.rule_gain >= ENOUGH * self.policy_gain else Keeps.TOO_LITTLE

    @property
    def share(self) -> float | None:
        """The rule's gain over the policy's, or None where that would mean nothing."""
        return None if self.status in (Keeps.NO_GAIN_SHOWN, Keeps.TOO_NOISY) else self.rule_gain / self.policy_gain


@dataclass(frozen=True, eq=False)
class FirstSteps:
    """The replay's scored records, on which any choice of first look-ups can be followed through and priced.

    The random `explore` share is left out, since it is bought beside the policy and the rule alike.
    """

    decisions: Decisions
    descent: Descent
    thresholds: Thresholds
    tariffs: Mapping[str, Tariff]
    volume: float  # the records in a period

    @cached_property
    def nets(self) -> dict[str, np.ndarray]:
        """By vendor, the expected net gain of asking it first, for one case. It is -inf where it cannot be asked."""
        descent, induction = self.descent, self.descent.induction(self.thresholds)
        cost: Cost = step_cost(self.thresholds, descent.bills_hits, descent.part[:0])
        steps = (Step(NOBODY, vendor) for vendor in descent.order)
        return {step.vendor: induction.net(step, descent.steps[step], cost).astype(float) for step in steps}

    @cached_property
    def first_held_out(self) -> int:
        """Where the later half of the records begins. It is the start of a batch if one is near."""
        size, starts = len(self.descent.part), np.flatnonzero(np.diff(self.descent.part)) + 1
        near = starts[np.abs(starts - size / 2) <= size / 5]
        return int(near[np.abs(near - size / 2).argmin()]) if len(near) else size // 2

    def kept_by(self, first: np.ndarray) -> KeptShare:
        """Compares the policy with asking the vendor in `first` about each record, and then following the policy."""
        later, steps = slice(self.first_held_out, None), dict(self.descent.steps)
        for step in (Step(NOBODY, vendor) for vendor in self.descent.order):
            steps[step] = replace(steps[step], gain=np.where(first == step.vendor, np.finfo("f").max, -np.inf))
        unexplored = replace(self.descent, explored=np.zeros_like(self.descent.explored))
        paths = [one.paths(self.thresholds) for one in (unexplored, replace(unexplored, steps=steps))]
        (policy_gain, policy_parts), (rule_gain, rule_parts) = (self._gain(path, later) for path in paths)
        asks = (float(np.average(path[later] > 0, weights=self.descent.weight[later])) for path in paths)
        gains, parts = np.array([policy_gain, rule_gain]), np.array([policy_parts, rule_parts])
        intervals = [self._interval(gains, parts, group, later) for group in self._groupings(later)]
        interval = None if None in intervals else max(filter(None, intervals), key=lambda ends: ends[1] - ends[0])
        are_later = not self.decisions.spec.history.timeline.is_cross_fitted
        return KeptShare(len(first[later]), are_later, policy_gain, rule_gain, next(asks), next(asks), interval)

    def _scale(self, rows: slice) -> float:
        return self.volume / self.descent.weight[rows].sum()

    def _gain(self, path: np.ndarray, rows: slice) -> tuple[float, np.ndarray]:
        """The net gain in a period of records like these, and each record's part in how it might have differed."""
        scale, weight = self._scale(rows), self.descent.weight[rows]
        costs, units = realised(self.decisions, self.descent, path)
        parts = scale * (realised(self.decisions, self.descent, np.zeros_like(path))[0] - costs)[rows]
        gain = float(parts.sum())
        for vendor, tariff in self.tariffs.items():
            billed = scale * units[vendor][rows]
            gain -= float(tariff.charge(billed.sum()))
            parts = parts - tariff.slope(billed.sum()) * billed
        return gain, parts - weight * parts.sum() / weight.sum()

    def _groupings(self, rows: slice) -> list[np.ndarray]:
        """Each record's block and, if there are enough batches, its batch. Either may err together."""
        blocks = blocks_of(self.decisions.spec.history)
        block, batch = (pd.factorize(group[rows])[0] for group in (blocks.block[blocks.cell], self.descent.part))
        return [block, batch] if batch.max() + 1 >= FEWEST_BATCHES else [block]

    def _interval(self, gains: np.ndarray, parts: np.ndarray, group: np.ndarray, rows: slice) -> Interval | None:
        """Fieller's interval for the ratio of the gains, which has no ends if the policy's own could be nothing.

        As in the verdict, each gain's error counts one more costly mistake than has been seen.
        """
        if (count := int(group.max()) + 1) < 2:
            return None
        sums = np.array([np.bincount(group, part) for part in parts])
        unseen = self._scale(rows) * self.decisions.spec.worst_mistake
        covariance = sums @ sums.T * count / (count - 1) + np.eye(2) * unseen**2
        (a, b), (_, c) = np.outer(gains, gains) - critical_value(LEVEL, count) ** 2 * covariance
        if gains[0] <= 0 or a <= 0:
            return None
        root = math.sqrt(max(b * b - a * c, 0))
        return float((b - root) / a), float((b + root) / a)
