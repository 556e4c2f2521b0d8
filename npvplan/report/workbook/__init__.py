"""Builds plan.xlsx, in which discounting and totals are formulas that follow one discount-rate cell.

`workbook` is the entry point. `sheets.py` wraps XlsxWriter, and `signs.py` turns costs into profit. Each
other module writes a sheet or two, or one table.
"""

import io
from datetime import datetime

import xlsxwriter

from npvplan.report.console import harmless
from npvplan.report.workbook import (
    assumptions,
    cash,
    comparison,
    decisions,
    finding_out,
    roadmap,
    summary,
    vendors,
    waterfall,
)
from npvplan.report.workbook.sheets import CellFormats, SheetWriter
from npvplan.result import Provenance, Result

_SHEET_NAMES = ("Summary", "Assumptions", "Comparison", "Cash flows", "Discounting", "Vendors", "Roadmap")
_CREATED = datetime(2000, 1, 1)  # fixed, so that the same plan gives the same bytes


def workbook(result: Result, provenance: Provenance) -> bytes:
    """Returns the content of the .xlsx file for a result. The same result always gives the same bytes."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": harmless(result.setting.title), "created": _CREATED})
        formats = CellFormats(book)
        sheets = {name: SheetWriter(book, name, formats) for name in _SHEET_NAMES}
        assumptions.write(sheets["Assumptions"], result.setting, provenance)
        factors = cash.write_factors(sheets["Discounting"], result)
        cash_flow_refs = cash.write_flows(sheets["Cash flows"], result, factors)
        comparison_refs = comparison.write(sheets["Comparison"], result, cash_flow_refs)
        vendors.write(sheets["Vendors"], result)
        if decisions.applies(result):
            sheets[decisions.NAME] = SheetWriter(book, decisions.NAME, formats)
            decisions.write(sheets[decisions.NAME], result)
        if result.waterfall:
            sheets["Waterfall"] = SheetWriter(book, "Waterfall", formats)
            waterfall.write(sheets["Waterfall"], result, result.waterfall)
        if finding_out.applies(result):
            sheets[finding_out.NAME] = SheetWriter(book, finding_out.NAME, formats)
            finding_out.write(sheets[finding_out.NAME], result)
        roadmap_refs = roadmap.write(sheets["Roadmap"], result, factors, comparison_refs.npv[result.setting.baseline])
        summary.write(sheets["Summary"], result, comparison_refs, roadmap_refs)
        for sheet in sheets.values():
            sheet.finish()
    return content.getvalue()
