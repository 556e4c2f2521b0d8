"""How good predictions are in the terms that vendors use: the AUC of classes, or the error of a quantity."""

import math
from dataclasses import dataclass

import numpy as np

from npvplan.evidence.improvement import Side
from npvplan.evidence.paired import FEWEST_BATCHES, LEVEL, Interval, critical_value, standard_error
from npvplan.ledger.blocks import blocks_of


@dataclass(frozen=True, eq=False)
class Accuracy:
    """An AUC or a root mean squared error, with each record's part in its sampling error."""

    value: float
    influence: np.ndarray  # by record. These sum to 0


def accuracy(prediction: np.ndarray, outcome: np.ndarray, weight: np.ndarray, is_quantity: bool) -> Accuracy | None:
    """Measures predictions, unless the records that have any weight are all of one class.

    Among more than two classes, the AUC is the mean of each class's against the rest.
    """
    if is_quantity:
        squares, share = (prediction[:, 0] - outcome) ** 2, weight / weight.sum()
        error = math.sqrt(share @ squares)
        return Accuracy(error, share * (squares - error**2) / (2 * error or 1))
    present = np.flatnonzero(np.bincount(outcome.astype(np.intp), weight))
    if len(present) < 2:
        return None
    classes = [1] if prediction.shape[1] == 2 else present
    each = [_auc(prediction[:, one], outcome == one, weight) for one in classes]
    return Accuracy(float(np.mean([one.value for one in each])), np.mean([one.influence for one in each], axis=0))


def _auc(score: np.ndarray, is_positive: np.ndarray, weight: np.ndarray) -> Accuracy:
    """The weighted AUC, with ties counting a half. The influences are DeLong's placement values."""
    rank = np.unique(score, return_inverse=True)[1]
    shares = [weight * side / (weight @ side) for side in (~is_positive, is_positive)]
    negatives, positives = (np.bincount(rank, share) for share in shares)
    below, above = np.cumsum(negatives) - negatives / 2, 1 - np.cumsum(positives) + positives / 2
    auc = min(float(positives @ below), 1.0)
    return Accuracy(auc, shares[1] * (below[rank] - auc) + shares[0] * (above[rank] - auc))


def accuracy_of(side: Side, among: np.ndarray | bool = True) -> Accuracy | None:
    """Measures one model's out-of-time predictions, on all its scored records or on those that are marked."""
    history, prediction = side.history, side.decisions.prediction(side.asked)
    if prediction is None or not side.is_scorable or not (weight := history.scored_weight * among).any():
        return None
    return accuracy(prediction, history.scored_outcome, weight, side.decisions.spec.loss.is_quantity)


def measured_gain(without: Side, with_it: Side, among: np.ndarray) -> tuple[float, Interval] | None:
    """Returns the gain in AUC, or the share by which the errors shrink, with its 90% interval.

    Both sides must have decided the same records.
    """
    before, after = accuracy_of(without, among), accuracy_of(with_it, among)
    if before is None or after is None:
        return None
    gain, influence = after.value - before.value, after.influence - before.influence
    if with_it.decisions.spec.loss.is_quantity:
        ratio = after.value / before.value if before.value else 1.0
        gain, influence = 1 - ratio, (ratio * before.influence - after.influence) / (before.value or 1)
    blocks = blocks_of(with_it.history)
    by_cell = blocks.sums(influence)
    sums = [blocks.by_block(by_cell)]
    if len(blocks.filled_batches) >= FEWEST_BATCHES:
        sums.append(blocks.by_batch(by_cell)[blocks.filled_batches])
    margin = max(critical_value(LEVEL, len(terms)) * standard_error(terms) for terms in sums)
    return gain, (gain - margin, gain + margin)
