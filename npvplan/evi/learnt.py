"""Estimates EVI by regression, on what look-ups gained for past records that no fit had seen."""

import math
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from npvplan.decision.capacity import cut_off_for_share
from npvplan.decision.learners import Learner, Predictor
from npvplan.decision.loss import Loss, TwoClassLoss
from npvplan.decision.sample import Examples, Sample
from npvplan.decision.treatments import act, flag_priority
from npvplan.evi.answers import Predicted
from npvplan.evi.waterfall import Prospect
from npvplan.scenario.models import TRAINED_ON_COSTS, Treatment

_REALISED_SHARE = 0.1  # the promised gain is far less noisy, but the realised one shows where the model is wrong
_LEAST_EVIDENCE = 3.0  # a squared t statistic; an improvement below it counts for nothing
_PRIOR_ERROR = 0.3  # the prior standard deviation of the realised gain over the promised one
_SETTINGS = {"learning_rate": 0.1, "max_depth": 6, "max_leaf_nodes": 12, "max_features": 0.5}


@dataclass(frozen=True)
class BeforeLookup:
    """Records as they stand before a look-up: their known columns, their costs and the model's prediction."""

    known: Sample
    loss: Loss
    predicted: Predicted
    treatment: Treatment
    pattern: np.ndarray | None = None  # which of the vendors that were asked earlier had a hit, if any were asked

    def action(self) -> np.ndarray:
        """Returns what the model does without a look-up."""
        return act(self.treatment, self.loss, self.predicted.acted_on)

    def inputs(self) -> Sample:
        """Returns the regression's inputs: the known columns, and where each record stands."""
        return self.known.beside(position(self.loss, self.predicted, self.treatment, self.pattern))

    def take(self, rows: np.ndarray) -> "BeforeLookup":
        """Returns some of the records."""
        pattern = None if self.pattern is None else self.pattern[rows]
        return BeforeLookup(
            self.known.take(rows), self.loss.take(rows), self.predicted.take(rows), self.treatment, pattern
        )

    def charging(self, flag_price: float) -> "BeforeLookup":
        """Returns the records with a further cost on each flag, which stands for the room that it takes up."""
        return replace(self, loss=cast(TwoClassLoss, self.loss).charging(flag_price)) if flag_price else self


def position(loss: Loss, predicted: Predicted, treatment: Treatment, pattern: np.ndarray | None) -> np.ndarray:
    """Returns where each record stands: its prediction, its stake, its action and any earlier hits."""
    values = predicted.values
    summary = values.max(axis=1, keepdims=True) if treatment in TRAINED_ON_COSTS else loss.summary(values)
    columns = [summary, np.broadcast_to(loss.stake(), len(values)), act(treatment, loss, predicted.acted_on)]
    return np.column_stack(columns if pattern is None else [*columns, pattern])


@dataclass(frozen=True)
class PastLookups:
    """Records that were looked up, with the predictions before and after, and their outcomes."""

    records: BeforeLookup
    after: Predicted
    outcome: np.ndarray
    weight: np.ndarray

    def flag_price(self, share: float) -> float:
        """Returns what the last flag gains if only this share of the cases can have one, midway through looking up."""
        loss, treatment = cast(TwoClassLoss, self.records.loss), self.records.treatment
        priorities = (flag_priority(treatment, loss, side.values) for side in (self.records.predicted, self.after))
        return float(np.mean([cut_off_for_share(priority, self.weight, share) for priority in priorities]))

    def target(self) -> np.ndarray:
        """Returns each look-up's gain, as the regression's target.

        What a vendor adds after another's hit may be nothing like what it adds after a miss, so each is judged apart.
        """
        if (pattern := self.records.pattern) is None:
            return self._gains()
        gains = np.zeros(len(pattern))
        for rows in (np.flatnonzero(pattern == one) for one in np.unique(pattern)):
            alike = PastLookups(self.records.take(rows), self.after.take(rows), self.outcome[rows], self.weight[rows])
            gains[rows] = alike._gains()
        return gains

    def _gains(self) -> np.ndarray:
        """The realised gain is mostly noise, so this is largely the gain that the predictions promised.

        That is calibrated to the realised total, and shrunk towards 0 unless the look-ups clearly improved them.
        """
        loss, treatment = self.records.loss, self.records.treatment
        base, rich = self.records.predicted.values, self.after.values
        before, after = self.records.action(), act(treatment, loss, self.after.acted_on)
        realised = loss.realised(before, self.outcome) - loss.realised(after, self.outcome)
        if treatment in TRAINED_ON_COSTS:  # they predict actions, so only outcomes can calibrate their promise
            rows = np.arange(len(before))
            promised, prior_error = loss.stake() * (rich[rows, after] - rich[rows, before]), math.inf
            improvement = realised
        else:
            truth = self._best_blend()
            promised, prior_error = loss.expected(before, truth) - loss.expected(after, truth), _PRIOR_ERROR
            improvement = loss.proper_score(base, self.outcome) - loss.proper_score(rich, self.outcome)
        if not (shrinkage := self._shrinkage(improvement)):
            return np.zeros(len(realised))
        scaled = promised * self._calibration(promised, realised, prior_error)
        return shrinkage * (_REALISED_SHARE * realised + (1 - _REALISED_SHARE) * scaled)

    def _best_blend(self) -> np.ndarray:
        """The mix of the two predictions that fits the outcomes best, which tempers a model that over-reacts."""
        base, move = self.records.predicted.values, self.after.values - self.records.predicted.values
        blends = (base + part * move for part in np.linspace(0.5, 1, 11, dtype=np.float32))
        return min(blends, key=lambda blend: self.weight @ self.records.loss.proper_score(blend, self.outcome))

    def _shrinkage(self, gains: np.ndarray) -> float:
        """A James-Stein factor: 0 where the total improvement could be noise, rising to 1 where it is certain."""
        if len(gains) < 2 or (total := self.weight @ gains) <= 0:
            return 0.0
        variance = np.sum((self.weight * (gains - total / self.weight.sum())) ** 2)
        return float(max(0.0, 1 - _LEAST_EVIDENCE * variance / total**2))

    def _calibration(self, promised: np.ndarray, realised: np.ndarray, prior_error: float) -> float:
        """The realised gain over the promised one, pulled towards 1 by as much as it is uncertain."""
        if (total := self.weight @ promised) <= 0:
            return 1.0
        ratio = self.weight @ realised / total
        error = np.linalg.norm(self.weight * (realised - ratio * promised)) / total
        return float(max(1 + (ratio - 1) / (1 + (error / prior_error) ** 2), 0))


