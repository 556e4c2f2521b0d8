"""This module finds in an .xlsx file what calamine does not report: stray cells, unsaved formulas and the epoch."""

import io
import posixpath
import re
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from npvplan.errors import UserError
from npvplan.tables.raw import check_size

_BOOK = "xl/workbook.xml"
_FILLED = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]+)(\d+)")([^>]*)(?<!/)>(?!\s*</)'
_FORMULA = _FILLED + rb"\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
_LARGE_AREA = 1_000_000
_EMPTIEST = 100
"""A large worksheet must fill one cell in this many."""


class XlsxParts:
    """The XML inside a workbook. For a workbook in another format, it finds nothing."""

    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        self._paths: dict[str | None, str] = {}
        self.is_ods = self.counts_from_1904 = self._recalculates = False
        if not (content.startswith(b"PK") and is_zipfile(io.BytesIO(content))):
            return
        self._archive = archive = ZipFile(io.BytesIO(content))
        check_size(name, sum(part.file_size for part in archive.infolist()))
        self.is_ods = "content.xml" in archive.namelist()
        if _BOOK not in archive.namelist():
            return
        book, links = (ElementTree.fromstring(archive.read(part)) for part in (_BOOK, "xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"])[1:] for link in links}
        for sheet in book.iterfind(".//{*}sheet"):
            self._paths |= {sheet.get("name"): targets[to] for key, to in sheet.items() if key.endswith("}id")}
        switched_on = {key for setting in book for key, value in setting.items() if value in ("1", "true")}
        self.counts_from_1904, self._recalculates = "date1904" in switched_on, "fullCalcOnLoad" in switched_on

    def check_extent(self, sheet: str) -> None:
        """Raise an error for a cell far outside the table, since calamine would fill in every cell between."""
        last_rows, filled = {}, 0
        for cell in re.finditer(_FILLED, self._xml(sheet)):
            last_rows[cell[1]], filled = cell[2], filled + 1
        ends = {(int(row), _position(column) + 1): (column + row).decode() for column, row in last_rows.items()}
        lowest, rightmost = max(ends, default=(0, 0)), max(ends, key=lambda end: end[1], default=(0, 0))
        if lowest[0] * rightmost[1] > max(_LARGE_AREA, _EMPTIEST * filled):
            raise UserError(
                f"{self._name}, sheet {sheet!r}: only {filled:,} cells are filled, but they reach as far as "
                f"{' and '.join(dict.fromkeys([ends[lowest], ends[rightmost]]))}. Delete what lies outside the table."
            )

    def uncalculated(self, sheet: str) -> dict[int, list[int]]:
        """Return, for each column, the rows whose formula has no saved value.

        Some programs save no value. Others save 0 for every formula, and ask Excel to work them out on opening.
        """
        xml = self._xml(sheet)
        formulas = re.findall(_FORMULA, xml) if re.search(rb"[<:]f[ >]", xml) else []
        are_stand_ins = self._recalculates and all(value == b"0" for *_, value in formulas)
        rows: dict[int, list[int]] = {}
        for column, row, attributes, value in formulas:
            if are_stand_ins or not (value or b't="str"' in attributes):
                rows.setdefault(_position(column), []).append(int(row) - 1)
        return rows

    def _xml(self, sheet: str) -> bytes:
        path = self._paths.get(sheet)
        return self._archive.read(path) if path and path in self._archive.namelist() else b""


def _position(column: bytes) -> int:
    """Return the position of a column such as b"AB", counted from 0."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(column))) - 1
