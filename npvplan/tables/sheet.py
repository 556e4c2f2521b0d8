"""This module opens a table as a `Sheet`, which is what the rest of npvplan reads."""

import hashlib
from functools import cache, cached_property, partial
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.errors import UserError, listing, suggest
from npvplan.scenario.files import File
from npvplan.tables.alignment import aligned
from npvplan.tables.cells import BESIDE_PATH, ColumnCells
from npvplan.tables.columns import TypedColumn
from npvplan.tables.footer import without_footer
from npvplan.tables.frames import from_frame, in_plain_type
from npvplan.tables.layout import TableLayout, find_layout
from npvplan.tables.missing import without_missing
from npvplan.tables.numbers import DecimalConvention, NumberParser
from npvplan.tables.raw import RawTable
from npvplan.tables.sources import from_path
from npvplan.tables.spelling import matches, text_of

_SAMPLE_SIZE = 2000


def read(file: File, borrowed: bool = False) -> "Sheet":
    """Open the file or DataFrame that a scenario names.

    `borrowed` says that the reading options were written for another file, so `rename` and `text` may name columns that
    this one lacks, and `encoding` and `header_row` only settle doubts.
    """
    return Sheet(file, from_path(file, borrowed) if file.frame is None else from_frame(file.frame), borrowed)


def read_whole(frame: pd.DataFrame, file: File) -> "Sheet":
    """Open a DataFrame of which every row is a record, however it looks, with another file's reading options."""
    raw = from_frame(frame)
    return Sheet(file, raw, True, TableLayout(dict(enumerate(raw.headers or ())), np.arange(len(frame)), None))


def _layout(file: File, raw: RawTable, name: str, borrowed: bool) -> TableLayout:
    layout = find_layout(raw, name, file.header_row, borrowed)
    # Totals are dropped before the cells are aligned, since a row of totals may be short.
    declared = [*file.text, *(old for old, new in file.rename.items() if new in file.text)]
    layout = without_footer(raw, layout, name, {at for text in declared for at in _matching(text, layout.headers)})
    return aligned(raw, layout, name)


