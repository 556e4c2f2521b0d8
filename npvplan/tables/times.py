"""This module reads a column of dates or times, in one format and one time zone."""

import re
from datetime import UTC, timedelta, timezone
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from npvplan.errors import DateFormatError, UserError
from npvplan.scenario.files import File
from npvplan.tables.cells import BESIDE_PATH, ColumnCells
from npvplan.tables.clocks import read_clocks, split_times
from npvplan.tables.days import DIGITS_ONLY, FORMATS, SHAPE, YEAR_FIRST, best_readings, parse_days, tidy
from npvplan.tables.serials import COUNTS, read_counts
from npvplan.tables.spelling import matches

_NAT = np.datetime64("NaT", "us")
_CLOCK_FORMAT = re.compile(r"(T|:|,? +)%-?[HI]:%M(:%S)?([.,]%f)? ?(%p)? ?(%:?[zZ]|Z)?$")
_BARE = r"\d+(\.\d+)?"


def plain_times(cells: ColumnCells, file: File) -> pd.Series | None:
    """Convert a column of typed times, or of ISO times in UTC or in no zone, quickly. Any other column gives None."""
    if cells.series.dtype.kind == "M":
        return _in_zone(cells.series.dt.as_unit("us").reset_index(drop=True), file.timezone)
    if _spelling(file) or not isinstance(cells.series.dtype, pd.StringDtype):
        return None
    head = cells.text[:100].drop_null()
    kind = pa.timestamp("us", "UTC" if matches(head, r".*(Z|\+00:00)").any() else None)
    try:
        head.cast(kind)  # a cast that fails is slow, so a few cells go first
        return _in_zone(cells.text.cast(kind).to_pandas(), file.timezone)
    except pa.ArrowInvalid:
        return None


def _spelling(file: File) -> str | None:
    """Return the file's `date_format`, unless it names a count."""
    return None if file.date_format in COUNTS else file.date_format


def looks_like_dates(cells: ColumnCells, file: File) -> bool:
    """Say whether a column may hold dates. This quick test passes every column of dates, and few others."""
    shape = SHAPE
    if given := _spelling(file):
        literals = "".join(rf"\x{{{ord(sign):x}}}" for sign in re.sub(r"%-?.", "", given))
        shape += rf"|(?:\d|[{literals} ]){{5,}}" + (r"|.*\d.*" if re.search("%[aAbBpzZ]", given) else "")
    return cells.mostly(matches(cells.words, shape) & ~matches(cells.words, _BARE))


class DateParser:
    """A parser that reads the words of a column as dates or times."""

    def __init__(self, cells: ColumnCells, file: File, counts_from_1904: bool) -> None:
        self.cells, self.file, self._from_1904 = cells, file, counts_from_1904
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
        if not (given := _spelling(self.file)):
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
        count = self.file.date_format if self.file.date_format in COUNTS else None
        may_count = count or not (self.file.date_format or cells.mostly(~np.isnat(days)))
        if may_count and (counted := read_counts(cells, count, self._from_1904)):
            times, in_utc = counted
            if (bad := cells.filled & np.isnat(times)).any():
                raise self._not_a_date(bad, None)
            return self._zoned(times, np.full(len(times), 0 if in_utc else np.nan))
        times = days + self._clocks.since_midnight
        if (bad := cells.filled & np.isnat(times)).any():
            raise self._not_a_date(bad, form)
        if len(self._readings) > 1:
            raise self._ambiguous()
        if form and "%y" in form and not _spelling(self.file):
            self._check_short_years(times, form)
        offsets = self._clocks.offset_minutes
        if form and "%z" in _CLOCK_FORMAT.sub("", form):
            offsets = np.zeros(len(times))
        return self._zoned(times, offsets)

    def _check_short_years(self, times: np.ndarray, form: str) -> None:
        """Raise an error if two digits may be a year of another century or, as in Jan-05, the day of a month."""
        cells, known = self.cells, pd.DatetimeIndex(times).dropna()
        if form == "%b %y":
            form = re.sub(r"\d+", "%y", re.sub(r"[A-Za-z]+", "%b", cells.words.filter(cells.filled)[0].as_py()))
            if known.year.isin(range(2001, 2032)).all() and known.year.nunique() > known.month.nunique():
                raise cells.error(
                    f"{cells.show(cells.filled)} may end in a year or in a day. Write years with four digits or, if "
                    f'these are years, add `date_format: "{form}"` {BESIDE_PATH}. {cells.as_text}',
                    DateFormatError,
                )
        if (late := times >= np.datetime64("2050")).any():
            raise cells.error(
                f"the century of {cells.show(late)} is in doubt. Write years with four digits or, "
                f'if they are after 2050, add `date_format: "{form}"` {BESIDE_PATH}.',
                DateFormatError,
            )

    def _zoned(self, times: np.ndarray, offsets: np.ndarray) -> pd.Series:
        cells, zone = self.cells, self.file.timezone
        aware = ~np.isnan(offsets) & ~np.isnat(times)
        if not aware.any():
            return _in_zone(pd.Series(times[cells.codes]), zone)
        if not zone and (naive := self._clocks.given & ~aware).any():
            raise cells.error(
                f"some times name their zone ({cells.show(aware, 1)}) and some do not ({cells.show(naive)}). "
                f"Give the zone of those with `timezone` {BESIDE_PATH}."
            )
        distinct = np.unique(offsets[aware])
        own = timezone(timedelta(minutes=distinct[0])) if len(distinct) == 1 and distinct[0] else UTC
        utc = times - np.where(aware, offsets, 0).astype("timedelta64[m]")
        result = pd.Series(utc).dt.tz_localize(UTC).dt.tz_convert(zone or own)
        result = result.where(aware, _in_zone(pd.Series(np.where(aware, _NAT, times)), zone or own))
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


def _in_zone(times: pd.Series, zone: str | timezone | None) -> pd.Series:
    """Put times in a zone. An hour that comes twice is taken as the first; a skipped one moves to the gap's end."""
    if (zone := zone or times.dt.tz) is None:
        return times
    # Warehouses write years 1 and 9999 for "always" and "never"; an offset must not push them off the calendar.
    first, last = pd.Timestamp("0001-01-03"), pd.Timestamp("9999-12-29")
    if times.dt.tz is not None:
        return times.dt.tz_convert(None).clip(first, last).dt.tz_localize(UTC).dt.tz_convert(zone)
    return times.clip(first, last).dt.tz_localize(
        zone, ambiguous=np.ones(len(times), bool), nonexistent="shift_forward"
    )
