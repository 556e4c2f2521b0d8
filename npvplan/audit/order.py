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
_STRONG = 0.03  # the share of the outcome's variance that lies between the batches, beyond what chance puts there
_MOST_WORDS = 50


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
        is_told = not is_quantity and gives_away(records.time.iloc[:own].dt.tz_localize(None), outcome, is_quantity)
        return TimedByOutcome(subject=data.time) if is_told else None
    place = np.arange(own, dtype=float)
    if gives_away(pd.Series(place), outcome, is_quantity):
        return OrderedByOutcome(subject=data.target)
    level = pd.Series(outcome).rank().to_numpy() if is_quantity else is_rarer(outcome).astype(float)
    batch = history.timeline.batch[:own]
    means = np.bincount(batch, level) / np.maximum(np.bincount(batch), 1)
    if own < _FEWEST or means[batch].var() <= _STRONG * level.var() + len(means) / own * level.var():
        return None
    inputs = {(None, str(name)): column for name, column in records.formula_inputs.items()}
    for (_, name), column in (history.series | inputs).items():
        if _is_sorted(column.iloc[:own].dropna()):
            return SortedByColumn(subject=name)
    return None


def _is_sorted(values: pd.Series) -> bool:
    """Whether numbers only rise or only fall, or each word stands in one run. A date in order is as it should be."""
    if values.dtype.kind == "f":
        return values.is_monotonic_increasing != values.is_monotonic_decreasing  # a constant does both
    codes, words = pd.factorize(values)
    return values.dtype.kind != "M" and 1 < len(words) <= _MOST_WORDS and bool((np.diff(codes) >= 0).all())