class Sheet:
    """A table of records whose columns are found by name, and typed when they are first asked for.

    `columns` lists the headers, and `name` is what messages call the table. Names are matched whatever their case and
    spacing. A name that fits no column or several, or a cell that does not fit its type, raises a `UserError`.
    """

    def __init__(self, file: File, raw: RawTable, borrowed: bool = False, layout: TableLayout | None = None) -> None:
        self.name = file.path.name + (f", sheet {file.sheet!r}" if file.sheet else "")
        self._file, self._raw = file, raw
        self._typed: dict[int, TypedColumn] = {}
        self.missing = file.missing
        """The values that the scenario lists as blanks, or None if it does not give the key `missing`."""
        layout = layout or _layout(file, raw, self.name, borrowed)
        rename = {old: new for old, new in file.rename.items() if not borrowed or _carries_over(old, layout.headers)}
        self._headers = _renamed(layout.headers, rename, self.name)
        text = [name for name in file.text if not borrowed or self.has(name) or _matching(name, layout.headers)]
        self._text = {index for name in text for index in self._declared(name, layout.headers)}
        self._records, self._layout = layout.records, layout
        self.columns = list(self._headers.values())
        self.rows: np.ndarray = layout.records + (1 if raw.headers is None else 2)
        """Each record's row as a spreadsheet would number it, with the header in a row of its own."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def fingerprint(self) -> str:
        """A short hash of the content, which changes when a header or a record does."""
        digest = hashlib.sha256(repr(self.columns).encode())
        for index in self._headers:
            column = self._raw.column(index, self._records)
            if column.dtype.kind in "biufM":
                digest.update(
                    str(column.dtype).encode() + pd.util.hash_pandas_object(column, index=False).values.tobytes()
                )
                continue
            text = text_of(column).fill_null("")
            digest.update(pc.binary_length(text).to_numpy().tobytes())
            joined = pc.binary_join(pa.LargeListArray.from_arrays([0, len(text)], text), pa.scalar("", text.type))
            digest.update(joined[0].as_buffer())
        return digest.hexdigest()[:12]

    def has(self, name: str) -> bool:
        """Say whether any column has this name."""
        return bool(_matching(name, self._headers))

    def header(self, name: str) -> str:
        """Return the header that `name` means, as the table spells it."""
        return self._headers[self._index(name)]

    def header_in_file(self, name: str) -> str:
        """Return that header as it was before `rename`, with its own spacing. If two were alike, return the new one."""
        index, layout = self._index(name), self._layout
        written = dict(enumerate(self._raw.headers or self._raw.row(layout.header_row or 0))).get(index, "")
        return written if _matching(written, layout.headers) == [index] else self._headers[index]

    def values(self, name: str) -> pd.Series:
        """Return a column in the type that its cells suggest: numbers, times or categories."""
        return self._column(name).values.rename(self.header(name))

    def numbers(self, name: str) -> pd.Series:
        """Return a column as floats, with yes as 1, no as 0 and NaN for a blank."""
        return self._column(name).numbers.rename(self.header(name))

    def times(self, name: str) -> pd.Series:
        """Return a column as times, with NaT for a blank."""
        return self._column(name).times.rename(self.header(name))

    def midnights(self, name: str) -> np.ndarray:
        """Say which cells of a column of times are written as 00:00 and an offset, which `times` converts away."""
        cells = self._column(name).cells
        if cells.series.dtype.kind == "M" or self.times(name).dt.tz is None:
            return np.zeros(len(self), dtype=bool)
        return matches(cells.words, r".*[T ]00:00(:00(\.0+)?)? ?[-+A-Za-z].*")[cells.codes]

    def labels(self, name: str) -> pd.Series:
        """Return a column as categories for outcomes and groups, in which case makes no difference."""
        return self._column(name).labels.rename(self.header(name))

    def keys(self, name: str) -> pd.Series:
        """Return a column as categories for joins and ids, which keep their case and their leading zeros."""
        return self._column(name).keys.rename(self.header(name))

    def _index(self, name: str) -> int:
        found = _matching(name, self._headers)
        if not found:
            raise UserError(f"{self.name} has no column {name!r}. {suggest(name, self._headers.values())}")
        if len(found) > 1:
            headers = [self._headers[index] for index in found]
            other = headers[-1] if headers.count(headers[-1]) == 1 else f"column {found[-1] + 1}"
            raise UserError(
                f"{self.name} has {len(found)} columns that {name!r} could mean: {listing(headers)}. "
                f"Tell them apart with `rename: {{{other!r}: another_name}}` {BESIDE_PATH}."
            )
        return found[0]

    def _declared(self, name: str, original: dict[int, str]) -> list[int]:
        if found := _matching(name, self._headers) or _matching(name, original):
            return found
        raise UserError(f"{self.name} has no column {name!r} for `text`. {suggest(name, self._headers.values())}")

    def _column(self, name: str) -> TypedColumn:
        index = self._index(name)
        if index not in self._typed:
            series = in_plain_type(self._raw.column(index, self._records))
            cells = ColumnCells(self.name, self._headers[index], self.rows, series)
            if index in self._raw.uncalculated and (bad := np.isin(self._records, self._raw.uncalculated[index])).any():
                raise cells.error(
                    f"the formula in row {self.rows[bad.argmax()]} has no saved value. "
                    "Open the workbook in Excel or LibreOffice, recalculate it and save it."
                )
            if self.missing:
                cells = without_missing(cells, self.missing, self._convention)
            self._typed[index] = TypedColumn(cells, self._raw, self._file, self._convention, index in self._text)
        return self._typed[index]

    @cached_property
    def _convention(self) -> DecimalConvention:
        """The file's evidence on its decimal mark. It must not refer to the sheet, or a cycle would keep both alive."""
        columns = [index for index in self._headers if index not in self._text]
        marks = partial(_decimal_marks, self._raw, columns, self._records[:_SAMPLE_SIZE])
        return DecimalConvention(self._file.decimal, self._raw.delimiter, cache(marks))


def _decimal_marks(raw: RawTable, columns: list[int], records: np.ndarray) -> set[str]:
    """Return the decimal marks for which some column of numbers has a cell that can be read in no other way."""
    read = (NumberParser(ColumnCells("", "", records, raw.column(index, records))) for index in columns)
    numeric = [parser for parser in read if parser.found[parser.cells.filled].all()]
    return {mark for mark in ".," for parser in numeric if parser.only_valid_with(mark).any()}


def _folded(name: str) -> str:
    return " ".join(normalize("NFC", name).split()).casefold()


def _matching(name: str, headers: dict[int, str]) -> list[int]:
    folded = _folded(name)
    return [index for index, header in headers.items() if _folded(header) == folded]


def _carries_over(old: str, headers: dict[int, str]) -> bool:
    """Say whether a `rename` that was written for another file applies to this one.

    Positions shift when a column is missing, so a name such as `column 3` applies only if it still tells two equal
    headers apart.
    """
    placed = _matching(old, {index: f"column {index + 1}" for index in headers})
    return bool(_matching(old, headers)) or any(len(_matching(headers[index], headers)) > 1 for index in placed)


def _renamed(headers: dict[int, str], rename: dict[str, str], source: str) -> dict[int, str]:
    """Apply `rename`. An old name means the exact header, or else one in any case, or else a position (`column 3`)."""
    renamed = dict(headers)
    for old, new in rename.items():
        found = (
            [index for index, header in headers.items() if header == old.strip()]
            or _matching(old, headers)
            or _matching(old, {index: f"column {index + 1}" for index in headers})
        )
        if not found:
            raise UserError(f"{source} has no column {old!r} to `rename`. {suggest(old, headers.values())}")
        renamed.update(dict.fromkeys(found, " ".join(new.split())))
    return renamed
