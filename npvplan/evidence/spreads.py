"""How much each record could add to the error of a trial, judged from our own predictions before any is sent.

The vendor's data is unknown, so it is imagined to be a normal signal of middling strength. A wrong guess at that
strength makes a trial less efficient, but cannot bias it.
"""

from typing import cast

import numpy as np
from scipy.special import ndtr

from npvplan.decision.loss import FLAG, ClassLoss, Loss, TwoClassLoss, argmax
from npvplan.decision.scoring import recalibrated
from npvplan.evidence.improvement import Side
from npvplan.ledger.backtest import Decisions

_SEPARATION = 1.0  # between the imagined signal's means for two classes, in standard deviations
_EXPLAINED = 0.3  # the share of the variance of a quantity's errors that the imagined signal explains
_NODES = ((-(3**0.5), 1 / 6), (0.0, 2 / 3), (3**0.5, 1 / 6))  # Gauss-Hermite quadrature of a standard normal
_TINY = 1e-30


def spreads_of(decisions: Decisions) -> tuple[np.ndarray, np.ndarray]:
    """Returns two figures for one case of each scored record, given its outcome.

    The first is the root mean square distance of what a look-up would save from the mean saving of the record's
    stratum. The second is the size of our prediction's error, which is its pull on a fit and on the test for signal.
    """
    history = decisions.spec.history
    prediction = decisions.prediction() if Side(decisions).is_scorable else None
    mean, square, error = (_of_quantity if decisions.spec.loss.is_quantity else _of_classes)(decisions, prediction)
    stratum, weight = history.stratum[history.timeline.scored_rows], history.scored_weight
    usual = (np.bincount(stratum, weight * mean) / np.maximum(np.bincount(stratum, weight), _TINY))[stratum]
    return np.sqrt(np.maximum(square - 2 * usual * mean + usual**2, 0)), error


def _of_classes(decisions: Decisions, prediction: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The saving's mean and mean square, and the error. With no prediction, every record has the classes' rates."""
    history, loss = decisions.spec.history, cast(ClassLoss, decisions.spec.loss)
    outcome, weight = history.scored_outcome.astype(np.intp), history.scored_weight
    if prediction is None:
        rates = np.bincount(outcome, weight, loss.table.shape[2]) / weight.sum()
        probability = np.tile(rates, (len(outcome), 1))
    else:
        probability = np.exp(recalibrated(prediction, outcome, weight))
    steering = loss if prediction is None else _with_price_of_limits(decisions, probability)
    action, rival = _action_and_rival(steering, probability, outcome)
    saving = loss.realised(action, outcome) - loss.realised(rival, outcome)
    drift = np.sign(saving) * _SEPARATION / 2
    switches = ndtr(drift - _lead(steering, probability, action, rival) / _SEPARATION)
    return switches * saving, switches * saving**2, 1 - probability[np.arange(len(outcome)), outcome]


def _with_price_of_limits(decisions: Decisions, probability: np.ndarray) -> ClassLoss:
    """The loss, with a price on each flag that moves the cut-off to where a capacity or floors have put it."""
    if not (decisions.spec.capacity or decisions.meets_floors):
        return cast(ClassLoss, decisions.spec.loss)
    loss, flagged = cast(TwoClassLoss, decisions.spec.loss), np.mean(decisions.actions() == FLAG)
    return loss.charging(float(np.quantile(loss.advantage(probability), 1 - flagged)))


def _action_and_rival(loss: ClassLoss, probability: np.ndarray, outcome: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Our action, and the one that a look-up might bring: the right one if ours is wrong, or else the next best."""
    merit = -loss.risks(probability)
    action = argmax(merit)
    if merit.shape[1] == 2:
        return action, 1 - action
    merit[np.arange(len(action)), action] = -np.inf
    return action, np.where(loss.is_mistake(action, outcome), loss.right(outcome), argmax(merit))


def _lead(loss: ClassLoss, probability: np.ndarray, action: np.ndarray, rival: np.ndarray) -> np.ndarray:
    """How far the log odds of the classes that favour the rival must rise for it to become the better action."""
    ahead, behind = np.full((2, len(action)), _TINY)
    for nth, chance in enumerate(probability.T):
        outcome = np.full(len(action), nth)
        edge = chance * (loss.realised(rival, outcome) - loss.realised(action, outcome))
        ahead += np.maximum(edge, 0)
        behind -= np.minimum(edge, 0)
    return np.log(ahead / behind)


def _of_quantity(decisions: Decisions, prediction: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same for a quantity. With no prediction, the actions of the rule stand in for one."""
    history, loss, action = decisions.spec.history, decisions.spec.loss, decisions.actions()
    outcome = history.scored_outcome
    error = outcome - (action if prediction is None else prediction[:, 0])
    error = error - np.average(error, weights=history.scored_weight)
    noise = np.sqrt(_EXPLAINED * (1 - _EXPLAINED) * np.average(error**2, weights=history.scored_weight))
    mean, square = np.zeros((2, len(outcome)))
    for node, mass in _NODES:
        saving = _saving(loss, action, _EXPLAINED * error + node * noise, outcome)
        mean, square = mean + mass * saving, square + mass * saving**2
    return mean, square, np.abs(error)


def _saving(loss: Loss, action: np.ndarray, move: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    return loss.realised(action, outcome) - loss.realised(action + move, outcome)
