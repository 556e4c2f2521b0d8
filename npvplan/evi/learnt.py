"""The learnt estimator: what a look-up will gain, from what look-ups gained on records that no fit had seen."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from npvplan.decision.learners import Learner
from npvplan.decision.loss import ClassLoss, Loss
from npvplan.decision.sample import Examples, Sample
from npvplan.decision.treatments import act
from npvplan.scenario.models import Treatment

_REALISED_SHARE = 0.1  # the promised gain is far steadier; the realised one shows where the richer model is wrong
_DOUBT = 3.0  # in squared standard errors: evidence below this counts for nothing
_SCALE_SPREAD = 0.3  # how far, before looking, a calibrated promise may be from what is realised
_SETTINGS = {"learning_rate": 0.1, "max_depth": 6, "max_leaf_nodes": 12, "max_features": 0.5}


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

    def target(self) -> np.ndarray:
        """Each look-up's gain, with most of the outcome's luck taken out, and shrunk where the evidence is thin."""
        loss, treatment, base, rich = self.cases.loss, self.cases.treatment, self.cases.prediction, self.looked_up
        before, after = act(treatment, loss, base), act(treatment, loss, rich)
        realised = loss.of(before, self.outcome) - loss.of(after, self.outcome)
        if treatment in ("weights", "metacost"):  # they predict actions, so only outcomes give their promise a scale
            rows = np.arange(len(before))
            promised, proof, spread = loss.stake() * (rich[rows, after] - rich[rows, before]), realised, math.inf
        else:
            truth = self._likeliest_blend()
            promised, spread = loss.expected(before, truth) - loss.expected(after, truth), _SCALE_SPREAD
            proof = loss.misfit(base, self.outcome) - loss.misfit(rich, self.outcome)
        if not (trust := self._trust(proof)):
            return np.zeros(len(realised))
        scaled = promised * self._scale(promised, realised, spread)
        return trust * (_REALISED_SHARE * realised + (1 - _REALISED_SHARE) * scaled)

    def _likeliest_blend(self) -> np.ndarray:
        """The mix of the two predictions that fits the outcomes best. A model that over-reacts gets a smaller part."""
        base, move = self.cases.prediction, self.looked_up - self.cases.prediction
        blends = (base + part * move for part in np.linspace(0.5, 1, 11, dtype=np.float32))
        return min(blends, key=lambda blend: self.weight @ self.cases.loss.misfit(blend, self.outcome))

    def _trust(self, gains: np.ndarray) -> float:
        """From 0, where the total could be luck, to 1."""
        if len(gains) < 2 or (total := self.weight @ gains) <= 0:
            return 0.0
        variance = np.sum((self.weight * (gains - total / self.weight.sum())) ** 2)
        return float(max(0.0, 1 - _DOUBT * variance / total**2))

    def _scale(self, promised: np.ndarray, realised: np.ndarray, spread: float) -> float:
        """Realised over promised, pulled towards 1 by its own standard error against `spread`."""
        if (total := self.weight @ promised) <= 0:
            return 1.0
        ratio = self.weight @ realised / total
        error = np.linalg.norm(self.weight * (realised - ratio * promised)) / total
        return float(max(1 + (ratio - 1) / (1 + (error / spread) ** 2), 0))


def learn(evidence: Evidence, seed: int) -> Callable[[Cases], np.ndarray]:
    """A function from records to the money that looking each one up is expected to gain."""
    if not len(evidence.outcome) or not (target := evidence.target()).any():
        return lambda cases: np.zeros(len(cases.prediction), dtype=np.float32)
    unit = np.abs(target).mean()  # learning in this unit makes the fit the same in any currency
    examples = Examples(evidence.cases.described(), (target / unit).astype(np.float32).astype(float), evidence.weight)
    trees = 25 if isinstance(evidence.cases.loss, ClassLoss) else 45  # a quantity's gains are steadier, and bear more
    settings = _SETTINGS | {"max_iter": trees, "min_samples_leaf": int(np.clip(len(target) // 20, 5, 80))}
    predict = Learner("boosting", settings, classes=0, quantiles=False, seed=seed).fit(examples)
    return lambda cases: np.maximum(predict(cases.described())[:, 0] * unit, 0).astype(np.float32)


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
