"""This module finds a table's header and records among titles, empty rows and repeated headers."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from npvplan.errors import UserError, listing
from npvplan.tables.cells import BESIDE_PATH, GAPS
from npvplan.tables.raw import RawTable
from npvplan.tables.spelling import matches

_NUMBER_OR_DATE = re.compile(r"\W*\d[\d\W]*([TZ][\d\W]*)*")
_RULE_OR_UNIT = r"[-=:+ ]*|\p{Sc}|%|[(\[]\D+[)\]]"
_HEAD = 50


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


def find_layout(raw: RawTable, name: str, header_row: int | None, borrowed: bool) -> TableLayout:
    """Find the header, and take as records the rows below it that are neither empty nor a repeat of it.

    `header_row` counts from 1. If it is `borrowed` from another file, it only settles a doubt.
    """
    every = np.arange(len(raw.cells))
    used = np.delete(every, raw.holding(dict.fromkeys(range(raw.cells.shape[1]), ""), every))
    if not len(used):
        raise UserError(f"{name} is empty. It needs a header and at least one record.")
    if raw.headers is not None:
        return TableLayout(_named(raw, raw.headers, used), used, None)
    if header_row is None or borrowed:
        head = dict(zip((used[:_HEAD] + 1).tolist(), raw.rows(used[:_HEAD]), strict=True))
        header_row = _only_header(head, name, header_row)
    if header_row - 1 not in used:
        raise UserError(f"{name} has nothing in row {header_row}. Set `header_row` to the row that names the columns.")
    headers, records = raw.row(header_row - 1), used[used >= header_row]
    if sum(map(bool, headers)) > 1:
        records = np.delete(records, records.searchsorted(raw.holding(dict(enumerate(headers)), records)))
    if len(records) > 1 and matches(pa.array(raw.row(records[0])), _RULE_OR_UNIT).all():
        records = records[1:]
    if not len(records):
        raise UserError(f"{name} has a header ({listing(filter(None, headers))}) but no records below it.")
    return TableLayout(_named(raw, headers, records), records, header_row - 1)


def _named(raw: RawTable, headers: list[str], records: np.ndarray) -> dict[int, str]:
    """Name each column by its header. One with no header is named by its position, or left out if it is empty."""
    return {
        index: " ".join(header.replace("\ufeff", "").split()) or f"column {index + 1}"
        for index, header in enumerate(headers)
        if header.strip() or len(raw.holding({index: ""}, records)) < len(records)
    }


def _only_header(head: dict[int, list[str]], name: str, preferred: int | None) -> int:
    """Return the number of the header's row. A second row of names above columns of numbers is a doubt."""
    first = _first_header(head)
    below = [number for number in head if number > first]
    start = next((at for at, number in enumerate(below) if _has_numbers_or_dates(head[number])), 0)
    if not start:
        return first
    last, records = below[start - 1], [head[number] for number in below[start:]]
    numeric = [2 * sum(map(is_number_or_date, column)) > len(records) for column in zip(*records, strict=True)]
    names = [cell for cell, is_numeric in zip(head[last], numeric, strict=True) if is_numeric]
    if len(set(names)) < max(2, len(names)) or matches(pa.array(names), f"{GAPS}|{_RULE_OR_UNIT}").any():
        return first
    if preferred is not None and first <= preferred <= last:
        return preferred
    first_names, last_names = (listing(filter(None, head[number])) for number in (first, last))
    raise UserError(
        f"{name}: the header may be row {first} ({first_names}) or row {last} ({last_names}). "
        f"Say which with `header_row` {BESIDE_PATH}."
    )


def _first_header(head: dict[int, list[str]]) -> int:
    """Return the number of the first row that is wide enough for a header and is not a title above one."""
    numbers, rows = list(head), list(head.values())
    widths = [_width(row) for row in rows]
    for index, number in enumerate(numbers[:-1]):
        if 2 * widths[index] <= np.percentile(widths[index:], 75, method="higher") or rows[index][0].startswith("sep="):
            continue
        below = rows[index + 1]
        set_apart = numbers[index + 1] > number + 1 and widths[index + 1] >= widths[index]
        caption = rows[index][0].endswith(":") or (
            set_apart and (widths[index] == 1 or _has_numbers_or_dates(rows[index]))
        )
        header_below = not _has_numbers_or_dates(below) and any(map(_has_numbers_or_dates, rows[index + 2 : index + 3]))
        if not (header_below and (caption or widths[index + 1] > widths[index])):
            return numbers[0] if all(map(is_number_or_date, rows[index])) else number
    return numbers[0]


def _width(row: list[str]) -> int:
    """Count a row's filled cells. The first counts if the second does, as an index column often has no header."""
    return sum(map(bool, row)) + (len(row) > 1 and not row[0] and bool(row[1]))


def _has_numbers_or_dates(row: list[str]) -> bool:
    return any(is_number_or_date(cell) or cell.upper() in ("NA", "N/A", "#N/A", "NULL", "NAN") for cell in row)
