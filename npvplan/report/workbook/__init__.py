"""plan.xlsx: the plan's cash, with discounting and totals as live formulas on one discount cell."""

import io
from datetime import datetime

import xlsxwriter

from npvplan.advice.result import Result
from npvplan.report.console import harmless
from npvplan.report.provenance import Provenance
from npvplan.report.workbook import assumptions, cash, comparison, roadmap, summary, vendors
from npvplan.report.workbook.sheets import Sheet, Styles

_SHEETS = ("Summary", "Assumptions", "Comparison", "Cash flows", "Discounting", "Vendors", "Roadmap")
_CREATED = datetime(2000, 1, 1)  # fixed, so that the same plan gives the same bytes


def workbook(result: Result, provenance: Provenance) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": harmless(result.setting.title), "created": _CREATED})
        styles = Styles(book)
        sheets = {name: Sheet(book, name, styles) for name in _SHEETS}
        assumptions.write(sheets["Assumptions"], result.setting, provenance)
        factors = cash.write_factors(sheets["Discounting"], result)
        flows = cash.write_flows(sheets["Cash flows"], result, factors)
        places = comparison.write(sheets["Comparison"], result, flows)
        vendors.write(sheets["Vendors"], result)
        route = roadmap.write(sheets["Roadmap"], result, factors, places.npv[result.setting.baseline])
        summary.write(sheets["Summary"], result, places, route)
        for sheet in sheets.values():
            sheet.finish()
    return content.getvalue()
