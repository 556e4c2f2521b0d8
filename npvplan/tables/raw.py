"""This module holds a table as its source gives it, before its header and its records have been found."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from npvplan.tables.cells import RawColumn, mask, stripped


@dataclass(frozen=True)
class RawTable:
    """A rectangle of text cells, which may still include titles, a header, empty rows, totals and notes."""

    height: int
    width: int
    column: Callable[[int], RawColumn]
    """A function that gives the column at a position."""
    headers: list[str] | None = None
    """The column names, if the source keeps them apart from its rows, as Parquet does."""
    delimiter: str | None = None
    lengths: np.ndarray | None = field(default=None, repr=False)
    """The number of cells in each line, if the source is a text file."""

    def row(self, at: int) -> list[str]:
        """Return the text of each cell in the row at position `at`, without surrounding spaces."""
        return [self.column(index).text[at].as_py().strip() for index in range(self.width)]

    def rows_equal_to(self, cells: list[str]) -> np.ndarray:
        """Return the positions of the rows that hold exactly these cells, ignoring surrounding spaces."""
        at = np.arange(self.height)
        for index, cell in enumerate(cells):
            if len(at):
                at = at[mask(pc.equal(stripped(self.column(index).take(at).text), cell))]
        return at
