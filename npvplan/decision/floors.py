"""Two classes: counts of flags and misses, floors on precision and recall, and a cap on flags."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from npvplan.decision.loss import TwoClassLoss
from npvplan.scenario.schema import Floors


@dataclass(frozen=True)
class Confusion:
    true_negative: float
    false_negative: float
    false_positive: float
    true_positive: float

    @classmethod
    def of(cls, action: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> "Confusion":
        return cls(*np.bincount(confusion_cell(action, outcome), weight, minlength=4).tolist())

    @property
    def precision(self) -> float | None:
        flags = self.true_positive + self.false_positive
        return self.true_positive / flags if flags else None

    @property
    def recall(self) -> float | None:
        positives = self.true_positive + self.false_negative
        return self.true_positive / positives if positives else None

    def falls_short(self, floors: Floors, squares: "Confusion") -> list[str]:
        """The floors that lie above the one-sided 95% bound of the rate. To flag nothing meets no floor.

        `squares` sums the squared weights, which tell how many records the counts are worth as evidence.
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
    """Each record's place among the fields of Confusion."""
    return 2 * action + outcome.astype(np.intp)


def lean(loss: TwoClassLoss, prediction: np.ndarray) -> np.ndarray:
    """How far each probability lies above the record's own threshold. `threshold` flags above 0."""
    return loss.advantage(prediction) / np.maximum(loss.stake(), 1e-300)


@dataclass(frozen=True)
class TradeOff:
    """Precision and recall at every cut-off, from the strictest. A cut-off flags the scores above it."""

    cut_off: np.ndarray
    precision: np.ndarray
    recall: np.ndarray

    @classmethod
    def of(cls, score: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> "TradeOff":
        order = np.argsort(-score)
        score = score[order].astype(float)
        last = np.flatnonzero(np.append(score[1:] < score[:-1], True))
        flags, caught = np.cumsum(weight[order])[last], np.cumsum((weight * outcome)[order])[last]
        cut_off = np.append((score[last[:-1]] + score[last[1:]]) / 2, -np.inf)
        return cls(cut_off, caught / flags, caught / max(caught[-1], 1e-300))


def cut_off_for(floors: Floors, score: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> float:
    """The cut-off nearest to 0 that meets the floors on these records, or else comes closest to them."""
    if not outcome.any():
        return 0.0
    curve = TradeOff.of(score, outcome, weight)
    short = np.maximum(floors.precision - curve.precision, 0) + np.maximum(floors.recall - curve.recall, 0)
    good = np.flatnonzero(short <= short.min() + 1e-12)
    now = np.count_nonzero(np.unique(score) > 0) - 1
    return 0.0 if now in good else float(curve.cut_off[good[np.argmin(np.abs(good - now))]])


def within_capacity(
    flags: np.ndarray, gain: np.ndarray, luck: np.ndarray, weight: np.ndarray, room: float
) -> np.ndarray:
    """The flags that fit, those with most to gain first."""
    flagged = np.flatnonzero(flags)
    ranked = flagged[np.lexsort((luck[flagged], -gain[flagged]))]
    kept = np.zeros_like(flags)
    kept[ranked[np.cumsum(weight[ranked]) <= room * (1 + 1e-9)]] = 1
    return kept
