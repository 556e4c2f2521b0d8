"""Which records each fit learns from, and which it predicts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from npvplan.caching import memoized
from npvplan.errors import UserError
from npvplan.history import draws
from npvplan.history.history import History

FOLDS = 3


@dataclass(frozen=True)
class TrainingWindow:
    """Everything that decides which records a model learns from, and how much each counts."""

    retrain_every: int | None
    length: int | None  # in batches; None for all the past
    half_life: float | None
    by_period: bool = False  # whether each period needs its own fit, even on the same records
    row_orders: tuple[tuple[str, float], ...] = ()  # the vendors' rows that it also learns from
    observed_by: tuple[str, ...] = ()  # it learns only from the records for which these vendors' answers are observed


@dataclass(frozen=True, eq=False)
class Split:
    """One step of the walk-forward replay: the rows to train on, and the later rows to predict."""

    name: str  # of the first batch that it predicts, for messages
    period: int  # in which it is fitted
    train: np.ndarray  # row numbers whose outcomes were known by then
    test: np.ndarray
    weight: np.ndarray | None  # of the training rows, if a half-life or a trial changes their own


def walk_forward(history: History, window: TrainingWindow) -> list[Split]:
    """Returns the splits that predict the scored batches. Batches that would learn the same share one."""
    timeline = history.timeline
    splits: list[Split] = []
    for period, batch in enumerate(timeline.scored):
        if not len(test := timeline.rows_of(batch)):
            continue
        every = 1 if timeline.is_cross_fitted else window.retrain_every
        fitted = period - period % every if every else 0
        train = training_rows(history, window, fitted)
        last = splits[-1] if splits else None
        if last and np.array_equal(last.train, train) and (last.period == fitted or not window.by_period):
            splits[-1] = replace(last, test=np.concatenate([last.test, test]))
        else:
            weight = training_weights(history, window, train, fitted)
            splits.append(Split(timeline.calendar.name(batch), fitted, train, test, weight))
    return splits


@memoized
def after_the_history(history: History, window: TrainingWindow) -> Split:
    """Returns the split for one more batch, which has no records yet. With nothing new to learn it is the last one."""
    period = len(history.timeline.scored)
    train, last = training_rows(history, window, period), walk_forward(history, window)[-1]
    period = last.period if np.array_equal(train, last.train) and not window.by_period else period
    return Split("the whole history", period, train, train[:0], training_weights(history, window, train, period))


def warm_up_folds(history: History, window: TrainingWindow) -> Iterator[Split]:
    """Yields the cross-validation splits that predict the warm-up itself, each on records that its fit did not see."""
    if not (first_scored := history.timeline.first_scored):
        return
    known = training_rows(history, window, 0)
    fold = np.full(len(history.records), -1)
    _, clusters = history.clusters(slice(first_scored))
    fold[:first_scored] = draws.group_folds(history.spec.seed, clusters, FOLDS)
    for held in range(FOLDS):
        train, test = known[fold[known] != held], np.flatnonzero(fold == held)
        if len(train) and len(test):
            yield Split("the warm-up", 0, train, test, training_weights(history, window, train, 0))


def training_rows(history: History, window: TrainingWindow, period: int) -> np.ndarray:
    """Returns the rows that a fit made at the start of a period may learn from."""
    timeline = history.timeline
    batch = timeline.warm_up + period
    known = timeline.known_before(batch)
    if window.observed_by:
        known = known[history.observed(window.observed_by)[known]]
    rows = np.concatenate([known, *(history.deliveries[order].received_by(period) for order in window.row_orders)])
    if window.length:
        recent = rows[_dated_batches(history, window)[rows] >= batch - window.length]
        # A small explored share cannot fill the window, so it then takes as many records as the first fit had.
        fewest = len(training_rows(history, replace(window, observed_by=()), 0)) if window.observed_by else 0
        rows = recent if len(recent) >= fewest else rows[-fewest:]
    if not len(rows):
        within = " within the model's `window`" if len(known) else ""
        raise UserError(
            f"no outcome{within} is known before {timeline.calendar.name(batch)}, so there is nothing to learn from. "
            f"Use a longer `{'window' if len(known) else 'warm_up'}`.",
            "models" if len(known) else "data.warm_up",
        )
    return rows.astype(np.int32)


def training_weights(history: History, window: TrainingWindow, rows: np.ndarray, period: int) -> np.ndarray | None:
    """Returns the rows' weights in a fit, halved for each half-life of their age, or None if they keep their own."""
    weight = history.fit_weight(rows, history.timeline.warm_up + period)
    if window.half_life is None or history.timeline.is_cross_fitted:
        return None if np.array_equal(weight, history.records.weight[rows]) else weight
    batch = _dated_batches(history, window)[rows]
    return weight * 0.5 ** np.minimum((batch.max() - batch) / window.half_life, 40)


def _dated_batches(history: History, window: TrainingWindow) -> np.ndarray:
    """The batch from which each record's age counts. A vendor's undated rows are as old as their delivery."""
    timeline = history.timeline
    if not window.row_orders or timeline.calendar.origin is not None:
        return timeline.batch
    delivered = timeline.batch.copy()
    for delivery in (history.deliveries[order] for order in window.row_orders):
        delivered[delivery.rows] = timeline.warm_up + delivery.period - 1
    return np.where(timeline.batch < 0, delivered, timeline.batch)
