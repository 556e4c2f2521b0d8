"""Checks that the order of the replay is not one that the outcome, or something that predicts it, has made."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from npvplan.audit.findings import Finding, OrderedByOutcome, SortedByColumn, TimedByOutcome
from npvplan.audit.leaks import gives_away
from npvplan.caching import memoized
from npvplan.history.balance import is_rarer
from npvplan.history.history import History

_FEWEST = 100
_STRONG = 0.2  # a correlation between the place in the file and the outcome


def order_findings(history: History) -> Iterator[Finding]:
    """Checks the order, unless `shuffle` or `known_in_time` vouches for it."""
    data = history.spec.data
    if data.shuffle is None and data.time not in data.known_in_time and (finding := _finding(history)):
        yield finding


@memoized
def _finding(history: History) -> Finding | None:
    records, own, data = history.records, history.timeline.own, history.spec.data
    outcome, is_quantity = records.outcome[:own], not history.spec.target.class_names
    if records.time is not None:
        is_told = gives_away(records.time.iloc[:own].dt.tz_localize(None), outcome, is_quantity)
        return TimedByOutcome(subject=data.time) if is_told and not is_quantity else None
    place = np.arange(own, dtype=float)
    if gives_away(pd.Series(place), outcome, is_quantity):
        return OrderedByOutcome(subject=data.target)
    level = pd.Series(outcome).rank().to_numpy() if is_quantity else is_rarer(outcome).astype(float)
    if own < _FEWEST or not np.ptp(level) or abs(np.corrcoef(place, level)[0, 1]) < _STRONG:
        return None
    for name, column in {**dict(records.features.items()), **dict(records.formula_inputs.items())}.items():
        values = column.iloc[:own].dropna()
        # A date in order is as it should be. A constant both rises and falls.
        if values.dtype.kind == "f" and values.is_monotonic_increasing != values.is_monotonic_decreasing:
            return SortedByColumn(subject=str(name))
    return None
