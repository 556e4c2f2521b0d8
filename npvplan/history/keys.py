"""Keys that recur, such as a customer's id, and what their past outcomes say of each record.

Any column that is constant within such a key identifies it, so a model can learn each key's habit even from random
numbers. The columns made here give a model that habit for nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from npvplan.history import draws
from npvplan.history.joins import folded, key_codes
from npvplan.history.lookups import Lookups
from npvplan.history.records import Records
from npvplan.history.spec import HistorySpec
from npvplan.history.table import loosely
from npvplan.history.timeline import Timeline

_RECURRING = 0.1  # the least share of scored records whose key has a known outcome
_BEYOND_CHANCE = 1.28  # standard errors, which is one-sided 10%
_ALMOST_CONSTANT = 0.1  # how often a column may change within a key, as a share of how often it does between keys
_MOST_CLASSES = 4
_FEW_LEVELS = 32  # a key with no more is also given as a category
_LEARNT_FROM_FEATURE = 30  # a model learns the habits of so many levels from the key itself, if that is a feature
_USUAL_SHARE, _SHARE_LIMITS = 0.1, (0.02, 0.9)  # of the outcome's variance, that lies between keys
_PRIOR_REPEATS = 50  # the usual share counts for so many repeats, so that the columns' scale is steady from the start
_LEAST_RATE = 1e-6
NEUTRAL = 8.0  # is added to a difference of log odds, since some estimators refuse negative numbers


@dataclass(frozen=True, eq=False)
class RecurringKey:
    """A key whose past outcomes predict its next ones. `values` has a row for each record of the history."""

    names: tuple[str, ...]  # our columns that make it up
    vendors: frozenset[str]  # those whose columns may identify it
    values: pd.DataFrame  # its past outcomes and, if it has few levels, the key as a category
    is_plain_feature: bool  # whether it is also a text feature with few levels

    def columns_for(self, features: tuple[str, ...], only_numbers: bool) -> tuple[str, ...]:
        """Returns the columns to add to a model with these features. There are none if it learns the habits already."""
        if self.is_plain_feature and self.names[0] in features:
            return ()
        return tuple(name for name, column in self.values.items() if not only_numbers or column.dtype.kind == "f")

    def take(self, rows: np.ndarray) -> "RecurringKey":
        """Returns the key for some of the records, which still tells of the outcomes of them all."""
        return replace(self, values=self.values.take(rows).reset_index(drop=True))

    def habits(self, spec: HistorySpec, records: Records, timeline: Timeline) -> "KeyHabits":
        """Returns the columns for records that come after the history, from all of its outcomes."""
        keys = records.keys[list(self.names)][: timeline.own]
        codes = _codes(keys)
        tally = _Tally(
            np.append(codes, -1), _targets(spec, records, timeline), records.weight, bool(spec.target.class_names)
        )
        tally.add(np.arange(timeline.own))
        first = np.unique(codes, return_index=True)[1][int(codes.min() < 0) :]
        rows, has_category = np.append(first, timeline.own), _label(self.names) in self.values
        values = _frame(self.names, tally.habits(rows), spec, np.append(codes[first], -1) if has_category else None)
        return KeyHabits(self.names, _spelt([keys[name].take(first) for name in keys]), values)


@dataclass(frozen=True, eq=False)
class KeyHabits:
    """What a whole history says of each value of a recurring key."""

    names: tuple[str, ...]
    known: pd.Index
    values: pd.DataFrame  # a row for each known value, and a last one for any other

    def of(self, keys: list[pd.Series]) -> pd.DataFrame:
        """Returns the columns for records with these keys."""
        spelt = _spelt(keys)
        found, (loose, place) = self.known.get_indexer(spelt), self._without_zeros
        again = np.append(place, -1)[loose.get_indexer(loosely(spelt))]
        return self.values.take(np.where(found < 0, again, found)).reset_index(drop=True)

    @cached_property
    def _without_zeros(self) -> tuple[pd.Index, np.ndarray]:
        """The known keys that stay distinct if they lose their leading zeros, and their places."""
        loose = loosely(self.known)
        place = np.flatnonzero(~loose.duplicated(keep=False))
        return loose[place], place


def _spelt(keys: list[pd.Series]) -> pd.Index:
    """Each record's key as one word, in which case makes no difference."""
    first, *others = (folded(column).astype("str") for column in keys)
    return pd.Index(first.str.cat(others, sep="\0") if others else first)


