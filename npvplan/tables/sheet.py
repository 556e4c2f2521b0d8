"""A table whose columns are found by name, and typed when first asked for."""

import hashlib
from functools import cache, cached_property, partial
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.errors import UserError, listing, suggest
from npvplan.scenario.files import File
from npvplan.tables.cells import BESIDE_PATH, Cells
from npvplan.tables.columns import TypedColumn
from npvplan.tables.footer import without_footer
from npvplan.tables.grid import Grid
from npvplan.tables.layout import check_lengths, find_layout
from npvplan.tables.numbers import Convention, Figures
from npvplan.tables.sources import from_frame, from_path

_SAMPLE = 2000


def read(file: File, borrowed: bool = False) -> "Sheet":
    """`borrowed` keys were written for another file, so `rename` and `text` may name columns that this one lacks."""
    return Sheet(file, from_path(file.path, file.sheet) if file.frame is None else from_frame(file.frame), borrowed)


class Sheet:
    def __init__(self, file: File, grid: Grid, borrowed: bool = False) -> None:
        self.name = file.path.name + (f", sheet {file.sheet!r}" if file.sheet else "")
        self._file, self._grid = file, grid
        self._typed: dict[int, TypedColumn] = {}
        layout = find_layout(grid, self.name)
        rename = {old: new for old, new in file.rename.items() if not borrowed or _carries_over(old, layout.headers)}
        self._headers = _renamed(layout.headers, rename, self.name)
        text = [name for name in file.text if not borrowed or self.has(name) or _matching(name, layout.headers)]
        self._text = {index for name in text for index in self._declared(name, layout.headers)}
        layout = without_footer(grid, layout, self.name, self._text)
        check_lengths(grid, layout, self.name)
        self._records = layout.records
        self.columns = list(self._headers.values())
        self.rows: np.ndarray = layout.records + (1 if grid.headers is None else 2)
        """Each record's row as a spreadsheet would number it, with the header in a row of its own."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def fingerprint(self) -> str:
        """Changes when a header or a record does."""
        digest = hashlib.sha256(repr(self.columns).encode())
        for index in self._headers:
            text = self._cells(index).column.text
            digest.update(pc.binary_length(text).to_numpy().tobytes())
            joined = pc.binary_join(pa.LargeListArray.from_arrays([0, len(text)], text), pa.scalar("", text.type))
            digest.update(joined[0].as_buffer())
        return digest.hexdigest()[:12]

    def has(self, name: str) -> bool:
        return bool(_matching(name, self._headers))

    def header(self, name: str) -> str:
        """The header that `name` means, whatever its case and spaces."""
        return self._headers[self._index(name)]

    def values(self, name: str) -> pd.Series:
        """Numbers, times or categories, as the cells show."""
        return self._column(name).values.rename(self.header(name))

    def numbers(self, name: str) -> pd.Series:
        return self._column(name).numbers.rename(self.header(name))

    def times(self, name: str) -> pd.Series:
        return self._column(name).times.rename(self.header(name))

    def labels(self, name: str) -> pd.Series:
        """Categories for outcomes and groups, in which case makes no difference."""
        return self._column(name).labels.rename(self.header(name))

    def keys(self, name: str) -> pd.Series:
        """Categories for joins and ids."""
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

    def _cells(self, index: int) -> Cells:
        column = self._grid.column(index).take(self._records)
        return Cells(self.name, self._headers[index], self.rows, column)

    def _column(self, name: str) -> TypedColumn:
        index = self._index(name)
        if index not in self._typed:
            self._typed[index] = TypedColumn(self._cells(index), self._file, self._convention, index in self._text)
        return self._typed[index]

    @cached_property
    def _convention(self) -> Convention:
        """It holds no reference to the sheet, which is therefore freed as soon as it is dropped."""
        columns = [index for index in self._headers if index not in self._text]
        marks = partial(_decimal_marks, self._grid, columns, self._records[:_SAMPLE])
        return Convention(self._file.decimal, self._grid.delimiter, cache(marks))


def _decimal_marks(grid: Grid, columns: list[int], records: np.ndarray) -> set[str]:
    """The decimal marks that the file's columns of numbers prove."""
    read = (Figures(Cells("", "", records, grid.column(index).take(records))) for index in columns)
    numeric = [figures for figures in read if figures.found[figures.cells.filled].all()]
    return {mark for mark in ".," for figures in numeric if figures.proofs(mark).any()}


def _folded(name: str) -> str:
    return " ".join(normalize("NFC", name).split()).casefold()


def _matching(name: str, headers: dict[int, str]) -> list[int]:
    folded = _folded(name)
    return [index for index, header in headers.items() if _folded(header) == folded]


def _carries_over(old: str, headers: dict[int, str]) -> bool:
    """Places shift when a column is missing, so a place counts only where it still tells twin headers apart."""
    placed = _matching(old, {index: f"column {index + 1}" for index in headers})
    return bool(_matching(old, headers)) or any(len(_matching(headers[index], headers)) > 1 for index in placed)


def _renamed(headers: dict[int, str], rename: dict[str, str], source: str) -> dict[int, str]:
    """An old name is a header in its own case, else in any case, else a place such as `column 3`."""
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
