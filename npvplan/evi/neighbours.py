"""The most similar donors, on mixed columns with gaps."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from npvplan.history.formulas import in_days

_MOST_LEVELS = 200


def nearest(records: pd.DataFrame, donors: pd.DataFrame, count: int) -> np.ndarray:
    """For each record, the places of its donors. The two tables have the same columns.

    Another category is as far off as the other end of a numeric column. A blank lies in the middle.
    """
    pairs = [pair for name in donors for pair in _coordinates(records[name], donors[name])]
    if not pairs:  # nothing is known that tells donors apart
        return np.broadcast_to(np.linspace(0, len(donors) - 1, count).astype(int), (len(records), count))
    ours, theirs = (np.column_stack(side) for side in zip(*pairs, strict=True))
    return NearestNeighbors(n_neighbors=count).fit(theirs).kneighbors(ours, return_distance=False)


def _coordinates(ours: pd.Series, theirs: pd.Series) -> list[tuple[np.ndarray, np.ndarray]]:
    if ours.isna().all() or theirs.nunique() < 2:
        return []
    if theirs.dtype.kind not in "biufM":
        counts = theirs.value_counts()
        levels = counts.index[:_MOST_LEVELS] if counts.iloc[0] > 1 else []  # names, each held once, say nothing
        return [(_is(ours, level), _is(theirs, level)) for level in levels]
    a, b = _numbers(ours), _numbers(theirs)
    middle, span = np.nanmedian(b), min(np.nanmax(b) - np.nanmin(b), 4 * np.nanstd(b))
    return [(np.nan_to_num((a - middle) / span), np.nan_to_num((b - middle) / span))]


def _is(column: pd.Series, level: object) -> np.ndarray:
    return (column == level).to_numpy(dtype=np.float32, na_value=0) / np.float32(2**0.5)


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "M":
        return in_days(column.to_numpy("M8[us]"))
    return pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
