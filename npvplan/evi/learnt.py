"""The learnt estimator: what a look-up will gain, from what look-ups gained on records that no fit had seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from npvplan.decision.learners import Learner
from npvplan.decision.loss import Loss
from npvplan.decision.sample import Examples, Sample
from npvplan.decision.treatments import act
from npvplan.scenario.models import Treatment

_REALISED_SHARE = 0.3  # the promised gain is steadier; the realised one shows where the richer model is wrong
_MOST_SCALE = 3.0
_DOUBT = 3.0  # in squared standard errors: a total gain below this counts for nothing
_SETTINGS = {
    "max_iter": 40,
    "learning_rate": 0.1,
    "max_depth": 6,
    "max_leaf_nodes": 12,
    "max_features": 0.5,
    "min_samples_leaf": 30,
}


@dataclass(frozen=True)
class Cases:
    """Records as they stand before a look-up."""

    known: Sample
    loss: Loss
    prediction: np.ndarray
    treatment: Treatment

    def described(self) -> Sample:
        """The known columns, with the prediction, the stake and how near the decision is to changing."""
        stake = np.broadcast_to(self.loss.stake(), len(self.prediction))
        if self.treatment in ("weights", "metacost"):
            summary = self.prediction.max(axis=1, keepdims=True)
        else:
            summary = self.loss.summary(self.prediction)
        return self.known.beside(np.column_stack([summary, stake, act(self.treatment, self.loss, self.prediction)]))


@dataclass(frozen=True)
class Evidence:
    cases: Cases
    looked_up: np.ndarray  # the prediction after the look-up
    outcome: np.ndarray
    weight: np.ndarray

    def gains(self) -> tuple[np.ndarray, np.ndarray]:
        """What each switch of action promised, by the richer model, and what it realised."""
        loss, treatment = self.cases.loss, self.cases.treatment
        before, after = act(treatment, loss, self.cases.prediction), act(treatment, loss, self.looked_up)
        if treatment in ("weights", "metacost"):
            rows = np.arange(len(before))
            promised = loss.stake() * (self.looked_up[rows, after] - self.looked_up[rows, before])
        else:
            promised = loss.expected(before, self.looked_up) - loss.expected(after, self.looked_up)
        return promised, loss.of(before, self.outcome) - loss.of(after, self.outcome)


def learn(evidence: Evidence, seed: int) -> Callable[[Cases], np.ndarray]:
    """A function from records to the money that looking each one up is expected to gain."""
    promised, realised = evidence.gains()
    weight = evidence.weight
    trust = _trust(realised, weight)
    if not trust:
        return lambda cases: np.zeros(len(cases.prediction), dtype=np.float32)
    scale = min(weight @ realised / (weight @ promised), _MOST_SCALE) if weight @ promised > 0 else 0.0
    target = realised if not scale else _REALISED_SHARE * realised + (1 - _REALISED_SHARE) * scale * promised
    unit = np.abs(target).mean()  # learning in this unit makes the fit the same in any currency
    examples = Examples(evidence.cases.described(), (target / unit).astype(np.float32).astype(float), weight)
    predict = Learner("boosting", _SETTINGS, classes=0, quantiles=False, seed=seed).fit(examples)
    return lambda cases: np.maximum(predict(cases.described())[:, 0] * (unit * trust), 0).astype(np.float32)


def _trust(realised: np.ndarray, weight: np.ndarray) -> float:
    """From 0, where the total gain could be luck, to 1."""
    if len(realised) < 2 or (total := weight @ realised) <= 0:
        return 0.0
    variance = np.sum((weight * (realised - total / weight.sum())) ** 2)
    return float(max(0.0, 1 - _DOUBT * variance / total**2))


def brought_up_to_date(rich: np.ndarray, base: np.ndarray, control: np.ndarray, classes: bool) -> np.ndarray:
    """The richer model has few rows. This adds half of what the base model has learnt beyond them.

    `control` is the base model fitted on those few rows. Giving the richer model the base prediction as a column would
    earn as much, but a second layer helps a weak learner by itself, and a vendor of noise would get the credit.
    """
    if not classes:
        return rich + (base[:, :1] - control[:, :1]) / 2
    shift = np.clip(np.log((base + 1e-3) / (control + 1e-3)) / 2, -1, 1)
    moved = rich * np.exp(shift)
    return np.where(shift.any(axis=1, keepdims=True), moved / moved.sum(axis=1, keepdims=True), rich)
