"""Where the header and the records are, among titles, empty rows, totals and notes."""

import re
from dataclasses import dataclass

import numpy as np

from npvplan.errors import UserError, listing
from npvplan.tables.cells import matches, stripped
from npvplan.tables.grid import Grid

_HEAD = 50
_FIGURE = re.compile(r"\W*\d[\d\W]*([TZ][\d\W]*)*")


@dataclass(frozen=True)
class Layout:
    headers: dict[int, str]
    """By position in the grid."""
    records: np.ndarray
    """Positions in the grid."""
    header_row: int | None


def is_figure(cell: str) -> bool:
    """Whether a cell looks like a number or a date rather than a word."""
    return _FIGURE.fullmatch(cell) is not None


def find_layout(grid: Grid, name: str) -> Layout:
    used = np.ones(grid.height, bool)
    used[grid.rows_equal_to([""] * grid.width)] = False
    if not used.any():
        raise UserError(f"{name} is empty. It needs a header and at least one record.")
    if grid.headers is not None:
        return Layout(_named(grid, grid.headers, np.flatnonzero(used)), np.flatnonzero(used), None)
    top = _header_row(grid, np.flatnonzero(used)[:_HEAD].tolist())
    headers = grid.row(top)
    used[: top + 1] = False
    if sum(map(bool, headers)) > 1:
        used[grid.rows_equal_to(headers)] = False
    records = np.flatnonzero(used)
    if not len(records):
        raise UserError(f"{name} has a header ({listing(filter(None, headers))}) but no records below it.")
    return Layout(_named(grid, headers, records), records, top)


def check_lengths(grid: Grid, layout: Layout, name: str) -> None:
    """A line with a cell too few or too many has its values under the wrong headers."""
    if grid.lengths is None or layout.header_row is None:
        return
    expected, lengths = grid.lengths[layout.header_row], grid.lengths[layout.records]
    named = max(index for index, header in enumerate(grid.row(layout.header_row)) if header) + 1
    wrong = lengths < named
    for index in range(expected, grid.width):
        wrong |= ~matches(stripped(grid.column(index).take(layout.records).text), "")
    if np.median(lengths) <= expected:
        wrong |= lengths > expected
    if wrong.any():
        at = layout.records[wrong.argmax()]
        others = f" ({wrong.sum() - 1:,} more rows differ too)" if wrong.sum() > 1 else ""
        raise UserError(
            f"{name}, row {at + 1}: {grid.lengths[at]} cell{'s' * int(grid.lengths[at] != 1)} "
            f"({listing(grid.row(at)[: grid.lengths[at]])}), but the "
            f"header in row {layout.header_row + 1} has {expected}{others}. "
            f"Give each row a cell for each header, and put quotes around a value that holds {grid.delimiter!r}."
        )


def _named(grid: Grid, headers: list[str], records: np.ndarray) -> dict[int, str]:
    """A column with no header is named by its place, unless it is empty too."""
    return {
        index: " ".join(header.replace("\ufeff", "").split()) or f"column {index + 1}"
        for index, header in enumerate(headers)
        if header.strip() or not matches(stripped(grid.column(index).take(records).text), "").all()
    }


def _header_row(grid: Grid, head: list[int]) -> int:
    rows = [grid.row(at) for at in head]
    widths = [_width(row) for row in rows]
    for index, at in enumerate(head[:-1]):
        if 2 * widths[index] <= np.percentile(widths[index:], 75, method="higher") or rows[index][0].startswith("sep="):
            continue
        below = rows[index + 1]
        set_apart = head[index + 1] > at + 1 and widths[index + 1] >= widths[index]
        caption = rows[index][0].endswith(":") or (set_apart and (widths[index] == 1 or _has_figures(rows[index])))
        header_below = not _has_figures(below) and any(map(_has_figures, rows[index + 2 : index + 3]))
        if not (header_below and (caption or widths[index + 1] > widths[index])):
            return head[0] if all(map(is_figure, rows[index])) else at
    return head[0]


def _width(row: list[str]) -> int:
    """The filled cells. The first counts if the second does, since an index column often has no header."""
    return sum(map(bool, row)) + (len(row) > 1 and not row[0] and bool(row[1]))


def _has_figures(row: list[str]) -> bool:
    return any(is_figure(cell) or cell.upper() in ("NA", "N/A", "#N/A", "NULL", "NAN") for cell in row)
