"""A table of the spending in each plan year, against the budget."""

from collections.abc import Callable

from npvplan.report.workbook.sheets import CellContent, CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import YearSpend

_COLUMNS = [
    SheetColumn("Plan year", CellStyle.GENERAL),
    *map(SheetColumn, ("Data", "Model", "Spend", "Budget", "Left over")),
]


def write(sheet: SheetWriter, years: list[YearSpend], parts: Callable[[YearSpend], list[CellContent]]) -> None:
    """Writes a row for each year, and their total. `parts` gives a year's cells for data and for models."""
    sheet.headings(_COLUMNS)
    first = sheet.row
    for year in years:
        row = sheet.row
        budget: list[CellContent] = ["none"]
        if year.budget is not None and year.budget < float("inf"):
            budget = [year.budget, FormulaCell(f"=E{row}-D{row}", year.budget - year.total)]
        sheet.write_row(_COLUMNS, [year.year + 1, *parts(year), FormulaCell(f"=B{row}+C{row}", year.total), *budget])
    sums = [sum(y.data for y in years), sum(y.model for y in years), sum(y.total for y in years)]
    totals = (FormulaCell(f"=SUM({c}{first}:{c}{sheet.row - 1})", total) for c, total in zip("BCD", sums, strict=True))
    sheet.write_row(_COLUMNS, ["All years", *totals], bold=True)
