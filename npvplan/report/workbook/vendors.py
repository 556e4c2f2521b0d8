"""The Vendors sheet: what to pay each vendor, and the first bill."""

from npvplan.report.wording.vendors import no_limit
from npvplan.report.workbook.assumptions import currency_note, write_rate_notice
from npvplan.report.workbook.sheets import CellContent, CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import Result, VendorAdvice

_PRICE_COLUMNS = [
    SheetColumn("Vendor", CellStyle.WRAPPED),
    SheetColumn("Match rate", CellStyle.SHARE),
    SheetColumn("Quoted unit price", CellStyle.PRICE),
    SheetColumn("Safe price", CellStyle.PRICE, fixed=True),
    SheetColumn("Walk-away price", CellStyle.PRICE, fixed=True),
    SheetColumn("Walk-away if targeted", CellStyle.PRICE, fixed=True),
    SheetColumn("Worth in all, PV", fixed=True),
    SheetColumn("Bill at the quote, PV", fixed=True),
    SheetColumn("Unit", CellStyle.TEXT),
    SheetColumn("Best strategy with it", CellStyle.WRAPPED, fixed=True),
    SheetColumn("Best without it", CellStyle.WRAPPED, fixed=True),
]
_BILL_COLUMNS = [
    SheetColumn("Item", CellStyle.WRAPPED),
    SheetColumn("Units", CellStyle.UNITS),
    SheetColumn("Each", CellStyle.PRICE),
    SheetColumn("Amount"),
]


def write(sheet: SheetWriter, result: Result) -> None:
    """Writes the Vendors sheet: one table of prices, and then each vendor's advice and first bill."""
    sheet.title("Vendors")
    if not result.vendors:
        sheet.paragraph("No vendor is on offer in this scenario.")
        return
    sheet.paragraph(
        f"{currency_note(result.setting)}The safe price is the highest at which the evidence supports buying. "
        "At the walk-away price, buying breaks even on paper; a vendor of noise can have one by luck."
    )
    write_rate_notice(sheet, result.setting, "Grey figures and the advice")
    sheet.headings(_PRICE_COLUMNS)
    for name, vendor in result.vendors.items():
        limits = (vendor.safe_price, vendor.walk_away, vendor.targeted_walk_away)
        prices: list[CellContent] = [no_limit(vendor) if price is None else price for price in limits]
        worth: CellContent = no_limit(vendor) if vendor.is_kept_untested else vendor.worth
        details: list[CellContent] = [worth, vendor.bill, vendor.unit, vendor.best, vendor.against]
        sheet.write_row(_PRICE_COLUMNS, [name, vendor.match_rate, vendor.quoted, *prices, *details], bold=vendor.chosen)
    for name, vendor in result.vendors.items():
        _write_first_bill(sheet, name, vendor)


def _write_first_bill(sheet: SheetWriter, name: str, vendor: VendorAdvice) -> None:
    invoice = vendor.invoice
    sheet.section(name)
    sheet.paragraph(vendor.advice, CellStyle.WRAPPED)
    if not invoice.lines:
        return
    sheet.paragraph(f"The first bill under {invoice.strategy}, in period {invoice.period}, undiscounted:")
    sheet.headings(_BILL_COLUMNS)
    first = sheet.row
    for line in invoice.lines:
        amount = line.amount if line.units is None else FormulaCell(f"=B{sheet.row}*C{sheet.row}", line.amount)
        sheet.write_row(_BILL_COLUMNS, [line.text, line.units, line.each, amount])
    sheet.write_row(
        _BILL_COLUMNS, ["Total", None, None, FormulaCell(f"=SUM(D{first}:D{sheet.row - 1})", invoice.total)], bold=True
    )