@dataclass(frozen=True)
class GainModel:
    """A fitted function from records to the money that looking each one up is expected to gain."""

    predict: Predictor | None  # None if no look-up is expected to gain anything
    unit: float = 1.0
    flag_price: float = 0.0

    def __call__(self, records: BeforeLookup) -> np.ndarray:
        """Returns each record's expected gain, which allows for the chance of no hit."""
        if self.predict is None:
            return np.zeros(len(records.known), dtype=np.float32)
        gain = self.predict(records.charging(self.flag_price).inputs())[:, 0] * self.unit
        return np.maximum(gain, 0).astype(np.float32)


def learn(past: PastLookups, seed: int, flag_share: float | None = None) -> GainModel:
    """Fits the gain of a look-up. `flag_share` is the most cases that can be flagged, if there is a capacity."""
    flag_price = 0.0 if flag_share is None or not len(past.outcome) else past.flag_price(flag_share)
    past = replace(past, records=past.records.charging(flag_price))
    if not len(past.outcome) or not (target := past.target()).any():
        return GainModel(None)
    unit = np.abs(target).mean()  # learning in this unit makes the fit the same in any currency
    examples = Examples(past.records.inputs(), (target / unit).astype(np.float32).astype(float), past.weight)
    trees = 45 if past.records.loss.is_quantity else 25  # a quantity's gains are less noisy, so support more trees
    settings = _SETTINGS | {"max_iter": trees, "min_samples_leaf": int(np.clip(len(target) // 20, 5, 80))}
    return GainModel(
        Learner("boosting", settings, classes=0, quantiles=False, seed=seed).fit(examples), unit, flag_price
    )


@dataclass(frozen=True)
class HitRates:
    """A vendor's chance of a hit, for each pattern of hits among the vendors that were asked before it."""

    by_pattern: np.ndarray
    left: float  # the share of the past rate that is left, which is under 1 if the rate has fallen

    @classmethod
    def of(cls, hit: np.ndarray, pattern: np.ndarray, weight: np.ndarray, patterns: int, most: float) -> "HitRates":
        """Takes the rates from past look-ups. `most` is the overall rate today, if that is known to have fallen."""
        if not hit.any():
            return cls(np.zeros(patterns, dtype=np.float32), 0.0)
        overall, (hits, asked) = (
            np.average(hit, weights=weight),
            (np.bincount(pattern, w, patterns) for w in (weight * hit, weight)),
        )
        rates = np.divide(hits, asked, out=np.full(patterns, overall), where=asked > 0)
        return cls(rates.astype(np.float32), float(min(most / overall, 1.0)))

    def prospect(self, gain: np.ndarray, pattern: np.ndarray, askable: np.ndarray) -> Prospect:
        """Returns what a step promises today, given the gain that was learnt at the past rate."""
        hit_rate = self.by_pattern[pattern] * self.left * askable
        return Prospect(np.where(askable, gain * self.left * (hit_rate > 0), -np.inf).astype(np.float32), hit_rate)
