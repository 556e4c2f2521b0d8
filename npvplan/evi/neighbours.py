"""This module finds the donors (records whose fields are known) that are most similar to each record."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from npvplan.history.formulas import in_days

_MOST_LEVELS = 200


def nearest(records: pd.DataFrame, donors: pd.DataFrame, count: int) -> np.ndarray:
    """Return the positions of each record's `count` nearest donors, as a (records, count) array.

    The two tables have the same columns, which may be numbers, times or text, with blanks. The distance is Euclidean,
    with columns scaled much as in Gower's distance: two different categories are as far apart as the two ends of a
    numeric column. A blank number is taken as the donors' median.
    """
    pairs = [pair for name in donors for pair in _coordinates(records[name], donors[name])]
    if not pairs:  # nothing is known that tells donors apart
        return np.broadcast_to(np.linspace(0, len(donors) - 1, count).astype(int), (len(records), count))
    ours, theirs = (np.column_stack(side) for side in zip(*pairs, strict=True))
    return NearestNeighbors(n_neighbors=count).fit(theirs).kneighbors(ours, return_distance=False)


def _coordinates(ours: pd.Series, theirs: pd.Series) -> list[tuple[np.ndarray, np.ndarray]]:
    """Turn one column into coordinates, each a pair of arrays: one for the records and one for the donors."""
    if ours.isna().all() or theirs.nunique() < 2:
        return []
    if theirs.dtype.kind not in "biufM":
        counts = theirs.value_counts()
        levels = counts.index[:_MOST_LEVELS] if counts.iloc[0] > 1 else []  # unique ids say nothing
        return [(_indicator(ours, level), _indicator(theirs, level)) for level in levels]
    our_values, their_values = _numbers(ours), _numbers(theirs)
    middle, span = (
        np.nanmedian(their_values),
        min(np.nanmax(their_values) - np.nanmin(their_values), 4 * np.nanstd(their_values)),
    )
    return [(np.nan_to_num((our_values - middle) / span), np.nan_to_num((their_values - middle) / span))]


def _indicator(column: pd.Series, level: object) -> np.ndarray:
    """One-hot encode a level, scaled so that two different levels are at a distance of 1."""
    return (column == level).to_numpy(dtype=np.float32, na_value=0) / np.float32(2**0.5)


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "M":
        return in_days(column.to_numpy("M8[us]"))
    return pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
