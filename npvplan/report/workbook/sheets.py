"""Writes a worksheet from top to bottom, on top of XlsxWriter.

Users' text is always written as a string, never as a formula. Every formula is stored with its value, for viewers that
do not recalculate.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format

from npvplan.report.console import harmless


class CellStyle(StrEnum):
    """How a cell is displayed: its number format, font, alignment and wrapping."""

    TEXT = auto()
    MONEY = auto()
    PRICE = auto()
    UNITS = auto()
    GENERAL = auto()
    FACTOR = auto()
    ACCURACY = auto()
    SHARE = auto()
    CHANCE = auto()
    RATE = auto()
    INPUT = auto()
    TITLE = auto()
    SECTION = auto()
    WRAPPED = auto()
    WRAPPED_RIGHT = auto()
    NOTE = auto()
    HEADING_LEFT = auto()
    HEADING_RIGHT = auto()


_STYLE_PROPERTIES: dict[CellStyle, dict[str, Any]] = {
    CellStyle.TEXT: {},
    CellStyle.MONEY: {"num_format": "#,##0.00"},
    CellStyle.PRICE: {"num_format": "[<0.01]0.00######;#,##0.00##"},
    CellStyle.UNITS: {"num_format": "#,##0"},
    CellStyle.GENERAL: {},
    CellStyle.FACTOR: {"num_format": "0.000000"},
    CellStyle.ACCURACY: {"num_format": "#,##0.000"},
    CellStyle.SHARE: {"num_format": "0.0%"},
    CellStyle.CHANCE: {"num_format": '[>0.99]"over 99%";[<0.01]"under 1%";0%'},
    CellStyle.RATE: {"num_format": "0.00##%"},
    CellStyle.INPUT: {"num_format": "0.00##%", "font_color": "#0000FF", "bg_color": "#FFF2CC", "border": 1},
    CellStyle.TITLE: {"font_size": 15, "font_color": "#1F3A5F"},
    CellStyle.SECTION: {"font_size": 12, "font_color": "#1F3A5F"},
    CellStyle.WRAPPED: {"text_wrap": True},
    CellStyle.WRAPPED_RIGHT: {"text_wrap": True},
    CellStyle.NOTE: {"text_wrap": True, "font_color": "#555555"},
    CellStyle.HEADING_LEFT: {"text_wrap": True, "valign": "bottom", "font_color": "#FFFFFF", "bg_color": "#1F3A5F"},
    CellStyle.HEADING_RIGHT: {"text_wrap": True, "valign": "bottom", "font_color": "#FFFFFF", "bg_color": "#1F3A5F"},
}
_ALIGN_LEFT: dict[str, Any] = {"align": "left", "indent": 1}
_FIXED_FILL = {"bg_color": "#E4E6E9"}
_FIXED_HEADING_FILL = {"bg_color": "#5F6368"}
_WARNING = {"font_color": "#9C0006", "bg_color": "#FFC7CE"}
_TEXT_STYLES = (CellStyle.TEXT, CellStyle.WRAPPED)
_HEADING_STYLES = (CellStyle.HEADING_LEFT, CellStyle.HEADING_RIGHT)
_LEFT_ALIGNED_STYLES = (*_TEXT_STYLES, CellStyle.HEADING_LEFT, CellStyle.NOTE, CellStyle.TITLE, CellStyle.SECTION)
_LINE_HEIGHT, _MAX_ROW_HEIGHT = 15, 409  # in points
_MIN_WIDTH, _MAX_WIDTH = 10, 48  # of a column, in characters


@dataclass(frozen=True, slots=True)
class FormulaCell:
    """A cell that holds an Excel formula, with the value that npvplan computed for it."""

    formula: str
    value: float | str

    @property
    def ref(self) -> str:
        """The formula as a term of another, where it only refers to a cell."""
        return self.formula.removeprefix("=")


@dataclass(frozen=True, slots=True)
class FixedCell:
    """A value that holds only at the scenario's discount rate. It is shaded grey, and ignores the discount cell."""

    value: float | str | None


