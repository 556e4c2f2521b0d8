"""This module decides when gradient boosting stops adding trees: early stopping with no validation set."""

import math
from typing import Any

import numpy as np
from sklearn.base import is_classifier

_RESUME_BELOW = 0.45  # boosting resumes if the loss has fallen below this share of the noise assumed so far
_NOISE_GAIN_SHARE = 0.8  # trees must gain at least this share of what they would gain on pure noise
_PATIENCE = 8  # the number of trees over which the gain is measured
_BINNING_SAMPLE = 200_000  # scikit-learn finds the bins of a larger table from so many rows, drawn by their weights
_SURE_TO_BE_DRAWN = 20  # a sample that is expected to hold so many cells holds none about twice in a billion times
_SURE_TO_BE_KEPT = 9  # holding out a tenth of the rows takes all of so many cells once in a billion times


def boost(booster: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
    """Fit a histogram booster in place, until its trees cut the training loss no faster than they would on noise.

    It therefore stops early on a noisy table and goes on where the signal is clean, with no records held out. The level
    of noise is not known, so the whole loss is first taken for noise. If the loss then falls far below that, the
    tolerance is lowered to match and boosting resumes.
    """
    examples = len(labels) if weight is None else weight.sum() ** 2 / (weight @ weight)  # Kish's effective size
    splits = (booster.max_leaf_nodes or 32) - 1
    tolerance = _NOISE_GAIN_SHARE * _PATIENCE * booster.learning_rate * splits * _noise_split_gain(inputs) / examples
    tolerance *= (labels.max() + 1) / 2 if is_classifier(booster) else np.var(labels)
    booster.set_params(early_stopping=True, validation_fraction=None, n_iter_no_change=_PATIENCE, warm_start=True)
    noise = 1.0  # the share of the first loss that is assumed to be noise; it falls as the loss does
    inputs = without_sparse_columns(booster, inputs, weight)
    while True:
        booster.set_params(tol=tolerance * noise).fit(inputs, labels, sample_weight=weight)
        remaining = booster.train_score_[-1] / min(booster.train_score_[0], -1e-300)
        if booster.n_iter_ >= booster.max_iter or not 0 < remaining < _RESUME_BELOW * noise:
            return
        noise = remaining


def without_sparse_columns(booster: Any, inputs: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """Return the inputs with zeros in each column that has too few filled cells to be binned, so that it is ignored.

    scikit-learn stops if the rows that it bins hold no value of some column. One with fewer values than a leaf needs
    can give no split in any case.
    """
    holds_out = booster.early_stopping and booster.validation_fraction is not None
    fewest = max(booster.min_samples_leaf, _SURE_TO_BE_KEPT if holds_out else 1)

    def is_sparse(column: np.ndarray) -> bool:
        filled = ~np.isnan(column)
        if len(column) > _BINNING_SAMPLE and np.average(filled, weights=weight) * _BINNING_SAMPLE < _SURE_TO_BE_DRAWN:
            return True
        return int(np.count_nonzero(filled)) < min(fewest, len(column))

    sparse = np.array([is_sparse(column) for column in inputs.T])
    return np.where(sparse, 0.0, inputs) if sparse.any() else inputs


def _noise_split_gain(inputs: np.ndarray) -> float:
    """Estimate how much the best split would cut from the summed loss if the labels were pure noise.

    The gain grows with the number of candidate splits, along a curve that was fitted to simulated noise.
    """
    sampled = np.sort(np.nan_to_num(inputs[:: len(inputs) // 255 + 1]), axis=0)
    log_candidates = np.log(1 + np.count_nonzero(np.diff(sampled, axis=0), axis=0)).sum()
    return max(1.55 * math.log(1 + log_candidates) - 1.6, 1.0)
