"""Whether a part of the records, such as those that were sent or that have an outcome, resembles them all."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import chdtrc

UNLIKE = 0.3  # standard deviations between the means of the part and of all the records
_SIGMAS = 4.0
_LEVEL = 1e-4
_FEWEST = 20
_MOST_LEVELS = 5  # of a text column, from the commonest


def widest(gaps: Iterable[tuple[float, str]]) -> str | None:
    """Returns the name beside the widest gap, unless none is an alarm."""
    gap, name = max(gaps, default=(0.0, ""))
    return name if gap else None


def gap_in(values: np.ndarray, cases: np.ndarray, in_part: np.ndarray, least: float = UNLIKE) -> float:
    """Returns the standard deviations between the mean of all cases and that of the part, or 0 if that is no alarm.

    `cases` and `in_part` hold each record's weight in the two means.
    """
    if np.count_nonzero(in_part) < _FEWEST or not np.ptp(values):
        return 0.0
    mean = np.average(values, weights=cases)
    gap = abs(np.average(values, weights=in_part) - mean) / np.sqrt(np.average((values - mean) ** 2, weights=cases))
    return float(gap) if gap > max(least, _SIGMAS * np.linalg.norm(in_part) / in_part.sum()) else 0.0


def as_numbers(column: pd.Series) -> list[np.ndarray]:
    """Returns a column's ranks, so that no outlier decides, or a mark for each common word. Times give nothing."""
    if column.dtype.kind == "f":
        return [column.rank(pct=True).fillna(0.5).to_numpy()]
    common = [] if column.dtype.kind == "M" else column.value_counts().index[:_MOST_LEVELS]
    return [(column == word).to_numpy(dtype=float) for word in common]


def rates_differ(hits: np.ndarray, records: np.ndarray, overall: float) -> bool:
    """Tells, by a chi-squared test, whether groups' hit rates differ by more than luck explains."""
    if len(records) < 2 or overall in (0, 1):
        return False
    expected = overall * records
    return bool(chdtrc(len(records) - 1, np.sum((hits - expected) ** 2 / (expected * (1 - overall)))) < _LEVEL)


def is_rarer(outcome: np.ndarray) -> np.ndarray:
    """Tells for each record whether its outcome is any but the commonest."""
    values, counts = np.unique(outcome, return_counts=True)
    return outcome != values[counts.argmax()]
