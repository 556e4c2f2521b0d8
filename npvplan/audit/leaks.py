"""Checks for target leakage: a column that gives the outcome away, by its values or by its blanks."""

from collections.abc import Iterator
from enum import Enum, auto

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from npvplan.audit.findings import Finding, Leak, LeakingBlanks, PartialLeak
from npvplan.audit.purity import TOO_GOOD_FOR_A_QUANTITY, is_pure_in_part
from npvplan.caching import memoized
from npvplan.history import draws
from npvplan.history.history import History


class LeakKind(Enum):
    """What in a column gives the outcome away."""

    BLANKS = auto()
    VALUES = auto()
    SOME_VALUES = auto()


_FINDINGS = {LeakKind.BLANKS: LeakingBlanks, LeakKind.VALUES: Leak, LeakKind.SOME_VALUES: PartialLeak}
_MOST_RECORDS = 30_000
_FEWEST = 10  # of each class
_BINS = 30
# The share of the outcome's variance explained, and the area under the ROC curve, from which a column is too good.
_TOO_GOOD = {LeakKind.VALUES: (0.85, 0.985), LeakKind.BLANKS: (0.5, 0.9)}


def in_our_columns(history: History) -> Iterator[Finding]:
    """Checks our features, and the columns that rules and costs read. A leak there hides every other gain."""
    for column in dict.fromkeys([*history.records.formula_inputs, *history.spec.features]):
        if column not in history.spec.only_billed:
            yield from _finding(history, None, str(column))


def in_vendor_columns(history: History, vendor: str) -> Iterator[Finding]:
    """Checks the columns that a vendor sells."""
    for column in history.lookups[vendor].values:
        yield from _finding(history, vendor, str(column))


def _finding(history: History, vendor: str | None, column: str) -> Iterator[Finding]:
    if column not in history.spec.data.known_in_time and (kind := _leak_in(history, vendor, column)):
        finding = _FINDINGS[kind]
        if vendor:
            yield finding(column=column, vendors=(vendor,), subject=f"{vendor}.{column}")
        else:
            yield finding(column=column, subject=column)


@memoized
def _leak_in(history: History, vendor: str | None, column: str) -> LeakKind | None:
    records, own = history.records, history.timeline.own
    rows = np.arange(own)
    if vendor is None:
        values = (records.features if column in history.spec.features else records.formula_inputs)[column]
    else:
        values, hit = history.lookups[vendor].values[column], history.lookups[vendor].hit[:own]
        rows = rows[hit] if hit.any() else rows  # its misses are judged by the match rate
    return gives_away(values.iloc[rows], records.outcome[rows], is_quantity=not history.spec.target.class_names)


def gives_away(column: pd.Series, outcome: np.ndarray, is_quantity: bool) -> LeakKind | None:
    """Tells whether one column alone predicts the outcome too well, on records held out from the prediction."""
    step = len(column) // _MOST_RECORDS + 1
    column, outcome = column.iloc[::step], outcome[::step]
    classes, counts = np.unique(outcome, return_counts=True)
    if len(outcome) < 4 * _FEWEST or len(classes) < 2 or (not is_quantity and np.sort(counts)[-2] < _FEWEST):
        return None
    targets = outcome[:, None] if is_quantity else (outcome[:, None] == classes[1 if len(classes) == 2 else 0 :]) * 1.0
    blank, binary = column.isna().to_numpy(), not is_quantity and len(classes) == 2
    bins, half = _levels(column), draws.generator(0, "leaks").integers(2, size=len(column))
    for kind, levels in ((LeakKind.BLANKS, blank.astype(np.intp)), (LeakKind.VALUES, bins)):
        most_explained, most_area = _TOO_GOOD[kind]
        guess = _held_out_means(levels, half, targets)
        explained = 1 - np.sum((targets - guess) ** 2) / np.sum((targets - targets.mean(axis=0)) ** 2)
        numbers = None
        if kind is LeakKind.VALUES and column.dtype.kind == "f":
            numbers = column.fillna(column.median()).fillna(0).to_numpy()
            if is_quantity and np.ptp(numbers):
                explained = max(explained, np.corrcoef(numbers, outcome)[0, 1] ** 2)
        if explained >= (TOO_GOOD_FOR_A_QUANTITY if is_quantity and kind is LeakKind.VALUES else most_explained):
            return kind
        if binary and _best_area(targets[:, 0] == 1, guess[:, 0], numbers) >= most_area:
            return kind
    return LeakKind.SOME_VALUES if is_pure_in_part(column, bins, half, outcome, is_quantity) else None


def _best_area(positive: np.ndarray, guess: np.ndarray, numbers: np.ndarray | None) -> float:
    """The area under the ROC curve of the guess or, if that is higher, of the column's numbers in either direction."""
    areas = [roc_auc_score(positive, guess)]
    if numbers is not None:
        areas.append(0.5 + abs(roc_auc_score(positive, numbers) - 0.5))
    return float(max(areas))


def _levels(column: pd.Series) -> np.ndarray:
    """A code for each value, or for each of about 30 equal bins of a column with many numbers.

    A blank is 0, and a value that fills half a bin by itself keeps a code of its own.
    """
    if column.dtype.kind in "fM" and column.nunique() > _BINS:
        first, last = (column.rank(method=end, pct=True) * _BINS for end in ("min", "max"))
        column = first.round().mask(last - first >= 0.5, -last)
    return pd.factorize(column)[0] + 1


def _held_out_means(levels: np.ndarray, half: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each record, the mean target of its level in the other random half of the records."""
    cell, size = 2 * levels + half, 2 * levels.max() + 2
    sums = np.column_stack([np.bincount(cell, target, size) for target in targets.T])
    means = (sums + targets.mean(axis=0) / 10) / (np.bincount(cell, minlength=size)[:, None] + 1 / 10)
    return means[cell ^ 1]
