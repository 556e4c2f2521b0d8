"""This module makes sure that each cell of a record stands under its own header."""

import re
from dataclasses import replace

import numpy as np

from npvplan.errors import UserError, listing
from npvplan.tables.layout import TableLayout
from npvplan.tables.raw import RawTable
from npvplan.tables.spelling import matches

_LIKE_AN_ID = re.compile(r"(?i).*(id|key|index|row|number|\bno|\bnr|#)\W*")


def aligned(raw: RawTable, layout: TableLayout, name: str) -> TableLayout:
    """Return the layout with its headers over their cells, or raise an error for rows whose cells are out of place."""
    if layout.header_row is None:
        return layout
    headers = raw.row(layout.header_row)
    named = max(index for index, header in enumerate(headers) if header) + 1
    if raw.lengths is not None:
        expected, lengths = raw.lengths[layout.header_row], raw.lengths[layout.records]
        if named == expected and (lengths == named + 1).all() and _has_row_numbers(raw, layout, named):
            return replace(layout, headers=dict(enumerate(["column 1", *list(layout.headers.values())[:named]])))
        wrong = (lengths < named) | ((lengths > expected) & (2 * (lengths > expected).sum() <= len(lengths)))
        wrong |= _reach(raw, layout.records, expected)
        if wrong.any():
            at = layout.records[wrong.argmax()]
            others = f" ({wrong.sum() - 1:,} more rows differ too)" if wrong.sum() > 1 else ""
            raise UserError(
                f"{name}, row {at + 1}: {raw.lengths[at]} {'cell' if raw.lengths[at] == 1 else 'cells'} "
                f"({listing(raw.row(at)[: raw.lengths[at]])}), but the "
                f"header in row {layout.header_row + 1} has {expected}{others}. "
                f"Give each row a cell for each header, and put quotes around a value that holds {raw.delimiter!r}."
            )
    if named in layout.headers:
        _check_not_shifted(raw, layout, name, named)
    return layout


def _reach(raw: RawTable, records: np.ndarray, start: int) -> np.ndarray:
    """Mark the records that have something in the column at `start`, or to the right of it."""
    if start >= raw.cells.shape[1]:
        return np.zeros(len(records), bool)
    return ~np.isin(records, raw.holding(dict.fromkeys(range(start, raw.cells.shape[1]), ""), records))


def _has_row_numbers(raw: RawTable, layout: TableLayout, named: int) -> bool:
    """Say whether the first cell of each row only numbers it, as R writes a table, with no header above it."""
    first, second = (raw.words(index, layout.records) for index in (0, 1))
    counts = matches(first, r"\d+").all() and matches(first, "0|1").any() and len(first.unique()) == len(first)
    # A header such as "id" belongs over the numbers, unless the next column can be an id too.
    is_their_name = _LIKE_AN_ID.fullmatch(layout.headers.get(0, "id")) and len(second.unique()) < len(second)
    return bool(counts and list(layout.headers) == list(range(named + 1)) and not is_their_name)


def _check_not_shifted(raw: RawTable, layout: TableLayout, name: str, named: int) -> None:
    """Raise an error if the few rows that run past the last header are just those that have a gap in some column."""
    shifted = layout.records[_reach(raw, layout.records, named)]
    if 2 * len(shifted) >= len(layout.records):
        return
    gaps = {index: raw.holding({index: ""}, layout.records) for index in range(named) if index in layout.headers}
    full = [rows for rows in gaps.values() if np.isin(rows, shifted).all()]
    if full and np.isin(shifted, np.concatenate(full)).all():
        rows = ", ".join(f"row {at + 1}" for at in shifted[:3])
        others = f" and {len(shifted) - 3:,} more" if len(shifted) > 3 else ""
        raise UserError(
            f"{name}, {rows}{others}: the cells are shifted to the right, past the last header "
            f"({layout.headers[named - 1]!r}). Move them back or, if column {named + 1} is meant, give it a header."
        )
