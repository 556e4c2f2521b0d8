"""Finds the column that says when each record was decided, or else the question to ask."""

from contextlib import suppress

import numpy as np
import pandas as pd

from npvplan.cli.init.columns import MOST_CLASSES, FileColumns
from npvplan.cli.init.names import words
from npvplan.cli.init.questions import ColumnQuestion
from npvplan.errors import DateFormatError, UserError

_DATE_WORDS = {"date", "time", "datetime", "timestamp", "dt", "ts", "when", "day", "week", "month", "quarter", "year"}
_FILLERS = {"at", "on", "d", "of", "utc", "local"}
_DECIDED = {"applied", "decided", "issued", "placed", "ordered", "booked", "admitted", "submitted", "scored", "departs"}
_DECISIONS = {
    *("application", "app", "decision", "issue", "origination", "loan", "order", "booking", "admission", "departure"),
    *("transaction", "trans", "txn", "invoice", "claim", "request", "call", "snapshot", "period"),
}
_LEAST_DAY_NUMBER = 10_000
_LONG_BEFORE = {"birth", "birthday", "birthdate", "born", "dob", "earliest", "founded", "built", "since"}


def subject_of(name: str) -> set[str]:
    """Returns the words that say what a column is the date of: `last` and `pymnt` for `last_pymnt_d`."""
    return words(name) - _DATE_WORDS - _FILLERS


def dates_in(columns: FileColumns) -> dict[str, pd.Series]:
    """Returns the columns of dates, and those that are named like one and whose numbers can be read as dates."""
    dates = {}
    for name, column in columns.readable.items():
        if column.dtype.kind == "M":
            dates[name] = column
        elif _is_named_like_the_time(name) or words(name) & {"date", "datetime", "timestamp", "dt"}:
            with suppress(UserError):
                dates[name] = columns.sheet.times(name)
    return dates


def likely_time(columns: FileColumns, target: str, has_outcome: np.ndarray) -> str | ColumnQuestion | None:
    """Returns the time of the decision if it is in no doubt, None if no column could be it, and else a question."""
    dates = {
        name: times[has_outcome]
        for name, times in dates_in(columns).items()
        if name != target and times[has_outcome].nunique() > 1 and not words(name) & _LONG_BEFORE
    }
    unread = [name for name in columns.names if name not in (target, *dates) and _may_be_unread_dates(columns, name)]
    named = [name for name in (*dates, *unread) if _is_named_like_the_time(name)]
    typed = [name for name in named if name in dates and columns.readable[name].dtype.kind == "M"]
    rivals = [name for name in named if name not in typed and words(name) - {"year", "quarter", "month", "week", "day"}]
    if len(typed) == 1 and not rivals and dates[typed[0]].notna().all():
        return typed[0]
    if not (candidates := list(dict.fromkeys([*named, *dates]))):
        return None
    return ColumnQuestion(
        f"It is not clear which column of {columns.sheet.name} says when each record was decided.",
        {name: _span(dates[name], columns, name) if name in dates else _unread(columns, name) for name in candidates},
        "Name it with --time COLUMN, or give --no-time if the file's order is the order of the decisions.",
        if_none="none of them: the file's order is the order of the decisions",
    )


def _is_named_like_the_time(name: str) -> bool:
    subject = subject_of(name)
    return subject <= _DECIDED | _DECISIONS and bool(subject & _DECIDED or words(name) & _DATE_WORDS or _is_d(name))


def _is_d(name: str) -> bool:
    """Whether a name is marked as a date only by a short word, as `issue_d` is."""
    return bool(subject_of(name) and words(name) & _FILLERS)


def _may_be_unread_dates(columns: FileColumns, name: str) -> bool:
    """Whether a column is named like the time, and cannot be read, or holds days in doubt or many words with digits."""
    if not _is_named_like_the_time(name):
        return False
    if name in columns.unreadable:
        return True
    column = columns.readable[name]
    if column.dtype.kind == "f":
        return bool(column.min() >= _LEAST_DAY_NUMBER) and _doubt(columns, name) is not None
    if column.dtype.kind == "M" or column.nunique() <= MOST_CLASSES // 4:
        return False
    spelt = column.cat.categories
    return bool(spelt.str.contains(r"\d").mean() > 0.5 and not spelt.str.fullmatch(r"\d\d?(:\d\d)*").all())


def _doubt(columns: FileColumns, name: str) -> DateFormatError | None:
    """Why a column cannot be read as dates, if only its format is in doubt."""
    try:
        columns.sheet.times(name)
    except UserError as error:
        return error if isinstance(error, DateFormatError) else None
    return None


def _span(times: pd.Series, columns: FileColumns, name: str) -> str:
    span = f"{times.min():%Y-%m-%d} to {times.max():%Y-%m-%d}"
    if columns.readable[name].dtype.kind != "M":
        span = f"numbers, which would be read as {span}"
    return f"{span}, but blank in {blank:,} of the records" if (blank := times.isna().sum()) else span


def _unread(columns: FileColumns, name: str) -> str:
    error = columns.unreadable.get(name) or _doubt(columns, name)
    return f"it needs --date-format. {error or f'It holds {columns.readable[name].dropna().iloc[0]!r}.'}"
