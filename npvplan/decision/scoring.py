"""Scores predictions by proper scoring rules that read no cost, so that every record counts and no price does."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from npvplan.decision.loss import LEVELS

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from predictions and outcomes to a score for each record
_LEAST_PROBABILITY = 1e-4
_MOST_TO_CALIBRATE_ON = 20_000
_STEEPEST = 5.0


def scorer(prediction: np.ndarray, outcome: np.ndarray, weight: np.ndarray, is_quantity: bool) -> Scorer:
    """Returns the scoring rule for these predictions, after recalibrating them on the same records. Lower is better.

    Classes get log loss, a mean gets squared error, and quantiles get their mean pinball loss. Recalibrating takes
    away any credit for merely making an overconfident model more timid, which a column of noise can do.
    """
    if is_quantity and prediction.shape[1] > 1:
        return _pinball
    step = len(outcome) // _MOST_TO_CALIBRATE_ON + 1
    sample = prediction[::step], outcome[::step], weight[::step] / weight[::step].sum()
    return _squared_error(*sample) if is_quantity else _log_loss(*sample)


def _log_loss(prediction: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> Scorer:
    """Fits one slope for the log probabilities, and an offset for each class (Platt scaling)."""
    logs, classes = _clipped_logs(prediction), prediction.shape[1]
    truth = weight * (outcome == np.arange(classes)[:, None])

    def loss_and_gradient(params: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = log_softmax(params[0] * logs + params[1:, None], axis=0)
        excess = weight * np.exp(fitted) - truth
        return -float(np.sum(truth * fitted)), np.append(np.sum(excess * logs), excess.sum(axis=1))

    start, bounds = np.append(1.0, np.zeros(classes)), [(0, _STEEPEST), *[(None, None)] * classes]
    params = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x

    def score(predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
        fitted = log_softmax(params[0] * _clipped_logs(predicted) + params[1:, None], axis=0)
        return -np.maximum(fitted[actual.astype(np.intp), np.arange(len(actual))], np.log(_LEAST_PROBABILITY))

    return score


def _clipped_logs(prediction: np.ndarray) -> np.ndarray:
    """The log probabilities, as class x record."""
    return np.log(np.maximum(np.ascontiguousarray(prediction.T, dtype=float), _LEAST_PROBABILITY))


def _squared_error(prediction: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> Scorer:
    """Fits a straight line from the predicted mean to the outcome."""
    centre, level = weight @ prediction[:, 0], weight @ outcome
    spread = prediction[:, 0] - centre
    slope = np.clip(weight @ (spread * (outcome - level)) / (weight @ spread**2 or 1), 0, _STEEPEST)
    return lambda predicted, actual: (actual - level - slope * (predicted[:, 0] - centre)) ** 2


def _pinball(prediction: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    errors = ((level, outcome - prediction[:, 1 + at]) for at, level in enumerate(LEVELS))
    return sum((error * (level - (error < 0)) for level, error in errors), np.zeros(len(outcome))) / len(LEVELS)
