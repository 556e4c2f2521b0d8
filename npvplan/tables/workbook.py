"""This module reads one worksheet of a workbook as a raw table."""

import io
from xml.etree.ElementTree import ParseError

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from npvplan.errors import UserError, listing, suggest
from npvplan.tables.cells import BESIDE_PATH
from npvplan.tables.raw import RawTable, check_size
from npvplan.tables.xlsx import XlsxParts


def read_workbook(content: bytes, name: str, sheet: str | None) -> RawTable:
    """Read the worksheet named `sheet` or, if that is None, the only visible one that holds a table."""
    try:
        parts = XlsxParts(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        candidates = _visible(book) if sheet is None else [_named(book, name, sheet)]
        for candidate in candidates:
            parts.check_extent(candidate)
        merges = {} if parts.is_ods else {"load_merged_cells": True}
        chosen = _only_table([book.get_sheet_by_name(candidate, **merges) for candidate in candidates], book, name)
        check_size(name, rows=chosen.total_height, columns=chosen.total_width)
        rows = chosen.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    except (CalamineError, ParseError, KeyError) as error:
        raise UserError(
            f"{name} is not a workbook that can be opened ({error}). "
            "Save it again with no password, or unpack it if it is an archive."
        ) from error
    cells = pd.DataFrame(
        [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows], dtype=object
    )
    for (top, left), (bottom, right) in chosen.merged_cell_ranges if merges else []:
        # A cell that is merged down a column holds for each of its rows. One merged across is a title.
        if left == right and top < len(cells) and left < cells.shape[1]:
            cells.iloc[top : bottom + 1, left] = cells.iat[top, left]
    uncalculated = parts.uncalculated(chosen.name)
    return RawTable(cells, is_workbook=True, counts_from_1904=parts.counts_from_1904, uncalculated=uncalculated)


def _named(book: CalamineWorkbook, name: str, sheet: str) -> str:
    for known in book.sheet_names:
        if known.strip().casefold() == sheet.strip().casefold():
            return known
    raise UserError(f"{name} has no `sheet` named {sheet!r}. {suggest(sheet, book.sheet_names)}")


def _visible(book: CalamineWorkbook) -> list[str]:
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    return [about.name for about in book.sheets_metadata if (about.typ, about.visible) == shown]


def _only_table(sheets: list[CalamineSheet], book: CalamineWorkbook, name: str) -> CalamineSheet:
    filled = [sheet for sheet in sheets if sheet.height > 1]
    tables = [sheet for sheet in filled if sheet.width > 1] or filled or sheets[:1]
    if len(tables) != 1:
        raise UserError(
            f"{name} has the sheets {listing(book.sheet_names, most=25)}. "
            f"Say which holds the records with `sheet` {BESIDE_PATH}."
        )
    return tables[0]
