"""Writing a sheet from top to bottom. Text is always text, and a formula always carries its value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from npvplan.report.console import harmless

_LOOKS: dict[str, dict[str, Any]] = {
    "text": {},
    "money": {"num_format": "#,##0.00"},
    "price": {"num_format": "[<0.01]0.00######;#,##0.00##"},
    "units": {"num_format": "#,##0"},
    "number": {},
    "factor": {"num_format": "0.000000"},
    "share": {"num_format": "0.0%"},
    "rate": {"num_format": "0.00##%"},
    "input": {"num_format": "0.00##%", "font_color": "#0000FF", "bg_color": "#FFF2CC", "border": 1},
    "title": {"font_size": 15, "font_color": "#1F3A5F"},
    "section": {"font_size": 12, "font_color": "#1F3A5F"},
    "prose": {"text_wrap": True},
    "remark": {"text_wrap": True},
    "note": {"text_wrap": True, "font_color": "#555555"},
    "left": {"text_wrap": True, "valign": "bottom", "font_color": "#FFFFFF", "bg_color": "#1F3A5F"},
    "right": {"text_wrap": True, "valign": "bottom", "font_color": "#FFFFFF", "bg_color": "#1F3A5F"},
}
_FROM_THE_LEFT: dict[str, Any] = {"align": "left", "indent": 1}
_FIXED = {"bg_color": "#E4E6E9"}
_FIXED_HEADING = {"bg_color": "#5F6368"}
_WARNING = {"font_color": "#9C0006", "bg_color": "#FFC7CE"}
_WORDY = ("text", "prose")
_LINE, _TALLEST, _NARROWEST, _WIDEST = 15, 409, 10, 48


@dataclass(frozen=True, slots=True)
class Live:
    formula: str
    value: float | str


@dataclass(frozen=True, slots=True)
class Fixed:
    """A figure that depends on the discount rate, and does not follow the discount cell."""

    value: float | str | None


Cell = Live | Fixed | float | str | None


@dataclass(frozen=True)
class Column:
    heading: str
    look: str = "money"
    fixed: bool = False


class Styles:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._made: dict[tuple[str, bool, bool], Format] = {}
        self.warning = book.add_format(_WARNING)

    def of(self, look: str, bold: bool = False, fixed: bool = False) -> Format:
        if (key := (look, bold, fixed)) not in self._made:
            shade = (_FIXED_HEADING if look in ("left", "right") else _FIXED) if fixed else {}
            side = _FROM_THE_LEFT if look in (*_WORDY, "left", "note", "title", "section") else {"align": "right"}
            self._made[key] = self._book.add_format({"valign": "top", "bold": bold, **side, **_LOOKS[look], **shade})
        return self._made[key]


class _PlainWorksheet(Worksheet):
    """Our formulas use none of Excel's newer functions, and the search for them is most of XlsxWriter's time."""

    def _prepare_formula(self, formula: str, expand_future_functions: bool = False) -> str:
        return formula.removeprefix("=")


class Sheet:
    def __init__(self, book: Workbook, name: str, styles: Styles) -> None:
        self.book, self.name, self.styles = book, name, styles
        self.page = book.add_worksheet(name, worksheet_class=_PlainWorksheet)
        self.row = 1  # the next to be written, as Excel counts
        self._widths: dict[int, float] = {}
        self._paragraphs: list[tuple[int, Live | str, Format]] = []
        self._wrapped: list[tuple[int, int, str]] = []

    def cell(self, column: str, row: int | None = None) -> str:
        """An absolute reference, good from any sheet. By default, to the row last written."""
        return f"'{self.name}'!${column}${row or self.row - 1}"

    def span(self, column: str, first: int) -> str:
        """From `first` to the row last written."""
        return f"{self.cell(column, first)}:${column}${self.row - 1}"

    def title(self, text: str) -> None:
        self._put(self.row, 0, text, self.styles.of("title", bold=True))
        self.page.set_row(self.row - 1, 24)
        self.row += 1

    def section(self, text: str) -> None:
        self._put(self.row + 1, 0, text, self.styles.of("section", bold=True))
        self.row += 2

    def paragraph(self, text: Live | str, look: str = "note", bold: bool = False) -> None:
        self._paragraphs.append((self.row, text, self.styles.of(look, bold)))
        self.row += 1

    def warn_if(self, condition: str) -> None:
        """Turns the row last written red while the condition holds."""
        rule = {"type": "formula", "criteria": f"={condition}", "format": self.styles.warning}
        self.page.conditional_format(self.row - 2, 0, self.row - 2, 0, rule)

    def headings(self, columns: Sequence[Column]) -> None:
        for place, column in enumerate(columns):
            style = self.styles.of("left" if column.look in _WORDY else "right", True, column.fixed)
            self._put(self.row, place, column.heading, style)
            self._widen(place, max(len(column.heading) / 2 + 3, *map(len, column.heading.split() or [""])))
            self._wrapped.append((self.row, place, column.heading))
        self.row += 1

    def line(self, columns: Sequence[Column], cells: Sequence[Cell], bold: bool = False) -> None:
        for place, (column, cell) in enumerate(zip(columns, cells, strict=False)):
            content = cell.value if isinstance(cell, Fixed) else cell
            self._put(self.row, place, content, self.styles.of(column.look, bold, column.fixed or content is not cell))
            shown = content.value if isinstance(content, Live) else content
            self._widen(place, _length(shown, column.look))
            if column.look in ("prose", "remark") and isinstance(shown, str):
                self._wrapped.append((self.row, place, shown))
        self.row += 1

    def pin_headings(self, columns: int) -> None:
        """Keeps the row last written, and the first columns, in view on screen and on paper."""
        self.page.freeze_panes(self.row - 1, columns)
        self.page.repeat_rows(self.row - 2)

    def finish(self) -> None:
        """Sizes the columns and rows, which only now can be known."""
        widths = [self._widths.get(place, _NARROWEST) for place in range(max(self._widths, default=0) + 1)]
        while sum(widths) < 100:
            widths.append(_NARROWEST)
        for place, width in enumerate(widths):
            self.page.set_column(place, place, width)
        self._lay_paragraphs(widths)
        lines: dict[int, int] = {}
        for row, place, text in self._wrapped:
            lines[row] = max(lines.get(row, 1), _lines(text, widths[place]))
        for row, many in lines.items():
            self.page.set_row(row - 1, min(_LINE * many, _TALLEST))
        self.page.hide_gridlines(2)
        self.page.set_landscape()
        self.page.fit_to_pages(1, 0)

    def _lay_paragraphs(self, widths: list[float]) -> None:
        last = next((place for place in range(len(widths)) if sum(widths[: place + 1]) >= 100), len(widths) - 1)
        for row, text, style in self._paragraphs:
            self.page.merge_range(row - 1, 0, row - 1, last, "", style)
            self._put(row, 0, text, style)
            many = _lines(str(text.value) if isinstance(text, Live) else text, sum(widths[: last + 1]))
            self.page.set_row(row - 1, min(_LINE * many + 2, _TALLEST))

    def _widen(self, place: int, length: float) -> None:
        if length + 3 > self._widths.get(place, _NARROWEST):
            self._widths[place] = min(length + 3, _WIDEST)

    def _put(self, row: int, place: int, content: Live | float | str | None, style: Format) -> None:
        if isinstance(content, Live):
            value = harmless(content.value) if isinstance(content.value, str) else content.value
            self.page.write_formula(row - 1, place, content.formula, style, value)
        elif content is None or content == "":
            self.page.write_blank(row - 1, place, None, style)
        elif isinstance(content, str):
            self.page.write_string(row - 1, place, _inert(content), style)
        elif math.isfinite(content):
            self.page.write_number(row - 1, place, content, style)
        else:
            self.page.write_string(row - 1, place, "unlimited", style)


def _inert(text: str) -> str:
    """XlsxWriter takes text from <r> to </r> for markup of its own, unless something follows."""
    text = text if text.isprintable() else harmless(text)
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _length(shown: float | str | None, look: str) -> int:
    if shown is None or isinstance(shown, str):
        return len(shown or "")
    return len(f"{shown:,.2f}") + {"money": 0, "units": -3}.get(look, 4)


def _lines(text: str, width: float) -> int:
    return sum(max(math.ceil(len(part) / (width - 2)), 1) for part in text.split("\n"))
