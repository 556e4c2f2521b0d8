"""This module reads a column of dates or times, in one format and one time zone."""

import re
from dataclasses import replace
from datetime import UTC, timedelta, timezone
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.errors import DateFormatError, UserError
from npvplan.scenario.files import File
from npvplan.tables.cells import BESIDE_PATH, ColumnCells, RawColumn, empty_as_null, matches
from npvplan.tables.clocks import read_clocks, split_times
from npvplan.tables.days import DIGITS_ONLY, FORMATS, SHAPE, YEAR_FIRST, best_readings, parse_days, tidy

_NAT = np.datetime64("NaT", "us")
_CLOCK_FORMAT = re.compile(r"(T|,? +)%-?[HI]:%M(:%S)?([.,]%f)? ?(%p)? ?(%:?[zZ]|Z)?$")
_BARE = r"\d+(\.\d+)?"
_FEWEST_SAMPLED = 500
_SERIALS = (10_000, 80_000)
"""Excel's day numbers for 1927 to 2119. Smaller numbers are more likely counts."""
_UNIX_SECONDS = (6e8, 1.9e9)
"""From 1989 to 2030. Larger numbers could be spelt dates with an hour, such as 2021030412."""


def plain_times(column: RawColumn, file: File) -> pd.Series | None:
    """Convert a column of ISO times that name no zone quickly, or give None if it holds anything else."""
    if file.date_format and not column.stored.all():
        return None
    try:
        column.text[:1].filter(pc.not_equal(column.text[:1], "")).cast(pa.timestamp("us"))
        times = empty_as_null(column.text).cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    return _localised(pd.Series(times.to_numpy(zero_copy_only=False, writable=True)), file.timezone)


def looks_like_dates(cells: ColumnCells, file: File) -> bool:
    """Say whether a column may hold dates. This quick test passes every column of dates, and few others."""
    shape = SHAPE
    if file.date_format:
        literals = "".join(rf"\x{{{ord(sign):x}}}" for sign in re.sub(r"%-?.", "", file.date_format))
        shape += rf"|(?:\d|[{literals} ]){{5,}}" + (r"|.*\d.*" if re.search("%[aAbBpzZ]", file.date_format) else "")
    # A sample only rules out: dates that fill half of a column do not fall to a quarter of it by chance.
    sample = cells.sample
    shaped = sample.count(matches(sample.words, shape) & ~matches(sample.words, _BARE))
    if sample is not cells and sample.count(sample.filled) >= _FEWEST_SAMPLED:
        return 4 * shaped >= sample.count(sample.filled)
    return cells.mostly(matches(cells.words, shape) & ~matches(cells.words, _BARE))


