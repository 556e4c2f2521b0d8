"""The records that some vendors' trials covered, as a history of their own that stands for the whole one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.history import draws
from npvplan.history.coverage import can_be_weighted_up
from npvplan.history.history import FEWEST_CLUSTERS, ClusterKind, History
from npvplan.history.timeline import Calendar, Folds, Timeline

FOLDS = 5
_FIRST_FIT = 0.15  # the share of a trial that the first walk-forward fit must have, unless it has `_PLENTY` of records
_PLENTY = 2_000
_FEWEST_IN_FIRST_FIT = 10  # of the second commonest outcome
_FEWEST_SHARED = 100  # records that two trials must both cover, for their vendors to be combined
_NESTED = 0.9  # of the smaller trial: with so much in common, two trials were one draw and not two


@dataclass(frozen=True, eq=False)
class TrialHistory(History):
    """The records whose answers are known for all of some vendors: those that were sent, or have nothing to buy.

    Each is weighted by 1 / `chance`, and then so that each stratum has the weight that it has in the whole history.
    Here the strata of the outcome are split further, by which of the vendors have something to sell for the record.
    """

    whole: History
    rows: np.ndarray  # of these records, in the whole history
    whole_stratum: np.ndarray  # of each of our records in the whole history
    was_sent: np.ndarray  # False for a record that is here only because it has nothing to buy

    @cached_property
    def stratum(self) -> np.ndarray:
        """The stratum of each record here."""
        return self.whole_stratum[self.rows]

    @cached_property
    def scored_weight(self) -> np.ndarray:
        """Weights by which the records that are scored here add up to all those that the whole history scores."""
        scored, strata = self.timeline.scored_rows, self.whole_stratum[self.whole.timeline.scored_rows]
        return self._weighted_up(np.arange(len(self.rows))[scored], strata, self.whole.scored_weight)

    @cached_property
    def population_weight(self) -> np.ndarray:
        """Weights by which all the records here add up to all of ours, the warm-up included."""
        cases = self.whole.records.weight[: self.whole.timeline.own]
        return self._weighted_up(np.arange(len(self.rows)), self.whole_stratum, cases)

    def fit_weight(self, rows: np.ndarray, batch: int) -> np.ndarray:
        """Weights the records to the outcome rates that were known before the batch."""
        timeline = self.whole.timeline
        known = np.arange(timeline.own) if self.timeline.is_cross_fitted else timeline.known_before(batch)
        return self._weighted_up(rows, self.whole_stratum[known], self.whole.records.weight[known])

    def _weighted_up(self, rows: np.ndarray, strata: np.ndarray, cases: np.ndarray) -> np.ndarray:
        """Weights for `rows` that give each stratum as many cases as it has in a population."""
        if not len(rows):
            return np.zeros(0)
        stratum, weight, size = self.stratum[rows], self.records.weight[rows], self.whole_stratum.max() + 1
        population = np.maximum(np.bincount(strata, cases, size), 1e-12 * cases.sum())
        weight = weight * population[stratum] / np.bincount(stratum, weight, size)[stratum]
        return weight * (cases.sum() / weight.sum())

    def observed(self, vendors: Iterable[str]) -> np.ndarray:
        """A policy may learn from every answer of a sampled trial, since we already hold them all."""
        in_hand = self.timeline.is_cross_fitted
        return super().observed(v for v in vendors if not (in_hand or self.whole.lookups[v].is_sampled))


@memoized
def can_be_tried_together(history: History, vendors: frozenset[str]) -> bool:
    """Tells whether enough records are in the trials of all these vendors to price buying from them all."""
    sampled = [name for name in vendors if name in history.lookups and history.lookups[name].is_sampled]
    if len(sampled) < 2:
        return True
    asked = np.array([history.lookups[name].asked(history.timeline.own) for name in sampled])
    shared, smallest = _answered(history, sampled) & asked.any(axis=0), asked.sum(axis=1).min()
    return shared.sum() >= min(_FEWEST_SHARED, smallest) and can_be_weighted_up(
        history.stratum[shared], history.stratum
    )


@memoized
def trial_of(history: History, vendors: frozenset[str]) -> TrialHistory:
    """Returns the records on which buying from all these vendors can be replayed."""
    names, own = [name for name in history.lookups if name in vendors], history.timeline.own
    rows = np.flatnonzero(_answered(history, names))
    askable = np.array([history.lookups[name].askable[:own] for name in names])
    stratum = np.unique(history.stratum + (history.stratum.max() + 1) * _patterns(askable), return_inverse=True)[1]
    sampled = [history.lookups[name].is_sampled for name in names]
    sent = np.asarray(askable[sampled].any(axis=0)) if any(sampled) else np.ones(own, dtype=bool)
    if (start := _first_batch_scored(history, rows[sent[rows]])) is not None:
        whole = history.timeline
        timeline = Timeline(whole.calendar, whole.batch[rows], whole.usable_from[rows], len(rows), whole.count, start)
    else:
        fold = _folds(history, rows, sent[rows])
        rows, fold = rows[np.argsort(fold, kind="stable")], np.sort(fold)
        timeline = Folds(Calendar(history.spec.data.period, None), fold, fold + 1, len(rows), int(fold[-1]) + 1, 0)
    records = history.records.take(rows)
    records = replace(records, weight=records.weight / _chance(history, names)[rows])
    lookups = {name: history.lookups[name].take(rows) for name in history.lookups}
    keys = tuple(key.take(rows) for key in history.recurring_keys)
    parts = vars(
        replace(history, records=records, timeline=timeline, lookups=lookups, recurring_keys=keys, deliveries={})
    )
    return TrialHistory(**parts, whole=history, rows=rows, whole_stratum=stratum, was_sent=sent[rows])


def sampled_hit_rate(history: History, vendor: str, outcome: int | None = None) -> float:
    """Returns the share of our askable records, or of those with one outcome, that a sampled vendor would find."""
    trial = trial_of(history, frozenset([vendor]))
    lookups, weight = trial.lookups[vendor], trial.population_weight
    weight = weight if outcome is None else weight * (trial.records.outcome == outcome)
    return float(weight @ lookups.hit / (weight @ lookups.askable or 1))


def _answered(history: History, vendors: list[str]) -> np.ndarray:
    own = history.timeline.own
    return np.all([history.lookups[v].asked(own) | ~history.lookups[v].askable[:own] for v in vendors], axis=0)


def _patterns(marks: np.ndarray) -> np.ndarray:
    """A number for each column's pattern of marks."""
    return (1 << np.arange(len(marks))) @ marks


