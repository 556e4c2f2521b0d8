"""Checks for a column that gives the outcome away for part of its values, as money recovered does for bad loans.

A strong honest predictor comes near to certainty by degrees. A column that was filled in afterwards jumps to it.
"""

import numpy as np
import pandas as pd

_FEWEST = 30  # records whose outcome is given away
_FEWEST_IN_LEVEL = 3
_PURE, _LIKELY = 0.99, 0.7
_LEAST_COVERED = 0.1  # of a class's records
_MOST_LIKELY = 0.25  # records that are only likely to be of the class, for each that is certain to be
_LEAST_FILLER = 0.2  # of the records
_TOO_GOOD_FOR_A_QUANTITY = 0.97


def _filler_of(column: pd.Series) -> np.ndarray:
    """Marks the records that hold a blank, or the column's commonest value if many do, such as 0 or "none"."""
    codes = pd.factorize(column)[0]
    counts = np.bincount(codes + 1, minlength=2)[1:]
    return (codes < 0) | ((codes == counts.argmax()) & (counts.max() >= _LEAST_FILLER * len(codes)))


def is_pure_in_part(
    column: pd.Series, levels: np.ndarray, half: np.ndarray, outcome: np.ndarray, is_quantity: bool
) -> bool:
    """Tells whether some of a column's values leave no doubt of the outcome.

    `levels` groups the values, and `half` splits the records at random, so that a level which is pure in one half is
    judged in the other. A quantity has classes too where it is mostly one value, such as no claim.
    """
    filled = ~_filler_of(column)
    if is_quantity:
        if _follows(column[filled], outcome[filled], len(outcome)):
            return True
        outcome = _filler_of(pd.Series(outcome))
    for value in np.unique(outcome):
        is_class = outcome == value
        if _only_filled_for(is_class, filled) or (is_class.mean() <= 0.5 and _has_pure_levels(is_class, levels, half)):
            return True
    return False


def _follows(numbers: pd.Series, outcome: np.ndarray, records: int) -> bool:
    """Whether the numbers that are filled in are, or all but are, the quantity itself."""
    if numbers.dtype.kind != "f" or len(numbers) < max(_FEWEST, _LEAST_COVERED * records):
        return False
    varies = np.ptp(numbers.to_numpy()) and np.ptp(outcome)
    return bool(varies and np.corrcoef(numbers, outcome)[0, 1] ** 2 >= _TOO_GOOD_FOR_A_QUANTITY)


def _only_filled_for(is_class: np.ndarray, filled: np.ndarray) -> bool:
    """Whether the column is filled in for one class alone, although many of the others would be expected there."""
    expected, seen = filled.sum() * (1 - is_class.mean()), np.count_nonzero(filled & ~is_class)
    covers = np.count_nonzero(filled & is_class) >= _LEAST_COVERED * is_class.sum()
    return bool(covers and expected >= _FEWEST and seen <= (1 - _PURE) * expected)


def _has_pure_levels(is_class: np.ndarray, levels: np.ndarray, half: np.ndarray) -> bool:
    """Whether some levels hold this class alone, with few records in between them and the uncertain ones."""
    cell, size = 2 * levels + half, 2 * levels.max() + 2
    records, members = np.bincount(cell, minlength=size), np.bincount(cell, is_class, size)
    certain = ((members >= _PURE * records) & (records >= _FEWEST_IN_LEVEL))[cell ^ 1]
    if certain.sum() < max(_FEWEST, _LEAST_COVERED * is_class.sum()) or is_class[certain].mean() < _PURE:
        return False
    records, members = (part.reshape(-1, 2).sum(axis=1) for part in (records, members))
    likely = np.sort(records[(members >= _LIKELY * records) & (members < _PURE * records)])
    return bool(likely[:-1].sum() < _MOST_LIKELY * certain.sum())  # one level may straddle the jump
