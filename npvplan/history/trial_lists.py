"""Writes our records as the two lists of a trial: one for the vendor, and one that `sent.by_list` reads back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from npvplan.history.history import History
from npvplan.history.joins import folded, key_codes
from npvplan.history.records import row_hashes
from npvplan.history.sent import CHANCE, DECISION_TIME, time_keys

_DIGITS = 6  # of a chance


@dataclass(frozen=True, eq=False)
class TrialLists:
    """How the lists of one vendor's trial name our records. Every mask has one entry for each of our records."""

    history: History
    vendor: str
    match: dict[str, str]  # our key columns, each with the vendor's name for it
    listed_by: tuple[str, ...]  # the key columns of our own list
    by_time: bool  # whether our list also has the decision times, since its keys may recur

    @classmethod
    def of(cls, history: History, vendor: str, match: dict[str, str], askable: np.ndarray) -> "TrialLists":
        """Names the records by `data.id` if that tells them all apart, and otherwise by the match keys and the time."""
        if record_id := history.spec.data.id:
            codes = _codes(history, (record_id,))[askable]
            if (codes >= 0).all() and len(np.unique(codes)) == len(codes):
                return cls(history, vendor, match, (record_id,), by_time=False)
        keys = {record_id: record_id} if record_id and record_id in match else match  # a list is read by its id alone
        return cls(history, vendor, match, tuple(keys), _needs_times(history, keys))

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that name a record in our list."""
        return (*self.listed_by, DECISION_TIME) if self.by_time else self.listed_by

    @cached_property
    def unit(self) -> np.ndarray:
        """A number for each record, which it shares with those that our list cannot tell from it."""
        return _codes(self.history, self.listed_by, self.by_time) + 1

    @property
    def text_keys(self) -> tuple[str, ...]:
        """Our key columns that are read as text, as they must then be in any other file."""
        file = self.history.spec.data.file
        text = {name.casefold() for given in file.text for name in (given, file.rename.get(given, given))}
        return tuple(name for name in self.history.records.keys if name.casefold() in text)

    def for_vendor(self, new: np.ndarray, answered: np.ndarray) -> pd.DataFrame:
        """Returns one row for each look-up that the new records need, and that no `answered` record has had.

        The rows are in the order of a hash of their own cells, so the order adds nothing to what the cells show.
        """
        with_times, known = _needs_times(self.history, self.match), self.history.spec.vendors.get(self.vendor)
        has_one_answer_a_key = known is not None and known.file is not None and not known.known_at
        lookup = _codes(self.history, tuple(self.match), with_times and not has_one_answer_a_key, exact=True)
        rows = np.flatnonzero(new & ~np.isin(lookup, lookup[answered]))
        frame = self._cells(rows[np.unique(lookup[rows], return_index=True)[1]], self.match, with_times)
        return frame.take(np.argsort(row_hashes(frame))).reset_index(drop=True)

    def for_us(self, whole: np.ndarray, chance: np.ndarray) -> pd.DataFrame:
        """Returns the records of the whole trial with their chances, from the earliest."""
        rows = np.flatnonzero(whole)
        frame = self._cells(rows, {name: name for name in self.listed_by}, self.by_time)
        frame[CHANCE] = [float(f"{value:.{_DIGITS}g}") for value in chance[rows]]
        return frame.drop_duplicates(list(self.columns), ignore_index=True)

    def _cells(self, rows: np.ndarray, headers: dict[str, str], with_times: bool) -> pd.DataFrame:
        records = self.history.records.take(rows)
        cells = {header: records.keys[name].astype("str") for name, header in headers.items()}
        if with_times and records.time is not None:
            cells[DECISION_TIME] = _in_iso(records.time)
        return pd.DataFrame(cells)


def _needs_times(history: History, match: dict[str, str]) -> bool:
    """Whether the records have decision times that are not one of the keys already."""
    time = history.spec.data.time
    return time is not None and not {time, DECISION_TIME} & {*match, *match.values()}


def _codes(history: History, names: tuple[str, ...], with_times: bool = False, exact: bool = False) -> np.ndarray:
    """A number for each of our records' keys, or -1 for a blank. Unless `exact`, letter case makes no difference."""
    records = history.records
    columns = [records.keys[name] if exact else folded(records.keys[name]) for name in names]
    if with_times and records.time is not None:
        columns.append(time_keys(records.time))
    return key_codes(columns)[: history.timeline.own]


def _in_iso(times: pd.Series) -> pd.Series:
    """Times in ISO 8601, with their offset if they have a zone. Days with no time and no zone stay days."""
    if times.dt.tz is None and (times == times.dt.normalize()).all():
        return times.dt.strftime("%Y-%m-%d").astype("str")
    precision = "microseconds" if times.dt.microsecond.any() else "seconds"
    return pd.Series([time.isoformat(timespec=precision) for time in times], dtype="str")
