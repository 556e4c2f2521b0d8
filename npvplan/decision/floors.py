"""For two classes: the confusion matrix, floors on precision and recall, and a cap on flags."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from npvplan.scenario.schema import Floors


@dataclass(frozen=True)
class Confusion:
    """The confusion matrix, as weighted counts of records."""

    true_positive: float
    false_positive: float
    true_negative: float
    false_negative: float

    @classmethod
    def of(cls, action: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> "Confusion":
        """Counts the records in each cell. A trial's estimate has some negative weights, but no count is below 0."""
        return cls(*np.maximum(np.bincount(confusion_cell(action, outcome), weight, minlength=4), 0).tolist())

    @property
    def precision(self) -> float | None:
        """The share of flags that were right, or None if nothing was flagged."""
        flags = self.true_positive + self.false_positive
        return self.true_positive / flags if flags else None

    @property
    def recall(self) -> float | None:
        """The share of positives that were flagged, or None if there were none."""
        positives = self.true_positive + self.false_negative
        return self.true_positive / positives if positives else None

    def falls_short(self, floors: Floors, squares: "Confusion") -> list[str]:
        """Returns the floors that are clearly missed: those above the one-sided 95% Clopper-Pearson bound.

        Flagging nothing meets no floor. `squares` holds the sums of squared weights, from which the effective number of
        records follows.
        """

        def bound(error: str) -> float:
            caught, wrong = self.true_positive, getattr(self, error)
            if not wrong:
                return float(caught > 0)
            records = (caught + wrong) / (squares.true_positive + getattr(squares, error))
            return float(betaincinv(caught * records + 1, wrong * records, 0.95))

        errors = {"precision": "false_positive", "recall": "false_negative"}
        return [name for name, error in errors.items() if bound(error) < getattr(floors, name)]


def confusion_cell(action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Returns each record's cell, as an index into the fields of `Confusion`."""
    return 2 * (1 - action) + (action != outcome)


@dataclass(frozen=True)
class PrecisionRecall:
    """Precision and recall at every cut-off, from the strictest. A cut-off flags the scores above it."""

    cut_off: np.ndarray  # halfway between two neighbouring scores
    precision: np.ndarray
    recall: np.ndarray

    @classmethod
    def of(cls, score: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> "PrecisionRecall":
        """Traces the curve of some records, of which at least one is positive.

        Floors need a curve for every strategy and batch at each change of costs. With scikit-learn's
        `precision_recall_curve`, which checks its input and sorts stably, such a change took 30% longer.
        """
        order = np.argsort(-score)
        score = score[order].astype(float)
        last = np.flatnonzero(np.append(score[1:] < score[:-1], True))  # of each run of equal scores
        flags, caught = np.cumsum(weight[order])[last], np.cumsum((weight * outcome)[order])[last]
        cut_off = np.append((score[last[:-1]] + score[last[1:]]) / 2, -np.inf)
        return cls(cut_off, caught / flags, caught / caught[-1])


def cut_off_for(floors: Floors, score: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> float:
    """Returns the cut-off nearest to 0 that meets the floors on these records, or else comes closest to them."""
    if not outcome.any():
        return 0.0
    curve = PrecisionRecall.of(score, outcome, weight)
    short = np.maximum(floors.precision - curve.precision, 0) + np.maximum(floors.recall - curve.recall, 0)
    good = np.flatnonzero(short <= short.min() + 1e-12)
    now = np.count_nonzero(np.unique(score) > 0) - 1
    return 0.0 if now in good else float(curve.cut_off[good[np.argmin(np.abs(good - now))]])


def within_capacity(
    flags: np.ndarray, gain: np.ndarray, tie_breaker: np.ndarray, weight: np.ndarray, room: float
) -> np.ndarray:
    """Returns the share of each record's cases that keep their flag, filling the room with those that gain most."""
    flagged = np.flatnonzero(flags)
    ranked = flagged[np.lexsort((tie_breaker[flagged], -gain[flagged]))]
    kept = np.zeros(len(flags))
    kept[ranked] = np.clip(1 + (room - np.cumsum(weight[ranked])) / weight[ranked], 0, 1).round(9)
    return kept
