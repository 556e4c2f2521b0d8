"""The four ways in which a learner can take costs into account, which a scenario calls `cost_sensitive`.

`none` and `threshold` share a model of the outcome. `weights` (cost-proportionate weighting) and `metacost` (Domingos's
MetaCost) refit on the right action. They predict actions and not outcomes, so a cost threshold on top of them would
count the costs twice.
"""

import numpy as np

from npvplan.decision.learners import Learner
from npvplan.decision.loss import FLAG, ClassLoss, Loss, TwoClassLoss, argmax
from npvplan.decision.sample import Examples
from npvplan.scenario.models import TRAINED_ON_COSTS, Treatment

BAGS = 10
_BAG_SIZE = 10_000  # a built-in learner's bags stop growing here, until they would be under a quarter of the examples


def act(treatment: Treatment, loss: Loss, prediction: np.ndarray) -> np.ndarray:
    """Returns the action for each prediction."""
    if treatment == "threshold":
        return loss.best(prediction)
    return loss.likeliest(prediction) if treatment == "none" else argmax(prediction)


def flag_priority(treatment: Treatment, loss: TwoClassLoss, prediction: np.ndarray) -> np.ndarray:
    """Returns the expected saving of a flag. A model trained on costs predicts actions, so its vote is used."""
    return loss.stake() * (prediction[:, FLAG] - 0.5) if treatment in TRAINED_ON_COSTS else loss.advantage(prediction)


def weighted(loss: ClassLoss, outcome: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the labels and weights for `weights`: each record counts for what getting it wrong would cost."""
    regret = weight * loss.mean_regret(outcome)
    return loss.right(outcome), regret if regret.any() else weight


def bagged(learner: Learner, examples: Examples) -> np.ndarray:
    """Returns each example's class probabilities, averaged over bootstrap fits. This first step of MetaCost reads no
    costs.
    """
    rng = np.random.default_rng(learner.seed)
    count = len(examples.outcome)
    size = min(count, max(_BAG_SIZE, count // 4)) if learner.is_built_in else count
    draws = (np.bincount(rng.integers(count, size=size), minlength=count) for _ in range(BAGS))
    return sum(learner.resampled(examples, draws), start=np.zeros((1, 1), dtype=np.float32)) / BAGS
