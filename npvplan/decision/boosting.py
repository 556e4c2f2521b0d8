"""When to stop adding trees."""

import math
from typing import Any

import numpy as np
from sklearn.base import is_classifier

_FALLEN = 0.45  # a loss below this share of the noise assumed so far calls for a lower bar
_BAR = 0.8  # of the gain on pure noise
_PATIENCE = 8  # trees


def boost(booster: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
    """Adds trees until they cut the training loss no faster than they would on pure noise.

    So it stops early on a noisy table and goes on where the signal is clean, with no records held out.
    """
    examples = len(labels) if weight is None else weight.sum() ** 2 / (weight @ weight)
    splits = (booster.max_leaf_nodes or 32) - 1
    by_chance = _BAR * _PATIENCE * booster.learning_rate * splits * _useless_split(inputs) / examples
    by_chance *= (labels.max() + 1) / 2 if is_classifier(booster) else np.var(labels)
    booster.set_params(early_stopping=True, validation_fraction=None, n_iter_no_change=_PATIENCE, warm_start=True)
    noise = 1.0  # as a share of the first loss: it starts at the most that it can be, and falls with the loss
    while True:
        booster.set_params(tol=by_chance * noise).fit(inputs, labels, sample_weight=weight)
        left = booster.train_score_[-1] / min(booster.train_score_[0], -1e-300)
        if booster.n_iter_ >= booster.max_iter or not 0 < left < _FALLEN * noise:
            return
        noise = left


def _useless_split(inputs: np.ndarray) -> float:
    """What the best split on pure noise cuts from the summed loss. The curve was fitted to simulated noise."""
    some = np.sort(np.nan_to_num(inputs[:: len(inputs) // 255 + 1]), axis=0)
    choice = np.log(1 + np.count_nonzero(np.diff(some, axis=0), axis=0)).sum()
    return max(1.55 * math.log(1 + choice) - 1.6, 1.0)
