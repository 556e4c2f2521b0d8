"""This module reads one worksheet of a workbook as a raw table."""

import io
from functools import cache

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from npvplan.errors import UserError, listing, suggest
from npvplan.tables.cells import BESIDE_PATH, RawColumn
from npvplan.tables.raw import RawTable
from npvplan.tables.stored import from_objects


def read_workbook(content: bytes, name: str, sheet: str | None) -> RawTable:
    """Read the worksheet named `sheet` or, if that is None, the only visible one that holds a table."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = _only_table(book, name) if sheet is None else _named(book, name, sheet)
        rows = chosen.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise UserError(
            f"{name} is not a workbook that can be opened ({error}). "
            "Save it again with no password, or unpack it if it is an archive."
        ) from error

    @cache
    def column(index: int) -> RawColumn:
        cells = (row[index] for row in rows)
        return from_objects([cell.value if isinstance(cell, CellError) else cell for cell in cells])

    return RawTable(len(rows), len(rows[0]) if rows else 0, column)


def _named(book: CalamineWorkbook, name: str, sheet: str) -> CalamineSheet:
    for known in book.sheet_names:
        if known.strip().casefold() == sheet.strip().casefold():
            return book.get_sheet_by_name(known, load_merged_cells=False)
    raise UserError(f"{name} has no `sheet` named {sheet!r}. {suggest(sheet, book.sheet_names)}")


def _only_table(book: CalamineWorkbook, name: str) -> CalamineSheet:
    shown = [
        book.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in shown if sheet.height > 1]
    tables = [sheet for sheet in filled if sheet.width > 1] or filled or shown[:1]
    if len(tables) != 1:
        raise UserError(
            f"{name} has the sheets {listing(book.sheet_names, most=25)}. "
            f"Say which holds the records with `sheet` {BESIDE_PATH}."
        )
    return tables[0]