def _chance(history: History, vendors: list[str]) -> np.ndarray:
    """Each record's probability of being in all the trials, as far as they give it."""
    own = history.timeline.own
    trials = (history.lookups[vendor] for vendor in vendors)
    given = [(lookups.asked(own), lookups.coverage.chance) for lookups in trials if lookups.coverage.chance is not None]
    if not given:
        return np.ones(own)
    asked, chances = map(np.array, zip(*given, strict=True))
    chances = np.where(asked, chances, 1.0)
    are_one_draw = asked.all(axis=0).sum() >= _NESTED * asked.sum(axis=1).min()
    return chances.min(axis=0) if are_one_draw else chances.prod(axis=0)


def _first_batch_scored(history: History, sent: np.ndarray) -> int | None:
    """The first batch before which enough of the trial is known to fit on, if enough of it is then left to score."""
    timeline, stratum = history.timeline, history.stratum
    scored_share = 1 - timeline.first_scored / timeline.own
    for batch in range(max(timeline.warm_up, 1), timeline.count):
        known, left = sent[timeline.usable_from[sent] <= batch], sent[timeline.batch[sent] >= batch]
        if len(left) < scored_share / 2 * len(sent) or not can_be_weighted_up(stratum[left], stratum):
            return None
        rarer = np.sort(np.bincount(stratum[known], minlength=2))[-2]
        is_complete = len(sent) == timeline.own
        if rarer >= _FEWEST_IN_FIRST_FIT and (is_complete or len(known) >= min(_FIRST_FIT * len(sent), _PLENTY)):
            return batch
    return None


def _folds(history: History, rows: np.ndarray, was_sent: np.ndarray) -> np.ndarray:
    """Each record's fold: a stretch of time if there are days to cut between, and otherwise a random set of groups."""
    kind, cluster = history.clusters(slice(history.timeline.own))
    cluster = cluster[rows]
    if len(np.unique(cluster[was_sent])) < (FOLDS if kind is ClusterKind.GROUPS else FEWEST_CLUSTERS):
        kind, cluster = ClusterKind.RECORDS, rows
    if kind is not ClusterKind.DAYS:
        return draws.group_folds(history.spec.seed, cluster, FOLDS)
    by_day = np.bincount(cluster, was_sent)
    fold = np.minimum(FOLDS * (np.cumsum(by_day) - by_day / 2) // by_day.sum(), FOLDS - 1)[cluster]
    return np.unique(fold, return_inverse=True)[1]
