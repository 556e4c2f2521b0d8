"""Scores predictions by proper scoring rules that read no cost, so that every record counts and no price does."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from npvplan.decision.loss import LEVELS

Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # takes predictions, outcomes and `beside`
_LEAST_PROBABILITY = 1e-4
_MOST_TO_CALIBRATE_ON = 20_000
_STEEPEST = 5.0


def scorer(
    prediction: np.ndarray, outcome: np.ndarray, beside: np.ndarray, weight: np.ndarray, is_quantity: bool
) -> Scorer:
    """Returns the scoring rule for these predictions, after recalibrating them on the same records. Lower is better.

    Classes get log loss, a mean gets squared error, and quantiles get their mean pinball loss. `beside` (record x
    column, standardised) holds any further columns that the recalibration may use.

    A column of noise can make an overconfident model more timid, or smooth a forest that overfits our own columns.
    Recalibrating, with those columns beside the prediction, takes away the credit for both.
    """
    if is_quantity and prediction.shape[1] > 1:
        return _pinball
    sample = _sample(prediction, outcome, beside, weight)
    return _squared_error(*sample) if is_quantity else _log_loss(*sample)


def recalibrated(prediction: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Returns the log of each class's probability, as record x class, after recalibrating on the same records."""
    nothing = np.zeros((len(outcome), 0))
    return _platt(*_sample(prediction, outcome, nothing, weight))(prediction, nothing).T


def _sample(prediction: np.ndarray, outcome: np.ndarray, beside: np.ndarray, weight: np.ndarray) -> list[np.ndarray]:
    step = len(outcome) // _MOST_TO_CALIBRATE_ON + 1
    return [prediction[::step], outcome[::step], beside[::step], weight[::step] / weight[::step].sum()]


def _log_loss(prediction: np.ndarray, outcome: np.ndarray, beside: np.ndarray, weight: np.ndarray) -> Scorer:
    log_probabilities = _platt(prediction, outcome, beside, weight)

    def score(predicted: np.ndarray, actual: np.ndarray, others: np.ndarray) -> np.ndarray:
        of_outcome = log_probabilities(predicted, others)[actual.astype(np.intp), np.arange(len(actual))]
        return -np.maximum(of_outcome, np.log(_LEAST_PROBABILITY))

    return score


def _platt(
    prediction: np.ndarray, outcome: np.ndarray, beside: np.ndarray, weight: np.ndarray
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Fits one slope for the log probabilities, and a linear term for each class (Platt scaling, with covariates).

    What it returns takes predictions and `beside`, and gives log probabilities as class x record.
    """
    logs, columns, classes = _clipped_logs(prediction), _with_ones(beside), prediction.shape[1]
    truth = weight * (outcome == np.arange(classes)[:, None])

    def fitted(params: np.ndarray, logs: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return log_softmax(params[0] * logs + params[1:].reshape(classes, -1) @ columns, axis=0)

    def loss_and_gradient(params: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = fitted(params, logs, columns)
        excess = weight * np.exp(scaled) - truth
        return -float(np.sum(truth * scaled)), np.append(np.sum(excess * logs), excess @ columns.T)

    start = np.append(1.0, np.zeros(classes * len(columns)))
    bounds = [(0, _STEEPEST), *[(None, None)] * (len(start) - 1)]
    params = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return lambda predicted, others: fitted(params, _clipped_logs(predicted), _with_ones(others))


def _clipped_logs(prediction: np.ndarray) -> np.ndarray:
    """The log probabilities less their mean over the classes, as class x record."""
    logs = np.log(np.maximum(np.ascontiguousarray(prediction.T, dtype=float), _LEAST_PROBABILITY))
    return logs - logs.mean(axis=0)


def _with_ones(beside: np.ndarray) -> np.ndarray:
    """A row of ones for the intercept, and then the columns, as column x record."""
    return np.vstack([np.ones(len(beside)), beside.T])


def _squared_error(prediction: np.ndarray, outcome: np.ndarray, beside: np.ndarray, weight: np.ndarray) -> Scorer:
    """Fits a straight line from the predicted mean, and the other columns, to the outcome."""
    root, centre = np.sqrt(weight)[:, None], weight @ prediction[:, 0]
    both = np.column_stack([prediction[:, 0] - centre, outcome])
    lines = np.linalg.lstsq(root * _with_ones(beside).T, root * both)[0]
    spread, rest = (both - _with_ones(beside).T @ lines).T
    has_spread = weight @ spread**2 > 1e-10 * (weight @ both[:, 0] ** 2)
    slope = np.clip(weight @ (spread * rest) / (weight @ spread**2), 0, _STEEPEST) if has_spread else 0.0
    line = lines[:, 1] - slope * lines[:, 0]
    return lambda mean, actual, others: (actual - slope * (mean[:, 0] - centre) - line @ _with_ones(others)) ** 2


def _pinball(prediction: np.ndarray, outcome: np.ndarray, beside: np.ndarray) -> np.ndarray:
    errors = ((level, outcome - prediction[:, 1 + at]) for at, level in enumerate(LEVELS))
    return sum((error * (level - (error < 0)) for level, error in errors), np.zeros(len(outcome))) / len(LEVELS)
