"""Checks for a column that gives the outcome away for part of its values, as money recovered does for bad loans.

A strong honest predictor comes near to certainty by degrees. A column that was filled in afterwards jumps to it.
"""

import numpy as np
import pandas as pd

_FEWEST = 30  # records whose outcome is given away
_FEWEST_IN_LEVEL = 3
_PURE, _LIKELY = 0.99, 0.7
_FEW_OTHERS = 0.05  # a column that is filled in for the rare class may also be for a few that were cured
_LEAST_COVERED = 0.1  # of a class's records
_MOST_LIKELY = 0.25  # records that are only likely to be of the class, for each that is certain to be
_LEAST_FILLER = 0.2  # of the records
TOO_GOOD_FOR_A_QUANTITY = 0.97  # the share of its variance that one column explains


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
    records = np.bincount(levels)
    for value in np.unique(outcome):
        is_class = outcome == value
        members, share = np.bincount(levels, is_class), is_class.mean()
        in_filled = np.array([filled.sum()]), np.array([np.count_nonzero(filled & is_class)])
        if _only_for_the_class(*in_filled, is_class, _FEW_OTHERS if share <= 0.5 else 1 - _PURE):
            return True
        if (
            _has_pure_levels(is_class, levels, half)
            if share <= 0.5
            else _only_for_the_class(records, members, is_class)
        ):
            return True
    return False


def _follows(numbers: pd.Series, outcome: np.ndarray, records: int) -> bool:
    """Whether the numbers that are filled in are, or all but are, the quantity itself."""
    if numbers.dtype.kind != "f" or len(numbers) < max(_FEWEST, _LEAST_COVERED * records):
        return False
    varies = np.ptp(numbers.to_numpy()) and np.ptp(outcome)
    return bool(varies and np.corrcoef(numbers, outcome)[0, 1] ** 2 >= TOO_GOOD_FOR_A_QUANTITY)


def _only_for_the_class(
    records: np.ndarray, members: np.ndarray, is_class: np.ndarray, most: float = 1 - _PURE
) -> bool:
    """Whether one of some sets of records holds this class alone, although many others would be expected there.

    `most` is the share of those that it may hold.
    """
    expected, covers = records * (1 - is_class.mean()), members >= _LEAST_COVERED * is_class.sum()
    return bool((covers & (expected >= _FEWEST) & (records - members <= most * expected)).any())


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