CellContent = FormulaCell | FixedCell | float | str | None


@dataclass(frozen=True)
class SheetColumn:
    """A table column's heading and style. With `fixed`, all its cells are shaded as a `FixedCell` is."""

    heading: str
    style: CellStyle = CellStyle.MONEY
    fixed: bool = False


class CellFormats:
    """Creates each of a workbook's XlsxWriter formats once, and shares it between the sheets."""

    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._cache: dict[tuple[CellStyle, bool, bool], Format] = {}
        self.warning = book.add_format(_WARNING)

    def get(self, style: CellStyle, bold: bool = False, fixed: bool = False) -> Format:
        """Returns the format for a style, in bold or shaded grey if asked."""
        if (key := (style, bold, fixed)) not in self._cache:
            fill = (_FIXED_HEADING_FILL if style in _HEADING_STYLES else _FIXED_FILL) if fixed else {}
            alignment = _ALIGN_LEFT if style in _LEFT_ALIGNED_STYLES else {"align": "right"}
            self._cache[key] = self._book.add_format(
                {"valign": "top", "bold": bold, **alignment, **_STYLE_PROPERTIES[style], **fill}
            )
        return self._cache[key]


class SheetWriter:
    """Appends titles, paragraphs and table rows to a new worksheet. Call `finish` after the last of them."""

    def __init__(self, book: Workbook, name: str, formats: CellFormats) -> None:
        self.book, self.name, self.formats = book, name, formats
        self.worksheet = book.add_worksheet(name)
        self.row = 1  # the next row to be written, counted from 1 as in Excel
        self._widths: dict[int, float] = {}
        self._paragraphs: list[tuple[int, FormulaCell | str, Format]] = []
        self._wrapped: list[tuple[int, int, str]] = []

    def cell_ref(self, column: str, row: int | None = None) -> str:
        """Returns an absolute reference, valid on any sheet, to a cell in `row` or else in the last row written."""
        return f"'{self.name}'!${column}${row or self.row - 1}"

    def range_ref(self, column: str, first: int) -> str:
        """Returns an absolute reference to a column's cells, from row `first` to the last row written."""
        return f"{self.cell_ref(column, first)}:${column}${self.row - 1}"

    def title(self, text: str) -> None:
        """Appends the sheet's title, in a large font."""
        self._write_cell(self.row, 0, text, self.formats.get(CellStyle.TITLE, bold=True))
        self.worksheet.set_row(self.row - 1, 24)
        self.row += 1

    def section(self, text: str) -> None:
        """Appends a blank row and then a section heading."""
        self._write_cell(self.row + 1, 0, text, self.formats.get(CellStyle.SECTION, bold=True))
        self.row += 2

    def paragraph(self, text: FormulaCell | str, style: CellStyle = CellStyle.NOTE, bold: bool = False) -> None:
        """Reserves a row for wrapped text, which `finish` writes once the columns' widths are known."""
        self._paragraphs.append((self.row, text, self.formats.get(style, bold)))
        self.row += 1

    def warn_if(self, condition: str) -> None:
        """Adds a conditional format that turns the last row written red while the Excel condition is true."""
        rule = {"type": "formula", "criteria": f"={condition}", "format": self.formats.warning}
        self.worksheet.conditional_format(self.row - 2, 0, self.row - 2, 0, rule)

    def headings(self, columns: Sequence[SheetColumn]) -> None:
        """Appends a table's header row."""
        for index, column in enumerate(columns):
            style = CellStyle.HEADING_LEFT if column.style in _TEXT_STYLES else CellStyle.HEADING_RIGHT
            cell_format = self.formats.get(style, bold=True, fixed=column.fixed)
            self._write_cell(self.row, index, column.heading, cell_format)
            self._widen(index, max(len(column.heading) / 2 + 3, *map(len, column.heading.split() or [""])))
            self._wrapped.append((self.row, index, column.heading))
        self.row += 1

    def write_row(self, columns: Sequence[SheetColumn], cells: Sequence[CellContent], bold: bool = False) -> None:
        """Appends a table row, with each cell in the style of its column."""
        for index, (column, cell) in enumerate(zip(columns, cells, strict=False)):
            content = cell.value if isinstance(cell, FixedCell) else cell
            is_fixed = column.fixed or isinstance(cell, FixedCell)
            self._write_cell(self.row, index, content, self.formats.get(column.style, bold, is_fixed))
            shown = content.value if isinstance(content, FormulaCell) else content
            self._widen(index, _display_length(shown, column.style))
            if column.style in (CellStyle.WRAPPED, CellStyle.WRAPPED_RIGHT) and isinstance(shown, str):
                self._wrapped.append((self.row, index, shown))
        self.row += 1

    def freeze_headings(self, columns: int) -> None:
        """Freezes the rows written so far and the first `columns` columns, and repeats the last row in print."""
        self.worksheet.freeze_panes(self.row - 1, columns)
        self.worksheet.repeat_rows(self.row - 2)

    def finish(self) -> None:
        """Sizes the columns and rows to their content, writes the paragraphs, and sets the page up for printing."""
        widths = [self._widths.get(index, _MIN_WIDTH) for index in range(max(self._widths, default=0) + 1)]
        while sum(widths) < 100:
            widths.append(_MIN_WIDTH)
        for index, width in enumerate(widths):
            self.worksheet.set_column(index, index, width)
        self._write_paragraphs(widths)
        lines: dict[int, int] = {}
        for row, index, text in self._wrapped:
            lines[row] = max(lines.get(row, 1), _wrapped_line_count(text, widths[index]))
        for row, line_count in lines.items():
            self.worksheet.set_row(row - 1, min(_LINE_HEIGHT * line_count, _MAX_ROW_HEIGHT))
        self.worksheet.hide_gridlines(2)
        self.worksheet.set_landscape()
        self.worksheet.fit_to_pages(1, 0)

    def _write_paragraphs(self, widths: list[float]) -> None:
        last = next((index for index in range(len(widths)) if sum(widths[: index + 1]) >= 100), len(widths) - 1)
        for row, text, cell_format in self._paragraphs:
            self.worksheet.merge_range(row - 1, 0, row - 1, last, "", cell_format)
            self._write_cell(row, 0, text, cell_format)
            line_count = _wrapped_line_count(
                str(text.value) if isinstance(text, FormulaCell) else text, sum(widths[: last + 1])
            )
            self.worksheet.set_row(row - 1, min(_LINE_HEIGHT * line_count + 2, _MAX_ROW_HEIGHT))

    def _widen(self, index: int, length: float) -> None:
        self._widths[index] = max(self._widths.get(index, _MIN_WIDTH), min(length + 3, _MAX_WIDTH))

    def _write_cell(self, row: int, index: int, content: FormulaCell | float | str | None, cell_format: Format) -> None:
        if isinstance(content, FormulaCell):
            value = harmless(content.value) if isinstance(content.value, str) else content.value
            self.worksheet.write_formula(row - 1, index, content.formula, cell_format, value)
        elif content is None or content == "":
            self.worksheet.write_blank(row - 1, index, None, cell_format)
        elif isinstance(content, str):
            self.worksheet.write_string(row - 1, index, _literal_text(content), cell_format)
        elif math.isfinite(content):
            self.worksheet.write_number(row - 1, index, content, cell_format)
        else:
            self.worksheet.write_string(row - 1, index, "unlimited", cell_format)


def _literal_text(text: str) -> str:
    """Escapes control characters, and adds a space after `<r>...</r>`, which XlsxWriter would take for rich text."""
    text = text if text.isprintable() else harmless(text)
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _display_length(shown: float | str | None, style: CellStyle) -> int:
    """Estimates how many characters a value takes up in the given style."""
    if shown is None or isinstance(shown, str):
        return len(shown or "")
    return len(f"{shown:,.2f}") + {CellStyle.MONEY: 0, CellStyle.UNITS: -3}.get(style, 4)


def _wrapped_line_count(text: str, width: float) -> int:
    return sum(max(math.ceil(len(part) / (width - 2)), 1) for part in text.split("\n"))
