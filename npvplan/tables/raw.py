"""This module holds a table as its source gives it, before its header and its records have been found."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.scenario import limits
from npvplan.tables.spelling import mask, stripped, text_of

_SMALLER = "Export fewer records or fewer columns."


@dataclass(frozen=True)
class RawTable:
    """A rectangle of cells, which may still include titles, a header, empty rows, totals and notes."""

    cells: pd.DataFrame
    headers: list[str] | None = None
    """The column names, if the source keeps them apart from its rows, as Parquet does."""
    delimiter: str | None = None
    lengths: np.ndarray | None = None
    """The number of cells in each row, if the source is a text file."""
    is_workbook: bool = False
    counts_from_1904: bool = False
    """Whether the source is a workbook whose serial days start in 1904."""
    uncalculated: Mapping[int, list[int]] = field(default_factory=dict)
    """For each column of a workbook, the rows whose formula has no saved value."""

    def column(self, index: int, rows: np.ndarray) -> pd.Series:
        """Return a column's cells at the positions `rows`, which must be in ascending order."""
        is_run = len(rows) > 0 and rows[-1] - rows[0] + 1 == len(rows)
        return self.cells.iloc[:, index].iloc[slice(rows[0], rows[-1] + 1) if is_run else rows]

    def words(self, index: int, rows: np.ndarray) -> pa.Array:
        """Return the same cells as text, without surrounding spaces."""
        return stripped(text_of(self.column(index, rows)))

    def rows(self, places: np.ndarray) -> list[list[str]]:
        """Return the text of each cell in the rows at these positions, without surrounding spaces."""
        cells = pd.Series(self.cells.iloc[places].to_numpy(object).ravel(), dtype=object)
        return stripped(text_of(cells)).to_numpy(zero_copy_only=False).reshape(len(places), -1).tolist()

    def row(self, at: int) -> list[str]:
        """Return the same for one row."""
        return self.rows(np.array([at]))[0]

    def holding(self, words: Mapping[int, str], rows: np.ndarray) -> np.ndarray:
        """Return those of `rows` that hold the given word in each of the given columns. An empty word is a blank."""
        for index, word in words.items():
            if not len(rows):
                break
            column = self.column(index, rows)
            is_typed = column.dtype.kind in "biufmM" and not word
            rows = rows[column.isna().to_numpy() if is_typed else mask(pc.equal(self.words(index, rows), word))]
        return rows


def check_size(name: str, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Refuse a table that is past a limit. `size` is its number of bytes once it is unpacked."""
    limits.at_most(size, limits.TABLE_BYTES, f"bytes unpacked from {name}", _SMALLER)
    limits.at_most(rows, limits.TABLE_ROWS, f"rows in {name}", _SMALLER)
    limits.at_most(rows * columns, limits.TABLE_CELLS, f"cells in {name}", _SMALLER)
