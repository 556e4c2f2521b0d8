"""Which records each fit learns from, and which it predicts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from npvplan.errors import UserError
from npvplan.history import draws
from npvplan.history.history import History
from npvplan.scenario import Purchase

FOLDS = 3


@dataclass(frozen=True)
class Course:
    """Everything that decides which records a model learns from."""

    retrain_every: int | None
    window: int | None
    half_life: float | None
    by_period: bool  # whether what it learns depends on the period, even with the same records
    rows: tuple[Purchase, ...] = ()
    targeted: str | None = None  # the vendor whose values it has only for the trial and the explored share


@dataclass(frozen=True, eq=False)
class Sitting:
    """One fit."""

    name: str
    period: int
    train: np.ndarray
    test: np.ndarray
    weight: np.ndarray | None  # where old records fade


def sittings(history: History, course: Course) -> list[Sitting]:
    """The fits for the scored batches. Batches that would learn the same share one."""
    timeline = history.timeline
    found: list[Sitting] = []
    for period, batch in enumerate(timeline.scored):
        if not len(test := timeline.rows_of(batch)):
            continue
        fitted = period - period % course.retrain_every if course.retrain_every else 0
        train = learnt_from(history, course, fitted)
        if found and np.array_equal(found[-1].train, train) and (found[-1].period == fitted or not course.by_period):
            found[-1] = replace(found[-1], test=np.concatenate([found[-1].test, test]))
        else:
            found.append(Sitting(timeline.calendar.name(batch), fitted, train, test, faded(history, course, train)))
    return found


def folds(history: History, course: Course) -> Iterator[Sitting]:
    """Fits that predict the warm-up itself, each on records that it did not see."""
    timeline = history.timeline
    known = learnt_from(history, course, 0)
    fold = np.full(len(history.records), -1)
    _, clumps = history.clumps(slice(timeline.first_scored))
    fold[: timeline.first_scored] = draws.deal(history.seed, "folds", clumps, FOLDS)
    for held in range(FOLDS):
        train, test = known[fold[known] != held], np.flatnonzero(fold == held)
        if len(train) and len(test):
            yield Sitting("the warm-up", 0, train, test, faded(history, course, train))


def learnt_from(history: History, course: Course, period: int) -> np.ndarray:
    timeline = history.timeline
    batch = timeline.warm_up + period
    known = timeline.known_before(batch)
    if course.targeted:
        known = known[history.had(course.targeted)[known]]
    rows = np.concatenate([known, *(history.deliveries[purchase].by(period) for purchase in course.rows)])
    if course.window:
        recent = rows[_batches(history, course)[rows] >= batch - course.window]
        if not course.targeted or len(recent) >= _trial(history, course):
            rows = recent
        else:  # a thin explored share cannot fill the window, so it takes as many records as the trial gave
            rows = rows[-_trial(history, course) :]
    if not len(rows):
        within = " within the model's `window`" if len(known) else ""
        raise UserError(
            f"no outcome{within} is known before {timeline.calendar.name(batch)}, so there is nothing to learn from. "
            f"Use a longer `{'window' if within else 'warm_up'}`.",
            "models" if within else "data.warm_up",
        )
    return rows.astype(np.int32)


def _batches(history: History, course: Course) -> np.ndarray:
    """The batch from which each record's age counts. A vendor's undated rows are as old as their delivery."""
    timeline = history.timeline
    if not course.rows or timeline.calendar.origin is not None:
        return timeline.batch
    delivered = timeline.batch.copy()
    for delivery in (history.deliveries[purchase] for purchase in course.rows):
        delivered[delivery.rows] = timeline.warm_up + delivery.period - 1
    return np.where(timeline.batch < 0, delivered, timeline.batch)


def _trial(history: History, course: Course) -> int:
    return len(learnt_from(history, replace(course, targeted=None), 0))


def faded(history: History, course: Course, rows: np.ndarray) -> np.ndarray | None:
    if course.half_life is None:
        return None
    batch = _batches(history, course)[rows]
    return history.records.weight[rows] * 0.5 ** np.minimum((batch.max() - batch) / course.half_life, 40)
