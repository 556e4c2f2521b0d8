"""Splits the records into batches, and says what was known before each. No other module compares their dates."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from npvplan.errors import UserError
from npvplan.history.records import Records
from npvplan.scenario import limits
from npvplan.scenario.schema import Data, Period

_FREQUENCY = {"day": "D", "week": "W-SUN", "month": "M", "quarter": "Q", "year": "Y"}
_SPELLING = {"day": "{0.day} {0:%b %Y}", "week": "week of {0.day} {0:%b %Y}", "month": "{0:%b %Y}", "year": "{0:%Y}"}


@dataclass(frozen=True)
class Calendar:
    """Numbers and names the batches, from our first record on. `origin` is None for slices in file order."""

    period: Period
    origin: pd.Period | None

    def batch_of(self, times: pd.Series) -> np.ndarray:
        """Returns the batch in which each time falls."""
        assert self.origin is not None
        return pd.PeriodIndex(times.dt.tz_localize(None), freq=self.origin.freq).asi8 - self.origin.ordinal

    def name(self, batch: int) -> str:
        """Returns a batch's name, such as 'Mar 2023'."""
        if self.origin is None:
            return f"batch {batch + 1}"
        period = self.origin + batch
        start = period.start_time
        return f"Q{period.quarter} {period.year}" if self.period == "quarter" else _SPELLING[self.period].format(start)


@dataclass(frozen=True)
class Timeline:
    """Places each record in its batch. Our own records come first, in time order, and vendors' rows follow them."""

    calendar: Calendar
    batch: np.ndarray  # of each record; -1 for a vendor's undated rows
    usable_from: np.ndarray  # the first batch whose fit may see the record's outcome
    own: int  # how many of the records are ours
    count: int  # how many batches there are
    warm_up: int  # how many of them are only learnt from

    is_cross_fitted: ClassVar[bool] = False

    @property
    def scored(self) -> range:
        """The batches after the warm-up, in which strategies are judged."""
        return range(self.warm_up, self.count)

    @cached_property
    def edges(self) -> np.ndarray:
        """The first row of each batch, followed by the row after our last record."""
        return np.searchsorted(self.batch[: self.own], np.arange(self.count + 1))

    @cached_property
    def filled(self) -> list[int]:
        """The scored batches that hold any record."""
        return [batch for batch in self.scored if self.edges[batch] < self.edges[batch + 1]]

    def by_period(self, figures: np.ndarray) -> np.ndarray:
        """Sums a figure of the scored records over each scored batch."""
        sums, filled = np.zeros(len(self.scored)), np.array(self.filled)
        sums[filled - self.warm_up] = np.add.reduceat(figures, self.edges[filled] - self.first_scored)
        return sums

    @property
    def first_scored(self) -> int:
        """The first row after the warm-up."""
        return int(self.edges[self.warm_up])

    @property
    def scored_rows(self) -> slice:
        """The rows of our own records after the warm-up."""
        return slice(self.first_scored, self.own)

    @cached_property
    def period(self) -> np.ndarray:
        """For each scored record, the index of its batch among the scored batches."""
        return self.batch[self.scored_rows] - self.warm_up

    def rows_of(self, batch: int) -> np.ndarray:
        """Returns the rows of our own records in a batch."""
        return np.arange(self.edges[batch], self.edges[batch + 1])

    def known_before(self, batch: int) -> np.ndarray:
        """Returns the rows of our own records whose outcome was known before the batch began.

        After the last batch that is all of them, since the file holds their outcomes.
        """
        if batch >= self.count:
            return np.arange(self.own)
        return np.flatnonzero(self.usable_from[: self.edges[batch]] <= batch)

    def newly_known(self) -> list[np.ndarray]:
        """Returns, for each scored batch, the rows known before it that were not known before an earlier scored one."""
        order = np.argsort(self.usable_from[: self.own], kind="stable")
        return np.split(order, np.searchsorted(self.usable_from[order], self.scored, side="right"))[:-1]


class Folds(Timeline):
    """Stands in for the timeline of a trial that is too short to walk forward in. Each batch is a fold."""

    is_cross_fitted = True

    def known_before(self, batch: int) -> np.ndarray:
        """Returns the rows of every other fold, earlier or later."""
        return np.flatnonzero(self.batch != batch)


def split_into_batches(records: Records, data: Data) -> tuple[Calendar, np.ndarray]:
    """Returns the calendar of our records, and each record's batch."""
    if records.time is None:
        count = data.batches or 1
        if count > len(records):
            raise UserError(f"{len(records):,} records cannot make {count:,} batches. Use fewer.", "data.batches")
        return Calendar(data.period, None), np.arange(len(records)) * count // len(records)
    calendar = Calendar(data.period, pd.Period(records.time.iloc[0].tz_localize(None), _FREQUENCY[data.period]))
    batch = np.maximum.accumulate(calendar.batch_of(records.time))
    _refuse_outlying_dates(records, batch)
    limits.at_most(int(batch[-1]) + 1, limits.PERIODS, "batches", "Use a longer `period`.", "data.period")
    return calendar, batch


def _refuse_outlying_dates(records: Records, batch: np.ndarray) -> None:
    """Refuses a placeholder date such as 1900-01-01, which would add years of empty batches to the plan."""
    if len(batch) < 2 or records.time is None:
        return
    after = int(np.argmax(np.diff(batch))) + 1
    gap = batch[after] - batch[after - 1]
    years = (records.time.iloc[after] - records.time.iloc[after - 1]).days / 365
    if years > 5 and gap > batch[-1] / 2 and min(after, len(batch) - after) < 0.01 * len(batch):
        stray = after - 1 if after < len(batch) / 2 else after
        raise UserError(
            f"row {records.row[stray]} is dated {records.time.iloc[stray]:%Y-%m-%d}, {years:.0f} years from the rest. "
            "Mend the date, or remove the row.",
            "data.time",
        )


def warm_up_of(data: Data, count: int) -> int:
    """Returns how many of the `count` batches are only learnt from."""
    return max(1, count // 4) if data.warm_up is None else data.warm_up


def check_warm_up(timeline: Timeline) -> None:
    """Refuses a warm-up that leaves too little to score."""
    if timeline.warm_up >= timeline.count:
        raise UserError(
            f"the records make {timeline.count} batch(es) and the warm-up takes {timeline.warm_up}, so none is left to "
            "score. Use a shorter `period`, more batches or a smaller `warm_up`."
        )
    if timeline.own - timeline.first_scored < 2:
        raise UserError("too few records are left to score after the warm-up. Use a smaller one.")
