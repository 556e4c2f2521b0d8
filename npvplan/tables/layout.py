"""This module finds a table's header and records among titles, empty rows and repeated headers."""

import re
from dataclasses import dataclass

import numpy as np

from npvplan.errors import UserError, listing
from npvplan.tables.cells import matches, stripped
from npvplan.tables.raw import RawTable

_HEAD = 50
_NUMBER_OR_DATE = re.compile(r"\W*\d[\d\W]*([TZ][\d\W]*)*")


@dataclass(frozen=True)
class TableLayout:
    """The places in a raw table where its header and its records are."""

    headers: dict[int, str]
    """The name of each column, by its position in the raw table."""
    records: np.ndarray
    """The positions of the raw table's rows that hold records."""
    header_row: int | None
    """The position of the header, or None if the source keeps its headers apart from its rows."""


def is_number_or_date(cell: str) -> bool:
    """Say whether a cell looks like a number or a date rather than a name."""
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def find_layout(raw: RawTable, name: str) -> TableLayout:
    """Find the header, and take as records the rows below it that are neither empty nor a repeat of it."""
    used = np.ones(raw.height, bool)
    used[raw.rows_equal_to([""] * raw.width)] = False
    if not used.any():
        raise UserError(f"{name} is empty. It needs a header and at least one record.")
    if raw.headers is not None:
        return TableLayout(_named(raw, raw.headers, np.flatnonzero(used)), np.flatnonzero(used), None)
    top = _header_row(raw, np.flatnonzero(used)[:_HEAD].tolist())
    headers = raw.row(top)
    used[: top + 1] = False
    if sum(map(bool, headers)) > 1:
        used[raw.rows_equal_to(headers)] = False
    records = np.flatnonzero(used)
    if not len(records):
        raise UserError(f"{name} has a header ({listing(filter(None, headers))}) but no records below it.")
    return TableLayout(_named(raw, headers, records), records, top)


def check_lengths(raw: RawTable, layout: TableLayout, name: str) -> None:
    """Raise an error for a line with too few or too many cells, whose values would be under the wrong headers."""
    if raw.lengths is None or layout.header_row is None:
        return
    expected, lengths = raw.lengths[layout.header_row], raw.lengths[layout.records]
    named = max(index for index, header in enumerate(raw.row(layout.header_row)) if header) + 1
    wrong = lengths < named
    for index in range(expected, raw.width):
        wrong |= ~matches(stripped(raw.column(index).take(layout.records).text), "")
    if np.median(lengths) <= expected:
        wrong |= lengths > expected
    if wrong.any():
        at = layout.records[wrong.argmax()]
        others = f" ({wrong.sum() - 1:,} more rows differ too)" if wrong.sum() > 1 else ""
        raise UserError(
            f"{name}, row {at + 1}: {raw.lengths[at]} {'cell' if raw.lengths[at] == 1 else 'cells'} "
            f"({listing(raw.row(at)[: raw.lengths[at]])}), but the "
            f"header in row {layout.header_row + 1} has {expected}{others}. "
            f"Give each row a cell for each header, and put quotes around a value that holds {raw.delimiter!r}."
        )


def _named(raw: RawTable, headers: list[str], records: np.ndarray) -> dict[int, str]:
    """Name each column by its header. One with no header is named by its position, or left out if it is empty."""
    return {
        index: " ".join(header.replace("\ufeff", "").split()) or f"column {index + 1}"
        for index, header in enumerate(headers)
        if header.strip() or not matches(stripped(raw.column(index).take(records).text), "").all()
    }


def _header_row(raw: RawTable, head: list[int]) -> int:
    """Return the first of the rows in `head` that is wide enough for a header and is not a title above one."""
    rows = [raw.row(at) for at in head]
    widths = [_width(row) for row in rows]
    for index, at in enumerate(head[:-1]):
        if 2 * widths[index] <= np.percentile(widths[index:], 75, method="higher") or rows[index][0].startswith("sep="):
            continue
        below = rows[index + 1]
        set_apart = head[index + 1] > at + 1 and widths[index + 1] >= widths[index]
        caption = rows[index][0].endswith(":") or (
            set_apart and (widths[index] == 1 or _has_numbers_or_dates(rows[index]))
        )
        header_below = not _has_numbers_or_dates(below) and any(map(_has_numbers_or_dates, rows[index + 2 : index + 3]))
        if not (header_below and (caption or widths[index + 1] > widths[index])):
            return head[0] if all(map(is_number_or_date, rows[index])) else at
    return head[0]


def _width(row: list[str]) -> int:
    """Count a row's filled cells. The first counts if the second does, as an index column often has no header."""
    return sum(map(bool, row)) + (len(row) > 1 and not row[0] and bool(row[1]))


def _has_numbers_or_dates(row: list[str]) -> bool:
    return any(is_number_or_date(cell) or cell.upper() in ("NA", "N/A", "#N/A", "NULL", "NAN") for cell in row)
