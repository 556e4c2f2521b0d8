"""Estimates EVI by regression, on what look-ups gained for past records that no fit had seen."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from npvplan.decision.learners import Learner
from npvplan.decision.loss import Loss
from npvplan.decision.sample import Examples, Sample
from npvplan.decision.treatments import act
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
    prediction: np.ndarray
    treatment: Treatment
    choice: np.ndarray | None = None  # what the model acts on, if that is the estimator's own `predict`

    def action(self) -> np.ndarray:
        """Returns what the model does without a look-up."""
        return act(self.treatment, self.loss, self.prediction if self.choice is None else self.choice)

    def inputs(self) -> Sample:
        """Returns the regression's inputs: the known columns, the prediction, the stake and the action."""
        stake = np.broadcast_to(self.loss.stake(), len(self.prediction))
        if self.treatment in TRAINED_ON_COSTS:
            summary = self.prediction.max(axis=1, keepdims=True)
        else:
            summary = self.loss.summary(self.prediction)
        return self.known.beside(np.column_stack([summary, stake, self.action()]))


@dataclass(frozen=True)
class PastLookups:
    """Records that were looked up, with the predictions before and after, and their outcomes."""

    records: BeforeLookup
    looked_up: np.ndarray  # the prediction after the look-up
    outcome: np.ndarray
    weight: np.ndarray
    choice: np.ndarray | None = None  # the same as that of `records`, after the look-up

    def target(self) -> np.ndarray:
        """Returns each look-up's gain, as the regression's target.

        The realised gain is mostly noise, so this is largely the gain that the predictions promised, calibrated to the
        realised total. It is shrunk towards 0 unless the look-ups clearly improved the predictions.
        """
        loss, treatment, base, rich = self.records.loss, self.records.treatment, self.records.prediction, self.looked_up
        before, after = self.records.action(), act(treatment, loss, rich if self.choice is None else self.choice)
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
        base, move = self.records.prediction, self.looked_up - self.records.prediction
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


def learn(past: PastLookups, seed: int) -> Callable[[BeforeLookup], np.ndarray]:
    """Returns a function from records to the money that looking each one up is expected to gain."""
    if not len(past.outcome) or not (target := past.target()).any():
        return lambda records: np.zeros(len(records.prediction), dtype=np.float32)
    unit = np.abs(target).mean()  # learning in this unit makes the fit the same in any currency
    examples = Examples(past.records.inputs(), (target / unit).astype(np.float32).astype(float), past.weight)
    trees = 45 if past.records.loss.is_quantity else 25  # a quantity's gains are less noisy, so support more trees
    settings = _SETTINGS | {"max_iter": trees, "min_samples_leaf": int(np.clip(len(target) // 20, 5, 80))}
    predict = Learner("boosting", settings, classes=0, quantiles=False, seed=seed).fit(examples)
    return lambda records: np.maximum(predict(records.inputs())[:, 0] * unit, 0).astype(np.float32)


def with_recent_learning(rich: np.ndarray, base: np.ndarray, control: np.ndarray, classes: bool) -> np.ndarray:
    """Corrects the predictions of the model that has the vendor's columns (`rich`), since it learns from few rows.

    `base` is the model without those columns, fitted on all rows, and `control` is that model fitted on the same few
    rows as `rich`. Half of their difference is added to `rich`. Giving `rich` the base prediction as a column would
    earn as much, but such stacking helps a weak learner by itself, and a vendor of noise would get the credit.
    """
    if not classes:
        return rich + (base[:, :1] - control[:, :1]) / 2
    shift = np.clip(np.log((base + 1e-3) / (control + 1e-3)) / 2, -1, 1)
    moved = rich * np.exp(shift)
    return np.where(shift.any(axis=1, keepdims=True), moved / moved.sum(axis=1, keepdims=True), rich)
