"""This module aggregates the vendor rows that share a key, using only those known when a record was decided."""

import numpy as np
import pandas as pd

from npvplan.history.joins import Join
from npvplan.history.records import row_hashes
from npvplan.scenario.vendors import Aggregate


def aggregated(column: pd.Series, join: Join, ways: list[Aggregate]) -> dict[str, pd.Series]:
    """Aggregate a column of the vendor's file in each of `ways`, giving one value for each record.

    Text has no mean or sum, so every way but `count` gives the number of its distinct values instead.
    """
    ordered = column.take(join.order).reset_index(drop=True)
    if ordered.dtype.kind != "f":
        ways = list(dict.fromkeys("count" if way == "count" else "nunique" for way in ways))
    # Rounding to float32 drops the last digits of a sum, which depend on the order of the rows in the file.
    return {way: join.pick(_running(ordered, join.key, way).astype(np.float32).astype(float)) for way in ways}


def _running(values: pd.Series, key: np.ndarray, way: Aggregate) -> pd.Series:
    """Aggregate each row with the earlier rows of its key (an expanding window). The rows are sorted by key."""
    if way == "count":
        return values.notna().groupby(key).cumsum()
    if way == "nunique":
        repeats = pd.Series(row_hashes(pd.DataFrame({"key": key, "value": values}))).duplicated()
        return (values.notna() & ~repeats).groupby(key).cumsum()
    if way in ("min", "max"):
        return getattr(values.groupby(key), f"cum{way}")().groupby(key).ffill()
    if way in ("sum", "mean"):
        count = _running(values, key, "count")
        total = values.fillna(0).groupby(key).cumsum().where(count > 0)
        return total if way == "sum" else total / count
    return getattr(values.groupby(key).expanding(), way)().reset_index(drop=True)