def recurring_keys(
    spec: HistorySpec, records: Records, timeline: Timeline, lookups: dict[str, Lookups]
) -> tuple[RecurringKey, ...]:
    """Returns the vendors' keys that recur and predict the outcome, but for those that `use_key: no` forbids."""
    own, matched = timeline.own, {name: tuple(sorted(spec.vendors[name].match)) for name in lookups}
    ours = [(name,) for name in (spec.data.together, spec.data.id) if name and lookups]
    found, forbidden = [], [set(names) for name, names in matched.items() if names and not spec.vendors[name].use_key]
    for names in dict.fromkeys([*filter(None, matched.values()), *ours]):
        codes = _codes(records.keys[list(names)][:own])
        if any(banned <= set(names) for banned in forbidden) or not _recurs(codes, timeline):
            continue
        vendors = frozenset(
            name
            for name, answers in lookups.items()
            if matched[name] == names or (names in ours and _identifies(answers, codes))
        )
        allowed = vendors and all(spec.vendors[name].use_key for name in vendors)
        if allowed and (key := _if_predictive(names, vendors, codes, spec, records, timeline)):
            found.append(key)
    return tuple(found)


def past_outcomes(
    codes: np.ndarray, targets: np.ndarray, weight: np.ndarray, timeline: Timeline, are_classes: bool, seed: int
) -> np.ndarray:
    """Returns how far each of our records' keys had strayed from the overall mean, as records x targets.

    A scored record is told only of outcomes that were known before its batch. The warm-up has no such past, so its
    records are put in a random order, and each is told of those before it that were known when the warm-up ended.
    """
    tally, habits = _Tally(codes, targets, weight, are_classes), np.zeros(targets.shape)
    for batch, newly_known in zip(timeline.scored, timeline.newly_known(), strict=True):
        tally.add(newly_known)
        if batch == timeline.warm_up:
            order = np.argsort(draws.uniform(seed, "key order", timeline.first_scored))
            habits[order] = tally.habits_in_order(order, np.isin(order, newly_known, kind="table"))
        rows = timeline.rows_of(batch)
        habits[rows] = tally.habits(rows)
    return habits


