"""Looks among the features for the score or probability that is in use today."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

_SCORE_WORDS = {"pd", "prob", "proba", "probability", "risk", "propensity", "fico", "scorecard"}
_LATER_WORDS = {"after", "post", "latest", "current", "now", "collection", "collections", "recovery", "outcome"}
_FEWEST_VALUES = 13  # with fewer it is a flag, or a mark on a short scale
_LEAST_FILLED = 0.75  # of the records that have an outcome
_LEAST_AREA, _MOST_AREA = 0.6, 0.95  # under the ROC curve. Above this range a leak is likelier than a score
_SIGMAS = 3.0


@dataclass(frozen=True)
class ScoreColumn:
    """A column that ranks the outcome as a production score would."""

    name: str
    area: float  # under the ROC curve, in the direction in which the score runs
    low_is_positive: bool
    cut_off: float  # an example: it flags about as many records as are positive
    has_blanks: bool


def is_named_like_a_score(words: set[str]) -> bool:
    """Tells whether the words of a column's name suggest a score, and not one that was made after the decision."""
    return bool(words & _SCORE_WORDS or any(word.endswith("score") for word in words)) and not words & _LATER_WORDS


def as_score(name: str, column: pd.Series, positive: np.ndarray) -> ScoreColumn | None:
    """Describes a numeric column that ranks the positives clearly better than chance, but not suspiciously well."""
    filled = column.notna().to_numpy()
    if column.dtype.kind != "f" or filled.mean() < _LEAST_FILLED or column.nunique() < _FEWEST_VALUES:
        return None
    values, positive = column.to_numpy()[filled], positive[filled]
    if not (pairs := int(positive.sum()) * int((~positive).sum())):
        return None
    rising = float(roc_auc_score(positive, values))
    area, low_is_positive = max(rising, 1 - rising), rising < 0.5
    error = np.sqrt((len(values) + 1) / (12 * pairs))  # of the area of pure noise, as in the Mann-Whitney test
    if not max(_LEAST_AREA, 0.5 + _SIGMAS * error) <= area <= _MOST_AREA:
        return None
    cut_off = np.quantile(values, positive.mean() if low_is_positive else 1 - positive.mean())
    return ScoreColumn(name, area, low_is_positive, float(f"{cut_off:.3g}"), has_blanks=not filled.all())
