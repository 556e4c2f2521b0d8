"""What a source holds, before anything is known of its header or its records."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from npvplan.tables.cells import Column, mask, stripped


@dataclass(frozen=True)
class Grid:
    height: int
    width: int
    column: Callable[[int], Column]
    headers: list[str] | None = None
    """Given when the source keeps them apart from its rows."""
    delimiter: str | None = None
    lengths: np.ndarray | None = field(default=None, repr=False)
    """How many cells each line of a text file has."""

    def row(self, at: int) -> list[str]:
        return [self.column(index).text[at].as_py().strip() for index in range(self.width)]

    def rows_equal_to(self, cells: list[str]) -> np.ndarray:
        at = np.arange(self.height)
        for index, cell in enumerate(cells):
            if len(at):
                at = at[mask(pc.equal(stripped(self.column(index).take(at).text), cell))]
        return at