class _Tally:
    """Running sums of the outcomes known so far, for each key and over all keys.

    A row of sums holds the weight, the squared weight, and then the weighted total of each target.
    """

    def __init__(self, codes: np.ndarray, targets: np.ndarray, weight: np.ndarray, are_classes: bool) -> None:
        self._codes, self._targets, self._weight, self._are_classes = codes, targets, weight, are_classes
        width = targets.shape[1]
        self._by_key = np.zeros((codes.max() + 2, 2 + width))  # the last row stays empty, and serves blank keys
        self._overall, self._squares, self._moments = np.zeros(2 + width), np.zeros(width), np.zeros((5, width))

    def add(self, rows: np.ndarray) -> None:
        """Counts the outcomes of more records."""
        sums, codes = self._sums(rows), self._codes[rows]
        self._overall += sums.sum(axis=0)
        self._squares += (sums[:, 2:] * self._targets[rows]).sum(axis=0)
        member, keys = pd.factorize(codes[codes >= 0])
        self._moments -= _moments(self._by_key[keys])
        self._by_key[keys] += np.column_stack([np.bincount(member, part, len(keys)) for part in sums[codes >= 0].T])
        self._moments += _moments(self._by_key[keys])

    def habits(self, rows: np.ndarray) -> np.ndarray:
        """Returns what all the outcomes counted so far say of these records."""
        return self._shrunk(self._by_key[self._codes[rows]])

    def habits_in_order(self, rows: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        """Returns what the known outcomes of the rows before each one say of it, as CatBoost's statistics do."""
        codes = self._codes[rows]
        sums = pd.DataFrame(self._sums(rows) * (is_known & (codes >= 0))[:, None])
        return self._shrunk(sums.groupby(codes).cumsum().groupby(codes).shift(fill_value=0.0).to_numpy())

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        weight = self._weight[rows, None]
        return np.hstack([weight, weight**2, weight * self._targets[rows]])

    def _shrunk(self, sums: np.ndarray) -> np.ndarray:
        """The best linear estimate of each key's mean, less the overall mean. For classes both are log odds."""
        (size, mean), overall = _size_and_mean(sums), _size_and_mean(self._overall[None])[1]
        share = self._share_between_keys(self._squares / (self._overall[0] or 1) - overall[0] ** 2)
        shift = (mean - overall) * size * share / (size * share + 1 - share)
        if not self._are_classes:
            return shift
        after, before = (logit(np.clip(rate, _LEAST_RATE, 1 - _LEAST_RATE)) for rate in (overall + shift, overall))
        return after - before

    def _share_between_keys(self, variance: np.ndarray) -> np.ndarray:
        """The intraclass correlation, by the method of moments on a one-way analysis of variance."""
        keys, size, size_squared, total, total_squared = self._moments
        size = np.maximum(size, 1)
        excess = total_squared - total**2 / size - (keys - 1) * variance
        repeats = np.maximum(size - size_squared / size - (keys - 1), 0)
        shown = np.divide(excess, variance, out=np.zeros(len(variance)), where=(keys > 1) & (variance > 0))
        return np.clip((shown + _PRIOR_REPEATS * _USUAL_SHARE) / (repeats + _PRIOR_REPEATS), *_SHARE_LIMITS)


def _size_and_mean(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The effective number of records behind each row of sums, and its means. An empty row has zeros."""
    weight, squared = (np.where(sums[:, :1] > 0, sums[:, at : at + 1], 1.0) for at in (0, 1))
    return sums[:, :1] ** 2 / squared, sums[:, 2:] / weight


def _moments(sums: np.ndarray) -> np.ndarray:
    """What some keys add to each of the five totals that the analysis of variance needs."""
    size, mean = _size_and_mean(sums)
    parts = size > 0, size, size**2, size * mean, size * mean**2
    return np.array(np.broadcast_arrays(*(part.sum(axis=0) for part in parts)))


def _codes(keys: pd.DataFrame) -> np.ndarray:
    return key_codes([folded(keys[name]) for name in keys])


def _recurs(codes: np.ndarray, timeline: Timeline) -> bool:
    """Whether enough of the scored records have a key with an outcome that was known before their batch."""
    first_known = np.full(codes.max() + 2, timeline.count)
    np.minimum.at(first_known, codes, timeline.usable_from[: timeline.own])
    scored = codes[timeline.scored_rows]
    return bool(np.mean((scored >= 0) & (first_known[scored] <= timeline.batch[timeline.scored_rows])) >= _RECURRING)


def _identifies(lookups: Lookups, codes: np.ndarray) -> bool:
    """Whether some column of a vendor's varies between keys, and hardly at all within one."""
    found = np.flatnonzero(lookups.hit[: len(codes)] & (codes >= 0))
    found = found[np.argsort(codes[found], kind="stable")]
    for _, column in lookups.values.items():
        values = pd.factorize(column.take(found))[0]
        values, keys = values[values >= 0], codes[found[values >= 0]]
        changes = (values[1:] != values[:-1])[keys[1:] == keys[:-1]]
        if len(changes) and changes.mean() < _ALMOST_CONSTANT * (1 - np.sum((np.bincount(values) / len(values)) ** 2)):
            return True
    return False


def _targets(spec: HistorySpec, records: Records, timeline: Timeline) -> np.ndarray:
    """Our records x what is averaged: the outcome, or a mark for each of the warm-up's commonest classes."""
    outcome, classes = records.outcome[: timeline.own, None].astype(float), len(spec.target.class_names)
    if classes <= 2:
        return outcome
    counts = np.bincount(outcome[timeline.known_before(timeline.warm_up), 0].astype(int), minlength=classes)
    return (outcome == np.argsort(-counts, kind="stable")[:_MOST_CLASSES]).astype(float)


def _if_predictive(
    names: tuple[str, ...],
    vendors: frozenset[str],
    codes: np.ndarray,
    spec: HistorySpec,
    records: Records,
    timeline: Timeline,
) -> RecurringKey | None:
    targets, theirs = _targets(spec, records, timeline), len(records) - timeline.own
    habits = past_outcomes(codes, targets, records.weight, timeline, bool(spec.target.class_names), spec.seed)
    if not _predicts(habits, targets, records.weight, timeline):
        return None
    levels = np.count_nonzero(np.bincount(codes[codes >= 0]))
    category = np.pad(codes, (0, theirs), constant_values=-1) if levels <= _FEW_LEVELS else None
    is_text = len(names) == 1 and names[0] in records.features and records.features[names[0]].dtype == "category"
    values = _frame(names, np.pad(habits, ((0, theirs), (0, 0))), spec, category)
    return RecurringKey(names, vendors, values, bool(is_text and levels <= _LEARNT_FROM_FEATURE))


def _predicts(habits: np.ndarray, targets: np.ndarray, weight: np.ndarray, timeline: Timeline) -> bool:
    """A score test of whether, within the scored batches, outcomes rise with their keys' past outcomes."""
    scored, period = timeline.scored_rows, timeline.period
    cases = np.bincount(period, weight[scored])[period]

    def centred(columns: np.ndarray) -> Iterator[np.ndarray]:
        return (column - np.bincount(period, weight[scored] * column)[period] / cases for column in columns[scored].T)

    products = weight[scored] * sum(map(np.multiply, centred(habits), centred(targets)))
    return bool(products.sum() > _BEYOND_CHANCE * np.linalg.norm(products))


def _label(names: tuple[str, ...]) -> str:
    """The name of the key as a category. The brackets keep it apart from the user's own columns."""
    return f"(key {', '.join(names)})"


def _frame(names: tuple[str, ...], habits: np.ndarray, spec: HistorySpec, category: np.ndarray | None) -> pd.DataFrame:
    habits = np.maximum(habits + NEUTRAL, 0) if spec.target.class_names else habits
    frame = pd.DataFrame({f"{_label(names)} past {nth}": column for nth, column in enumerate(habits.T, 1)})
    if category is not None:
        frame[_label(names)] = pd.Categorical.from_codes(category, np.arange(category.max(initial=0) + 1).astype(str))
    return frame
