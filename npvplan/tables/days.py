"""This module reads the calendar part of a time, and finds the one format that a column's days are written in."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

YEAR_FIRST = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%Y/%m"]
_NUMERIC = [
    f"{a}{mark}{b}{mark}{year}" for mark in "/-." for a, b in [("%d", "%m"), ("%m", "%d")] for year in ("%Y", "%y")
]
_SHORT_YEAR_FIRST = ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d"]
_NAMED = ["%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %b %d", "%b %Y", "%Y %b", "%b %y"]
FORMATS = [*YEAR_FIRST, *_NUMERIC, *_SHORT_YEAR_FIRST, *_NAMED, "%m/%Y", "%m-%Y"]
DIGITS_ONLY = ["%Y", "%Y%m%d", "%Y%m", "%Y%m%d%H%M", "%Y%m%d%H%M%S"]

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
_MONTH_NAME = re.compile(rf"(?i)(?<![a-z])({_MONTH})(?![a-z])")
_WEEKDAY = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_QUARTER = re.compile(r"(?i)(\d{4})[- ]?Q([1-4])|Q([1-4])[- /](\d{4})")
SHAPE = (
    rf"(?i)(?:[a-z]{{3,9}}\W+)?(?:\d{{1,4}}[-/.] ?\d{{1,4}}(?:[-/.] ?\d{{1,4}})?(?:[T ,].*)?"
    rf"|(?:\d{{1,4}}(?:st|nd|rd|th)?\W*)?(?:{_MONTH})(?:\W*\d.*)?)"
    rf"|\d{{4}}[- ]?Q[1-4]|Q[1-4][- /]\d{{4}}|\d{{8}}[T ]\d.*"
)
"""This matches whatever may be a date, so that the formats need not be tried on other columns."""


def tidy(day: str) -> str:
    """Remove what varies between cells of one format: weekdays, ordinal suffixes and the length of a month's name.

    A quarter becomes its first month.
    """
    day = _WEEKDAY.sub("", day)
    if quarter := _QUARTER.fullmatch(day):
        return f"{quarter[1] or quarter[4]}-{3 * int(quarter[2] or quarter[3]) - 2:02}"
    if not _MONTH_NAME.search(day):
        return day.replace(". ", ".")
    day = re.sub(r"(?i)(?<=\d)(st|nd|rd|th)\b", "", day)
    return " ".join(re.findall(r"\w+", _MONTH_NAME.sub(lambda name: f" {name[0][:3]} ", day)))


def parse_days(days: Sequence[str], form: str) -> np.ndarray:
    """Parse the days with the `strptime` format `form`, giving NaT for those that are not in that format."""
    text = pd.Series(days, dtype="str")
    text = text.where(text.str.contains(r"\d"))
    if form in DIGITS_ONLY:
        text = text.where(text.str.len() == len(form) + 2)
    parsed = pd.to_datetime(text, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    if form in DIGITS_ONLY or not ("%d" in form or "%j" in form):
        parsed = parsed.where(parsed.dt.year.between(1800, 2200))
    return parsed.dt.as_unit("us").to_numpy()


def best_readings(days: Sequence[str], weights: np.ndarray, forms: Sequence[str]) -> dict[str, np.ndarray]:
    """Return the formats that read the most records, each with the dates that it gives.

    `weights` is the number of records that hold each day. More than one format is returned only if they give different
    dates, which means that the column is ambiguous.
    """
    sample = days[:: max(1, len(days) // 50)]
    readings = {form: parse_days(days, form) for form in forms if not np.isnat(parse_days(sample, form)).all()}
    scores = {form: weights[~np.isnat(dates)].sum() for form, dates in readings.items()}
    best: dict[str, np.ndarray] = {}
    for form, dates in readings.items():
        if scores[form] < max(scores.values()):
            continue
        if any(np.array_equal(dates, other, equal_nan=True) for other in best.values()):
            continue
        # 13/04/23 could be 2013, but that is a rival only where it gives the more compact history.
        if not (form in _SHORT_YEAR_FIRST and any(_span(other) <= _span(dates) for other in best.values())):
            best[form] = dates
    return best


def _span(dates: np.ndarray) -> np.timedelta64:
    return np.nanmax(dates) - np.nanmin(dates)
