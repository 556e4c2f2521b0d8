"""Totals and notes below the records. A row is dropped only on evidence that it is no record."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from npvplan.errors import UserError, listing
from npvplan.tables.cells import BESIDE_PATH, Cells, Column, mask
from npvplan.tables.grid import Grid
from npvplan.tables.layout import Layout, is_figure
from npvplan.tables.numbers import Figures

_TOTAL = re.compile(
    r"(?i)\W*((grand|overall|sub)[ -]?)?(totals?|totale|totaal|sum|summe|summa|suma|somme|gesamt(summe|ergebnis)?)\b.*"
)
_NOTE = re.compile(r"(?i)#|\*|©|\(?\d+ (rows?|records?)\b|(sources?|notes?|generated|exported|printed|end of)\b.+")
_MOST_ROWS = 10
_SAMPLE = 200


def without_footer(grid: Grid, layout: Layout, name: str, text: set[int]) -> Layout:
    """`text` holds the columns that the user has declared text: a "Total" there is a name unless the sums agree."""
    for _ in range(_MOST_ROWS):
        if len(layout.records) < 2:
            break
        last = _LastRow(grid, layout)
        if not (last.is_note() or last.is_total(name, text)):
            break
        layout = replace(layout, records=layout.records[:-1])
    return layout


class _LastRow:
    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.grid, self.headers = grid, layout.headers
        self.at, self.above = int(layout.records[-1]), layout.records[:-1]
        self.cells = {index: cell for index, cell in enumerate(grid.row(self.at)) if cell}

    def is_note(self) -> bool:
        if len(self.cells) != 1 or len(self.headers) < 2 or min(self.cells) != min(self.headers):
            return False
        [(index, cell)] = self.cells.items()
        set_apart = self.at - int(self.above[-1]) > 1
        alone = self.grid.lengths is not None and int(self.grid.lengths[self.at]) == 1
        signs = set_apart + (alone or self._holds_figures(index)) + bool(_NOTE.match(cell))
        return signs >= 2 and not is_figure(cell)

    def is_total(self, name: str, text: set[int]) -> bool:
        if not self.cells:
            return False
        first, *rest = self.cells
        if not _TOTAL.fullmatch(self.cells[first]):
            # One small number can equal the sum of a few others by chance.
            terms = 3 if rest or len(self.cells[first]) > 3 else 10
            return self._has_gap() and all(self._is_sum(index, terms) for index in self.cells)
        if first not in self.headers or self._recurs(first):
            return False
        if len(self.headers) > 1 and first not in text and self._holds_figures(first):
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

    def _sample(self, index: int) -> list[str]:
        return [cell.strip() for cell in self.grid.column(index).take(self.above[-_SAMPLE:]).text.to_pylist()]

    def _holds_figures(self, index: int) -> bool:
        cells = list(filter(None, self._sample(index)))
        return 2 * sum(map(is_figure, cells)) > len(cells)

    def _is_word(self, index: int) -> bool:
        return self.cells[index][0].isalpha() and not any(map(str.isdigit, self.cells[index]))

    def _has_gap(self) -> bool:
        """Whether the row lacks something that the records above all have."""
        return any(all(self._sample(index)) for index in self.headers if index not in self.cells)

    def _recurs(self, index: int) -> bool:
        return bool(mask(pc.equal(self.grid.column(index).take(self.above).text, self.cells[index])).any())

    def _is_sum(self, index: int, terms: int = 1) -> bool:
        if not any(map(str.isdigit, self.cells[index])):
            return False
        rows = np.append(self.above, self.at)
        column: Column = self.grid.column(index).take(rows)
        cells = Cells("", "", rows, column)
        figures = Figures(cells)
        for mark in ".,":
            values = figures.read(mark)[cells.codes]
            parts, total = np.nan_to_num(values[:-1]), values[-1]
            if total and np.count_nonzero(parts) >= terms and _adds_up(parts, total):
                return True
        return False


def _adds_up(parts: np.ndarray, total: float) -> bool:
    """Parts shown with decimals may each have been rounded by a cent."""
    rounding = 0.0 if (parts == np.floor(parts)).all() else min(0.01 * len(parts) ** 0.5, 1e-3 * abs(total))
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(abs(parts.sum() - total) <= rounding + 1e-12 * abs(total))
