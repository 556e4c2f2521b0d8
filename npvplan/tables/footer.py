"""This module drops captions, totals and notes, but only on evidence that a row is not a record."""

import re
from dataclasses import replace

import numpy as np

from npvplan.errors import UserError, listing
from npvplan.tables.cells import BESIDE_PATH, ColumnCells
from npvplan.tables.layout import TableLayout, is_number_or_date
from npvplan.tables.numbers import NumberParser
from npvplan.tables.raw import RawTable

_TOTAL = re.compile(
    r"(?i)\W*((grand|overall|sub)[ -]?)?(totals?|totale|totaal|sum|summe|summa|suma|somme|gesamt(summe|ergebnis)?)\b.*"
)
_NOTE = re.compile(
    r"(?i)[#*©`]|\(?\d+ (rows?|records?)\b|(sources?|notes?|generated|exported|printed|end of)\b.+|total .*: "
)
_MOST_ROWS = 10
_SAMPLE_SIZE = 200


def without_footer(raw: RawTable, layout: TableLayout, name: str, text: set[int]) -> TableLayout:
    """Return the layout without the rows of totals and notes at its end.

    `text` holds the columns that the user has declared to be text. A "Total" there is taken for a name, unless the row
    also holds the sum of the rows above.
    """
    layout = replace(layout, records=np.delete(layout.records, _remarks(raw, layout)))
    for _ in range(_MOST_ROWS):
        if len(layout.records) < 2 or not _LastRow(raw, layout).is_total(name, text):
            break
        layout = replace(layout, records=layout.records[:-1])
    return layout


def _remarks(raw: RawTable, layout: TableLayout) -> list[int]:
    """Return the places among the records of lone remarks in the first column, such as "Source: finance".

    A remark shows two of three signs: an empty row sets it apart, it cannot be a record, and it is worded as a note.
    """
    if len(layout.headers) < 2:
        return []
    records, (first, *others) = layout.records, layout.headers
    lone = raw.holding(dict.fromkeys(others, ""), records)
    if len(lone) in (0, len(records)):
        return []
    is_numeric = _holds_numbers_or_dates(raw, first, np.setdiff1d(records, lone, assume_unique=True))
    remarks: list[int] = []
    set_apart, previous = False, -2
    for place, cell in zip(records.searchsorted(lone).tolist(), raw.words(first, lone).to_pylist(), strict=True):
        set_apart = (place > 0 and records[place] - records[place - 1] > 1) or (set_apart and place == previous + 1)
        is_short = raw.lengths is not None and raw.lengths[records[place]] == 1
        if sum(map(bool, [set_apart, is_short or is_numeric, _NOTE.match(cell)])) >= 2 and not is_number_or_date(cell):
            remarks.append(place)
        previous = place
    return remarks


def _holds_numbers_or_dates(raw: RawTable, index: int, rows: np.ndarray) -> bool:
    cells = list(filter(None, raw.words(index, rows[-_SAMPLE_SIZE:]).to_pylist()))
    return 2 * sum(map(is_number_or_date, cells)) > len(cells)


class _LastRow:
    """The last row that is still taken for a record, with the tests of whether it is a total."""

    def __init__(self, raw: RawTable, layout: TableLayout) -> None:
        self.raw, self.headers = raw, layout.headers
        self.at, self.above = int(layout.records[-1]), layout.records[:-1]
        self.cells = {index: cell for index, cell in enumerate(raw.row(self.at)) if cell}

    def is_total(self, name: str, text: set[int]) -> bool:
        """Say whether the row is a total. One that is named so but holds no sum may raise a `UserError`."""
        if not self.cells:
            return False
        first, *rest = self.cells
        if not _TOTAL.fullmatch(self.cells[first]):
            # One small number can equal the sum of a few others by chance.
            terms = 3 if rest or len(self.cells[first]) > 3 else 10
            return self._has_gap() and all(self._is_sum(index, terms) for index in self.cells)
        if first not in self.headers or len(self.raw.holding({first: self.cells[first]}, self.above)):
            return False
        if len(self.headers) > 1 and first not in text and _holds_numbers_or_dates(self.raw, first, self.above):
            return self._has_gap() or any(map(self._is_sum, rest))
        if any(self._is_word(index) for index in rest):
            return False
        if any(self._is_sum(index, terms=2) for index in rest):
            return True
        if self._has_gap() and first not in text:
            raise UserError(
                f"{name}, row {self.at + 1}: {listing(self.cells.values())} looks like a totals row, but holds no "
                f"sum of the rows above. Delete it or, if it is a record, add `text: [{self.headers[first]!r}]` "
                f"{BESIDE_PATH}."
            )
        return False

    def _is_word(self, index: int) -> bool:
        return self.cells[index][0].isalpha() and not any(map(str.isdigit, self.cells[index]))

    def _has_gap(self) -> bool:
        """Whether the row lacks something that the records above all have."""
        empty = (index for index in self.headers if index not in self.cells)
        return any(not len(self.raw.holding({index: ""}, self.above[-_SAMPLE_SIZE:])) for index in empty)

    def _is_sum(self, index: int, terms: int = 1) -> bool:
        if not any(map(str.isdigit, self.cells[index])):
            return False
        rows = np.append(self.above, self.at)
        cells = ColumnCells("", "", rows, self.raw.column(index, rows))
        parser = NumberParser(cells)
        for mark in ".,":
            values = parser.read(mark)[cells.codes]
            parts, total = np.nan_to_num(values[:-1]), values[-1]
            if total and np.count_nonzero(parts) >= terms and _adds_up(parts, total):
                return True
        return False


def _adds_up(parts: np.ndarray, total: float) -> bool:
    """Say whether the parts sum to the total, allowing that parts with decimals may have been rounded to a cent."""
    rounding = 0.0 if (parts == np.floor(parts)).all() else min(0.01 * len(parts) ** 0.5, 1e-3 * abs(total))
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(abs(parts.sum() - total) <= rounding + 1e-12 * abs(total))