class DateParser:
    """A parser that reads the words of a column as dates or times."""

    def __init__(self, cells: ColumnCells, file: File) -> None:
        self.cells, self.file = replace(cells, deduplicated=False) if cells.seldom_repeat else cells, file
        days, clocks = split_times(self.cells.words)
        self._days: list[str] = days.dictionary.to_pylist()
        self._at = days.indices.to_numpy()
        self._clocks = read_clocks(clocks)

    @cached_property
    def _readings(self) -> dict[str, np.ndarray]:
        """Each word's day, under each format that reads the column best."""
        given = self._as_given()
        if given and self.cells.mostly(~np.isnat(next(iter(given.values())))):
            return given
        forms = (YEAR_FIRST if given else FORMATS) + DIGITS_ONLY
        weights = np.bincount(self._at, self.cells.counts)
        days = [tidy(day.removesuffix(".0")) for day in self._days]
        return {form: dates[self._at] for form, dates in best_readings(days, weights, forms).items()} or given

    def _as_given(self) -> dict[str, np.ndarray]:
        if not (given := self.file.date_format):
            return {}
        form = _CLOCK_FORMAT.sub("", given).replace("%-", "%")
        try:
            if "%" not in form:
                raise ValueError("it has no % codes")
            if re.search("%[HI]", form):
                dates = parse_days(self.cells.words.to_pylist(), form) - self._clocks.since_midnight
            else:
                dates = parse_days(self._days, form)[self._at]
        except (ValueError, re.error) as error:
            raise DateFormatError(
                f"{self.cells.source}: `date_format` {given!r} is not a format ({error}). Write one such as %d/%m/%Y."
            ) from error
        if self.cells.stored.any():
            iso = parse_days(self._days, YEAR_FIRST[0])[self._at]
            dates = np.where(self.cells.stored & ~np.isnat(iso), iso, dates)
        return {given: dates}

    @property
    def _found(self) -> np.ndarray:
        """The words whose day is a date, not counting bare numbers."""
        days = next(iter(self._readings.values()), np.full(len(self._at), _NAT))
        bare = matches(pa.array(self._days, pa.large_string()), _BARE)[self._at] & ~self._clocks.given
        return ~np.isnat(days) & ~bare

    @property
    def are_mostly_dates(self) -> bool:
        """Whether at least half of the filled cells are dates, not counting bare numbers."""
        return self.cells.mostly(self._found)

    def checked(self) -> pd.Series:
        """Return each record's time. A cell that is not a date, or is ambiguous, raises a `UserError`."""
        cells = self.cells
        form, days = next(iter(self._readings.items()), (None, np.full(len(self._at), _NAT)))
        if (
            not self.file.date_format
            and not cells.mostly(~np.isnat(days))
            and (serials := self._from_serials()) is not None
        ):
            return serials
        times = days + self._clocks.since_midnight
        if (bad := cells.filled & np.isnat(times)).any():
            raise self._not_a_date(bad, form)
        if len(self._readings) > 1:
            raise self._ambiguous()
        if form and "%y" in form and not self.file.date_format and (late := times >= np.datetime64("2050")).any():
            raise cells.error(
                f"the century of {cells.show(late)} is in doubt. Write years with four digits or, "
                f'if they are after 2050, add `date_format: "{form}"` {BESIDE_PATH}.',
                DateFormatError,
            )
        offsets = self._clocks.offset_minutes
        if form and "%z" in _CLOCK_FORMAT.sub("", form):
            offsets = np.zeros(len(times))
        return self._zoned(times, offsets)

    def _from_serials(self) -> pd.Series | None:
        """Read the column as Excel's serial days or as Unix time (seconds or milliseconds), or give None."""
        cells = self.cells
        digits = pc.if_else(matches(cells.words, r"\d+([.,]\d+)?"), cells.words, None)
        numbers = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
        for origin, unit_ms, (low, high), offset in [
            ("1899-12-30", 86_400_000, _SERIALS, np.nan),
            ("1970-01-01", 1000, _UNIX_SECONDS, 0),
            ("1970-01-01", 1, np.multiply(_UNIX_SECONDS, 1000), 0),
        ]:
            if cells.mostly(fits := (low <= numbers) & (numbers < high)):
                if (bad := cells.filled & ~fits).any():
                    raise self._not_a_date(bad, None)
                ms = np.round(np.where(fits, numbers, 0) * unit_ms, -3 if unit_ms > 1000 else 0)
                times = np.where(fits, np.datetime64(origin, "us") + ms.astype("timedelta64[ms]"), _NAT)
                return self._zoned(times, np.full(len(times), offset))
        return None

    def _zoned(self, times: np.ndarray, offsets: np.ndarray) -> pd.Series:
        cells, zone = self.cells, self.file.timezone
        aware = ~np.isnan(offsets) & ~np.isnat(times)
        if not aware.any():
            return _localised(pd.Series(times[cells.codes]), zone)
        if not zone and (naive := self._clocks.given & ~aware).any():
            raise cells.error(
                f"some times name their zone ({cells.show(aware, 1)}) and some do not ({cells.show(naive)}). "
                f"Give the zone of those with `timezone` {BESIDE_PATH}."
            )
        distinct = np.unique(offsets[aware])
        own = timezone(timedelta(minutes=distinct[0])) if len(distinct) == 1 and distinct[0] else UTC
        utc = times - np.where(aware, offsets, 0).astype("timedelta64[m]")
        result = pd.Series(utc).dt.tz_localize(UTC).dt.tz_convert(zone or own)
        result = result.where(aware, _localised(pd.Series(np.where(aware, _NAT, times)), zone or own))
        return result.take(cells.codes).reset_index(drop=True)

    def _not_a_date(self, bad: np.ndarray, form: str | None) -> UserError:
        expected = f" like the rest ({form})" if form and (self.cells.filled & ~bad).any() else ""
        return self.cells.error(
            f"not a date{expected}: {self.cells.show(bad)}. Mend the cell, or give the spelling with `date_format` "
            f"(such as %d/%m/%Y) {BESIDE_PATH}. {self.cells.as_text}",
            DateFormatError,
        )

    def _ambiguous(self) -> UserError:
        first, second, *_ = self._readings.values()
        differ = (first != second) & ~np.isnat(first)
        word = differ.argmax()
        ways = [
            f'`date_format: "{form}"` for {pd.Timestamp(days[word]):%d %B %Y}' for form, days in self._readings.items()
        ]
        return self.cells.error(
            f"{self.cells.show(differ)} can be read in more than one way. Add {', or '.join(ways)}, {BESIDE_PATH}.",
            DateFormatError,
        )


def _localised(times: pd.Series, zone: str | timezone | None) -> pd.Series:
    """Put times in a zone. An hour that comes twice is taken as the first; a skipped one moves to the gap's end."""
    if zone is None:
        return times
    # Warehouses write years 1 and 9999 for "always" and "never"; an offset must not push them off the calendar.
    times = times.clip(pd.Timestamp("0001-01-03"), pd.Timestamp("9999-12-29"))
    return times.dt.tz_localize(zone, ambiguous=np.ones(len(times), bool), nonexistent="shift_forward")
